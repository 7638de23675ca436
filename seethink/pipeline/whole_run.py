"""Every stage in this process, into a run folder of its own."""

import tempfile
from pathlib import Path

from seethink.config.schema import Experiment, RuntimeConfig
from seethink.errors import UserError
from seethink.files.reading import read_mapping
from seethink.files.writing import staged
from seethink.pipeline.context import Context
from seethink.pipeline.runner import STAGES, execute
from seethink.workspace import Workspace


def _check_is_free(folder: Path, experiment: Experiment) -> None:
    config = folder / "config.yaml"
    if folder.exists() and any(folder.iterdir()):
        held = read_mapping(config).get("experiment_id") if config.is_file() else None
        if held != experiment.experiment_id:
            raise UserError(f"{folder} holds a different experiment. Choose another name=, or delete that folder.")


def _publish(finished: Path, folder: Path) -> None:
    if not folder.exists():
        with staged(folder) as partial:
            finished.rename(partial)
        return
    # File by file, so that whatever else the user keeps in the folder stays.
    for path in sorted(finished.iterdir(), key=lambda path: path.name == "metrics.json"):
        path.replace(folder / path.name)


def run_experiment(experiment: Experiment, runtime: RuntimeConfig, workspace: Workspace) -> Path:
    assert experiment.name, "compose names every experiment"
    folder = workspace.runs / experiment.name
    _check_is_free(folder, experiment)
    workspace.runs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=workspace.runs, prefix=".", suffix=".partial") as scratch:
        context = Context(experiment, runtime, workspace, Path(scratch, "work"), Path(scratch, "run"))
        for name in STAGES:
            execute(name, experiment, context)
        _check_is_free(folder, experiment)
        _publish(context.out, folder)
    return folder
