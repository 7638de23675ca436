"""Opening runs for a command that shows or compares their scores. Every such command opens them here.

A run that older rules marked, or that lacks a person's verdict, is marked again first. Its folder is left as it is.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seethink.core.workspace import Workspace
from seethink.runs import folder, revisions
from seethink.runs.folder import Run
from seethink.stages.shared.remarking import marked_now


def open_run(reference: str | Path, workspace: Workspace) -> Run:
    """Return a run by its folder or name."""
    return marked_now(folder.open_run(reference, workspace), workspace)


def whole_runs(workspace: Workspace) -> list[Run]:
    """Return every run of the workspace that can be read."""
    return [marked_now(run, workspace) for run in folder.whole_runs(workspace)]


@contextmanager
def opened_run(reference: str, workspace: Workspace) -> Iterator[Run]:
    """Yield a run by its folder or name, by a git revision, or by `REV:name`."""
    with revisions.opened_run(reference, workspace) as run:
        yield marked_now(run, workspace)
