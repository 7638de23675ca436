"""The leaderboard: models down, benchmarks across, and each model's unweighted mean."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from seethink.analysis.grid import Cell, in_order, mean_points, scored_cells
from seethink.analysis.grid_formats import as_latex, as_markdown, as_text, cell_text, csv_text, legend, notebook_html
from seethink.analysis.leaderboard_layout import Column, benchmark_columns, model_rows
from seethink.core.errors import UserError, first_few
from seethink.runs.aggregates import MEAN
from seethink.runs.folder import Run
from seethink.runs.names import dataset_name
from seethink.stats.best import ties_with_best

if TYPE_CHECKING:
    import pandas as pd

MEAN_COLUMN = "mean"
_FIGURES = ("score", "ci_low", "ci_high", "ties_best")


@dataclass(frozen=True, repr=False)
class Leaderboard:
    """Each model's score on each benchmark. A model that lacks a benchmark has no cell there, and no mean."""

    rows: tuple[str, ...]  # the models, the highest mean first
    benchmarks: Mapping[str, Column]  # by title
    cells: Mapping[tuple[str, str], Cell]  # by model and benchmark, or by model and "mean"
    left_out: tuple[str, ...]  # a sentence for each kind of run that is not shown

    title = "Leaderboard"

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.benchmarks, MEAN_COLUMN)

    @property
    def scale(self) -> str:
        """The opening of the legend: each benchmark's number of items, and its metric and scale if they are unusual."""

        def described(column: Column) -> str:
            aggregate = column.aggregate
            facts = [f"n = {column.n:,}", *[aggregate.name.replace("_", " ")] * (aggregate.name != MEAN)]
            return ", ".join(facts + [f"out of {aggregate.maximum:g}"] * (aggregate.maximum != 100))

        items = ", ".join(f"{title} ({described(column)})" for title, column in self.benchmarks.items())
        has_other_scale = any(column.aggregate.maximum != 100 for column in self.benchmarks.values())
        scale = "Score in percent unless stated, and always in the mean" if has_other_scale else "Score in percent"
        return f"The benchmarks are {items}. The mean is unweighted. {scale}"

    @property
    def warnings(self) -> list[str]:
        """A line for each kind of warning: the first cell that has it with its sentence, and then the other cells."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for (row, column), cell in self.cells.items():
            for name, sentence in cell.warnings.items() if column != MEAN_COLUMN else ():
                found[name][f"{row} on {column}"] = sentence
        lines = []
        for name, sentences in found.items():
            first, *others = sentences
            also = f" Also {first_few(others, shown=6, separator='; ')}." if others else ""
            lines.append(f"{first}: {sentences[first]} [{name}]{also}")
        return lines

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"model": row}
            | {
                column if figure == "score" else f"{column} {figure}": getattr(
                    self.cells.get((row, column)), figure, None
                )
                for column in self.columns
                for figure in _FIGURES
            }
            for row in self.rows
        ]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each model. Each benchmark and `mean` has its score, `NAME ci_low`, `ci_high` and `ties_best`."""
        import pandas as pd

        return pd.DataFrame(self._records())

    def as_dict(self) -> dict[str, Any]:
        """Return the leaderboard as plain values, with the names and warnings of each cell's runs."""
        models: dict[str, dict[str, Any]] = {row: {} for row in self.rows}
        for (row, column), cell in self.cells.items():
            models[row][column] = vars(cell) | {"runs": [run.name for run in cell.runs], "warnings": cell.warnings}
        benchmarks = {
            title: {"n": column.n, "aggregate": column.aggregate.name, "maximum": column.aggregate.maximum}
            for title, column in self.benchmarks.items()
        }
        return {"benchmarks": benchmarks, "models": models, "left_out": list(self.left_out)}

    def to_markdown(self) -> str:
        return as_markdown(self)

    def to_latex(self) -> str:
        return as_latex(self)

    def to_csv(self) -> str:
        """Return `table` as CSV, with a last column that names the warnings of each model's runs."""
        records = self._records()
        for record in records:
            cells = {column: cell for column in self.benchmarks if (cell := self.cells.get((record["model"], column)))}
            record["warnings"] = "; ".join(f"{key}: {name}" for key, cell in cells.items() for name in cell.warnings)
        return csv_text([list(records[0]), *(list(record.values()) for record in records)])

    def __repr__(self) -> str:
        return as_text(self).rstrip("\n")

    def _repr_html_(self) -> str:
        shown = self.table[["model", *self.columns]]
        for column in self.columns:
            shown[column] = [cell_text(self.cells.get((row, column))) for row in self.rows]
        return notebook_html(shown, legend(self), *(f"Warning: {line}" for line in self.warnings))


