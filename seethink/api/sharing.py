"""`share`: the stored replies and the runs go under DVC, for `git commit` and `dvc push` to carry."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.api.score_index import refresh_score_index
from seethink.api.store_upkeep import models_in_use, pending_calls
from seethink.core import migrations
from seethink.core.errors import UserError, first_few, one_line, warn
from seethink.core.schema import ModelConfig
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping
from seethink.files.locks import exclusive
from seethink.files.secrets import plain_secrets
from seethink.files.writing import write_bytes, write_yaml
from seethink.runs.folder import STAND_IN, Run, all_runs
from seethink.store.packs import SHARED, receive_packs, write_pack
from seethink.store.trained import FILE_NAME
from seethink.store.upkeep import StoredModel, stored_models

# usage.json goes to git: every rerun changes it, and `dvc pull` stops at a changed file.
_UNDER_DVC = ("items.jsonl", "predictions.jsonl", FILE_NAME)
_GIT_RULES = {
    "outputs/.gitignore": ["!/runs/*/usage.json", "/shared/*.tar.gz", "/shared/*.txt"],
    # Two branches always disagree on these. The next run or share lists the scores again.
    "outputs/.gitattributes": [
        f"/{name} merge=seethink" for name in ("scores.json", "scores_plot.json", "runs/*/usage.json")
    ],
}


@dataclass(frozen=True)
class Shared:
    new_replies: int
    new_runs: list[str]  # or changed
    runs: int
    has_remote: bool
    pending_calls: int  # in batches whose replies are not stored yet, and so are not shared
    left_behind: list[str]  # the files and folders that the runs read, and that neither git nor DVC carries


def _call(workspace: Workspace, *command: str) -> None:
    result = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True, check=False)
    if result.returncode:
        raise UserError(f"git or DVC failed ({one_line(Exception(result.stderr))}). Fix that and share again.")


def _set_git_rules(workspace: Workspace) -> None:
    _call(workspace, "git", "config", "merge.seethink.driver", "true")  # keeps this branch's file
    for name, rules in _GIT_RULES.items():
        path = workspace.root / name
        lines = path.read_bytes().splitlines() if path.exists() else []
        if absent := [rule.encode() for rule in rules if rule.encode() not in lines]:
            write_bytes(path, b"\n".join([*lines, *absent, b""]))


def _refuse_secrets(workspace: Workspace) -> None:
    outputs = workspace.root / "outputs"
    patterns = ("runs/[!.]*/config.yaml", "current/config.yaml", "resolved.yaml")
    for path in (path for pattern in patterns for path in sorted(outputs.glob(pattern))):
        if keys := list(plain_secrets(read_mapping(path))):
            raise UserError(
                f"{path} holds a secret in {first_few(keys)}, so nothing was shared. Write it as ${{oc.env:NAME}} "
                "and run that experiment again, which repeats no call; or delete that run."
            )


def _models_to_share(workspace: Workspace) -> list[StoredModel]:
    models = [model for model in stored_models(workspace.store) if not migrations.is_superseded(model.folder)]
    if not workspace.store.is_relative_to(workspace.main_checkout):  # it may hold other projects' replies too
        models = models_in_use(models, workspace)
    leaking = [model for model in models if any(plain_secrets(model.identity))]
    for model in leaking:
        warn(
            f"the replies of model {model.id} are left out, since its settings hold a secret. "
            "Write it as ${oc.env:NAME}, run once, and share again"
        )
    return [model for model in models if model not in leaking]


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _stage(pointer: Path, files: list[Path], workspace: Workspace) -> bool:
    """List the files in a .dvc file, and return whether that changed it. `dvc commit` fills in the hashes."""
    hashes = {f"../{path.relative_to(workspace.root / 'outputs').as_posix()}": _md5(path) for path in files}
    try:
        if {out["path"]: out.get("md5") for out in read_mapping(pointer)["outs"]} == hashes:
            return False
    except (UserError, OSError, KeyError):  # not there yet, or left with merge markers
        pass
    write_yaml(pointer, {"outs": [{"path": path, "hash": "md5"} for path in hashes]})
    return True


def _whole_runs(workspace: Workspace) -> list[Path]:
    """Return the runs to share. One that is not pulled, or is half restored, keeps the .dvc file that it has."""
    whole = []
    for folder in all_runs(workspace):
        try:
            if (folder / "items.jsonl").is_file() and (folder / "predictions.jsonl").is_file():
                Run(folder).check()
                whole.append(folder)
        except UserError as error:
            warn(f"not shared: {error}")
    return whole


def _stand_in_for_stages(stand_in: Path, workspace: Workspace) -> None:
    """List a stand-in file in dvc.lock for stages that never ran, and for a report that DVC would push.

    `dvc pull` would fail on them otherwise. Such an entry has no dependencies, so `dvc repro` runs the stage.
    """
    path = workspace.root / "dvc.lock"
    lock = read_mapping(path) if path.exists() else {}
    locked, content = lock.get("stages", {}), {"hash": "md5", "md5": _md5(stand_in), "size": len(STAND_IN)}
    entries: dict[str, dict[str, object]] = {}
    for name, stage in read_mapping(workspace.root / "dvc.yaml")["stages"].items():
        is_ours = stage.get("cmd") == f"python -m stages.{name}"
        if is_ours and (name == "report" or name not in locked):
            outs = [*stage.get("outs", ()), *(file for plot in stage.get("plots", ()) for file in plot)]
            files = [{"path": out} | content for out in outs if isinstance(out, str)]
            entries |= {name: {"cmd": stage["cmd"], "outs": files}} if files else {}
    if locked | entries != locked:
        write_yaml(path, {"schema": "2.0", "stages": locked | entries})


def _inputs(config: dict[str, Any]) -> Iterator[str]:
    """Yield the settings of a run that may name a file or folder: its data, its other files, and its models'."""
    yield from (*(config["dataset"].get("source") or ()), *config.get("files", ()))
    for section in (section for section in config.values() if isinstance(section, dict) and "_target_" in section):
        own = (value for key, value in section.items() if key not in ModelConfig.model_fields and key != "served")
        yield from (value for value in own if isinstance(value, str))


