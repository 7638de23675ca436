"""What one clause states: a number, a formula or a few words."""

import re
from collections.abc import Iterator

from seethink.scoring.equality import FUNCTION, is_value, notation, result
from seethink.scoring.excerpts import Excerpt
from seethink.scoring.quantities import NUMBER_WORD, UNIT, split_unit
from seethink.scoring.replies import ADVERB
from seethink.scoring.restatements import added_words

_ROUGHLY = rf"(?:(?i:{ADVERB}|about|around|approx\.|equal to|just|only|a total of) |大?约|[≈~] ?){{0,3}}"
_APPROXIMATELY = re.compile(_ROUGHLY)
_LETTERED = re.compile(r"\(?([A-M])(?:\)\.?$|[):] (?!.*\b[A-M]\b))")

_ATOM = (
    rf"\d(?:[\d.]|[,:](?=\d)|\{{,\}})*+|\\[A-Za-z%{{}}]++|(?<![A-Za-z])(?<![a-z]['’])(?:{FUNCTION}|"
    r"(?![aI] [a-z]{2})[A-Za-z])(?![A-Za-z'’])"
    r"|[-+−–*/×·÷^_=≈<>≤≥(){}\[\]π√∞°%²³α-ω€£¥]|\.(?=\d)|根号|(?<=[\d}]),(?= ?[-+\d\\][^()]{0,30}[)\]])"
)
_SMALL_WORD = r"(?:and|but|for|the|than|that|from|with|when|more|less|fewer|times|before|after|ha[sd])\b"
VALUE = re.compile(
    r"(?<![A-Za-z\d])(?<![A-Z]{2}-)(?<![A-Za-z]{3}-)"  # nor the end of a code, such as INV-20417
    rf"(?P<amount>(?:{_ATOM})(?: ?(?!\( ?[A-Za-z]{{2}})(?:{_ATOM}))*+|{NUMBER_WORD})"
    rf"(?P<unit>(?: ?(?:hundred|thousand|[mb]illion|万|亿))?"
    rf"(?: ?(?!in (?!\W)){UNIT}| (?!{_SMALL_WORD})[a-z]{{3,20}})?)"
)
_EQUALS = re.compile(r"=|≈|\\approx")
HAS_AMOUNT = re.compile(rf"\d|π|\\pi|\\infty|^{NUMBER_WORD}")
_RESULTING = r"\b(?:leaves|leaving|left with|comes to|yields|makes)"
GIVES_A_RESULT = re.compile(rf"{_RESULTING} {_ROUGHLY}\d")
_STATING = re.compile(
    rf"(?:(?:{_RESULTING}|\b(?:is|are|was|were|be|equals?|gives?|gets?|totals?)|[为是得有共]|等于|得到)(?: ?:)?|:)"
    rf"\s{{0,3}}{_ROUGHLY}$"
)
_NO_STATEMENT = re.compile(
    r"(?:\b(?i:(?:can)?not|never|than|least|most|between|over|under|above|below|exceeds?|nowhere near|up to|of the"
    r"|figure|image|picture|step|table|each)|n['’]t|[不大小]于|不是|至少|最多|[图第])(?: be| equal to)? ?$"
)
# Words that make a number part of a larger amount, as in "minus 5", "5 and a half" or "5 feet 6 inches".
_OPERATOR_BEFORE = re.compile(
    rf"(?:\b(?:negative|minus|twice|(?:root|half|square|cube|multiple) of|\d (?:out of|in|over|times))|负|分之"
    rf"|(?:half|quarter|\d) past|quarter to|\d ?{UNIT}) ?$"
)
_BOUND_OR_DENIED = re.compile(r" (?:or (?:more|less|fewer|above|below)|is (?:wrong|incorrect))\b")
_OPERATOR_AFTER = re.compile(
    r" (?:and (?:an?|one|two|three)[ -](?:half|third|quarter)|(?:times|plus|minus|(?:more|less) than) (?:\d|[b-z]\b)"
    rf"|(?:out of|in|over) \d{{1,3}}$|squared|cubed|factorial)|的(?:倍数|[平立]方|倒数|一半)"
    rf"|[多余]|点半| past \d|[\u4e00-\u9fff]{{0,2}}以[上下内]| ?{UNIT} ?\d{{1,9}} ?{UNIT}"
)
# What follows a stated number and only comments on it.
_COMMENT = re.compile(
    rf"\b(?:is|are) -?[\d.]{{1,20}}(?: ?{UNIT})?(?=, which is | \((?:the|its) [a-z])"
    rf"|(?:^|\b[Tt]here are )(?:\d{{1,9}}|{NUMBER_WORD})(?: [\w%]{{2,20}}){{1,6}}(?=: [^=,]{{1,60}}(?:,| and) [^=]*$)"
)
_ALTERNATIVE = re.compile(r"(?:\b(?:or|and|to)|[或和,~、]) ?$")
STATED_SEVERAL = re.compile(
    r"\d\S{0,3} ?(?:or\b|或)|\d [a-z ]{1,40} and another\b"
    r"|(?:^|\b(?:is|are|be) |[是为:] ?)[-\d./]{1,20}(?:,? and |, | to |[和、])-?\d"
    r"|(?:^|\b(?:is|are) |[是为:] ?)(?:\w(?:_?\d)? ?=[^=,]{1,20}|-?[\d./]{1,20})(?:,| and|和) ?\w(?:_?\d)? ?="
)
_COPULA = re.compile(
    rf"(?:(?:\b(?:is|are|was|were|(?:would|must|(?:appears|seems) to) be)|(?<=[Ii]t)['’]s)\b"
    rf"(?: {ADVERB})?(?: called| named| known as)?|(?<![不因认但还])[是为]):?\s*"
)
_VAGUE = re.compile(r"\b(?:not|no|un(?:clear|known|certain)|ambiguous|vague|subjective|missing|follows?|below)\b", re.I)
_ABOUT_THE_TASK = re.compile(r"(?:\b(?:question|problem|task|that|here|steps?|options|choices)|题目?) ?$", re.I)
CONTENT_WORD = re.compile(r"[a-z]{4,}|\b(?:19|20)\d\d\b|[\u4e00-\u9fff]")
ASKED_FOR = re.compile(
    r"\b(?i:what|which|how many)(?: is| are| was|['’]s)?(?: the)?(?: \w+ of(?= \w+ is))? ([a-z]{3,20})"
)
_AND_ANOTHER = re.compile(r",? and (?=(?:the|its) (?:\w{1,20} ){1,4}(?:is|are) )|(?<=[\u4e00-\u9fff]),")
_DESCRIPTION = re.compile(r", (?:with|used) |,(?:用于|用来)")
_RELATIVE = re.compile(r"\w (?:that|which|who) $")
_COMMON_WORDS = {
    *"图中有多少的是个",
    "the",
    "are",
    "was",
    "were",
    "what",
    "which",
    "how",
    "many",
    "this",
    "that",
    "there",
}
_COMMON_WORDS |= {"image", "picture", "photo", "figure", "shown"}
FEW_WORDS = 5


