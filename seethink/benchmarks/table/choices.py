"""What the whole table decides for each question: its options, its right answers and its type."""

import math
import re
import struct
from collections.abc import Sequence

from seethink.benchmarks.table import LETTERS, MULTIPLE, SHORT, SINGLE, Options
from seethink.benchmarks.table.answers import answer_notation, fitting_notation, right_letters
from seethink.benchmarks.table.options import has_heading, has_shuffled_letters, split_inline, strip_letters
from seethink.benchmarks.table.rows import BadRows, Question
from seethink.core.errors import UserError, announce, first_few
from seethink.core.guesses import doubt, record
from seethink.files.tables import column_name
from seethink.scoring.quantities import DECIMAL_COMMA

# Not "multiple choice", which mostly means one right option out of several.
_TYPES = {
    **dict.fromkeys(("single", "sa", "single_choice", "单选"), SINGLE),
    **dict.fromkeys(("multiple", "ma", "multi_select", "多选"), MULTIPLE),
}
_WITHHELD = {("?",), ("hidden",), ("-",)}
_WITHHELD_IF_MANY = {("-1",), ("NA",), ("nan",)}  # as Hugging Face datasets, R and pandas write them
_YES, _NO = ("yes", "true"), ("no", "false")
_TRUTH_CODES = (("1", "0"), ("y", "n"), ("t", "f"))
# How a worked solution marks its result: as in GSM8K, in MATH, and in data for training by rewards.
_RESULT = re.compile(
    r"\s#### *(\S.*)\Z|\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})++)\}|<answer>\s*+([^<]++)</answer>"
)
_MARKED = re.compile(r"\A[*✓✔✅]|(?:[*✓✔✅]|[(\[](?:correct|right)[)\]])\Z", re.I)
_GIVEN_AWAY = re.compile(r"(?:answer|答案) ?[:：] ?(.{1,100}?)\.?\Z", re.I)
_LONG_DECIMAL = re.compile(r"-?\d{1,9}\.\d{8,}")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|VALUE!|REF!|DIV/0!|NUM!|ERROR!)")
_FEW_WORDS = r"[A-Za-z]{3,20}(?: (?!or )[A-Za-z]{1,20}){0,2}"
_PRINTED_TEXTS = r"""\A(?:c?\(|[\[{])(?:['"“‘]|np\.|[A-Za-z]{3,20}[ ,\]])"""  # by R or Python, or typed as a list
# Short answers that are compared as they stand, and likely mean something else.
_DOUBTFUL = {
    r"\w ?(?:\|\|?|<OR>|<AND>) ?\w|\A\[\d+(?:,? +\d+)+\]\Z": "If they list several, write a JSON list of texts",
    rf"\A{_FEW_WORDS}(?:(?: ?[,;/\n] ?| or ){_FEW_WORDS})+\Z|{_PRINTED_TEXTS}": "If any is right, write a JSON list",
    rf"\A{DECIMAL_COMMA}\Z": "If that is a decimal comma, write a point",
}


def _answered(questions: Sequence[Question], bad_rows: BadRows) -> list[Question]:
    """A whole split may go without answers. A single gap is likelier a mistake."""
    withheld = _WITHHELD | (_WITHHELD_IF_MANY if questions[1:] else set())
    by_split: dict[str, set[tuple[str, ...]]] = {}
    for question in questions:
        by_split.setdefault(question.split, set()).add(tuple(question.answers))
    for question in questions:
        if len(answers := by_split[question.split]) == 1 and answers <= withheld:
            record("withheld answers", question.answers.pop())
    answered = {question.split for question in questions if question.answers}
    if not answered:
        announce("the table has no answers, so this run cannot score. If it has, name them as dataset.columns.answer")
    gaps = [question for question in questions if not question.answers and question.split in answered]
    for gap in gaps:
        bad_rows.reject(f"{gap.where}: the answer is empty, as in {len(gaps):,} rows in all. Fill in or remove them.")
    return [question for question in questions if question.answers or question.split not in answered]


def _take_inline_options(questions: Sequence[Question], options: Options) -> None:
    """Unless the user says so, a list in a question is its options only if the answer is one of them."""
    is_stated = options.options_in == "question"
    splits = [(row, split_inline(row.text)) for row in questions if is_stated or not row.options]
    found = [(question, *split) for question, split in splits if split]
    notations = [options.answer_is] if options.answer_is else ["letter", "text"]
    # Where every question has a list and every answer is a number, the numbers count the options.
    are_indexes = len(found) == len(splits) and all(
        row.answers and fitting_notation(row.answers, listed, ("index0", "index1")) and not row.options
        for row, _, listed in found
    )
    are_indexes = are_indexes and all(has_heading(row.text) for row, _, _ in found)
    taken = 0
    for question, text, listed in found:
        if question.options:
            if list(map(str.casefold, listed)) == list(map(str.casefold, question.options)):
                question.text = text
            continue
        notation = fitting_notation(question.answers, listed, notations) if question.answers else None
        if notation or are_indexes or (is_stated and not question.answers):
            question.as_written = None if is_stated else question.text
            question.text, question.options = text, listed
            question.notation = None if are_indexes else notation
            taken += 1
    if taken and not is_stated:
        record("options inside the question", f"{taken:,} of {len(questions):,} (dataset.options_in)")


def _settle_options(questions: Sequence[Question], options: Options) -> None:
    listing = [question for question in questions if question.options]
    for question, bare in zip(
        listing, strip_letters([q.options for q in listing], options.option_letters), strict=True
    ):
        # An answer that repeats its option's text repeats the letter too.
        unlettered = dict(zip(question.options, bare, strict=True))
        question.options = bare
        question.answers = [unlettered.get(answer, answer) for answer in question.answers]
        if options.options_in == "picture" and not question.text:
            question.details["options_in"] = "picture"
    if options.options_in in (None, "question"):
        _take_inline_options(questions, options)


