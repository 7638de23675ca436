"""`store`: listing, pruning and carrying the response store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seethink.config.catalogue import Catalogue
from seethink.config.composing import compose_settings
from seethink.core import migrations
from seethink.core.errors import UserError, unknown
from seethink.core.schema import Experiment, ModelConfig, validated
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.models import registry
from seethink.models.lookup import without_thinking_tokens
from seethink.store import upkeep
from seethink.store.packs import receive_packs
from seethink.store.replies import pending_keys
from seethink.store.unfinished import unfinished_identities
from seethink.store.upkeep import StoredModel
from seethink.sweeps.cells import requested_cells


@dataclass(frozen=True)
class Contents:
    store: Path
    models: list[tuple[StoredModel, int, int]]  # each with its number of replies, and its bytes
    cache_bytes: int | None

    @property
    def pending_calls(self) -> int:
        return pending_calls(self.store)

    @property
    def trash(self) -> list[StoredModel]:
        return upkeep.trashed_models(self.store)


def pending_calls(store: Path) -> int:
    """Return how many calls are in batches that a service has accepted, and whose replies are not yet stored."""
    return sum(len(pending_keys(folder.parent)) for folder in store.glob("replies/*/batches"))


def _contents(models: Sequence[StoredModel], with_caches: bool, store: Path) -> Contents:
    sizes = [(model, len(model.replies.everything()), upkeep.folder_size(model.folder)) for model in models]
    caches = sum(upkeep.folder_size(store / name) for name in upkeep.CACHES) if with_caches else None
    return Contents(store, sizes, caches)


def _chosen(models: list[StoredModel], ids: Sequence[str]) -> list[StoredModel]:
    by_id = {model.id: model for model in models}
    if strays := [model_id for model_id in ids if model_id not in by_id]:
        raise unknown("model id", strays[0], by_id)
    return [model for model in models if model.id in ids]


def _recorded_models(workspace: Workspace) -> list[ModelConfig]:
    """Return the models of the runs here, and of the experiment that DVC last composed."""
    paths = [*workspace.runs.glob("[!.]*/config.yaml"), *workspace.root.glob("outputs/current/config.yaml")]
    configs = {path: read_mapping(path) for path in paths}
    configs |= {path: read_mapping(path).get("config", {}) for path in workspace.root.glob("outputs/resolved.yaml")}
    fields = Experiment.model_fields
    experiments = (
        validated(Experiment, {key: value for key, value in config.items() if key in fields}, str(path))
        for path, config in configs.items()
        if config
    )
    return [model for experiment in experiments for model in experiment.models.values()]


def _models_in_params(workspace: Workspace) -> set[tuple[str, str]]:
    """Return the back end and name of each model in params.yaml. Pinning its revision would need the network."""
    catalogue, named = Catalogue(workspace), set()
    for _, overrides in requested_cells([], workspace, catalogue, multirun=True):
        for node in compose_settings(catalogue, overrides).values():
            if isinstance(node, dict) and "_target_" in node:
                config = ModelConfig.model_construct(target=node["_target_"])
                named.add((registry.backend_name(config), str(node.get("model"))))
    return named


def models_in_use(models: Sequence[StoredModel], workspace: Workspace) -> list[StoredModel]:
    """Return the models that a run, a stopped run, a pending batch or params.yaml of this workspace needs."""
    store, identities, earlier = workspace.store, unfinished_identities(workspace.store), set[Path]()
    with workspace.active():
        in_params = _models_in_params(workspace)
        for config in _recorded_models(workspace):
            identities.append(registry.identity(config))
            earlier.update(migrations.earlier_folders(store, identities[-1], registry.identity_in_0_2(config)))
    # A run also rests on the replies that the same model finished with less room to think.
    identities = list(map(without_thinking_tokens, identities))

    def is_used(model: StoredModel) -> bool:
        stored = model.identity
        if without_thinking_tokens(stored) in identities or model.replies.pending_keys():
            return True
        is_named = (stored["backend"], str(stored["settings"].get("model"))) in in_params
        return (is_named or model.folder in earlier) and not migrations.is_superseded(model.folder)

    return list(filter(is_used, models))


def store_contents(workspace: Workspace | None = None) -> Contents:
    """Return the stored models with their sizes, after adding any shared replies."""
    workspace = workspace or Workspace.current()
    receive_packs(workspace)
    return _contents(upkeep.stored_models(workspace.store), True, workspace.store)


def prune_store(
    ids: Sequence[str] = (),
    unused: bool = False,
    caches: bool = False,
    delete: bool = False,
    workspace: Workspace | None = None,
) -> Contents:
    """Return what is chosen for pruning, and remove it if `delete` is true.

    Only the models in `ids` are deleted for good. Other workspaces or branches may need those that are `unused` here,
    so they go to the store's trash, from which a run that needs them takes them back.
    """
    if not (ids or unused or caches):
        raise UserError("nothing is chosen to prune. Give ids from `seethink store`, --unused or --caches.")
    workspace = workspace or Workspace.current()
    models = upkeep.stored_models(workspace.store)
    named = _chosen([*models, *upkeep.trashed_models(workspace.store)], ids)
    kept = models_in_use(models, workspace) if unused else models
    set_aside = [model for model in models if model not in kept and model not in named]
    contents = _contents([*named, *set_aside], caches, workspace.store)
    for model in (*named, *set_aside) if delete else ():
        upkeep.remove_model(model, trash=None if model in named else workspace.store / upkeep.TRASH)
    if delete and caches:
        upkeep.remove_caches(workspace.store)
    return contents


def export_store(file: Path, ids: Sequence[str] = (), workspace: Workspace | None = None) -> list[StoredModel]:
    """Write the replies of the models with these ids, or of all, to an archive, and return those models."""
    if not file.name.endswith((".tar.gz", ".tgz")):
        raise UserError(f"{file}: the export is a .tar.gz file. Name it so.")
    workspace = workspace or Workspace.current()
    receive_packs(workspace)
    models = upkeep.stored_models(workspace.store)
    chosen = _chosen(models, ids) or [model for model in models if not migrations.is_superseded(model.folder)]
    upkeep.export_replies(workspace.store, chosen, file)
    return chosen


def import_store(source: Path, workspace: Workspace | None = None) -> int:
    """Add the replies of an exported file or another store, and return how many were new."""
    return upkeep.import_replies(source, (workspace or Workspace.current()).store)
