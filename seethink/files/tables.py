"""Tables, read row by row: CSV, TSV, xlsx, JSON Lines, JSON lists and parquet. No text is taken for a number or a gap.

pandas reads the separated ones. For the others it would change cells, so the readers beneath it are used: `read_json`
turns 1.50 into 1.5, `read_excel` a shown 007 into 7, and `read_parquet` holds every picture in memory at once.
"""

import csv
import gzip
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.core import limits
from seethink.core.errors import UserError, one_line, unknown
from seethink.core.guesses import record, settle
from seethink.files.decoding import open_text, read_text
from seethink.files.json_yaml import parse_json
from seethink.files.workbooks import read_sheets

Row = dict[str, Any]  # a cell is text, except that JSON Lines and parquet can hold lists, maps and bytes
Rows = Iterator[tuple[int, Row]]

_SEPARATORS = (",", "\t", ";", "|")
_TITLE_ROWS = 20
_TITLE_CHARACTERS = 20_000
_CHUNK_ROWS = 1000
_JSON_LIST = re.compile(rb"[^{\[\w]*+\[\s*+\{")
_JSON_LINES = re.compile(rb"[^{\[\w]*+\{[^\r\n]*+(?<=\})\s++\{")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _json_layout(path: Path) -> str | None:
    """Whether the file holds a list of objects or one a line. Programs write either under either suffix."""
    with suppress(OSError, EOFError), gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        start = (file.readline(limits.CELL_CHARACTERS) + file.read(1024)).replace(b"\0", b"")  # UTF-16 has those
        return "list" if _JSON_LIST.match(start) else "lines" if _JSON_LINES.match(start) else None
    return None


def is_table(path: Path) -> bool:
    if _suffix(path) == ".json":
        return _json_layout(path) is not None
    is_lock_file = path.name.startswith("~$")  # Excel keeps one beside an open workbook
    return _suffix(path) in (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".parquet") and not is_lock_file


def column_name(written: str) -> str:
    """` Image Path`, `image-path` and `IMAGE_PATH` are one name."""
    return re.sub(r"[\s_-]+", "_", written.strip().strip('"').casefold())


