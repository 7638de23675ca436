"""Which columns of a table of answers hold the model's answers, tell its runs apart, or list the options."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.benchmarks.table.names import counted, series, usual_names
from seethink.benchmarks.table.options import read_options
from seethink.core.errors import UserError
from seethink.core.guesses import settle
from seethink.files.ids import ID_COLUMNS, is_id_name
from seethink.files.pictures import PICTURE_COLUMNS

Columns = Mapping[str, list[Any]]

PROMPTS = ("prompt", "query", "input")
QUESTIONS = [name for name in usual_names("question") if name not in PROMPTS]
LABELS = [name for name in usual_names("answer") if name != "final_answer"]  # among results, that is the model's
PICTURES = (*PICTURE_COLUMNS, "image_id", "img_id", "image_name", "imgname")
ROLES = ("captioner", "summariser", "reasoner")
EXPECTED = (*ID_COLUMNS, "guess", "prediction", "response", "answer", "pred", "output", "question")

_RUN_COLUMNS = ("run_id", "run", "model", "experiment")
_MODEL_NAMES = ("model_name", "model_id")
_REPEATS = ("seed", "epoch", "trial", "repeat", "attempt", "temperature", "checkpoint", "step", "method", "setting")
_BY_A_MODEL = re.compile(
    r"(?:^|_)(?:pred|prediction|predicted|guess|response|reply|output|completion|generation|generated)s?(?:_|\d|$)"
    r"|(?:(?:^|_)(?:model|llm|ai|gpt)|^final|^extracted|^parsed)_(?:answer|ans|choice|label)$|预测|模型(?:回答|答案|输出)"
)
# A model wrote these too, but rarely as its answer: `judge_response`, `generated_caption`.
_BESIDE_THE_ANSWER = re.compile(r"judge|grader|critic|evaluat|gpt_eval|(?:caption|description|summary|question)s?$")
# One of these words rules a column out, as in `expected_output` and `response_time`.
_NO_REPLY = {
    *("gold", "gt", "truth", "true", "target", "reference", "expected", "correct", "hit", "acc", "accuracy", "score"),
    *("match", "status", "error", "id", "time", "timestamp", "second", "latency", "token", "length", "cost"),
    *("confidence", "prob", "probability", "logprob"),
}
# A column that ends in one of these words describes the item, unless its name also says that a model wrote it.
_ABOUT_THE_ITEM = {
    *("category", "subject", "topic", "split", "type", "level", "difficulty", "source", "hint", "note", "comment"),
    *("option", "choice", "label", "solution", "key", "explanation", "rationale", "reasoning", "thinking", "context"),
    *("caption", "date", "metadata"),
}


def find_column(names: Collection[str], usual: Iterable[str]) -> str | None:
    """Return the first of the usual names that the table has."""
    return next((name for name in usual if name in names), None)


def run_columns(columns: Columns, ids: Mapping[str, list[str]], benchmarks_own: Iterable[str]) -> list[str]:
    """Return the columns whose values tell runs apart. `seed` and the like do so only if an item has several rows."""
    telling = [name for name in (*_RUN_COLUMNS, *benchmarks_own, *ROLES) if name in columns]
    optional = [name for name in (*_MODEL_NAMES, *_REPEATS) if name in columns]
    varying = [name for name in optional if len(set(map(str, columns[name]))) > 1]
    rows = list(zip(*ids.values(), *(map(str, columns[name]) for name in telling), strict=True)) if varying else []
    has_repeats = bool(ids) and len(set(rows)) < len(rows)
    return telling + [name for name in varying if has_repeats or name in _MODEL_NAMES]


def candidate_columns(columns: Columns, taken: Collection[str]) -> list[str]:
    """Return the columns that could hold a model's answers, since nothing in their names says otherwise."""
    candidates = []
    for name, cells in columns.items():
        words = [word.removesuffix("s") if word != "status" else word for word in name.split("_")]
        is_known = name in (*taken, *_MODEL_NAMES, *_REPEATS, *QUESTIONS, *PROMPTS, *PICTURES) or is_id_name(name)
        is_about_the_item = words[-1] in _ABOUT_THE_ITEM or name in list("abcdefghijklm")
        could_answer = _BY_A_MODEL.search(name) or name == "answer" or (any(cells) and not is_about_the_item)
        if could_answer and not is_known and _NO_REPLY.isdisjoint(words):
            candidates.append(name)
    return candidates


def answer_column(columns: Columns, candidates: Sequence[str], path: Path) -> str:
    """Return the column of the model's answers, or stop if several could be it.

    `answer` usually holds the labels, so it is taken only where no other column could hold a model's answers.
    """
    by_a_model = [name for name in candidates if _BY_A_MODEL.search(name)]
    by_a_model = [name for name in by_a_model if any(columns[name])] or by_a_model
    beside = [name for name in by_a_model if _BESIDE_THE_ANSWER.search(name)]
    replies = [name for name in by_a_model if name not in beside]
    is_llavas = "answer_id" in columns or {"question_id", "prompt"} <= columns.keys()
    tiers: tuple[list[str], ...] = (
        sorted({"guess", "prediction"}.intersection(replies))[:1],
        [name for name in replies if "parsed" not in name and "extracted" not in name],
        replies,
        ["text"] if is_llavas and "text" in candidates else [],
        [*beside, *candidates] if beside else [],
        ["answer", *candidates] if "answer" in candidates else [],
    )
    rivals = next((tier for tier in tiers if tier), [])
    distinct = [name for at, name in enumerate(rivals) if all(columns[name] != columns[other] for other in rivals[:at])]
    if chosen := settle("model's answer column", distinct, key="--answer-column", where=path):
        return chosen
    raise UserError(
        f"{path}: no column is called prediction or response; it has {', '.join(columns)}. "
        "Name the column of the model's answers with --answer-column."
    )


def _listed(cells: Sequence[Any]) -> tuple[str, ...]:
    with suppress(UserError):  # such a row is not compared with the dataset's options
        return tuple(map(str, read_options(cells)))
    return ()


def option_columns(columns: Columns, count: int) -> list[tuple[str, ...]]:
    """Return each row's options, from a column for each or from one that lists them."""
    found = {start: counted(members) for start, members in series(columns).items()}
    listing = find_column(columns, ("index2ans", "shuffled_options", "shuffled_choices", *usual_names("options")))
    numbered = next(filter(None, map(found.get, ("option", "choice", "opt", "op"))), [])
    names = found[""] if {"a", "b"} <= columns.keys() else [listing] if listing else numbered
    return list(map(_listed, zip(*(columns[name] for name in names), strict=True))) if names else [()] * count
