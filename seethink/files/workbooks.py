"""The cells of an xlsx file, as the text that its user saw."""

import datetime
import re
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

from seethink.errors import UserError, one_line, warn
from seethink.files import archives

_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?(%?)")


def _shown(value: Any, style: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if fixed := _FIXED_DIGITS.fullmatch(style):
            whole, places, percent = fixed.groups("")
            width = len(whole) + bool(places) + len(places)
            return f"{value * (100 if percent else 1):0{width}.{len(places)}f}{percent}"
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def read_sheets(path: Path, where: object) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet. A formula gives the value that was saved with it."""
    import openpyxl

    sheets, dates = {}, []
    try:
        archives.check_size(path)
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = []
                for cells in sheet.iter_rows():
                    rows.append([_shown(cell.value, cell.number_format or "") for cell in cells])
                    dates += [cell.coordinate for cell in cells if isinstance(cell.value, datetime.date)]
                sheets[sheet.title] = rows
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise UserError(f"{where}: not a readable xlsx file ({one_line(error)}). Save it again.") from error
    if dates:
        warn(
            f"{where}: {len(dates):,} cells hold dates, such as {dates[0]}. If one was typed as 1/2, format it as text"
        )
    return sheets
