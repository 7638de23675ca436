"""`methods`: the paragraph that describes a study in a paper."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from seethink.analysis.methods import Methods, write_methods
from seethink.api.comparing import named_or_all
from seethink.api.loading import opened_run
from seethink.core.workspace import Workspace


def methods(runs: Sequence[str | Path] = (), workspace: Workspace | None = None) -> Methods:
    """Return one paragraph for these runs, or for all in the workspace apart from the extra runs of a diagnosis."""
    workspace = workspace or Workspace.current()
    if not runs:
        return write_methods(named_or_all((), workspace))
    with ExitStack() as stack:
        return write_methods([stack.enter_context(opened_run(str(run), workspace)) for run in runs])
