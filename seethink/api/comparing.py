"""`compare`, `steadiness` and `disagreements`: how runs differ, and how two readings of one run do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.analysis.comparison import Comparison
from seethink.analysis.comparison import compare as compare_runs
from seethink.analysis.steadiness import Steadiness, measure_steadiness
from seethink.api.loading import open_run, opened_run, whole_runs
from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.runs.folder import Run

_SHOWN = ("id", "label", "answer", "score", "careful_answer", "careful_score", "total", "response")


def named_or_all(runs: Sequence[str | Path], workspace: Workspace | None) -> list[Run]:
    """Open the named runs. If none is named, open all of the workspace's but the extra runs of a diagnosis."""
    workspace = workspace or Workspace.current()
    if runs:
        return [open_run(reference, workspace) for reference in runs]
    every_run = whole_runs(workspace)
    return [run for run in every_run if not run.config.get("condition")] or every_run


def compare(first: str | Path, second: str | Path, workspace: Workspace | None = None) -> Comparison:
    """Test second minus first. Each is a run's folder or name, a git revision, or `REV:name`."""
    workspace = workspace or Workspace.current()
    with opened_run(str(first), workspace) as before, opened_run(str(second), workspace) as after:
        return compare_runs(before, after, (str(first), str(second)))


def steadiness(runs: Sequence[str | Path] = (), k: int | None = None, workspace: Workspace | None = None) -> Steadiness:
    """Return how far the runs' scores move between repeats, wordings and orders of the options."""
    if k is not None and k < 1:
        raise UserError(f"--k is {k}. Give a number of repeats, 1 or more.")
    return measure_steadiness(named_or_all(runs, workspace), k)


@dataclass(frozen=True)
class Disagreements:
    items: list[dict[str, Any]]
    n: int
    score: float
    careful_score: float


def disagreements(run: str | Path, workspace: Workspace | None = None) -> Disagreements:
    """Return the items on which the benchmark's official rules and its careful reading give different scores."""
    chosen = open_run(run, workspace or Workspace.current())
    metrics = chosen.metrics
    if "careful" not in metrics:
        raise UserError(f"{chosen.name} has no careful score. Give a scored run of a benchmark that has one.")
    # In a judged run, the official verdict is the rules'.
    rows = (
        row | {key: row.get(f"rules_{key}", row[key]) for key in ("answer", "score")} for row in chosen.predictions()
    )
    items = [
        {key: row[key] for key in _SHOWN}
        for row in rows
        if not math.isclose(row["score"] or 0, row["careful_score"] or 0, abs_tol=1e-6)
    ]
    return Disagreements(items, metrics["n"], metrics.get("rules", metrics)["score"], metrics["careful"]["score"])
