"""Scores as dots with their intervals, a labelled row for each."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.lines import Line2D

from seethink.reports import LEAST_RANGE
from seethink.reports.figures.labels import line_count, text_width, wrapped
from seethink.reports.figures.sheet import (
    DENSE_FROM,
    FONT_SIZE,
    GREY,
    LINE_HEIGHT,
    SERIES,
    SMALL_SIZE,
    PaperFigure,
    score_title,
    sheet,
)

_LABEL_SHARE = 0.5  # of the width, at most
_SERIES_GAP = 0.07  # inches, as are the next two
_AXIS_HEIGHT = 0.42
_LEGEND_HANDLE = 0.45
_LINE_STYLES = ("--", ":", "-.")

Estimate = tuple[float, float, float]  # a score and the limits of its interval


@dataclass(frozen=True)
class Row:
    label: str
    estimates: Sequence[Estimate | None]  # by series
    remark: str = ""  # on its right


def dot_rows(
    rows: Sequence[Row],
    width: float,
    note: str,
    references: Mapping[str, float],
    series: Sequence[str] = (),
    maximum: float = 100,
) -> PaperFigure:
    """Draw a labelled row of dots for each of `rows`, and a vertical line for each reference score."""
    remark_width = max(text_width(row.remark or " ", SMALL_SIZE) for row in rows)
    labels = [wrapped(row.label, _LABEL_SHARE * (width - remark_width), FONT_SIZE) for row in rows]
    heights = [
        max(line_count(label) * LINE_HEIGHT, line_count(row.remark) * LINE_HEIGHT, (len(series) + 0.5) * _SERIES_GAP)
        + 0.05 * (len(rows) < DENSE_FROM)
        for label, row in zip(labels, rows, strict=True)
    ]
    middles = [end - height / 2 for end, height in zip(itertools.accumulate(heights), heights, strict=True)]
    keys = [*series, *(f"{name} {score:.1f}" for name, score in references.items())]
    keys = [wrapped(key, width - _LEGEND_HANDLE, FONT_SIZE) for key in keys]
    across = len(keys) if sum(text_width(key, FONT_SIZE) + _LEGEND_HANDLE for key in keys) <= width else 1
    legend_height = (sum(map(line_count, keys)) if across == 1 else bool(keys)) * LINE_HEIGHT * 1.2 + 0.1 * bool(keys)
    figure = sheet(width, sum(heights) + legend_height + _AXIS_HEIGHT, note)
    axes = figure.subplots()

    handles: list[Line2D] = []
    for position, (colour, marker) in enumerate(SERIES[: len(series) or 1]):
        offset = (position - (len(series or "1") - 1) / 2) * _SERIES_GAP
        drawn = [
            (*found, middle + offset)
            for row, middle in zip(rows, middles, strict=True)
            if (found := row.estimates[position])
        ]
        scores, lows, highs, places = zip(*drawn, strict=True) if drawn else ((), (), (), ())
        axes.hlines(places, lows, highs, color=colour)
        dots = axes.plot(scores, places, marker, color=colour, clip_on=False)
        handles += dots if series else []
    for score, style in zip(references.values(), itertools.cycle(_LINE_STYLES), strict=False):
        handles.append(axes.axvline(score, color=GREY, linestyle=style, linewidth=0.8, zorder=1))
    if handles:
        figure.legend(
            handles, keys, loc="outside upper right", ncols=across, labelspacing=0.25, columnspacing=1, borderpad=0
        )

    low, high = axes.get_xlim()
    margin = max(0, LEAST_RANGE - (high - low)) / 2
    axes.set(
        xlim=(max(0, low - margin), min(maximum, high + margin)), ylim=(sum(heights), 0), xlabel=score_title(maximum)
    )
    axes.locator_params(axis="x", nbins="auto", steps=[1, 2, 5, 10], min_n_ticks=3)
    axes.set_yticks(middles, labels)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for row, middle in zip(rows, middles, strict=True):
        axes.annotate(
            row.remark, (1, middle), (4, 0), ("axes fraction", "data"), "offset points", va="center", size=SMALL_SIZE
        )
    return figure
