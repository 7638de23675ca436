"""One row becomes one example, by the spec alone. Nothing here looks at another row or at a file."""

import hashlib
from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.table import LETTERS, MULTIPLE, SHORT, SINGLE
from seethink.benchmarks.table.answers import NOTATIONS, marked_result, read_answers, right_letters, without_noise
from seethink.benchmarks.table.cells import is_picture, pictures_in
from seethink.benchmarks.table.names import is_revealing
from seethink.benchmarks.table.options import (
    are_initials,
    has_shuffled_letters,
    own_labels,
    read_options,
    split_inline,
    without_letters,
)
from seethink.benchmarks.table.spec import TableSpec
from seethink.benchmarks.table.tags import Found, Slots, numbered, tag_numbers, tag_places
from seethink.core.errors import UserError
from seethink.core.items import Example, Item, Label, Picture
from seethink.files.printed import as_list
from seethink.files.tables import Row, column_name, text_cell

# Not "multiple choice", which mostly means one right option out of several.
_TYPES = {
    **dict.fromkeys(("single", "sa", "single_choice", "单选"), SINGLE),
    **dict.fromkeys(("multiple", "ma", "multi_select", "多选"), MULTIPLE),
}


@dataclass(slots=True)
class Choices:
    """A row's options, and its answers as they are written."""

    options: list[str]  # an option that is a picture has that picture's name
    answers: list[str]
    pictures: dict[str, Picture]


def _texts(row: Row, column: str, listed: list[Any] | None) -> list[str]:
    return [text_cell({column: text}, column) for text in ([row.get(column, "")] if listed is None else listed)]


def stated_type(row: Row, spec: TableSpec) -> str | None:
    """Return single or multiple choice, where the row's own column says so."""
    return _TYPES.get(column_name(str(row.get(spec.columns.type)))) if spec.columns.type else None


def question_text(row: Row, spec: TableSpec) -> str:
    """Return the question, after its hint or passage."""
    if not spec.columns.hint:
        return text_cell(row, spec.columns.question)
    hints = (_texts(row, name, cell if isinstance(cell := row.get(name), list) else None) for name in spec.columns.hint)
    return "\n".join(filter(None, [*(text for own in hints for text in own), text_cell(row, spec.columns.question)]))


def read_choices(row: Row, spec: TableSpec) -> Choices:
    """Return the options in the row's columns, and its answers."""
    columns = spec.columns
    cells = [row.get(name, "") for name in columns.options]
    answers = read_answers(row.get(columns.answer or "", ""), beside_options=columns.answer in columns.options)
    if columns.distractors:
        # The right option would always stand first, so a hash of the question and the option gives the order.
        wrong = [text for name in columns.distractors for text in _texts(row, name, as_list(row.get(name))) if text]
        question = text_cell(row, columns.question)
        cells = [sorted([*answers, *wrong], key=lambda text: hashlib.sha256(ascii([question, text]).encode()).digest())]
    listed = read_options(cells) if cells else []
    options = [option.name if isinstance(option, Picture) else option for option in listed]
    if columns.answer == "answerkey" and len(cells) == 1 and (labels := own_labels(cells[0]))[:1] == ["1"]:
        answers = [LETTERS[labels.index(answer)] if answer in labels else answer for answer in answers]
    bare = without_letters(options) if spec.option_letters != "keep" else None
    if bare and (spec.option_letters or not are_initials(options)):
        unlettered = dict(zip(options, bare, strict=True))  # an answer that repeats its option repeats the letter too
        options, answers = bare, [unlettered.get(answer, answer) for answer in answers]
    return Choices(options, answers, {option.name: option for option in listed if isinstance(option, Picture)})


def inline_options(text: str, answers: list[str], spec: TableSpec) -> tuple[str, list[str], str] | None:
    """Return the question, the options that it lists and the answer's notation, if the answer is one of them."""
    if spec.options_in not in (None, "question") or not (split := split_inline(text)):
        return None
    if not answers:
        return (*split, "letter") if spec.options_in else None
    counts = spec.answer_is in ("index0", "index1") and not spec.columns.options
    notations = [str(spec.answer_is)] if counts or (spec.answer_is and spec.options_in) else ["letter", "text"]
    return next(((*split, name) for name in notations if NOTATIONS[name](answers, split[1])), None)


def _short_answers(answers: list[str], spec: TableSpec) -> list[str]:
    """Return what a reply may say, for a label that was written for a program."""
    if not answers:
        return answers
    first, *others = answers
    first = (marked_result(first) if spec.answer_in == "solution" else None) or first
    if others:
        return [first, *others]
    if names := (spec.answer_names or {}).get(first):
        return names
    return [first, short] if spec.match != "exact" and (short := without_noise(first)) else [first]


def _answer_format(row: Row, spec: TableSpec) -> tuple[str, dict[str, Any]]:
    """Return the sentence that asks for a unit or for rounding, and the item's details that say the same."""
    unit, places = text_cell(row, spec.columns.unit), text_cell(row, spec.columns.decimals).removesuffix(".0")
    if places and not (places.isdecimal() and len(places) < 3):
        raise UserError(f"'{places}' is no number of decimal places. Give a whole number.")
    wishes = [
        f"in {unit}" if unit else "",
        f"to {places} decimal place{'' if places == '1' else 's'}" if places else "",
    ]
    details: dict[str, Any] = ({"unit": unit} if unit else {}) | ({"decimals": int(places)} if places else {})
    return f"Give the answer {', '.join(filter(None, wishes))}." if details else "", details


