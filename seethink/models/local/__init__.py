"""Models that transformers runs in this process. This module itself never imports torch."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from seethink.config.schema import Count, RuntimeConfig, Strict
from seethink.errors import UserError
from seethink.files import hub
from seethink.files.digests import digest, hash_files
from seethink.files.reading import read_mapping
from seethink.models.protocol import Reply, Request
from seethink.models.registry import BuiltInBackend
from seethink.store.layout import open_store
from seethink.workspace import Workspace

_FOLDER_REVISION = "sha256:"


class LocalSettings(Strict):
    model: str
    revision: str | None = None
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    context_length: Count | None = None
    processor: dict[str, Any] = Field(default_factory=dict)

    def folder(self) -> Path | None:
        """Where the checkpoint lies, unless it is on the hub."""
        found = Workspace.current().find(self.model)
        return found if found and found.is_dir() else None


def _folder_revision(folder: Path) -> str:
    # A training run keeps its earlier checkpoints and logs in subfolders, which are not this model.
    files = hash_files(folder, open_store(Workspace.current().store), recursive=False)
    return _FOLDER_REVISION + digest([(file.relative, file.sha256) for file in files])


class TransformersBackend(BuiltInBackend):
    Settings = LocalSettings
    name = "transformers"
    version = 1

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
        if needs_pictures and not any(key.startswith(("vision", "visual")) for key in read_mapping(configs[0])):
            raise UserError(f"{role}.model: '{checked.model}' cannot see pictures. Choose a vision-language model.")
        return settings | {"revision": revision}

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        identity = super().identity(settings)
        if identity["revision"].startswith(_FOLDER_REVISION):
            del identity["model"]  # a checkpoint that moves is still the same model
        return identity

    def generate(self, requests: Sequence[Request]) -> Iterable[tuple[Request, Reply]]:
        from seethink.models.local.generation import generate

        return generate(self._checkpoint, requests, self._batch_size)
