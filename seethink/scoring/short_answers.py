"""The number, formula or few words that a reply gives as its answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from seethink.scoring.clauses import (
    FEW_WORDS,
    HAS_AMOUNT,
    STATED_SEVERAL,
    VALUE,
    stated_value,
    stated_words,
    trim,
)
from seethink.scoring.equality import canonical, is_number, is_value, result, same_value
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.markup import BOX, box_spans, plain, single_spaced, unwrapped
from seethink.scoring.prose import YES_OR_NO, answer_in_prose
from seethink.scoring.quantities import COUNTING_NUMERAL, number
from seethink.scoring.refusals import declines
from seethink.scoring.replies import (
    ANSWER_IS,
    DISOWNED,
    REMARK,
    SUPPOSING,
    Position,
    announcements,
    last_word,
    without_courtesies,
)
from seethink.scoring.restatements import added_words, restates
from seethink.scoring.sentences import LIST_ENTRY, assertion, gives_up, sentences

_ANNOUNCEMENT = re.compile(
    rf"(?:{ANSWER_IS})(?:(?<=:)|(?! ?(?:正确的|对的|(?:correct|consistent|not|in|as|that|[a-z]+ed (?:to|by"
    rf"|on|in|from))\b)))"
)
_SUPPOSED = re.compile(rf"(?:{SUPPOSING}|{DISOWNED})[^。.,\n]{{0,40}}$")
_LEAD_IN = re.compile(r"[\s:>#]{0,20}(?:- (?!\d))?")
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|be|does|do|can|will|would|shows?|let|I|we|you|here|this|it)\b|[了是为有得]|我", re.I
)
_SIMPLE_NUMBER = r"(?:\\frac\{\d{1,9}\}\{\d{1,9}\}|\d{1,9}(?:[./]\d{1,9})?(?:\\?%)?)"
_RESTATED = re.compile(rf"(?<![\d./])({_SIMPLE_NUMBER})(,? \(?or ({_SIMPLE_NUMBER})\)?)")  # as in "1/4, or 25%"
_ONE_DIGIT = re.compile(r"\d\. (?!.*\b2\. )")  # ends its sentence, and numbers no list
_UNKNOWN = re.compile(r"(?:\b(?i:find|solve for|what is|value of) |求 ?)\$?([a-z])\$? ?(?:的值)?[.?。？]")
_CLOSING_CHECK = re.compile(
    r"(?:^|(?<=\. )|(?<=。))\(?(?:(?:Check|Verif(?:y|ication)|检验|验证):|To (?:check|verify),|Substituting back)"
    r"(?:(?!\. |。).){0,200}[.。]?\Z",
    re.M,
)
_GSM8K_MARK = re.compile(r"^#### (?=-?[\d.,]{1,30}\Z)", re.M)
_NOT_ANOTHER = re.compile(", not ")
_REACH = 600  # how far past an announcement its answer may reach


@dataclass(frozen=True, slots=True)
class ShortAnswer(Reading):
    statement: str = ""  # the whole of what was stated, of which `answer` may be the gist


def read_short_answer(text: Excerpt, position: Position, question: str = "") -> ShortAnswer | None:
    """The question tells the numbers that a reply only repeats from the one that it gives."""
    text = without_courtesies(single_spaced(plain(text))).sub(_GSM8K_MARK, "Answer: ")
    text = _with_counts_in_digits(text, question)
    text = text.edited(
        (*found.span(2), "") for found in _RESTATED.finditer(text.text) if same_value(found[1], found[3])
    )
    found = last_word(text, lambda part: _read(part, position, question))
    if found and _is_about_another(found.answer, question):
        return ShortAnswer("", found.span, found.statement)
    return found if not found or canonical(found.answer) else ShortAnswer("", found.span, found.statement)


def _with_counts_in_digits(text: Excerpt, question: str) -> Excerpt:
    if re.search("几|多少", question) and "有" in text.text:
        text = text.sub(COUNTING_NUMERAL, lambda numeral: str(number(numeral[0])))
    if not (counted := re.search(r"\b[Hh]ow many ([a-z]{3,20})", question)):
        return text
    for none in (r"(?<=here are )no", r"\A[^.\n]{1,100}, (?:but|and) (?:there are )?no"):
        text = text.sub(rf"{none}(?= {counted[1]}\b)", "0")
    if re.fullmatch(rf"None of the {counted[1]} [^.,\n]{{1,80}}\.?", text.text) and restates(text.text, question):
        return text.sub(".+", "0")
    return text.sub(r"(?<=\d) out of \d{1,9}(?=\.?$)")


def _is_about_another(answer: str, question: str) -> bool:
    """As "2x = 10" and "y = 8" are, where the question asks for x."""
    unknown, (*named, value) = _UNKNOWN.search(question), re.sub("[ °]", "", answer).split("=")
    if not unknown or not named or not is_number(value):
        return False
    return unknown[1] not in map(str.lower, named) and bool(re.fullmatch(r"[\d^{}+*/()-]*[a-z][\W\d]*", named[0]))


def _read(text: Excerpt, position: Position, question: str) -> ShortAnswer:
    announced = list(_announced(text))
    for statement in announced:
        if gist := _gist(statement, question):
            return ShortAnswer(gist.text, gist.span, statement.text)
        if gives_up(statement) or STATED_SEVERAL.search(statement.text):
            return ShortAnswer("", statement.span, statement.text)
    if announced and (re.search(BOX, text.text) or text.text.rstrip(" .。").endswith(announced[0].text.rstrip(" .。"))):
        return ShortAnswer("", announced[0].span, announced[0].text)  # the working before it is no answer
    text = text.before(_CLOSING_CHECK)
    ends = [text.first_line, text.before(REMARK).last_line][:: 1 if position == "start" else -1]
    bare = (line for end in ends if (line := _bare(end, text)) and (end is ends[0] or is_value(line.text)))
    whole = text if "\n" not in text.text and len(sentences(text)) == 1 and _is_terse(text) else text[:0]
    if gist := next(bare, None):
        gist = added_words(gist, question) or gist
    gist = gist or answer_in_prose(text, question) or trim(whole)
    statement = (announced or ends)[0]
    return ShortAnswer(gist.text, gist.span or statement.span, "" if is_number(statement.text) else statement.text)


def _announced(text: Excerpt) -> Iterator[Excerpt]:
    """What boxes and announcements state, from the last back."""
    boxes = [box for box in box_spans(text.text) if not re.fullmatch(rf"{BOX} ?\{{ ?\}}", text.text[slice(*box)])]
    last_box = boxes[-1][0] if boxes else -1
    for found in announcements(_ANNOUNCEMENT, text.text, 20):
        if found.end() <= last_box or _SUPPOSED.search(text.text[max(0, found.start() - 50) : found.start()]):
            continue
        line = text[found.end() : found.end() + _REACH].after(_LEAD_IN).first_line.before(REMARK)
        if _ONE_DIGIT.match(line.text) and "\n" not in text.text[found.end() : found.end() + 3]:
            line = line[:1]
        corrects_a_box = found[0].endswith(":") and (_is_terse(line) or HAS_AMOUNT.search(line.text))
        if line and (not boxes or corrects_a_box or is_value(canonical(line.text))):
            yield line
    if boxes:
        yield unwrapped(text[slice(*boxes[-1])], BOX).strip()


def _is_terse(text: Excerpt) -> bool:
    return bool(re.search(r"\w", text.text)) and not _VERB.search(text.text) and not declines(text.text)


def _bare(line: Excerpt, text: Excerpt) -> Excerpt | None:
    """A line that holds an answer and nothing else."""
    trimmed = trim(line)
    is_alone = line.text == text.text
    if not is_alone and (LIST_ENTRY.match(line.text) or line.text.endswith(":") or re.search(r"^#|\|", line.text)):
        return None
    if is_value(trimmed.text):
        beside = text.text.removeprefix(line.text).removesuffix(line.text).split("\n")
        neighbour = beside[min(1, len(beside) - 1)] if text.text.startswith(line.text) else beside[-2:][0]
        if is_number(neighbour) and not same_value(neighbour, trimmed.text):
            return None  # one of a list
        return trimmed if is_alone or "=" not in result(trimmed.text) else None
    has_digits = re.search(r"\d", line.text) and (len(line.text.split()) > 2 or re.search(r": |[^ -~],", line.text))
    is_short = is_alone or len(line.text.split()) <= FEW_WORDS
    is_one_clause = not YES_OR_NO.match(line.text) and len(sentences(line)) == 1
    is_plain = is_short and is_one_clause and not has_digits and _is_terse(trimmed)
    return trimmed.before(_NOT_ANOTHER) if is_plain else None


def _gist(statement: Excerpt, question: str) -> Excerpt | None:
    """The answer in what was announced as one, without the words around it."""
    whole = trim(statement)
    if is_value(whole.text) or not whole:
        return whole
    if found := YES_OR_NO.match(whole.text):
        return whole[: found.end()]
    clause = trim(assertion(next(iter(sentences(statement)), whole)))
    aside = re.search(r" \((?![^()]*\bor\b)[^()]{1,80}\)$", clause.text)
    clause = clause[: aside.start()] if aside else clause
    if is_value(clause.text):
        return clause
    opens_with_value = (found := VALUE.match(clause.text)) and HAS_AMOUNT.search(found[0])
    if _is_terse(clause) and not (opens_with_value and len(clause.text.split()) > 3):
        return clause
    return stated_value(clause, question) or stated_words(clause, question)
