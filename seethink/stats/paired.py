"""Paired tests of two sets of scores on the same items. A difference is always second minus first."""

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

LEVEL = 0.05
DRAWS = 9999
_VALUES_AT_ONCE = 2**17
_ROUNDING = 1e-9

Floats = NDArray[np.float64]
Test = Literal["exact_mcnemar", "clustered_bootstrap"]


@dataclass(frozen=True)
class Difference:
    """A difference in shares of the points possible, with its 95% interval and a two-sided p-value."""

    estimate: float
    low: float
    high: float
    p_value: float
    test: Test


def cluster_numbers(clusters: Sequence[Hashable | None]) -> NDArray[np.intp]:
    """Number the clusters from 0, in order of appearance. An item with no cluster gets one of its own."""
    numbers: dict[Hashable, int] = {}
    keys = ((index,) if cluster is None else cluster for index, cluster in enumerate(clusters))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def _exact_mcnemar(gained: int, lost: int) -> float:
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(gained, lost), gained + lost, 0.5))) if gained != lost else 1.0


def _tango_lower_limit(gained: float, lost: float, items: float) -> float:
    """Return the lower limit of Tango's (1998) score interval, with a continuity correction."""
    from scipy.optimize import brentq

    z = NormalDist().inv_cdf(1 - LEVEL / 2)

    def excess(difference: float) -> float:
        linear = (2 * items - gained + lost) * difference - gained - lost
        root = math.sqrt(max(0, linear**2 + 8 * items * lost * difference * (1 - difference)))
        share_lost = (root - linear) / (4 * items)  # the likeliest one, given this difference
        variance = max(0, items * (2 * share_lost + difference * (1 - difference)))
        return gained - lost - 1 - items * difference - z * math.sqrt(variance)

    start = -1 + _ROUNDING
    return float(brentq(excess, start, (gained - lost) / items)) if excess(start) > 0 else -1.0


def _lower_limit(gained: int, lost: int, items: int) -> float:
    """Return Tango's lower limit. In the few cases where it and the exact test disagree about zero, the test's."""
    from scipy.special import betaincinv

    limit = _tango_lower_limit(gained, lost, items)
    if (limit > 0) == (gained > lost and _exact_mcnemar(gained, lost) <= LEVEL):
        return limit
    return (2 * float(betaincinv(gained, lost + 1, LEVEL / 2)) - 1) * (gained + lost) / items


def _mcnemar(changes: Floats) -> Difference:
    gained, lost, items = int((changes > 0).sum()), int((changes < 0).sum()), len(changes)
    low, high = _lower_limit(gained, lost, items), -_lower_limit(lost, gained, items)
    return Difference(float(changes.mean()), low, high, _exact_mcnemar(gained, lost), "exact_mcnemar")


def random_halves(earned: Floats, possible: Floats, clusters: NDArray[np.intp], draws: int = DRAWS) -> Floats:
    """Split the clusters in two at random, and return the points of both halves, by run, half and draw.

    The points possible come last, as if they were one more run. Draws that leave a half empty are dropped.
    """
    sums = np.column_stack([np.bincount(clusters, row) for row in (*earned, possible)])
    generator, count = np.random.default_rng(0), len(sums)
    at_once = max(1, _VALUES_AT_ONCE // count)
    chunks = []
    for size in np.diff([*range(0, draws, at_once), draws]):
        bits = np.unpackbits(np.frombuffer(generator.bytes(size * count // 8 + 1), np.uint8), count=size * count)
        chunks.append(bits.reshape(size, count).astype(float) @ sums)
    chosen = np.vstack(chunks).T
    halves = np.stack([chosen, sums.sum(axis=0)[:, None] - chosen], axis=1)
    return np.asarray(halves.compress((halves[-1] > _ROUNDING).all(axis=0), axis=2))


def _wild_bootstrap(estimate: float, halves: Floats, clusters: int) -> Difference:
    """Return the difference with the p-value of a wild bootstrap, and the interval that inverts that test.

    Each draw flips the signs of a random half of the clusters' residuals.
    A draw is as extreme as the data for just those differences that lie between the two halves' own.
    """
    lows, highs = np.full(DRAWS + 1, -1.0), np.full(DRAWS + 1, 1.0)  # the data themselves count as a draw
    lows[: halves.shape[1]], highs[: halves.shape[1]] = np.minimum(*halves), np.maximum(*halves)
    p_value = float(((lows <= _ROUNDING) & (highs >= -_ROUNDING)).mean())
    rank = int(LEVEL * (DRAWS + 1))
    # No resampling shows a kind of cluster that the sample missed, which up to this share of them may be.
    # Where the test rejects, such clusters are taken to dilute the difference and not to reverse it.
    unseen = 1 - LEVEL ** (1 / clusters)
    down = unseen * estimate if p_value <= LEVEL and estimate > 0 else unseen
    up = unseen * -estimate if p_value <= LEVEL and estimate < 0 else unseen
    low = max(-1.0, min(float(np.partition(lows, rank)[rank]), estimate - down))
    high = min(1.0, max(-float(np.partition(-highs, rank)[rank]), estimate + up))
    if p_value > LEVEL:  # a limit within rounding of zero
        low, high = min(low, 0.0), max(high, 0.0)
    return Difference(estimate, low, high, p_value, "clustered_bootstrap")


def pairwise_differences(
    scores: ArrayLike,
    totals: ArrayLike,
    clusters: Sequence[Hashable | None],
    pairs: Iterable[tuple[int, int]] | None = None,
) -> dict[tuple[int, int], Difference]:
    """Return the difference for these pairs of rows of `scores`, or for all pairs. Some item must have points.

    The data choose the test: McNemar's where every cluster is one item that is right or wrong, else the bootstrap.
    """
    counted = np.asarray(totals, dtype=float) > 0
    earned, possible = np.asarray(scores, dtype=float)[:, counted], np.asarray(totals, dtype=float)[counted]
    numbers = cluster_numbers(list(itertools.compress(clusters, counted)))
    count = int(numbers.max()) + 1
    is_binary = np.isin(earned, (0, 1)).all(axis=1) & (count == len(possible)) & (possible == 1).all()
    halves, differences = None, {}
    for first, second in itertools.combinations(range(len(earned)), 2) if pairs is None else pairs:
        changes = earned[second] - earned[first]
        if is_binary[first] and is_binary[second]:
            differences[first, second] = _mcnemar(changes)
            continue
        if halves is None:
            sums = random_halves(earned, possible, numbers)
            halves = sums[:-1] / sums[-1]
        estimate = float(changes.sum() / possible.sum())
        differences[first, second] = _wild_bootstrap(estimate, halves[second] - halves[first], count)
    return differences


def paired_difference(
    first: ArrayLike, second: ArrayLike, totals: ArrayLike, clusters: Sequence[Hashable | None]
) -> Difference:
    return pairwise_differences(np.stack([first, second]), totals, clusters)[0, 1]


def holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's (1979) adjusted p-values, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted
