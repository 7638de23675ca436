"""The cells of an xlsx file, as text."""

import datetime
import math
import re
import warnings
import zipfile
import zlib
from fractions import Fraction
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, one_line, warn
from seethink.core.guesses import doubt
from seethink.files import archives

_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?(%?)")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')


def _number(value: float, style: str) -> str:
    """Return the number as it is shown, such as 007, 1.50, 25% or 1/3. Digits that the format hides are kept."""
    if fixed := _FIXED_DIGITS.fullmatch(style):
        whole, places, percent = fixed.groups("")
        value *= 100 if percent else 1
        shown = f"{value:0{len(whole) + bool(places) + len(places)}.{len(places)}f}"
        return (shown if math.isclose(float(shown), value, rel_tol=1e-14) else f"{value:.15g}") + percent
    if "/?" in style and math.isclose(near := Fraction(value).limit_denominator(999), value, rel_tol=1e-14):
        return f"{int(near)} {abs(near) % 1}" if " " in style and abs(near) > 1 and near % 1 else str(near)
    return f"{value:.15g}"


def _time(value: datetime.time | datetime.timedelta, style: str) -> str:
    """Return the time as it is shown. A spreadsheet takes a typed 3:15 for a time, and shows it without seconds."""
    if isinstance(value, datetime.time):
        value = datetime.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    minutes, seconds = divmod(round(value.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    hours, half = (hours % 12 or 12, " AM" if hours < 12 else " PM") if "AM/PM" in style else (hours, "")
    rest = f":{seconds:02}" if seconds or "ss" in style else ""
    return f"{hours:0{2 if 'hh' in style else 1}}:{minutes:02}{rest}{half}"


def _text(value: Any, style: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, style.partition(";")[0])
    if isinstance(value, datetime.time | datetime.timedelta):
        return _time(value, style)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    # This is how xlsx escapes a carriage return.
    return "" if value is None else str(value).replace("_x000D_\n", "\n").replace("_x000D_", "\n")


def _fill_merged(rows: list[list[str]], markup: bytes) -> None:
    """Copy a cell that is merged down several rows into each of them. openpyxl's read-only mode does not list them."""
    from openpyxl.utils import range_boundaries

    for merged in _MERGED.findall(markup):
        column, first, _, last = range_boundaries(merged.decode())
        if 0 < first <= len(rows) and column <= len(rows[first - 1]):
            for row in filter(any, rows[first:last]):
                row += [""] * (column - len(row))
                row[column - 1] = rows[first - 1][column - 1]


def read_sheets(path: Path, where: object) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet. A formula gives the value that was saved with it."""
    import openpyxl

    def cells_of(title: str, data_only: bool) -> list[Any]:
        sheet = (openpyxl.load_workbook(file, read_only=True, data_only=True) if data_only else book)[title]
        sheet.reset_dimensions()  # some programs state them wrongly
        return list(sheet.iter_rows())

    sheets, dates, unsaved = {}, [], []
    try:
        archives.check_size(path)
        with path.open("rb") as file, zipfile.ZipFile(path) as parts, warnings.catch_warnings(action="ignore"):
            pictures = [name for name in parts.namelist() if name.startswith("xl/media/")]
            book = openpyxl.load_workbook(file, read_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                rows = cells_of(sheet.title, data_only=False)
                if any(cell.data_type == "f" for row in rows for cell in row):
                    # pandas writes any text that begins with = as a formula, and saves no value for it.
                    rows = [
                        [own if saved.value is None and saved.data_type == "n" else saved for own, saved in pairs]
                        for pairs in map(zip, rows, cells_of(sheet.title, data_only=True))
                    ]
                unsaved += [cell.coordinate for row in rows for cell in row if cell.data_type == "f"]
                dates += [cell.coordinate for row in rows for cell in row if isinstance(cell.value, datetime.date)]
                sheets[sheet.title] = [[_text(cell.value, cell.number_format or "") for cell in row] for row in rows]
                _fill_merged(sheets[sheet.title], parts.read(sheet._worksheet_path))
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise UserError(f"{where}: not a readable xlsx file ({one_line(error)}). Save it again.") from error
    if pictures:
        cause = f"the {len(pictures):,} pictures pasted into it are not read"
        doubt("unread_pictures", where, f"{cause}. Save them, and give their paths.")
    if unsaved:
        cause = f"{len(unsaved):,} formulas, such as {unsaved[0]}, have no saved value and are read as text"
        doubt("unread_cells", where, f"{cause}. To compute them, open the file and save it.")
    if dates:
        cause = f"{len(dates):,} cells hold dates, such as {dates[0]}"
        warn(f"{where}: {cause}. If one was typed as 1/2, format it as text")
    return sheets
