"""Marking a reply to an open question: the extractors read it, and a metric compares it with the references."""

import dataclasses
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass

from seethink.core.errors import UserError, one_line
from seethink.scoring.choices import Choice, read_choice
from seethink.scoring.equality import (
    BY_VALUE,
    Matching,
    amount_and_unit,
    canonical,
    folded,
    is_number,
    is_value,
    same_answer,
    same_text,
)
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.extractors import DECLARED, extract, own_words
from seethink.scoring.holding import held_reference
from seethink.scoring.letters import letters_alone
from seethink.scoring.markup import unwrapped
from seethink.scoring.metrics import find_metric, takes_reply
from seethink.scoring.quantities import asked_scale, is_other_unit
from seethink.scoring.refusals import declines
from seethink.scoring.replies import Position, final_text
from seethink.scoring.sentences import HEDGE, topics, words
from seethink.scoring.short_answers import YES_AND_NO, ShortAnswer, is_sentence

WHOLE_REPLY = "whole_reply"  # in place of an extractor's name, where the metric took the reply as it stands
_DECLARED = tuple(extractor.__name__ for extractor in DECLARED)
_ASKS_FOR = re.compile(
    r"\b(?:(?P<code>code|id|zip|pin|string|binary|bits?|digits|serial|plate|written|printed|text|say|read)\b"
    r"|(?P<order>order|sort|rank|arrang)|(?P<count>how many|number of)|(?P<factorial>factorial|permut|ways\b)|(?P<letters>select|choose|option|which))",
    re.I,
)


@dataclass(frozen=True)
class Mark:
    """What the rules make of one reply. Without a reading, no answer was found in it."""

    reading: Reading | None = None
    score: float = 0
    is_undecided: bool = False  # the reply may be right in a way that no rule can tell
    holds_reference: bool = False  # the point was given by the rule for sentences
    timed_out: bool = False


@dataclass(frozen=True)
class OpenQuestion:
    text: str
    references: Sequence[str]
    matching: Matching = BY_VALUE

    def asks_for(self, kind: str) -> bool:
        return any(found.lastgroup == kind for found in _ASKS_FOR.finditer(self.text))


def announced_answer(text: str, options: Sequence[str] = ()) -> str | None:
    """Return the answer that a text boxes, tags or announces. With options, return their letters."""
    reading = extract(own_words(final_text(text)), Choice(options) if options else ShortAnswer(), "end", DECLARED)
    return (reading.answer or None) if reading else None


def _accepted(question: OpenQuestion) -> list[str]:
    """Return the references, and the further spellings of a number that the question allows."""
    accepted = list(dict.fromkeys(question.references))
    for truth in [] if question.matching.exact else filter(lambda it: it[:1].isdigit(), question.references):
        # AIME writes 47 as 047. In a code or a string of bits, the zeros count.
        is_padded = truth.isdecimal() and truth.startswith("0") and (len(truth) < 4 or truth.strip("01"))
        if (
            is_padded
            and (question.asks_for("count") or any(map(str.isdigit, question.text)))
            and not question.asks_for("code")
        ):
            accepted.append(truth.lstrip("0") or "0")
        if is_number(truth) and (scale := asked_scale(question.text)):
            accepted.append(f"{truth} {scale}")
    return accepted


def _equals(answer: str, question: OpenQuestion) -> bool | None:
    """Return whether the answer equals a reference, or None if a formula could not be compared in time."""
    accepted = _accepted(question)
    if is_value(answer) and is_other_unit(amount_and_unit(answer)[1], question.text):
        accepted = [truth for truth in accepted if not is_number(truth)]
    is_exclaimed = answer.endswith("!") and "!" not in question.text and not question.asks_for("factorial")
    matches = []
    for spelling in (answer.rstrip("!"), answer) if is_exclaimed else (answer,):
        for truth in accepted:
            matches.append(same_answer(spelling, truth, question.matching))
            if matches[-1]:
                return True
    # "1/4, or 25%" says one thing twice.
    parts = answer.replace(" (or ", " or ").replace(", or ", " or ").removesuffix(")").split(" or ")
    if len(parts) == 2 and all(is_value(part) and _equals(part, question) for part in parts):
        return True
    return None if None in matches else False


def _by_letters(text: Excerpt, question: OpenQuestion, position: Position) -> Mark | None:
    """Mark a reply as a choice, if the references are letters whose options stand only in the picture."""
    if not all(truth[:1].isupper() or truth[:1] == "(" for truth in question.references) or question.matching.exact:
        return None
    found = [letters_alone(Excerpt.of(truth)) if len(truth) < 30 else None for truth in question.references]
    right = [it.answer for it in found if it and it.answer == "".join(sorted(set(it.answer) & set("ABCDEFGHIJKLM")))]
    if not right or len(right) < len(found):
        return None
    several = any(len(letters) > 1 for letters in right)
    is_a_run = several and question.references[0].isalpha()
    if several and (question.asks_for("order") or (is_a_run and not question.asks_for("letters"))):
        return None
    reading = read_choice(text, Choice(question=question.text, several=several), position)
    return Mark(reading, float(reading.answer in right)) if reading else None


