"""Lists of ids: one a line, a JSON list, or a table's id column."""

from collections.abc import Collection
from pathlib import Path

from seethink.core.errors import UserError
from seethink.core.guesses import Ambiguous
from seethink.files.decoding import read_text
from seethink.files.json_yaml import parse_json
from seethink.files.tables import column_name, is_table, read_table, text_cell

ID_COLUMNS = ("id", "ids", "question_id", "task_id", "qid", "uid", "index", "编号")
# What a loader records about its ids, and the value where it had to number the rows.
ID_COLUMN, ROW_NUMBERS = "id column", "none (rows count from 1)"

# These name an id only where no value repeats.
OTHER_IDS = {"pid", "idx", "uuid", "guid", "题号", "序号"} | {
    f"{owner}{gap}{word}"
    for owner in ("q", "question", "flip", "problem", "item", "sample", "example", "instance")
    for gap in ("", "_")
    for word in ("id", "idx", "no", "number")
}
_NOT_ITEMS = ("run", "model", "image", "img", "picture", "experiment", "request", "response", "answer", "label", "user")
_EDGES = " \t\u00a0\u3000,;\"'"


def is_id_name(name: str) -> bool:
    """Return whether a column of this name could hold the items' ids, as `sample_id` could and `image_id` not."""
    owner, _, last = name.rpartition("_")
    return name in ID_COLUMNS or name in OTHER_IDS or (last in ("id", "ids") and owner not in _NOT_ITEMS)


def counts_rows(values: list[str]) -> bool:
    """Return whether the values are only the rows' numbers, from 0 or from 1."""
    return any(values == [str(start + number) for number in range(len(values))] for start in (0, 1))


def _from_table(path: Path, own: str | None, known: Collection[str], encoding: str | None) -> list[tuple[int, str]]:
    """Return the ids in the dataset's `own` column, or else in the one whose values are `known` ids."""
    rows = read_table(path, {*ID_COLUMNS, own or "id"}, encoding=encoding)
    number, first = next(rows, (0, {}))
    if not (names := [str(own)] if own in first else list(filter(is_id_name, first))):
        if path.suffix.lower() == ".xlsx":
            raise UserError(f"{path}: no column is called id. Put `id` above the ids.")
        return []
    listed = [(number, first), *rows]
    values = {name: [text_cell(row, name, f"{path}, row {number}") for number, row in listed] for name in names}
    hits = {name: len({value for value in column if value in known}) for name, column in values.items()}
    fitting = [name for name in names if 2 * hits[name] > max(hits.values())] or names
    fitting = [name for name in fitting if name != "index" or not counts_rows(values[name])] or fitting
    if any(hits.values()) and len({frozenset(values[name]) for name in fitting}) > 1:
        raise Ambiguous(f"{path}: the ids could be in {' or '.join(fitting)}. Keep only one of those columns.")
    return [(number, value) for (number, _), value in zip(listed, values[fitting[0]], strict=True)]


def _from_text(text: str, path: Path, own: str | None, known: Collection[str]) -> list[tuple[int, str]]:
    if path.suffix.lower() == ".json" or text.lstrip().startswith(("[", "{")):
        rows = parse_json(text, path, numbers_as_text=True)
        if not isinstance(rows, list) or not all(isinstance(row, str) for row in rows):
            raise UserError(f"{path}: expected a JSON list of ids, or one id a line.")
        return [(number, row.strip()) for number, row in enumerate(rows, 1)]
    lines = [(number, line.strip(_EDGES)) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    has_header = lines and lines[0][1] not in known and ((name := column_name(lines[0][1])) == own or is_id_name(name))
    return lines[1:] if has_header else lines


def read_ids(
    path: Path, own_column: str | None = None, known: Collection[str] = (), encoding: str | None = None
) -> list[tuple[int, str]]:
    """Return each id with its row number. In a plain list, `#` starts a comment line.

    The dataset's own id column and its `known` ids tell a table's id column from its others.
    """
    found = _from_table(path, own_column, known, encoding) if is_table(path) else []
    found = found or _from_text(read_text(path, encoding=encoding), path, own_column, known)
    if not (ids := [(number, text) for number, text in found if text]):
        raise UserError(f"{path}: holds no ids. Give one id a line, or a JSON list.")
    return ids
