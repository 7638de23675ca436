"""The grid: a table of scores on one set of items, with what the reasoner was given down and the reasoner across."""

import dataclasses
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from seethink.analysis.questions import different_questions
from seethink.analysis.settings import Settings, frozen, item_set_key, places, settings_of, with_given_name
from seethink.files.digests import digest
from seethink.runs.aggregates import Aggregate
from seethink.runs.folder import Run
from seethink.runs.names import dataset_name
from seethink.runs.summary import warning_lines
from seethink.stats.paired import Floats


@dataclass(frozen=True)
class Cell:
    """One setting with its repeats. Its figures are on the score's scale, and None if the items have no answers."""

    runs: tuple[Run, ...]
    score: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    spread: float | None = None  # the standard deviation of the repeats' scores; None for a single run
    is_best: bool = False
    ties_best: bool = False  # cannot be told from the best, which holds for the best too

    @property
    def warnings(self) -> dict[str, str]:
        """The warnings of its runs. If several repeats have the same warning, the first one's sentence is given."""
        return {name: sentence for run in reversed(self.runs) for name, sentence in run.warnings.items()}


@dataclass(frozen=True, repr=False)
class ScoreTable:
    """Cells in rows and columns: a grid or a leaderboard. grid_formats.py writes either in every format."""

    corner: ClassVar[str]  # the heading of the rows' labels

    title: str
    scale: str  # the opening of the legend
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: Mapping[tuple[str, str], Cell]  # by row and column; a pair that was not run is absent
    warnings: Sequence[str]


@dataclass(frozen=True)
class Grid(ScoreTable):
    """The runs on one set of items."""

    corner = "given"

    benchmark: str
    n: int
    notes: tuple[str, ...]  # those of the warnings that are about the grid as a whole
    maximum: float

    @property
    def runs(self) -> list[Run]:
        return [run for cell in self.cells.values() for run in cell.runs]


def is_control(run: Run) -> bool:
    """Return whether the run changed the pictures or belongs to a diagnosis, so that its score is not the model's."""
    return bool(run.config.get("perturb") or run.config.get("condition"))


def repeats(runs: Sequence[Run]) -> list[tuple[Settings, list[Run]]]:
    """Group runs on the same items by their settings, so that each group holds the repeats of one experiment.

    A copy of a run, such as outputs/current of a sweep's cell, counts once. A run with the same settings and seeds as
    another but different scores is no repeat either, and gets a group of its own.
    """
    groups: dict[Hashable, tuple[Settings, list[Run]]] = {}
    seen: dict[Hashable, set[tuple[float, ...]]] = defaultdict(set)
    for run in runs:
        settings, repeat = settings_of(run)
        copies = seen[frozen(settings), frozen(repeat)]
        scores = tuple(result.score or 0 for result in run.results.values())
        if scores in copies:
            continue
        if copies:
            settings["run"] = run.folder.name
        groups.setdefault((frozen(settings), len(copies)), (settings, []))[1].append(run)
        copies.add(scores)
    return list(groups.values())


def labelled_repeats(runs: Sequence[Run]) -> list[tuple[Settings, list[Run]]]:
    """Return `repeats`, in which an import that stands alone goes by the name that its user gave it."""
    return [(with_given_name(own, group[0]) if len(group) == 1 else own, group) for own, group in repeats(runs)]


def mean_points(aggregate: Aggregate, runs: Sequence[Run]) -> Floats:
    """Return what a setting earns on each item, as the mean over its repeats."""
    return np.asarray(np.mean([aggregate.points(run.results.values()) for run in runs], axis=0))


