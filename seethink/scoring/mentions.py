"""The option that a reply chooses in prose, by its letter or by its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from seethink.scoring.comparisons import runs_against
from seethink.scoring.equality import canonical, is_value
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.replies import ADVERB
from seethink.scoring.restatements import asked_part, restates
from seethink.scoring.sentences import CONCLUDING, INFERRING, LIST_ENTRY, assertion, gives_up, sentences

LETTERS = "ABCDEFGHIJKLM"
YES_AND_NO = ("yes", "no", "true", "false", "是", "否")  # too common in prose to be looked for there

_LAST_SENTENCE = 1000
_FEW_SENTENCES = 4
_AMBIGUOUS = "?"
_END = r"(?![A-Za-z0-9_^=]|['’]|-\w)"
_MARKED = re.compile(
    rf"(?<![A-Za-z0-9])\(([A-M])\)|\b(?i:option|choice|answer) (?:[\"“(]([A-M])[\"”)]|([A-M]){_END})"
    rf"|选项 ?([A-M]){_END}"
    r"|(?<![A-Za-z])([A-M]) ?选?项|(?<=[ \n])([A-M])\)(?= )|(?<=:\n)([A-M])\. |(?<=:\n\n)([A-M])\. "
)
# Where options are labels in the picture, a reply names them as it would name anything else.
_LABELLED_THING = (
    r"(?i:point|box|image|picture|photo|figure|diagram|graph|panel|shape|piece|letter|label|labell?ed|marked)"
)
_NAMED = re.compile(rf"\b{_LABELLED_THING}s?(?: as)? [\"“'(]?([A-M])(?![A-Za-z0-9_^=]|['’]s)[\"”')]?")
# A bare letter, where no noun stands before it as in "vitamin B".
_AFTER_NO_NOUN = "|".join(
    rf"(?<=\b{word} )" for word in ("is", "be", "to", "than", "and", "or", "that", "with", "makes")
)
_LETTER = rf"([B-HJ-M]|A(?! (?!is\b|and\b|or\b|has\b)(?:[A-Z\d][\w-]{{1,20}} )?[a-z])){_END}"
_BARE = re.compile(rf"(?:^|(?<=[,:;]\s)|{_AFTER_NO_NOUN}){_LETTER}")
_ANY_LETTER = re.compile(rf"(?<![\w\\^°/-]){_LETTER}")
_LONE_LETTER = re.compile(r"(?<![A-Za-z])(?:[B-HJ-Z]|A(?! [a-z]{3}))(?![A-Za-z])")

_PRAISE = re.compile(
    r"\b(?:correct(?:ly)?|answer|best|better|most|more|closer|closest|nearer|nearest|likeliest|match(?:es|ing)?|fits?"
    r"|corresponds?|corresponding|the (?:right|only|one|missing))\b|正确|符合|最|对应",
    re.I,
)
_HIGHEST_PRAISE = re.compile(r"\b(?:correct|answer|best|most|closest|nearest|likeliest)\b|正确|最", re.I)
_DENIAL = re.compile(
    r"\b(?:not|no|never|cannot|neither|nor|wrong|incorrect|false|unlikely|less|least|fails?|ruled? out|eliminat\w+"
    r"|exclud\w+|except|too|lacks?|absent|hardly|impossible|anything but|distract[eo]r"
    r"|f[au]rthe(?:r|st)|worse|worst)\b|n['’]t\b|不|错|没有|排除|无关|[并绝]非|未必|勿|[✗❌]",
    re.I,
)
_ASKS_FOR_THE_FALSE = re.compile(
    r"\b(?:not (?:true|correct|accurate)|(?:is|are) (?:false|incorrect|wrong)|(?:false|incorrect) statement|except)\b"
    r"|(?:错误|不正确|有误)的",
    re.I,
)
_DENIED = re.compile(r"(?:\bnot|n['’]t|不是)(?: be)?(?: an?| the)? ?$")
_DOUBT = re.compile(r"\b(?:could|might|may)\b")
_OR = re.compile(r"\bor\b|或")
_MORE_LETTERS = re.compile(rf"(?:[,、/和与]|,? and) ?[A-M]{_END}(?! [a-z]+ [a-z])")
_COMPARED_WITH = re.compile(
    r"\b(?:than|(?:similar|related|next) to|(?:un|(?<!looks ))like|resembles?|near|beside|behind|versus|vs)\b"
    r"(?: (?!is\b|are\b)[\w.]{1,20}){0,4} ?$",
    re.I,
)
# In "It is the gallbladder, which lies under the liver", the option only helps to describe something else.
_DESCRIBING = re.compile(
    r"\b(?:is|are) (?:an?|the) [\w -]{1,40}, (?:(?:which|who|that) (?:is )?)?[a-z]{2,12}(?:s|ed|ing)\b[\w ]{0,20}"
    r" (?:on|in|of|at|to|by|from|under|above|below|over|with|inside)(?: an?| the)? $"
)
_PAST_THE_MAIN_CLAUSE = re.compile(r"\b(?:is|are) [^,]{1,60}, |\b(?i:when|whenever|after)\b|\w as \w+ $")
_BEFORE_A_MODIFIER = re.compile(r"(?:\b(?:on|in|at)|ing) an? $")
_NOUN = re.compile(r" (?!(?:in|on|at|of|to|for|from|with|by|here|and|which|that|is|are)\b)[a-z]")
_NOT_PRESENT = re.compile(r"\b(?:without|(?:free|history|absence) of|negative for)(?: an?| any)? $")
_COMPARATIVE = re.compile(r"\b[a-z]{3,12}e(?:r|st)\b")
_INTRODUCED = re.compile(
    rf"(?:\b(?:is|are|was|were|be|will|would|as|to|by|shows?|represents?|depicts?|indicates?|suggests?"
    rf"|called)\b(?: {ADVERB})*"
    r"(?: (?:an?|the))?:?\s{1,3}[\"“]?|[是为]|属于)$"
)


@dataclass(frozen=True)
class Options:
    """A question's options in the form of a reply's plain text. None are known where they stand in the question."""

    texts: Sequence[str] = ()
    question: str = ""

    @cached_property
    def by_letter(self) -> dict[str, str]:
        return {letter: text for letter, raw in zip(LETTERS, self.texts, strict=False) if (text := canonical(raw))}

    @cached_property
    def values(self) -> dict[str, str]:
        return {letter: text for letter, text in self.by_letter.items() if is_value(text)}

    @cached_property
    def letters_name_things(self) -> bool:
        """Whether "point B" can only mean option B, and not something that the question or an option calls B."""
        inside = {(letter, found) for letter, text in self.by_letter.items() for found in _LONE_LETTER.findall(text)}
        if inside:
            return all(letter == found for letter, found in inside)
        return bool(self.texts) and not self.values and not _LONE_LETTER.search(self.question)

    @cached_property
    def asked(self) -> str:
        return asked_part(self.question)

    @cached_property
    def asks_for_the_false(self) -> bool:
        return bool(_ASKS_FOR_THE_FALSE.search(self.question))

    @cached_property
    def phrases(self) -> list[tuple[str, re.Pattern[str]]]:
        """The options that can be known by their words, longest first, since one may hold another."""
        found = []
        for letter, text in sorted(self.by_letter.items(), key=lambda option: -len(option[1])):
            words = re.findall(r"(?<!\w)-(?=\d)|\w+|[^\w\s,.;:\"'“”-]", re.sub(r"^(?i:an?|the) (?=\w\w)", "", text))
            is_word = len(text) > 2 or not text.isascii() or re.fullmatch(r"[A-Z]\d", text)
            if is_word and words and letter not in self.values and text.lower() not in YES_AND_NO:
                body = r"(?:[\s,.;:\"'“”]|(?<=\w)-|-(?!\d)){0,3}".join(map(re.escape, words[:60]))
                flags = re.NOFLAG if re.search(r"\b[A-Z]{1,3}\b", text) and len(text) < 5 else re.I
                found.append((letter, re.compile(rf"(?<![A-Za-z0-9-]){body}(?![A-Za-z0-9]|-\w)", flags)))
        return found

    def twin_of(self, letter: str) -> str:
        """The first option with the same text."""
        return next((first for first, text in self.by_letter.items() if text == self.by_letter.get(letter)), letter)


@dataclass(frozen=True)
class _Statement:
    reading: Reading
    place: int
    concludes: bool
    praises: int  # 1 as in "better", 2 as in "best"
    introduces: bool  # as in "The animal is a dog"
    is_central: bool  # unlike the tennis in "golf on a tennis court"
    is_bold: bool


def _mentions(clause: Excerpt, options: Options) -> Iterator[tuple[str, int, int]]:
    """Each option that the clause names. Words that named one are not read again."""
    text = clause.text
    patterns: list[tuple[str, re.Pattern[str]]] = [*options.phrases, ("", _MARKED)]
    if options.letters_name_things:
        patterns += [("", _NAMED), ("", _ANY_LETTER if "A" in options.texts else _BARE)]
    for letter, pattern in patterns:
        for found in list(pattern.finditer(text)):
            named = options.twin_of(letter) or found[found.lastindex or 0]
            # Where option D reads "B", "option B" can mean either.
            is_ambiguous = not letter and named in options.texts and options.by_letter.get(named) != named
            yield _AMBIGUOUS if is_ambiguous else named, *found.span()
        text = pattern.sub(lambda found: "\0" * len(found[0]), text)


def _is_incidental(lead: str) -> bool:
    return bool(_COMPARED_WITH.search(lead) or _DESCRIBING.search(lead) or _NOT_PRESENT.search(lead))


def _is_denied(clause: Excerpt, start: int, around: str, question: str) -> bool:
    """Not where it only repeats the question's own denial, as in "The one that is not a mammal is (B)"."""
    lead, denials = clause.text[:start], {word.lower() for word in _DENIAL.findall(around)}
    denials -= set(_COMPARATIVE.findall(question)) - {"never", "neither"}  # "farther", where that is asked
    is_repeated = denials <= set(_DENIAL.findall(question.lower())) and not _DENIAL.search(around, start)
    return bool(denials) and not (is_repeated and _INTRODUCED.search(lead) and not _DENIED.search(lead))


