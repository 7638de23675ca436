"""`explain`: which stage moves the scores of several runs, and which items are doubtful."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from seethink.analysis.comparison import require_one_benchmark
from seethink.analysis.explanation import Explanation, explain_grid
from seethink.analysis.factors import Kind
from seethink.analysis.grid import build_grids
from seethink.api.comparing import named_or_all
from seethink.benchmarks.protocol import find_benchmark
from seethink.config.catalogue import Catalogue
from seethink.config.recovered_overrides import recovered_overrides
from seethink.core.errors import UserError, first_few
from seethink.core.workspace import Workspace
from seethink.runs.folder import Run

_KEPT_SECTIONS = ("dataset", "subset", "support", "questions", "reasoner", "prompt", "judge")
_OWN_REFERENCE = ("captioner=file", "captioner.path=FILE", "captioner.label=reference")


def _has_own_captions(run: Run) -> bool:
    try:
        return find_benchmark(run.benchmark).ships_texts
    except UserError:  # a run can be read without its benchmark's code
        return False


def _changes(step: Kind, run: Run, workspace: Workspace) -> tuple[list[str], str | None]:
    """Return the overrides that make a step of the ladder, and a note on what they need."""
    if step == "blind":
        return ["modality=text"], None
    if step == "pictures":
        return ["modality=image"], None
    if step == "captions":
        return ["modality=caption", f"captioner={Catalogue(workspace).defaults['captioner']}"], None
    if _has_own_captions(run):
        return ["modality=caption", "captioner=reference"], "if the dataset describes its pictures"
    return ["modality=caption", *_OWN_REFERENCE], "with descriptions that you trust in FILE"


def _command(step: Kind, run: Run, workspace: Workspace) -> tuple[str, str | None]:
    """Return the command that adds a step to the ladder of this run, and a note on what it needs."""
    changes, note = _changes(step, run, workspace)
    reasoner = run.config["reasoner"]
    sections = {key: run.config[key] for key in _KEPT_SECTIONS if run.config.get(key)}
    if reasoner["choice"] == "recorded":
        labels = [f"captioner.label={step}", f"reasoner.label={reasoner['label']}"]
        items = {key: sections[key] for key in ("dataset", "subset", "questions")}
        arguments = ["import", "ANSWERS", *recovered_overrides(items, [], workspace)[0], *labels]
        return shlex.join(["seethink", *arguments]), f"with ANSWERS made elsewhere, as by {changes[0]}"
    if step == "pictures" and not reasoner.get("sees_pictures"):
        sections["reasoner"] = {"choice": Catalogue(workspace).defaults["captioner"]}
        note = f"which {reasoner['label']} cannot see, start a ladder with a reasoner that can"
    overrides, obstacle = recovered_overrides(sections, changes, workspace)
    if obstacle:
        note = f"once this is fixed ({obstacle.partition(' Valid choices')[0].rstrip('.')})"
    return shlex.join(["seethink", "run", *overrides]), note


def explain(
    runs: Sequence[str | Path] = (), *, reasoner: str | None = None, workspace: Workspace | None = None
) -> Explanation:
    """Explain the named runs, or all in the workspace. Where their items differ, the fullest grid is explained.

    `reasoner` is the one whose ladder comes first.
    """
    workspace = workspace or Workspace.current()
    opened = named_or_all(runs, workspace)
    if runs:
        require_one_benchmark([(run.name, run) for run in opened])
    grids = build_grids(opened)
    if not (scored := [grid for grid in grids if grid.runs[0].is_scored]):
        raise UserError("these runs have no score, since their dataset has no answers. Give scored runs.")
    grid = max(scored, key=lambda grid: len(grid.cells))
    explanation = explain_grid(grid, reasoner)
    for ladder in explanation.ladders[:1]:
        run = next(run for run in grid.runs if run.name in ladder.measured[-1].runs)
        for step in (step for step in ladder.steps if not step.runs):
            step.command, step.note = _command(step.name, run, workspace)
    if left_out := [run.name for other in grids if other is not grid for run in other.runs]:
        note = f"left out, since their items or labels differ or only some are supervised: {first_few(left_out)}"
        explanation.warnings.insert(0, note)
    return explanation
