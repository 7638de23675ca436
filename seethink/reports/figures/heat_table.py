"""A table of scores as shaded cells. Each cell prints its figure, so the shade is never needed to read it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Polygon, Rectangle
from matplotlib.transforms import Bbox

from seethink.reports import LEAST_RANGE
from seethink.reports.figures.labels import line_count, text_width, wrapped
from seethink.reports.figures.sheet import DENSE_FROM, FONT_SIZE, LINE_HEIGHT, SMALL_SIZE, PaperFigure, sheet

_MARGINS = 0.15  # inches, as are the next four
_PADDING = 0.05
_CORNER = 0.045
_UPRIGHT_FROM = 0.55  # a narrower column's heading is turned
_TURNED_LABEL = 1.2
_LABEL_SHARE, _CELL_SHARE = 0.42, 0.3  # of the width, at most

IntervalPlace = Literal["below", "beside", None]


@dataclass(frozen=True)
class HeatCell:
    score: float
    low: float
    high: float
    is_best: bool = False
    ties_best: bool = False
    has_warning: bool = False

    @property
    def text(self) -> str:
        return f"{self.score:.1f}"

    @property
    def interval(self) -> str:
        return f"{self.low:.1f}–{self.high:.1f}"


def _draw_cell(axes: Axes, cell: HeatCell, box: Bbox, shade: float, intervals: IntervalPlace) -> None:
    """Draw one cell. The axes count inches from the top left."""
    colour = colormaps["Blues"](0.03 + 0.45 * shade)
    axes.add_patch(Rectangle((box.x0, box.y0), box.width, box.height, facecolor=colour, edgecolor="white"))
    if cell.is_best or cell.ties_best:
        inner, style = box.padded(-0.008), "-" if cell.is_best else (0, (2, 1.5))
        axes.add_patch(
            Rectangle((inner.x0, inner.y0), inner.width, inner.height, fill=False, lw=0.7, ls=style, zorder=2)
        )
    if cell.has_warning:
        corner = [(box.x1 - _CORNER, box.y0), (box.x1, box.y0), (box.x1, box.y0 + _CORNER)]
        axes.add_patch(Polygon(corner, facecolor="black", zorder=2))
    x, y = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
    write = partial(axes.text, ha="center", va="center_baseline", size=SMALL_SIZE)
    if intervals == "below":
        write(x, y - LINE_HEIGHT / 2, cell.text, size=FONT_SIZE, weight="bold" if cell.is_best else "normal")
        write(x, y + LINE_HEIGHT / 2, cell.interval)
    else:
        write(x, y, f"{cell.text} ({cell.interval})" if intervals else cell.text)


def _headings(columns: Sequence[str], cell_width: float) -> tuple[list[str], bool]:
    """Return the headings wrapped to fit their columns, and whether they have to be turned for that."""
    headings = [wrapped(column, cell_width - _PADDING, FONT_SIZE) for column in columns]
    if cell_width >= _UPRIGHT_FROM or headings == list(columns):
        return headings, False
    length, most_lines = _TURNED_LABEL, max(1, cell_width / LINE_HEIGHT)
    while max(map(line_count, headings := [wrapped(column, length, FONT_SIZE) for column in columns])) > most_lines:
        length += 0.2
    return headings, True


def heat_table(
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[int, int], HeatCell],
    width: float,
    note: str,
    scale: str,
) -> PaperFigure:
    """Draw `cells`, which is keyed by the positions of row and column. Columns that do not fit go on below."""
    rows = [wrapped(row, _LABEL_SHARE * width, FONT_SIZE) for row in rows]
    room = width - _MARGINS - max(text_width(row, FONT_SIZE) for row in rows)
    narrowest = max(text_width(cell.text, SMALL_SIZE) for cell in cells.values()) + 0.025
    panel_count = math.ceil(len(columns) / max(1, int(room / narrowest)))
    across = math.ceil(len(columns) / panel_count)
    cell_width = min(room / across, _CELL_SHARE * width)
    is_dense = len(rows) >= DENSE_FROM
    longest = max(cells.values(), key=lambda cell: len(cell.text + cell.interval))
    needed = text_width(f"{longest.text} ({longest.interval})" if is_dense else longest.interval, SMALL_SIZE) + 0.02
    intervals: IntervalPlace = None if cell_width < needed else "beside" if is_dense else "below"
    headings, is_turned = _headings(columns, cell_width)
    heading_height = max(
        text_width(text, FONT_SIZE) if is_turned else line_count(text) * LINE_HEIGHT for text in headings
    )

    least_lines = 2 if intervals == "below" else 1
    heights = [max(line_count(row), least_lines) * LINE_HEIGHT + _PADDING * (not is_dense) for row in rows]
    panels = [range(start, min(start + across, len(columns))) for start in range(0, len(columns), across)]
    filled = [sorted({row for row, column in cells if column in panel}) for panel in panels]
    panel_heights = [sum(heights[row] for row in members) for members in filled]
    total_height = sum(panel_heights) + len(panels) * (heading_height + _MARGINS)
    figure = sheet(width, total_height, f"{scale}{', with its 95% interval' if intervals else ''}. {note}")

    scores = [cell.score for cell in cells.values()]
    shade = Normalize(min(*scores, max(scores) - LEAST_RANGE), max(scores))
    all_axes = figure.subplots(len(panels), squeeze=False, height_ratios=panel_heights)[:, 0]
    for axes, panel, members, panel_height in zip(all_axes, panels, filled, panel_heights, strict=True):
        tops = dict(zip(members, itertools.accumulate((heights[row] for row in members), initial=0), strict=False))
        for (row, column), cell in cells.items():
            if column in panel:
                box = Bbox.from_bounds((column - panel.start) * cell_width, tops[row], cell_width, heights[row])
                _draw_cell(axes, cell, box, shade(cell.score), intervals)
        axes.set(xlim=(0, room), ylim=(panel_height, 0), frame_on=False)
        axes.set_yticks([tops[row] + heights[row] / 2 for row in members], [rows[row] for row in members])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        centres = [(at + 0.5) * cell_width for at in range(len(panel))]
        axes.set_xticks(centres, [headings[column] for column in panel], rotation=90 * is_turned)
    return figure
