"""Voting and stacking ensembles, each scored on items that had no part in fitting or choosing it."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from seethink.analysis.ensemble_inputs import EnsembleInputs
from seethink.core.errors import UserError
from seethink.runs.aggregates import Aggregate
from seethink.stats.paired import cluster_numbers
from seethink.stats.stacking import fitted_answers, random_subsets, subset_logits
from seethink.stats.voting import NO_ANSWER, Mask, Numbers, best_subsets, vote

BEST_MEMBER = "best_member"  # the baseline, chosen in the same way as the subsets
_VOTERS = {BEST_MEMBER: 1, "best_subset_3": 3, "best_subset_5": 5}
_SEARCH, _SEARCHED, _SEARCHED_SIZE = "logistic_best_of_1000_subsets_15", 1000, 15
METHODS = ("majority_vote", "best_subset_3", "best_subset_5", "random_forest", "logistic_regression", _SEARCH)
_MOST_SUBSETS = 20_000_000

Evaluation = Literal["cross_validated", "held_out", "optimistic"]


@dataclass(frozen=True)
class Fold:
    fit: Mask
    apply: Mask


@dataclass(frozen=True)
class Plan:
    """In each round, the folds answer every evaluated item once."""

    evaluation: Evaluation
    rounds: list[list[Fold]]
    seed: int
    strict_majority: bool

    @property
    def folds(self) -> list[Fold]:
        return [fold for folds in self.rounds for fold in folds]

    @property
    def evaluated(self) -> Mask:
        return np.asarray(np.any([fold.apply for fold in self.rounds[0]], axis=0))

    def aggregate(self, inputs: EnsembleInputs) -> Aggregate:
        """Return the aggregate of the evaluated items."""
        return Aggregate(itertools.compress(inputs.results, self.evaluated))


def _parts(inputs: EnsembleInputs, among: Mask, count: int, generator: np.random.Generator) -> list[Mask]:
    """Split the items into random parts of about one size, without looking at labels.

    Clusters stay whole, unless there are fewer clusters than parts.
    """
    clusters = [example.item.cluster for example, chosen in zip(inputs.examples, among, strict=True) if chosen]
    numbers = cluster_numbers(clusters)
    if numbers.max() + 1 < count:
        numbers = np.arange(len(clusters))
    sizes, filled = np.bincount(numbers), np.zeros(count, dtype=int)
    part_of = np.zeros_like(sizes)
    for cluster in generator.permutation(len(sizes)):
        part_of[cluster] = filled.argmin()
        filled[part_of[cluster]] += sizes[cluster]
    parts = np.full(len(among), -1)
    parts[among] = part_of[numbers]
    return [parts == part for part in range(count) if filled[part]]


def rotating_plan(inputs: EnsembleInputs, optimistic: bool, seed: int, strict_majority: bool) -> Plan:
    """Return a plan of five folds twice over or, if optimistic, of twenty random halves."""
    generator, everything = np.random.default_rng(seed), np.ones(len(inputs.examples), dtype=bool)
    count, repeats = (2, 10) if optimistic else (5, 2)
    rounds = [[Fold(~part, part) for part in _parts(inputs, everything, count, generator)] for _ in range(repeats)]
    return Plan("optimistic" if optimistic else "cross_validated", rounds, seed, strict_majority)


def held_out_plan(fit: Mask | None, apply: Mask | None, seed: int, strict_majority: bool) -> Plan:
    """Return a plan with one fold. If only one of `fit` and `apply` is given, the other takes the remaining items."""
    flag = "--apply" if fit is None else "--fit"
    fit = ~np.asarray(apply) if fit is None else fit
    apply = ~fit if apply is None else apply
    if both := (fit & apply).sum():
        raise UserError(f"--fit and --apply share {both:,} items, whose labels would be seen. Give separate items.")
    if not fit.any() or not apply.any():
        raise UserError(f"{flag} takes all {len(fit):,} shared items. Add runs on other items.")
    return Plan("held_out", [[Fold(fit, apply)]], seed, strict_majority)


def why_unusable(method: str, inputs: EnsembleInputs, plan: Plan, asked_for: bool) -> str | None:
    """Return why a method cannot be used on these members, or None if it can."""
    members = len(inputs.members)
    if method == "majority_vote":
        return None
    if not inputs.is_scored:
        return "it needs the items' answers"
    if min(fold.fit.sum() for fold in plan.folds) < 2:
        return "there are too few items to fit it on"
    if method not in _VOTERS and not inputs.has_two_options:
        return "it needs questions with the same two options"
    needed = _SEARCHED_SIZE + 1 if method == _SEARCH else _VOTERS.get(method, 2)
    if members < needed:
        return f"it needs {needed} members"
    if method in _VOTERS and not asked_for and (subsets := math.comb(members, needed)) > _MOST_SUBSETS:
        return f"it would try {subsets:,} subsets; ask for it with --method"
    return None


def _best_votes(size: int, inputs: EnsembleInputs, plan: Plan) -> Iterator[Numbers]:
    """Yield, for each fold, the vote of the best subset of this many members."""
    is_optimistic = plan.evaluation == "optimistic"
    judged_on = np.array([fold.fit | fold.apply if is_optimistic else fold.fit for fold in plan.folds])
    distinct, which = np.unique(judged_on, axis=0, return_inverse=True)
    gains = inputs.points(inputs.answers) - inputs.points(np.full_like(inputs.answers[:1], NO_ANSWER))
    subsets = best_subsets(inputs.answers, gains, size, distinct, plan.strict_majority)
    for fold, subset in zip(plan.folds, subsets[which.ravel()], strict=True):
        yield vote(inputs.answers[subset][:, fold.apply], plan.strict_majority)


def _searched_members(inputs: EnsembleInputs, plan: Plan, fold: Fold) -> Numbers:
    """Return the best of the random subsets, each fitted on one half of the fitting items and judged on the other.

    An optimistic plan judges them on the scored items instead.
    """
    subsets = random_subsets(len(inputs.members), _SEARCHED_SIZE, _SEARCHED, plan.seed)
    fit, judge = fold.fit, fold.apply
    if plan.evaluation != "optimistic":
        fit, judge = _parts(inputs, fold.fit, 2, np.random.default_rng(plan.seed))
    right = (subset_logits(inputs.probabilities, subsets, inputs.labels[fit], fit, judge) > 0) == inputs.labels[judge]
    right &= (inputs.answers[:, judge] != NO_ANSWER)[subsets].any(axis=1)
    return np.asarray(subsets[right.sum(axis=1).argmax()])


def _learned(method: str, inputs: EnsembleInputs, plan: Plan) -> Iterator[Numbers]:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    for fold in plan.folds:
        probabilities = inputs.probabilities[_searched_members(inputs, plan, fold) if method == _SEARCH else ...]
        is_forest = method == "random_forest"
        model = RandomForestClassifier(random_state=plan.seed) if is_forest else LogisticRegression(max_iter=1000)
        yield fitted_answers(model, probabilities, inputs.labels[fold.fit], fold.fit, fold.apply)


def ensemble_answers(method: str, inputs: EnsembleInputs, plan: Plan) -> Numbers:
    """Return the method's answers by round and item. An item that is not evaluated has no answer."""
    if method == "majority_vote":
        by_fold: Iterator[Numbers] = (vote(inputs.answers[:, fold.apply], plan.strict_majority) for fold in plan.folds)
    else:
        by_fold = _best_votes(_VOTERS[method], inputs, plan) if method in _VOTERS else _learned(method, inputs, plan)
    answers = np.full((len(plan.rounds), len(inputs.examples)), NO_ANSWER)
    for row, folds in zip(answers, plan.rounds, strict=True):
        for fold in folds:
            row[fold.apply] = next(by_fold)
    return answers


def figures(answers: Numbers, inputs: EnsembleInputs, plan: Plan) -> dict[str, Any]:
    """Return the score of an ensemble's answers with its interval, from each item's mean over the rounds."""
    aggregate = plan.aggregate(inputs)
    if not inputs.is_scored or not aggregate.possible.any():
        return {"score": None, "ci_low": None, "ci_high": None}
    rounds = zip(inputs.points(answers)[:, plan.evaluated], answers[:, plan.evaluated], strict=True)
    return aggregate.figures(np.mean([aggregate.points_of(scores, own != NO_ANSWER) for scores, own in rounds], axis=0))
