"""A 95% interval for points earned over points possible, where items come in clusters."""

import functools
import itertools
import math
from collections.abc import Hashable, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from seethink.stats.paired import Floats, cluster_numbers

_QUANTILE = 0.975
Z = NormalDist().inv_cdf(_QUANTILE)


@functools.cache
def _gauss_legendre() -> tuple[Floats, Floats]:
    """Return the nodes and weights with which a smooth function is integrated from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(48)
    return (nodes + 1) / 2, weights / 2


@functools.lru_cache(maxsize=1024)
def t_quantile(freedom: float) -> float:
    """Return the 97.5% quantile of Student's t for one degree of freedom or more, by Newton's method.

    Every run needs it, and importing scipy for it would add a fifth of a second to each command.
    """
    nodes, weights = _gauss_legendre()
    peak = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(freedom * math.pi)
    quantile = Z
    for _ in range(9):
        densities = peak * np.exp(-(freedom + 1) / 2 * np.log1p((quantile * np.append(nodes, 1)) ** 2 / freedom))
        quantile += float((_QUANTILE - 0.5 - quantile * (weights @ densities[:-1])) / densities[-1])
    return quantile


def wilson(share: float, size: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share of this many independent items."""
    centre = (share + Z * Z / (2 * size)) / (1 + Z * Z / size)
    margin = Z * math.sqrt(share * (1 - share) / size + Z * Z / (4 * size * size)) / (1 + Z * Z / size)
    return max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))


def _effective_size(share: float, items: int, earned: Floats, possible: Floats) -> float:
    """Return how many independent right-or-wrong items would be as informative (Korn and Graubard, 1998).

    `earned` and `possible` are the clusters' points.
    """
    # Uneven clusters are worth fewer even ones (Kish), which also leaves fewer degrees of freedom.
    even_count = float(possible.sum() ** 2 / (possible**2).sum())
    if share in (0, 1):  # no spread to measure, so assume that a cluster's items move together
        return even_count
    # The jackknife holds up better than the usual sandwich estimate when a few clusters are large.
    left_out = (earned.sum() - earned) / (possible.sum() - possible)
    variance = (len(earned) - 1) * float(((left_out - share) ** 2).mean())
    size = min(items, share * (1 - share) / variance) if variance else items
    return size * (t_quantile(items - 1) / t_quantile(max(1, even_count - 1))) ** 2


def clustered_interval(
    scores: ArrayLike, totals: ArrayLike, clusters: Sequence[Hashable | None]
) -> tuple[float, float]:
    """Return Wilson's interval at the effective sample size. An item with no cluster gets one of its own."""
    points = np.array([scores, totals], dtype=float)
    counted = points[1] > 0
    numbers = cluster_numbers(list(itertools.compress(clusters, counted.tolist())))
    earned, possible = (np.bincount(numbers, row[counted]).astype(float) for row in points)
    share = math.fsum(points[0].tolist()) / math.fsum(points[1].tolist())
    independent = len(earned) == len(numbers) and (possible == 1).all() and np.isin(earned, (0, 1)).all()
    if independent or len(earned) == 1:
        return wilson(share, len(earned))
    return wilson(share, _effective_size(share, len(numbers), earned, possible))


def percent(part: float, whole: float) -> float | None:
    # Rounded far below any reported digit, so that the last bits of a platform's arithmetic never show.
    return round(100 * part / whole, 6) if whole else None


def in_percent(share: float) -> float:
    return percent(float(share), 1) or 0.0
