"""Looking into the store, pruning it, and carrying its replies to another machine."""

import contextlib
import os
import tarfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, announce, naming_full_disk
from seethink.files import archives
from seethink.files.digests import digest
from seethink.files.json_yaml import read_mapping
from seethink.files.partials import discard, scratch
from seethink.files.writing import staged
from seethink.store.layout import open_store
from seethink.store.replies import ReplyStore

# These can be made again from the datasets, without a model call.
CACHES = ("archives", "configs", "digests", "downloads", "manifests", "pictures")
RECEIPTS = "received"  # an empty file for each pack of shared replies that the store has taken in
TRASH = "trash"  # a store of its own, with the models that `store prune --unused` set aside


def folder_size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):  # a run's partial file, which has since been renamed
                size += Path(parent, name).stat().st_size
    return size


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    identity: dict[str, Any]

    @property
    def id(self) -> str:
        return self.folder.name[:12]

    @property
    def replies(self) -> ReplyStore:
        return ReplyStore(self.folder.parent.parent, self.identity)

    @property
    def description(self) -> str:
        settings = self.identity["settings"]
        revision = str(settings.get("revision", "")).removeprefix("sha256:")[:12]
        names = (settings.get(key) for key in ("function", "model", "base_url", "served"))
        return " ".join(
            str(word) for word in (self.identity["backend"], *names, revision, settings.get("dtype")) if word
        )

    @property
    def files(self) -> list[Path]:
        return [self.folder / "model.json", *sorted(self.folder.glob("limits/*")), *sorted(self.folder.glob("*.log"))]


def _identity(path: Path) -> dict[str, Any]:
    identity = read_mapping(path).get("identity")
    if not isinstance(identity, dict) or digest(identity)[:32] != path.parent.name:
        raise UserError(f"{path} is damaged: it does not name the model of its folder.")
    return identity


def stored_models(store: Path, quietly: bool = False) -> list[StoredModel]:
    """Return the models in a store. One whose model.json is damaged is left out, with a note unless `quietly`."""
    models = []
    for path in sorted(open_store(store).glob("replies/*/model.json")):
        try:
            models.append(StoredModel(path.parent, _identity(path)))
        except (UserError, FileNotFoundError) as error:
            if not quietly:
                announce(f"left out: {error} Runs still find its replies, and its next call writes that file again.")
    return sorted(models, key=lambda model: model.description)


def trashed_models(store: Path) -> list[StoredModel]:
    return stored_models(store / TRASH, quietly=True) if (store / TRASH).is_dir() else []


def copy_model(model: StoredModel, store: Path, but: Collection[str] = ()) -> int:
    """Add a model's replies to a store, except those with the keys in `but`. Return how many were new.

    A reply that the store already holds stays, so that no earlier run changes.
    """
    theirs, ours = model.replies.everything(), ReplyStore(store, model.identity)
    with ours.locked():
        held = ours.find(theirs)
        if new := [key for key in theirs if key not in held and key not in but]:
            for limit, is_earlier in model.replies.limits().items():
                ours.note_limits([limit], is_earlier)
            with ours.writer() as append:
                for key in new:
                    append(key, theirs[key])
    return len(new)


def remove_model(model: StoredModel, trash: Path | None = None) -> None:
    """Delete a model's replies, after copying them to the store `trash` if one is given."""
    with model.replies.locked():
        if trash:
            copy_model(model, trash)
        # Without their receipts, shared replies are added again when a run next looks for them.
        receipts = model.folder.parent.parent.glob(f"{RECEIPTS}/*.tar.gz")
        for path in [*receipts, *reversed(model.files)]:
            if path.parent.name != "limits":  # a pending batch may still need them
                path.unlink(missing_ok=True)


def restore_from_trash(store: Path, identity: Mapping[str, Any]) -> None:
    """Bring back what was set aside of the model that a run is about to call, in all its revisions and settings."""

    def name(of: Mapping[str, Any]) -> tuple[Any, ...]:
        return of["backend"], of["settings"].get("model"), of["settings"].get("function")

    for model in trashed_models(store):
        if name(model.identity) == name(identity):
            remove_model(model, trash=store)
            announce(f"the replies of model {model.id} are needed again, and are back from the trash")


def remove_caches(store: Path) -> None:
    for name in CACHES:
        if (store / name).exists():
            discard(store / name)


def export_replies(store: Path, models: Collection[StoredModel], archive: Path) -> None:
    with staged(archive) as partial, tarfile.open(partial, "w:gz") as opened:
        for path in (open_store(store) / "store.json", *(path for model in models for path in model.files)):
            opened.add(path, path.relative_to(store).as_posix())


def import_replies(source: Path, store: Path) -> int:
    """Add the replies of an exported file or of another store's folder, and return how many were new."""
    with naming_full_disk(store), scratch(open_store(store)) as folder:
        other = source
        if source.is_file():
            other = folder / "store"
            archives.unpack(source, other)
        if not (other / "store.json").is_file():
            raise UserError(f"{source} is not a store. Give a store's folder, or a file from `seethink store export`.")
        return sum(copy_model(model, store) for model in stored_models(other))
