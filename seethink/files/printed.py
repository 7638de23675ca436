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
_VALUE = re.compile(rf"{_QUOTED}|-?\d[\d.]*+")
_FLAT_LIST = rf"\[\s*+(?:(?:{_VALUE.pattern})\s*+(?:,\s*+|(?=[]'\"])|(?<=\s)))*+\]"  # NumPy prints no commas
_LIST = re.compile(rf"{_FLAT_LIST}|\[\s*+{_FLAT_LIST}\s*+\]")
_NUMPY_MARKS = re.compile(rf"({_QUOTED})|\barray(?=\()|,\s*+dtype=[^()]{{1,20}}(?=\))|(\}})\s++(?=\{{)")
_LONGEST_RECORD = 100_000


def listed_values(text: str) -> list[str]:
    """Return the numbers and quoted texts of a printed list, with their quotes."""
    return _VALUE.findall(text)


def as_list(cell: Any) -> list[Any] | None:
    """Return the list that the cell is, or that JSON, Python or NumPy printed into it. Any other cell gives None."""
    if isinstance(cell, list):
        return list(cell[0]) if len(cell) == 1 and isinstance(cell[0], list) else cell
    if not isinstance(cell, str) or not _LIST.fullmatch(text := cell.strip()):
        return None
    with suppress(UserError):
        return as_list(parse_json(text, "", numbers_as_text=True))
    try:
        with warnings.catch_warnings(action="ignore"):  # about a Windows path's backslashes
            return [ast.literal_eval(value) if value[0] in "'\"" else value for value in listed_values(text)]
    except (ValueError, SyntaxError) as error:
        raise UserError("a list cannot be read. Write it as JSON, with \\\\ for a backslash.") from error


def literal(text: str) -> Any:
    """Return what JSON, Python or NumPy printed, or the text itself if it is none of theirs."""
    with suppress(UserError):
        return plain_cell(parse_json(text, "", numbers_as_text=True))
    python = _NUMPY_MARKS.sub(lambda mark: mark[1] or ("}," if mark[2] else ""), text.strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(python)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    return text if isinstance(value, set) else plain_cell(value)  # a set's order would change from run to run


def as_record(cell: Any) -> Any:
    """Return the map, list of maps or tuple that a text cell holds. Any other cell stays as it is."""
    if not isinstance(cell, str) or len(cell) > _LONGEST_RECORD:
        return cell
    start = "".join(cell[:40].split()).removeprefix("[")
    return literal(cell) if start.startswith(("{'", '{"', "('", '("')) else cell
