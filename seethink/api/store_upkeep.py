"""`store`: listing, pruning and carrying the response store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.config.catalogue import Catalogue
from seethink.config.composing import compose_settings
from seethink.core.errors import UserError, unknown
from seethink.core.schema import Experiment, ModelConfig, validated
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.models import registry
from seethink.store import upkeep
from seethink.store.adoption import is_earlier_form, is_superseded
from seethink.store.packs import receive_packs
from seethink.store.unfinished import unfinished_identities
from seethink.store.upkeep import StoredModel
from seethink.sweeps.cells import requested_cells


@dataclass(frozen=True)
class Contents:
    store: Path
    models: list[tuple[StoredModel, int, int]]  # each with its number of replies, and its bytes
    cache_bytes: int | None


def _contents(models: Sequence[StoredModel], with_caches: bool, store: Path) -> Contents:
    sizes = [(model, len(model.replies.everything()), upkeep.folder_size(model.folder)) for model in models]
    caches = sum(upkeep.folder_size(store / name) for name in upkeep.CACHES) if with_caches else None
    return Contents(store, sizes, caches)


def _chosen(models: list[StoredModel], ids: Sequence[str]) -> list[StoredModel]:
    by_id = {model.id: model for model in models}
    if strays := [model_id for model_id in ids if model_id not in by_id]:
        raise unknown("model id", strays[0], by_id)
    return [model for model in models if model.id in ids]


def _recorded_identities(workspace: Workspace) -> list[dict[str, Any]]:
    """Those of the runs here, of the experiment that DVC last composed, and of runs that stopped."""
    paths = [*workspace.runs.glob("[!.]*/config.yaml"), *workspace.root.glob("outputs/current/config.yaml")]
    configs = {path: read_mapping(path) for path in paths}
    configs |= {path: read_mapping(path).get("config", {}) for path in workspace.root.glob("outputs/resolved.yaml")}
    fields = Experiment.model_fields
    experiments = (
        validated(Experiment, {key: value for key, value in config.items() if key in fields}, str(path))
        for path, config in configs.items()
        if config
    )
    identities = [registry.identity(model) for experiment in experiments for model in experiment.models.values()]
    return identities + unfinished_identities(workspace.store)


def _models_in_params(workspace: Workspace) -> set[tuple[str, str]]:
    """By back end and model alone, since pinning a revision would need the network."""
    catalogue, named = Catalogue(workspace), set()
    for _, overrides in requested_cells([], workspace, catalogue, multirun=True):
        for node in compose_settings(catalogue, overrides).values():
            if isinstance(node, dict) and "_target_" in node:
                config = ModelConfig.model_construct(target=node["_target_"])
                named.add((registry.backend_name(config), str(node.get("model"))))
    return named


def models_in_use(models: Sequence[StoredModel], workspace: Workspace) -> list[StoredModel]:
    with workspace.active():
        identities, in_params = _recorded_identities(workspace), _models_in_params(workspace)

    def is_used(model: StoredModel) -> bool:
        stored = model.identity
        if stored in identities:
            return True
        is_named = (stored["backend"], str(stored["settings"].get("model"))) in in_params
        is_needed = is_named or any(is_earlier_form(stored, identity) for identity in identities)
        return is_needed and not is_superseded(model)

    return list(filter(is_used, models))


def store_contents(workspace: Workspace | None = None) -> Contents:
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
    """What is chosen. Only `delete` removes it."""
    if not (ids or unused or caches):
        raise UserError("nothing is chosen to prune. Give ids from `seethink store`, --unused or --caches.")
    workspace = workspace or Workspace.current()
    models = upkeep.stored_models(workspace.store)
    chosen, kept = _chosen(models, ids), models_in_use(models, workspace) if unused else models
    doomed = [model for model in models if model in chosen or model not in kept]
    contents = _contents(doomed, caches, workspace.store)
    for model in doomed if delete else ():
        upkeep.remove_model(model)
    if delete and caches:
        upkeep.remove_caches(workspace.store)
    return contents


def export_store(file: Path, ids: Sequence[str] = (), workspace: Workspace | None = None) -> list[StoredModel]:
    if not file.name.endswith((".tar.gz", ".tgz")):
        raise UserError(f"{file}: the export is a .tar.gz file. Name it so.")
    workspace = workspace or Workspace.current()
    receive_packs(workspace)
    models = upkeep.stored_models(workspace.store)
    chosen = _chosen(models, ids) or [model for model in models if not is_superseded(model)]
    upkeep.export_replies(workspace.store, chosen, file)
    return chosen


def import_store(source: Path, workspace: Workspace | None = None) -> int:
    """How many replies were new."""
    return upkeep.import_replies(source, (workspace or Workspace.current()).store)
