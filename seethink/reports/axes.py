"""The axes of the page's plots, whose marks are placed in percent."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

_LOG_SCALE_FROM = 20  # the largest amount over the smallest


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    is_logarithmic: bool = False

    def place(self, value: float) -> float:
        """Return where a value lies, in percent of the axis."""
        low, at, high = map(math.log if self.is_logarithmic else float, (self.ticks[0], value, self.ticks[-1]))
        return round(100 * (at - low) / (high - low), 2)


def linear_axis(low: float, high: float) -> Axis:
    """Return an axis that encloses the range, in at most six steps of 1, 2 or 5 times a power of ten."""
    unit = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5 >= high - low)
    return Axis([step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)])


def score_axis(lows: Collection[float], highs: Collection[float]) -> Axis:
    """Return an axis that encloses the intervals with these limits."""
    return linear_axis(min(lows), max(min(lows) + 1, *highs))


def amount_axis(amounts: Collection[float]) -> Axis:
    """Return an axis for positive amounts. It is logarithmic if they lie far apart."""
    if max(amounts) < _LOG_SCALE_FROM * min(amounts):
        return linear_axis(0, max(amounts))
    powers = range(math.floor(math.log10(min(amounts))), math.ceil(math.log10(max(amounts))) + 1)
    return Axis([10.0**power for power in powers], is_logarithmic=True)


def short_number(value: float) -> str:
    size, suffix = next(((size, name) for size, name in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= size), (1, ""))
    return np.format_float_positional(value / size, precision=3, fractional=False, trim="-") + suffix
