"""One cell, or one shard of it, run in whichever process a launcher picks."""

import contextlib
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, one_line, warn
from seethink.core.schema import Experiment, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.models import registry
from seethink.runs.writing import new_run, scratch_folder
from seethink.stages import STAGES, load_stage
from seethink.stages.runner import execute
from seethink.stages.shared.context import Context
from seethink.store.trained import FILE_NAME
from seethink.store.unfinished import unfinished
from seethink.sweeps.cells import Cell

RUN_STAGES = STAGES[: STAGES.index("score") + 1]


def run_experiment(job: "Job", workspace: Workspace) -> None:
    """Run a job's stages in this process, as DVC would. Without `score` among them, no run is written."""
    experiment, runtime = Experiment(**job.experiment), RuntimeConfig(**job.runtime)
    identities = [registry.identity(config) for config in experiment.models.values()]
    with contextlib.ExitStack() as stack:
        is_whole = "score" in job.stages
        stack.enter_context(unfinished(workspace.store, str(experiment.experiment_id), identities, is_whole))
        work = Path(job.work) if job.work else stack.enter_context(scratch_folder(workspace))
        out = stack.enter_context(new_run(experiment, workspace)) if is_whole else work
        context = Context(experiment, runtime, workspace, work, out, ledger=Path(job.ledger))
        for name in job.stages:
            execute(name, experiment, context)
        if is_whole and load_stage("fit").configure(experiment):
            (work / FILE_NAME).replace(out / FILE_NAME)
    for (role, config), before in zip(experiment.models.items(), identities, strict=True):
        if "files" in (now := registry.identity(config)) and now != before:
            warn(
                f"a file of the {role} changed during the run, so the next run will ask afresh. If the back end "
                "writes it, list that setting in the class's `transient`"
            )


def fault_of(work: Callable[[], None]) -> str | None:
    """Do the work, and return what went wrong, so that one cell's failure leaves the others standing."""
    try:
        work()
    except (UserError, OSError) as error:
        return str(error)
    except Exception as error:
        traceback.print_exc()  # not the user's slip, so whoever fixes it needs the traceback
        return f"{type(error).__name__}: {one_line(error)}"
    return None


@dataclass(frozen=True)
class Job:
    """Some stages of a cell, as plain data that can travel to another process or node."""

    title: str
    root: str
    ledger: str
    experiment: dict[str, Any]
    runtime: dict[str, Any]
    stages: tuple[str, ...]
    work: str | None = None  # the folder in which an earlier job left the files of the stages before these

    @classmethod
    def of(cls, cell: Cell, workspace: Workspace, ledger: Path, shard: int | None = None) -> "Job":
        runtime, title = cell.runtime.model_dump(), cell.title
        if shard is not None:
            devices = cell.runtime.shard_devices or [cell.runtime.device]
            runtime |= {"shard": shard, "device": devices[shard % len(devices)]}
            title += f", shard {shard}"
        stages = RUN_STAGES if shard is None else RUN_STAGES[:-1]  # a shard only fills the store
        return cls(title, str(workspace.root), str(ledger), cell.experiment.model_dump(), runtime, stages)

    def run(self) -> str | None:
        """Run the stages, and return what went wrong, if anything."""
        workspace = Workspace(Path(self.root))

        def work() -> None:
            with workspace.active(), secrets.redacting(self.experiment):
                run_experiment(self, workspace)

        return fault_of(work)
