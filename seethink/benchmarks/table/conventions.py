"""Proposes how a table writes its answers, options and tags. Each is settled for the whole table, never row by row."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from seethink.benchmarks.table.answers import NOTATION_WORDS, NOTATIONS, marked_result
from seethink.benchmarks.table.cells import Table, pictures_in
from seethink.benchmarks.table.options import are_initials, has_headed_options, split_inline, without_letters
from seethink.benchmarks.table.rows import Choices, inline_options, question_text, read_choices, stated_type
from seethink.benchmarks.table.spec import Proposal, TableSpec
from seethink.benchmarks.table.tags import tag_numbers, tag_places
from seethink.core.errors import UserError
from seethink.files.tables import Row, class_names

_GAPS = ("nan", "NA", "<NA>")
_YES, _NO = ["yes", "true"], ["no", "false"]
_TRUTH_CODES = (("1", "0"), ("y", "n"), ("t", "f"))

Read = list[tuple[Row, str, Choices]]  # each readable row, with its question and its choices


def gap_markers(table: Table, spec: TableSpec) -> list[str]:
    """Return the texts that stand for an empty cell, as in a table from R. One option alone could really be `nan`."""

    def is_gap(marker: str) -> bool:
        *earlier, last = [table.columns[name].count(marker) for name in spec.columns.options] or [0]
        rows = (line.cells for line in table.lines) if last or any(earlier) else ()
        most = max((sum(row.get(name) == marker for name in spec.columns.options) for row in rows), default=0)
        ends_rows = last > 1 and not any(earlier)
        return most > bool(earlier) or ends_rows or any(marker in table.columns[name] for name in spec.columns.hint)

    return list(filter(is_gap, _GAPS))


def describes_columns(table: Table, spec: TableSpec) -> bool:
    """Return whether the first row looks like a description of the columns, as a survey tool or a template has."""
    first, *others = (line.cells for line in table.lines[:50])
    roles = {"id": spec.columns.id, "question": spec.columns.question, "answer": spec.columns.answer}
    cells = {role: cell.casefold() for role, name in roles.items() if isinstance(cell := first.get(name or ""), str)}
    has_prose_id = " " in cells.get("id", "") and not any(" " in str(row.get(roles["id"] or "")) for row in others)
    naming = [role for role, text in cells.items() if role in text.replace("(", " ").replace(",", " ").split()]
    return bool(others) and (has_prose_id or (len(naming) > 1 and "answer" in naming))


def _read(table: Table, spec: TableSpec) -> Read:
    read = []
    for line in table.lines:
        with suppress(UserError):  # the row is reported when it becomes an example
            read.append((line.cells, question_text(line.cells, spec), read_choices(line.cells, spec)))
    return read


def _letters_are_a_habit(read: Read) -> bool:
    """Return whether most rows' options begin with their own letters, which are then no initials."""
    distinct = {tuple(choices.options) for _, _, choices in read if choices.options}
    lettered = [options for options in distinct if without_letters(options)]
    return 2 * len(lettered) >= len(distinct) and not all(are_initials(own, of_people=False) for own in lettered)


