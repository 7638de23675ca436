"""A log's own questions and targets as a table, so that the log can be scored without a dataset."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seethink.benchmarks.table.options import split_inline
from seethink.core.errors import UserError
from seethink.files.digests import digest
from seethink.files.printed import as_list
from seethink.files.writing import write_json_lines
from seethink.importers.answers import Answer, AnswerSet
from seethink.importers.options import LETTERS, options_in
from seethink.importers.questions import plain

# The `dataset` keys that say how the written table is read, so that nothing in it is guessed.
OWN_SPEC = {"columns.id": "id", "answer_is": "letter", "options_in": "columns"}

_MOST_WORDS = 12  # of a target that rules can mark; a longer one is an explanation or a rubric
_FEWEST_TO_JUDGE = 10  # fewer samples may all have the same answer by chance


def _question(answer: Answer) -> dict[str, Any]:
    """Return a sample as a row. It is a choice question if its target is one of the listed options."""
    stem, options = (None if answer.options else split_inline(answer.question)) or (answer.question, answer.options)
    # An instruction's `(A, B, C)` names the options. Left in, it would pass for things that the question calls so.
    text = stem.replace(f" ({', '.join(LETTERS[: len(options)])})", "") if options else stem
    letters, text = plain(answer.label).upper(), text or "<image>"
    if options and letters and set(letters) <= set(LETTERS[: len(options)]) and answer.label.isupper():
        return {"question": text, "options": options, "answer": letters}
    if answer.label.strip() in options:
        return {"question": text, "options": options, "answer": LETTERS[options.index(answer.label.strip())]}
    several = as_list(answer.label) if answer.label.startswith(("['", '["')) else None
    return {"question": answer.question or text, "options": [], "answer": several or answer.label}


def _check_targets(answers: Sequence[Answer], rows: Sequence[dict[str, Any]], has_judge: bool, where: str) -> None:
    """Stop if the targets are not answers. Many tasks mark by their own code, and log something else as the target."""
    short = [(answer, row["answer"]) for answer, row in zip(answers, rows, strict=True) if not row["options"]]
    texts = [(answer, target) for answer, target in short if isinstance(target, str)]
    if not any(answer.label for answer in answers):
        cause = "it has no targets"
    elif len(answers) >= _FEWEST_TO_JUDGE and len({answer.label for answer in answers}) == 1:
        cause = f"every target is {answers[0].label[:40]!r}"
    elif 2 * sum(bool(answer.options or options_in(answer.question)) for answer, _ in texts) > len(answers):
        cause = "its targets are neither the letters nor the texts of its options"
    elif not has_judge and 2 * sum(len(target.split()) > _MOST_WORDS for _, target in texts) > len(answers):
        cause = "its targets are long texts, which only a judge (judge=NAME) could compare with the replies"
    else:
        return
    raise UserError(
        f"{where} cannot be scored by itself, since {cause}. "
        "Give the questions that it ran on, as in dataset=table dataset.source=FILE."
    )


def write_questions(
    logs: Sequence[AnswerSet], folder: Path, has_judge: bool, where: str
) -> tuple[Path, list[AnswerSet]]:
    """Write the questions of one run's logs to a file, and return it with the logs keyed by its ids.

    The same questions give the same file, so the runs of different models can be compared.
    """
    rows, keyed = [], []
    for log in logs:
        task = log.origin.get("task", "")
        ids = [f"{task}-{own}" if logs[1:] else own for own in log.ids.get("doc_id") or log.ids["id"]]
        questions = list(map(_question, log.answers))
        _check_targets(log.answers, questions, has_judge, where)
        rows += [
            {"id": own} | row | ({"task": task} if logs[1:] else {}) for own, row in zip(ids, questions, strict=True)
        ]
        keyed.append(dataclasses.replace(log, ids={"id": ids}))
    rows.sort(key=lambda row: (row.get("task", ""), len(row["id"]), row["id"]))
    name = logs[0].benchmark if logs[1:] else logs[0].origin.get("task", "")
    path = folder / digest(rows)[:12] / f"{Path(name).name or 'questions'}.jsonl"
    if not path.exists():
        write_json_lines(path, rows)
    return path, keyed
