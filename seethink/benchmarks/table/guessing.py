"""Best guesses for the roles that no name settles. Each is a doubt: it is printed for the user, and never acted on."""

from collections.abc import Iterable, Iterator

from seethink.benchmarks.table import names
from seethink.benchmarks.table.answers import NOTATIONS
from seethink.benchmarks.table.cells import Table, is_picture
from seethink.benchmarks.table.draft import SAMPLED_ROWS, Draft, quoted
from seethink.benchmarks.table.options import read_options, split_inline
from seethink.core.errors import UserError
from seethink.files.picture_paths import has_word

_NOT_CATEGORIES = {"yes", "no", "true", "false"}
_LONG_TEXT = 60


def _share(table: Table, name: str, marks: str) -> float:
    """Return the share of the column's texts that hold one of the marks."""
    texts = table.texts(name)
    return sum(any(mark in text for mark in marks) for text in texts) / max(len(texts), 1)


def _guess_question(draft: Draft) -> None:
    """Guess the question by its look. A quiz with pictures and no other text asks in its pictures."""
    table = draft.table

    def could_ask(name: str) -> bool:
        texts = table.texts(name)
        differ = len(set(texts)) == len(table.lines) and any(" " in text or not text.isascii() for text in texts)
        return not names.is_revealing(name) and (
            differ or table.mean_length(name) > 25 or _share(table, name, "?？") > 0
        )

    def likelihood(name: str) -> tuple[bool, float, float]:
        return "question" in name, round(_share(table, name, "?？"), 1), table.mean_length(name)

    if texts := list(filter(could_ask, draft.free())):
        draft.guess("question", [max(texts, key=likelihood)], "no column is called question")
    elif not draft.roles.get("pictures") or not (draft.roles.get("options") or draft.one("answer") == "answer"):
        raise UserError(
            f"{table.lines[0].file.relative}: no column is called question, or looks like one. Its columns are "
            f"{', '.join(table.columns)}. Name it as dataset.columns.question, or set that to none if the pictures ask."
        )


def _points_into(draft: Draft, answer: str, reading: list[str], notations: Iterable[str]) -> bool:
    """Return whether every answer is the letter, number or text of one of the options in those columns."""
    rows = [row for row in draft.sample if isinstance(row.get(answer), str) and row[answer]]
    try:
        pairs = [([row[answer]], [*map(str, read_options([row.get(name, "") for name in reading]))]) for row in rows]
    except UserError:
        return False
    fits = ((name, [NOTATIONS[name](*pair) for pair in pairs]) for name in notations)
    # Unlike further accepted answers, options do not always hold the answer's text in one place.
    return any(own and all(own) and (name != "text" or len(set(map(str, own))) > 1) for name, own in fits)


def _could_be_topics(draft: Draft, name: str) -> bool:
    values, questions = set(map(str.casefold, draft.table.texts(name))), draft.table.texts(draft.one("question"))
    are_words = all(len(value) > 2 and value[0].isalpha() for value in values) and not values & _NOT_CATEGORIES
    return are_words and draft.table.holds_categories(name) and 2 * len(set(questions)) > len(questions)


def _guess_answer(draft: Draft) -> None:
    table, answer, options = draft.table, draft.one("answer"), draft.roles.get("options")
    free = [name for name in draft.free() if any(isinstance(cell, str | list) for cell in table.columns[name][:1])]
    free = [name for name in free if not is_picture(table.columns[name][0])]
    in_series = {name for own in names.series(free).values() for name in names.counted(own)}
    likely = [name for name in free if has_word(name, names.ANSWER_WORDS) and not has_word(name, ("type", "model"))]
    likely.sort(key=lambda name: ("answer" not in name, name in in_series, table.mean_length(name)))
    if answer == "label" and not options and _could_be_topics(draft, answer):
        draft.guess("answer", likely[:1] or [answer], "'label' could hold the answers, or the questions' categories")
    elif not answer:
        notations = NOTATIONS if draft.doubts or "cop" in free else ("letter", "text")
        fitting = [name for name in likely + free if options and _points_into(draft, name, options, notations)]
        last = free[-1:] if "columns.question" in draft.doubts else []
        if guessed := fitting or likely or [name for name in last if name.startswith(("column_", "output"))]:
            draft.guess("answer", guessed[:1], "no column is called answer")


