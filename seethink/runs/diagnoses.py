"""The record that a diagnosis leaves in outputs/diagnoses/: which run stands for each of its conditions."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json
from seethink.runs.folder import Run, all_runs

FORMAT_VERSION = 1


def all_records(workspace: Workspace) -> list[Path]:
    return sorted(workspace.root.glob("outputs/diagnoses/[!.]*.json"))


def write_record(name: str, runs: Mapping[str, Run], workspace: Workspace) -> Path:
    """Record a diagnosis's runs by condition, and return the record's path."""
    path = workspace.root / "outputs/diagnoses" / f"{name}.json"
    entries = {key: {"name": run.name, "experiment_id": run.config["experiment_id"]} for key, run in runs.items()}
    write_json(path, {"format_version": FORMAT_VERSION, "runs": entries})
    return path


def _find(name: str, experiment_id: str, workspace: Workspace) -> Run | None:
    """Return the run with this id. It is looked for under its name first, and may have been renamed since."""
    for folder in sorted(all_runs(workspace), key=lambda folder: folder.name != name):
        with suppress(UserError):  # another run's damage is no fault of this one
            if (run := Run(folder)).config.get("experiment_id") == experiment_id:
                return run
    return None


def read_record(path: Path, workspace: Workspace) -> dict[str, Run]:
    """Return a diagnosis's runs by condition, or raise if one of them is gone."""
    record, fix = read_mapping(path), "Run that diagnosis again; stored replies are reused."
    if record.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise UserError(f"{path} was written by a later release. Upgrade seethink.")
    try:
        found = {key: _find(run["name"], run["experiment_id"], workspace) for key, run in record["runs"].items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is damaged. {fix}") from error
    runs = {key: run for key, run in found.items() if run}
    if gone := sorted({"pictures", "absent", "mismatched", "padded", *found} - runs.keys()):
        raise UserError(f"{path}: the run for `{gone[0]}` is not in outputs/runs/. {fix}")
    return runs
