"""Running jobs in this process, in an order in which each model is loaded once."""

import dataclasses
import shutil
from collections.abc import Sequence

from seethink.core.errors import notify
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.models.residence import keeping_models, loading_key
from seethink.runs.writing import scratch_folder
from seethink.sweeps.jobs import RUN_STAGES, Job

_ROLES = {"caption": "captioner", "summarise": "summariser", "ocr": "ocr", "reason": "reasoner", "score": "judge"}


def _loaded_models(job: Job) -> dict[str, str]:
    """Return the keys of the models that a job loads on this machine, by stage."""
    models = Experiment(**job.experiment).models
    keys = {stage: loading_key(models[role]) for stage, role in _ROLES.items() if role in models}
    return {stage: key for stage, key in keys.items() if key}


def _passes(models: Sequence[dict[str, str]]) -> list[tuple[str | None, tuple[str, ...]]]:
    """Split the stages into passes over all jobs. Each is given with the one stage in it that loads models."""
    loading = [stage for stage in RUN_STAGES if any(stage in own for own in models)]
    if len(models) < 2 or not loading:
        return [(None, RUN_STAGES)]
    ends = [*(RUN_STAGES.index(stage) + 1 for stage in loading[:-1]), len(RUN_STAGES)]
    return [(stage, RUN_STAGES[start:end]) for stage, start, end in zip(loading, [0, *ends], ends, strict=False)]


def run_in_process(jobs: Sequence[Job], workspace: Workspace) -> list[str | None]:
    """Run the jobs, and return what went wrong in each, or None.

    In a grid of local models, all captions are written first and all answers after them, one model at a time.
    """
    models = [_loaded_models(job) for job in jobs]
    errors: list[str | None] = [None] * len(jobs)
    loaded: str | None = None
    with keeping_models(), scratch_folder(workspace) as folder:
        for loading, stages in _passes(models):
            keys = [own.get(loading or "") for own in models]
            order = sorted(range(len(jobs)), key=lambda index: (keys[index] != loaded, keys.index(keys[index])))
            for number, index in enumerate(order, 1):
                job, work = jobs[index], folder / str(index)
                if errors[index]:
                    continue
                if len(jobs) > 1 and (keys[index] or RUN_STAGES[-1] in stages):
                    part = "" if RUN_STAGES[-1] in stages else f": the {_ROLES[stages[-1]]}"
                    notify("progress", f"[{number}/{len(jobs)}] {job.title}{part}")
                own = tuple(stage for stage in stages if stage in job.stages)
                errors[index] = dataclasses.replace(job, stages=own, work=str(work)).run()
                loaded = keys[index] or loaded
                if RUN_STAGES[-1] in stages:
                    shutil.rmtree(work, ignore_errors=True)
    return errors
