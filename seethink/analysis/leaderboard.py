"""The leaderboard: models down, benchmarks across, and each model's unweighted mean."""

import json
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seethink.analysis.display import Block, Shown, Table
from seethink.analysis.grid import Cell, ScoreTable, in_order, is_control, mean_points, scored_cells
from seethink.analysis.grid_formats import as_latex, as_markdown, as_text, csv_text, legend, score_rows
from seethink.analysis.leaderboard_layout import Column, benchmark_columns, model_rows
from seethink.core.errors import UserError, first_few
from seethink.runs.aggregates import MEAN
from seethink.runs.folder import Run
from seethink.runs.names import dataset_name
from seethink.stats.best import ties_with_best

MEAN_COLUMN = "mean"
_RESERVED_TITLES = ("model", MEAN_COLUMN, "warnings")


@dataclass(frozen=True, repr=False)
class Leaderboard(ScoreTable, Shown):
    """Each model's score on each benchmark, the highest mean first. A model that lacks a benchmark has no mean.

    `table` has a row for each model. Each benchmark and `mean` has its score, `NAME ci_low`, `ci_high` and `ties_best`.
    """

    corner = "model"

    benchmarks: Mapping[str, Column]  # by title
    left_out: tuple[str, ...]  # a sentence for each kind of run that is not shown

    def _records(self) -> list[dict[str, Any]]:
        records: dict[str, dict[str, Any]] = {row: {"model": row} for row in self.rows}
        for row, record in records.items():
            for column in self.columns:
                cell = self.cells.get((row, column))
                record[column] = cell and cell.score
                record |= {f"{column} {key}": getattr(cell, key, None) for key in ("ci_low", "ci_high", "ties_best")}
        return list(records.values())

    def _blocks(self) -> list[Block]:
        return [[Table(self.title, score_rows(self)), legend(self)]]

    def __str__(self) -> str:
        return as_text(self).rstrip("\n")  # with the warnings, to which the table's marks point

    def as_json(self) -> str:
        """Return what the command prints with --json, which names the runs and warnings of each cell."""
        models: dict[str, dict[str, Any]] = {row: {} for row in self.rows}
        for (row, column), cell in self.cells.items():
            models[row][column] = vars(cell) | {"runs": [run.name for run in cell.runs], "warnings": cell.warnings}
        benchmarks = {
            title: {"n": column.n, "aggregate": column.aggregate.name, "maximum": column.aggregate.maximum}
            for title, column in self.benchmarks.items()
        }
        return json.dumps({"benchmarks": benchmarks, "models": models, "left_out": self.left_out}, indent=2)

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


def _scale(columns: Mapping[str, Column]) -> str:
    """Return the opening of the legend: each benchmark's number of items, and its metric and scale if unusual."""
    described, scale = [], "Score in percent"
    for title, column in columns.items():
        facts = f"n = {column.n:,}"
        if column.aggregate.maximum != 100:
            facts += f", out of {column.aggregate.maximum:g}"
            scale = "Score in percent unless stated, and always in the mean"
        elif column.aggregate.name != MEAN:
            facts += f", {column.aggregate.name.replace('_', ' ')}"
        described.append(f"{title} ({facts})")
    return f"The benchmarks are {', '.join(described)}. The mean is unweighted. {scale}"


def _warnings(cells: Mapping[tuple[str, str], Cell]) -> Iterator[str]:
    """Yield a line for each kind of warning: the first cell that has it with its sentence, and then the other cells."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for (row, column), cell in cells.items():
        for name, sentence in cell.warnings.items() if column != MEAN_COLUMN else ():
            found[name][f"{row} on {column}"] = sentence
    for name, sentences in found.items():
        first, *others = sentences
        also = f" Also {first_few(others, shown=6, separator='; ')}." if others else ""
        yield f"{first}: {sentences[first]} [{name}]{also}"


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


def has_several_benchmarks(runs: Sequence[Run]) -> bool:
    """Return whether the runs that could stand in a leaderboard are of more than one dataset."""
    usable = [run for run in runs if run.is_scored and not is_control(run)]
    names = {dataset_name(run.config["dataset"]) for run in usable}
    return len(names) > 1 and len(benchmark_columns(usable, ())[0]) > 1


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
    columns, others = benchmark_columns(usable, _RESERVED_TITLES)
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
    titles = (*columns, MEAN_COLUMN)
    cells = {(row, title): cells[row, title] for row in rows for title in titles if (row, title) in cells}
    table = ("Leaderboard", _scale(columns), tuple(rows), titles, cells, list(_warnings(cells)))
    return Leaderboard(*table, benchmarks=columns, left_out=tuple(left_out))
