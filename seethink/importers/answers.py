"""The rows that every format's adapter gives, and what the user can state about a file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from seethink.benchmarks.protocol import Response
from seethink.core.errors import UserError, unknown

CHECKS = ("questions", "pictures", "options", "labels", "codes")


class OtherDataset(UserError):
    """The file is sound, but it answers other questions than the chosen dataset's."""


@dataclass(frozen=True, slots=True)
class Answer:
    """One recorded reply. The fields after `response` are the file's own copy of the item, where it has one."""

    row: int
    response: Response
    question: str = ""  # the question, or else the whole prompt
    prompt: str = ""  # the model's input, which may list the options in another order than `options`
    options: tuple[str, ...] = ()
    label: str = ""  # it is compared with the dataset's label, and never replaces it
    picture: str = ""  # a path


@dataclass(frozen=True)
class AnswerSet:
    """One file's answers for one run. `ids` has a value for each answer, under every name that could be an item id."""

    answers: list[Answer]
    ids: dict[str, list[str]]
    roles: dict[str, str] = field(default_factory=dict)  # the name of the model in each role
    origin: dict[str, str] = field(default_factory=dict)  # whatever else tells this run from the file's others
    positions: list[int] = field(default_factory=list)  # each answer's place in the questions, counted from 0
    is_log: bool = False  # a harness wrote it, so numeric ids may be the harness's own count
    series: str = ""  # shared by the files of one command, where a harness writes a file for each task
    benchmark: str = ""  # the group of tasks that this file of a series belongs to
    column: str = ""  # of a table: the column that the answers were read from
    rival_columns: list[str] = field(default_factory=list)  # of a table: others that could hold the model's answers


@dataclass(frozen=True)
class Stated:
    """The options of `seethink import` that say how to read a file."""

    id_column: str | None = None
    answer_column: str | None = None
    answer_codes: Mapping[Any, str] = field(default_factory=dict)
    skip_checks: Collection[str] = ()
    encoding: str | None = None

    def __post_init__(self) -> None:
        if stray := [name for name in self.skip_checks if name not in CHECKS]:
            raise unknown("check in --skip-checks:", stray[0], CHECKS)
        if empty := [code for code, meaning in self.answer_codes.items() if not meaning]:
            raise UserError(f"--answer-codes does not say what '{empty[0]}' means. Write pairs such as 0=A,1=B.")