def _may_mean_the_same(answer: str, references: Sequence[str]) -> bool:
    """Return whether an answer that differs from the references could be one of them in other words."""
    if answer.lower() in YES_AND_NO:
        return any(truth.lower() not in YES_AND_NO for truth in references)
    if is_value(answer) and all(is_value(canonical(truth)) for truth in references):
        units = {amount_and_unit(canonical(text))[1] for text in (answer, *references)} - {""}
        return len(units) > 1
    if is_value(answer) or all(map(is_number, references)):
        return len(words(answer)) > 3 or any(set(words(answer)) & set(words(truth)) for truth in references)
    return (
        len(words(answer)) > 2
        or any(len(words(it)) > 2 or topics(it) & topics(answer) for it in references[:1])
        or any(topics(it) & topics(answer) for it in references)
    )


def mark_by_equality(text: Excerpt, question: OpenQuestion, position: Position) -> Mark:
    """Mark a reply's `final_text` by the default metric: equality, and else the rule for sentences."""
    references = question.references
    if by_letters := _by_letters(text, question, position):
        return by_letters
    if text and any(len(text.text) < 2 * len(it) + 20 and same_text(text.text, it) for it in references):
        return Mark(Reading(folded(text.text) or text.text, text.span, extractor="bare_line"), 1)
    own = own_words(text)
    reading = extract(own, ShortAnswer(question.text), position)
    answer, statement = (reading.answer, reading.statement) if reading else ("", "")
    if reading and not answer and not statement:
        return Mark(reading)
    is_equal = _equals(answer, question) if answer else False
    if reading and not is_equal and statement not in ("", answer) and _equals(statement, question):
        answer, is_equal = statement, True
    if reading and is_equal:
        return Mark(dataclasses.replace(reading, answer=folded(answer)), 1)
    is_declared = bool(reading and reading.extractor in _DECLARED)
    said = Excerpt(statement, [0] * len(statement), "") if is_declared else unwrapped(own)
    # A phrase that merely holds the reference is too often another thing, as "Shiner Black" is for "Shiner".
    is_prose = is_declared or not statement
    if is_prose and is_sentence(said.text[:1000], question.text):
        if held := held_reference(said, references, question.text):
            span, name = (reading.span, reading.extractor) if reading and is_declared else (held.span, WHOLE_REPLY)
            return Mark(Reading(folded(held.text), span, extractor=name), 1, holds_reference=True)
    if statement and (HEDGE.search(answer or statement) or " or " in answer or "或" in answer):
        return Mark(Reading("")) if len(answer or statement) < 60 else Mark(is_undecided=True)
    # A number that was picked out of a sentence is only a fragment of it where the reference is made of words.
    is_fragment = (
        not statement and is_value(answer) and references and not any(is_value(canonical(it)) for it in references)
    )
    if not reading or not canonical(answer) or is_fragment:
        return Mark(is_undecided=bool(own))
    is_undecided = is_equal is None or (not question.matching.exact and _may_mean_the_same(answer, references))
    return Mark(dataclasses.replace(reading, answer=folded(answer)), 0, is_undecided, timed_out=is_equal is None)


def _score(name: str, given: str, references: Sequence[str]) -> float:
    try:
        score = find_metric(name)(given, list(references)) if references else 0
    except Exception as error:  # it may be the user's code
        raise UserError(f"dataset.metric={name} failed on the answer {given[:60]!r}: {one_line(error)}.") from error
    if not (isinstance(score, numbers.Real) or type(score).__name__ == "bool") or not 0 <= score <= 1:
        raise UserError(f"dataset.metric={name} returned {score!r} for {given[:60]!r}. Return a number from 0 to 1.")
    return float(score)


def mark_by_metric(reply: Excerpt, question: OpenQuestion, position: Position, name: str) -> Mark:
    """Mark a reply, without its thinking, by a named metric.

    The metric gets what the reply declares, or else a line that holds only an answer, or else the whole reply. Nothing
    is picked out of a sentence, since the benchmarks that publish these metrics do not do so either.
    """
    reply, form = reply.strip(), ShortAnswer(question.text)
    reading = extract(own_words(final_text(reply.reply)), form, position) if reply else None
    is_whole = not reading or not reading.statement or (reading.extractor == "bare_line" and "\n" not in reply.text)
    if takes_reply(find_metric(name)) or is_whole or not reading:
        given = Reading(reply.text, reply.span, extractor=WHOLE_REPLY)
    else:
        given = dataclasses.replace(reading, answer=reading.statement.removesuffix(".").strip('"'))
    score = _score(name, given.answer, question.references) if given.answer else 0
    if not score and reading and reading.extractor in _DECLARED and reading.answer and given.extractor != WHOLE_REPLY:
        if score := _score(name, reading.answer, question.references):  # the gist, as in "The answer is 12, I think"
            given = reading
    is_read = (reading and reading.statement) or (takes_reply(find_metric(name)) and not declines(reply.text))
    if reply and (score or is_read):
        return Mark(dataclasses.replace(given, answer=" ".join(given.answer.split())[:200]), score)
    return Mark(is_undecided=bool(reply))
