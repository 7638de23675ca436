"""A 95% interval for points earned over points possible, where items come in clusters."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import NormalDist

_QUANTILE = 0.975


def wilson(share: float, size: float) -> tuple[float, float]:
    z = NormalDist().inv_cdf(_QUANTILE)
    centre = (share + z * z / (2 * size)) / (1 + z * z / size)
    margin = z * math.sqrt(share * (1 - share) / size + z * z / (4 * size * size)) / (1 + z * z / size)
    return max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))


def _effective_size(share: float, items: int, clusters: Sequence[Sequence[float]]) -> float:
    """Return how many independent right-or-wrong items would be as informative (Korn and Graubard, 1998)."""
    from scipy.special import stdtrit

    count = len(clusters)
    earned, possible = (math.fsum(column) for column in zip(*clusters, strict=True))
    # The jackknife holds up better than the usual sandwich estimate when a few clusters are large.
    left_out = [(earned - score) / (possible - total) for score, total in clusters]
    variance = (count - 1) / count * math.fsum((value - share) ** 2 for value in left_out)
    # Uneven clusters are worth fewer even ones (Kish), which also leaves fewer degrees of freedom.
    even_count = possible**2 / math.fsum(total**2 for _, total in clusters)
    if share in (0, 1):  # no spread to measure, so assume that a cluster's items move together
        return even_count
    size = min(items, share * (1 - share) / variance) if variance else items
    return float(size * (stdtrit(items - 1, _QUANTILE) / stdtrit(max(1, even_count - 1), _QUANTILE)) ** 2)


def clustered_interval(
    scores: Sequence[float], totals: Sequence[float], clusters: Sequence[Hashable | None]
) -> tuple[float, float]:
    """Return Wilson's interval at the effective sample size. An item with no cluster gets one of its own."""
    sums: dict[Hashable, list[float]] = defaultdict(lambda: [0.0, 0.0])
    items = 0
    for index, (score, total, cluster) in enumerate(zip(scores, totals, clusters, strict=True)):
        if total:
            entry = sums[(index,) if cluster is None else cluster]
            entry[0] += score
            entry[1] += total
            items += 1
    share = math.fsum(scores) / math.fsum(totals)
    independent = len(sums) == items and all(total == 1 and score in (0, 1) for score, total in sums.values())
    if independent or len(sums) == 1:
        return wilson(share, len(sums))
    return wilson(share, _effective_size(share, items, list(sums.values())))


def percent(part: float, whole: float) -> float | None:
    # Rounded far below any reported digit, so that the last bits of a platform's arithmetic never show.
    return round(100 * part / whole, 6) if whole else None


def in_percent(share: float) -> float:
    return percent(float(share), 1) or 0.0
