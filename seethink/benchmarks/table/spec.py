"""The specification by which a table is read. conf/dataset/table.yaml describes each key."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from re import Pattern
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field

from seethink.core.errors import first_few
from seethink.core.schema import Strict, Strings, as_list


class ColumnNames(Strict):
    """Which column holds what."""

    id: str | None = None
    question: str | None = None
    hint: Strings = Field(default_factory=list)
    pictures: Strings = Field(default_factory=list)
    picture_bytes: str | None = None
    caption: Strings = Field(default_factory=list)
    options: Strings = Field(default_factory=list)
    distractors: Strings = Field(default_factory=list)
    answer: str | None = None
    type: str | None = None
    cluster: str | None = None
    unit: str | None = None
    decimals: str | None = None
    probe_of: str | None = None
    unused: Strings = Field(default_factory=list)

    def names(self, *but: str) -> set[str]:
        """Return the columns of all roles, except those of the roles in `but`."""
        return {name for role, value in self if role not in but for name in as_list(value)}


class TableSpec(Strict):
    """How a table's rows become questions. The user states any part of it, and `propose` fills in the rest."""

    sheet: str | None = None
    rows: str | None = None
    separator: Annotated[str, Field(pattern=r"^(?:tab|[^\w\n\"])$")] | None = None
    header: Annotated[int, Field(ge=0)] | None = None
    skip_rows: Annotated[int, Field(ge=0)] | None = None
    empty: Strings = Field(default_factory=list)

    columns: ColumnNames = Field(default_factory=ColumnNames)
    breakdowns: Strings = Field(default_factory=list)
    id_pattern: Pattern[str] | None = None
    instruction: str | None = None

    answer_is: Literal["letter", "text", "index0", "index1"] | None = None
    answer_in: Literal["cell", "solution"] | None = None
    answer_names: dict[str, Strings] | None = None
    choose: Literal["one", "several"] | None = None
    option_letters: Literal["strip", "keep"] | None = None
    options_in: Literal["columns", "question", "picture"] | None = None
    match: Literal["value", "exact"] | None = None

    question_in: Literal["column", "picture"] | None = None
    picture_tags: Literal["from0", "from1", "parts"] | None = None
    picture_folder: str | None = None
    needs_pictures: bool | None = None

    bad_rows: Literal["stop", "skip"] | None = None


def _as_yaml(value: Any) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**9, sort_keys=False)
    return text.strip()[1:-1]


def _as_override(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_as_override, value))}]"
    is_plain = str(value).isascii() and str(value).replace("_", "").replace(".", "").isalnum()
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


@dataclass
class Proposal:
    """A whole spec for one table, with the reason for each line that is only a guess."""

    table: str
    stated: TableSpec
    spec: TableSpec
    all_columns: list[str]
    doubts: dict[str, str] = field(default_factory=dict)  # by key, such as `columns.answer`

    def fill(self, key: str, value: Any) -> None:
        """Give a key of the spec this value, unless the value is empty or the key already has one."""
        if value and getattr(self.spec, key) in (None, []):
            self.spec = self.spec.model_copy(update={key: value})

    def inferred(self) -> dict[str, str]:
        """Return what was proposed and not stated, by its key. A column that has its role's own name is no guess."""
        stated, spec, found = self.stated.model_dump(), self.spec.model_dump(), {}
        for role, value in spec.pop("columns").items():
            if value and not stated["columns"][role] and role != "id" and value not in (role, [role]):
                found[f"{role} column"] = ", ".join(as_list(value))
        for key in (key for key, value in spec.items() if value != stated[key]):
            found[f"dataset.{key}"] = first_few(list(spec[key])) if isinstance(spec[key], list | dict) else spec[key]
        return found

    @property
    def unused(self) -> list[str]:
        """The columns that are no part of any question or label."""
        used = self.spec.columns.names("unused")
        used |= {name.partition(".")[0] for name in used}
        return [name for name in self.all_columns if name not in used and name.partition(".")[0] not in used]

    def _values(self) -> dict[str, Any]:
        """Return each line's value by its key. A doubtful role that has no column is `none`."""
        dumped = self.spec.model_dump(mode="json", exclude={"citation"})
        flat = {f"columns.{role}": value for role, value in dumped.pop("columns").items()} | dumped
        flat = {key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in flat.items()}
        is_set = {key: value not in (None, []) for key, value in flat.items()}
        return {key: flat[key] if is_set[key] else "none" for key in flat if is_set[key] or key in self.doubts}

    def as_yaml(self, more: Mapping[str, Any] | None = None) -> str:
        """Return the spec as the text of a file in conf/dataset/, with each doubtful line marked `CHECK`."""
        lines = ["defaults: [table, _self_]", *(f"{key}: {_as_yaml(value)}" for key, value in (more or {}).items())]
        lines.append("columns:")
        for key, value in self._values().items():
            mark = f"  # CHECK: {self.doubts[key]}" if key in self.doubts else ""
            lines.append(f"{key.replace('columns.', '  ')}: {_as_yaml(value)}{mark}")
        return "\n".join(lines)

    def request(self) -> str:
        """Return the message that stops a run, and asks the user to confirm the doubtful lines."""
        values, stem = self._values(), PurePath(self.table).name.partition(".")[0]
        name = "my_" + "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in stem.lower())
        settings = (f"dataset.{key}={_as_override(values[key])}" for key in self.doubts)
        words = " ".join(f"'{word}'" if "[" in word or '"' in word else word for word in settings)
        return (
            f"{self.table}: {next(iter(self.doubts.values()))}. Its columns are {', '.join(self.all_columns)}.\n"
            f"Correct the lines marked CHECK, save this spec as conf/dataset/{name}.yaml, and run again with "
            f"dataset={name}:\n\n{self.as_yaml()}\n\nOr, if those lines are right, add this to your command:\n\n{words}"
        )
