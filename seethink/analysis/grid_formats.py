"""Tables of scores for the terminal, notebooks, Markdown, CSV and LaTeX. Users' labels stay text in each of them."""

import csv
import html
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from seethink.analysis.grid import Cell, Grid
from seethink.runs.summary import warning_lines

if TYPE_CHECKING:
    import pandas as pd

_CORNER = "given"
TIE_TEST = "paired, 95% model confidence set"
_CSV_FIGURES = ("score", "ci_low", "ci_high", "spread", "is_best", "ties_best")
_PRINT_LINE, _SMALL_PRINT_LINE = 66, 84  # characters, in the class `article`
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\ they would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


class ScoreTable(Protocol):
    """A grid or a leaderboard."""

    @property
    def title(self) -> str: ...
    @property
    def scale(self) -> str: ...
    @property
    def rows(self) -> Sequence[str]: ...
    @property
    def columns(self) -> Sequence[str]: ...
    @property
    def cells(self) -> Mapping[tuple[str, str], Cell]: ...
    @property
    def warnings(self) -> Sequence[str]: ...


def printable(text: str) -> str:
    """Return the text on one line, with every character that could steer a terminal escaped."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") - bool(unicodedata.combining(char)) for char in text)


def notebook_html(*parts: "str | pd.DataFrame") -> str:
    """Return paragraphs and DataFrames as a notebook shows them."""
    return "".join(
        f"<p>{html.escape(part)}</p>"
        if isinstance(part, str)
        else part.to_html(index=False, na_rep="", float_format="{:.1f}".format)
        for part in parts
    )


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """Return the table's lines, with its columns padded to line up in a terminal."""
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join(text + " " * (width - _width(text)) for text, width in zip(line, widths, strict=True)).rstrip()
        for line in table
    ]


def cell_text(cell: Cell | None, best: str = "@*", tied: str = "@=", plus_minus: str = "+-") -> str:
    """Return a cell's score with its marks and interval. In `best` and `tied`, @ stands for the score."""
    if cell is None:
        return "-"
    if cell.score is None:
        return "no score" + " !" * bool(cell.warnings)
    score = (best if cell.is_best else tied if cell.ties_best else "@").replace("@", f"{cell.score:.1f}")
    spread = "" if cell.spread is None else f" {plus_minus}{cell.spread:.1f} ({len(cell.runs)} runs)"
    return f"{score}{spread} [{cell.ci_low:.1f}, {cell.ci_high:.1f}]" + " !" * bool(cell.warnings)


def _table(grid: ScoreTable, escaped: Callable[[str], str], best: str, tied: str, plus_minus: str) -> list[list[str]]:
    """Return the table's texts by line."""
    body = [
        [escaped(row), *(cell_text(grid.cells.get((row, column)), best, tied, plus_minus) for column in grid.columns)]
        for row in grid.rows
    ]
    return [[_CORNER if isinstance(grid, Grid) else "model", *map(escaped, grid.columns)], *body]


def legend(
    grid: ScoreTable,
    best: str = "*",
    tied: str = "=",
    plus_minus: str = "+-",
    escaped: Callable[[str], str] = printable,
) -> str:
    cells = grid.cells.values()
    if all(cell.score is None for cell in cells):
        return "These items have no public answers, so there is no score."
    text = f"{escaped(grid.scale)} [95% interval]. {best}: the best. {tied}: cannot be told from it ({TIE_TEST})."
    if any(cell.spread is not None for cell in cells):
        text += f" {plus_minus}: standard deviation over repeats."
    return text + " !: see the warning." * any(cell.warnings for cell in cells)


def as_text(grid: ScoreTable) -> str:
    table = aligned(_table(grid, printable, "@*", "@=", "+-"))
    warnings = [f"! {printable(warning)}" for warning in grid.warnings]
    return "\n".join([printable(grid.title), *table, legend(grid), *warnings]) + "\n"


def _markdown(text: str) -> str:
    # An underscore inside a word, as in most models' names, is no emphasis.
    return re.sub(r"[\\`*\[\]<>|&~$#!@:]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])", r"\\\g<0>", printable(text))


def as_markdown(grid: ScoreTable) -> str:
    head, *body = _table(grid, _markdown, "**@**", "@†", "±")
    lines = [f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *body)]
    notes = [
        legend(grid, "Bold", "†", "±", _markdown),
        *[""] * bool(grid.warnings),
        *(f"- {_markdown(warning)}" for warning in grid.warnings),
    ]
    return "\n".join([f"**{_markdown(grid.title)}**", "", *lines, "", *notes]) + "\n"


def _no_formula(text: str) -> str:
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(lines: Iterable[Sequence[Any]]) -> str:
    """Return the lines as CSV, in which no text can start a formula in a spreadsheet."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_no_formula(cell) if isinstance(cell, str) else cell for cell in line] for line in lines)
    return out.getvalue()


def as_csv(*grids: Grid) -> str:
    """Return a line for each cell of the grids, with its figures unrounded."""
    lines: list[list[Any]] = [["items", "n", _CORNER, "reasoner", *_CSV_FIGURES, "repeats", "runs", "warnings"]]
    for grid in grids:
        for place, cell in grid.cells.items():
            figures = [getattr(cell, name) for name in _CSV_FIGURES]
            names, warnings = [run.name for run in cell.runs], [*grid.notes, *warning_lines(cell.warnings)]
            lines.append([grid.title, grid.n, *place, *figures, len(names), " ".join(names), " ".join(warnings)])
    return csv_text(lines)


def _latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in printable(text))


def _column_blocks(widths: Sequence[int]) -> list[list[int]]:
    """Split the columns into blocks that each fit beside the first column on a line of small print."""
    blocks = [[1]]
    for position in range(2, len(widths)):
        if sum(widths[column] for column in (0, *blocks[-1], position)) > _SMALL_PRINT_LINE:
            blocks.append([])
        blocks[-1].append(position)
    return blocks


def _tabular(table: Sequence[Sequence[str]], columns: Sequence[int]) -> list[str]:
    head, *body = (" & ".join(line[column] for column in (0, *columns)) + r" \\" for line in table)
    rules = (r"\hline", head, r"\hline", *body, r"\hline")
    return [rf"\begin{{tabular}}{{l{'c' * len(columns)}}}", *rules, r"\end{tabular}\par\smallskip"]


def as_latex(grid: ScoreTable) -> str:
    """Return a table that needs no package. One too wide for a page is set in small print, in blocks of columns."""
    table = _table(grid, _latex, r"\textbf{@}", r"@$^\dagger$", r"$\pm$")
    widths = [max(map(_width, column)) + 2 for column in zip(*_table(grid, str, "@", "@=", "+"), strict=True)]
    caption = legend(grid, "Bold", r"$\dagger$", r"$\pm$", _latex).replace("95%", r"95\%")
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_latex(grid.title)}. {caption}}}",
        *[r"\scriptsize"] * (sum(widths) > _PRINT_LINE),
        *(line for columns in _column_blocks(widths) for line in _tabular(table, columns)),
        *(rf"{{\scriptsize\raggedright {_latex(warning)}\par}}" for warning in grid.warnings),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