def _statement(sentence: Excerpt, place: int, options: Options, several: bool) -> _Statement | None:
    clause = assertion(sentence)
    every = sorted(_mentions(clause, options), key=lambda mention: mention[1])
    named = [mention for mention in every if not _is_incidental(clause.text[: mention[1]])]
    if not named:
        return None
    start, end = named[0][1], named[-1][2]
    around = clause.edited((first, last, " " * (last - first)) for _, first, last in every).text
    if _is_denied(clause, start, around, options.question) or _DOUBT.search(around):
        return None
    own_part = around[:start].rpartition(",")[2] + around[start:end] + around[end:].partition(",")[0]
    if runs_against(own_part, options.asked):
        return None
    letters = "".join(dict.fromkeys(letter for letter, _, _ in named))
    is_hedge = _OR.search(around[max(0, start - 4) : end + 4]) or _MORE_LETTERS.match(around, end)
    is_plain = not is_hedge and (len(letters) == 1 or several) and _AMBIGUOUS not in letters
    concludes, is_best = bool(CONCLUDING.search(sentence.text)), bool(_HIGHEST_PRAISE.search(around))
    if not (is_plain or concludes or (place == 0 and is_best)):
        return None
    is_as_asked = set(_COMPARATIVE.findall(around)) & set(_COMPARATIVE.findall(options.question))
    is_praised = _PRAISE.search(around) or is_as_asked or restates(clause.text, options.asked)
    is_bold = clause[start:].is_bold
    is_copied = len(named) == 2 and clause.text[start : named[1][1]] == f"({letters}) "  # as in "(C) About the same"
    introduces = any(_INTRODUCED.search(clause.text[:first]) for _, first, _ in named)
    is_modifier = _BEFORE_A_MODIFIER.search(around[:start]) and _NOUN.match(around, end)
    return _Statement(
        clause[start:end].reading(letters if is_plain else ""),
        place,
        concludes,
        praises=2 if is_best or (introduces and is_copied) else int(bool(is_praised)),
        introduces=is_bold or introduces,
        is_central=not _PAST_THE_MAIN_CLAUSE.search(around[:start]) and not is_modifier,
        is_bold=is_bold,
    )


