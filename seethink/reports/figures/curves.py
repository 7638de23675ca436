"""Score against training step."""

import itertools
import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from seethink.analysis.curves import Curve
from seethink.analysis.grid_formats import TIE_TEST
from seethink.core.errors import UserError
from seethink.reports.figures.labels import wrapped
from seethink.reports.figures.scores import warning_note
from seethink.reports.figures.sheet import COLUMN, FONT_SIZE, PAGE, SERIES, PaperFigure, paper_style, score_title, sheet

_MOST_COLUMNS = 3


def _plot(axes: Axes, curve: Curve, colour: str, marker: str) -> None:
    steps, cells = zip(*curve.points, strict=True)
    lows, highs = [cell.ci_low for cell in cells], [cell.ci_high for cell in cells]
    axes.fill_between(steps, lows, highs, color=colour, alpha=0.12, linewidth=0)
    axes.vlines(steps, lows, highs, color=colour, linewidth=0.5, alpha=0.6)
    axes.plot(steps, [cell.score for cell in cells], color=colour, label=curve.label)
    for step, cell in zip(steps, cells, strict=True):
        shape, size = ("*", 7) if cell.is_best else (marker, 3.5)
        face = colour if cell.ties_best else "white"
        axes.plot(step, cell.score, shape, color=colour, markerfacecolor=face, markersize=size, clip_on=False)
        if cell.warnings:
            axes.annotate("!", (step, cell.score), xytext=(3, 3), textcoords="offset points")


def curves_figure(curves: Sequence[Curve], width: float | None = None) -> PaperFigure:
    """Draw a panel for each set of items, with a line for each training. `width` is in inches."""
    scored = [curve for curve in curves if curve.runs[0].is_scored]
    if not scored:
        raise UserError("none of these runs scores a `checkpoint-N` folder, so there is no curve to draw.")
    panels = {title: list(own) for title, own in itertools.groupby(scored, lambda c: f"{c.benchmark}, n = {c.n:,}")}
    styles = dict(zip(sorted({curve.label for curve in scored}), itertools.cycle(SERIES)))
    columns = 2 if len(panels) == 4 else min(len(panels), _MOST_COLUMNS)
    rows, width = math.ceil(len(panels) / columns), width or (COLUMN if columns == 1 else PAGE)
    note = f"Bars are 95% intervals. Star: the best step. Filled: cannot be told from it ({TIE_TEST})."
    note += warning_note([run for curve in scored for run in curve.runs])
    with paper_style([*panels, *styles]):
        figure = sheet(width, rows * min(2.4, 0.8 * width / columns), note)
        for number, (title, own) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, number)
            for curve in own:
                _plot(axes, curve, *styles[curve.label])
            axes.set_title(wrapped(title, 0.8 * width / columns, FONT_SIZE), size=FONT_SIZE)
            axes.set(xlabel="training step", ylabel=score_title(own[0].maximum))
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
            axes.grid(axis="y")
            if len(styles) > 1:
                axes.legend()
    return figure
