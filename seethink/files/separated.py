"""Rows of cells under a header, as CSV, TSV and xlsx files hold them."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from seethink.core import limits
from seethink.core.errors import UserError, one_line
from seethink.core.guesses import record
from seethink.files.pictures import SUFFIXES

_SEPARATORS = (",", "\t", ";", "|")
_GAP = re.compile(r"[\s_-]+")
_TITLE_ROWS = 20
_LONGEST_NAME = 200


def column_name(written: str) -> str:
    """Return the name in one spelling: ` Image Path`, `image-path` and `IMAGE_PATH` are all `image_path`."""
    return _GAP.sub("_", written[:_LONGEST_NAME].lstrip("\ufeff").strip().strip('"').casefold())


def unquoted(cell: str) -> str:
    """Return the cell without a spreadsheet's quoting. Any other quote stays."""
    inner = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else cell


def _width(cells: list[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _is_header_of(block: list[list[str]], known: int) -> bool:
    """Return whether the first row is plainly the header of the others. `known` counts its expected names."""
    header, *rows = block
    width, named = _width(header), sum(bool(cell.strip()) for cell in header)
    if known > 1:
        return 2 * named > max(width, _width(rows[-1]))
    # With so little to go on, it must be full (but for the index that pandas writes) and as wide as the rows.
    if width < max(2, _width(rows[-1])) or named < width - 1 or not all(map(_width, rows)):
        return False
    return width > 4 or (width > 2) + known + (len(rows) > 1) > 1


def _is_data(first: list[str], others: list[list[str]]) -> bool:
    """Return whether a first row that has no expected name is a row like the others, and so no header."""
    rows = [row for row in others if any(row)]
    if _width(first) < 2 or any(len(row) != len(first) for row in rows):
        return False
    return any(
        cell.strip().lower().endswith(("?", "？", *SUFFIXES)) or cell.count(" ") > 5 or cell in below
        for cell, *below in zip(first, *rows, strict=True)
        if cell.strip()
    )


def find_header(rows: Iterable[list[str]], expected: Collection[str]) -> tuple[int, int]:
    """Return the header's row number, which is 0 if there is no header, and how many `expected` names it has.

    A row with more expected names replaces an earlier one only if that could be a title. Otherwise it is a row of
    data, such as a question whose options are `prompt` and `label`.
    """
    start = list(itertools.islice(rows, _TITLE_ROWS))
    most_known, most_names, at = 0, 0, 0
    for index, cells in enumerate(start):
        names = {column_name(cell) for cell in cells if cell.strip()}
        known = len(names.intersection(expected))
        is_better = known > most_known or (known == most_known > 0 and len(names) > 2 * most_names)
        if (names and not most_names) or (is_better and not _is_header_of(start[at : index + 1], most_known)):
            most_known, most_names, at = known, len(names), index
    is_absent = expected and most_names and not most_known and _is_data(start[at], start[at + 1 :])
    return 0 if is_absent else at + 1, most_known


def under_header(
    rows: Iterable[list[str]], header_row: int, where: object, pad: bool = False
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's number and its cells by column. With `header_row` 0 the columns are `column_1` and so on."""
    if header_row != 1:
        record(f"header of {Path(str(where)).name}", f"row {header_row}" if header_row else "none")
    header: list[str] = []
    for number, cells in enumerate(rows, 1):
        if len(cells) > limits.COLUMNS:
            raise UserError(f"{where}: a row has more than the limit of {limits.COLUMNS:,} cells. Check its separator.")
        if number == header_row:
            header, width = [column_name(cell) for cell in cells], _width(cells)
            if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
                raise UserError(f"{where}, row {number}: duplicate column '{repeated[0]}'. Rename one.")
        if number <= header_row or not any(map(str.strip, cells)):
            continue
        if not header:
            header, width = [f"column_{position + 1}" for position in range(len(cells))], len(cells)
        if len(cells) > 1 and column_name(cells[0]) in header:  # joined files repeat their header
            if (names := [column_name(cell) for cell in cells]) == header:
                continue
            if sorted(names) == sorted(header):
                raise UserError(f"{where}, row {number}: a second header, in another order. Split the file there.")
        if not pad and (len(cells) < width or any(map(str.strip, cells[width:]))):
            raise UserError(
                f"{where}, row {number}: {len(cells)} cells under {width} columns. "
                "Put quotes around a cell that holds the separator, or fix the row."
            )
        yield number, {name: cell for name, cell in itertools.zip_longest(header, cells, fillvalue="") if name}


def _has_one_row_a_line(file: IO[str]) -> bool:
    file.seek(0)
    tabs = {line.count("\t") for line in file if line.strip()}
    return len(tabs) == 1 and tabs != {0}


def split_cells(file: IO[str], separator: str, where: object) -> Iterator[list[str]]:
    """Yield the cells of each row.

    Many programs write tabs with no quoting. Where every line has as many tabs, a quote therefore never joins lines.
    """
    by_line = separator == "\t" and _has_one_row_a_line(file)
    file.seek(0)
    if by_line:
        yield from ([unquoted(cell.lstrip(" ")) for cell in line.rstrip("\n").split("\t")] for line in file)
        return
    csv.field_size_limit(limits.CELL_CHARACTERS)
    count = 0
    try:
        for cells in csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True):
            count += 1
            yield cells
    except csv.Error as error:
        raise UserError(f"{where}, row {count + 1}: cannot be read ({one_line(error)}). Check its quotes.") from error


def find_separator(file: IO[str], expected: Collection[str]) -> str:
    """Return the separator that gives the header the most expected names, or else the rows one width."""

    def fit(separator: str) -> tuple[int, bool, bool, int]:
        file.seek(0)
        csv.field_size_limit(limits.CELL_CHARACTERS)
        start: list[list[str]] = []
        with suppress(csv.Error):
            start.extend(itertools.islice(csv.reader(file, delimiter=separator, skipinitialspace=True), _TITLE_ROWS))
        header_row, known = find_header(start, expected)
        widths = [len(cells) for cells in start[max(header_row - 1, 0) :] if any(cells)] or [0]
        is_even = len(set(widths)) == 1 < widths[0]
        return known, is_even, is_even and separator == "\t", widths[0]  # prose holds commas, and no tabs

    return max(_SEPARATORS, key=fit)