def _left_behind(folders: Iterable[Path], workspace: Workspace) -> list[str]:
    """Return what the runs read that lies outside the workspace, or that git ignores and DVC does not track."""
    root = workspace.root.resolve()
    names = {name for folder in folders for name in _inputs(Run(folder).config)}
    paths = {name: Path(os.path.abspath(root / path)) for name in names if (path := workspace.find(name))}  # noqa: PTH100

    def stays(path: Path) -> bool:
        if not path.is_relative_to(root):
            return True
        tracked = any(Path(f"{above}.dvc").is_file() for above in (path, *path.parents) if root in above.parents)
        if tracked or path.is_relative_to(root / "outputs/runs"):
            return False
        return not subprocess.run(["git", "check-ignore", "-q", "--", path], cwd=root, check=False).returncode

    return sorted(name for name, path in paths.items() if stays(path))


def share(workspace: Workspace | None = None) -> Shared:
    """Put the stored replies and the runs under DVC, and return what is shared and what stays behind."""
    workspace = workspace or Workspace.current()
    if not (workspace.root / ".dvc").is_dir() or not (workspace.root / "dvc.yaml").is_file():
        raise UserError(f"{workspace.root} is not a workspace with git and DVC. Make one with `seethink init`.")
    shared = workspace.root / SHARED
    with workspace.active(), exclusive(workspace.runs / ".share.lock", "sharing"):
        _refuse_secrets(workspace)
        _set_git_rules(workspace)
        receive_packs(workspace)
        new_replies = write_pack(_models_to_share(workspace), workspace)
        write_bytes(shared / "stand-in.txt", STAND_IN)
        runs = {shared / f"run-{folder.name}.dvc": folder for folder in _whole_runs(workspace)}
        tracked = {path.with_name(f"{path.name}.dvc"): [path] for path in shared.glob("replies-*.tar.gz")}
        tracked[shared / "stand-in.txt.dvc"] = [shared / "stand-in.txt"]
        for pointer, folder in runs.items():
            tracked[pointer] = [folder / name for name in _UNDER_DVC if (folder / name).is_file()]
        for pointer in shared.glob("run-*.dvc"):
            if not (workspace.runs / pointer.stem.removeprefix("run-") / "config.yaml").exists():
                pointer.unlink()  # the run was renamed or removed
        changed = [pointer for pointer, files in tracked.items() if _stage(pointer, files, workspace)]
        if changed:
            _call(workspace, sys.executable, "-m", "dvc", "commit", "--force", *map(str, changed))
        _stand_in_for_stages(shared / "stand-in.txt", workspace)
    refresh_score_index(workspace)
    has_remote = any("remote" in path.read_text("utf-8") for path in workspace.root.glob(".dvc/config*"))
    new_runs = [runs[pointer].name for pointer in changed if pointer in runs]
    left_behind = _left_behind(runs.values(), workspace)
    return Shared(new_replies, new_runs, len(runs), has_remote, pending_calls(workspace.store), left_behind)
