"""Reasons to stop an import after the join. Each error names the setting that lets a sound file through."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from seethink.benchmarks.protocol import Response
from seethink.core.errors import UserError, warn
from seethink.core.guesses import settle
from seethink.core.items import Example
from seethink.files.ids import ROW_NUMBERS, counts_rows
from seethink.importers.answers import Answer, AnswerSet, OtherDataset, Stated
from seethink.importers.items import Items, accepted, label_in_own_order
from seethink.importers.options import LETTERS, listed_options, options_in, options_of
from seethink.importers.questions import plain, resembles

_GIVE_THE_TABLE = "Give the questions that were run as dataset.source"
_YES_OR_NO = {"yes", "no", "true", "false", "y", "n", "t", "f", "0", "1"}
_FEWEST_FOR_A_COPY = 10  # a model can well be right on fewer items than this


class Match(NamedTuple):
    answer: Answer
    example: Example
    order: list[int] | None  # of the options as the model saw them, if the file lists the item's options


def _check_identity(rows: Sequence[Match], items: Items, key: str, where: str) -> None:
    """Stop at a row that has another item's question or picture, or if most rows' questions are not the dataset's."""
    strangers, compared = [], 0
    for answer, example, _ in rows:
        asks = items.index.asks(answer.question, example.item.text)
        asking = [other.item.id for other in items.index.asking(answer.question)] if asks is False else []
        showing = [] if example.item.id in (pictured := items.index.showing(answer.picture)) else sorted(pictured)
        if others := asking or showing:
            what = "question" if asking else "picture"
            raise UserError(
                f"{where}, row {answer.row}: by its {key} this is item {example.item.id}, and by its {what} item "
                f"{others[0]}. {_GIVE_THE_TABLE}, match by the {what}s with --id-column none, or trust the ids with "
                f"--skip-checks {what}s."
            )
        compared += asks is not None
        strangers += [answer.row] if asks is False and not resembles(answer.question, example.item.text) else []
    if strangers:
        cause = f"{len(strangers):,} of {compared:,} questions are not those of the dataset, as in row {strangers[0]}"
        if 2 * len(strangers) > compared:
            fix = f"{_GIVE_THE_TABLE}. If they are only reworded, add --skip-checks questions."
            raise OtherDataset(f"{where}: {cause}. {fix}")
        warn(f"{where}: {cause}")


def _has_moved_option(listed: Sequence[str], example: Example) -> bool:
    """Return whether one of the item's options is listed under another letter."""
    own = list(map(plain, options_of(example)))
    return any(text and text in own and [text] != own[at : at + 1] for at, text in enumerate(map(plain, listed)))


def _check_options(choices: Sequence[Match], where: str) -> None:
    """Stop if the file lists other options than the dataset, so that its letters would mean something else."""
    unmatched = [row for row in choices if row.order is None]
    in_columns = [(row, listed_options(row.answer)) for row in unmatched if row.answer.options]
    moved = [row for row, listed in in_columns if _has_moved_option(listed, row.example)]
    foreign = [row for row, listed in in_columns if not {*map(plain, listed)} & {*map(plain, options_of(row.example))}]
    asked = ((row, text) for row in unmatched if (text := row.answer.prompt or row.answer.question))
    in_prompts = [row for row, text in asked if _has_moved_option(options_in(text), row.example)]
    # Excel rewrites a few options, such as fractions, and a few prompts are split wrongly.
    for others, tolerated in ((moved, 0), (foreign, 0.5), (in_prompts, 0.02)):
        if len(others) > tolerated * len(choices):
            raise UserError(
                f"{where}: {len(others):,} of {len(choices):,} rows list other options than the dataset's, as row "
                f"{others[0].answer.row} does. {_GIVE_THE_TABLE}. If each letter still means the same option, add "
                "--skip-checks options."
            )


