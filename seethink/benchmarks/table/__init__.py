"""A user's own questions, from a table: single choice, multiple choice and short answer."""

from typing import Annotated, Any, Literal

from pydantic import Field

from seethink.benchmarks.protocol import REFERENCE, Benchmark
from seethink.benchmarks.table.spec import TableSpec
from seethink.core.errors import UserError
from seethink.core.schema import Count, DatasetConfig, Experiment, Strict, Strings

SINGLE, MULTIPLE, SHORT = "SA", "MA", "FB"  # as in MULTI, so that the `questions` choices select them
LETTERS = "ABCDEFGHIJKLM"


class Options(TableSpec):
    """The table's spec, with the keys that choose its files, mark its answers and credit it."""

    config: Strings = Field(default_factory=list)
    split: Strings = Field(default_factory=list)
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


class Shots(Strict):
    """The keys of few-shot prompts, under `prompt`."""

    shots: Count | None = Field(None, description="How many answered examples are shown before each question.")
    shots_from: str | None = Field(
        None, description="The split or the table file that the examples come from; by default support.split, or train."
    )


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
    """Check a table's experiment before any call is paid for, and fill in where few-shot examples come from."""
    if experiment.dataset.options.get("metric") or experiment.dataset.options.get("metric_by"):
        from seethink.scoring.metrics import find_metric, named_metrics

        for name in named_metrics(experiment.dataset.options):
            find_metric(name)
    if experiment.prompt.decide == "likelihood":
        raise UserError("prompt.decide=likelihood compares FLIP's two orders. Valid choices here: generate, choice.")
    for role, source in experiment.text_files.items():
        if source.in_dataset and (role, source.key) != ("captioner", REFERENCE):
            other = ", or use captioner=reference for the table's own column" if role == "captioner" else ""
            raise UserError(f"{role}.path is not set. Give the file to read, as in {role}.path=texts.json{other}.")
    prompt, support = experiment.prompt, experiment.support
    shots, origin = prompt.options.get("shots"), prompt.options.get("shots_from")
    if origin and not shots:
        raise UserError("prompt.shots_from says where examples come from. Say how many with prompt.shots.")
    if shots and not origin and not support.ids:
        prompt = prompt.model_copy(update={"shots_from": support.split or "train"})
    dataset = DatasetConfig(**_without_unset(experiment.dataset.model_dump()))
    return experiment.model_copy(update={"dataset": dataset, "prompt": prompt})


BENCHMARK = Benchmark(
    wording=lambda prompt: "table_shots" if prompt.options.get("shots") else "table",
    short_reply_tokens=lambda prompt: 1024 if prompt.reasoning else 64,
    splits=("train", "validation", "test"),
    filters={"type": (SINGLE, MULTIPLE, SHORT), "subject": ()},
    options=Options,
    prompt_options=frozenset({"decide", "swap"}),
    prompt_settings=Shots,
    ships_texts=True,
    refine=_refine,
    scoring=(
        "Fixed rules read the answer that a reply plainly gave, leaving out its thinking; a hedge earned nothing. "
        "Under the default metric, a short sentence that plainly gave the reference earned the point. "
        "Unless a stated setting says otherwise, numbers and formulas were compared by value, and questions that "
        "share a picture form a cluster."
    ),
    further_scores={"mean_of_rows": "mean of rows"},
    value_names={"type": {SINGLE: "single choice", MULTIPLE: "multiple choice", SHORT: "short answer"}},
)
