"""The form of a short answer: a number, a formula, yes or no, or a few words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from seethink.scoring.equality import FUNCTION, amount_and_unit, is_number, is_value
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.extractors import Form
from seethink.scoring.quantities import MEASURE_WORD, NUMBER_WORDS, NUMERALS, SCALE, UNIT
from seethink.scoring.refusals import declines, gives_up
from seethink.scoring.replies import ADVERB, REMARK, Position
from seethink.scoring.sentences import DENIAL, HEDGE, LIST_ENTRY, assertion, is_new, sentences, topics, words

YES_AND_NO = ("yes", "no", "true", "false", "是", "是的", "否", "不是")
_ASKS_YES_OR_NO = ("is", "are", "does", "do", "was", "were", "can", "has", "have", "did")
_OF_SENTENCES = (
    "is are was were has have had be does do did can will would shows show let i we you here this it they he she "
    "there not 了 是 为 有 得 我"
)
_SENTENCE_WORDS = frozenset(_OF_SENTENCES.split())
_YES_OR_NO = re.compile(rf"({'|'.join(YES_AND_NO)})(?!, if )(?=$|[,.!;:。\n—]| [-–—])", re.I)
_FEW_WORDS = 6

_ROUGHLY = rf"(?:(?i:{ADVERB}|about|around|approx\.|equal to|just|only|a total of) |大?约|[≈~] ?){{0,3}}"
_GLOSS = re.compile(r" \((?!or)[^()]{1,200}\)$|, the ")  # as in "Paris (France)" and "Paris, the capital of France"
_EXPLANATION = re.compile(r"(?<! ): | \((?=[^()]{1,200}\)$)")
_APPROXIMATELY = re.compile(rf"(?:- (?!\d))?{_ROUGHLY}")
_ATOM = (
    rf"\d(?:[\d.]|[,:](?=\d)|\{{,\}})*+|\\[A-Za-z%{{}}]++|(?<![A-Za-z])(?<![a-z]')(?:{FUNCTION}|"
    r"(?![aI] [a-z]{2})[A-Za-z])(?![A-Za-z'])"
    r"|[-+−–*/×·÷^_=≈<>≤≥(){}\[\]π√∞°%²³α-ω€£¥]|\.(?=\d)|根号|(?<=[\d}]),(?= ?[-+\d\\][^()]{0,30}[)\]])"
)
_SMALL_WORD = (
    r"(?:and|but|for|the|than|that|from|with|when|more|less|fewer|times|before|after|ha[sd]|was|are|were|out|past)\b"
)
_VALUE = re.compile(
    r"(?<![A-Za-z\d])(?<![A-Z]{2}-)(?<![A-Za-z]{3}-)"  # nor the end of a code, such as INV-20417
    rf"(?:(?P<amount>(?:{_ATOM})(?: ?(?!\( ?[A-Za-z]{{2}})(?:{_ATOM}))*+)"
    rf"|(?P<spelt>{NUMBER_WORDS}|(?<=有){NUMERALS}(?={MEASURE_WORD})))"
    rf"(?: ?(?:{SCALE}))?(?: ?(?!in (?!\W)){UNIT}| (?!{_SMALL_WORD})[a-z]{{3,20}})?"
)
# What stands before a value: words that state it, that make it a bound or part of an amount, or that make it a label.
_BEFORE_VALUE = re.compile(
    rf"(?:(?P<part>\b(?i:(?:can)?not|never|than|least|most|between|over|under|above|below|exceeds?|near|up to|negative"
    rf"|minus|twice|(?:root|half|square|cube|multiple) of|past|quarter to)|n't|[不大小]于|不[是到]|至少|最多|负|分之"
    rf"|\d ?{UNIT}|\d out of|=[^=,]{{1,20}}(?:,| and|和))(?: be| equal to)?"
    r"|(?P<counted>\b(?:[Tt]here (?:are|is|were|was)|contains|has|have))|(?P<label>\b(?i:figure|image|picture|step"
    r"|table|row|column|each|of the)|[图第])"
    r"|(?P<stated>\b(?:is|are|was|were|be|equals?|gives?|gets?|totals?|leaves|leaving|comes to|yields|makes)"
    rf"(?: ?:)?|[为是得有共:]|等于|得到)\s{{0,3}}{_ROUGHLY}) ?$"
)
# What follows a value and makes it a bound, one of several, or part of a larger amount.
_AFTER_VALUE = re.compile(
    r",? (?:or|is (?:wrong|incorrect)|squared|cubed|factorial|past|and (?:an?|one|two|three)[ -](?:half|third"
    r"|quarter))\b|[a-z ]{0,40} and another\b"
    r"|(?: (?:and|to|by|out of|in|over|times|plus|minus|(?:more|less) than)|,(?: and)?| :"
    r"|[和、或~]) ?[-€£]?\d(?!\d{3}\b)"
    r"| (?:times|plus|minus|(?:more|less) than) [b-z]\b|-?[A-Za-z]|的(?:倍数|[平立]方|倒数|一半)|[多余或]|点半"
    r"|[\u4e00-\u9fff]{0,2}以[上下内]"
    rf"| \d{{1,9}} ?{UNIT}"
)


def trim(text: Excerpt) -> Excerpt:
    """Return the text without quotes, closing punctuation, and words such as "about" in front of a value."""
    text = text.strip('"“”「」 \n').rstrip('.。,;"”」 ✅✔✓\\')
    if text.text.count("}") > text.text.count("{"):  # the end of JSON
        text = text[:-1].rstrip('" ')
    if text.text[:1] + text.text[-1:] in ("[]", "{}") and not set(text.text[1:-1]) & set(",[]{}|"):
        text = text[1:-1]
    bare = text.after(_APPROXIMATELY)
    return bare if bare.text != text.text and is_value(bare.text) else text


def opening_yes_or_no(text: Excerpt) -> Excerpt | None:
    """Return the yes or no with which the text begins, unless it gives up or a later sentence says the opposite."""
    if not (found := _YES_OR_NO.match(text.text)):
        return None
    said = sentences(text)
    given = {other[1].lower() for sentence in said if (other := _YES_OR_NO.match(sentence.text))}
    return text[: found.end()] if len(given) == 1 and not gives_up(said[0].text) else None


def is_phrase(text: str) -> bool:
    """Return whether the text names something without being a sentence about it."""
    said = words(text)
    return bool(said) and _SENTENCE_WORDS.isdisjoint(said) and not declines(text)


def is_sentence(text: str, question: str) -> bool:
    """Return whether the text says something about the question, and is not just the name of a thing."""
    has_its_shape = ": " in text or (text.rstrip('"”').endswith((".", "。")) and len(words(text)) > 2)
    is_about_it = has_its_shape and (len(text.split()) >= _FEW_WORDS or not topics(text).isdisjoint(topics(question)))
    return not is_phrase(text) or is_about_it


def _belongs_with_its_neighbour(line: str, text: Excerpt, position: Position) -> bool:
    """Return whether a reply's first or last line is a heading, a step of the working or one of a list."""
    neighbour = next(text[len(line) :].lines()) if position == "start" else text[: -len(line)].rstrip().last_line
    if LIST_ENTRY.match(line) or line.startswith("#") or line.endswith(":") or "|" in line or is_number(neighbour.text):
        return True
    if position == "end":
        return not is_value(trim(Excerpt.of(line)).text) and not neighbour.text.endswith(":")
    is_a_name = neighbour.text.isascii() and neighbour.text.replace(" ", "", 1).isalpha()
    return "=" in line or (is_a_name and line[-1].isalpha() and neighbour.text != line)


