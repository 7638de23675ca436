"""Looking into the store, pruning it, and carrying its replies to another machine."""

import contextlib
import os
import tarfile
from collections.abc import Collection, Iterator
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
CACHES = ("archives", "digests", "downloads", "manifests", "pictures")
RECEIPTS = "received"  # an empty file for each pack of shared replies that the store has taken in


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
        words = (
            self.identity["backend"],
            settings.get("model"),
            settings.get("base_url"),
            revision,
            settings.get("dtype"),
        )
        return " ".join(str(word) for word in words if word)


def _identity(path: Path) -> dict[str, Any]:
    identity = read_mapping(path).get("identity")
    if not isinstance(identity, dict) or digest(identity)[:32] != path.parent.name:
        raise UserError(f"{path}: damaged, since it does not name the model of its folder.")
    return identity


def stored_models(store: Path) -> list[StoredModel]:
    models = []
    for path in sorted(open_store(store).glob("replies/*/model.json")):
        try:
            models.append(StoredModel(path.parent, _identity(path)))
        except UserError as error:
            announce(f"left out: {error} Runs still find its replies, and its next call writes that file again.")
    return sorted(models, key=lambda model: model.description)


def remove_model(model: StoredModel) -> None:
    with model.replies.locked():
        # Without their receipts, shared replies are added again when a run next looks for them.
        receipts = model.folder.parent.parent.glob(f"{RECEIPTS}/*.tar.gz")
        for path in [*receipts, *model.folder.glob("*.log"), model.folder / "model.json"]:
            path.unlink()


def remove_caches(store: Path) -> None:
    for name in CACHES:
        if (store / name).exists():
            discard(store / name)


def export_replies(store: Path, models: Collection[StoredModel], archive: Path) -> None:
    files = [path for model in models for path in (model.folder / "model.json", *sorted(model.folder.glob("*.log")))]
    with staged(archive) as partial, tarfile.open(partial, "w:gz") as opened:
        for path in (open_store(store) / "store.json", *files):
            opened.add(path, path.relative_to(store).as_posix())


def _merge(other: Path, store: Path) -> Iterator[int]:
    for model in stored_models(other):
        theirs, ours = model.replies.everything(), ReplyStore(store, model.identity)
        with ours.locked(), ours.writer() as append:
            # What this store already holds stays, so that no earlier run changes.
            held = ours.find(theirs)
            for key in (key for key in theirs if key not in held):
                append(key, theirs[key])
        yield len(theirs) - len(held)


def import_replies(source: Path, store: Path) -> int:
    """From an exported archive or another store's folder. Returns how many replies were new."""
    with naming_full_disk(store), scratch(open_store(store)) as folder:
        other = source
        if source.is_file():
            other = folder / "store"
            archives.unpack(source, other)
        if not (other / "store.json").is_file():
            raise UserError(f"{source}: not a store. Give a store's folder, or a file from `seethink store export`.")
        return sum(_merge(other, store))
