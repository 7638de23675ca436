"""Run folders of an earlier release, whose ids counted secrets and left out the files of a user's back end."""

from collections.abc import Sequence

from seethink.config.pinning import named
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_yaml
from seethink.models import registry


def named_for_its_folder(experiment: Experiment, words: Sequence[str], workspace: Workspace) -> Experiment:
    """As `named`. If such a folder holds this experiment, it keeps its name and gets today's id."""
    today, settings = named(experiment, words), experiment.model_dump()
    if not secrets.variables(settings) and not any(map(registry.is_users_own, experiment.models.values())):
        return today
    earlier = named(Experiment(**secrets.revealed(settings)), words, registry.identity_without_files)
    path = workspace.runs / str(earlier.name) / "config.yaml"
    if earlier.experiment_id == today.experiment_id or not path.is_file():
        return today
    config = read_mapping(path)
    if config.get("experiment_id") == earlier.experiment_id:
        write_yaml(path, config | {"experiment_id": today.experiment_id})
    elif config.get("experiment_id") != today.experiment_id:
        return today
    return today.model_copy(update={"name": earlier.name})
