"""Models that transformers runs in this process. This module itself never imports torch."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from seethink.config.schema import RuntimeConfig
from seethink.errors import UserError
from seethink.files import hub
from seethink.files.digests import digest, hash_files
from seethink.files.reading import read_mapping
from seethink.models.local.settings import LocalSettings, check_suits, has_vision
from seethink.models.protocol import Reply, Request
from seethink.models.registry import BuiltInBackend
from seethink.store.layout import open_store
from seethink.workspace import Workspace

_FOLDER_REVISION = "sha256:"


def _folder_revision(folder: Path) -> str:
    # A training run keeps its earlier checkpoints and logs in subfolders, which are not this model.
    files = hash_files(folder, open_store(Workspace.current().store), recursive=False)
    return _FOLDER_REVISION + digest([(file.relative, file.sha256) for file in files])


class TransformersBackend(BuiltInBackend):
    Settings = LocalSettings
    name = "transformers"
    version = 1
    transient = frozenset({"device_map"})

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        from seethink.models.local.checkpoint import Checkpoint

        self._checkpoint = Checkpoint(LocalSettings(**settings), runtime.device)
        self._batch_size = runtime.batch_size

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        checked = LocalSettings(**settings)
        if folder := checked.folder():
            revision, configs = _folder_revision(folder), list(folder.glob("config.json"))
        elif checked.model.startswith((".", "/", "~")) or checked.model.count("/") > 1:
            raise UserError(f"{role}.model: there is no folder '{checked.model}'. Give a folder or a hub id.")
        else:
            revision = hub.resolve_commit(checked.model, "model", checked.revision)
            configs = [hub.download_file(checked.model, "model", revision, "config.json")]
        if not configs:
            raise UserError(f"{role}.model: '{checked.model}' has no config.json. Give a transformers checkpoint.")
        config = read_mapping(configs[0])
        check_suits(checked, config, role, needs_pictures=needs_pictures)
        # A preset that sees pictures may have been pointed at a text model.
        return settings | {"revision": revision} | ({} if has_vision(config) else {"sees_pictures": False})

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        identity = super().identity(settings)
        if identity["revision"].startswith(_FOLDER_REVISION):
            del identity["model"]  # a checkpoint that moves is still the same model
        return identity

    def generate(self, requests: Sequence[Request]) -> Iterable[tuple[Request, Reply]]:
        from seethink.models.local.generation import generate

        return generate(self._checkpoint, requests, self._batch_size)