@dataclass(frozen=True)
class ShortAnswer(Form):
    """Reads a short answer. It uses the question to tell the numbers that a reply repeats from the one it gives."""

    question: str = ""

    def whole(self, content: Excerpt) -> Reading | None:
        bare = trim(content)
        answer = None if is_value(bare.text) or is_phrase(bare.text) else self._bare_answer(content)
        return (answer or bare).reading(statement=content.text)

    def _bare_answer(self, statement: Excerpt) -> Excerpt | None:
        """Return the answer in a statement, without the reasons and remarks that follow it."""
        if yes_or_no := opening_yes_or_no(statement):
            return yes_or_no
        said = sentences(statement)
        clause = trim(assertion(said[0], self.question)) if said else statement[:0]
        clause = clause.before(_GLOSS)
        opens_with_value = (found := _VALUE.match(clause.text)) and is_value(found[0]) and len(clause.text.split()) > 3
        if is_value(clause.text) or (is_phrase(clause.text) and not opens_with_value):
            return clause
        return self._value(clause) or (clause if is_phrase(clause.text) else None)

    def opening(self, text: Excerpt) -> Reading | None:
        line = text.first_line.before(REMARK)
        if line.text[:1].isdigit() and line.text[1:3] == ". " and "\n2. " not in text.text:
            line = line[:1]  # the digit ends its sentence, and numbers no list
        elif line.text.startswith("\\begin") and (end := text.text.find("}", text.text.find("\\end"))) > 0:
            line = text[: end + 1]
        elif line.text.startswith('"') and (end := line.text.find('", "')) > 0:
            line = line[1:end]  # a field of JSON
        if not (bare := trim(line)) or line.text.endswith(":"):
            return None
        if answer := (bare if is_value(bare.text) else self._bare_answer(line)):
            return answer.reading(statement=line.text)
        is_last = line.text == text.text.strip()
        return line.reading("", line.text) if is_last or gives_up(line.text) or HEDGE.search(line.text) else None

    def line(self, text: Excerpt, position: Position) -> Reading | None:
        if position == "start" and (said := opening_yes_or_no(trim(text))):
            return said.reading(statement=said.text)
        line = text.first_line if position == "start" else text.last_line
        bare = trim(line)
        if line.text != text.text and _belongs_with_its_neighbour(line.text, text, position):
            return None
        is_short = len(bare.text.split()) <= _FEW_WORDS or bare.text.count(",") >= len(bare.text.split()) / 3
        is_explained = (found := _YES_OR_NO.match(bare.text)) and found[0] != bare.text
        is_answer = is_value(bare.text) or (is_short and not is_explained and not is_sentence(line.text, self.question))
        return bare.reading(statement=line.text) if is_answer else None

    def _values(self, clause: Excerpt) -> Iterator[tuple[str | None, Excerpt]]:
        """Yield each number or formula, with the kind of words that lead up to it."""
        for found in _VALUE.finditer(clause.text):
            amount = found["amount"]
            if amount and not any(map(str.isdigit, amount)) and "π" not in amount and "\\pi" not in amount:
                continue
            lead = _BEFORE_VALUE.search(clause.text[max(0, found.start() - 40) : found.start()])
            kind = lead.lastgroup if lead else None
            if amount and set(amount) & set("=≈"):
                kind = "part" if lead and "=" in lead[0] else "worked"
            if kind != "label" and _AFTER_VALUE.match(clause.text, found.end()):
                kind = "part"
            if kind != "label" and (kind or (found["spelt"] or "").lower() != "one"):
                yield kind, clause[slice(*found.span())].strip(" .=≈" if ")" in found[0] else " .=≈(")

    def _value(self, clause: Excerpt) -> Excerpt | None:
        """Return the one value that a clause sets in bold, works out or states, or else the only one that is new."""
        head = clause.before(_EXPLANATION)  # what follows a value after a colon or in brackets only explains it
        if head.text != clause.text and "=" not in clause.text:
            kinds = {kind for kind, _ in self._values(head)}
            is_stated = clause.text.endswith(")") or kinds & {"counted", "stated"}
            clause = head if is_stated else clause
        values = [(kind, value) for kind, value in self._values(clause) if value]
        given = {word.replace(",", "") for word in words(self.question)} if values else set()
        new = [(kind, value) for kind, value in values if not set(words(value.text)[:1]) <= given]
        for candidates in (
            [(kind, value) for kind, value in values if value.is_bold(value.offsets[0])],
            [(kind, value) for kind, value in values if "=" in value.text or kind == "worked"][-1:],
            [(kind, value) for kind, value in values if kind == "stated"],
            new,
            [(kind, value) for kind, value in values if kind == "counted"],
        ):
            if candidates:
                kind, value = candidates[-1]
                is_sole = len({amount_and_unit(value.text)[0] for _, value in candidates}) == 1
                return value if is_sole and kind != "part" and is_value(value.text) else None
        return None

    def _restated(self, clause: Excerpt) -> Reading | None:
        """Return yes or no if the clause says a yes-or-no question over again, with or without a denial."""
        asked = self.question.partition("?")[0].rpartition("\n")[2]
        if not asked.lower().startswith(_ASKS_YES_OR_NO) or " or " in asked or DENIAL.search(asked):
            return None
        given, wanted = ([word for word in words(DENIAL.sub("", it)) if topics(word)] for it in (clause.text, asked))
        denials = DENIAL.findall(clause.text)
        return clause.reading("no" if denials else "yes") if given and given == wanted and len(denials) < 2 else None

    def mentioned(self, sentence: Excerpt) -> Reading | None:
        clause = assertion(sentence, self.question)
        if yes_or_no := opening_yes_or_no(clause):
            return yes_or_no.reading()
        counted = self.question.lower().partition("how many ")[2].split()[:1]
        if counted and f"there are no {counted[0]}" in clause.text.lower()[: len(counted[0]) + 30]:
            return clause.reading("0")
        if (restated := self._restated(clause)) or is_new(DENIAL, clause.text.partition(': "')[0], self.question):
            return restated
        return value.reading() if (value := self._value(clause)) else None
