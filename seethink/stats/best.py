"""Which of several runs cannot be told from the best one, given that the best was picked after seeing the scores."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from seethink.stats.paired import LEVEL, cluster_numbers, pairwise_differences, random_halves

_DRAWS = 1999
_ROUNDING = 1e-4


def ties_with_best(scores: ArrayLike, totals: ArrayLike, clusters: Sequence[Hashable | None]) -> list[bool]:
    """Return, for each row of `scores`, whether it stays in the 95% model confidence set (Hansen and others, 2011).

    `scores` holds the points earned, by run and item. A run's paired t statistic against the best is compared with the
    largest statistic over *all* pairs of the runs that are still in the set, since any of them could have come out on
    top. That null distribution comes from flipping the signs of whole clusters. Runs leave the set from the worst up.
    """
    earned, possible = np.asarray(scores, dtype=float), np.asarray(totals, dtype=float)
    best = int(earned.sum(axis=1).argmax())
    if len(earned) <= 2:  # there is no choice of pair to allow for, so this is the test of `compare`
        differences = pairwise_differences(earned, possible, clusters).values()
        return [run == best or all(found.p_value > LEVEL for found in differences) for run in range(len(earned))]
    numbers, gaps = cluster_numbers(clusters), earned[best] - earned
    sums = np.stack([np.bincount(numbers, row) for row in gaps])
    products = sums @ sums.T
    squares = np.diag(products)[:, None] + np.diag(products) - 2 * products
    # Two runs with the same points in every cluster have no statistic.
    inverse_errors = np.where(squares > 1e-12 * squares.max(), squares, np.inf) ** -0.5
    statistics = sums.sum(axis=1) * inverse_errors[best]
    order = np.argsort(statistics, kind="stable")
    halves = random_halves(gaps[order], possible, numbers, _DRAWS)[:-1]
    flipped = (halves[:, 0] - halves[:, 1]).astype(np.float32)
    inverse_errors = inverse_errors[np.ix_(order, order)].astype(np.float32)
    largest, kept = np.zeros(flipped.shape[1], dtype=np.float32), 1
    for size in range(2, len(order) + 1):
        pairs = np.abs(flipped[: size - 1] - flipped[size - 1]) * inverse_errors[size - 1, : size - 1, None]
        largest = np.maximum(largest, pairs.max(axis=0))
        smaller = int((largest < statistics[order[size - 1]] - _ROUNDING).sum())
        if 1 - smaller / (_DRAWS + 1) > LEVEL + 1e-9:
            kept = size
    return [bool(tied) for tied in np.isin(np.arange(len(order)), order[:kept])]