def trim(text: Excerpt) -> Excerpt:
    if lettered := _LETTERED.match(text.text):
        return text[slice(*lettered.span(1))]
    text = text.strip('"“”「」 \n').rstrip('.。,;"”」 ✅✔✓').after(_APPROXIMATELY)
    return text[:-1].rstrip('" ') if text.text.count("}") > text.text.count("{") else text  # the end of JSON


def _values(clause: Excerpt) -> Iterator[tuple[str, Excerpt]]:
    """Each number or formula, with the words that lead up to it."""
    for found in VALUE.finditer(clause.text):
        lead = clause.text[max(0, found.start() - 60) : found.start()]
        is_operand = _OPERATOR_BEFORE.search(lead) or _OPERATOR_AFTER.match(clause.text, found.end("amount"))
        is_part = (is_operand and "=" not in found[0]) or re.match(r"-?[A-Za-z]", clause.text[found.end() :])
        if HAS_AMOUNT.search(found["amount"]) and not is_part and not _BOUND_OR_DENIED.match(clause.text, found.end()):
            value = clause[found.start() : found.end()].strip(" .(" if ")" not in found[0] else " .")
            yield lead, value


def amount_of(value: Excerpt) -> str:
    return notation(split_unit(result(value.text.lstrip("=≈ ")), nouns=True)[0])


