"""Grading responses and writing the run folder: the same for a pipeline run, an import and an ensemble."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any, get_args

from seethink.benchmarks.judging import TIMED_OUT, UNDECIDED, by_rules
from seethink.benchmarks.leaks import knows_the_question, leaked_captions
from seethink.benchmarks.protocol import MAIN, Graded, Response, Status, scorer
from seethink.benchmarks.scores import main_figures
from seethink.core.errors import first_few
from seethink.core.items import Item, Label
from seethink.core.schema import Experiment, RecordedConfig
from seethink.core.workspace import Workspace
from seethink.files.writing import write_json, write_json_lines, write_yaml
from seethink.runs.aggregates import score_text
from seethink.runs.integrity import folder_digests
from seethink.runs.results import Result
from seethink.runs.summary import is_wide_range
from seethink.runs.warnings import run_warnings
from seethink.scoring import RULES_VERSION
from seethink.stages.shared import judge, people, position_bias
from seethink.stages.shared.artefacts import PictureTexts
from seethink.stages.shared.context import Context
from seethink.stages.shared.usage import collect_receipts, tally

TextsByKind = Mapping[str, PictureTexts]  # caption, summary, ocr

_NOTHING: Mapping[str, Any] = MappingProxyType({})  # shared, since a run can have 100,000s of outcomes
_MANY = 0.05  # of the replies


@dataclass(frozen=True, slots=True)
class Outcome:
    """An item with its label and what came back for it."""

    item: Item
    label: Label
    response: Response
    notes: Mapping[str, Any] = field(default_factory=lambda: _NOTHING)  # further keys for its row of predictions.jsonl
    other_orders: Mapping[str, Response] = field(default_factory=lambda: _NOTHING)  # of the swap control, by variant
    earlier: Mapping[str, Any] = field(default_factory=lambda: _NOTHING)  # its stored row, if it is being marked again


def _prediction_row(outcome: Outcome, graded: Graded) -> dict[str, Any]:
    verdict, response = graded.verdict, outcome.response
    optional = {
        "aggregate": outcome.item.details.get("aggregate"),
        "cut_off": response.cut_off,
        "probabilities": response.probabilities,
        "label_details": outcome.label.details,
        **outcome.notes,
    }
    return {
        "id": outcome.item.id,
        "prompt": response.prompt,
        "response": response.text,
        "answer": verdict.answer,
        "label": outcome.label.answer,
        "status": verdict.status,
        "score": verdict.score,
        "total": verdict.total,
        "groups": graded.groups,
        "cluster": outcome.item.cluster,
        **verdict.details,
        **{key: value for key, value in optional.items() if value},
    }


def _item_row(item: Item, texts: TextsByKind) -> dict[str, Any]:
    own = {kind: rows.of(item) for kind, rows in texts.items()}
    pictures = [
        {"name": picture.name, "sha256": picture.sha256}
        | {kind: by_name[picture.name].text for kind, by_name in own.items() if picture.name in by_name}
        for picture in item.pictures
    ]
    return {"id": item.id, "text": item.text, "pictures": pictures, "groups": item.groups, "details": item.details}


def _run_metrics(graded: Sequence[Graded], benchmark: str) -> dict[str, Any]:
    """Return the score, the count of each status and the benchmark's own figures."""
    counts = Counter(row.verdict.status for row in graded)
    status = {name: counts[name] for name in get_args(Status)}
    further = getattr(scorer(benchmark), "metrics", None)
    return main_figures(graded) | {"status": status} | (further(graded) if further else {})


def grade(outcome: Outcome, experiment: Experiment) -> Graded:
    """Return the rules' verdict on one outcome."""
    verdict = scorer(experiment.dataset.benchmark).grade(outcome.item, outcome.label, outcome.response, experiment)
    return Graded(outcome.item, outcome.label, verdict)


def _marking_warnings(graded: Sequence[Graded], metrics: Mapping[str, Any], known: Mapping[str, str]) -> dict[str, str]:
    """Return the warnings about replies that neither the rules nor the judge could mark."""
    warnings = judge.judge_warnings(metrics["judge"]) if "judge" in metrics else {}
    statuses = [row.verdict.status for row in graded if UNDECIDED in row.verdict.details]
    # The warning `unreadable` gives the same advice, but it leaves out the answers that were read.
    if is_wide_range(metrics) and ("unreadable" not in known or statuses.count("ok") >= _MANY * len(graded)):
        count = len(statuses)
        low, high = (score_text(metrics[key], metrics.get("maximum")) for key in ("score", "score_high"))
        advice = "" if "judge" in metrics else "add a judge, as in judge=openai, or "
        warnings["undecided"] = (
            f"The rules could not decide {count:,} of {len(graded):,} replies, which count as wrong, so the true score "
            f"lies between {low} and {high}; {advice}mark them yourself with `seethink review`."
        )
    if slow := [row.item.id for row in graded if TIMED_OUT in row.verdict.details and not row.verdict.score]:
        warnings["uncompared"] = (
            f"{len(slow):,} of {len(graded):,} answers ({first_few(slow)}) are formulas that could not be compared in "
            "time, and count as wrong; read them in the report."
        )
    return warnings


