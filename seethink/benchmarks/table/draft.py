"""A spec's columns while they are being proposed."""

from collections.abc import Iterable, Sequence
from typing import Any

from seethink.benchmarks.table.cells import Table
from seethink.benchmarks.table.spec import ColumnNames
from seethink.core.errors import unknown
from seethink.core.schema import as_list
from seethink.files.tables import column_name

SAMPLED_ROWS = 200


def named_columns(written: Sequence[str] | str | None, table: Table, key: str) -> list[str] | None:
    """Return the columns that the user named, or None for none named. `name?` may be absent, and `none` gives []."""
    found = []
    for name in as_list(written):
        if (column := column_name(name)) in table.columns or (column := column.removesuffix("?")) in table.columns:
            found.append(column)
        elif name == "none":
            return []
        elif not name.endswith("?"):
            raise unknown(f"column in dataset.{key}:", name, table.columns, table.name)
    return found or None


def quoted(readings: Iterable[Sequence[str]]) -> str:
    """Return several choices of columns as a message lists them."""
    return " or ".join(f"'{', '.join(reading)}'" for reading in readings)


class Draft:
    """The columns of each role so far, beginning with those that the user stated."""

    def __init__(self, table: Table, stated: ColumnNames) -> None:
        self.table, self.sample = table, [line.cells for line in table.lines[:SAMPLED_ROWS]]
        self.leaves_the_rest = stated.unused == ["all"]
        given = (entry for entry in stated if entry != ("unused", ["all"]))
        found = {role: named_columns(value, table, f"columns.{role}") for role, value in given}
        self.roles = {role: columns for role, columns in found.items() if columns is not None}
        self.stated = set(self.roles)
        self.doubts: dict[str, str] = {}

    def one(self, role: str) -> str | None:
        """Return the role's column."""
        return next(iter(self.roles.get(role, ())), None)

    def free(self) -> list[str]:
        """Return the columns that have no role yet."""
        taken = {name for columns in self.roles.values() for name in columns}
        return [name for name in self.table.columns if name not in taken and name.partition(".")[0] not in taken]

    def guess(self, role: str, columns: Sequence[str], reason: str) -> None:
        """Give the role these columns, in a line that the user must confirm."""
        self.roles[role] = list(columns)
        self.doubts[f"columns.{role}"] = reason

    def choose(self, role: str, readings: Iterable[list[str]]) -> None:
        """Give an open role its only reading, or the first as a guess. Readings with the same cells count as one."""
        distinct: dict[tuple[str, ...], list[list[Any]]] = {}
        for reading in readings if role not in self.roles else ():
            if (cells := [self.table.columns[name] for name in reading]) not in distinct.values():
                distinct[tuple(reading)] = cells
        if len(distinct) > 1:
            self.guess(role, next(iter(distinct)), f"the {role} could be in {quoted(distinct)}")
        elif distinct:
            self.roles[role] = list(*distinct)

    def columns(self) -> ColumnNames:
        """Return the draft as a spec's columns."""
        lists = {role for role, value in ColumnNames() if value == []}
        return ColumnNames.model_validate(
            {role: own if role in lists else self.one(role) for role, own in self.roles.items()}
        )
