"""Proposes how a table writes its answers, options and tags. Each is settled for the whole table, never row by row."""

from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.table.answers import NOTATION_WORDS, NOTATIONS, marked_result
from seethink.benchmarks.table.cells import Table, pictures_in
from seethink.benchmarks.table.options import are_initials, split_inline, without_letters
from seethink.benchmarks.table.rows import Choices, inline_options, question_text, read_choices, stated_type
from seethink.benchmarks.table.spec import ColumnNames, Proposal, TableSpec
from seethink.benchmarks.table.tags import tag_numbers, tag_places
from seethink.core.errors import UserError
from seethink.files.tables import Row, class_names

_GAPS = ("nan", "NA", "<NA>")
_YES, _NO = ["yes", "true"], ["no", "false"]
_TRUTH_CODES = (("1", "0"), ("y", "n"), ("t", "f"))

Read = list[tuple[Row, str, Choices]]  # each readable row, with its question and its choices


def gap_markers(table: Table, columns: ColumnNames) -> list[str]:
    """Return the texts that stand for an empty cell, as in a table from R. One option alone could really be `nan`."""

    def is_gap(marker: str) -> bool:
        *earlier, last = [table.columns[name].count(marker) for name in columns.options] or [0]
        rows = (line.cells for line in table.lines) if last or any(earlier) else ()
        most = max((sum(row.get(name) == marker for name in columns.options) for row in rows), default=0)
        ends_rows = last > 1 and not any(earlier)
        return most > bool(earlier) or ends_rows or any(marker in table.columns[name] for name in columns.hint)

    return list(filter(is_gap, _GAPS))


def describes_columns(table: Table, columns: ColumnNames) -> bool:
    """Return whether the first row looks like a description of the columns, as a survey tool or a template has."""
    first, *others = (line.cells for line in table.lines[:50])
    roles = {"id": columns.id, "question": columns.question, "answer": columns.answer}
    cells = {role: cell.casefold() for role, name in roles.items() if isinstance(cell := first.get(name or ""), str)}
    has_prose_id = " " in cells.get("id", "") and not any(" " in str(row.get(columns.id or "")) for row in others)
    naming = [role for role, text in cells.items() if role in text.replace("(", " ").replace(",", " ").split()]
    return bool(others) and (has_prose_id or (len(naming) > 1 and "answer" in naming))


def _read(table: Table, spec: TableSpec) -> Read:
    read = []
    for line in table.lines:
        try:
            read.append((line.cells, question_text(line.cells, spec), read_choices(line.cells, spec)))
        except UserError:  # the row is reported when it becomes an example
            continue
    return read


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
    rivals = (name for name in parsed if misfits[name] <= tolerated)
    return [best, *(name for name in rivals if any(map(lambda a, b: a and b and a != b, parsed[name], parsed[best])))]


def _counted_inline_options(read: Read) -> list[tuple[list[str], list[str]]]:
    """Return each row's answers and options, if every question lists options and a number picks one."""
    pairs = []
    for _, text, own in read:
        split = split_inline(text) if own.answers and own.answers[0].isdecimal() else None
        if not split or NOTATIONS["text"](own.answers, split[1]) or int(own.answers[0][:3]) > len(split[1]):
            return []
        pairs.append((own.answers, split[1]))
    return pairs


def _has_several(read: Read, spec: TableSpec) -> bool:
    """Return whether some row has several right options. A type for each row would give part of its answer away."""
    rows = [(text, own) for row, text, own in read if len("".join(own.answers)) > 1 and not stated_type(row, spec)]
    found: list[Any] = [(own.answers, own.options, spec.answer_is or "letter") for _, own in rows if own.options]
    if not any(own.options for _, _, own in read):
        found = [
            (own.answers, *inline[1:]) for text, own in rows if (inline := inline_options(text, own.answers, spec))
        ]
    return any(len(NOTATIONS[notation](answers, options) or ()) > 1 for answers, options, notation in found)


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


def _picture_tags(read: Read, columns: ColumnNames) -> str | None:
    """Return how the tags count. Some count from 0, and some name parts of one picture that was pasted together."""
    texts = ("\n".join([question, *own.options]) for _, question, own in read)
    tagged = [text for text in texts if "<" in text or "[" in text]
    if any(0 in tag_numbers(text) for text in tagged):
        return "from0"
    if len(columns.pictures) != 1 or not any(max(tag_places(text, 1), default=0) > 1 for text in tagged):
        return None
    most = max(len(list(pictures_in(row.get(columns.pictures[0], "")))) for row, _, _ in read)
    return "parts" if most == 1 else None


def propose_conventions(table: Table, proposal: Proposal) -> None:
    """Fill in how the table writes its options, answers and tags, where the user has not said."""
    stated, columns = proposal.spec, proposal.spec.columns
    read = _read(table, stated.model_copy(update={"option_letters": stated.option_letters or "keep"}))
    distinct = set() if stated.option_letters else {tuple(own.options) for _, _, own in read if own.options}
    if lettered := [options for options in distinct if without_letters(options)]:
        # Where most rows' options begin with their own letters, those are no initials.
        if 2 * len(lettered) >= len(distinct) and not all(are_initials(own, of_people=False) for own in lettered):
            proposal.fill("option_letters", "strip")
        read = _read(table, proposal.spec)
    pairs = [(own.answers, own.options) for _, _, own in read if own.options and own.answers]
    if columns.distractors or columns.answer in columns.options:
        proposal.fill("answer_is", "text")
    elif not stated.answer_is and (pairs := pairs or _counted_inline_options(read)):
        best, *rivals = _notations(pairs, stated.bad_rows == "skip")
        proposal.fill("answer_is", best)
        if rivals:
            words = " or its ".join(f"{NOTATION_WORDS[name]} ({name})" for name in (best, *rivals))
            proposal.doubts["answer_is"] = f"each answer could be its option's {words}"
    if _has_several(read, proposal.spec):
        proposal.fill("choose", "several")
    if short := [own.answers[0] for _, _, own in read if own.answers and not own.options]:
        proposal.fill("answer_names", _answer_names(table, set(short), stated))
        if 2 * sum(marked_result(answer) is not None for answer in short) > len(short):
            proposal.fill("answer_in", "solution")
    proposal.fill("picture_tags", _picture_tags(read, columns))
    # A few empty questions are likelier lost than printed in their pictures.
    empty, count = len(table.lines) - len(table.columns.get(columns.question or "", ())), len(table.lines)
    if columns.pictures and (2 * empty >= count or (empty > 1 and 10 * empty >= count)):
        proposal.fill("question_in", "picture")