def stated_value(clause: Excerpt, question: str) -> Excerpt | None:
    """The one value that a clause sets in bold, works out or states; or else the only one that is new in it."""
    if commented := _COMMENT.search(clause.text):
        clause = clause[: commented.end()]
    if resulting := GIVES_A_RESULT.search(clause.text):  # what stands before it is worked with
        clause = clause[resulting.start() :]
    given = set(re.findall(r"\d+(?:\.\d+)?", question))
    values = [(lead, value) for lead, value in _values(clause) if not _NO_STATEMENT.search(lead)]
    new = [(lead, value) for lead, value in values if amount_of(value) not in given]
    rivals = [value for lead, value in values[1:] if _ALTERNATIVE.search(lead) and "=" not in value.text]
    bold = [value for _, value in values if value.is_bold]
    if (not bold and any(amount_of(value) not in given for value in rivals)) or STATED_SEVERAL.search(clause.text):
        return None
    stated = [value for lead, value in values if _STATING.search(lead) or _EQUALS.search(value.text)]
    for candidates in (
        bold,
        stated[-1:] if any(_EQUALS.search(value.text) for value in stated) else stated,
        [value for _, value in new if not re.match("(?i:one)", value.text)],
    ):
        if candidates:
            value = candidates[-1].strip("=≈ ")
            return value if len(set(map(amount_of, candidates))) == 1 and is_value(value.text) else None
    return None


def on_topic(clauses: list[Excerpt], question: str) -> Excerpt | None:
    """The first whose subject is what the question asks for, or else shares most words with it."""
    asked, topics = ASKED_FOR.search(question), topic_words(question)

    def closeness(clause: Excerpt) -> tuple[bool, int]:
        subject, *predicates = _COPULA.split(clause.text)
        shared = topic_words(subject) & topics if predicates else set()
        return bool(asked and asked[1] in shared), len(shared)

    closest = max(clauses, key=closeness)
    return closest if any(closeness(closest)) else None


def topic_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}|[\u4e00-\u9fff]", text.lower())) - _COMMON_WORDS


def stated_words(clause: Excerpt, question: str) -> Excerpt | None:
    """The few words that end "The capital is ..."."""
    parts = [part for part in clause.split(_AND_ANOTHER) if _COPULA.search(part.text)]
    if len(parts) > 1:
        clause = on_topic(parts, question) or clause[:0]
    subject, *predicates = clause.before(_DESCRIPTION).split(_COPULA)
    if len(predicates) > 1 and _RELATIVE.search(predicates[-2].text):
        return None
    words = trim(predicates[-1]) if predicates and not _ABOUT_THE_TASK.search(subject.text) else clause[:0]
    said = set(CONTENT_WORD.findall(words.text.lower()))
    is_echo = said and said <= set(CONTENT_WORD.findall(question.lower())) and not re.search(r" [A-Z]", words.text)
    if is_echo and not re.search(r"\bor\b|还是", question):
        words = trim(subject)  # the predicate only repeats the question, as in "Paris is the capital"
    else:
        words = added_words(words if predicates else trim(clause), question, is_predicate=bool(predicates)) or words
    is_nothing = words.text.lower() in ("there", "it", "this", "they")
    return (
        words
        if words and not is_nothing and len(words.text.split()) <= FEW_WORDS and not _VAGUE.search(words.text)
        else None
    )
