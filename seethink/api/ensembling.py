"""`ensemble`: combining runs, and saving the result as a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.analysis.display import Block, Shown, Table
from seethink.analysis.ensemble_inputs import read_inputs
from seethink.analysis.ensembles import (
    BEST_MEMBER,
    METHODS,
    Evaluation,
    ensemble_answers,
    figures,
    held_out_plan,
    rotating_plan,
    why_unusable,
)
from seethink.api.comparing import named_or_all
from seethink.api.run_list import check_run_name
from seethink.api.score_index import refresh_score_index
from seethink.core.errors import UserError, unknown
from seethink.core.workspace import Workspace
from seethink.runs.aggregates import score_text
from seethink.runs.writing import check_name_is_free
from seethink.stages.shared.saving_ensembles import ensemble_experiment, save_ensemble

_INTERVAL = "(95% interval {ci_low:.1f} to {ci_high:.1f})"
_EVALUATIONS = {
    "cross_validated": "cross-validated: five folds twice over, with all selection inside the training folds",
    "held_out": "held out: fitted and selected on {:,} other items",
    "optimistic": "OPTIMISTIC: subsets are picked on the items that score them",
}


@dataclass(frozen=True, repr=False)
class Ensembles(Shown):
    """The score of each way of combining some runs, beside that of their best member."""

    n: int
    n_fit: int | None
    evaluation: Evaluation
    members: list[str]
    supervised_members: list[str]
    methods: dict[str, dict[str, float | None]]  # each one's score, ci_low and ci_high
    best_member: dict[str, float | None] | None
    skipped: dict[str, str]  # why a method was not run
    saved: Path | None
    maximum: float  # 100, unless the scores are not in percent

    def _records(self) -> list[dict[str, Any]]:
        scores = self.methods | ({"the best member alone": self.best_member} if self.best_member else {})
        return [{"method": name, **figures} for name, figures in scores.items()]

    def _blocks(self) -> list[Block]:
        rows = [
            [own["method"], "no score", ""]
            if own["score"] is None
            else [own["method"], score_text(own["score"], self.maximum), _INTERVAL.format(**own)]
            for own in self._records()
        ]
        heading = f"{len(self.members)} members on {self.n:,} items, {_EVALUATIONS[self.evaluation].format(self.n_fit)}"
        supervised = [f"supervised member: {name}" for name in self.supervised_members]
        skipped = [f"not run: {method}, since {reason}" for method, reason in self.skipped.items()]
        return [[heading, *supervised, Table("", rows, has_heading=False), *skipped]]


def ensemble(
    runs: Sequence[str | Path],
    *,
    methods: Sequence[str] = (),
    fit: str | None = None,
    apply: str | None = None,
    optimistic: bool = False,
    strict_majority: bool = False,
    seed: int = 0,
    save: str | None = None,
    name: str | None = None,
    encoding: str | None = None,
    workspace: Workspace | None = None,
) -> Ensembles:
    """Score `methods`, or all that apply, on items that they were not fitted on. `save` names one to write as a run."""
    asked_for = [*methods, *([] if save is None else [save])]
    if strangers := [method for method in asked_for if method not in METHODS]:
        raise unknown("method", strangers[0], METHODS)
    if optimistic and (save or fit or apply):
        raise UserError("--optimistic picks on the scored items, so it cannot go with --save, --fit or --apply.")
    if not 0 <= seed < 2**32:
        raise UserError(f"--seed: got {seed}. Give a number from 0 to {2**32 - 1}.")
    if name is not None:
        check_run_name(name)
        if not save:
            raise UserError("--name names a saved run. Add --save METHOD.")
    if not runs:
        raise UserError("an ensemble needs two or more members. Name their runs.")
    workspace = workspace or Workspace.current()
    inputs = read_inputs(named_or_all(runs, workspace))
    given = {flag: items for flag, items in (("--fit", fit), ("--apply", apply)) if items is not None}
    if chosen := {flag: inputs.selected(items, flag, workspace, encoding) for flag, items in given.items()}:
        plan = held_out_plan(chosen.get("--fit"), chosen.get("--apply"), seed, strict_majority)
    else:
        plan = rotating_plan(inputs, optimistic, seed, strict_majority)
    wanted = [method for method in METHODS if method in asked_for or not methods]
    skipped = {method: why for method in wanted if (why := why_unusable(method, inputs, plan, method in asked_for))}
    if refused := [method for method in asked_for if method in skipped]:
        raise UserError(f"{refused[0]} cannot be used here, since {skipped[refused[0]]}. Choose another method.")
    if save:
        experiment = ensemble_experiment(save, inputs, plan, name)
        check_name_is_free(experiment, workspace)
    answers = {method: ensemble_answers(method, inputs, plan) for method in wanted if method not in skipped}
    if save:
        save_ensemble(experiment, answers[save], inputs, plan, workspace)
        refresh_score_index(workspace)
    has_baseline = not why_unusable(BEST_MEMBER, inputs, plan, asked_for=False)
    return Ensembles(
        n=int(plan.evaluated.sum()),
        n_fit=int(plan.folds[0].fit.sum()) if chosen else None,
        evaluation=plan.evaluation,
        members=inputs.names,
        supervised_members=[run.name for member in inputs.members for run in member if run.is_supervised],
        methods={method: figures(answers[method], inputs, plan) for method in answers},
        best_member=figures(ensemble_answers(BEST_MEMBER, inputs, plan), inputs, plan) if has_baseline else None,
        skipped=skipped,
        saved=workspace.runs / str(experiment.name) if save else None,
        maximum=plan.aggregate(inputs).maximum,
    )
