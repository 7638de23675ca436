"""A user's own questions, from a table: single choice, multiple choice and short answer."""

from re import Pattern
from typing import Annotated, Any, Literal

from pydantic import Field

from seethink.benchmarks.protocol import REFERENCE, Benchmark
from seethink.core.errors import UserError
from seethink.core.schema import DatasetConfig, Experiment, Strict, Strings

SINGLE, MULTIPLE, SHORT = "SA", "MA", "FB"  # as in MULTI, so that the `questions` choices select them
LETTERS = "ABCDEFGHIJKLM"


class ColumnNames(Strict):
    id: str | None = None
    question: str | None = None
    hint: Strings = Field(default_factory=list)
    pictures: Strings = Field(default_factory=list)
    caption: Strings = Field(default_factory=list)
    options: Strings = Field(default_factory=list)
    answer: str | None = None
    type: str | None = None
    cluster: str | None = None
    unit: str | None = None
    decimals: str | None = None


class Options(Strict):
    columns: ColumnNames = Field(default_factory=ColumnNames)
    breakdowns: Strings = Field(default_factory=list)
    answer_is: Literal["letter", "text", "index0", "index1"] | None = None
    option_letters: Literal["strip", "keep"] | None = None
    options_in: Literal["columns", "question", "picture"] | None = None
    picture_folder: str | None = None
    empty: Strings = Field(default_factory=list)
    id_pattern: Pattern[str] | None = None
    bad_rows: Literal["stop", "skip"] | None = None
    sheet: str | None = None
    config: Strings = Field(default_factory=list)
    split: Strings = Field(default_factory=list)
    match: Literal["value", "exact"] | None = None
    tolerance: Annotated[float, Field(ge=0)] | None = None
    absolute_tolerance: Annotated[float, Field(ge=0)] | None = None
    metric: str | None = None
    metric_by: dict[str, dict[str, str]] | None = None
    aggregate: Literal["mean", "mean_of_groups", "all_in_group", "circular", "rows_and_groups", "mme", "f1"] | None = (
        None
    )
    categories: str | list[str] | None = None
    group_by: str | list[str] | list[list[str]] | None = None
    positive: str | None = None
    name: str | None = None
    paper: str | None = None
    citation: str | None = None


# Experiment ids hold these keys even when they are unset. Any other key enters an id only once it is set.
_ALWAYS_IN_IDS = {
    *("breakdowns", "answer_is", "sheet"),
    *("id", "question", "hint", "pictures", "options", "answer", "type", "cluster"),
}


def _without_unset(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_unset(value) if isinstance(value, dict) else value
        for key, value in settings.items()
        if value is not None or key in _ALWAYS_IN_IDS
    }


def _refine(experiment: Experiment) -> Experiment:
    if experiment.prompt.decide == "likelihood":
        raise UserError("prompt.decide=likelihood compares FLIP's two orders. Valid choices here: generate, choice.")
    for role, source in experiment.text_files.items():
        if source.in_dataset and (role, source.key) != ("captioner", REFERENCE):
            other = ", or use captioner=reference for the table's own column" * (role == "captioner")
            raise UserError(f"{role}.path is not set. Give the file to read, as in {role}.path=texts.json{other}.")
    dataset = DatasetConfig(**_without_unset(experiment.dataset.model_dump()))
    return experiment.model_copy(update={"dataset": dataset})


BENCHMARK = Benchmark(
    wording=lambda prompt: "table",
    short_reply_tokens=lambda prompt: 1024 if prompt.reasoning else 64,
    splits=("train", "validation", "test"),
    filters={"type": (SINGLE, MULTIPLE, SHORT), "subject": ()},
    options=Options,
    prompt_options=frozenset({"decide", "swap"}),
    ships_texts=True,
    refine=_refine,
    scoring=(
        "Fixed rules read the answer that a reply plainly gave, leaving out its thinking; a hedge earned nothing. "
        "Unless a setting below says otherwise, numbers and formulas were compared by value, and questions that "
        "share a picture form a cluster."
    ),
    further_scores={"mean_of_rows": "mean of rows"},
    value_names={"type": {SINGLE: "single choice", MULTIPLE: "multiple choice", SHORT: "short answer"}},
)
