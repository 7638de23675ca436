"""Which weights a server last said that it serves, so that a stored run works while the server is off."""

import contextlib
from pathlib import Path

from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json
from seethink.store.layout import FORMAT_VERSION, open_store
from seethink.store.packs import receive_packs
from seethink.store.upkeep import stored_models


def _record(base_url: str, model: str) -> Path:
    return open_store(Workspace.current().store) / "served" / f"{digest([base_url, model])[:32]}.json"


def note_served(base_url: str, model: str, served: str) -> None:
    """Record the weights that a server names for a model. They are "" if it names none."""
    record = _record(base_url, model)
    if (read_mapping(record).get("served") if record.exists() else "") != served:
        with contextlib.suppress(OSError):  # a read-only store still answers
            write_json(record, {"format_version": FORMAT_VERSION, "served": served})


def last_served(base_url: str, model: str) -> str | None:
    """Return the weights last seen behind a model's name, or else those of its newest stored replies."""
    if (record := _record(base_url, model)).exists():
        return str(read_mapping(record).get("served", ""))
    workspace = Workspace.current()
    receive_packs(workspace)
    logs = [
        (log.name, str(settings["served"]))
        for stored in stored_models(workspace.store, quietly=True)
        if (settings := stored.identity["settings"]).get("served")
        and (settings.get("base_url"), settings.get("model")) == (base_url, model)
        for log in stored.folder.glob("*.log")
    ]
    return max(logs)[1] if logs else None
