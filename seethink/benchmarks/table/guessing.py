"""Best guesses for the roles that no name settles. Each is a doubt: it is printed for the user, and never acted on."""

from seethink.benchmarks.table import names
from seethink.benchmarks.table.answers import NOTATIONS
from seethink.benchmarks.table.cells import is_picture
from seethink.benchmarks.table.draft import SAMPLED_ROWS, Draft, quoted
from seethink.benchmarks.table.options import read_options, split_inline
from seethink.core.errors import UserError
from seethink.files.picture_paths import has_word

_LONG_TEXT = 60


def _guess_question(draft: Draft) -> None:
    """Guess the question by its look. A quiz with pictures and no other text asks in its pictures."""
    table = draft.table

    def likelihood(name: str) -> tuple[bool, float, float]:
        texts = table.texts(name)
        asking = sum("?" in text or "？" in text for text in texts) / len(texts)
        return "question" in name, round(asking, 1), table.mean_length(name)

    texts = [name for name in draft.free() if table.holds_prose(name) and not table.holds_categories(name)]
    if texts := [name for name in texts if not names.is_revealing(name)]:
        draft.guess("question", [max(texts, key=likelihood)], "no column is called question")
    elif not draft.roles.get("pictures") or not (draft.roles.get("options") or draft.one("answer") == "answer"):
        raise UserError(
            f"{table.name}: no column is called question, or looks like one. Its columns are "
            f"{', '.join(table.columns)}. Name it as dataset.columns.question, or set that to none if the pictures ask."
        )


def _points_into(draft: Draft, answer: str, columns: list[str]) -> bool:
    """Return whether every answer is the letter, number or text of one of the options in those columns."""
    rows = [row for row in draft.sample if isinstance(row.get(answer), str) and row[answer]]
    try:
        pairs = [([row[answer]], [*map(str, read_options([row.get(name, "") for name in columns]))]) for row in rows]
    except UserError:
        return False
    # A count or a mark is a small number too, and one list may hold the answer among other things.
    is_named = columns[0] in ("0", "1") or any(word in columns[0] for word in names.OPTION_WORDS)
    has_words = any(letter.isalpha() for _, options in pairs for letter in options[:1] and options[0])
    wanted = {"letter": True, "text": is_named and bool(columns[1:]), "index0": is_named or has_words}
    parsers = (parse for name, parse in NOTATIONS.items() if wanted.get(name, is_named))
    return bool(pairs) and any(all(parse(*pair) for pair in pairs) for parse in parsers)


def _guess_answer(draft: Draft) -> None:
    table, answer, options = draft.table, draft.one("answer"), draft.roles.get("options")
    free = [name for name in draft.free() if any(isinstance(cell, str | list) for cell in table.columns[name][:1])]
    free = [name for name in free if not is_picture(table.columns[name][0])]
    likely = [name for name in free if has_word(name, names.ANSWER_WORDS) and not has_word(name, ("type", "model"))]
    likely.sort(key=lambda name: ("answer" not in name, name[-1].isdecimal(), table.mean_length(name)))
    if answer == "label" and not options and table.holds_categories(answer):
        values, questions = set(map(str.casefold, table.texts(answer))), table.texts(draft.one("question"))
        are_words = all(len(value) > 2 and value[0].isalpha() for value in values)
        if are_words and values.isdisjoint(("yes", "true", "false")) and 2 * len(set(questions)) > len(questions):
            draft.guess("answer", likely[:1] or [answer], "'label' could hold the answers, or the questions' topics")
    elif not answer:
        fitting = [name for name in likely + free if options and _points_into(draft, name, options)]
        last = [name for name in free[-1:] if draft.doubts and name.startswith(("column_", "output"))]
        if guessed := fitting or likely or last:
            draft.guess("answer", guessed[:1], "no column is called answer")


def _guess_options(draft: Draft, answer: str) -> None:
    table, question, free = draft.table, draft.one("question"), draft.free()
    if any(map(split_inline, table.texts(question)[:SAMPLED_ROWS])):
        return

    def holds_lists(name: str) -> bool:
        return all(not isinstance(cell, str) or "|" in cell or cell[0] in "[A(" for cell in table.columns[name])

    def lists_options(name: str) -> bool:
        splits = ((str(row.get(answer)), split_inline(str(row.get(name, "")))) for row in draft.sample)
        return not names.is_revealing(name) and all(own and NOTATIONS["letter"]([text], own[1]) for text, own in splits)

    readings = [columns for own in names.series(free).values() if (columns := names.counted(own))]
    readings += [[name] for name in filter(holds_lists, free)]
    readings += [free] if free and all(name.startswith("column_") for name in free) else []
    wrong = [name for name in free if names.stem_of(name) in ("distractor", "incorrect_answer", "wrong_answer")]
    if wrong[1:] or (wrong and isinstance(draft.sample[0].get(wrong[0]), list)):
        draft.guess("distractors", sorted(wrong), "these look like wrong options, to be shuffled with the answer")
    elif found := [columns for columns in readings if _points_into(draft, answer, columns)]:
        draft.guess("options", found[0], f"the answers point into {quoted(found)}, which may be the options")
    elif "question" not in draft.stated and (fuller := list(filter(lists_options, free))):
        draft.guess("question", fuller[:1], f"'{fuller[0]}' lists the options, and '{question}' does not")


def _guess_unused_texts(draft: Draft) -> None:
    """Ask about each text that no prompt would show, unless it is known to hold a solution or a caption."""
    table, questions = draft.table, draft.table.texts(draft.one("question"))

    def could_be_needed(name: str) -> bool:
        if names.is_revealing(name) or names.stem_of(name) in names.CAPTIONS or not table.holds_prose(name):
            return False
        if len(texts := table.texts(name)) == len(questions) and all(map(str.__contains__, questions, texts)):
            return False
        is_named = name in names.LIKELY_CONTEXTS and not table.holds_categories(name)
        are_sentences = 2 * sum(text.endswith((".", "?", "。", "？")) and len(text) > 20 for text in texts) > len(texts)
        return is_named or are_sentences or table.mean_length(name) > _LONG_TEXT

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