def _check_labels(rows: Sequence[Match], items: Items, where: str) -> None:
    """Stop if the file's labels are not the dataset's, provided that it writes them as the dataset does."""
    labels = [(row, label_in_own_order(row.answer, row.order)) for row in rows if row.answer.label]
    labels = [(row, label) for row, label in labels if row.example.label.answer]
    differing = [(row, label) for row, label in labels if label not in accepted(row.example)]
    known = ((label, [*LETTERS[: len(options_of(row.example))].lower()] or items.labels) for row, label in differing)
    if 2 * len(differing) > len(labels) and 10 * sum(label not in own for label, own in known) > len(labels):
        return  # it has another notation, such as the options' texts for their letters
    others = [
        row
        for row, label in differing
        if (label in items.labels or options_of(row.example) or not any(own in label for own in accepted(row.example)))
        and not items.is_right(Response(row.answer.label), row.example)
    ]
    for answer, example, _ in others[:1]:
        theirs, ours = answer.label[:40], str(example.label.answer)[:40]
        raise UserError(
            f"{where}: its own label differs from the dataset's in {len(others):,} of {len(labels):,} rows: row "
            f"{answer.row} has {theirs!r} where item {example.item.id} has {ours!r}. Its rows or options may stand in "
            f"another order. {_GIVE_THE_TABLE}, or score by the dataset's labels with --skip-checks labels."
        )


def check_same_items(rows: Sequence[Match], items: Items, key: str, stated: Stated, where: str) -> None:
    """Stop if the file's questions, pictures, options or labels are not those of the items that it was joined to."""
    _check_identity([row for row in rows if row.answer.question or row.answer.picture], items, key, where)
    choices = [row for row in rows if options_of(row.example)]
    if "options" not in stated.skip_checks:
        _check_options(choices, where)
    _check_labels(choices, items, where)
    _check_labels([row for row in rows if not options_of(row.example)], items, where)


def check_all_found(answers: AnswerSet, key: Sequence[str | None], items: Items, where: str) -> None:
    """Stop if rows without ids found no item while items got no answer, since those items would count as wrong."""
    lost = [answer for answer, item_id in zip(answers.answers, key, strict=True) if item_id is None]
    if lost and not set(key).issuperset(items.selected):
        raise UserError(
            f"{where}: {len(lost):,} of {len(key):,} rows, such as row {lost[0].row}, ask a question that the dataset "
            f"lacks or has several times. {_GIVE_THE_TABLE}, or name a column of ids with --id-column."
        )


def check_ids(answers: AnswerSet, rows: Sequence[Match], items: Items, key: str, stated: Stated, where: str) -> None:
    """Stop if numeric ids may be numbered otherwise than the dataset's, and no question or picture confirms them."""
    ids = list(map(items.item_id, answers.ids[key]))
    if not all(map(str.isdecimal, ids)):
        return
    confirmed = (row.answer for row in rows if items.index.asks(row.answer.question, row.example.item.text))
    if len({answer.question for answer in confirmed}) > 1 or any(items.index.showing(row[0].picture) for row in rows):
        return
    strangers, unanswered = set(ids) - items.by_id.keys(), items.by_id.keys() - set(ids)
    is_early = strangers == {"0"} and "1" in items.by_id and bool(unanswered)
    if is_early or (strangers == {str(len(items.by_id))} and "0" in unanswered):
        raise UserError(
            f"{where}: its ids count from {0 if is_early else 1} and the dataset's from {1 if is_early else 0}, so "
            "each answer would be marked against its neighbour's label. Renumber them, or add the questions."
        )
    if stated.id_column:
        return
    if 2 * len(strangers) > len(ids):
        raise OtherDataset(
            f"{where}: most of its ids match no item, and they are only numbers, so it may answer another dataset. "
            f"If they are this dataset's ids, say so with --id-column {key}."
        )
    if items.id_column == ROW_NUMBERS:
        raise UserError(
            f"{where}: the dataset has no id column, so nothing shows which items the numbers in '{key}' mean. Name "
            f"its ids as dataset.columns.id or, if these count its rows from 1, say so with --id-column {key}."
        )
    in_order = list(itertools.islice(items.by_id, len(ids)))
    may_count = key in ("index", "idx") and key != items.id_column and counts_rows(ids)
    if may_count and in_order != ids and set(in_order) == set(ids):
        raise UserError(
            f"{where}: its '{key}' could be the items' ids or count the dataset's rows, which stand in another "
            f"order. If it holds the ids, say so with --id-column {key}."
        )


