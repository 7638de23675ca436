"""The store's folder and its format version."""

from pathlib import Path

from seethink.core.errors import UserError
from seethink.files.json_yaml import read_mapping
from seethink.files.partials import sweep
from seethink.files.writing import write_bytes, write_json

FORMAT_VERSION = 1


def open_store(store: Path) -> Path:
    """Return the store's folder, making it if it is new. A store that a later release wrote is refused."""
    marker = store / "store.json"
    if not marker.exists():
        # A partial file is the work of another first run, which may have been killed.
        if all(path.suffix == ".partial" for path in store.glob("*")):
            write_bytes(store / ".gitignore", b"*\n")
        write_json(marker, {"format_version": FORMAT_VERSION})
    version = read_mapping(marker, "utf-8").get("format_version")
    if version != FORMAT_VERSION:
        raise UserError(
            f"{marker}: the store has format {version}, and this release reads {FORMAT_VERSION}. "
            "Upgrade seethink, or point SEETHINK_STORE at another folder."
        )
    sweep(store.absolute())
    return store
