"""Which weights a hub id or a folder stands for. Nothing here imports torch."""

from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.files import hub
from seethink.files.digests import digest, hash_files
from seethink.files.json_yaml import read_mapping
from seethink.models.local.commits import first_equal_commit, note_commit
from seethink.models.local.settings import CheckpointSettings, LocalSettings
from seethink.store.layout import open_store

WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_FOLDER_REVISION = "sha256:"


def _folder_revision(folder: Path) -> str:
    # A training run keeps its earlier checkpoints and logs in subfolders, which are not this model.
    files = hash_files(folder, open_store(Workspace.current().store), recursive=False)
    return _FOLDER_REVISION + digest([(file.relative, file.sha256) for file in files])


def read_file(settings: CheckpointSettings, name: str) -> Path | None:
    """Return the path of a pinned checkpoint's file, or None if it has none or the hub cannot give it."""
    if folder := settings.folder():
        return folder / name if (folder / name).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    # The cache also remembers that a commit lacks a file, which saves a request.
    if cached := try_to_load_from_cache(settings.model, name, revision=settings.revision):
        return Path(cached) if isinstance(cached, str) else None
    try:
        return hub.download_file(settings.model, "model", str(settings.revision), name)
    except UserError:
        return None


def _pinned(settings: CheckpointSettings, key: str) -> CheckpointSettings:
    if folder := settings.folder():
        revision = _folder_revision(folder)
    elif settings.model.startswith((".", "/", "~")) or settings.model.count("/") > 1:
        raise UserError(f"{key}: there is no folder '{settings.model}'. Give a folder or a hub id.")
    else:
        revision = hub.resolve_commit(settings.model, "model", settings.revision)
        note_commit(settings.model, revision)
    return CheckpointSettings(model=settings.model, revision=revision)


def _config(pinned: CheckpointSettings, key: str) -> dict[str, Any]:
    if not (folder := pinned.folder()):
        return read_mapping(hub.download_file(pinned.model, "model", str(pinned.revision), "config.json"))
    if not (folder / "config.json").is_file():
        raise UserError(f"{key}: '{pinned.model}' has no config.json. Give a transformers checkpoint.")
    return read_mapping(folder / "config.json")


def _adapter_config(pinned: CheckpointSettings) -> dict[str, Any] | None:
    """Return the config of a PEFT adapter, or None for a model with weights of its own."""
    found, folder = read_file(pinned, "adapter_config.json"), pinned.folder()
    if not found or "peft_type" not in (adapter := read_mapping(found)):
        return None
    if not read_file(pinned, "config.json"):
        return adapter
    # Many adapters come with a copy of their base model's config.json, so only the weights can tell.
    files = folder.iterdir() if folder else map(Path, hub.model_listing(pinned.model, str(pinned.revision)))
    return None if any(fnmatch(file.name, pattern) for file in files for pattern in WEIGHTS) else adapter


def check_unchanged(settings: LocalSettings) -> None:
    """Raise UserError if a folder is no longer what was pinned, as when a training has saved over it meanwhile."""
    for pinned in (settings, settings.base):
        if pinned.revision and (folder := pinned.folder()) and _folder_revision(folder) != pinned.revision:
            raise UserError(
                f"a file in '{pinned.model}' changed after the run began, so its replies would pass for those of "
                "the earlier weights. Run again, and keep any log that grows outside that folder."
            )


def pin_checkpoint(settings: CheckpointSettings, role: str) -> tuple[str, dict[str, Any]]:
    """Return the exact revision of a whole model, and its config.json."""
    pinned = _pinned(settings, f"{role}.model")
    return str(pinned.revision), _config(pinned, f"{role}.model")


def pin_model(settings: LocalSettings, role: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the settings that make a model or an adapter exact, and the config.json of the model that is loaded."""
    pinned = _pinned(settings, f"{role}.model")
    if (adapter := _adapter_config(pinned)) is None:
        if settings.base_model or settings.base_revision:
            raise UserError(f"{role}.model: '{settings.model}' is no adapter. Unset its base_model and base_revision.")
        return {"revision": pinned.revision}, _config(pinned, f"{role}.model")
    name = settings.base_model or adapter.get("base_model_name_or_path")
    if not name:
        raise UserError(f"{role}.model: the adapter '{settings.model}' names no base model. Set {role}.base_model.")
    revision = settings.base_revision or (None if settings.base_model else adapter.get("revision"))
    key = f"{role}.base_model" + ("" if settings.base_model else f", as the adapter '{settings.model}' names it")
    base = _pinned(CheckpointSettings(model=name, revision=revision), key)
    return {"revision": pinned.revision, "base_model": name, "base_revision": base.revision}, _config(base, key)


def checkpoint_identity(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings without the paths of folders, since a folder that moves is still the same model."""
    revisions = {"model": settings["revision"], "base_model": settings.get("base_revision") or ""}
    kept = {key: value for key, value in settings.items() if not revisions.get(key, "").startswith(_FOLDER_REVISION)}
    return kept | {key: first_equal_commit(kept[key]) for key in ("revision", "base_revision") if key in kept}
