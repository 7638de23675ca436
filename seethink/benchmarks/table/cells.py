"""What a table's cells hold: text, lists, and pictures as paths or as content."""

import base64
import binascii
import hashlib
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from seethink.core.errors import UserError
from seethink.core.items import Picture
from seethink.files.pictures import SUFFIXES
from seethink.files.printed import VALUE, as_list, literal
from seethink.files.tables import Row, column_name

_PRINTED_PICTURE = re.compile(r"""\[?(?:\{['"](?:bytes|path)['"]:|b['"](?:\\x89PNG|\\xff\\xd8))""")
_DATA_URL = re.compile(r"\Adata:image/\w{1,10};base64,")
# How PNG, JPEG, GIF, WebP, BMP and TIFF begin in base64.
_BASE64 = re.compile(r"(?:iVBORw0K|/9j/|R0lGOD|UklGR|Qk|SUkq|TU0A)[A-Za-z0-9+/\n]{30,}+={0,2}")
_BETWEEN_PATHS = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES))}) {{0,4}}[;,|\n]\s*", re.I)
_SIGNATURES = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"BM", b"II*", b"MM\0")
_NO_PICTURE = ("", "-", "none", "null", "nan", "n/a")
_SHORTEST_PICTURE = 32


def _unprinted(cell: Any) -> Any:
    """pandas writes a picture's bytes into a CSV file as Python prints them."""
    return literal(cell) if isinstance(cell, str) and _PRINTED_PICTURE.match(cell) else cell


def as_text(cell: Any, column: str, where: str) -> str:
    if not isinstance(cell, str):
        raise UserError(f"{where}: '{column}' holds a {type(cell).__name__.lower()}. Give it as text.")
    return cell.strip()


def pictures_in(cell: Any) -> Iterator[str | bytes | Picture]:
    """Reads a cell as pictures: each is a path, a file's content, or the Picture that stands for such content."""
    cell = _unprinted(cell)
    try:
        listed = as_list(cell, "")
    except UserError:  # Windows paths such as C:\Users are no Python strings
        listed = [value[1:-1] for value in re.findall(VALUE, cell)]
    if listed is not None:
        for entry in listed:
            yield from pictures_in(entry)
    elif isinstance(cell, dict):  # the hub's layout
        yield from pictures_in(cell.get("bytes") or cell.get("path") or "")
    elif not isinstance(cell, str):
        yield cell
    elif _BASE64.fullmatch(text := _DATA_URL.sub("", cell.strip())):
        try:
            yield base64.b64decode(text)
        except binascii.Error:
            yield Picture(f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.png")  # cut short, so it has no content
    else:
        paths = _BETWEEN_PATHS.sub("\\1\0", text).split("\0")
        yield from (path for path in paths if path.casefold() not in _NO_PICTURE)


def is_picture(entry: str | bytes | Picture) -> bool:
    name = entry.name if isinstance(entry, Picture) else entry
    return isinstance(name, str) and name.partition("?")[0].lower().endswith(SUFFIXES)


def is_address(entry: object) -> bool:
    return isinstance(entry, str) and entry.startswith(("http://", "https://"))


def _hashed(content: bytes) -> Picture:
    sha256 = hashlib.sha256(content).hexdigest()
    is_known = content.startswith(_SIGNATURES) or content[8:12] == b"WEBP"
    return Picture(f"{sha256[:16]}.{'png' if is_known else 'bin'}", sha256)


def _light(cell: Any) -> Any:
    """The cell with a Picture in place of a picture's content, so that all the rows fit in memory."""
    cell = _unprinted(cell)
    if isinstance(cell, list):
        return list(map(_light, cell))
    if isinstance(cell, str) and (len(cell) < _SHORTEST_PICTURE or not _BASE64.search(cell, 0, 100)):
        return cell
    found = list(pictures_in(cell))
    if all(isinstance(entry, str) for entry in found):
        return (cell["path"] or "") if isinstance(cell, dict) and cell.keys() == {"bytes", "path"} else cell
    light = [_hashed(entry) if isinstance(entry, bytes) else entry for entry in found]
    return light[0] if len(light) == 1 else light


def light_row(row: Row) -> Row:
    """The fields of a nested record, such as `metadata`, also become columns: `metadata.task`."""
    cells = {name: _light(cell) for name, cell in row.items()}
    records = ((name, cell) for name, cell in cells.items() if isinstance(cell, dict))
    return cells | {f"{name}.{column_name(key)}": field for name, cell in records for key, field in cell.items()}


@dataclass(frozen=True)
class Table:
    name: str
    rows: Mapping[int, Row]  # by row number; lines of JSON need not all have the same keys

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        """Each column's cells, without the empty ones."""
        columns: dict[str, list[Any]] = {}
        for row in self.rows.values():
            for name, cell in row.items():
                filled = columns.setdefault(name, [])
                if cell.strip() if isinstance(cell, str) else cell:
                    filled.append(cell)
        return columns

    def emptied(self, markers: Collection[str]) -> "Table":
        """With no text in the cells that hold one of the markers."""
        rows = {
            number: {
                name: "" if isinstance(cell, str) and cell.strip() in markers else cell for name, cell in row.items()
            }
            for number, row in self.rows.items()
        }
        return Table(self.name, rows)

    def merged(self, synonyms: Collection[str]) -> "Table":
        """Where lines of JSON call one column by several names, with the first of them on every line."""
        present = [name for name in synonyms if name in self.columns]
        if len(present) < 2 or any(sum(name in row for name in present) > 1 for row in self.rows.values()):
            return self
        rows = {
            number: {present[0] if name in present else name: cell for name, cell in row.items()}
            for number, row in self.rows.items()
        }
        return Table(self.name, rows)

    def is_field(self, column: str) -> bool:
        """Whether the column is part of a nested record."""
        return "." in column and column.partition(".")[0] in self.columns

    def texts(self, column: str) -> list[str]:
        return [cell.strip() for cell in self.columns[column] if isinstance(cell, str)]
