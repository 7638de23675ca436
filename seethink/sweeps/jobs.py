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

UP_TO_REPLIES = STAGES[: STAGES.index("score")]


def run_experiment(experiment: Experiment, runtime: RuntimeConfig, workspace: Workspace, ledger: Path) -> None:
    """The stages that DVC runs, in this process. A shard only fills the store."""
    identities = [registry.identity(config) for config in experiment.models.values()]
    with contextlib.ExitStack() as stack:
        is_whole = runtime.shard is None
        stack.enter_context(unfinished(workspace.store, str(experiment.experiment_id), identities, is_whole))
        work = stack.enter_context(scratch_folder(workspace))
        out = stack.enter_context(new_run(experiment, workspace)) if is_whole else work
        context = Context(experiment, runtime, workspace, work, out, ledger=ledger)
        for name in (*UP_TO_REPLIES, "score") if is_whole else UP_TO_REPLIES:
            execute(name, experiment, context)
        if load_stage("fit").configure(experiment):
            (work / FILE_NAME).replace(out / FILE_NAME)
    for (role, config), before in zip(experiment.models.items(), identities, strict=True):
        if "files" in (now := registry.identity(config)) and now != before:
            warn(
                f"a file of the {role} changed during the run, so the next run will ask afresh. If the back end "
                "writes it, list that setting in the class's `transient`, or put `log` or `out` in its name"
            )


def fault_of(work: Callable[[], None]) -> str | None:
    """Returns what went wrong, so that one cell's failure leaves the others standing."""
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
    """Plain data, so that it can travel to another process or node."""

    title: str
    root: str
    ledger: str
    experiment: dict[str, Any]
    runtime: dict[str, Any]

    @classmethod
    def of(cls, cell: Cell, workspace: Workspace, ledger: Path, shard: int | None = None) -> "Job":
        runtime, title = cell.runtime.model_dump(), cell.title
        if shard is not None:
            devices = cell.runtime.shard_devices or [cell.runtime.device]
            runtime |= {"shard": shard, "device": devices[shard % len(devices)]}
            title += f", shard {shard}"
        return cls(title, str(workspace.root), str(ledger), cell.experiment.model_dump(), runtime)

    def run(self) -> str | None:
        workspace = Workspace(Path(self.root))
        experiment, runtime = Experiment(**self.experiment), RuntimeConfig(**self.runtime)

        def work() -> None:
            with workspace.active(), secrets.redacting(self.experiment):
                run_experiment(experiment, runtime, workspace, Path(self.ledger))

        return fault_of(work)
