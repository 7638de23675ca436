"""Figures for a paper, drawn with matplotlib."""

from seethink.analysis.grid import Grid
from seethink.core.errors import UserError, announce, unknown
from seethink.reports.figures.cost import cost_figure
from seethink.reports.figures.scores import breakdown_figure, grid_figure, ladder_figure, scores_figure
from seethink.reports.figures.sheet import COLUMN, PAGE, PAGE_HEIGHT, PaperFigure, paper_style

_DRAWERS = {
    "grid": grid_figure,
    "scores": scores_figure,
    "breakdown": breakdown_figure,
    "ladder": ladder_figure,
    "cost": cost_figure,
}
_NARROWEST, _WIDEST = 2, 30  # inches


def check_options(name: str, by: str | None, width: float | None) -> None:
    """Raise UserError for an unknown figure, or for options that it cannot take."""
    if name not in _DRAWERS:
        raise unknown("figure", name, _DRAWERS)
    if by is not None and name in ("grid", "scores"):
        raise UserError(f"the {name} figure takes no --by. It is for the figures breakdown, ladder and cost.")
    if width is not None and not _NARROWEST <= width <= _WIDEST:
        raise UserError(f"--width is {width:g}. Give inches, from {_NARROWEST} to {_WIDEST}; a column has {COLUMN}.")


def _words(grid: Grid) -> list[str]:
    """Return every label that a figure of these runs could show."""
    groups = [(key, *scores) for run in grid.runs for key, scores in run.metrics.items() if key.startswith("by_")]
    return [grid.title, *grid.rows, *grid.columns, *(run.name for run in grid.runs), *map("".join, groups)]


def draw(grid: Grid, name: str, by: str | None = None, width: float | None = None) -> PaperFigure:
    """Draw a figure as wide as a column, or as wide as a page if it would otherwise be taller than one."""
    if not grid.runs[0].is_scored:
        raise UserError(f"{grid.title}: these items have no public answers, so there is no score to draw.")
    with paper_style(_words(grid)):
        figure = _DRAWERS[name](grid, width or COLUMN, by)
        if width is None and figure.get_figheight() > PAGE_HEIGHT:
            figure = _DRAWERS[name](grid, PAGE, by)
    if (height := figure.get_figheight()) > PAGE_HEIGHT:
        announce(f"the figure is {height:.0f} inches tall, more than a page. Name fewer runs, or raise --width.")
    return figure
