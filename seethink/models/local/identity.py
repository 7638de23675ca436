"""Which weights a hub id or a folder stands for. Nothing here imports torch."""

from pathlib import Path
from typing import Any

from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.files import hub
from seethink.files.digests import digest, hash_files
from seethink.files.json_yaml import read_mapping
from seethink.models.local.settings import CheckpointSettings
from seethink.store.layout import open_store

_FOLDER_REVISION = "sha256:"


def _folder_revision(folder: Path) -> str:
    # A training run keeps its earlier checkpoints and logs in subfolders, which are not this model.
    files = hash_files(folder, open_store(Workspace.current().store), recursive=False)
    return _FOLDER_REVISION + digest([(file.relative, file.sha256) for file in files])


def pin_checkpoint(settings: CheckpointSettings, role: str) -> tuple[str, dict[str, Any]]:
    """The exact revision, and its config.json."""
    if folder := settings.folder():
        revision, configs = _folder_revision(folder), list(folder.glob("config.json"))
    elif settings.model.startswith((".", "/", "~")) or settings.model.count("/") > 1:
        raise UserError(f"{role}.model: there is no folder '{settings.model}'. Give a folder or a hub id.")
    else:
        revision = hub.resolve_commit(settings.model, "model", settings.revision)
        configs = [hub.download_file(settings.model, "model", revision, "config.json")]
    if not configs:
        raise UserError(f"{role}.model: '{settings.model}' has no config.json. Give a transformers checkpoint.")
    return revision, read_mapping(configs[0])


def checkpoint_identity(settings: dict[str, Any]) -> dict[str, Any]:
    """A folder that moves is still the same model."""
    is_folder = settings["revision"].startswith(_FOLDER_REVISION)
    return {key: value for key, value in settings.items() if not (is_folder and key == "model")}
