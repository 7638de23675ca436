"""The groups by which a table's score is broken down and its questions are selected."""

import functools
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from seethink.benchmarks.table import Options, names
from seethink.benchmarks.table.checks import Loaded
from seethink.benchmarks.table.draft import named_columns
from seethink.benchmarks.table.reading import Part
from seethink.core.errors import first_few
from seethink.core.guesses import record
from seethink.files.ids import is_id_name

_FEW_GROUPS, _MOST_GROUPS = 30, 200
_LONGEST_GROUP = 60
_FILE = "file"

Texts = Sequence[Mapping[str, str]]


@functools.lru_cache(maxsize=4096)
def _group_key(value: str) -> str:
    """Return a key under which `Maths` and `maths.` are one group."""
    return unicodedata.normalize("NFKC", value[: _LONGEST_GROUP * 4]).casefold().rstrip(".")


def _texts(row: Loaded, options: Options) -> dict[str, str]:
    """Return all that a row can be grouped by: its texts, the parts of its id, its file's name and its split."""
    found = options.id_pattern and options.id_pattern.fullmatch(row.example.item.id)
    texts = (found.groupdict("") if found else {}) | {_FILE: row.line.file.path.name.partition(".")[0]}
    for name, cell in row.line.cells.items():
        if isinstance(cell, str) or (isinstance(cell, list) and options.breakdowns):
            texts[name] = cell.strip() if isinstance(cell, str) else ", ".join(map(str, cell))
    return texts | {"split": row.line.split}


def _usual_breakdowns(rows: Texts, columns: Iterable[str]) -> list[str]:
    """Return the columns with a few short values, or with more of them if they are words that repeat."""
    chosen, too_many = [], []
    for name in columns:
        written = {row[name] for row in rows if name in row}
        if max(map(len, written), default=0) > _LONGEST_GROUP or (count := len(set(map(_group_key, written)))) < 2:
            continue
        are_words = all(value[:1].isalpha() for value in written if value) and not is_id_name(name)
        if count <= min(_FEW_GROUPS, len(rows) - 1) or (are_words and count <= min(_MOST_GROUPS, len(rows) * 2 / 3)):
            chosen.append(name)
        elif are_words and count < len(rows):
            too_many.append(f"{name} ({count:,} values)")
    if too_many:
        record("no breakdown by", f"{first_few(too_many)} (dataset.breakdowns)")
    return chosen


def _breakdowns(rows: Texts, parts: Sequence[Part], options: Options) -> dict[str, str]:
    """Return the columns to break the score down by, each with its name as a group."""
    made = list(options.id_pattern.groupindex) if options.id_pattern else []
    fields = {name for part in parts for name in part.table.columns if part.table.is_field(name)}
    if options.breakdowns:
        own = [name for name in options.breakdowns if name not in (*made, _FILE)]
        made += [_FILE] if len({row[_FILE] for row in rows}) > 1 else []
        columns = [name for name in options.breakdowns if name in made]
        columns += [name for part in parts for name in named_columns(own, part.table, "breakdowns") or []]
    else:
        used = {name for part in parts for name in part.proposal.spec.columns.names("type", "unused")}
        used |= fields | {*names.usual_names("answer"), "prediction"} - {"label"}  # these would give the answer away
        every = dict.fromkeys(name for part in parts for name in (*made, *part.table.columns))
        columns = _usual_breakdowns(rows, (name for name in every if name not in used))
    return {name: name.partition(".")[2] if name in fields else name for name in columns if name != "split"}


def add_groups(rows: Sequence[Loaded], parts: Sequence[Part], options: Options) -> dict[str, dict[str, str]]:
    """Put each row's split and breakdowns into its item, and return by id all that it can be grouped by."""
    texts = {row.example.item.id: _texts(row, options) for row in rows}
    # Beside a validation split, `dev` is one of its own.
    has_validation = any(row.line.split in ("val", "valid", "validation") for row in rows)
    other_names = ("val", "valid") if has_validation else ("dev",)
    for row in (row for row in rows if row.line.split):
        row.example.item.groups["split"] = "validation" if row.line.split in other_names else row.line.split
    for column, name in _breakdowns([*texts.values()], parts, options).items():
        spellings: dict[str, str] = {}
        for item in (row.example.item for row in rows):
            value = spellings.setdefault(_group_key(written := texts[item.id].get(column, "")), written)
            item.groups[f"column_{name}" if name in item.groups else name] = value or "(empty)"
    return texts
