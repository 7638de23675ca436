"""Tables, read row by row: CSV, TSV, xlsx, JSON, JSON Lines and parquet. No text is taken for a number or a gap.

pandas is not used, since it would change cells: `read_json` turns 1.50 into 1.5, `read_excel` a shown 007 into 7, and
`read_parquet` holds every picture in memory at once.
"""

import gzip
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.core import limits
from seethink.core.errors import UserError, first_few, one_line, unknown
from seethink.core.guesses import record, settle
from seethink.files import separated
from seethink.files.decoding import open_text
from seethink.files.json_yaml import parse_json
from seethink.files.separated import column_name as column_name
from seethink.files.workbooks import read_sheets

Row = dict[str, Any]  # a cell is text, except that JSON and parquet can hold lists, maps and bytes
Rows = Iterator[tuple[int, Row]]

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb"[^{\[\w]*+(?:(?P<list>\[\s*+\{)|(?P<lines>\{[^\r\n]*+(?<=\})\s++\{))")


def table_suffix(name: str) -> str:
    """Return a file name's suffix in lower case, without any `.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix


def file_start(path: Path) -> bytes:
    """Return a file's first line and a little more, without UTF-16's zero bytes. An unreadable file gives nothing."""
    with (
        suppress(OSError, EOFError, zlib.error),
        (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file,
    ):
        return bytes(file.readline(limits.CELL_CHARACTERS) + file.read(2000)).replace(b"\0", b"")
    return b""


def _json_layout(path: Path) -> str | None:
    """Return `list` for a list of objects and `lines` for one object a line. Either occurs under either suffix."""
    return found.lastgroup if (found := _JSON_START.match(file_start(path))) else None


def is_table(path: Path) -> bool:
    """Return whether the file is a table by its suffix. A JSON file must also begin as one."""
    if (suffix := table_suffix(path.name)) == ".json":
        return _json_layout(path) is not None
    return suffix in TABLE_SUFFIXES and not path.name.startswith("~$")  # Excel keeps such a file beside an open one


def _workbook(path: Path, expected: Collection[str], where: object, sheet: str | None, header: int | None) -> Rows:
    sheets = read_sheets(path, where)
    if sheet is not None and sheet not in sheets:
        raise unknown("sheet", sheet, sheets, str(where))
    filled = [name for name, rows in sheets.items() if sheet in (None, name) and any(rows)]
    headers = {name: separated.find_header(sheets[name], expected) for name in filled}
    most = max((known for _, known in headers.values()), default=0)
    chosen = [name for name, (_, known) in headers.items() if known == most or known > 1]
    if len(chosen) > 1:
        raise UserError(
            f"{where}: several sheets could be the table ({', '.join(chosen)}). "
            "Save one as a file of its own or, for a dataset, name it as dataset.sheet."
        )
    for name in chosen:
        if len(filled) > 1:
            record(f"sheet of {Path(str(where)).name}", name)
        yield from separated.under_header(sheets[name], headers[name][0] if header is None else header, where, pad=True)


def plain_cell(value: Any) -> Any:
    """Return the value with text in place of every number, truth value and gap inside it."""
    if isinstance(value, str | bytes):
        return value
    if isinstance(value, list | tuple):
        return [plain_cell(inner) for inner in value]
    if isinstance(value, dict):
        return {key: plain_cell(inner) for key, inner in value.items()}
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"  # pandas writes a gap as NaN, and then 7 as 7.0
    return "" if value is None else str(value)


def _row(fields: Any, where: object, number: int) -> tuple[int, Row]:
    if not isinstance(fields, dict):
        raise UserError(f'{where}, row {number}: expected one object, as in {{"question": "..."}}.')
    row = {column_name(key): plain_cell(value) for key, value in fields.items()}
    if len(row) < len(fields):
        raise UserError(f"{where}, row {number}: two keys differ only in their case or spacing. Rename one.")
    return number, row


def _lists_of_records(fields: dict[str, Any]) -> dict[str, list[Any]]:
    listed = {key: cell for key, cell in fields.items() if isinstance(cell, list) and cell}
    return {key: cell for key, cell in listed.items() if all(isinstance(entry, dict) for entry in cell)}


def _innermost(record: dict[str, Any], known: Callable[[Iterable[str]], int]) -> list[Any]:
    """Return the rows in a record. SQuAD's questions lie in lists inside lists, and inherit the outer fields."""
    if known(record) or len(lists := _lists_of_records(record)) != 1:
        return [record]
    ((key, entries),) = lists.items()
    outer = {name: cell for name, cell in record.items() if name != key}
    return [row for entry in entries for row in _innermost(outer | entry, known)]


