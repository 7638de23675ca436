"""Finding the item of each recorded answer: by id, by position or by content, whichever the file bears out."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

from seethink.benchmarks.protocol import Recording, Response
from seethink.core.errors import UserError, unknown
from seethink.core.guesses import record, settle
from seethink.core.items import Example
from seethink.files.ids import ROW_NUMBERS, counts_rows
from seethink.files.tables import column_name
from seethink.importers import checks
from seethink.importers.answers import Answer, AnswerSet, OtherDataset, Stated
from seethink.importers.items import Items, accepted
from seethink.importers.options import in_own_order, is_shuffled, shown_order

Key = list[str | None]  # for each answer the id of its item, or None where that is not known

_ROW_COUNTERS = ("index", "idx", "doc_id", "编号", "序号")
_COMPARED = ("question", "picture", "label")  # the fields of an answer that --skip-checks empties
_BY_POSITION, _BY_CONTENT = "the rows' order", "the questions and pictures"


def _best_items(answer: Answer, items: Items) -> list[Example]:
    """Return the items that the answer's question, picture, options and label fit best."""
    showing = items.index.showing(answer.picture).values()
    asking = [example for example in showing if items.index.asks(answer.question, example.item.text) is not False]
    candidates = asking or items.index.asking(answer.question)
    fits = [items.fit(answer, example) for example in candidates] if candidates[1:] else [0] * len(candidates)
    best = max(fits, default=0)
    return [example for example, fit in zip(candidates, fits, strict=True) if fit == best]


def _by_content(answers: Sequence[Answer], items: Items) -> Key:
    """Find each answer's item by its content. Answers to items with equal content and labels are paired in order."""
    alike = defaultdict(list)
    for at, answer in enumerate(answers):
        alike[dataclasses.replace(answer, row=0, response=Response())].append(at)
    key: Key = [None] * len(answers)
    for content, places in alike.items():
        best = _best_items(content, items)
        if all(accepted(example) == accepted(best[0]) for example in best):
            for at, example in zip(places, best + best[-1:] * len(places), strict=False):
                key[at] = example.item.id
    return key


def _by_position(answers: AnswerSet, ids: Sequence[str], by_content: Key, items: Items) -> Key:
    """Give each answer the item at its position. Where a row was left out, the positions after it are off by one."""
    key: Key = [ids[at] if 0 <= at < len(ids) else None for at in answers.positions]
    confirmed: Key = [
        item_id if item_id and items.index.asks(answer.question, items.by_id[item_id].item.text) is not False else None
        for answer, item_id in zip(answers.answers, key, strict=True)
    ]
    taken = set(confirmed)
    repaired = [own or (None if found in taken else found) for own, found in zip(confirmed, by_content, strict=True)]
    return key if repaired == confirmed else repaired


def _fit(answers: Sequence[Answer], key: Key, items: Items) -> float:
    pairs = {item_id: answer for answer, item_id in zip(answers, key, strict=True) if item_id in items.by_id}
    return sum(items.fit(answer, items.by_id[str(item_id)]) for item_id, answer in pairs.items())


def _id_keys(answers: AnswerSet, items: Items) -> dict[str, Key]:
    """Return the file's columns of ids that the dataset knows best, with its own id column first."""
    keys: dict[str, Key] = {name: list(map(items.item_id, ids)) for name, ids in answers.ids.items()}
    known = {name: len(items.by_id.keys() & key) for name, key in keys.items()}
    fitting = (name for name in keys if known[name] and 2 * known[name] >= max(known.values()))
    return {name: keys[name] for name in sorted(fitting, key=lambda name: name != items.id_column)}


def _is_count(name: str, answers: AnswerSet, items: Items) -> bool:
    """Return whether a column may only number the file's rows, whatever the items' ids are."""
    ids = answers.ids[name]
    if answers.is_log:
        return all(map(str.isdecimal, ids))
    return name != items.id_column and name in _ROW_COUNTERS and counts_rows(ids)


def _other_keys(answers: AnswerSet, items: Items) -> dict[str, Key]:
    by_content, keys = _by_content(answers.answers, items), {}
    # A table may have been shuffled, which would not show if all of its questions were the same.
    if answers.positions and (answers.is_log or len({answer.question for answer in answers.answers}) > 1):
        keys[_BY_POSITION] = _by_position(answers, list(items.by_id), by_content, items)
        if len(items.selected) < len(items.by_id):
            keys[f"{_BY_POSITION} in the subset"] = _by_position(answers, items.selected, by_content, items)
    return keys | {_BY_CONTENT: by_content}


