"""The cells of an xlsx file, as the text that its user saw."""

import datetime
import re
import warnings
import zipfile
import zlib
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, one_line, warn
from seethink.core.guesses import doubt
from seethink.files import archives

_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?(%?)")
_GROUPED_DIGITS = re.compile(r"#,##0(?:\.(0+))?(?![#0.,%])")
_FRACTION = re.compile(r"(# )?[#?]+/(\?{1,3})")
_CLOCK = re.compile(r"\[?(hh?)\]?:mm(:ss)?( AM/PM)?")
_DECORATION = re.compile(r"\[\$[^]]*\]|\\|;.*")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_AS_EXCEL_ROUNDS = Context(prec=400, rounding=ROUND_HALF_UP)


def _rounded(value: float, places: int) -> Decimal:
    return Decimal(f"{value:.15g}").quantize(Decimal(10) ** -places, context=_AS_EXCEL_ROUNDS)


def _number(value: float, style: str) -> str:
    if fixed := _FIXED_DIGITS.fullmatch(style):
        whole, places, percent = fixed.groups("")
        width = len(whole) + bool(places) + len(places)
        value *= 100 if percent else 1
        return f"{_rounded(value, len(places)) if value % 1 else value:0{width}.{len(places)}f}{percent}"
    if value % 1 and (fraction := _FRACTION.fullmatch(style)):
        near = Fraction(value).limit_denominator(10 ** len(fraction[2]) - 1)
        return f"{int(near)} {abs(near) % 1}" if fraction[1] and abs(near) > 1 and near % 1 else str(near)
    if value % 1 and (grouped := _GROUPED_DIGITS.search(style)):
        value = float(_rounded(value, len(grouped[1] or "")))
    return f"{value:.15g}"


def _time(value: datetime.time | datetime.timedelta, style: str) -> str:
    """A spreadsheet takes a typed 3:15 for a time, and shows it again without seconds."""
    if not (clock := _CLOCK.fullmatch(style)):
        return str(value)
    if isinstance(value, datetime.time):
        value = datetime.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    minutes, seconds = divmod(round(value.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    hours, half = (hours % 12 or 12, " AM" if hours < 12 else " PM") if clock[3] else (hours, "")
    return f"{hours:0{len(clock[1])}}:{minutes:02}" + f":{seconds:02}" * bool(clock[2]) + half


def _shown(value: Any, style: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, _DECORATION.sub("", style))
    if isinstance(value, datetime.time | datetime.timedelta):
        return _time(value, _DECORATION.sub("", style))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else re.sub("_x000D_\n?", "\n", str(value))  # how xlsx escapes a carriage return


def _fill_merged(rows: list[list[str]], markup: bytes) -> None:
    """A cell that is merged down several rows belongs to each of them, though only the first holds its text."""
    from openpyxl.utils import range_boundaries

    for merged in _MERGED.findall(markup):
        column, first, _, last = range_boundaries(merged.decode())
        if 0 < first <= len(rows) and column <= len(rows[first - 1]):
            for row in filter(any, rows[first:last]):
                row += [""] * (column - len(row))
                row[column - 1] = rows[first - 1][column - 1]


def _fill_formulas(rows: list[list[str]], values: Any, formulas: Any) -> list[str]:
    """pandas writes any text that begins with = as a formula, and saves no value for it."""
    filled = []
    formulas.reset_dimensions()
    for row, saved, written in zip(rows, values.iter_rows(), formulas.iter_rows(), strict=True):
        for at, (cell, formula) in enumerate(zip(saved, written, strict=True)):
            if cell.value is None and cell.data_type == "n" and isinstance(formula.value, str):
                row[at] = formula.value
                filled.append(formula.coordinate)
    return filled


def read_sheets(path: Path, where: object) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet. A formula gives the value that was saved with it."""
    import openpyxl

    sheets, dates, unsaved = {}, [], []
    try:
        archives.check_size(path)
        with path.open("rb") as file, zipfile.ZipFile(path) as parts, warnings.catch_warnings(action="ignore"):
            pictures = [name for name in parts.namelist() if name.startswith("xl/media/")]
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = []
                for cells in sheet.iter_rows():
                    rows.append([_shown(cell.value, cell.number_format or "") for cell in cells])
                    dates += [cell.coordinate for cell in cells if isinstance(cell.value, datetime.date)]
                markup = parts.read(sheet._worksheet_path)  # read-only sheets tell nothing of merged cells
                if _UNSAVED_FORMULA.search(markup):
                    unsaved += _fill_formulas(rows, sheet, openpyxl.load_workbook(file, read_only=True)[sheet.title])
                _fill_merged(rows, markup)
                sheets[sheet.title] = rows
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise UserError(f"{where}: not a readable xlsx file ({one_line(error)}). Save it again.") from error
    if pictures:
        cause = f"the {len(pictures):,} pictures pasted into it are not read"
        doubt("unread_pictures", where, f"{cause}. Save them, and give their paths.")
    if unsaved:
        doubt(
            "unread_cells",
            where,
            f"{len(unsaved):,} formulas, such as {unsaved[0]}, have no saved value and are read as text. "
            "To compute them, open the file and save it.",
        )
    if dates:
        warn(
            f"{where}: {len(dates):,} cells hold dates, such as {dates[0]}. If one was typed as 1/2, format it as text"
        )
    return sheets
