"""A diagnosis: where one model loses its points, worked out from its runs under several conditions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from seethink.analysis import diagnosis_text
from seethink.analysis.display import Block, Shown, text_of
from seethink.analysis.losses import Interval, Loss, PictureUse, Trials, chance, share_right
from seethink.analysis.suspects import ItemList, option_counts
from seethink.benchmarks.leaks import caption_text, leaked_captions
from seethink.core.errors import UserError
from seethink.runs.folder import Run
from seethink.runs.names import dataset_name
from seethink.runs.results import Result
from seethink.runs.summary import warning_lines
from seethink.stats.intervals import in_percent

# What the model is given under each condition, in the order in which they are shown.
CONDITIONS = {
    "pictures": "the pictures",
    "padded": "the pictures, slightly changed",
    "absent": "no pictures",
    "mismatched": "another item's pictures",
    "own": "its own descriptions",
    "general": "captions written without the question",
    "reference": "reference descriptions",
    "helper_describes": "the helper's descriptions",
    "helper_answers": "its descriptions, read by the helper",
}
# A model that has nothing to go on is expected to decline, or to keep to one answer.
_EXPECTED_WHEN_BLIND = ("one_answer", "unreadable", "refused")


@dataclass(frozen=True)
class Condition:
    """One run of a diagnosis. `gain` is its score minus the score with the pictures, on the same items."""

    given: str
    run: str
    folder: str
    n: int
    score: float
    interval: Interval
    gain: float
    gain_interval: Interval
    changed: float  # the percentage of answers that differ from those given with the pictures
    unread: int  # how many items have no readable answer
    beats_chance: bool


@dataclass(frozen=True, repr=False)
class Diagnosis(Shown):
    """Where one model loses its points. Figures are in points of the benchmark's score, with 95% intervals.

    `loss.seeing` and `loss.thinking` are the main result, and `categories` has the same for each value of each group.
    `items` lists the items behind each part, with the count that flips alone would give as its `chance`. `probes` sorts
    the wrong items by how the simple questions about their pictures went. `table` has a row for each condition.
    """

    name: str  # of its record in outputs/diagnoses/
    title: str
    n: int
    score: float
    maximum: float
    percent_right: float  # of the rows, whatever the benchmark's score is
    chance: float  # the percentage that guessing would get right
    at_chance: bool
    picture_use: PictureUse
    loss: Loss
    conditions: dict[str, Condition]
    categories: dict[str, dict[str, Loss]]
    items: dict[str, ItemList]
    probes: dict[str, list[str]]
    leak: str | None  # the warning `leaked_captions`, if the captions give answers away
    warnings: list[str]
    sentences: list[str]

    def _records(self) -> list[dict[str, Any]]:
        return [{"condition": name, **vars(found)} for name, found in self.conditions.items()]

    def _blocks(self) -> list[Block]:
        return diagnosis_text.blocks(self)

    def as_text(self, by: str | None = None, every_item: bool = False) -> str:
        """Return what `seethink diagnose` prints. `by` names the group to break the loss down by."""
        return text_of(diagnosis_text.blocks(self, by, every_item))


def _condition(name: str, run: Run, trials: Trials) -> Condition:
    own = trials if name in trials.rows else trials.on([key for key in trials.ids if key in run.results])
    figures, gain = own.aggregate.figures(own.points[name]), own.gain(name)
    return Condition(
        given=CONDITIONS[name],
        run=run.name,
        folder=str(run.folder),
        n=len(own.ids),
        score=figures["score"],
        interval=(figures["ci_low"], figures["ci_high"]),
        gain=gain.estimate,
        gain_interval=(gain.low, gain.high),
        changed=in_percent(own.changed(name).mean()),
        unread=sum(row.answer is None for row in own.rows[name]),
        beats_chance=own.beats_chance(name),
    )


def _categories(trials: Trials, overall: Loss) -> dict[str, dict[str, Loss]]:
    """Return the loss for each value of each group that has several, the dataset's own groups first."""
    members: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item_id, row in zip(trials.ids, trials.rows["pictures"], strict=True):
        for group, value in row.groups.items():
            members[group][value].append(item_id)
    # Where the whole has no cause, some category among many would still get one by luck.
    split = Trials.unassigned if (overall.seeing, overall.thinking) == (None, None) else Trials.loss
    return {
        group: {value: split(trials.on(by_value[value])) for value in sorted(by_value)}
        for group, by_value in sorted(members.items(), key=lambda entry: entry[0] in ("type", "split"))
        if len(by_value) > 1
    }


