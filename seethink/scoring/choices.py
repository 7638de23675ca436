"""The options that a reply chooses, from the most explicit way of saying so to the least."""

import bisect
import functools
import re
from collections.abc import Iterator, Sequence

from seethink.scoring import letters
from seethink.scoring.equality import canonical, is_value, same_answer
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.markup import BOX, box_spans, half_width, plain, single_spaced, unwrapped
from seethink.scoring.mentions import LETTERS, YES_AND_NO, Options, chosen_in_prose, concluded_in_prose, final_verdict
from seethink.scoring.replies import ANSWER_LABEL, REMARK, Position, last_word, without_courtesies
from seethink.scoring.short_answers import read_short_answer

_BRACED = re.compile(r"(?<![A-Za-z0-9^_}\]])\\?\{([^{}]{0,200}?)\\?\}")
_NEIGHBOURING_BOXES = re.compile(rf"(?<=\{{[A-M])\}}\s{{0,4}}{BOX}\{{(?=[A-M]\}})")
_REST_OF_SENTENCE = re.compile(r"[^\n.。]*")
_BARE_BOX = re.compile(rf"{BOX} ?")


def read_choice(
    text: Excerpt, position: Position, *, several: bool, options: Sequence[str] = (), question: str = ""
) -> Reading | None:
    """The chosen letters in alphabetical order. `several` says that the question allows more than one."""
    if any(text.text == letter and option for letter, option in zip(LETTERS, options, strict=False)):
        return text.reading()  # the commonest reply needs none of the work below
    known = Options([_plain(Excerpt.of(option)).text for option in options], question)
    text = without_courtesies(_plain(text))
    if several:
        text = text.sub(r"(?<=\b[A-M])\. ?(?=[A-M](?:\.|$))", "、")

    def read(part: Excerpt) -> Reading | None:
        return next(filter(None, _readings(part, position, several, known)), None)

    reading = last_word(text, read)
    # In "A: The correct graph is C", the A stands for "Answer".
    if reading and reading.answer == "A" and not several and re.fullmatch("A: .*", text.text):
        rest = text[len("A: ") :]
        reading = (canonical(rest.text) != known.by_letter.get("A") and read(rest)) or reading
    return reading and Reading("".join(sorted(set(reading.answer))), reading.span)


def _plain(text: Excerpt) -> Excerpt:
    """A box becomes an announcement with a line of its own."""
    text = plain(text).sub("[Ⓐ-Ⓜ]", lambda circled: chr(ord(circled[0]) - ord("Ⓐ") + ord("A")))
    text, label = text.sub(_NEIGHBOURING_BOXES, "、"), half_width(ANSWER_LABEL)
    edits = [
        edit
        for start, end in box_spans(text.text)
        for edit in ((start, start + 1, f"{label}\\"), (end - 1, end, "}\n"))
    ]
    text = unwrapped(text.edited(edits), BOX).sub(_BARE_BOX, label)
    braces = ((found.start(), found.start(1), found.end(1), found.end()) for found in _BRACED.finditer(text.text))
    text = text.edited(edit for a, b, c, d in braces for edit in ((a, b, ""), (c, d, "")))
    return single_spaced(text)


def _readings(text: Excerpt, position: Position, several: bool, options: Options) -> Iterator[Reading | None]:
    """None passes on to the next way of reading."""
    by_text = functools.partial(_option_with_text, options=options, several=several)
    yield by_text(text)
    lettered = _without_copied_options(text, options)
    if announced := letters.announced(letters.CONCLUSION, lettered, several, by_text):
        later = text[bisect.bisect_left(text.offsets, announced.span[1]) :] if announced.span else text[:0]
        yield (not several and final_verdict(later.after(_REST_OF_SENTENCE), options, several)) or announced
    body = lettered.before(REMARK)
    first = by_text(text.first_line) if position == "start" else None
    last = letters.on_last_line(lettered, several) or letters.on_last_line(body, several)
    ends = [first or letters.on_first_line(lettered, several), last]
    yield from ends if position == "start" else reversed(ends)
    yield concluded_in_prose(text, options, several)
    yield letters.announced(letters.SUGGESTION, lettered, several, by_text)
    if options.asks_for_the_false:
        yield letters.announced(letters.THE_FALSE_ONE, lettered, several, by_text)
        if 0 < len(letters.called_wrong(lettered)) < len(options.by_letter) - 1:
            return  # "A is correct, B is wrong" may judge the statements or the choices
    yield letters.listed(body, several, len(options.by_letter))
    yield letters.called_right(lettered)
    yield chosen_in_prose(text, options, several)
    if options.letters_name_things or not options.texts or "\n" not in text.text:
        yield letters.announced(letters.LAST_WORD, lettered, several, by_text)
    if options.texts and (stated := read_short_answer(text, position, options.question)):
        is_unread = is_value(stated.answer) or stated.answer.lower() in YES_AND_NO
        letter = is_unread and _equal_option(stated.answer, options)
        yield Reading(letter, stated.span) if letter else None


def _without_copied_options(text: Excerpt, options: Options) -> Excerpt:
    """In "B. Fund A: 5%", the letters in the text of option B choose nothing."""
    for letter, option in options.by_letter.items():
        if re.search(r"\b[A-Z]+\b", option) and option != letter:
            text = text.sub(rf"(?<=\b{letter}[.):] ){re.escape(option)}(?!\w)", "its text")
    return text


def _equal_option(stated: str, options: Options) -> str | None:
    """Of twins, the first. Options that are equal only by value, such as 1/2 and 0.5, need their own spelling."""
    spelt = canonical(stated)
    tests = (spelt.__eq__, lambda option: same_answer(spelt, option))
    for is_equal in tests if spelt else ():
        if found := {options.twin_of(letter) for letter, option in options.by_letter.items() if is_equal(option)}:
            return found.pop() if len(found) == 1 else None
    return None


def _option_with_text(statement: Excerpt, options: Options, several: bool) -> Reading | None:
    """The option that a statement spells out, unless the statement is just the letters that were asked for."""
    if not options.texts or len(statement.text) > 2 * max(map(len, options.texts)) + 80:
        return None
    named = letters.alone(statement)
    is_valid = named and set(named.answer) <= options.by_letter.keys() and (several or len(named.answer) == 1)
    is_quoted = statement.text.rstrip(".") in options.texts and statement.text.islower() and len(statement.text) > 2
    if is_valid and not is_quoted:
        return None
    if not named and letters.opening_options(statement) and is_value(statement.text):
        return None
    letter = _equal_option(statement.text, options)
    return statement.reading(letter) if letter else None
