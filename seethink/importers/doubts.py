"""Signs that a file's answers are not a model's, or not to these questions, though they have found their items."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence

from seethink.benchmarks.protocol import Recording, Response, scorer
from seethink.core.errors import UserError, warn
from seethink.core.guesses import doubt, settle
from seethink.core.items import Example
from seethink.core.schema import Experiment
from seethink.importers.answers import Answer, AnswerSet
from seethink.importers.option_order import has_other_options, label_differs, plain, plain_options
from seethink.scoring.quantities import DECIMAL_COMMA

Matched = Sequence[tuple[Answer, Example]]

_FEWEST_TO_DOUBT = 10
_YES_OR_NO = re.compile(r"yes|no|true|false|[yntf]|[01](?:\.0)?", re.I)
_CODE = re.compile(r"\d{1,2}(?:\.0)?|true|false", re.I)


def _is_code(reply: str, example: Example) -> bool:
    """Whether a script may have written this in place of an option. No reader could credit it."""
    options = plain_options(example) if _CODE.fullmatch(reply) else []
    return bool(options) and not any(re.search(r"\d|true|false", option) for option in options)


def _accepted(example: Example) -> set[str]:
    return {plain(str(text)) for text in (example.label.answer, *example.label.details.get("also", ()))}


def _in_another_spelling(known: Sequence[tuple[str, Example]]) -> list[str]:
    """Such as `Y` or `1`, where the labels say `yes`."""
    closed = [
        (reply.removesuffix(".0"), example)
        for reply, example in known
        if _YES_OR_NO.fullmatch(str(example.label.answer)) and not example.item.details.get("options")
    ]
    labels = {label for _, example in closed for label in _accepted(example)}
    are_numbers = all(map(str.isdecimal, labels))  # as are FLIP's, or counts
    replies = (reply for reply, _ in closed if _YES_OR_NO.fullmatch(reply) and plain(reply) not in labels)
    return [reply for reply in replies if not (are_numbers and reply.isdecimal())]


def _has_decimal_comma(reply: str, example: Example) -> bool:
    return bool(re.fullmatch(DECIMAL_COMMA, reply)) and "," not in str(example.label.answer)


def _is_all_right(
    responses: Iterable[tuple[str, Response]], examples: Mapping[str, Example], experiment: Experiment
) -> bool:
    grade = scorer(experiment.dataset.benchmark).grade
    known = [(examples[item_id], reply) for item_id, reply in responses if item_id in examples]
    verdicts = (grade(example.item, example.label, reply, experiment) for example, reply in known)
    wrong = (verdict for verdict in verdicts if not verdict.score or verdict.score != verdict.total)
    # A few labels may be written in a way that is not read as right.
    return bool(known) and next(itertools.islice(wrong, len(known) // 20, None), None) is None


def doubt_of_answers(
    answers: AnswerSet, recording: Recording, examples: Mapping[str, Example], experiment: Experiment, where: str
) -> str | None:
    """Why a table may hold no model's answers to this dataset, where only its user can tell."""
    ids, columns = recording.responses.keys(), answers.rival_columns
    are_strangers = 2 * len(ids - examples.keys()) > len(ids)
    if are_strangers and not answers.quotes_questions and all(map(str.isdecimal, ids)):
        return "most of its ids match no item, and they are only numbers, so it may answer another dataset"
    known = [(reply.text, examples[key]) for key, reply in recording.responses.items() if key in examples]
    if 2 * len(codes := [text for text, example in known if _is_code(text, example)]) > len(known):
        return f"its answers are codes such as {codes[0]}, which earn nothing. Write the letters or words they mean"
    if 10 * len(spelt := _in_another_spelling(known)) > len(known):
        return f"its answers are codes such as {spelt[0]}, which earn nothing. Spell yes and no as the labels do"
    if 20 * len(commas := [text for text, example in known if _has_decimal_comma(text, example)]) > len(known):
        return f"{len(commas):,} answers, such as {commas[0]}, earn nothing. If that is a decimal comma, write a point"
    may_be_a_copy = len(columns) == 1 and columns[0].endswith(("answer", "output")) and len(ids) >= _FEWEST_TO_DOUBT
    if not (may_be_a_copy or columns[1:]) or not _is_all_right(recording.responses.items(), examples, experiment):
        return None
    if may_be_a_copy:
        return f"its column `{columns[0]}` equals the dataset's labels, so it may be a copy of them"
    # Where `answer` holds the labels, the column beside it is a model's that was right throughout.
    targets = zip(ids, (Response(answer.target) for answer in answers.answers), strict=True)
    if not _is_all_right(targets, examples, experiment):
        settle("model's answer column", columns, key="--answer-column", where=where)
    return None


def _with_another_items_label(matched: Matched) -> list[Answer]:
    """Short answers count only where the file writes its labels as the dataset does."""
    short = [
        (answer, _accepted(example))
        for answer, example in matched
        if answer.target and not example.item.details.get("options")
    ]
    labels = {label for _, accepted in short for label in accepted}
    known = [(answer, accepted) for answer, accepted in short if plain(answer.target) in labels]
    is_alike = 10 * len(known) >= 9 * len(short)
    return [answer for answer, accepted in known if is_alike and plain(answer.target) not in accepted]


def check_labels(answers: AnswerSet, matched: Matched, where: str) -> None:
    if others := [answer for answer, example in matched if has_other_options(answer, example)]:
        doubt(
            "other_options",
            where,
            f"{len(others):,} items, as in row {others[0].row}, list other options than the dataset's, "
            "yet their letters are read as its own. Give the table that was run as dataset.source.",
        )
    differing = [answer for answer, example in matched if answer.target and label_differs(answer, example)]
    if not (differing := differing + _with_another_items_label(matched)):
        return
    cause = (
        f"its own label differs from the dataset's for {len(differing):,} of {len(matched):,} items, "
        f"as in row {differing[0].row}, so its rows or options may stand in another order"
    )
    if 10 * len(differing) <= len(matched):
        warn(f"{where}: {cause}. Only the dataset's labels count")
    elif answers.is_log:
        raise UserError(f"{where}: {cause}. Give the table that was run as dataset.source.")
    else:
        doubt("other_labels", where, f"{cause}. Give the table that was run as dataset.source.")
