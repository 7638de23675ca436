"""Stacking: ensembles that learn which of two answers is right from what the members answered."""

import itertools
import math
from typing import Any

import numpy as np

from seethink.stats.paired import Floats
from seethink.stats.voting import NO_ANSWER, Mask, Numbers

_VALUES_AT_ONCE = 2**19
_MOST_STEPS = 30
_CONVERGED = 1e-4  # Newton's next step would be about the square of this


def features(probabilities: Floats) -> Floats:
    """Return the members' probabilities with a row for each item. A member that gave no answer counts as 0.5."""
    return np.nan_to_num(probabilities, nan=0.5).T


def fitted_answers(model: Any, probabilities: Floats, labels: Numbers, fit: Mask, apply: Mask) -> Numbers:
    """Fit the model on the `fit` items, whose labels are given, and return its answers to the `apply` items.

    Where no member answered, neither does the ensemble.
    """
    if len(set(labels)) == 1:  # scikit-learn refuses to fit one class
        learned = np.full(apply.sum(), labels[0])
    else:
        learned = model.fit(features(probabilities[:, fit]), labels).predict(features(probabilities[:, apply]))
    return np.where((~np.isnan(probabilities[:, apply])).any(axis=0), learned, NO_ANSWER)


def random_subsets(members: int, size: int, count: int, seed: int) -> Numbers:
    """Return `count` distinct subsets of the members, or all subsets if there are no more than that."""
    if math.comb(members, size) <= count:
        return np.array(list(itertools.combinations(range(members), size)))
    generator = np.random.default_rng(seed)
    drawn: dict[tuple[int, ...], None] = {}
    while len(drawn) < count:
        drawn[tuple(sorted(generator.permutation(members)[:size]))] = None
    return np.array(list(drawn))


def _designs(probabilities: Floats, subsets: Numbers) -> Floats:
    """Return the design matrices, by subset, feature and item. The last feature is the intercept's."""
    rows = np.vstack([features(probabilities).T, np.ones(probabilities.shape[1])])
    return np.take(rows, np.column_stack([subsets, np.full(len(subsets), len(probabilities))]), axis=0)


def _newton(designs: Floats, labels: Numbers) -> Floats:
    # The intercept is free, but for a trace that keeps it finite when all labels are the same.
    penalty = np.diag([*[1.0] * (designs.shape[1] - 1), 1e-8])
    weights = np.zeros((*designs.shape[:2], 1))
    for _ in range(_MOST_STEPS):
        chances = 0.5 + 0.5 * np.tanh(weights.mT @ designs / 2)
        gradient = designs @ (chances - labels).mT + penalty @ weights
        step = np.linalg.solve((designs * (chances * (1 - chances))) @ designs.mT + penalty, gradient)
        weights -= step
        if np.abs(step).max() < _CONVERGED:
            break
    return weights


def subset_logits(probabilities: Floats, subsets: Numbers, labels: Numbers, fit: Mask, apply: Mask) -> Floats:
    """Return the logits of scikit-learn's default LogisticRegression for each subset, fitting many at a time."""
    at_once = max(1, _VALUES_AT_ONCE // (subsets.shape[1] * int(max(fit.sum(), apply.sum()))))
    logits = []
    for batch in np.split(subsets, range(at_once, len(subsets), at_once)):
        weights = _newton(_designs(probabilities[:, fit], batch), labels)
        logits.append((weights.mT @ _designs(probabilities[:, apply], batch))[:, 0])
    return np.vstack(logits)
