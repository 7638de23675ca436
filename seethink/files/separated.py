"""Rows of cells under a header, as CSV, TSV and xlsx files hold them."""

import csv
import functools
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


@functools.lru_cache(maxsize=4096)  # JSON repeats its keys in every row
def column_name(written: str) -> str:
    """Return the name in one spelling: ` Image Path`, `image-path` and `IMAGE_PATH` are all `image_path`."""
    return _GAP.sub("_", written[:_LONGEST_NAME].lstrip("\ufeff").strip().strip('"').casefold())


def unquoted(cell: str) -> str:
    """Return the cell without a spreadsheet's quoting. Any other quote stays."""
    inner = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else cell


def _is_sentence_or_path(cell: str) -> bool:
    return cell.strip().lower().endswith(("?", "？", *SUFFIXES)) or cell.count(" ") > 5


def find_header(rows: Iterable[list[str]], expected: Collection[str]) -> tuple[int, int]:
    """Return the header's row number, which is 0 if there is no header, and how many `expected` names it has.

    The header is the first row that is wider than a title and has an expected name. A row of data may have such a
    word too, as an option, and is told by its question or its picture.
    """
    start = list(itertools.islice(rows, _TITLE_ROWS))
    filled = [[cell for cell in cells if cell.strip()] for cells in start]
    known = [len({*map(column_name, cells)}.intersection(expected)) for cells in filled]
    width = max(map(len, filled), default=0)
    first, *later = [at for at, cells in enumerate(filled) if 2 * len(cells) > width or known[at] > 1] or [0]
    if not width:
        return 1, 0
    candidates = [first, *(at for at in later if not any(map(_is_sentence_or_path, filled[at])))]
    at = next((at for at in candidates if known[at]), first)
    if known[at] or not expected or width < 2 or any(len(start[other]) != len(start[at]) for other in later):
        return at + 1, known[at]
    columns = zip(start[at], *(start[other] for other in later), strict=True)
    is_data = any(_is_sentence_or_path(cell) or cell in below for cell, *below in columns if cell.strip())
    return 0 if is_data else at + 1, 0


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
            header = [column_name(cell) for cell in cells]
            width = max((position for position, name in enumerate(header, 1) if name), default=0)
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


def split_cells(file: IO[str], separator: str, where: object) -> Iterator[list[str]]:
    """Yield the cells of each row.

    Many programs write tabs with no quoting. Where every line has as many tabs, a quote therefore never joins lines.
    """
    file.seek(0)
    tabs = {line.count("\t") for line in file if line.strip()} if separator == "\t" else set()
    file.seek(0)
    if len(tabs) == 1 and tabs != {0}:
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
