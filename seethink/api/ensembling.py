"""`ensemble`: combining runs, and saving the result as a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from seethink.analysis.ensemble_inputs import read_inputs
from seethink.analysis.ensembles import (
    BEST_MEMBER,
    METHODS,
    Evaluation,
    ensemble_answers,
    figures,
    held_out_plan,
    obstacle,
    rotating_plan,
)
from seethink.analysis.grid_formats import aligned, notebook_html
from seethink.api.comparing import named_or_all
from seethink.config.checking import RUN_NAME
from seethink.core.errors import UserError, unknown
from seethink.core.workspace import Workspace
from seethink.runs.aggregates import score_text
from seethink.runs.index import refresh_score_index
from seethink.runs.writing import check_name_is_free
from seethink.stages.shared.saving_ensembles import ensemble_experiment, save_ensemble

if TYPE_CHECKING:
    import pandas as pd

_EVALUATIONS = {
    "cross_validated": "cross-validated: five folds twice over, with all selection inside the training folds",
    "held_out": "held out: fitted and selected on {n_fit:,} other items",
    "optimistic": "OPTIMISTIC: subsets are picked on the items that score them",
}


@dataclass(frozen=True, repr=False)
class Ensembles:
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

    @property
    def _scores(self) -> dict[str, dict[str, float | None]]:
        return self.methods | ({"the best member alone": self.best_member} if self.best_member else {})

    @property
    def _heading(self) -> list[str]:
        how = _EVALUATIONS[self.evaluation].format(n_fit=self.n_fit)
        supervised = [f"supervised member: {name}" for name in self.supervised_members]
        return [f"{len(self.members)} members on {self.n:,} items, {how}", *supervised]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each method, with its score and interval."""
        import pandas as pd

        return pd.DataFrame({"method": name, **figures} for name, figures in self._scores.items())

    def __repr__(self) -> str:
        table = [
            [name, "no score", ""]
            if (score := own["score"]) is None
            else [name, score_text(score, self.maximum), f"(95% interval {own['ci_low']:.1f} to {own['ci_high']:.1f})"]
            for name, own in self._scores.items()
        ]
        skipped = [f"not run: {method}, since {reason}" for method, reason in self.skipped.items()]
        return "\n".join([*self._heading, *aligned(table), *skipped])

    def _repr_html_(self) -> str:
        return notebook_html(*self._heading, self.table)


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
    if name is not None and not save:
        raise UserError("--name names a saved run. Add --save METHOD.")
    if name is not None and not RUN_NAME.fullmatch(name):
        raise UserError(f"--name: {name!r} cannot name a folder. Use letters, digits, '-', '_' and '.'.")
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
    skipped = {method: why for method in wanted if (why := obstacle(method, inputs, plan, method in asked_for))}
    if refused := [method for method in asked_for if method in skipped]:
        raise UserError(f"{refused[0]} cannot be used here, since {skipped[refused[0]]}. Choose another method.")
    if save:
        experiment = ensemble_experiment(save, inputs, plan, name)
        check_name_is_free(experiment, workspace)
    answers = {method: ensemble_answers(method, inputs, plan) for method in wanted if method not in skipped}
    if save:
        save_ensemble(experiment, answers[save], inputs, plan, workspace)
        refresh_score_index(workspace)
    has_baseline = not obstacle(BEST_MEMBER, inputs, plan, asked_for=False)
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