def _statement_or_inference(sentence: Excerpt, place: int, options: Options, several: bool) -> _Statement | None:
    """In "Things shift left, which means the camera moves right", the first option is only the evidence."""
    main, (_, *inferences) = _statement(sentence, place, options, several), sentence.split(INFERRING)
    if inferences and not (main and main.praises) and assertion(sentence):
        return _statement(inferences[-1], place, options, several) or main
    return main


def final_verdict(text: Excerpt, options: Options, several: bool) -> Reading | None:
    """A last sentence such as "Therefore, option C is correct", which overrules an earlier announcement."""
    last = next(reversed(sentences(text[-_LAST_SENTENCE:])), None)
    found = last and _statement(last, 0, options, several)
    return found.reading if found and found.concludes and found.praises == 2 and found.reading.answer else None


def _statements(said: Sequence[Excerpt], options: Options, several: bool) -> list[_Statement]:
    """Without the entries of lists, and whatever the reply said before it gave up."""
    given_up = max((place for place, sentence in enumerate(said) if gives_up(sentence)), default=-1)
    found = (
        _statement_or_inference(sentence, place, options, several)
        for place, sentence in enumerate(said)
        if place > given_up and not (len(said) > 1 and LIST_ENTRY.match(sentence.text))
    )
    return [
        statement for statement in found if statement and (given_up < 0 or statement.praises or statement.concludes)
    ]