def _items(trials: Trials, loss: Loss) -> dict[str, ItemList]:
    """Return the items behind each part, with the count that a change which should not matter gives."""
    gained, lost = len(trials.won("padded")), len(trials.won("pictures", over="padded"))
    if loss.is_bound:
        helps = (("seeing", loss.seeing, "helper_describes"), ("thinking", loss.thinking, "helper_answers"))
        return {part: ItemList(trials.won(name), gained) for part, points, name in helps if points is not None}
    if loss.seeing is None:
        return {}
    return {"seeing": ItemList(trials.won("reference"), gained), "thinking": ItemList(trials.missed("reference"), lost)}


def _probes(run: Run, trials: Trials, reference: Mapping[str, Result]) -> dict[str, list[str]]:
    """Sort the wrong items that have probes, after MathLens (arXiv:2510.01719). `reference` may be empty."""
    is_seen: dict[str, bool] = {}
    for probe in run.items():
        of = probe["details"]["probe_of"]
        is_seen[of] = is_seen.get(of, True) and not run.results[probe["id"]].points_lost
    outcomes = defaultdict(list)
    for item_id in filter(is_seen.__contains__, trials.missed("pictures")):
        is_solved = not reference[item_id].points_lost if item_id in reference else None
        if is_seen[item_id]:
            outcomes["reasoning" if is_solved is False else "not_used"].append(item_id)
        else:
            outcomes["both" if is_solved is False else "not_seen"].append(item_id)
    return {outcome: outcomes[outcome] for outcome in diagnosis_text.PROBE_OUTCOMES}


def _leak(runs: Mapping[str, Run], items: list[dict[str, Any]]) -> str | None:
    """Return the warning `leaked_captions`, judged against the general captions if the diagnosis made them."""
    main = runs["pictures"]
    if "general" not in runs:
        return main.warnings.get("leaked_captions")
    general = {item["id"]: caption_text(item) for item in runs["general"].items()}
    labels = {item_id: result.label for item_id, result in main.results.items()}
    return leaked_captions(items, labels, True, general) or main.warnings.get("leaked_captions")


def _title(runs: Mapping[str, Run]) -> str:
    main = runs["pictures"]
    readers = " and ".join(filter(None, map(main.label, ("captioner", "summariser", "ocr"))))
    model = f"{main.label('reasoner')}, seeing through {readers}," if readers else main.label("reasoner")
    dataset = dataset_name(main.config["dataset"])
    helper = runs.get("helper_answers")
    return f"{model} on {dataset}" + (f", with {helper.label('reasoner')} as the helper" if helper else "")


def _warnings(runs: Mapping[str, Run], leak: str | None) -> list[str]:
    lines = []
    for name, run in runs.items():
        expected = _EXPECTED_WHEN_BLIND if name in ("absent", "mismatched") else ()
        known = runs["pictures"].warnings if name == "padded" else {}
        unsaid = (*expected, *known, "leaked_captions")
        warnings = {key: text for key, text in run.warnings.items() if key not in unsaid}
        warnings |= {"leaked_captions": leak} if leak and name == "pictures" else {}
        lines += warning_lines(warnings, f"with {CONDITIONS.get(name, 'the probes')}")
    return lines


def diagnose_runs(runs: Mapping[str, Run]) -> Diagnosis:
    """Return the diagnosis that these runs make, by condition. Nothing but their folders is read."""
    main, items = runs["pictures"], list(runs["pictures"].items())
    if not main.is_scored:
        raise UserError(f"{main.name} has no score, since its items have no answers. Diagnose items that have.")
    results = {name: runs[name].results for name in CONDITIONS if name in runs}
    options = option_counts(items)
    trials = Trials(results, [key for key, result in main.results.items() if result.total], options)
    described = trials.on([key for key in trials.ids if key in results["reference"]]) if "reference" in runs else trials
    loss = described.loss()
    reference = results["reference"] if "reference" in runs and loss.seeing is not None else {}
    # Items without pictures cannot change, and would make any model seem to ignore its pictures.
    with_pictures = {item["id"] for item in items if item["pictures"]}
    helper, leak = runs.get("helper_answers"), _leak(runs, items)
    diagnosis = Diagnosis(
        name=main.name + (f"-helper-{helper.config['experiment_id'][:8]}" if helper else ""),
        title=_title(runs),
        n=len(trials.ids),
        score=trials.score("pictures"),
        maximum=trials.aggregate.maximum,
        percent_right=in_percent(share_right(trials.rows["pictures"])),
        chance=in_percent(chance(trials.ids, trials.rows["pictures"], options)),
        at_chance=not trials.beats_chance("pictures"),
        picture_use=trials.on([key for key in trials.ids if key in with_pictures]).picture_use(),
        loss=loss,
        conditions={name: _condition(name, runs[name], trials) for name in results},
        categories=_categories(described, loss),
        items=_items(described, loss),
        probes=_probes(runs["probes"], trials, reference) if "probes" in runs else {},
        leak=leak,
        warnings=_warnings(runs, leak),
        sentences=[],
    )
    return replace(diagnosis, sentences=diagnosis_text.sentences(diagnosis))
