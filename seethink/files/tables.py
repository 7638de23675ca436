"""Tables, read row by row: CSV, TSV, xlsx, JSON, JSON Lines and parquet. No text is taken for a number or a gap.

pandas is not used, since it would change cells: `read_json` turns 1.50 into 1.5, `read_excel` a shown 007 into 7, and
`read_parquet` holds every picture in memory at once.
"""

import functools
import gzip
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.core import limits
from seethink.core.errors import UserError, first_few, one_line, unknown
from seethink.core.guesses import record, settle
from seethink.files import separated
from seethink.files.decoding import open_text, read_text
from seethink.files.json_yaml import parse_json
from seethink.files.workbooks import read_sheets

Row = dict[str, Any]  # a cell is text, except that JSON and parquet can hold lists, maps and bytes
Rows = Iterator[tuple[int, Row]]

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb"[^{\[\w]*+(?:(?P<list>\[\s*+\{)|(?P<lines>\{[^\r\n]*+(?<=\})\s++\{))")

column_name = functools.lru_cache(maxsize=4096)(separated.column_name)  # JSON repeats its keys in every row


def table_suffix(name: str) -> str:
    """Return a file name's suffix in lower case, without any `.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix


def _json_layout(path: Path) -> str | None:
    """Return `list` for a list of objects and `lines` for one object a line. Either occurs under either suffix."""
    with suppress(OSError, EOFError), gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        start = (file.readline(limits.CELL_CHARACTERS) + file.read(1024)).replace(b"\0", b"")  # UTF-16 has those
        return found.lastgroup if (found := _JSON_START.match(start)) else None
    return None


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


def _row(fields: Any, where: str) -> Row:
    if not isinstance(fields, dict):
        raise UserError(f'{where}: expected one object, as in {{"question": "..."}}.')
    row = {column_name(key): plain_cell(value) for key, value in fields.items()}
    if len(row) < len(fields):
        raise UserError(f"{where}: two keys differ only in their case or spacing. Rename one.")
    return row


def _innermost(records: list[Any], known: Callable[[Iterable[str]], int]) -> list[Any]:
    """Return the rows of a layout such as SQuAD's, whose questions lie in lists inside lists, with the outer fields."""
    rows = records
    while not known(rows[0]):
        inner = [key for key, cell in rows[0].items() if isinstance(cell, list) and cell and isinstance(cell[0], dict)]
        lists = [row.get(inner[0]) if len(inner) == 1 and isinstance(row, dict) else None for row in rows]
        if not all(isinstance(own, list) and all(isinstance(entry, dict) for entry in own) for own in lists):
            return records
        outer = ({key: cell for key, cell in row.items() if key != inner[0]} for row in rows)
        rows = [fields | entry for fields, own in zip(outer, lists, strict=True) for entry in own or ()]
    return rows if known(rows[0]) > 1 else records


def _records_in(content: Any, expected: Collection[str], where: object, key: str | None = None) -> list[Any]:
    def known(fields: Iterable[str]) -> int:
        return sum(column_name(name) in expected for name in fields)

    if not isinstance(content, dict) or not content:
        return []
    lists = {
        name: rows for name, rows in content.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)
    }
    if key:
        if key not in lists:
            raise unknown("dataset.rows", key, lists, str(where))
        return lists[key]
    if isinstance(names := content.get("columns"), list) and isinstance(data := content.get("data"), list):
        fits = all(isinstance(cells, list) and len(cells) == len(names) for cells in data)
        return [dict(zip(map(str, names), cells, strict=True)) for cells in data] if fits else []
    if all(isinstance(value, dict) for value in content.values()):
        first = next(iter(content.values()))
        if known(first) > known(content):
            has_id = not {"id", "question_id"}.isdisjoint(map(column_name, first))
            return [fields if has_id else {"id": name} | fields for name, fields in content.items()]
        if known(content) > 1 and all(cells.keys() == first.keys() for cells in content.values()):
            return [{name: cells[row] for name, cells in content.items()} for row in first]
    # One question with a list of options is not a list of rows.
    own = known(content.keys() - lists.keys())
    fitting = [name for name, rows in lists.items() if known(rows[0]) > max(own, 1)]
    fitting = fitting or [name for name, rows in lists.items() if known(rows[0]) > own or (not own and not fitting)]
    fix = "dataset.rows, or give a file that holds only one of them"
    chosen = settle(f"rows of {Path(str(where)).name}", fitting, key=fix, where=where)
    return _innermost(lists[chosen], known) if chosen else []


