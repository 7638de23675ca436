"""Which runs make one column of a leaderboard, and which make one row."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from seethink.analysis.grid import in_order, item_sets, items_name, repeats
from seethink.analysis.questions import different_questions
from seethink.analysis.settings import LAST_RESORT, Settings, frozen, item_set_key, places
from seethink.core.schema import as_list
from seethink.files.digests import digest
from seethink.runs.aggregates import Aggregate, stated_name
from seethink.runs.folder import Run
from seethink.runs.names import dataset_name, without_suffixes

# These say what a model is. Any other setting, such as the prompt, may suit each benchmark within one row.
_MODEL_SECTIONS = ("reasoner", "captioner", "summariser", "ocr", "text_encoder", "picture_encoder", "modality")
_SET_BY_BENCHMARK = ("max_new_tokens", "stop_after", "languages")
_SEPARATORS = "._- "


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
    """Return what all samples of one benchmark share. An own table without a name is known by its content."""
    dataset = run.config["dataset"]
    content = dataset.get("fingerprint") if dataset["choice"] == "table" and not dataset.get("name") else None
    return dataset_name(dataset), content, frozen(_selection(run))


def _facts(run: Run) -> dict[str, str]:
    """Return what could tell the run's column from another of the same name. Keys with a `~` are the last resort."""
    folders = [PurePath(source).parent.name for source in run.config["dataset"].get("source") or ()]
    return _selection(run) | {"~folder": "".join(folders[:1]), "~run": run.folder.name}


def _titles(columns: Sequence[Column], reserved: Collection[str]) -> list[str]:
    """Return each column's name. Namesakes also get the first fact that tells them apart."""

    facts = [_facts(column.runs[0]) for column in columns]
    titles = [name + " (benchmark)" * (name in reserved) for name in (items_name(column.runs) for column in columns)]
    for key in sorted({key for own in facts for key in own}, key=lambda key: (key.startswith("~"), key)):
        values = [own.get(key) for own in facts]
        rivals = defaultdict(set)
        for title, value in zip(titles, values, strict=True):
            rivals[title].add(value)
        titles = [
            f"{title} ({value})" if value and len(rivals[title]) > 1 else title
            for title, value in zip(titles, values, strict=True)
        ]
    return titles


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
    by_title = dict(zip(_titles(kept, reserved), kept, strict=True))
    return {title: by_title[title] for title in in_order(by_title)}, left_out


def _without_benchmark(name: str, run: Run) -> str | None:
    """Return `gpt4o` for `blink.gpt4o` or `gpt4o-blink` in a run of blink, and None for a name of another form."""
    benchmark = dataset_name(run.config["dataset"]).partition(".")[0].lower()
    for separator in _SEPARATORS:
        if name.lower().startswith(benchmark + separator):
            return name[len(benchmark) + 1 :]
        if name.lower().endswith(separator + benchmark):
            return name[: -len(benchmark) - 1]
    return None


def _with_model_name(settings: Settings, run: Run) -> Settings:
    """Label an import that only its file named by the model's part of its own name, or else of its file's."""
    label, file = str(settings["reasoner.label"]), settings.get("origin.file")
    if not file:
        return settings
    if label == without_suffixes(file):
        label = _without_benchmark(run.given_name or "", run) or _without_benchmark(label, run) or label
    return {**settings, "reasoner.label": label, "origin.name": run.given_name}


def _model(settings: Settings) -> dict[str, str | None]:
    return {
        key: value
        for key, value in settings.items()
        if key.partition(".")[0] in _MODEL_SECTIONS and not key.endswith(_SET_BY_BENCHMARK)
    }


def separating_keys(by_column: Sequence[Sequence[Settings]]) -> list[str]:
    """Return the settings that are needed to tell apart one model's runs on one benchmark, named choices first."""
    keys = {key for column in by_column for settings in column for key in settings}

    def distinct(chosen: Sequence[str]) -> int:
        return sum(len({tuple(map(settings.get, chosen)) for settings in column}) for column in by_column)

    chosen: list[str] = []
    ordinary = sorted(keys.difference(LAST_RESORT), key=lambda key: (not key.endswith((".choice", ".label")), key))
    for key in (*ordinary, *LAST_RESORT):
        if distinct([*chosen, key]) > distinct(chosen):
            chosen.append(key)
    return chosen


def setting_labels(rows: Sequence[Settings]) -> list[str]:
    """Return the reasoner of each row, with what it was given where the rows differ in that."""
    pairs = places(rows)
    if len({given.partition(", ")[0] for given, _ in pairs}) == 1:
        pairs = [(given.partition(", ")[2], reasoner) for given, reasoner in pairs]
    return [
        reasoner + f" ({given})" * bool(given) + ", supervised" * (settings.get("reasoner.supervised") == "true")
        for (given, reasoner), settings in zip(pairs, rows, strict=True)
    ]


def model_rows(columns: Sequence[Column]) -> list[dict[str, list[Run]]]:
    """Return, for each column, its groups of repeats by the label of their row."""
    by_model: dict[Hashable, list[list[Settings]]] = defaultdict(lambda: [[] for _ in columns])
    differing = set()
    for index, column in enumerate(columns):
        for settings, _ in column.groups:
            by_model[frozen(_model(settings))][index].append(settings)
        for key in ("prompt.choice", "prompt.shots", "prompt.wording", "judge.label"):
            differing |= {key} if len({settings.get(key) for settings, _ in column.groups}) > 1 else set()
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
