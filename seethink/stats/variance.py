"""A two-way analysis of variance of a grid's scores, with uncertainty from resampling clusters of items."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seethink.stats.intervals import Z, t_quantile
from seethink.stats.paired import DRAWS, LEVEL, Floats, cluster_numbers, holm, random_halves

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Term:
    """The rows', the columns' or the interaction's share of the variance, from 0 to 1."""

    share: float
    low: float
    high: float
    p_value: float  # that it is nothing but noise, after Holm's correction over the three


def largest_connected(places: Sequence[tuple[Hashable, Hashable]]) -> list[int]:
    """Return the largest set of cells that shared rows and columns link. Only there can the two be told apart."""
    parts: list[tuple[set[Hashable], list[int]]] = []
    for index, (row, column) in enumerate(places):
        lines: set[Hashable] = {("row", row), ("column", column)}
        linked = [part for part in parts if part[0] & lines]
        parts = [part for part in parts if not part[0] & lines]
        parts.append((lines.union(*(part[0] for part in linked)), [index, *(i for part in linked for i in part[1])]))
    return sorted(max(parts, key=lambda part: len(part[1]))[1])


class TwoWay:
    """Fits score = row effect + column effect by least squares, which needs no complete grid.

    `earned` is by cell and item. `rows` and `columns` number each cell's place from 0, and must be connected.
    """

    def __init__(
        self,
        earned: Floats,
        possible: Floats,
        clusters: Sequence[Hashable | None],
        rows: NDArray[np.intp],
        columns: NDArray[np.intp],
    ) -> None:
        self.shape = int(rows.max()) + 1, int(columns.max()) + 1
        self._design = np.hstack([np.eye(self.shape[0])[rows], np.eye(self.shape[1])[columns]])
        self._inverse = np.linalg.pinv(self._design)
        self._freedom = len(rows) - sum(self.shape) + 1
        numbers = cluster_numbers(clusters)
        self._clusters = int(numbers.max()) + 1
        halves = random_halves(earned, possible, numbers)
        self._scores = earned.sum(axis=1, keepdims=True) / possible.sum()
        # A random half's scores scatter around these as these do around the truth.
        self._resampled = halves[:-1, 0] / halves[-1, 0]
        # With half of the clusters' signs flipped, every real effect cancels and the noise stays.
        self._flipped = (halves[:-1, 0] - halves[:-1, 1]) / possible.sum()

    def _effects(self, scores: Floats) -> list[Floats]:
        return [part - part.mean(axis=0) for part in np.split(self._inverse @ scores, [self.shape[0]])]

    def _variances(self, scores: Floats) -> Floats:
        """Return the variances by term and draw. On a complete grid they are the sums of squares over the cells."""
        rows, columns = self.shape
        residuals = scores - self._design @ (self._inverse @ scores)
        interaction = (residuals**2).sum(axis=0) / self._freedom * (rows - 1) * (columns - 1) / (rows * columns)
        return np.stack([*((effects**2).mean(axis=0) for effects in self._effects(scores)), interaction])

    @property
    def has_interaction(self) -> bool:
        """Whether there are more cells than an additive model fits exactly."""
        return self._freedom > 0

    @property
    def has_variance(self) -> bool:
        return self._clusters > 1 and float(np.ptp(self._scores)) > _ROUNDING

    def terms(self) -> tuple[list[Term], int | None]:
        """Return the terms for rows, columns and interaction, and which of them is clearly the largest, if one is."""
        found = self._variances(self._scores)[:, 0]
        as_large = (self._variances(self._flipped) >= found[:, None] - _ROUNDING**2).sum(axis=1)
        dropped = DRAWS - self._flipped.shape[1]  # draws that flip all signs or none give the data again
        p_values = holm(((as_large + dropped + 1) / (DRAWS + 1)).tolist())
        # Noise adds to every variance: once in the data, and once more in a resample.
        noise = self._variances(self._resampled - self._scores).mean(axis=1, keepdims=True)
        draws = np.maximum(self._variances(self._resampled) - 2 * noise, 0)
        totals = draws.sum(axis=0)
        lows = np.quantile(np.divide(draws, totals, np.zeros_like(draws), where=totals > 0), LEVEL / 2, axis=1)
        highs = np.quantile(np.divide(draws, totals, np.ones_like(draws), where=totals > 0), 1 - LEVEL / 2, axis=1)
        shares, is_real = found / found.sum(), np.array(p_values) <= LEVEL
        lows = np.minimum(lows, shares) * is_real
        highs = np.where(is_real.sum() > is_real, np.maximum(highs, shares), 1)  # no other term need be above 0
        largest = int(found.argmax())
        is_ahead = (draws[largest] > np.delete(draws, largest, axis=0)).mean(axis=1) >= 1 - LEVEL / 2
        terms = [Term(*map(float, figures)) for figures in zip(shares, lows, highs, p_values, strict=True)]
        return terms, largest if is_real[largest] and is_ahead.all() else None

    def lead(self, axis: int) -> tuple[int, tuple[float, float, float]] | None:
        """Return the best row (axis 0) or column, and what it adds to the mean of the others, with its interval.

        The interval allows for the best having been picked. Where there is no choice, return None.
        """
        count = self.shape[axis]
        if count < 2 or self._clusters < 2:
            return None
        gains = self._effects(self._scores)[axis] * count / (count - 1)
        errors = np.abs(self._effects(self._resampled)[axis] * count / (count - 1) - gains).max(axis=0)
        few_clusters = t_quantile(self._clusters - 1) / Z
        margin, gain = float(np.quantile(errors, 1 - LEVEL) * few_clusters), float(gains.max())
        return int(gains.argmax()), (gain, max(-1.0, gain - margin), min(1.0, gain + margin))
