"""From a workspace and overrides to an experiment: composed, checked, pinned and named."""

from collections.abc import Sequence

from seethink.config.catalogue import Catalogue
from seethink.config.checking import checked_experiment
from seethink.config.composing import compose_settings
from seethink.config.overrides import Overrides, read_overrides
from seethink.config.pinning import named, pinned_experiment
from seethink.core.errors import UserError
from seethink.core.schema import Experiment, RuntimeConfig, validated
from seethink.core.workspace import Workspace
from seethink.models.budget import check_prices


def compose_unpinned(
    workspace: Workspace, catalogue: Catalogue, overrides: Overrides, recorded: bool = False
) -> tuple[Experiment, RuntimeConfig]:
    """Return the checked experiment and its runtime settings, without reading data or asking the network."""
    workspace.make_importable()
    settings = compose_settings(catalogue, overrides)
    runtime = validated(RuntimeConfig, settings["runtime"], "runtime")
    if runtime.shard is not None and runtime.shard >= runtime.shards:
        raise UserError(f"runtime.shard counts from 0 and must be below runtime.shards, which is {runtime.shards}.")
    seeing = [name for name, node in catalogue.groups["reasoner"].items() if node.get("sees_pictures")]
    experiment = checked_experiment(settings, seeing, recorded)
    for role, config in experiment.models.items():
        check_prices(config, role, runtime)
    return experiment, runtime


def compose_unnamed(
    workspace: Workspace, catalogue: Catalogue, overrides: Overrides, recorded: bool = False
) -> tuple[Experiment, RuntimeConfig]:
    """Return the experiment with its revisions and files pinned, but without a name or an id."""
    experiment, runtime = compose_unpinned(workspace, catalogue, overrides, recorded)
    return pinned_experiment(experiment, workspace), runtime


def compose(workspace: Workspace, arguments: Sequence[str] = ()) -> tuple[Experiment, RuntimeConfig]:
    """Return the whole experiment that params.yaml and the arguments ask for, and its runtime settings."""
    experiment, runtime = compose_unnamed(workspace, Catalogue(workspace), read_overrides(workspace, arguments))
    return named(experiment), runtime
