"""Running a sweep's cells, shards first."""

from seethink.sweeps.cells import Cell, Sweep
from seethink.sweeps.jobs import Job
from seethink.sweeps.launchers import Launcher
from seethink.workspace import Workspace


def _shards(cell: Cell) -> range:
    return range(cell.runtime.shards if cell.runtime.shards > 1 and cell.runtime.shard is None else 0)


def run_sweep(sweep: Sweep, launcher: Launcher, workspace: Workspace) -> Sweep:
    """The cells that finished, and every failure."""
    jobs = [
        (cell, Job.of(cell, workspace, shard))
        for cell in sweep.cells
        for shard in [*_shards(cell)] or [cell.runtime.shard]
    ]
    errors = launcher.launch([job for _, job in jobs], workspace) if jobs else []
    done = Sweep(failures=list(sweep.failures))
    for cell in sweep.cells:
        failed = [
            (job.title, error) for (owner, job), error in zip(jobs, errors, strict=True) if owner is cell and error
        ]
        # Shards only fill the store. The ordinary run that scores then calls no model, so it runs here.
        if not failed and _shards(cell) and (error := Job.of(cell, workspace).run()):
            failed = [(cell.title, error)]
        done.failures += failed
        done.cells += [] if failed else [cell]
    return done