def _records_in(content: dict[str, Any], expected: Collection[str], where: object, key: str | None) -> list[Any]:
    """Return the rows of a JSON object: a list under a key, records by id, or what pandas' `to_json` writes."""

    def known(fields: Iterable[str]) -> int:
        return sum(column_name(name) in expected for name in fields)

    lists = _lists_of_records(content)
    if key and key not in lists:
        raise unknown("dataset.rows", key, lists, str(where))
    match content:
        case {"columns": [*names], "data": [*data]} if all(type(it) is list and len(it) == len(names) for it in data):
            return [dict(zip(map(str, names), row, strict=True)) for row in data]
    if content and all(isinstance(value, dict) for value in content.values()):
        first = next(iter(content.values()))
        if known(first) > known(content):
            has_id = not {"id", "question_id"}.isdisjoint(map(column_name, first))
            return [fields if has_id else {"id": name} | fields for name, fields in content.items()]
        if known(content) > 1 and all(cells.keys() == first.keys() for cells in content.values()):
            return [{name: cells[row] for name, cells in content.items()} for row in first]
    own = known(content.keys() - lists.keys())  # the object may be one question, whose list holds its options
    fitting = [name for name, rows in lists.items() if known(rows[0]) > max(own, 1)] or ([] if own else [*lists])
    fix = "dataset.rows, or give a file that holds only one of them"
    if chosen := key or settle(f"rows of {Path(str(where)).name}", fitting, key=fix, where=where):
        return [row for record in lists[chosen] for row in _innermost(record, known)]
    if not own:
        raise UserError(
            f"{where}: a JSON object with no list of rows; its keys are {first_few(list(content), 8) or 'none'}. "
            "Give a list of objects, or one object a line."
        )
    return [content]


def json_rows(content: Any, expected: Collection[str], where: object, key: str | None = None) -> Rows:
    """Yield the rows in a JSON file's content, as `read_table` does."""
    if isinstance(content, dict):
        content = _records_in(content, expected, where, key)
    records = content if isinstance(content, list) else [content]
    return (_row(fields, where, number) for number, fields in enumerate(records, 1))


def class_names(path: Path, column: str) -> dict[str, str]:
    """Return, by number, the names that Hugging Face datasets keeps for a parquet column of class labels."""
    if table_suffix(path.name) != ".parquet":
        return {}
    import pyarrow.parquet

    with suppress(KeyError, TypeError, AttributeError, UserError):
        features = parse_json(pyarrow.parquet.read_schema(path).metadata[b"huggingface"].decode(), path)["info"]
        feature = {column_name(name): kind for name, kind in features["features"].items()}[column]
        return {str(number): str(name) for number, name in enumerate(feature["names"])}
    return {}


def parquet_records(path: Path, where: object, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
    """Yield a parquet file's records, reading a few at a time, since they may hold pictures."""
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


def read_table(
    path: Path,
    expected: Collection[str] = (),
    name: str | None = None,
    sheet: str | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    header: int | None = None,
    rows: str | None = None,
) -> Rows:
    """Yield each row's number and its cells by `column_name`. Messages call the file `name`, if there is one.

    What is not given is found by the `expected` column names: the `sheet`, the `separator`, the row of the `header`
    (0 for none), and the key under which a JSON object holds its `rows`.
    """
    where, suffix = name or path, table_suffix(path.name)
    if suffix == ".parquet":
        return (_row(fields, where, number) for number, fields in enumerate(parquet_records(path, where), 1))
    if suffix == ".xlsx":
        return _workbook(path, expected, where, sheet, header)
    file = open_text(path, str(where), encoding)
    if suffix in (".json", ".jsonl", ".ndjson"):
        if (_json_layout(path) or suffix) in ("list", ".json"):
            return json_rows(parse_json(file.read(), where, numbers_as_text=True), expected, where, rows)
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        return (_row(parse_json(line, f"{where}, row {n}", numbers_as_text=True), where, n) for n, line in lines)
    separator = separator or separated.find_separator(file, expected)
    if header is None:
        header, _ = separated.find_header(separated.split_cells(file, separator, where), expected)
    return separated.under_header(separated.split_cells(file, separator, where), header, where)


def text_cell(row: Row, column: str | None, where: str = "") -> str:
    """Return the row's text in that column, which is "" if the column is absent or None."""
    if not isinstance(cell := row.get(column or "", ""), str):
        raise UserError(f"{where}{': ' if where else ''}'{column}' holds a {type(cell).__name__}. Give it as text.")
    return cell.strip()
