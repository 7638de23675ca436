"""Making DVC run a stage again when some of its model calls failed.

DVC skips a stage whose parameters it has seen, or restores its outputs from the run cache. So a stage that ends with
failed calls notes the time, and compose adds the latest such time to its parameters. The time never goes back, or
the run cache would bring the failures back.
"""

import time
from pathlib import Path

from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json
from seethink.store.layout import FORMAT_VERSION, open_store


def _note(workspace: Workspace, stage: str, settings: str) -> Path:
    # In the store, which DVC's temporary and queued experiments share with the main checkout.
    return workspace.store / "failures" / f"{stage}-{settings}.json"


def note_failed_calls(workspace: Workspace, stage: str, settings: str) -> None:
    """Record that a stage ended with failed calls. `settings` is the digest of its settings."""
    open_store(workspace.store)
    write_json(_note(workspace, stage, settings), {"format_version": FORMAT_VERSION, "time": time.time_ns()})


def locked_parameters(workspace: Workspace, resolved: Path) -> dict[str, dict[str, int | str]]:
    """Return each stage's entry of the resolved file, as dvc.lock recorded it."""
    lock = workspace.root / "dvc.lock"
    stages = read_mapping(lock).get("stages", {}) if lock.is_file() else {}
    entries = {
        name: stage.get("params", {}).get(resolved.as_posix(), {}).get(f"stages.{name}")
        for name, stage in stages.items()
    }
    return {name: entry for name, entry in entries.items() if isinstance(entry, dict)}


def last_failure(workspace: Workspace, stage: str, settings: str, locked: dict[str, int | str]) -> int:
    """Return the time of a stage's last failure, or 0. dvc.lock counts too, since a clone has no store."""
    note = _note(workspace, stage, settings)
    noted = int(read_mapping(note).get("time", 0)) if note.is_file() else 0
    return max(noted, int(locked.get("last_failure", 0)) if locked.get("settings") == settings else 0)
