"""The functions that `seethink` exports. They take Python values, and their docstrings make the reference."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from seethink.analysis.comparison import Comparison
from seethink.analysis.explanation import Explanation
from seethink.analysis.leaderboard import Leaderboard
from seethink.analysis.methods import Methods
from seethink.analysis.steadiness import Steadiness
from seethink.api import comparing, ensembling, explaining, importing, reporting, run_list, running
from seethink.api import leaderboard as ranking
from seethink.api import methods as describing
from seethink.api.arguments import Folder, Override, command_line, run_references, workspace_at
from seethink.api.ensembling import Ensembles
from seethink.api.loading import open_run
from seethink.api.results import Run, Runs, runs_frame
from seethink.core.errors import UserError, announce, first_few
from seethink.reports import PICTURE_BUDGET_MB
from seethink.sweeps.planning import Plan

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SomeRuns: TypeAlias = Folder | Sequence[Folder] | pd.DataFrame


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if pd.api.types.is_list_like(value) else [value]


def _finished(launch: running.Launch, strict: bool) -> Runs:
    outcome = running.execute(launch)
    outcome.check(strict)
    return Runs(map(Run, outcome.runs))


def run(*overrides: Override, strict: bool = False, workspace: Folder | None = None, **choices: Any) -> Run:
    """Run one experiment, as `seethink run` does, and return its run. With `strict`, a warning raises UserError."""
    arguments, space = command_line(overrides, choices, workspace)
    launch = running.prepare(arguments, False, space)
    cells = launch.sweep.cells
    if len(cells) + len(launch.sweep.failures) > 1 or any(cell.runtime.shard is not None for cell in cells):
        raise UserError("`run` gives one finished run, and this is a sweep, a suite or a single shard. Use `sweep`.")
    return _finished(launch, strict)[0]


def sweep(*overrides: Override, strict: bool = False, workspace: Folder | None = None, **choices: Any) -> Runs:
    """Run every combination of the values, as `seethink run -m` does. A list gives a cell for each of its values.

    If a cell fails, the others still finish, and the UserError's `failures` lists it.
    """
    arguments, space = command_line(overrides, choices, workspace, sweeps=True)
    return _finished(running.prepare(arguments, True, space), strict)


def plan(*overrides: Override, workspace: Folder | None = None, **choices: Any) -> Plan:
    """Return the calls that `sweep` would make, and their cost. No model is called."""
    arguments, space = command_line(overrides, choices, workspace, sweeps=True)
    planned = running.preview(arguments, True, space)
    running.raise_failures(planned.failures, len(planned.cells))
    return planned


def import_runs(path: Folder, *overrides: Override, workspace: Folder | None = None, **choices: Any) -> Runs:
    """Score the answers in a file or folder that another tool wrote, and return their runs.

    The options of `seethink import` are keywords: `where` and `answer_codes` take a dict, `skip_checks` a list, and
    `id_column`, `answer_column` and `encoding` a name.
    """
    names = ("where", "id_column", "answer_column", "answer_codes", "skip_checks", "encoding")
    flags = {flag: choices.pop(flag, None) for flag in names}
    flags["skip_checks"] = [*_listed(flags["skip_checks"] or [])]
    flags["where"] = {key: [*map(str, _listed(values))] for key, values in (flags["where"] or {}).items()}
    arguments, space = command_line(overrides, choices, workspace)
    result = importing.import_runs(Path(path), *arguments, **flags, workspace=space)
    for cause, files in result.passed_over.items():
        announce(f"passed over {first_few(files)}: {cause}")
    return Runs(load_run(folder, workspace=space.root) for folder in result.runs)


def load_run(run: Folder, *, workspace: Folder | None = None) -> Run:
    """Return a finished run, by its name or folder."""
    return Run(open_run(os.fspath(run), workspace_at(workspace)))


def load_runs(*where: str, sort: str | None = None, workspace: Folder | None = None) -> pd.DataFrame:
    """Return a row for each run, as `seethink runs` lists them. A condition is like `reasoner=qwen*` or `score>60`."""
    return runs_frame(run_list.list_runs(where, sort, workspace=workspace_at(workspace)))


def compare(first: Folder, second: Folder, *, workspace: Folder | None = None) -> Comparison:
    """Test the difference between two runs, second minus first, on the items that they share."""
    first_run, second_run = run_references([first, second])
    return comparing.compare(first_run, second_run, workspace_at(workspace))


def leaderboard(
    *runs: SomeRuns, output: Folder | Sequence[Folder] | None = None, workspace: Folder | None = None
) -> Leaderboard:
    """Return each model's score on each benchmark, with its mean, for these runs or for all in the workspace.

    `output` names files to write it to: Markdown (.md), LaTeX (.tex) or CSV (.csv).
    """
    return ranking.leaderboard(run_references(runs), [*map(Path, _listed(output))], workspace_at(workspace))


def steadiness(*runs: SomeRuns, k: int | None = None, workspace: Folder | None = None) -> Steadiness:
    """Return pass@k, right in all k and majority vote over repeats, and the spread over wordings and option orders.

    By default it takes all of the workspace's runs, and `k` is the number of repeats.
    """
    return comparing.steadiness(run_references(runs), k, workspace_at(workspace))


def explain(*runs: SomeRuns, reasoner: str | None = None, workspace: Folder | None = None) -> Explanation:
    """Say whether the captioner or the reasoner moves the scores of these runs, or of all in the workspace."""
    return explaining.explain(run_references(runs), reasoner=reasoner, workspace=workspace_at(workspace))


def ensemble(
    *runs: SomeRuns, method: str | Sequence[str] | None = None, workspace: Folder | None = None, **options: Any
) -> Ensembles:
    """Combine runs by voting and by learning. `options` are the other flags of `seethink ensemble`."""
    members = run_references(runs)
    return ensembling.ensemble(members, methods=_listed(method), workspace=workspace_at(workspace), **options)


def report(
    *runs: SomeRuns,
    output: Folder | None = None,
    picture_budget: float = PICTURE_BUDGET_MB,
    workspace: Folder | None = None,
    **figure_options: Any,
) -> Path:
    """Write the report, or the table or figure that the suffix of `output` asks for, and return its path."""
    outputs, space = [*map(Path, _listed(output))], workspace_at(workspace)
    return reporting.write_report(run_references(runs), outputs, picture_budget, space, **figure_options)[0]


def figure(
    *runs: SomeRuns,
    kind: str = "grid",
    by: str | None = None,
    width: float | None = None,
    workspace: Folder | None = None,
) -> "Figure":
    """Return a matplotlib figure for a paper: grid, scores, breakdown, ladder or cost. `width` is in inches."""
    return reporting.draw_figure(run_references(runs), kind, by=by, width=width, workspace=workspace_at(workspace))


def methods(*runs: SomeRuns, workspace: Folder | None = None) -> Methods:
    """Return one methods paragraph for these runs or for all, with an example prompt and each benchmark's BibTeX."""
    return describing.methods(run_references(runs), workspace_at(workspace))