def _mean_cells(
    columns: Mapping[str, Column], cells: Mapping[tuple[str, str], Cell], rows: Sequence[str]
) -> list[Cell]:
    """Return the mean in percent for each of these models, which have every benchmark.

    The benchmarks' items are independent, so the distances from their scores to their limits add in quadrature (the
    method of Zou and Donner, 2008). For ties, the items of all benchmarks are pooled with equal weight for each.
    """
    aggregates = {title: column.aggregate for title, column in columns.items()}
    size = statistics.fmean(aggregate.possible.sum() for aggregate in aggregates.values())
    weights = {title: size / aggregate.possible.sum() for title, aggregate in aggregates.items()}
    possible = np.concatenate([weights[title] * own.possible for title, own in aggregates.items()])
    clusters = [cluster and (title, cluster) for title, own in aggregates.items() for cluster in own.clusters]
    figures, points = [], []
    for row in rows:
        own = {title: cells[row, title] for title in columns}
        limits = np.array([[cell.score, cell.ci_low, cell.ci_high] for cell in own.values()], dtype=float)
        scores, lows, highs = limits.T * [100 / aggregate.maximum for aggregate in aggregates.values()]
        below, above = (math.hypot(*(ends - scores)) / len(scores) for ends in (lows, highs))
        figures.append([round(float(scores.mean() + step), 6) for step in (0, -below, above)])
        points.append(np.concatenate([weights[key] * mean_points(aggregates[key], own[key].runs) for key in own]))
    runs = [tuple(run for title in columns for run in cells[row, title].runs) for row in rows]
    highest = max(score for score, _, _ in figures)
    return [
        Cell(own, score, low, high, None, score == highest, tied or score == highest)
        for own, (score, low, high), tied in zip(runs, figures, ties_with_best(points, possible, clusters), strict=True)
    ]


def is_control(run: Run) -> bool:
    """Return whether the run changed the pictures or belongs to a diagnosis, so that its score is not the model's."""
    return bool(run.config.get("perturb") or run.config.get("condition"))


def has_several_benchmarks(runs: Sequence[Run]) -> bool:
    """Return whether the runs that could stand in a leaderboard are of more than one dataset."""
    usable = [run for run in runs if run.is_scored and not is_control(run)]
    return (
        len({dataset_name(run.config["dataset"]) for run in usable}) > 1 and len(benchmark_columns(usable, ())[0]) > 1
    )


def build_leaderboard(runs: Sequence[Run]) -> Leaderboard:
    """Return the leaderboard of these runs. Its `left_out` says which of them it does not show, and why."""
    reasons = {
        "they are controls or parts of a diagnosis": [run for run in runs if is_control(run)],
        "their items have no public answers": [run for run in runs if not run.is_scored and not is_control(run)],
    }
    usable = [run for run in runs if run.is_scored and not is_control(run)]
    if not usable:
        why = " or ".join(reason for reason, own in reasons.items() if own)
        raise UserError(f"none of these runs can stand in a leaderboard, since {why}. Give scored runs of models.")
    columns, others = benchmark_columns(usable, reserved=("model", MEAN_COLUMN, "warnings"))
    reasons["they are on other samples of a benchmark than its column is"] = others
    cells: dict[tuple[str, str], Cell] = {}
    for (title, column), by_model in zip(columns.items(), model_rows(list(columns.values())), strict=True):
        scored = scored_cells(column.aggregate, list(by_model.values()))
        cells |= {(row, title): cell for row, cell in zip(by_model, scored, strict=True)}
    counts = Counter(row for row, _ in cells)
    if complete := [row for row, count in counts.items() if count == len(columns)]:
        means = _mean_cells(columns, cells, complete)
        cells |= {(row, MEAN_COLUMN): cell for row, cell in zip(complete, means, strict=True)}
    rows = sorted(in_order(counts), key=lambda row: (-counts[row], -getattr(cells.get((row, MEAN_COLUMN)), "score", 0)))
    left_out = (
        f"left out of the leaderboard, since {reason}: {first_few([run.name for run in own])}"
        for reason, own in reasons.items()
        if own
    )
    ordered = {(row, key): cells[row, key] for row in rows for key in (*columns, MEAN_COLUMN) if (row, key) in cells}
    return Leaderboard(tuple(rows), columns, ordered, tuple(left_out))
