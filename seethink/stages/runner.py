"""Running one stage, the same way under DVC and under `seethink run`."""

import importlib

from seethink.core.errors import UserError, collecting_rarely, exit_on_fault, unknown
from seethink.core.guesses import announce_inferred, recording
from seethink.core.schema import Experiment, RuntimeConfig, validated
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.stages import RESOLVED, STAGES, load_stage, stage_module
from seethink.stages.shared.context import Context
from seethink.stages.shared.reruns import note_failed_calls


def execute(name: str, experiment: Experiment, context: Context) -> None:
    """Run one stage in this process, and print what it inferred of the user's files."""
    stage = load_stage(name)
    with collecting_rarely(), recording() as inferred:
        try:
            stage.run(stage.configure(experiment), context)
        finally:
            announce_inferred(inferred)


def run_stage(name: str) -> None:
    """Run one stage of the workspace's DVC pipeline. The files in stages/ call this."""
    with exit_on_fault():
        workspace = Workspace.current()
        workspace.make_importable()
        if name == "compose":
            # By name, so that the other stages neither import Hydra nor rerun when compose is edited.
            importlib.import_module(stage_module(name)).write_resolved(workspace)
            return
        if name not in STAGES:
            raise unknown("stage", name, ("compose", *STAGES))
        if not (workspace.root / RESOLVED).exists():
            raise UserError(f"{RESOLVED} is missing. Run `dvc repro`, which composes it first.")
        resolved = read_mapping(workspace.root / RESOLVED, "utf-8")
        experiment = validated(Experiment, resolved.get("config", {}), f"{RESOLVED}: config")
        runtime = validated(RuntimeConfig, resolved.get("runtime", {}), f"{RESOLVED}: runtime")
        outputs = workspace.root / "outputs"
        context = Context(experiment, runtime, workspace, outputs / "work", outputs / "current")
        execute(name, experiment, context)
        if context.failed_roles:
            note_failed_calls(workspace, name, resolved["stages"][name]["settings"])
