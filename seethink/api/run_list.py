"""Listing the runs of a workspace, and keeping them in order. Nothing here touches the store."""

import fnmatch
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from seethink.api.score_index import refresh_score_index
from seethink.config.catalogue import GROUPS
from seethink.config.checking import RUN_NAME
from seethink.core.errors import UserError, announce, first_few, unknown
from seethink.core.keys import flattened
from seethink.core.workspace import Workspace
from seethink.files.writing import write_yaml
from seethink.runs.folder import FILES, Run, all_runs, current_run, find_run
from seethink.runs.names import dataset_name
from seethink.stages.shared.remarking import marked_now
from seethink.store.trained import FILE_NAME as TRAINED_MODEL

Row = dict[str, Any]

_FIGURES = ("score", "ci_low", "ci_high", "n")
COLUMNS = ("name", *GROUPS, *_FIGURES, "supervised", "warnings", "cost", "tokens", "folder")
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_CONDITION = re.compile(r"\s*([\w.]+)\s*(>=|<=|!=|>|<|=)\s*(.*?)\s*")


def _choice(section: dict[str, Any] | None) -> str | None:
    return section and section.get("label", section["choice"])  # type: ignore[return-value]


def _total(run: Run, key: str) -> float | None:
    """Return a total over all the calls that a run rests on, or None if its usage.json is not here."""
    stages = run.usage.values() if (run.folder / "usage.json").is_file() else ()
    return sum(stage.get(key) or 0 for stage in stages) or None


def _has_unpriced_service(run: Run) -> bool:
    """Return whether a hosted model of the run has no prices, so that any sum of costs would be too low."""
    models = (section for section in run.config.values() if isinstance(section, dict))
    return any(".hosted." in model.get("_target_", "") and model.get("price_input") is None for model in models)


def run_row(run: Run) -> Row:
    """Return the run's values for `COLUMNS`."""
    return {
        "name": run.folder.name,
        **{group: _choice(run.config.get(group)) for group in GROUPS},
        "dataset": dataset_name(run.config["dataset"]),
        **{figure: run.metrics[figure] for figure in _FIGURES},
        "supervised": run.is_supervised,
        "warnings": list(run.warnings),
        "cost": None if _has_unpriced_service(run) else _total(run, "total_cost"),
        "tokens": _total(run, "total_tokens"),
        "folder": str(run.folder),
    }


def _readable(workspace: Workspace) -> Iterator[tuple[Row, Run]]:
    current = [folder for folder in current_run(workspace) if (folder / "config.yaml").is_file()]
    for run in map(Run, [*all_runs(workspace), *current]):
        try:
            marked = marked_now(run, workspace)
            yield run_row(marked), marked
        except UserError as error:
            announce(f"left out: {error}")


def _spellings(value: Any) -> list[str]:
    """Return the texts by which a condition can name a value."""
    if value is None or value == []:
        return ["none", "null", ""]
    if isinstance(value, list):
        return [spelling for entry in value for spelling in _spellings(entry)]
    return [str(value).lower(), *([f"{value:g}"] if isinstance(value, float) else [])]


def _test(condition: str) -> tuple[str, Callable[[Any], bool]]:
    """Return the key that a condition names, and the test of its value."""
    if not (parsed := _CONDITION.fullmatch(condition)):
        raise UserError(f"cannot read the condition '{condition}'. Write it as in reasoner=qwen*,gpt* or 'score>60'.")
    key, sign, text = parsed.groups()
    if sign not in _COMPARISONS:
        globs = [glob.strip() for glob in text.lower().split(",")]
        return key, lambda value: (sign == "=") == any(fnmatch.filter(_spellings(value), glob) for glob in globs)
    try:
        bound = float(text)
    except ValueError as error:
        raise UserError(f"'{condition}' compares with '{text}'. Give a number.") from error
    return key, lambda value: isinstance(value, int | float) and _COMPARISONS[sign](value, bound)


def list_runs(
    where: Sequence[str] = (), sort: str | None = None, reverse: bool = False, workspace: Workspace | None = None
) -> list[Row]:
    """Return a row for each run that meets every condition. A key of config.yaml that is named becomes a column too.

    Numbers sort from the highest, and text from A.
    """
    tests = [_test(condition) for condition in where]
    found = list(_readable(workspace or Workspace.current()))
    if further := [key for key in (*(key for key, _ in tests), sort) if key and key not in COLUMNS]:
        configs = [dict(flattened(run.config)) for _, run in found]
        for key in further:
            if found and not any(key in config for config in configs):
                raise unknown("column", key, COLUMNS)
            for (row, _), config in zip(found, configs, strict=True):
                row[key] = config.get(key)
    rows = []
    for row, run in found:
        values = row | {"dataset": [row["dataset"], run.config["dataset"]["choice"]]}  # `table` names any own table
        rows += [row] if all(holds(values[key]) for key, holds in tests) else []
    if not sort:
        return rows[::-1] if reverse else rows
    known = [row for row in rows if row[sort] is not None]
    is_numeric = all(isinstance(row[sort], int | float) for row in known)
    known.sort(key=lambda row: -row[sort] if is_numeric else str(row[sort]).casefold(), reverse=reverse)
    return known + [row for row in rows if row[sort] is None]


def _own_folder(reference: str | Path, workspace: Workspace) -> Path:
    folder = find_run(str(reference), workspace)
    if folder.parent.resolve() != workspace.runs.resolve() or folder.is_symlink():
        raise UserError(f"{folder} is not a run in {workspace.runs}, and nothing was changed. Give one that is.")
    return folder


def check_run_name(name: str) -> None:
    if not RUN_NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a folder. Use letters, digits, '-', '_' and '.'.")


def rename_run(run: str | Path, name: str, workspace: Workspace | None = None) -> Path:
    """Give a run another name, and return its new folder."""
    workspace = workspace or Workspace.current()
    folder, target = _own_folder(run, workspace), workspace.runs / name
    check_run_name(name)
    if target.exists():
        raise UserError(f"{target} exists, and nothing was changed. Choose another name, or remove that run first.")
    write_yaml(folder / "config.yaml", Run(folder).stored_config | {"name": name})
    folder.rename(target)
    refresh_score_index(workspace)
    return target


def remove_runs(runs: Sequence[str | Path], workspace: Workspace | None = None) -> list[Path]:
    """Delete runs, and return their folders. Whatever else the user keeps in one stays."""
    workspace = workspace or Workspace.current()
    folders = list(dict.fromkeys(_own_folder(run, workspace) for run in runs))
    for folder in folders:
        for name in ("metrics.json", *FILES, TRAINED_MODEL):  # without the first, what is left is no run
            (folder / name).unlink(missing_ok=True)
        if others := sorted(path.name for path in folder.iterdir()):
            announce(f"{folder} stays, since it holds other files: {first_few(others)}")
        else:
            folder.rmdir()
    refresh_score_index(workspace)
    return folders