def _choose_key(answers: AnswerSet, items: Items, id_column: str | None, where: str) -> tuple[str, Key]:
    """Return the name and the values of the key that identifies the answers' items."""
    if id_column and id_column != "none":
        if (name := column_name(id_column)) not in answers.ids:
            raise unknown("column in --id-column:", id_column, [*answers.ids, "none"], where)
        return name, list(map(items.item_id, answers.ids[name]))
    by_id = {} if id_column else _id_keys(answers, items)
    real = {name: key for name, key in by_id.items() if not _is_count(name, answers, items)}
    keys = {name: key for name, key in real.items() if len(set(key)) == len(key) and items.id_column != ROW_NUMBERS}
    has_content = any(own.question or own.picture or (own.label and answers.is_log) for own in answers.answers)
    if not keys and has_content:
        keys = real | by_id | _other_keys(answers, items)
    if len(keys) > 1 and has_content:
        fits = {name: _fit(answers.answers, key, items) for name, key in keys.items()}
        keys = {name: key for name, key in keys.items() if fits[name] == max(fits.values()) > 0}
    names = [name for name in keys if name in real] or [*keys][:1] or [*real] or [*by_id]
    if not names:
        raise OtherDataset(
            f"{where}: none of its {len(answers.answers):,} rows has an id, a question or a picture that "
            f"dataset={items.experiment.dataset.choice} knows. Check dataset and dataset.source, or name the column of "
            "ids with --id-column."
        )
    keys = by_id | keys
    if names[0] == items.id_column and "record_id" not in names:  # in a JSON object, that is a rival of the key
        names = names[:1]
    distinct = {tuple(keys[name]): name for name in reversed(names)}
    chosen = str(settle("file's ids", reversed(distinct.values()), key="--id-column", where=where))
    return chosen, keys[chosen]


def join(answers: AnswerSet, items: Items, stated: Stated, where: str, is_source: bool = False) -> Recording:
    """Return the answers by item id, or stop if they cannot be trusted to be a model's answers to these items.

    `is_source` says that the items were read from this same file, so that each row is its own item.
    """
    if stated.skip_checks:
        record("checks skipped", ", ".join(stated.skip_checks))
        blank: dict[str, Any] = {name: "" for name in _COMPARED if f"{name}s" in stated.skip_checks}
        answers = dataclasses.replace(answers, answers=[dataclasses.replace(own, **blank) for own in answers.answers])
    if is_source and items.id_column == ROW_NUMBERS:
        name, key = _BY_POSITION, cast(Key, [str(position + 1) for position in answers.positions])
    else:
        id_column = items.id_column if is_source and items.id_column in answers.ids else stated.id_column
        name, key = _choose_key(answers, items, id_column, where)
    rows = [
        checks.Match(answer, example, shown_order(answer, example))
        for answer, item_id in zip(answers.answers, key, strict=True)
        if (example := items.by_id.get(item_id or ""))
    ]
    if not is_source:
        checks.check_same_items(rows, items, name, stated, where)
        if name in answers.ids:
            checks.check_ids(answers, rows, items, name, stated, where)
        elif "questions" not in stated.skip_checks:
            checks.check_all_found(answers, key, items, where)
    responses: dict[str, Response] = {}
    for answer, item_id in zip(answers.answers, key, strict=True):
        if item_id == "" or item_id in responses:
            cause = f"the item '{item_id}' already has an answer in this run" if item_id else "the id is empty"
            raise UserError(f"{where}, row {answer.row}: {cause}. Fix it, or tell runs apart with a run_id column.")
        responses[item_id or f"row {answer.row}"] = answer.response
    for answer, example, order in rows:
        if order and is_shuffled(order):
            record("order of the options", "the file's own")
            responses[example.item.id] = in_own_order(answer.response, example, order, items.experiment)
    if answers.column:
        checks.check_answer_column(answers, rows, items, stated, where)
    return Recording(responses, answers.roles, answers.origin, is_whole=is_source)
