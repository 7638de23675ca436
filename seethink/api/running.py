"""`run`, `run -m` and `plan`. Overrides are written as on the command line."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from seethink.api.score_index import refresh_score_index
from seethink.config.catalogue import Catalogue
from seethink.config.composing import config_as_yaml
from seethink.config.overrides import chosen_experiment
from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.runs.folder import Run
from seethink.stages.shared.stored_replies import gather_replies
from seethink.sweeps.cells import Failure, Sweep, expand, requested_cells
from seethink.sweeps.launchers import Launcher, split_launcher
from seethink.sweeps.planning import Plan, plan_cells
from seethink.sweeps.running import run_sweep
from seethink.sweeps.so_far import SoFar, look_at

# Threads take turns, since a loaded model, torch's settings and the device belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Launch:
    """The cells of a command, composed and checked. Nothing has run yet."""

    sweep: Sweep
    launcher: Launcher
    workspace: Workspace


@dataclass(frozen=True)
class Outcome:
    """What became of the cells of a command."""

    runs: list[Run]
    failures: list[Failure]
    shards: int  # cells with `runtime.shard`, which only fill the store

    def check(self, strict: bool = False) -> None:
        """Raise if a cell failed or, when strict, if a run has a warning."""
        raise_failures(self.failures, len(self.runs) + self.shards)
        if warned := [f"{run.name} ({', '.join(run.warnings)})" for run in self.runs if strict and run.warnings]:
            raise UserError(f"the results are saved, but a strict run allows no warning: {'; '.join(warned)}.")


class CellsFailed(UserError):
    """Some cells failed, or all of them in different ways. The others' results are saved."""

    def __init__(self, failures: list[Failure], finished: int) -> None:
        self.failures = failures
        self.summary = f"{len(failures)} failed and {finished} finished. A rerun makes only the missing calls."
        super().__init__("\n".join([self.summary, *(f"{failure.cell}: {failure.message}" for failure in failures)]))


def raise_failures(failures: list[Failure], finished: int) -> None:
    """Raise if there are failures: with their one message if all cells failed alike, and otherwise with a list."""
    if not finished and len({failure.message for failure in failures}) == 1:
        raise UserError(failures[0].message)
    if failures:
        raise CellsFailed(failures, finished)


def prepare(overrides: Sequence[str], multirun: bool, workspace: Workspace | None = None) -> Launch:
    """Compose and check the cells that the overrides ask for."""
    workspace = workspace or Workspace.current()
    with workspace.active():
        launcher, rest = split_launcher(overrides, workspace)
        cells = expand(rest, workspace, multirun)
        gather_replies((cell.experiment for cell in cells.cells), workspace)
    return Launch(cells, launcher, workspace)


def execute(launch: Launch) -> Outcome:
    """Run the cells, and return their runs and their failures. Each score is logged as its run finishes."""
    workspace = launch.workspace
    with _ONE_AT_A_TIME, workspace.active():
        done = run_sweep(launch.sweep, launch.launcher, workspace)
        refresh_score_index(workspace)
    runs = [Run(workspace.runs / str(cell.experiment.name)) for cell in done.cells if cell.runtime.shard is None]
    return Outcome(runs, done.failures, len(done.cells) - len(runs))


def preview(overrides: Sequence[str], multirun: bool, workspace: Workspace | None = None) -> Plan:
    """Return the plan of a command. An experiment file's sweep is always expanded, so the ceiling is never too low."""
    workspace = workspace or Workspace.current()
    launch = prepare(overrides, multirun or bool(chosen_experiment(workspace, overrides).sweep), workspace)
    with workspace.active():
        planned = plan_cells(launch.sweep.cells, workspace)
    return Plan(planned.cells, launch.sweep.failures + planned.failures)


def so_far(overrides: Sequence[str], multirun: bool = False, workspace: Workspace | None = None) -> list[SoFar]:
    """Return, for each cell, the score of the replies that are stored up to now. No model is called."""
    launch = prepare(overrides, multirun, workspace)
    raise_failures(launch.sweep.failures, len(launch.sweep.cells))
    cells = {cell.experiment.experiment_id: cell for cell in launch.sweep.cells}  # a run's shards count once
    with launch.workspace.active():
        return [look_at(cell, launch.workspace) for cell in cells.values()]


def composed_config(
    overrides: Sequence[str],
    multirun: bool = False,
    resolve: bool = False,
    package: str | None = None,
    workspace: Workspace | None = None,
) -> str:
    """Return the composed config as YAML, with a document for each cell. It is not checked against models or data."""
    workspace = workspace or Workspace.current()
    catalogue = Catalogue(workspace)
    cells = requested_cells(split_launcher(overrides, workspace)[1], workspace, catalogue, multirun)
    titles = [f"# {' '.join(swept)}\n" if swept else "" for swept, _ in cells]
    texts = [config_as_yaml(catalogue, cell, resolve, package) for _, cell in cells]
    return "---\n".join(title + text for title, text in zip(titles, texts, strict=True))
