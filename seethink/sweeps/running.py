"""Running a sweep's cells: their inputs are checked, then the shards run, then the scoring."""

from collections.abc import Sequence
from functools import partial

from pydantic_core import to_jsonable_python

from seethink.core.errors import announce, holding_notices, warn
from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig
from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.models.budget import LEDGER
from seethink.models.caller import Caller
from seethink.runs.writing import scratch_folder
from seethink.stages import STAGES, load_stage
from seethink.stages.runner import execute
from seethink.stages.shared.context import Context
from seethink.sweeps.cells import Cell, Failure, Sweep
from seethink.sweeps.jobs import Job, fault_of
from seethink.sweeps.launchers import Launcher

_UP_TO_PROMPTS = STAGES[: STAGES.index("prompt") + 1]


class _Unasked(Caller):
    """A caller that asks no model, and gives a few words in place of each reply."""

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        return [Reply("a picture")] * len(requests)


def _check_inputs(cell: Cell, workspace: Workspace) -> None:
    """Raise for whatever would stop the cell before its reasoner is asked: its data, its files, its prompts."""
    with holding_notices(), scratch_folder(workspace) as work:  # the real run shows the notices
        for stage in _UP_TO_PROMPTS:
            execute(stage, cell.experiment, Context(cell.experiment, cell.runtime, workspace, work, work, _Unasked))


def _inputs(cell: Cell) -> str:
    """Return a digest that is equal for cells that differ only in their reasoner."""
    sections = [load_stage(name).configure(cell.experiment) for name in _UP_TO_PROMPTS]
    return digest(to_jsonable_python(sections))


def _checked(sweep: Sweep, workspace: Workspace) -> Sweep:
    """Return the sweep without the cells whose inputs are faulty. They are named now, not after hours of calls."""
    checked = Sweep(failures=list(sweep.failures))
    faults: dict[str, str | None] = {}
    for cell in sweep.cells:
        inputs, experiment = _inputs(cell), cell.experiment
        calls_early = any(isinstance(source, ModelConfig) for source in experiment.text_sources.values())
        has_run = (workspace.runs / str(experiment.name) / "predictions.jsonl").exists()
        if inputs not in faults and not has_run and (calls_early or len(sweep.cells) > 1):
            faults[inputs] = fault_of(partial(_check_inputs, cell, workspace))
        if fault := faults.get(inputs):
            checked.failures.append(Failure(cell.title, fault))
        else:
            checked.cells.append(cell)
    for failure in checked.failures if checked.cells else ():
        warn(f"{failure.cell} will not run: {failure.message}")
    return checked


def _announce_caps(cells: list[Cell]) -> None:
    for role in {role for cell in cells for role in cell.experiment.models}:
        models = (cell.experiment.models.get(role) for cell in cells if cell.runtime.max_cost is None)
        if (count := sum(bool(model and model.max_cost) for model in models)) > 1:
            announce(f"{role}.max_cost holds for each of {count} cells. runtime.max_cost caps the whole command")


def _shards(cell: Cell) -> range:
    return range(cell.runtime.shards if cell.runtime.shards > 1 and cell.runtime.shard is None else 0)


def run_sweep(sweep: Sweep, launcher: Launcher, workspace: Workspace) -> Sweep:
    """Run a sweep, and return the cells that finished and every failure."""
    sweep = _checked(sweep, workspace)
    _announce_caps(sweep.cells)
    done = Sweep(failures=sweep.failures)
    with scratch_folder(workspace) as folder:
        jobs = [
            (cell, Job.of(cell, workspace, folder / LEDGER, shard))
            for cell in sweep.cells
            for shard in [*_shards(cell)] or [cell.runtime.shard]
        ]
        errors = launcher.launch([job for _, job in jobs], workspace) if jobs else []
        for cell in sweep.cells:
            ends = zip(jobs, errors, strict=True)
            failed = [Failure(job.title, error) for (owner, job), error in ends if owner is cell and error]
            # Shards only fill the store. The ordinary run that scores then has little left to ask, so it runs here.
            if not failed and _shards(cell) and (error := Job.of(cell, workspace, folder / LEDGER).run()):
                failed = [Failure(cell.title, error)]
            done.failures += failed
            done.cells += [] if failed else [cell]
    return done
