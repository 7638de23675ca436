"""Packs of replies that travel between co-authors. Each is an export that is never changed, so merges never clash."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from seethink.core.errors import UserError, announce, naming_full_disk
from seethink.core.workspace import Workspace
from seethink.files import archives
from seethink.files.locks import exclusive
from seethink.files.partials import scratch
from seethink.files.writing import write_bytes
from seethink.store.layout import open_store
from seethink.store.upkeep import RECEIPTS, StoredModel, copy_model, export_replies, import_replies, stored_models

SHARED = Path("outputs/shared")


def _packs(root: Path) -> list[Path]:
    return sorted((root / SHARED).glob("replies-*.tar.gz"))


def _receipt(pack: Path, workspace: Workspace) -> Path:
    return workspace.store / RECEIPTS / pack.name


def absent_packs(workspace: Workspace) -> int:
    """Return how many packs git lists that are neither pulled nor already in the store."""
    listed = (path.with_suffix("") for path in (workspace.main_checkout / SHARED).glob("replies-*.dvc"))
    return sum(not pack.exists() and not _receipt(pack, workspace).exists() for pack in listed)


def receive_packs(workspace: Workspace) -> None:
    """Add the replies of the packs that `dvc pull` brought to the store, once."""
    for pack in (pack for pack in _packs(workspace.main_checkout) if not _receipt(pack, workspace).exists()):
        with exclusive(open_store(workspace.store) / RECEIPTS / ".lock", "adding shared replies to the store"):
            try:
                count = import_replies(pack, workspace.store)
            except UserError as error:
                raise UserError(f"{error} To fetch that pack again, delete it and run `dvc pull`.") from error
            write_bytes(_receipt(pack, workspace), b"")
        if count:
            announce(f"{count:,} shared replies are added to the store")


def write_pack(models: Sequence[StoredModel], workspace: Workspace) -> int:
    """Pack the replies that no pack holds yet, and return how many those are."""
    with naming_full_disk(workspace.store), scratch(open_store(workspace.store)) as folder:
        packed: dict[str, set[str]] = {}
        for pack in _packs(workspace.root):
            archives.unpack(pack, folder / pack.name)
            for model in stored_models(folder / pack.name):
                packed.setdefault(model.id, set()).update(model.replies.everything())
        count = sum(copy_model(model, folder / "new", but=packed.get(model.id, ())) for model in models)
        if not count:
            return 0
        pack = workspace.root / SHARED / f"replies-{uuid.uuid4().hex[:12]}.tar.gz"
        export_replies(folder / "new", stored_models(folder / "new"), pack)
    write_bytes(_receipt(pack, workspace), b"")
    return count
