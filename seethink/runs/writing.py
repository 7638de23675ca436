"""Giving a run its folder, whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from seethink.core.errors import UserError, naming_full_disk
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.files.partials import scratch
from seethink.runs.folder import FILES, Run
from seethink.runs.replacing import protect_finished_run


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    with naming_full_disk(workspace.runs), scratch(workspace.runs) as folder:
        yield folder


def _stored_id(config: Path, experiment: Experiment) -> object:
    """Return the id in a run's config. A damaged one counts as this experiment's if the folder is named for it."""
    with suppress(UserError):
        if stored := read_mapping(config).get("experiment_id"):
            return stored
    if config.parent.name.endswith(f"-{str(experiment.experiment_id)[:8]}"):
        return experiment.experiment_id
    raise UserError(f"{config} is damaged. Restore it, choose another name=, or delete that folder.")


def check_name_is_free(experiment: Experiment, workspace: Workspace) -> None:
    folder = workspace.runs / str(experiment.name)
    config = folder / "config.yaml"
    if config.is_file():
        if _stored_id(config, experiment) not in (experiment.experiment_id, experiment.earlier_id):
            raise UserError(
                f"{folder} holds a different experiment: its settings, data or model differ. "
                f"Choose another name=, or run `seethink runs remove {folder.name}` first."
            )
    # Checking out a commit from before a run takes its config away, and leaves the files that git ignores.
    elif folder.exists() and any(folder.iterdir()) and not any((folder / name).exists() for name in FILES):
        raise UserError(f"{folder} holds other files and no run. Choose another name=, or delete that folder.")


@contextmanager
def new_run(experiment: Experiment, workspace: Workspace) -> Iterator[Path]:
    """Yield a folder to write the run in. It takes the run's name only when it is whole."""
    assert experiment.name, "an experiment is named before it runs"
    folder = workspace.runs / experiment.name
    check_name_is_free(experiment, workspace)
    with scratch_folder(workspace) as partial:
        yield partial / "run"
        check_name_is_free(experiment, workspace)
        if not folder.exists():
            with suppress(OSError):  # a twin of this run got there first
                (partial / "run").rename(folder)
                return
        protect_finished_run(Run(folder), Run(partial / "run"))
        (folder / "model.safetensors").unlink(missing_ok=True)  # it may be left from another experiment
        # File by file, so that whatever else the user keeps in the folder stays.
        for path in sorted((partial / "run").iterdir(), key=lambda path: path.name == "metrics.json"):
            path.replace(folder / path.name)
