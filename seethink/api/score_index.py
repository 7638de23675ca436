"""Each run's score as a small file for git, which is how runs reach `dvc metrics diff` and `dvc plots show`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.core import limits
from seethink.core.errors import UserError, announce, holding_notices
from seethink.core.migrations import with_published_score
from seethink.core.workspace import Workspace
from seethink.files.locks import exclusive
from seethink.files.writing import write_json
from seethink.runs.folder import Run, all_runs, read_metrics
from seethink.scoring import RULES_VERSION
from seethink.stages.shared.people import read_verdicts
from seethink.stages.shared.remarking import marked_now

_FIGURES = ("score", "ci_low", "ci_high", "n")


def _marked_again(workspace: Workspace) -> dict[Path, dict[str, Any]]:
    """Return today's metrics for the runs whose marks may have changed, by new rules or by people's verdicts."""
    marked, has_verdicts = {}, bool(read_verdicts(workspace))
    for run in map(Run, all_runs(workspace)):
        with suppress(UserError, OSError), holding_notices():  # the commands that show such a run speak of it
            if has_verdicts or read_metrics(run.folder).get("rules_version") != RULES_VERSION:
                marked[run.folder] = marked_now(run, workspace).metrics
    return marked


def _belongs_to_a_diagnosis(folder: Path) -> bool:
    """Return whether the run's config has a `condition`. Parsing every config would add 3 ms a run to each command."""
    lines = (folder / "config.yaml").read_bytes().splitlines() if (folder / "config.yaml").is_file() else ()
    return any(line.startswith(b"condition: ") and line != b"condition: null" for line in lines)


def refresh_score_index(workspace: Workspace) -> None:
    """Write outputs/scores.json and its plot. The extra runs of a diagnosis are no model's score, and stay out."""
    outputs, marked = workspace.root / "outputs", _marked_again(workspace)
    with exclusive(workspace.runs / ".index.lock", "listing the scores", limits.BRIEF_LOCK_SECONDS):
        scores = {}
        for folder in all_runs(workspace):
            try:
                metrics = with_published_score(marked.get(folder) or read_metrics(folder), folder)
                if not _belongs_to_a_diagnosis(folder):
                    scores[folder.name] = {figure: metrics[figure] for figure in _FIGURES}
            except (UserError, OSError) as error:  # another run's damage must not fail this one
                announce(f"left out of outputs/scores.json: {error}")
        write_json(outputs / "scores.json", scores)
        write_json(outputs / "scores_plot.json", [{"run": name, **figures} for name, figures in scores.items()])