def _picture_cells(row: Row, spec: TableSpec, found: Found) -> list[list[Picture]]:
    """Return the pictures of each picture column. The table's own bytes win over a file of the same path."""

    def pictures(column: str | None) -> list[Picture]:
        entries = pictures_in(cell) if (cell := row.get(column or "")) else ()
        return [own for entry in entries if (own := entry if isinstance(entry, Picture) else found.get(str(entry)))]

    cells, held = [pictures(name) for name in spec.columns.pictures], pictures(spec.columns.picture_bytes)
    return [held] if held and [own.sha256 for own in held] != [own.sha256 for cell in cells for own in cell] else cells


def _captions(row: Row, spec: TableSpec) -> tuple[str, ...]:
    captions = [text for name in spec.columns.caption for text in _texts(row, name, as_list(row.get(name)))]
    while captions and not captions[-1]:
        captions.pop()
    return tuple(captions)


def _slots(row: Row, item_id: str, texts: list[str], spec: TableSpec, found: Found, described: bool) -> Slots:
    first, all_text = 0 if spec.picture_tags == "from0" else 1, "\n".join(texts)
    if not (spec.columns.pictures or described):
        return Slots(item_id, {}, found, first, are_parts=False)
    cells = _picture_cells(row, spec, found)
    # MMMU keeps the figures of its explanations in the same columns as those of its questions.
    solutions = (cell for name, cell in row.items() if isinstance(cell, str) and "<" in cell and is_revealing(name))
    own = numbered(cells, all_text, first, (n for cell in solutions for n in tag_numbers(cell)))
    count = len(_captions(row, spec)) if described else 0
    if own and count not in (0, len(own)):
        raise UserError(
            f"{count} captions for {len(own)} pictures. Give one for each, as a JSON list or in the columns "
            "caption_1, caption_2 and so on."
        )
    are_parts = spec.picture_tags == "parts" and bool(own) and not own.keys() >= set(tag_places(all_text, first))
    own = own or {first + index: Picture(f"{item_id}-{index + 1}") for index in range(count)}
    return Slots(item_id, own, found, first, are_parts)


def to_example(row: Row, position: int, spec: TableSpec, found: Found, described: bool = False) -> tuple[Example, str]:
    """Return the row's example, and the first tag in it that has no picture ("" if there is none).

    `position` is the id where no column holds one. `found` has the pictures of the table's paths. With `described`,
    the row's captions will be shown, so they must fit its pictures, and may stand in for them.
    """
    columns = spec.columns
    if not (item_id := text_cell(row, columns.id) if columns.id else str(position)):
        raise UserError("the id is empty. Fill it in.")
    text, choices = question_text(row, spec), read_choices(row, spec)
    options, answers, notation = choices.options, choices.answers, spec.answer_is or "letter"
    details: dict[str, Any] = {"options_in": "picture"} if spec.options_in == "picture" and options and not text else {}
    as_written = None
    if options:
        split = split_inline(text) if spec.options_in == "question" else None
        if split and list(map(str.casefold, split[1])) == list(map(str.casefold, options)):
            text = split[0]
    elif inline := inline_options(text, answers, spec):
        as_written = None if spec.options_in else text
        text, options, notation = inline  # type: ignore[assignment]
    else:
        wish, details = _answer_format(row, spec)
        text, answers = "\n".join(filter(None, [text, wish])), _short_answers(answers, spec)

    kind = (stated_type(row, spec) or (MULTIPLE if spec.choose == "several" else SINGLE)) if options else SHORT
    if options and answers:
        if notation == "letter" and not spec.option_letters and has_shuffled_letters(options):
            fix = "Sort them or, if the answer counts their places, set dataset.option_letters=keep."
            raise UserError(f"the options' own letters are out of order. {fix}")
        answers = right_letters(answers, options, notation)
        if kind == SINGLE and len(answers[0]) > 1:
            if not as_written or stated_type(row, spec):
                raise UserError(f"a single-choice question has the answers {answers[0]}. Fix one of the two.")
            kind = MULTIPLE  # it is asked as it stands, so its type gives nothing away

    slots = _slots(row, item_id, [text, *options], spec, found, described)
    is_in_picture = slots.pictures and spec.question_in == "picture"
    if columns.question and not text_cell(row, columns.question) and not is_in_picture:
        fix = "set dataset.question_in=picture if the picture holds it" if slots.pictures else "remove the row"
        raise UserError(f"the question is empty. Fill it in, or {fix}.")
    own = list(slots.pictures) if any(map(row.get, columns.pictures)) else []
    text, *shown = slots.placed(text, *options)
    for index, option in enumerate(options) if found or choices.pictures else ():
        if option in choices.pictures or (option in found and is_picture(option)):
            shown[index] = slots.of_picture(choices.pictures.get(option) or found[option])
    optional = {
        "options": shown,
        "as_written": as_written and slots.with_leading(*slots.placed(as_written)),
        "instruction": spec.instruction if as_written or not shown else None,
        "probe_of": text_cell(row, columns.probe_of),
    }
    details = {key: value for key, value in optional.items() if value} | details
    first = next(iter(own or [picture for picture in slots.pictures if picture.sha256]), None)
    captions = _captions(row, spec) if columns.caption else ()
    item = Item(
        item_id,
        slots.with_leading(text, *([] if "options_in" in details else shown)),
        tuple(slots.pictures),
        {"type": kind},
        text_cell(row, columns.cluster) or (first.name if first else None),
        details,
        captions if len(captions) <= len(slots.pictures) else (),
    )
    label = Label(item_id, next(iter(answers), None), details={"also": answers[1:]} if answers[1:] else {})
    return Example(item, label), next(iter(slots.unmatched), "")
