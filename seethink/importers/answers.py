"""Recorded answers before they are tied to a dataset's items."""

from dataclasses import dataclass, field

from seethink.benchmarks.protocol import Response


@dataclass(frozen=True, slots=True)
class Answer:
    row: int
    response: Response
    question: str = ""  # or the whole prompt
    options: tuple[str, ...] = ()  # in the order that the model saw
    target: str = ""  # the file's own label, which only helps to tell the item
    prompt: str = ""  # where a table has one, since its options may have been shuffled only there
    picture: str = ""  # a path, which helps to tell the item


@dataclass(frozen=True)
class AnswerSet:
    """One run's answers. `ids` has a value for each of them under every name that could be the items' id."""

    answers: list[Answer]
    ids: dict[str, list[str]]
    roles: dict[str, str] = field(default_factory=dict)
    origin: dict[str, str] = field(default_factory=dict)
    positions: list[int] = field(default_factory=list)  # from 0, where a harness counted the dataset's rows
    is_log: bool = False  # a harness wrote it, so its ids may be its own, and its labels are to be trusted
    quotes_questions: bool = False  # so questions that differ from the dataset's mean another dataset
    # Where its column's name leaves open that these are the labels: that column, and others that could be the model's.
    rival_columns: list[str] = field(default_factory=list)
