"""The groups by which a table's score is broken down and its questions are selected."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from seethink.core.errors import first_few
from seethink.core.guesses import record
from seethink.core.items import Item
from seethink.files.ids import is_id_name

_FEW_GROUPS, _MOST_GROUPS = 30, 200
_LONGEST_GROUP = 60


def _group_key(value: str) -> str:
    return unicodedata.normalize("NFKC", value[: _LONGEST_GROUP * 4]).casefold().rstrip(".")


def _spellings(rows: Sequence[Mapping[str, str]], columns: Collection[str]) -> dict[str, dict[str, str]]:
    """Return the first spelling of each column's values, by a key under which `Maths` and `maths.` are one."""
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        for value in dict.fromkeys(row[column] for row in rows if column in row):
            spellings[column].setdefault(_group_key(value), value)
    return spellings


def usual_breakdowns(rows: Sequence[Mapping[str, str]], columns: Collection[str]) -> list[str]:
    """Return the columns with a few short values, or with more of them if they are words that repeat."""
    chosen, too_many = [], []
    for name in columns:
        written = {row[name] for row in rows if name in row}
        if max(map(len, written), default=0) > _LONGEST_GROUP:
            continue
        count = len(set(map(_group_key, written)))
        are_words = all(value[:1].isalpha() for value in written if value) and not is_id_name(name)
        if 1 < count <= min(_FEW_GROUPS, len(rows) - 1) or (
            are_words and 1 < count <= _MOST_GROUPS and 3 * count <= 2 * len(rows)
        ):
            chosen.append(name)
        elif are_words and 1 < count < len(rows):
            too_many.append(f"{name} ({count:,} values)")
    if too_many:
        record("no breakdown by", f"{first_few(too_many)} (dataset.breakdowns)")
    return chosen


def add_groups(items: Sequence[Item], rows: Sequence[Mapping[str, str]], breakdowns: Mapping[str, str]) -> None:
    """Put each row's split and breakdowns into its item. `breakdowns` has each column's name as a group."""
    splits = {row.get("split", "").casefold() for row in rows}
    # Beside a validation split, `dev` is one of its own.
    other_names = ("dev",) if splits.isdisjoint(("val", "valid", "validation")) else ("val", "valid")
    spellings = _spellings(rows, breakdowns.keys() - {"split"})
    for item, row in zip(items, rows, strict=True):
        if split := row.get("split", "").casefold():
            item.groups["split"] = "validation" if split in other_names else split
        for column, name in breakdowns.items():
            if column != "split":
                value = spellings[column].get(_group_key(row.get(column, "")))
                item.groups[f"column_{name}" if name in item.groups else name] = value or "(empty)"
