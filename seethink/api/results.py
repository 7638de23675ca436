"""Finished runs as the Python API returns them."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from seethink.analysis.grid_formats import notebook_html
from seethink.api.run_list import COLUMNS, Row, run_row
from seethink.config.catalogue import GROUPS
from seethink.runs.folder import Run as StoredRun
from seethink.runs.summary import headline, warning_lines

_FIGURES = ["score", "ci_low", "ci_high"]


def runs_frame(rows: list[Row]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[*(rows[0] if rows else COLUMNS)])
    return frame.astype(dict.fromkeys([*_FIGURES, "cost"], float))


def _runs_html(runs: list["Run"]) -> str:
    """Return the runs as a notebook shows them: without the columns that no run fills, and with their warnings."""
    table = runs_frame([run.row for run in runs])[[*GROUPS, "n", *_FIGURES, "supervised"]]
    table = table.dropna(axis="columns", how="all")
    warnings = [line for run in runs for line in warning_lines(run.warnings, run.name)]
    names = pd.DataFrame({"name": [run.name for run in runs]})
    return notebook_html(table.join(names), *(f"Warning: {line}" for line in warnings))


class Run:
    """A finished run. It can be given wherever a run's name or folder can."""

    name: str
    folder: Path
    score: float | None  # in percent; None where the dataset has no answers
    interval: tuple[float | None, float | None]
    metrics: dict[str, Any]
    config: dict[str, Any]
    warnings: dict[str, str]

    def __init__(self, opened: StoredRun) -> None:
        self._run = opened
        self.name, self.folder = opened.folder.name, opened.folder
        self.score, self.interval = opened.metrics["score"], (opened.metrics["ci_low"], opened.metrics["ci_high"])
        self.metrics, self.config, self.warnings = opened.metrics, opened.config, opened.warnings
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
    """A list of finished runs, which a notebook shows as a table."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each run, with the columns of `load_runs`."""
        return runs_frame([run.row for run in self])

    def _repr_html_(self) -> str:
        return _runs_html(self)
