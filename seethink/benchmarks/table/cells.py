"""A table's rows, and what their cells hold: text, lists, and pictures as paths or as content."""

import base64
import binascii
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from seethink.core.errors import UserError
from seethink.core.items import Picture
from seethink.files.digests import HashedFile
from seethink.files.pictures import SUFFIXES
from seethink.files.printed import as_list, listed_values, literal
from seethink.files.tables import Row, column_name

_PRINTED_PICTURES = tuple(
    start + text
    for start in ("", "[")
    for text in ("{'bytes':", "{'path':", '{"bytes":', '{"path":', "b'\\x89PNG", "b'\\xff\\xd8", 'b"\\x89PNG')
)
_BASE64_STARTS = ("iVBORw0K", "/9j/", "R0lGOD", "UklGR", "Qk", "SUkq", "TU0A")  # PNG, JPEG, GIF, WebP, BMP and TIFF
_BASE64 = re.compile(rf"(?:{'|'.join(_BASE64_STARTS)})[A-Za-z0-9+/\n]{{30,}}+={{0,2}}")
_PICTURE_STARTS = (*_BASE64_STARTS, "data:", "b'", 'b"', "[", "{")
_BETWEEN_PATHS = re.compile(rf"({'|'.join(SUFFIXES)}) {{0,4}}[;,|\n]\s*", re.I)
_SIGNATURES = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"BM", b"II*", b"MM\0")
_NO_PICTURE = ("", "-", "none", "null", "nan", "n/a")


def pictures_in(cell: Any) -> Iterator[str | bytes | Picture]:
    """Yield a cell's pictures: each is a path, a file's content, or the Picture that stands for such content."""
    if isinstance(cell, str) and cell.startswith(_PRINTED_PICTURES):  # as pandas writes them into a CSV file
        cell = literal(cell)
    try:
        listed = as_list(cell)
    except UserError:  # Windows paths such as C:\Users are no Python strings
        listed = [value[1:-1] for value in listed_values(cell)]
    if listed is not None:
        for entry in listed:
            yield from pictures_in(entry)
    elif isinstance(cell, dict):  # the hub's layout
        yield from pictures_in(cell.get("bytes") or cell.get("path") or "")
    elif not isinstance(cell, str):
        yield cell
    elif _BASE64.fullmatch(text := (cell.partition(",")[2] if cell.startswith("data:image/") else cell).strip()):
        try:
            yield base64.b64decode(text)
        except binascii.Error:
            yield Picture(f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.png")  # cut short, so it has no content
    else:
        paths = _BETWEEN_PATHS.sub("\\1\0", text).split("\0")
        yield from (path for path in paths if path.casefold() not in _NO_PICTURE)


def is_picture(entry: str | bytes | Picture) -> bool:
    """Return whether the entry is a picture's content, or a path that ends as a picture's does."""
    name = entry.name if isinstance(entry, Picture) else entry
    return isinstance(name, str) and name.partition("?")[0].lower().endswith(SUFFIXES)


def is_address(entry: object) -> bool:
    """Return whether the entry is a web address, which is never fetched."""
    return isinstance(entry, str) and entry.startswith(("http://", "https://"))


def _hashed(content: bytes) -> Picture:
    sha256 = hashlib.sha256(content).hexdigest()
    is_known = content.startswith(_SIGNATURES) or content[8:12] == b"WEBP"
    return Picture(f"{sha256[:16]}.{'png' if is_known else 'bin'}", sha256)


def _without_content(cell: Any) -> Any:
    """Return the cell with a Picture in place of a picture's content, so that all the rows fit in memory."""
    if isinstance(cell, list):
        return list(map(_without_content, cell))
    if isinstance(cell, str) and not (cell.startswith(_PRINTED_PICTURES) or _BASE64.search(cell, 0, 100)):
        return cell
    found = list(pictures_in(cell))
    if all(isinstance(entry, str) for entry in found):
        return (cell["path"] or "") if isinstance(cell, dict) and cell.keys() == {"bytes", "path"} else cell
    hashed = [_hashed(entry) if isinstance(entry, bytes) else entry for entry in found]
    return hashed[0] if len(hashed) == 1 else hashed


def _fields(cell: Any) -> Iterator[tuple[str, Any]]:
    """Yield the fields of a record, or the turns of a chat as `user`, `assistant`, `user_2` and so on."""
    if isinstance(cell, dict):
        yield from cell.items()
    elif cell and all(isinstance(turn, dict) and ("from" in turn or "role" in turn) for turn in cell):
        seen = Counter[str]()
        for turn in cell:
            seen[speaker := str(turn.get("from") or turn.get("role"))] += 1
            yield (
                speaker if seen[speaker] == 1 else f"{speaker}_{seen[speaker]}",
                turn.get("value", turn.get("content")),
            )


def flat_row(row: Row) -> Row:
    """Return the row without its pictures' content, and with nested fields as columns such as `metadata.task`."""
    others = [
        name for name, cell in row.items() if not isinstance(cell, str) or cell.lstrip().startswith(_PICTURE_STARTS)
    ]
    if not others:
        return row  # most rows are plain text
    cells = row | {name: _without_content(row[name]) for name in others}
    nested = [(name, cell) for name, cell in cells.items() if isinstance(cell, dict | list)]
    return cells | {f"{name}.{column_name(key)}": field or "" for name, cell in nested for key, field in _fields(cell)}


@dataclass(slots=True)
class Line:
    """One row, with the place that a message names."""

    file: HashedFile
    number: int
    cells: Row
    split: str

    @property
    def where(self) -> str:
        return f"{self.file.relative}, row {self.number}"


@dataclass(frozen=True)
class Table:
    """The rows that one spec reads. They need not all have the same columns."""

    lines: list[Line]

    @property
    def name(self) -> str:
        return self.lines[0].file.relative

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        """Each column's cells, without the empty ones."""
        columns: dict[str, list[Any]] = {}
        for line in self.lines:
            for name, cell in line.cells.items():
                filled = columns.setdefault(name, [])
                if cell.strip() if isinstance(cell, str) else cell:
                    filled.append(cell)
        return columns

    def is_field(self, column: str) -> bool:
        """Return whether the column is part of a nested record."""
        return "." in column and column.partition(".")[0] in self.columns

    def texts(self, column: str | None) -> list[str]:
        """Return the column's cells that are text and not empty."""
        return [cell.strip() for cell in self.columns.get(column or "", ()) if isinstance(cell, str)]

    def mean_length(self, column: str) -> float:
        """Return the mean length of the column's texts."""
        return sum(map(len, texts := self.texts(column))) / max(len(texts), 1)

    def holds_prose(self, column: str) -> bool:
        """Return whether the column holds words, as opposed to codes, paths or printed lists."""
        if not (texts := self.texts(column)) or texts[0][0] in "[{" or is_picture(texts[0]):
            return False
        return any(" " in text or "?" in text or not text.isascii() for text in texts)

    def holds_categories(self, column: str) -> bool:
        """Return whether the column repeats a few short terms, as one of topics does."""
        texts = self.texts(column)
        are_terms = all(len(text) <= 40 and text.count(" ") < 4 and text[-1] not in ".。?" for text in set(texts))
        return bool(texts) and are_terms and 2 * len(set(texts)) <= len(texts)