def records_in_object(path: Path, expected: Collection[str], where: object, encoding: str | None = None) -> list[Any]:
    """Return the rows of a JSON file that is one object: pandas' columns, a list under some key, or records by id."""
    if table_suffix(path.name) != ".json" or is_table(path):
        return []
    return _records_in(parse_json(read_text(path, str(where), encoding), where, numbers_as_text=True), expected, where)


def _json(path: Path, expected: Collection[str], where: object, encoding: str | None, key: str | None) -> Rows:
    layout = _json_layout(path) or ("object" if table_suffix(path.name) == ".json" else "lines")
    if layout == "lines":
        lines = enumerate(open_text(path, str(where), encoding), 1)
        records: Iterable[tuple[int, Any]] = (
            (number, parse_json(line, f"{where}, row {number}", numbers_as_text=True))
            for number, line in lines
            if line.strip()
        )
    else:
        content = parse_json(read_text(path, str(where), encoding), where, numbers_as_text=True)
        listed = content if isinstance(content, list) else _records_in(content, expected, where, key)
        if not listed and isinstance(content, dict) and set(map(column_name, content)).isdisjoint(expected):
            raise UserError(
                f"{where}: a JSON object with no list of rows; its keys are {first_few(list(content), 8) or 'none'}. "
                "Give a list of objects, or one object a line."
            )
        records = enumerate(listed or ([] if isinstance(content, list) else [content]), 1)
    return ((number, _row(fields, f"{where}, row {number}")) for number, fields in records)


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
        records = enumerate(parquet_records(path, where), 1)
        return ((number, _row(fields, f"{where}, row {number}")) for number, fields in records)
    if suffix == ".xlsx":
        return _workbook(path, expected, where, sheet, header)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _json(path, expected, where, encoding, rows)
    file = open_text(path, str(where), encoding)
    separator = separator or separated.find_separator(file, expected)
    if header is None:
        header, _ = separated.find_header(separated.split_cells(file, separator, where), expected)
    return separated.under_header(separated.split_cells(file, separator, where), header, where)


def read_keyed_rows(path: Path, key_column: str, value_column: str, encoding: str | None = None) -> Rows:
    """Read `{"q1": "A"}` or `{"q1": {"column": "A"}}` as a table. A record's own id becomes `record_id`."""
    content = parse_json(read_text(path, encoding=encoding), path, numbers_as_text=True)
    for number, (key, value) in enumerate(content.items() if isinstance(content, dict) else (), 1):
        fields = value if isinstance(value, dict) else {value_column: value}
        row = _row(fields, f"{path}, '{key}'")
        own = {f"record_{key_column}": row[key_column]} if isinstance(row.get(key_column), str) else {}
        yield number, row | {key_column: key} | own


def text_cell(row: Row, column: str | None, where: str) -> str:
    """Return the row's text in that column, which is "" if the column is absent or None."""
    cell = row.get(column, "") if column else ""
    if not isinstance(cell, str):
        raise UserError(f"{where}: '{column}' holds a {type(cell).__name__.lower()}. Give it as text.")
    return cell.strip()


def find_column(names: Collection[str], usual: Iterable[str]) -> str | None:
    """Return the first of the usual names that the table has."""
    return next((name for name in usual if name in names), None)
