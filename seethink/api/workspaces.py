"""`init`: a new workspace."""

from pathlib import Path

from seethink.api.scaffold import init_workspace
from seethink.config.experiment_files import ExperimentFile, read_experiment
from seethink.core.workspace import Workspace


def init(folder: str | Path, experiment: str | None = None) -> ExperimentFile:
    """Returns the experiment that its params.yaml names, which is empty if there is none."""
    chosen = read_experiment(Workspace(Path(folder).absolute()), experiment) if experiment else ExperimentFile()
    init_workspace(Path(folder), chosen.name)
    return chosen
