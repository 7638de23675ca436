"""Runs as they were at a git revision, read through DVC."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seethink.core.errors import UserError, one_line
from seethink.core.workspace import Workspace
from seethink.runs.folder import Run, find_run

_NEEDED = ("metrics.json", "config.yaml", "predictions.jsonl")
_OPTIONAL = "items.jsonl"


def _why_absent(file: str, name: str) -> str:
    if file == "metrics.json":
        return "no such run was committed. Choose a revision that has it"
    if name == "current":
        return (
            f"its {file} is in neither DVC's cache nor a remote. Run `dvc push` where it was made, "
            "or check that revision out and run `dvc repro`"
        )
    return (
        f"its {file} was not kept, since git holds only a run's config and metrics. Give the run's folder; "
        "to keep it for later revisions, run `seethink share` before you commit, and `dvc push`"
    )


def _fetch(revision: str, run: str, workspace: Workspace, folder: Path, not_a_run: UserError) -> None:
    """Copy the files of a run at a revision into the folder."""
    from dvc.api import DVCFileSystem
    from dvc.config import Config
    from dvc.exceptions import DvcException, NotDvcRepoError
    from dvc.scm import SCMError

    if not revision or not (workspace.root / ".dvc").is_dir():
        raise not_a_run
    try:
        # DVC would know only the remotes of that revision, which may have been added or moved since.
        today = Config(str(workspace.root / ".dvc"))
        storage = {section: today[section] for section in ("core", "cache", "remote")}
        files = DVCFileSystem(str(workspace.root), rev=revision, config=storage)
        repository = files.repo
    except (SCMError, NotDvcRepoError) as error:
        raise UserError(f"{not_a_run} Nor is '{revision}' a git revision of this workspace.") from error
    except DvcException as error:
        raise UserError(f"{revision}: DVC cannot open it ({one_line(error)}). Choose another.") from error
    path = (
        run.rstrip("/") if "/" in run.strip("/") else "outputs/current" if run == "current" else f"outputs/runs/{run}"
    )
    with repository:
        for name in (*_NEEDED, _OPTIONAL):
            try:
                with files.open(f"/{path}/{name}", "rb") as source, (folder / name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            except FileNotFoundError as error:
                if name != _OPTIONAL:
                    raise UserError(f"{path} at {revision}: {_why_absent(name, run)}.") from error
            except Exception as error:  # each kind of remote has errors of its own
                where = f"{path}/{name} at {revision}"
                raise UserError(f"{where}: DVC cannot fetch it ({one_line(error)}). Check the remote.") from error


@contextmanager
def opened_run(reference: str, workspace: Workspace) -> Iterator[Run]:
    """Yield a run by its folder or name, or else by `REV` (outputs/current at a revision) or `REV:name`."""
    workspace.make_importable()
    try:
        folder = find_run(reference, workspace)
    except UserError as not_a_run:
        revision, _, name = reference.partition(":")
        with tempfile.TemporaryDirectory(prefix="seethink-revision-") as scratch:
            _fetch(revision, name or "current", workspace, Path(scratch), not_a_run)
            yield Run(Path(scratch))
    else:
        yield Run(folder)
