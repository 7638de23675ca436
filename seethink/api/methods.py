"""`methods`: a run's paragraph for a paper."""

from pathlib import Path

from seethink.analysis.methods import Methods
from seethink.analysis.methods import methods as methods_of
from seethink.core.workspace import Workspace
from seethink.runs.revisions import opened_run


def methods(run: str | Path, workspace: Workspace | None = None) -> Methods:
    with opened_run(str(run), workspace or Workspace.current()) as opened:
        return methods_of(opened)