def _check_codes(answers: AnswerSet, rows: Sequence[Match], items: Items, where: str) -> None:
    """Stop if a script wrote the answers in a notation that no label has, so that they would earn nothing."""
    replies = [(row.answer.response.text.casefold().removesuffix(".0"), row.example) for row in rows]
    small_numbers = [(text, example) for text, example in replies if text.isdecimal() and len(text) < 3]
    in_words = [text for text, example in replies if small_numbers and _has_options_in_words(example)]
    numbered = [text for text, example in small_numbers if _has_options_in_words(example)]
    is_index = answers.column.endswith(("idx", "index")) and 2 * len(small_numbers) > len(replies)
    closed = [(text, own) for text, own in replies if not options_of(own) and accepted(own) & _YES_OR_NO]
    spelt = [text for text, _ in closed if text in _YES_OR_NO and text not in items.labels]
    if all(label.isdecimal() for _, example in closed for label in accepted(example)):  # they may be counts
        spelt = [text for text in spelt if not text.isdecimal()]
    commas = [text for text, own in replies if "," in text and text.replace(",", ".") == own.label.answer]
    if is_index or 2 * len(numbered) > len(in_words):
        cause = f"are numbers such as {small_numbers[0][0]}, which seem to count the options"
        fix = "Say what they mean, as in --answer-codes 0=A,1=B,2=C,3=D"
    elif 2 * len(spelt) > len(closed) and 10 * len(spelt) > len(replies):
        cause = f"are codes such as '{spelt[0]}', which no label of the dataset uses"
        fix = "Say what they mean, as in --answer-codes 1=yes,0=no"
    elif 20 * len(commas) > len(replies):
        cause, fix = f"have decimal commas, as in {commas[0]}", "Save the file with decimal points"
    else:
        return
    raise UserError(
        f"{where}: the answers in '{answers.column}' {cause}. {fix}. "
        "If the model wrote them so, add --skip-checks codes."
    )


def _has_options_in_words(example: Example) -> bool:
    return bool(options := options_of(example)) and not any(map(str.isdecimal, "".join(options)))


def _are_right(responses: Iterable[Response], rows: Sequence[Match], items: Items) -> bool:
    """Return whether at least 95% are right. A copy of the labels may have a few that are not read as right."""
    wrong = (row for response, row in zip(responses, rows, strict=True) if not items.is_right(response, row.example))
    return bool(rows) and next(itertools.islice(wrong, len(rows) // 20, None), None) is None


def check_answer_column(answers: AnswerSet, rows: Sequence[Match], items: Items, stated: Stated, where: str) -> None:
    """Stop if the column that was taken for a model's answers holds codes, or may be a copy of the labels."""
    if "codes" not in stated.skip_checks:
        _check_codes(answers, rows, items, where)
    column = answers.column
    if stated.answer_column or any(word in column for word in ("pred", "guess", "model")):
        return
    is_large = len(rows) >= _FEWEST_FOR_A_COPY
    has_questions = any(row.answer.question for row in rows)
    may_be_a_copy = (column == "answer" and has_questions) or (column.endswith(("answer", "output")) and is_large)
    if not (may_be_a_copy or answers.rival_columns):
        return
    replies, labels = (row.answer.response for row in rows), (Response(row.answer.label) for row in rows)
    # Where the labels stand in another column, this one is a model's that was right throughout.
    if not _are_right(replies, rows, items) or _are_right(labels, rows, items):
        return
    if answers.rival_columns:
        settle("model's answer column", [column, *answers.rival_columns], key="--answer-column", where=where)
    raise UserError(
        f"{where} looks like the dataset itself, since its column '{column}' equals the labels. "
        "Name the column of a model's answers with --answer-column."
    )
