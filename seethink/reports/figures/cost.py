"""Score against cost."""

from matplotlib.ticker import NullLocator

from seethink.analysis.grid import Grid
from seethink.core.errors import UserError, first_few, unknown
from seethink.reports.axes import short_number
from seethink.reports.costs import cost_plots
from seethink.reports.entries import entries
from seethink.reports.figures.scores import warning_mark, warning_note
from seethink.reports.figures.sheet import GREY, SERIES, SMALL_SIZE, PaperFigure, score_title, sheet

_ALL_NAMED_UP_TO = 12  # runs; beyond that, only those on the frontier are


def cost_figure(grid: Grid, width: float, by: str | None) -> PaperFigure:
    """Draw score against cost or tokens, with a numbered key of the runs below."""
    plots = {plot.unit: plot for plot in cost_plots(entries([grid])[0])}
    if not plots:
        raise UserError(f"{grid.title}: these runs record no cost and no tokens. Give runs that were not imported.")
    if by is not None and by not in plots:
        raise unknown("recorded amount", by, plots, "--by")
    plot = plots[by or next(iter(plots))]
    frontier = plot.frontier
    named = list(plot.amounts) if len(plot.amounts) <= _ALL_NAMED_UP_TO else frontier
    keys = [f"{number}  {entry.label}" + warning_mark(entry.run.warnings) for number, entry in enumerate(named, 1)]
    note = f"Bars are 95% intervals. Filled points score above every cheaper run. Items: {grid.title}."
    if plot.left_out:
        note += f" Left out, with no known {plot.unit}: {first_few(plot.left_out, separator='; ')}."
    note += warning_note([entry.run for entry in named])
    figure = sheet(width, min(3.2, 0.7 * width), *keys, note)
    axes = figure.subplots()
    colour, marker = SERIES[0]
    for entry, amount in plot.amounts.items():
        metrics = entry.run.metrics
        axes.vlines(amount, metrics["ci_low"], metrics["ci_high"], color=colour, linewidth=0.6, alpha=0.6)
        face, layer = (colour, 4) if entry in frontier else ("white", 3)
        axes.plot(amount, metrics["score"], marker, color=colour, markerfacecolor=face, zorder=layer, clip_on=False)
    amounts, scores = [plot.amounts[entry] for entry in frontier], [entry.run.metrics["score"] for entry in frontier]
    axes.step(amounts, scores, where="post", color=GREY, linestyle="--", linewidth=0.7, zorder=1)

    for group in plot.coinciding(named):
        numbers = ", ".join(str(named.index(entry) + 1) for entry in group)
        point = plot.amounts[group[0]], group[0].run.metrics["score"]
        axes.annotate(numbers, point, xytext=(3, 2), textcoords="offset points", size=SMALL_SIZE)

    axes.set(xscale="log" if plot.x.is_logarithmic else "linear", xlabel=plot.title, ylabel=score_title(grid.maximum))
    axes.set_xticks(plot.x.ticks, [short_number(tick) for tick in plot.x.ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_ylim(plot.y.ticks[0], plot.y.ticks[-1])
    axes.grid(axis="y")
    return figure
