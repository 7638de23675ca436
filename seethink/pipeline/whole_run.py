"""Every stage in this process, into a run folder of its own."""

from pathlib import Path

from seethink.config.schema import Experiment, RuntimeConfig
from seethink.pipeline.context import Context
from seethink.pipeline.run_folder import new_run, scratch_folder
from seethink.pipeline.runner import STAGES, execute
from seethink.workspace import Workspace


def run_experiment(experiment: Experiment, runtime: RuntimeConfig, workspace: Workspace) -> Path:
    with new_run(experiment, workspace) as out, scratch_folder(workspace) as work:
        context = Context(experiment, runtime, workspace, work, out)
        for name in STAGES:
            execute(name, experiment, context)
    return workspace.runs / str(experiment.name)