def _leak_warning(graded: Sequence[Graded], texts: TextsByKind, experiment: Experiment) -> dict[str, str]:
    """Return the warning `leaked_captions`, if the captions give the answers away."""
    references = {row.item.id: " ".join(row.item.reference_captions) for row in graded if row.item.reference_captions}
    labels = {row.item.id: row.label.answer for row in graded}
    items = (_item_row(row.item, texts) for row in graded if row.item.pictures)
    leak = leaked_captions(items, labels, knows_the_question(experiment.captioner), references)
    return {"leaked_captions": leak} if leak else {}


def _judged(
    outcomes: Sequence[Outcome], experiment: Experiment, context: Context | None
) -> tuple[list[Graded], dict[str, Any] | None]:
    """Return the judged rows, and the tally of the calls. Without a context, the earlier verdicts are used."""
    assert experiment.judge
    graded = [grade(outcome, experiment) for outcome in outcomes]
    cases = [judge.case_of(row, outcome.response, experiment) for row, outcome in zip(graded, outcomes, strict=True)]
    calls = None
    if context:
        with context.calling(experiment.judge, "judge", "judge") as caller:
            said = judge.ask(cases, experiment.judge, caller)
        calls = tally(caller)
    else:
        pairs = zip(cases, outcomes, strict=True)
        said = [judge.Said.stored(outcome.earlier.get("judge"), case) if case else None for case, outcome in pairs]
    return [judge.judged(*row, experiment) for row in zip(graded, cases, said, strict=True)], calls


def write_run(
    out: Path,
    experiment: Experiment,
    outcomes: Iterable[Outcome],
    texts: TextsByKind,
    usage: Mapping[str, Any],
    context: Context | None = None,
    *,
    verdicts: people.Verdicts | None = None,
    kept_metrics: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Mark the outcomes, write the run's files and return its metrics.

    A judge is called through the `context`. People's `verdicts` are the workspace's, unless others are given.
    `kept_metrics` are figures of an earlier marking that cannot be worked out again.
    """
    graded: list[Graded] = []
    results: list[Result] = []
    swaps: list[position_bias.Swapped] = []
    judged: list[Graded] = []
    if verdicts is None:
        verdicts = people.read_verdicts(context.workspace if context else Workspace.current())
    if experiment.judge:
        outcomes = list(outcomes)
        judged, calls = _judged(outcomes, experiment, context)
        if context and calls:
            usage = {**usage, **collect_receipts(context.work, {"judge": calls})}
            served = experiment.judge.model_copy(update={"served_models": calls["served_models"] or None})
            experiment = experiment.model_copy(update={"judge": served})
    is_swapped = experiment.prompt.swap and not isinstance(experiment.reasoner, RecordedConfig) and not kept_metrics

    def prediction_rows() -> Iterator[dict[str, Any]]:
        for index, outcome in enumerate(outcomes):
            marked = judged[index] if judged else grade(outcome, experiment)
            graded.append(people.reviewed(marked, outcome.response.text, verdicts, outcome.earlier.get("person")))
            row = _prediction_row(outcome, graded[index])
            if is_swapped:
                # By the rules alone, so that every order is read in the same way.
                responses = {MAIN: outcome.response, **outcome.other_orders}
                swaps.append(position_bias.swapped(by_rules([graded[index]])[0], responses, experiment))
                row |= position_bias.prediction_keys(swaps[-1], responses)
            # A reply that a judge or a person has marked is no longer at stake in the warnings.
            results.append(Result.of(row if row.get("decided_by", "rules") == "rules" else row | {"status": "ok"}))
            yield row

    def item_rows() -> Iterator[dict[str, Any]]:
        return (_item_row(row.item, texts) for row in graded)

    write_json_lines(out / "predictions.jsonl", prediction_rows())
    write_json_lines(out / "items.jsonl", item_rows())
    write_json(out / "usage.json", usage)
    metrics = _run_metrics(graded, experiment.dataset.benchmark)
    if getattr(experiment.reasoner, "supervised", False):
        metrics["supervised"] = True
    if swaps:
        metrics["swap"] = position_bias.swap_metrics(swaps)
    config = experiment.model_dump()
    metrics |= judge.judge_metrics(graded) if experiment.judge else {}
    metrics |= {**people.people_metrics(graded), **(kept_metrics or {}), "rules_version": RULES_VERSION}
    warnings = run_warnings(config, results, item_rows())
    warnings |= _marking_warnings(graded, metrics, warnings)
    metrics["warnings"] = warnings | (_leak_warning(graded, texts, experiment) if texts else {})
    write_yaml(out / "config.yaml", config | {"digests": folder_digests(out, metrics)})
    write_json(out / "metrics.json", metrics)  # last, so that a folder with metrics is a whole one
    return metrics
