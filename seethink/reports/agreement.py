"""How far the runs succeed on the same items."""

import math
from dataclasses import dataclass

import numpy as np

from seethink.reports.entries import Entry
from seethink.reports.item_set import ItemSet, verdict

_LARGEST_MATRIX = 80  # runs; more would not fit a page, and its size would grow with their square


@dataclass(frozen=True)
class Agreement:
    entries: list[Entry]  # the best runs, whose correlations are given
    items: int
    solved_by: list[int]  # how many items get full points from no run, from one run, ...
    correlations: list[list[float | None]]  # None where a run scores the same on every item
    mean_correlation: float | None  # over all pairs of different runs


def agreement(item_set: ItemSet) -> Agreement | None:
    """Return how the scored runs agree on the items that carry points, or None if there are not two such runs."""
    scored = [results for results in item_set.results if any(share is not None for share in results.shares)]
    rows = [row for row in zip(*(results.shares for results in scored), strict=True) if None not in row]
    if len(scored) < 2 or not rows:
        return None
    solvers = [sum(verdict(share) == "correct" for share in row) for row in rows]
    shares = np.array(rows, dtype=float)
    centred = shares - shares.mean(axis=0)
    lengths = np.where(np.ptp(shares, axis=0) > 0, np.linalg.norm(centred, axis=0), np.nan)
    # Rounded, so that a platform's last bits never reach the page.
    matrix = np.round(centred.T @ centred / np.outer(lengths, lengths), 6)
    pairs, shown = matrix[np.tri(len(scored), k=-1, dtype=bool) & ~np.isnan(matrix)], slice(_LARGEST_MATRIX)
    return Agreement(
        [results.entry for results in scored[shown]],
        len(rows),
        [solvers.count(count) for count in range(len(scored) + 1)],
        [[None if math.isnan(value) else value for value in row] for row in matrix[shown, shown].tolist()],
        float(pairs.mean()) if pairs.size else None,
    )
