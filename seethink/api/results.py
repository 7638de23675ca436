"""What the Python API returns. Each result has a `table`, which is how a notebook shows it."""

import html
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from seethink.api.run_list import COLUMNS, Row, run_row
from seethink.config.catalogue import GROUPS
from seethink.runs import folder
from seethink.runs.summary import headline, warning_lines
from seethink.sweeps import planning

_FIGURES = ["score", "ci_low", "ci_high"]


def runs_frame(rows: list[Row]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[*(rows[0] if rows else COLUMNS)])
    return frame.astype(dict.fromkeys([*_FIGURES, "cost"], float))


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in lines)


def _html(frame: pd.DataFrame, digits: int = 1) -> str:
    return str(frame.to_html(index=False, na_rep="", float_format=f"{{:.{digits}f}}".format))


def _runs_html(runs: list["Run"]) -> str:
    """Without the columns that no run fills, and with each warning in full."""
    table = runs_frame([run.row for run in runs])[[*GROUPS, "n", *_FIGURES, "supervised"]]
    table = table.dropna(axis="columns", how="all")
    warnings = [line for run in runs for line in warning_lines(run.warnings, run.name)]
    names = pd.DataFrame({"name": [run.name for run in runs]})
    return _html(table.join(names)) + _paragraphs(f"Warning: {line}" for line in warnings)


class Run:
    """A finished run. It can be given wherever a run's name or folder can."""

    def __init__(self, opened: folder.Run) -> None:
        self._run = opened
        self.folder: Path = opened.folder
        self.name: str = opened.folder.name
        self.config: dict[str, Any] = opened.config
        self.metrics: dict[str, Any] = opened.metrics
        self.warnings: dict[str, str] = opened.warnings
        self.score: float | None = opened.metrics["score"]  # in percent
        self.interval: tuple[float | None, float | None] = (opened.metrics["ci_low"], opened.metrics["ci_high"])
        self.row: Row = run_row(opened)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each item. Each of its groups is a column too, unless that name is taken."""
        rows = self._run.predictions()
        return pd.DataFrame(
            row | {name: value for name, value in row["groups"].items() if name not in row} for row in rows
        )

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row for each item, with its pictures' captions."""
        return pd.DataFrame(self._run.items())

    @cached_property
    def usage(self) -> pd.DataFrame:
        """A row for each stage, with its calls, tokens and cost."""
        return pd.DataFrame.from_dict(self._run.usage, orient="index")

    @property
    def table(self) -> pd.DataFrame:
        return runs_frame([self.row])

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return "\n".join([f"{self.name}: {headline(self.metrics)}", *warning_lines(self.warnings)])

    def _repr_html_(self) -> str:
        return _runs_html([self])


class Runs(list[Run]):
    @property
    def table(self) -> pd.DataFrame:
        """As `load_runs` gives it."""
        return runs_frame([run.row for run in self])

    def _repr_html_(self) -> str:
        return _runs_html(self)


class Plan(planning.Plan):
    @property
    def table(self) -> pd.DataFrame:
        """A row for each model in each cell."""
        counts = ("stored", "shared", "to_make", "ceiling", "expected")
        rows = [
            [cell.name, stage.stage, stage.config.label, *(getattr(stage, count) for count in counts)]
            for cell in self.cells
            for stage in cell.stages
        ]
        return pd.DataFrame(rows, columns=["run", "stage", "model", *counts]).astype(
            {"ceiling": float, "expected": float}
        )

    def __repr__(self) -> str:
        cost = "" if self.ceiling is None else f", costing at most {self.ceiling:,.4f} where prices are set"
        return f"{self.calls:,} calls to make{cost}"

    def _repr_html_(self) -> str:
        return _html(self.table, digits=4) + _paragraphs([repr(self)])