def _width(cells: list[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _header_at(rows: Iterable[list[str]], expected: Collection[str]) -> tuple[tuple[int, int], int]:
    """How well the likeliest header fits, and where it stands.

    A row with more expected names replaces an earlier one only if that could be a title. Otherwise it is a row of
    data, such as a question whose options are `prompt` and `label`.
    """
    start = list(itertools.islice(rows, _TITLE_ROWS))
    best, at = (0, 0), 0
    for index, cells in enumerate(start):
        names = {column_name(cell) for cell in cells if cell.strip()}
        known = len(names.intersection(expected))
        is_better = known > best[0] or (known == best[0] > 0 and len(names) > 2 * best[1])
        if (names and not best[1]) or (is_better and not _heads(start[at : index + 1], best[0])):
            best, at = (known, len(names)), index
    return best, at


def _heads(block: list[list[str]], known: int) -> bool:
    """Whether the first row is plainly the header of the others. `known` counts its expected names."""
    header, *rows = block
    width, named = _width(header), sum(bool(cell.strip()) for cell in header)
    if known > 1:
        return 2 * named > max(width, _width(rows[-1]))
    # With so little to go on, it must be full (but for the index that pandas writes) and as wide as the rows.
    if width < max(2, _width(rows[-1])) or named < width - 1 or not all(map(_width, rows)):
        return False
    return width > 4 or (width > 2) + known + (len(rows) > 1) > 1


def _repeats(cells: list[str], header: list[str], place: str) -> bool:
    """Whether a row is the header again, as where files were joined. It may have kept its byte-order mark."""
    if len(cells) < 2 or column_name(cells[0][:_TITLE_CHARACTERS].lstrip("\ufeff")) not in header:
        return False
    names = [column_name(cell.lstrip("\ufeff")) for cell in cells]
    if names != header and sorted(names) == sorted(header):
        raise UserError(f"{place}: a second header, with the columns in another order. Give each part as its own file.")
    return names == header


def _under_header(rows: Iterable[list[str]], at: int, where: object, pad: bool = False) -> Rows:
    header: list[str] = []
    for number, cells in enumerate(rows, 1):
        if number == at + 1:
            written, header, width = cells, [column_name(cell) for cell in cells], _width(cells)
            if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
                raise UserError(f"{where}, row {number}: duplicate column '{repeated[0]}'. Rename one.")
            if at:
                record(f"header of {Path(str(where)).name}", f"row {number}")
        elif header and any(cell.strip() for cell in cells) and cells != written:
            if _repeats(cells, header, f"{where}, row {number}"):
                continue
            if not pad and (len(cells) < width or any(cell.strip() for cell in cells[width:])):
                raise UserError(
                    f"{where}, row {number}: {len(cells)} cells under {width} columns. "
                    "Put quotes around a cell that holds the separator, or fix the row."
                )
            yield number, {name: cell for name, cell in itertools.zip_longest(header, cells, fillvalue="") if name}


def _widest_row(path: Path, separator: str, where: object) -> int:
    """For a file that pandas refused, since it does not say in which row a quote was left open."""
    widths: list[int] = []
    try:
        with open_text(path, str(where)) as file:
            widths.extend(map(len, csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error as error:
        place = f"{where}, row {len(widths) + 1}"
        raise UserError(f"{place}: cannot be read ({one_line(error)}). Check its quotes.") from error
    return max(widths)


def _cells(path: Path, separator: str, width: int, where: object) -> Iterator[list[str]]:
    """With the Python engine, since the C engine fills up a row that was cut short and drops stray quotes."""
    import pandas as pd

    if width > limits.COLUMNS:
        raise UserError(f"{where}: a row has more than the limit of {limits.COLUMNS:,} cells. Check its separators.")
    count = 0
    try:
        with open_text(path, str(where)) as file:
            for chunk in pd.read_csv(
                file,
                sep=separator,
                names=range(width),
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                engine="python",
                chunksize=_CHUNK_ROWS,
            ):
                # A short row ends in None.
                yield from (row[: row.index(None)] if row[-1] is None else row for row in chunk.to_numpy().tolist())
                count += len(chunk)
    except (pd.errors.ParserError, csv.Error) as error:
        if (widest := _widest_row(path, separator, where)) <= width:
            raise UserError(f"{where}: cannot be read ({one_line(error)}). Save it again.") from error
        yield from itertools.islice(_cells(path, separator, widest, where), count, None)


def _separated(path: Path, expected: Collection[str], where: object) -> Rows:
    csv.field_size_limit(limits.CELL_CHARACTERS)
    with open_text(path, str(where)) as file:
        lines = io.StringIO(file.read(_TITLE_CHARACTERS) + file.readline()).readlines()
    starts = {mark: list(csv.reader(lines, delimiter=mark, skipinitialspace=True)) for mark in _SEPARATORS}
    fits = {mark: _header_at(rows, expected) for mark, rows in starts.items()}
    separator = max(fits, key=lambda mark: fits[mark][0])
    (_, names), at = fits[separator]
    if names:
        yield from _under_header(_cells(path, separator, max(map(len, starts[separator])), where), at, where)


def _workbook(path: Path, expected: Collection[str], where: object, sheet: str | None) -> Rows:
    sheets = read_sheets(path, where)
    if sheet is not None and sheet not in sheets:
        raise unknown("sheet", sheet, sheets, str(where))
    fits = {name: _header_at(rows, expected) for name, rows in sheets.items() if sheet in (None, name) and any(rows)}
    most = max((known for (known, _), _ in fits.values()), default=0)
    chosen = [name for name, ((known, _), _) in fits.items() if known == most or known > 1]
    if len(chosen) > 1:
        raise UserError(
            f"{where}: several sheets could be the table ({', '.join(chosen)}). "
            "Save one as a file of its own or, for a dataset, name it as dataset.sheet."
        )
    for name in chosen:
        if len(fits) > 1:
            record(f"sheet of {Path(str(where)).name}", name)
        yield from _under_header(sheets[name], fits[name][1], where, pad=True)


def plain_cell(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [plain_cell(inner) for inner in value]
    if isinstance(value, dict):
        return {key: plain_cell(inner) for key, inner in value.items()}
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"  # pandas writes a gap as NaN, and then 7 as 7.0
    return "" if value is None else value if isinstance(value, bytes) else str(value)


def _row(fields: Any, where: str) -> Row:
    if not isinstance(fields, dict):
        raise UserError(f'{where}: expected one object, as in {{"question": "..."}}.')
    row = {column_name(key): plain_cell(value) for key, value in fields.items()}
    if len(row) < len(fields):
        raise UserError(f"{where}: two keys differ only in their case or spacing. Rename one.")
    return row


def _json_lines(path: Path, where: object) -> Rows:
    with open_text(path, str(where)) as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                place = f"{where}, row {number}"
                yield number, _row(parse_json(line, place, numbers_as_text=True), place)


def _json_list(path: Path, where: object) -> list[Any]:
    return list(parse_json(read_text(path, str(where)), where, numbers_as_text=True))


def _known(fields: Iterable[str], expected: Collection[str]) -> int:
    return sum(column_name(name) in expected for name in fields)


def records_in_object(path: Path, expected: Collection[str], where: object) -> list[Any]:
    """The rows of a JSON file that is one object: pandas' columns, a list under some key, or records by id."""
    if _suffix(path) != ".json" or is_table(path):
        return []
    content = parse_json(read_text(path, str(where)), where, numbers_as_text=True)
    if not isinstance(content, dict) or not content:
        return []
    if isinstance(names := content.get("columns"), list) and isinstance(data := content.get("data"), list):
        fits = all(isinstance(cells, list) and len(cells) == len(names) for cells in data)
        return [dict(zip(map(str, names), cells, strict=True)) for cells in data] if fits else []
    if all(isinstance(value, dict) for value in content.values()):
        first = next(iter(content.values()))
        if _known(first, expected) > _known(content, expected):
            has_id = _known(first, ("id", "question_id"))
            return [fields if has_id else {"id": key} | fields for key, fields in content.items()]
        if _known(content, expected) > 1 and all(cells.keys() == first.keys() for cells in content.values()):
            return [{name: cells[key] for name, cells in content.items()} for key in first]
    lists = {
        key: rows for key, rows in content.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)
    }
    own = _known(content.keys() - lists.keys(), expected)  # one question with a list of options is not a list of rows
    fitting = (key for key, rows in lists.items() if _known(rows[0], expected) > max(own, 1))
    chosen = settle(f"rows of {Path(str(where)).name}", fitting, key="a file that holds only one of them", where=where)
    return lists[chosen] if chosen else []


def class_names(path: Path, column: str) -> dict[str, str]:
    """By number, the names that Hugging Face datasets keeps for a parquet column of class labels."""
    if _suffix(path) != ".parquet":
        return {}
    import pyarrow.parquet

    with suppress(KeyError, TypeError, AttributeError, UserError):
        features = parse_json(pyarrow.parquet.read_schema(path).metadata[b"huggingface"].decode(), path)["info"]
        feature = {column_name(name): kind for name, kind in features["features"].items()}[column]
        return {str(number): str(name) for number, name in enumerate(feature["names"])}
    return {}


def parquet_records(path: Path, where: object, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
    """A few at a time, since they may hold pictures."""
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            if lacking := sorted(set(columns or ()) - set(file.schema_arrow.names)):
                raise UserError(f"{where}: has no column '{lacking[0]}'. Give a file that has it.")
            for batch in file.iter_batches(batch_size=64, columns=columns):
                for at, field in enumerate(batch.schema):
                    if field.type == pyarrow.float32():  # by its text, or 0.1 would become 0.10000000149
                        batch = batch.set_column(at, field.name, batch[at].cast("string").cast("double"))
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise UserError(f"{where}: a damaged parquet file ({one_line(error)}). Fetch it again.") from error


def read_table(path: Path, expected: Collection[str] = (), name: str | None = None, sheet: str | None = None) -> Rows:
    """Each row with its number, by `column_name`. The `expected` names tell the header from a title above it."""
    where, suffix = name or path, _suffix(path)
    is_json = suffix in (".json", ".jsonl", ".ndjson")
    held = records_in_object(path, expected, where)
    if held or suffix == ".parquet" or (is_json and _json_layout(path) == "list"):
        objects = held or (_json_list(path, where) if is_json else parquet_records(path, where))
        return ((number, _row(fields, f"{where}, row {number}")) for number, fields in enumerate(objects, 1))
    if is_json:
        return _json_lines(path, where)
    return _workbook(path, expected, where, sheet) if suffix == ".xlsx" else _separated(path, expected, where)


def read_keyed_rows(path: Path, key_column: str, value_column: str) -> Rows:
    """A JSON object as a table: `{"q1": "A"}`, or `{"q1": {"column": "A"}}`. A record's own id is `record_id`."""
    content = parse_json(read_text(path), path, numbers_as_text=True)
    for number, (key, value) in enumerate(content.items() if isinstance(content, dict) else (), 1):
        fields = value if isinstance(value, dict) else {value_column: value}
        row = _row(fields, f"{path}, '{key}'")
        own = {f"record_{key_column}": row[key_column]} if isinstance(row.get(key_column), str) else {}
        yield number, row | {key_column: key} | own


def text_cell(row: Row, column: str | None, where: str) -> str:
    cell = row.get(column, "") if column else ""
    if not isinstance(cell, str):
        raise UserError(f"{where}: '{column}' holds a {type(cell).__name__}. Give it as text.")
    return cell.strip()


def find_column(names: Collection[str], usual: Iterable[str]) -> str | None:
    return next((name for name in usual if name in names), None)