def _other_options(draft: Draft) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the columns that could be options under other names, each with the notations that would be evidence."""
    free = draft.free()
    readings = [columns for own in names.series(free).values() if (columns := names.counted(own))]
    for name in free:
        cells = draft.table.columns[name][:SAMPLED_ROWS]
        if all(not isinstance(cell, str) or "|" in cell or cell[0] in "[A(" for cell in cells):
            readings.append([name])
    for reading in readings + ([free] if free and all(name.startswith("column_") for name in free) else []):
        if reading[0] in ("0", "1") or any(word in reading[0] for word in names.OPTION_WORDS):
            yield reading, [name for name in NOTATIONS if name != "text" or reading[1:]]
        else:  # a count or a mark is a small number too
            has_words = any(letter.isalpha() for row in draft.sample for letter in str(row.get(reading[0], "")))
            yield reading, ["letter", "index0"] if has_words else ["letter"]


def _guess_options(draft: Draft, answer: str) -> None:
    question, free = draft.one("question"), draft.free()
    if any(map(split_inline, draft.table.texts(question)[:SAMPLED_ROWS])):
        return

    def lists_options(name: str) -> bool:
        splits = ((str(row.get(answer)), split_inline(str(row.get(name, "")))) for row in draft.sample)
        return not names.is_revealing(name) and all(own and NOTATIONS["letter"]([text], own[1]) for text, own in splits)

    wrong = [name for name in free if names.stem_of(name) in ("distractor", "incorrect_answer", "wrong_answer")]
    if wrong[1:] or (wrong and isinstance(draft.sample[0].get(wrong[0]), list)):
        draft.guess("distractors", sorted(wrong), "these look like wrong options, to be shuffled with the answer")
    elif found := [own for own, notations in _other_options(draft) if _points_into(draft, answer, own, notations)]:
        draft.guess("options", found[0], f"the answers point into {quoted(found)}, which may be the options")
    elif "question" not in draft.stated and (fuller := list(filter(lists_options, free))):
        draft.guess("question", fuller[:1], f"'{fuller[0]}' lists the options, and '{question}' does not")


def _guess_unused_texts(draft: Draft) -> None:
    """Ask about each text that no prompt would show, unless it is known to hold a solution or a caption."""
    table, questions = draft.table, draft.table.texts(draft.one("question"))

    def could_be_needed(name: str) -> bool:
        texts = table.texts(name)
        if not texts or names.is_revealing(name) or names.stem_of(name) in names.CAPTIONS or is_picture(texts[0]):
            return False
        if len(texts) == len(questions) and all(map(str.__contains__, questions, texts)):
            return False
        is_prose = texts[0][0] not in "[{" and any(" " in text or not text.isascii() for text in texts)
        is_named = name in names.LIKELY_CONTEXTS and not table.holds_categories(name)
        are_sentences = 2 * sum(text.endswith((".", "?", "。", "？")) and len(text) > 20 for text in texts) > len(texts)
        return is_prose and (is_named or are_sentences or table.mean_length(name) > _LONG_TEXT)

    rivals = names.usual_names("question") if "question" in draft.stated else []
    needed = [name for name in draft.free() if name not in rivals and could_be_needed(name)]
    if shown := [name for name in needed if name in names.LIKELY_CONTEXTS]:
        reason = f"the question may need {quoted([shown])}. If it does not, move that to `unused`"
        draft.guess("hint", shown + draft.roles["hint"], reason)
    if others := [name for name in needed if name not in shown]:
        reason = f"{quoted([others])} is text that would not be shown. To show it, move it to `hint`"
        draft.guess("unused", draft.roles.get("unused", []) + others, reason)


def guess_the_rest(draft: Draft) -> None:
    """Guess the question, the answer and the options where no name gave them, and ask about any text left over."""
    if "question" not in draft.roles:
        _guess_question(draft)
    if "answer" not in draft.stated:
        _guess_answer(draft)
    if (answer := draft.one("answer")) and not draft.roles.keys() & {"options", "distractors"}:
        _guess_options(draft, answer)
    if not draft.leaves_the_rest:
        _guess_unused_texts(draft)