def scored_cells(aggregate: Aggregate, groups: Sequence[Sequence[Run]]) -> list[Cell]:
    """Return a cell for each group of repeats, with the best one and its ties marked."""
    if not groups[0][0].is_scored:
        return [Cell(tuple(runs)) for runs in groups]
    points = [mean_points(aggregate, runs) for runs in groups]
    figures = [aggregate.figures(own) for own in points]
    highest = max(own["score"] for own in figures)
    cells = []
    for runs, own, ties_best in zip(groups, figures, aggregate.ties_with_best(points), strict=True):
        spread = round(statistics.stdev(run.metrics["score"] for run in runs), 6) if len(runs) > 1 else None
        is_best = own["score"] == highest
        cells.append(Cell(tuple(runs), **own, spread=spread, is_best=is_best, ties_best=ties_best or is_best))
    return cells


def in_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct labels in alphabetical order, with 7B before 13B."""

    def key(label: str) -> tuple[list[str | float], str]:
        parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", label.casefold())
        return [float(part) if index % 2 else part for index, part in enumerate(parts)], label

    return tuple(sorted(set(labels), key=key))


def items_name(runs: Sequence[Run]) -> str:
    """Return the name of the runs' benchmark, followed by whatever all of them say about the choice of items."""

    def choices(run: Run) -> list[str | None]:
        origin = run.config.get("origin") or {}
        return [run.config["subset"]["choice"], run.config["questions"]["choice"], origin.get(item_set_key(run))]

    datasets = [run.config["dataset"] for run in runs]
    # A name that the user or a preset gave is better than a file's stem.
    stated = [dataset for dataset in datasets if dataset.get("name") or dataset["choice"] != "table"]
    names = in_order(map(dataset_name, stated or datasets))
    columns = [set(column) - {None} for column in zip(*map(choices, runs), strict=True)]
    shared = [str(*column) for column in columns if len(column) == 1 and column != {"all"}]
    return " ".join([" / ".join(names if len(names) <= 2 else [*names[:2], "..."]), *shared])


def item_sets(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Group the runs whose scores mean the same, by a digest of their items' ids and labels and of the aggregate."""
    groups = defaultdict(list)
    # Of several copies of a run, the first is shown, which should be one that its user named.
    for run in sorted(runs, key=lambda run: (run.folder.name == "current", not run.given_name, run.name, run.folder)):
        labels = [(item_id, result.label, result.total) for item_id, result in run.results.items()]
        roles = [result.aggregate for result in run.results.values() if result.aggregate]
        groups[digest([run.benchmark, labels, *roles])[:12]].append(run)
    return groups


def _grid(runs: Sequence[Run]) -> Grid:
    first = runs[0]
    aggregate = Aggregate(first.results.values())
    settings, groups = zip(*labelled_repeats(runs), strict=True)
    cells = dict(zip(places(settings), scored_cells(aggregate, groups), strict=True))
    rows, columns = map(in_order, zip(*cells, strict=True))
    ordered = {(row, column): cells[row, column] for row in rows for column in columns if (row, column) in cells}
    notes = tuple(different_questions([(run.name, run) for run in runs]))
    lines = [line for place, cell in ordered.items() for line in warning_lines(cell.warnings, " / ".join(place))]
    n = len(first.results)
    title = f"{items_name(runs)}, n = {n:,}" + (", supervised" if first.is_supervised else "")
    table = (title, aggregate.scale, rows, columns, ordered, [*notes, *lines])
    return Grid(*table, benchmark=first.benchmark, n=n, notes=notes, maximum=aggregate.maximum)


def build_grids(runs: Sequence[Run]) -> list[Grid]:
    """Return a grid for each set of items, the largest set first. Supervised runs get grids of their own."""
    grids = [
        (key, _grid(own))
        for key, members in item_sets(runs).items()
        for supervised in (False, True)
        if (own := [run for run in members if run.is_supervised == supervised])
    ]
    titles = Counter(grid.title for _, grid in grids)
    told_apart = [
        dataclasses.replace(grid, title=f"{grid.title} (item set {key[:6]})") if titles[grid.title] > 1 else grid
        for key, grid in grids
    ]
    return sorted(told_apart, key=lambda grid: (-grid.n, -len(grid.cells), grid.title))
