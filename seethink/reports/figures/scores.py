"""The figures of scores: the grid, the ranking, a breakdown and the ladder."""

from seethink.analysis.explanation import explain_grid
from seethink.analysis.grid import Cell, Grid
from seethink.analysis.grid_formats import TIE_TEST
from seethink.core.errors import UserError, unknown
from seethink.reports.breakdowns import group_columns
from seethink.reports.entries import entries
from seethink.reports.figures.dot_rows import Estimate, Row, dot_rows
from seethink.reports.figures.heat_table import HeatCell, heat_table
from seethink.reports.figures.sheet import SERIES, PaperFigure, score_title
from seethink.reports.groups import group_title
from seethink.reports.item_set import benchmark_of
from seethink.runs.folder import Run

_STEP_NAMES = {"reference": "reference captions"}


def warning_mark(warnings: object) -> str:
    return " !" if warnings else ""


def warning_note(runs: list[Run], mark: str = "!") -> str:
    """Return a sentence that explains the mark of the runs with a warning, or nothing if none has one."""
    names = sorted({name.replace("_", " ") for run in runs for name in run.warnings})
    return f" {mark} Has a warning ({', '.join(names)})." if names else ""


def _estimate(cell: Cell) -> Estimate:
    return cell.score or 0, cell.ci_low or 0, cell.ci_high or 0


def _repeats_note(grid: Grid) -> str:
    return " Repeats are averaged." if any(len(cell.runs) > 1 for cell in grid.cells.values()) else ""


def grid_figure(grid: Grid, width: float, by: str | None) -> PaperFigure:
    """Draw the grid as a shaded table, with the best cell boxed and its ties dashed."""
    cells = {
        (grid.rows.index(row), grid.columns.index(column)): HeatCell(
            *_estimate(cell), cell.is_best, cell.ties_best, bool(cell.warnings)
        )
        for (row, column), cell in grid.cells.items()
    }
    note = f"Items: {grid.title}. Rows: what the reasoner was given. Columns: the reasoner. Boxed: the best."
    if any(cell.ties_best and not cell.is_best for cell in cells.values()):
        note += f" Dashed: cannot be told from it ({TIE_TEST})."
    note += _repeats_note(grid) + warning_note(grid.runs, "◥")
    return heat_table(grid.rows, grid.columns, cells, width, note, grid.scale)


def _cell_label(grid: Grid, row: str, column: str) -> str:
    runs = grid.cells[row, column].runs
    if len(runs) == 1 and runs[0].given_name:
        return runs[0].given_name
    return column if len(grid.rows) == 1 else row if len(grid.columns) == 1 else f"{row} × {column}"


def scores_figure(grid: Grid, width: float, by: str | None) -> PaperFigure:
    """Draw the grid's cells from the best down, beside the figures of the benchmark's paper."""
    ranked = sorted(grid.cells.items(), key=lambda pair: -(pair[1].score or 0))
    rows = [
        Row(_cell_label(grid, *place), [_estimate(cell)], f"{cell.score:.1f}" + warning_mark(cell.warnings))
        for place, cell in ranked
    ]
    references = benchmark_of(grid.runs[0]).reference_scores
    source = " Vertical lines: the benchmark's paper's figures, for all of its items." if references else ""
    note = f"Bars are 95% intervals. Items: {grid.title}.{source}{_repeats_note(grid)}{warning_note(grid.runs)}"
    return dot_rows(rows, width, note, references, maximum=grid.maximum)


def breakdown_figure(grid: Grid, width: float, by: str | None) -> PaperFigure:
    """Draw scores by group: as series of dots for a few runs, and as the rows of a table for more."""
    (ranked,) = entries([grid])
    groups = {group: columns for group, columns in group_columns(ranked, benchmark_of(grid.runs[0])).items() if columns}
    if not groups:
        raise UserError(f"{grid.title}: these runs have no breakdown. For a table, name columns in dataset.breakdowns.")
    by = by or next((group for group, columns in groups.items() if len(columns) > 1), next(iter(groups)))
    if by not in groups:
        raise unknown("group", by, groups, "--by")
    titles = [f"{column.title} ({next(filter(None, column.figures))['n']:,})" for column in groups[by]]
    estimates = [
        [(own["score"], own["ci_low"], own["ci_high"]) if own else None for own in column.figures]
        for column in groups[by]
    ]
    maximum = max(figures.get("maximum", 100) for column in groups[by] for figures in column.figures if figures)
    names = [entry.label + warning_mark(entry.run.warnings) for entry in ranked]
    note = f"By {group_title(by)}, with the number of items in brackets. Items: {grid.title}.{warning_note(grid.runs)}"
    if len(ranked) <= len(SERIES):
        return dot_rows(list(map(Row, titles, estimates)), width, f"Bars are 95% intervals. {note}", {}, names, maximum)
    cells = {
        (row, column): HeatCell(*estimate)
        for column, of_runs in enumerate(estimates)
        for row, estimate in enumerate(of_runs)
        if estimate
    }
    return heat_table(names, titles, cells, width, note, score_title(maximum).capitalize())


def ladder_figure(grid: Grid, width: float, by: str | None) -> PaperFigure:
    """Draw the steps that `seethink explain` finds for one reasoner, with the paired gain of each."""
    ladders = explain_grid(grid, by).ladders
    if not ladders:
        raise UserError(f"{grid.title}: these runs form no ladder. `seethink explain` says which runs it needs.")
    rows, warned = [], []
    for step in ladders[0].steps:
        name = _STEP_NAMES.get(step.name, step.name)
        if not step.runs:
            rows.append(Row(name, [None], "not run"))
            continue
        runs = [run for run in grid.runs if run.name in step.runs]
        warned += runs
        remark = f"{step.score:.1f}" + warning_mark(any(run.warnings for run in runs))
        if step.gain is not None:
            remark += f", {step.gain:+z.1f}\n[{step.gain_low:+z.1f}, {step.gain_high:+z.1f}]".replace("-", "−")
        best_of = f" (best of {step.best_of})" if step.best_of > 1 else ""
        label = f"{name}: {step.given}{best_of}" if step.name == "captions" or best_of else name
        rows.append(Row(label, [(step.score or 0, step.ci_low or 0, step.ci_high or 0)], remark))
    note = (
        f"Reasoner: {ladders[0].reasoner}. Items: {grid.title}. On the right: the score, and the paired gain "
        f"over the step before. Bars and brackets are 95% intervals.{warning_note(warned)}"
    )
    return dot_rows(rows, width, note, {}, maximum=grid.maximum)