def concluded_in_prose(text: Excerpt, options: Options, several: bool) -> Reading | None:
    """The choice that a reply's last sentence concludes, or calls the best after a list."""
    said = sentences(text)
    for found in _statements(said[-1:], options, several) if said and not LIST_ENTRY.match(said[-1].text) else ():
        follows_a_list = len(said) > 1 and LIST_ENTRY.match(said[-2].text)
        if (found.concludes and (found.praises or found.introduces)) or (follows_a_list and found.praises == 2):
            return found.reading
    return None


def chosen_in_prose(text: Excerpt, options: Options, several: bool) -> Reading | None:
    """A choice made in a conclusion, or else in words that no others in the reply contradict."""
    said = sentences(text)
    statements, last_place = _statements(said, options, several), len(said) - 1
    verdicts = [found for found in statements if found.praises or found.introduces]
    if conclusions := [
        found for found in statements if found.concludes and (found in verdicts or found.place == last_place)
    ]:
        last = conclusions[-1]
        later = [found for found in verdicts if found.place > last.place and found.praises >= max(1, last.praises)]
        # A reply may conclude something about one option after another, and nothing about them all.
        if _agree([last, *later]) and (last.place == last_place or _agree(conclusions)):
            return last.reading
    is_short = len(said) <= _FEW_SENTENCES
    named = {letter for sentence in said for letter, _, _ in _mentions(sentence[:_LAST_SENTENCE], options)}
    if best := [found for found in verdicts if found.praises == 2]:
        is_walk_through = (
            len(named) > 2 and best[0].place > 0 and best[-1].place < last_place and not best[-1].introduces
        )
        # Praise may be a mere fact about one option, before the reply says which one it sees.
        closing = [found for found in verdicts if found.place == last_place and found.introduces]
        return best[-1].reading if _agree([*best, *closing]) and not is_walk_through else None
    candidates = [found for found in verdicts if found.praises] or verdicts
    alone = [found for found in statements if is_short and named == set(found.reading.answer)]
    candidates = candidates or [found for found in alone if found.is_central]
    if not _agree(candidates):
        return None
    # An opening statement is only a first step if the reply goes on to conclude something else.
    opens = candidates[0].place == 0 and (candidates[0].praises or is_short or not CONCLUDING.search(said[-1].text))
    is_outer = opens or candidates[-1].place == last_place
    return candidates[-1].reading if is_outer or alone or (is_short and candidates[-1].is_bold) else None


def _agree(statements: Sequence[_Statement]) -> bool:
    return len({found.reading.answer for found in statements}) == 1
