"""Lists and records that a CSV or xlsx cell holds as text, the way JSON, Python or NumPy printed them."""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any

from seethink.core.errors import UserError
from seethink.files.json_yaml import parse_json
from seethink.files.tables import plain_cell

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
VALUE = rf"{_QUOTED}|-?\d[\d.]*+"
_FLAT_LIST = rf"\[\s*+(?:(?:{VALUE})\s*+(?:,\s*+|(?=[]'\"])|(?<=\s)))*+\]"  # NumPy prints no commas
_LIST = re.compile(rf"{_FLAT_LIST}|\[\s*+{_FLAT_LIST}\s*+\]")
_RECORD = re.compile(r"""\s*+(?:\[\s*+)?[{(]\s*+['"]""")
_NUMPY_MARKS = re.compile(rf"({_QUOTED})|\barray(?=\()|,\s*+dtype=[^()]{{1,20}}(?=\))|(\}})\s++(?=\{{)")
_LONGEST_RECORD = 100_000


def as_list(cell: Any, where: str) -> list[Any] | None:
    """A list, or the text that JSON, Python or NumPy writes for one. None for any other cell."""
    if isinstance(cell, list):
        return list(cell[0]) if len(cell) == 1 and isinstance(cell[0], list) else cell
    if not isinstance(cell, str) or not _LIST.fullmatch(text := cell.strip()):
        return None
    try:
        return as_list(parse_json(text, where, numbers_as_text=True), where)
    except UserError:
        try:
            with warnings.catch_warnings(action="ignore"):  # about a Windows path's backslashes
                return [ast.literal_eval(value) if value[0] in "'\"" else value for value in re.findall(VALUE, text)]
        except (ValueError, SyntaxError) as error:
            raise UserError(f"{where}: a list cannot be read. Write it as JSON, with \\\\ for a backslash.") from error


def literal(text: str) -> Any:
    """What JSON, Python or NumPy has printed, or the text itself if it is none of theirs."""
    with suppress(UserError):
        return plain_cell(parse_json(text, "", numbers_as_text=True))
    python = _NUMPY_MARKS.sub(lambda mark: mark[1] or ("}," if mark[2] else ""), text.strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            return plain_cell(ast.literal_eval(python))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def as_record(cell: Any) -> Any:
    """A map, a list of maps or a tuple that a CSV file holds as text. Any other cell stays as it is."""
    is_printed = isinstance(cell, str) and len(cell) < _LONGEST_RECORD and _RECORD.match(cell)
    return literal(cell) if is_printed else cell
