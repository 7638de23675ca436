"""Which runs make one column of a leaderboard, and which make one row."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from seethink.analysis.grid import in_order, item_sets, items_name, repeats
from seethink.analysis.questions import different_questions
from seethink.analysis.settings import Settings, frozen, item_set_key, separating_keys, setting_labels
from seethink.core.schema import as_list
from seethink.files.digests import digest
from seethink.runs.aggregates import Aggregate, stated_name
from seethink.runs.folder import Run
from seethink.runs.names import dataset_name, source_stem

# These say what a model is. Any other setting, such as the prompt, may suit each benchmark within one row.
_MODEL_SECTIONS = ("reasoner", "captioner", "summariser", "ocr", "text_encoder", "picture_encoder", "modality")
_SET_BY_BENCHMARK = ("max_new_tokens", "stop_after", "languages")
_WAYS_OF_ASKING = ("prompt.choice", "prompt.shots", "prompt.wording", "judge.label")


@dataclass(frozen=True, eq=False)
class Column:
    """The runs on one benchmark. They have the same items, and their scores mean the same."""

    runs: list[Run]

    @property
    def n(self) -> int:
        return len(self.runs[0].results)

    @cached_property
    def aggregate(self) -> Aggregate:
        return Aggregate(self.runs[0].results.values())

    @cached_property
    def groups(self) -> list[tuple[Settings, list[Run]]]:
        return [(_with_model_name(settings, runs[0]), runs) for settings, runs in repeats(self.runs)]


def _same_questions(runs: Sequence[Run]) -> list[Column]:
    """Split runs with the same ids and labels by their questions, their metric and the name that the user gave."""
    by_dataset = defaultdict(list)
    for run in runs:
        by_dataset[digest(run.config["dataset"])].append(run)
    parts: list[list[Run]] = []
    for own in by_dataset.values():
        for part in parts:
            one, other = ((_selection(run)["metric"], run.config["dataset"].get("name")) for run in (part[0], own[0]))
            if one == other and not different_questions([("", part[0]), ("", own[0])]):
                part += own
                break
        else:
            parts.append(own)
    return [Column(part) for part in parts]


def _selection(run: Run) -> dict[str, str]:
    """Return what says which of a dataset's items a run is about, apart from a random sample, and how they count."""
    dataset, subset = run.config["dataset"], run.config["subset"]
    facts = {key: dataset.get(key) for key in ("config", "split")} | {"metric": dataset.get("metric") or "equal"}
    facts |= {f"subset.{key}": value for key, value in subset.items() if key not in ("limit", "seed", "choice")}
    facts["types"] = run.config["questions"].get("types")
    facts["items"] = (run.config.get("origin") or {}).get(item_set_key(run))
    facts["aggregate"] = stated_name(next(iter(run.results.values())))
    return {key: "+".join(map(str, as_list(value))) for key, value in facts.items() if value}


def _identity(run: Run) -> Hashable:
    """Return what all samples of one benchmark share. A user's file is known by its content, unless it has a name."""
    dataset = run.config["dataset"]
    is_users = dataset.get("source") or dataset["choice"] == "table"
    content = dataset.get("fingerprint") if is_users and not dataset.get("name") else None
    return dataset_name(dataset), content, frozen(_selection(run))


def _by_title(columns: Sequence[Column], reserved: Collection[str]) -> dict[str, Column]:
    """Return the columns by their names. Namesakes also get the facts that tell them apart."""
    namesakes, titled = defaultdict(list), {}
    for column in columns:
        name, run = items_name(column.runs), column.runs[0]
        source = PurePath(next(iter(run.config["dataset"].get("source") or ()), ""))
        last_resort = {"origin.name": source.name, "origin.file": source.parent.name, "run": run.folder.name}
        facts = _selection(run) | last_resort
        namesakes[f"{name} (benchmark)" if name in reserved else name].append((facts, column))
    for name, rivals in namesakes.items():
        keys = separating_keys([[facts for facts, _ in rivals]])
        for facts, column in rivals:
            told = ", ".join(filter(None, map(facts.get, keys)))
            titled[f"{name} ({told})" if told else name] = column
    return {title: titled[title] for title in in_order(titled)}


def benchmark_columns(runs: Sequence[Run], reserved: Collection[str]) -> tuple[dict[str, Column], list[Run]]:
    """Return the columns by title, and the runs that are in none of them.

    A quick trial must not become a benchmark that other models lack. So of several samples of one benchmark, only the
    one with the most models is a column, and among those the largest.
    """
    candidates = [column for own in item_sets(runs).values() for column in _same_questions(own)]
    kept, left_out, taken = [], [], set[Hashable]()
    for column in sorted(candidates, key=lambda column: (-len(column.groups), -column.n)):
        identities = set(map(_identity, column.runs))
        if identities & taken:
            left_out += column.runs
        else:
            kept.append(column)
            taken |= identities
    return _by_title(kept, reserved), left_out


def _without_benchmark(name: str, run: Run) -> str | None:
    """Return `gpt4o` for `blink.gpt4o` or `gpt4o-blink` in a run of blink, and None for a name of another form."""
    dataset = run.config["dataset"]
    stems = {stem.partition(".")[0] for stem in (dataset_name(dataset), source_stem(dataset)) if stem}
    for stem, separator in itertools.product(sorted(stems, key=len, reverse=True), "._- "):
        if name.lower().startswith(stem.lower() + separator):
            return name[len(stem) + 1 :]
        if name.lower().endswith(separator + stem.lower()):
            return name[: -len(stem) - 1]
    return None


def _with_model_name(settings: Settings, run: Run) -> Settings:
    """Label an import by the model's part of its label, or of its name if the label only repeats the file's."""
    label, file = str(settings["reasoner.label"]), settings.get("origin.file")
    if not file:
        return settings
    from_name = _without_benchmark(run.given_name or "", run) if label in file else None
    label = from_name or _without_benchmark(label, run) or label
    return {**settings, "reasoner.label": label, "origin.name": run.given_name}


def _model(settings: Settings) -> dict[str, str | None]:
    return {
        key: value
        for key, value in settings.items()
        if key.partition(".")[0] in _MODEL_SECTIONS and not key.endswith(_SET_BY_BENCHMARK)
    }


def model_rows(columns: Sequence[Column]) -> list[dict[str, list[Run]]]:
    """Return, for each column, its groups of repeats by the label of their row."""
    by_model: dict[Hashable, list[list[Settings]]] = defaultdict(lambda: [[] for _ in columns])
    differing = set()
    for index, column in enumerate(columns):
        for settings, _ in column.groups:
            by_model[frozen(_model(settings))][index].append(settings)
        differing |= {key for key in _WAYS_OF_ASKING if len({own.get(key) for own, _ in column.groups}) > 1}
    separating = {model: separating_keys(by_column) for model, by_column in by_model.items()}

    def row_of(settings: Settings) -> Settings:
        model = _model(settings)
        return model | {key: settings.get(key) for key in separating[frozen(model)]}

    members = defaultdict(list)
    for settings, _ in (group for column in columns for group in column.groups):
        members[frozen(row_of(settings))].append(settings)
    # Where models were asked or judged in different ways on one benchmark, their labels say so.
    rows = [
        {key: "+".join(in_order(filter(None, (each.get(key) for each in own)))) or None for key in differing}
        | dict(row_of(own[0]))
        for own in members.values()
    ]
    labels = dict(zip(members, setting_labels(rows), strict=True))
    return [{labels[frozen(row_of(settings))]: runs for settings, runs in column.groups} for column in columns]