def _notations(pairs: Sequence[tuple[list[str], list[str]]], skips_bad_rows: bool) -> list[str]:
    """Return the notation that fits the most rows, and then any that fits as many with other results."""
    fitting = [name for name, parse in NOTATIONS.items() if all(parse(*pair) for pair in pairs)]
    if len(fitting) == 1:
        return fitting
    parsed = {name: [NOTATIONS[name](*pair) for pair in pairs] for name in fitting or NOTATIONS}
    misfits = {name: results.count(None) for name, results in parsed.items()}
    best = min(misfits, key=misfits.__getitem__)
    # Once misfits may be left out, a row that rules out a rival could itself be a bad one.
    tolerated = max(misfits[best], len(pairs) // 2) if skips_bad_rows and misfits[best] else misfits[best]
    differs = {
        name: any(a and b and a != b for a, b in zip(own, parsed[best], strict=True)) for name, own in parsed.items()
    }
    return [best, *(name for name in parsed if misfits[name] <= tolerated and differs[name])]


def _counted_inline_options(read: Read) -> list[tuple[list[str], list[str]]]:
    """Return each row's answers and options, if every question lists options under a heading and a number picks one."""
    pairs = []
    for _, text, choices in read:
        split = split_inline(text) if choices.answers and choices.answers[0].isdecimal() else None
        if not split or not has_headed_options(text) or NOTATIONS["text"](choices.answers, split[1]):
            return []
        pairs.append((choices.answers, split[1]))
    return pairs


def _has_several(read: Read, spec: TableSpec) -> bool:
    """Return whether some row has several right options. A type for each row would give part of its answer away."""
    rows = [(text, own) for row, text, own in read if not stated_type(row, spec)]
    found = [(own.answers, own.options, spec.answer_is or "letter") for _, own in rows if own.options]
    for text, own in rows if not found else ():
        if own.answers and (inline := inline_options(text, own.answers, spec)):
            found.append((own.answers, inline[1], inline[2]))  # type: ignore[arg-type]
    long = (entry for entry in found if len("".join(entry[0])) > 1)
    return any(len(NOTATIONS[notation](answers, options) or ()) > 1 for answers, options, notation in long)


def _answer_names(table: Table, labels: set[str], spec: TableSpec) -> dict[str, list[str]]:
    """Return what codes stand for: a parquet file's class labels, or yes and no if no other label is like them."""
    if classes := class_names(table.lines[0].file.path, spec.columns.answer or ""):
        return {code: [name, code] for code, name in classes.items() if code in labels}
    plain = {label: label.casefold().removesuffix(".0") for label in labels}
    written = set(plain.values())
    letters = {label for label in written if len(label) == 1 and label.isalpha()}
    pairs = [("true", "false"), *(codes for codes in _TRUTH_CODES if set(codes) in (written, letters))]
    meanings = {code: meaning for pair in pairs for code, meaning in zip(pair, (_YES, _NO), strict=True)}
    names = {label: [label, *meanings[code]] for label, code in sorted(plain.items()) if code in meanings}
    return names if spec.match != "exact" and getattr(spec, "metric", None) in (None, "equal") else {}


def _picture_tags(read: Read, spec: TableSpec) -> str | None:
    """Some benchmarks count their tags from 0, and some paste a question's pictures into one and keep the tags."""
    texts = [
        text for _, question, choices in read if "<" in (text := "\n".join([question, *choices.options])) or "[" in text
    ]
    if any(0 in tag_numbers(text) for text in texts):
        return "from0"
    if len(spec.columns.pictures) != 1 or not any(max(tag_places(text, 1), default=0) > 1 for text in texts):
        return None
    return (
        "parts"
        if max(len(list(pictures_in(row.get(spec.columns.pictures[0], "")))) for row, _, _ in read) == 1
        else None
    )


def propose_conventions(table: Table, proposal: Proposal) -> None:
    """Fill in how the table writes its options, answers and tags, where the user has not said."""

    def fill(key: str, value: Any) -> None:
        if value and getattr(proposal.spec, key) is None:
            proposal.spec = proposal.spec.model_copy(update={key: value})

    stated = proposal.spec
    read = _read(table, stated.model_copy(update={"option_letters": stated.option_letters or "keep"}))
    if not stated.option_letters and any(own.options and without_letters(own.options) for _, _, own in read):
        fill("option_letters", "strip" if _letters_are_a_habit(read) else None)
        read = _read(table, proposal.spec)
    pairs = [(own.answers, own.options) for _, _, own in read if own.options and own.answers]
    if stated.columns.distractors or stated.columns.answer in stated.columns.options:
        fill("answer_is", "text")
    elif not stated.answer_is and (pairs := pairs or _counted_inline_options(read)):
        best, *rivals = _notations(pairs, stated.bad_rows == "skip")
        fill("answer_is", best)
        if rivals:
            words = " or its ".join(f"{NOTATION_WORDS[name]} ({name})" for name in (best, *rivals))
            proposal.doubts["answer_is"] = f"each answer could be its option's {words}"
    fill("choose", "several" if _has_several(read, proposal.spec) else None)

    short = [own.answers[0] for _, _, own in read if own.answers and not own.options]
    fill(
        "answer_in", "solution" if 2 * sum(marked_result(answer) is not None for answer in short) > len(short) else None
    )
    fill("answer_names", _answer_names(table, set(short), stated) if short else None)
    fill("picture_tags", _picture_tags(read, stated))
    if stated.columns.question and stated.columns.pictures:
        # A few empty questions are likelier lost than printed in their pictures.
        empty, count = len(table.lines) - len(table.columns[stated.columns.question]), len(table.lines)
        fill("question_in", "picture" if 2 * empty >= count or (empty > 1 and 10 * empty >= count) else None)