def _with_types(questions: Sequence[Question]) -> None:
    """One type for all that state none, since a type that followed a row's answer would give part of it away."""
    for is_inline in (False, True):
        unstated = [q for q in questions if q.options and not q.type and bool(q.as_written) == is_inline]
        several = [question for question in unstated if len(next(iter(question.answers), "")) > 1]
        if several:
            record("type", f"multiple choice, since item {several[0].id} has the answers {several[0].answers[0]}")
        for question in unstated:
            question.type = MULTIPLE if several else SINGLE


def _without_noise(answer: str) -> list[str]:
    """0.3 for the 0.30000000000000004 of a sum, and for the 0.300000011920929 of a float32."""
    if not _LONG_DECIMAL.fullmatch(answer):
        return []
    short = float(f"{float(answer):.6g}")
    stored = (short, *struct.unpack("f", struct.pack("f", short)))
    is_noise = short != float(answer) and any(math.isclose(number, float(answer), rel_tol=1e-14) for number in stored)
    return [f"{short:g}"] * is_noise


def _accept_yes_and_no(short: Sequence[Question]) -> None:
    """A code stands for yes or no only where no other label is of its kind: no other number, or no other letter."""
    labels = [question.answers[0].casefold().removesuffix(".0") for question in short]
    written = set(labels)
    letters = {label for label in written if len(label) == 1 and label.isalpha()}
    for yes, no in (("true", "false"), *(codes for codes in _TRUTH_CODES if set(codes) in (written, letters))):
        if written & {yes, no}:
            record("short answers", f"{yes} and {no} stand for yes and no (dataset.match)")
            for question, label in zip(short, labels, strict=True):
                question.answers += {yes: _YES, no: _NO}.get(label, ())


def _settle_short_answers(questions: Sequence[Question], options: Options, where: str) -> None:
    """Labels that were written for a program, and that no right reply would equal."""
    short = [question for question in questions if question.answers and not question.options]
    if not short:
        return
    marked = [(row, found[0]) for row in short if len(found := _RESULT.findall(row.answers[0])) == 1]
    if 2 * len(marked) > len(short):
        record("answers that are worked solutions", "their marked result")
        for question, result in marked:
            question.answers[0] = "".join(result).strip()
    for question in short if options.match != "exact" else ():
        question.answers += _without_noise(question.answers[0])
    if options.match != "exact":
        _accept_yes_and_no(short)
    for pattern, fix in _DOUBTFUL.items():
        found = [question.answers[0] for question in short if re.search(pattern, question.answers[0])]
        if 20 * len(found) > len(short):
            cause = f"{len(found):,} answers, such as '{found[0][:60]}', are each compared as one text"
            doubt("doubtful_labels", where, f"{cause}. {fix}.")


def _warn_of_lost_cells(questions: Sequence[Question]) -> None:
    lost = [row for row in questions if any(map(_SPREADSHEET_ERROR.fullmatch, [row.text, *row.options, *row.answers]))]
    if lost:
        cause = f"holds a spreadsheet's error such as #NAME?, as do {len(lost):,} rows in all"
        doubt("unread_cells", lost[0].where, f"{cause}. Fix them.")


def _shows_its_answer(question: Question) -> bool:
    marked = "".join(letter for letter, text in zip(LETTERS, question.options, strict=False) if _MARKED.search(text))
    ending = _GIVEN_AWAY.search(question.text[-200:])
    return marked in question.answers or bool(ending and ending[1] in question.answers)


def _warn_of_leaks(questions: Sequence[Question]) -> None:
    if 10 * len(shown := list(filter(_shows_its_answer, questions))) > len(questions):
        doubt(
            "leaked_answers",
            shown[0].where,
            f"the question ends in its answer, or its right option is marked, as in {len(shown):,} "
            "rows in all. The model will see that, so remove it.",
        )


def settle_choices(questions: Sequence[Question], options: Options, bad_rows: BadRows, where: str) -> list[Question]:
    """The good rows, each with its type. A choice question's answers are then letters, any of which is right."""
    questions = _answered(questions, bad_rows)
    _settle_options(questions, options)
    rows = [(row.answers, row.options) for row in questions if row.options and row.answers and not row.notation]
    notation = options.answer_is or answer_notation(rows, where, bad_rows.are_skipped)

    def lettered(question: Question) -> Question:
        question.type = _TYPES.get(column_name(question.type), "") if question.options else SHORT
        if question.options and question.answers:
            own = question.notation or notation
            if own == "letter" and not options.option_letters and has_shuffled_letters(question.options):
                raise UserError(
                    f"{question.where}: the options' own letters are out of order. Sort them or, if the answer counts "
                    "their places, set dataset.option_letters=keep."
                )
            question.answers = right_letters(question.answers, question.options, own, question.where)
            if question.type == SINGLE and len(letters := question.answers[0]) > 1:
                raise UserError(
                    f"{question.where}: a single-choice question has the answers {letters}. Fix one of the two."
                )
        return question

    questions = bad_rows.map(lettered, questions)
    _with_types(questions)
    _settle_short_answers(questions, options, where)
    _warn_of_lost_cells(questions)
    _warn_of_leaks(questions)
    bare = [row.id for row in questions if not row.options and row.answers in [["A"], ["B"], ["C"], ["D"], ["E"]]]
    if bare:
        record("short answers that are a letter, with no options shown", first_few(bare))
    return questions
