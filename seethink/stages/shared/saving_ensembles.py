"""An ensemble's answers enter at score, and become an ordinary run."""

import itertools
from typing import Any

import numpy as np

from seethink.analysis.ensemble_inputs import EnsembleInputs
from seethink.analysis.ensembles import Plan
from seethink.benchmarks.protocol import find_benchmark
from seethink.config.pinning import named, package_versions
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.runs.writing import new_run
from seethink.stages.shared.grading import Outcome, write_run
from seethink.stats.voting import Mask, Numbers


def _ids(inputs: EnsembleInputs, chosen: Mask) -> list[str]:
    return [example.item.id for example in itertools.compress(inputs.examples, chosen)]


def _origin(method: str, inputs: EnsembleInputs, plan: Plan) -> dict[str, Any]:
    origin: dict[str, Any] = {"method": method, "members": inputs.names}
    if method != "majority_vote":
        origin |= {"evaluation": plan.evaluation, "seed": plan.seed}
    if plan.strict_majority:
        origin["strict_majority"] = True
    fitted = _ids(inputs, plan.folds[0].fit) if plan.evaluation == "held_out" else []
    # Other items or other answers make another experiment, even under the same members' names.
    contents = [
        inputs.options,
        inputs.answers.tolist(),
        np.nan_to_num(inputs.probabilities, nan=-1).tolist(),
        fitted,
        _ids(inputs, plan.evaluated),
    ]
    return origin | {"sha256": digest(contents)}


def ensemble_experiment(method: str, inputs: EnsembleInputs, plan: Plan, name: str | None) -> Experiment:
    """Return the experiment under which an ensemble's answers are saved."""
    assert plan.evaluation != "optimistic", "a saved run never holds answers that saw their own labels"
    base = inputs.experiment
    selection: dict[str, Any] = {"subset": base.subset, "questions": base.questions}
    selection["files"] = base.file_digests(base.subset.ids)
    if _ids(inputs, plan.evaluated) != list(inputs.members[0][0].results):
        selection |= {"subset": {"choice": "all"}, "files": {}}  # as for an import: the items are those with a row
        types = find_benchmark(base.dataset.benchmark).voting_types
        if types and not set(base.questions.types or ["any"]) <= set(types):
            selection["questions"] = {"choice": "choice", "types": list(types)}
    is_supervised = method != "majority_vote" or inputs.has_supervised
    settings = {"name": name, "dataset": base.dataset, "support": {}, "modality": {"choice": "recorded"}} | selection
    settings["reasoner"] = {"choice": "ensemble", "label": method, "supervised": is_supervised}
    settings["prompt"] = {"choice": "direct", "language": base.prompt.language}
    settings |= {"origin": _origin(method, inputs, plan), "packages": package_versions()}
    return named(Experiment.model_validate(settings), [base.dataset.choice, "ensemble", method])


def save_ensemble(
    experiment: Experiment, answers: Numbers, inputs: EnsembleInputs, plan: Plan, workspace: Workspace
) -> None:
    """Write the answers of the plan's first round as a run."""
    outcomes = (
        Outcome(example.item, example.label, inputs.response(answer))
        for example, answer, is_evaluated in zip(inputs.examples, answers[0].tolist(), plan.evaluated, strict=True)
        if is_evaluated
    )
    with new_run(experiment, workspace) as out:
        write_run(out, experiment, outcomes, texts={}, usage={})
