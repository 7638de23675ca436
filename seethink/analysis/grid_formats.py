"""Tables of scores for the terminal, notebooks, Markdown, CSV and LaTeX. Users' labels stay text in each of them."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tabulate import tabulate
from wcwidth import wcswidth

from seethink.analysis.grid import Cell, Grid, ScoreTable
from seethink.runs.summary import warning_lines

if TYPE_CHECKING:
    import pandas as pd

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


def printable(text: str) -> str:
    """Return the text on one line, with every character that could steer a terminal escaped."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def notebook_html(*parts: "str | pd.DataFrame") -> str:
    """Return paragraphs and DataFrames as a notebook shows them."""
    return "".join(
        f"<p>{html.escape(part)}</p>"
        if isinstance(part, str)
        else part.to_html(index=False, na_rep="", float_format="{:.1f}".format)
        for part in parts
    )


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """Return the table's lines for a terminal, with its texts printable and its columns lined up."""
    rows = [list(map(printable, line)) for line in table]
    return tabulate(rows, tablefmt="plain", disable_numparse=True).splitlines()


def csv_text(lines: Iterable[Sequence[Any]]) -> str:
    """Return the lines as CSV, in which no text can start a formula in a spreadsheet."""

    def no_formula(text: str) -> str:
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for line in lines:
        writer.writerow(no_formula(printable(cell)) if isinstance(cell, str) else cell for cell in line)
    return out.getvalue()


def _markdown(text: str) -> str:
    # An underscore inside a word, as in most models' names, is no emphasis.
    return re.sub(r"[\\`*\[\]<>|&~$#!@:]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in printable(text))


class _Notation(NamedTuple):
    """How a format escapes labels and marks scores."""

    escaped: Callable[[str], str]
    best: str  # @ stands for the score
    best_name: str  # what the legend calls that mark
    tied: str
    plus_minus: str
    percent: str = "%"


_AS_TEXT = _Notation(printable, "@*", "*", "=", "+-")
_AS_MARKDOWN = _Notation(_markdown, "**@**", "Bold", "†", "±")
_AS_LATEX = _Notation(_latex, r"\textbf{@}", "Bold", r"$^\dagger$", r"$\pm$", r"\%")


def _cell_text(cell: Cell | None, notation: _Notation) -> str:
    if cell is None:
        return "-"
    warned = " !" if cell.warnings else ""
    if cell.score is None:
        return f"no score{warned}"
    score = f"{cell.score:.1f}"
    score = notation.best.replace("@", score) if cell.is_best else score + notation.tied if cell.ties_best else score
    spread = "" if cell.spread is None else f" {notation.plus_minus}{cell.spread:.1f} ({len(cell.runs)} runs)"
    return f"{score}{spread} [{cell.ci_low:.1f}, {cell.ci_high:.1f}]{warned}"


def score_rows(table: ScoreTable, notation: _Notation = _AS_TEXT) -> list[list[str]]:
    """Return the table's texts by line, the heading first."""
    body = [
        [notation.escaped(row), *(_cell_text(table.cells.get((row, column)), notation) for column in table.columns)]
        for row in table.rows
    ]
    return [[table.corner, *map(notation.escaped, table.columns)], *body]


def legend(table: ScoreTable, notation: _Notation = _AS_TEXT) -> str:
    """Return the sentences that explain the table's scale and marks."""
    cells = table.cells.values()
    if all(cell.score is None for cell in cells):
        return "These items have no public answers, so there is no score."
    marks = f"[95% interval]. {notation.best_name}: the best. {notation.tied}: cannot be told from it ({TIE_TEST})."
    text = f"{notation.escaped(table.scale)} {marks.replace('%', notation.percent)}"
    if any(cell.spread is not None for cell in cells):
        text += f" {notation.plus_minus}: standard deviation over repeats."
    return f"{text} !: see the warning." if any(cell.warnings for cell in cells) else text


def as_text(table: ScoreTable) -> str:
    warnings = [f"! {printable(warning)}" for warning in table.warnings]
    return "\n".join([printable(table.title), *aligned(score_rows(table)), legend(table), *warnings]) + "\n"


def as_markdown(table: ScoreTable) -> str:
    heading, *rows = score_rows(table, _AS_MARKDOWN)
    body = "\n".join(f"| {' | '.join(line)} |" for line in (heading, ["---"] * len(heading), *rows))
    warnings = "\n".join(f"- {_markdown(warning)}" for warning in table.warnings)
    paragraphs = [f"**{_markdown(table.title)}**", body, legend(table, _AS_MARKDOWN), warnings]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def as_csv(*grids: Grid) -> str:
    """Return a line for each cell of the grids, with its figures unrounded."""
    lines: list[list[Any]] = [["items", "n", Grid.corner, "reasoner", *_CSV_FIGURES, "repeats", "runs", "warnings"]]
    for grid in grids:
        for place, cell in grid.cells.items():
            figures = [getattr(cell, name) for name in _CSV_FIGURES]
            names, warnings = [run.name for run in cell.runs], [*grid.notes, *warning_lines(cell.warnings)]
            lines.append([grid.title, grid.n, *place, *figures, len(names), " ".join(names), " ".join(warnings)])
    return csv_text(lines)


def _column_blocks(widths: Sequence[int]) -> list[list[int]]:
    """Split the columns into blocks that each start with the first column and fit on a line of small print."""
    blocks = [[0, 1]]
    for position in range(2, len(widths)):
        if sum(widths[column] for column in (*blocks[-1], position)) > _SMALL_PRINT_LINE:
            blocks.append([0])
        blocks[-1].append(position)
    return blocks


def as_latex(table: ScoreTable) -> str:
    """Return a table that needs no package. One too wide for a page is set in small print, in blocks of columns."""
    rows = score_rows(table, _AS_LATEX)
    widths = [max(map(wcswidth, column)) + 2 for column in zip(*score_rows(table), strict=True)]
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{_latex(table.title)}. {legend(table, _AS_LATEX)}}}"]
    lines += [r"\scriptsize"] if sum(widths) > _PRINT_LINE else []
    for columns in _column_blocks(widths):
        block, alignments = [[row[n] for n in columns] for row in rows], ["center" if n else "left" for n in columns]
        lines.append(tabulate(block, "firstrow", "latex_raw", disable_numparse=True, colalign=alignments))
        lines.append(r"\par\smallskip")
    lines += [rf"{{\scriptsize\raggedright {_latex(warning)}\par}}" for warning in table.warnings]
    return "\n".join([*lines, r"\end{table}"]) + "\n"
