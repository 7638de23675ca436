"""Which models a run had begun to call when it stopped. It has no folder yet to say so."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json
from seethink.store.layout import FORMAT_VERSION, open_store


@contextmanager
def unfinished(store: Path, experiment_id: str, identities: list[dict[str, Any]], is_whole: bool) -> Iterator[None]:
    """Record a run's models while it goes on. The record stays if the block fails, or makes only a part of the run."""
    record = open_store(store) / "unfinished" / f"{experiment_id}.json"
    if identities:
        write_json(record, {"format_version": FORMAT_VERSION, "identities": identities})
    yield
    if is_whole:
        record.unlink(missing_ok=True)


def unfinished_identities(store: Path) -> list[dict[str, Any]]:
    records = map(read_mapping, store.glob("unfinished/*.json"))
    return [identity for record in records for identity in record.get("identities", ())]
