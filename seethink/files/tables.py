"""Tables of text, read row by row. Nothing is ever taken for a number or for a missing value."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from seethink.errors import UserError, one_line
from seethink.files.reading import read_text

_SEPARATORS = (",", "\t", ";")
_LONGEST_CELL = 1 << 24


def is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))


def _rows(path: Path) -> Iterator[list[str]]:
    zipped = path.suffix.lower() == ".gz"
    with gzip.open(path, "rt", encoding="utf-8-sig", newline="") if zipped else io.StringIO(read_text(path)) as file:
        separator = max(_SEPARATORS, key=file.readline().count)
        file.seek(0)
        csv.field_size_limit(_LONGEST_CELL)
        yield from csv.reader(file, delimiter=separator, strict=True)


def read_table(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its number, by lower-case column name. Empty rows are passed over."""
    header: list[str] = []
    number = 0
    try:
        for number, cells in enumerate(_rows(path), 1):
            if not any(cell.strip() for cell in cells):
                continue
            if not header:
                header = [cell.strip().lower() for cell in cells]
                if repeated := [name for name in header if name and header.count(name) > 1]:
                    raise UserError(f"{path}: the column '{repeated[0]}' stands twice. Rename one.")
            elif len(cells) != len(header):
                raise UserError(f"{path}, row {number}: {len(cells)} cells under {len(header)} columns. Mend it.")
            else:
                yield number, dict(zip(header, cells, strict=True))
    except (csv.Error, UnicodeDecodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(
            f"{path}, row {number + 1}: cannot be read ({one_line(error)}). Save it as UTF-8 CSV."
        ) from error
