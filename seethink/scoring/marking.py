"""Marking a reply to an open question: the extractors read it, and a metric compares it with the references."""

import itertools
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seethink.core.errors import UserError, one_line
from seethink.core.thinking import after_thinking, answer_bounds
from seethink.scoring import equality
from seethink.scoring.choices import Choice, read_choice
from seethink.scoring.equality import Matching, amount_and_unit, canonical, folded, is_number, is_value
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.extractors import DECLARED, extract, own_words
from seethink.scoring.holding import held_reference
from seethink.scoring.letters import LETTERS, letters_alone
from seethink.scoring.markup import unwrapped
from seethink.scoring.metrics import find_metric, takes_reply
from seethink.scoring.quantities import asked_scale, is_other_unit, is_same_kind
from seethink.scoring.refusals import declines
from seethink.scoring.replies import Position, final_text
from seethink.scoring.sentences import HEDGE, topics, words
from seethink.scoring.short_answers import YES_AND_NO, ShortAnswer, is_phrase, is_sentence

WHOLE_REPLY = "whole_reply"  # in place of an extractor's name, where the metric took the reply as it stands
_DECLARED = tuple(extractor.__name__ for extractor in DECLARED)
_ASKS_FOR = re.compile(
    r"\b(?:(?P<code>code|id|zip|pin|string|binary|bits?|digits|serial|plate|written|printed|text|say|read)\b"
    r"|(?P<order>order|sort|rank|arrang)|(?P<count>how many|number of|\d)"
    r"|(?P<factorial>factorial|permut|ways\b)|(?P<letters>select|choose|option|which))",
    re.I,
)
_FEW_WORDS = 3  # a longer answer can be put in other words
_LONGEST_HEDGE = 60  # characters; in a longer answer, an "or" may be no hedge
_LONGEST_ANSWER = 200


class Mark(NamedTuple):
    """What the rules make of one reply. Without a reading, no answer was found in it."""

    reading: Reading | None = None
    score: float = 0
    is_undecided: bool = False  # the reply may be right in a way that no rule can tell
    holds_reference: bool = False  # the point was given by the rule for sentences
    timed_out: bool = False


@dataclass(frozen=True)
class OpenQuestion:
    """A question without options, with the answers that count as right."""

    text: str
    references: Sequence[str]
    matching: Matching

    def asks_for(self, kind: str) -> bool:
        """Return whether the question has words of one of the kinds in `_ASKS_FOR`."""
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
        if is_padded and question.asks_for("count") and not question.asks_for("code"):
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
    matches = set()
    for spelling, truth in itertools.product([answer.rstrip("!"), answer] if is_exclaimed else [answer], accepted):
        matches.add(equality.same_answer(spelling, truth, question.matching))
        if True in matches:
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
    right = [it.answer for it in found if it and it.answer == "".join(sorted(set(it.answer) & set(LETTERS)))]
    if not right or len(right) < len(found):
        return None
    several = any(len(letters) > 1 for letters in right)
    is_a_run = several and question.references[0].isalpha()
    if several and (question.asks_for("order") or (is_a_run and not question.asks_for("letters"))):
        return None
    reading = read_choice(text, Choice(question=question.text, several=several), position)
    return Mark(reading, float(reading.answer in right)) if reading else None


def _may_mean_the_same(answer: str, reference: str) -> bool:
    """Return whether an answer that differs from a reference could be it in other words, other units or rounded."""
    if is_value(answer) and is_value(reference):
        (amount, unit), (other_amount, other_unit) = amount_and_unit(answer), amount_and_unit(reference)
        return amount != other_amount if is_same_kind(unit, other_unit) else equality.is_nearly(answer, reference)
    if answer.lower() in YES_AND_NO and reference.lower() in YES_AND_NO:
        return False
    return max(len(words(answer)), len(words(reference))) > _FEW_WORDS or bool(topics(answer) & topics(reference))


def _by_holding(text: Excerpt, reading: Reading | None, question: OpenQuestion) -> Mark | None:
    """Return the point, if the reply or what it announces is a sentence that plainly gives a reference.

    A mere phrase is left out. It is too often another thing, as the beer "Shiner Black" is for "Shiner".
    """
    declared = reading if reading and reading.extractor in _DECLARED else None
    said = Excerpt.of(declared.statement) if declared else unwrapped(text)
    if (reading and reading.statement and not declared) or not is_sentence(said.text[:1000], question.text):
        return None
    if not (held := held_reference(said, question.references, question.text)):
        return None
    place = declared or Reading("", held.span, extractor=WHOLE_REPLY)
    return Mark(place._replace(answer=folded(held.text)), 1, holds_reference=True)


def _without_the_point(reading: Reading, question: OpenQuestion, timed_out: bool) -> Mark:
    """Return the mark for an answer that equals no reference: it is wrong, a hedge, or more than rules can tell."""
    answer, references = reading.answer, [canonical(truth) for truth in question.references]
    if reading.statement and (HEDGE.search(answer or reading.statement) or " or " in answer or "或" in answer):
        return Mark(Reading("")) if len(answer or reading.statement) < _LONGEST_HEDGE else Mark(is_undecided=True)
    if is_value(answer):  # a number out of a sentence is only a fragment of it, if the reference is made of words
        is_unclear = not reading.statement and references and not any(map(is_value, references))
    else:
        said = f" {' '.join(words(answer))} "
        holds = (f" {' '.join(words(truth))} " in said and words(truth) != words(answer) for truth in references)
        is_unclear = not canonical(answer) or (any(holds) and not question.matching.exact)
    if is_unclear:
        return Mark(is_undecided=True)
    is_open = not question.matching.exact and any(_may_mean_the_same(answer, truth) for truth in references)
    return Mark(reading._replace(answer=folded(answer)), 0, timed_out or is_open, timed_out=timed_out)


def mark_by_equality(text: Excerpt, question: OpenQuestion, position: Position) -> Mark:
    """Mark a reply's `final_text` by the default metric: equality, and else the rule for sentences."""
    short_enough = (truth for truth in question.references if len(text.text) < 2 * len(truth) + 20)
    is_the_reference = any(equality.same_text(text.text, truth) for truth in short_enough)
    if (by_letters := _by_letters(text, question, position)) and (by_letters.score or not is_the_reference):
        return by_letters
    if text and is_the_reference:
        return Mark(Reading(folded(text.text) or text.text, text.span, extractor="bare_line"), 1)
    own = own_words(text)
    if not (reading := extract(own, ShortAnswer(question.text), position)):
        return _by_holding(own, None, question) or Mark(is_undecided=bool(own))
    if not reading.answer and not reading.statement:
        return Mark(reading)
    matches = []
    for answer in dict.fromkeys(filter(None, (reading.answer, reading.statement))):
        matches.append(_equals(answer, question))
        if matches[-1]:
            return Mark(reading._replace(answer=folded(answer)), 1)
    return _by_holding(own, reading, question) or _without_the_point(reading, question, None in matches)


def _score(name: str, given: str, references: Sequence[str]) -> float:
    """Return a named metric's score, or stop with a clear error if the metric fails."""
    try:
        score = find_metric(name)(given, list(references)) if references else 0
    except Exception as error:  # it may be the user's code
        raise UserError(f"dataset.metric={name} failed on the answer {given[:60]!r}: {one_line(error)}.") from error
    if not (isinstance(score, numbers.Real) or type(score).__name__ == "bool") or not 0 <= score <= 1:  # NumPy's too
        raise UserError(f"dataset.metric={name} returned {score!r} for {given[:60]!r}. Return a number from 0 to 1.")
    return float(score)


def _for_metric(text: Excerpt, question: OpenQuestion, position: Position) -> tuple[Reading, bool]:
    """Return what a named metric is given, and whether that is known to be the answer.

    A reply that is only an answer goes to the metric as it stands, so that the score is the benchmark's own.
    """
    raw = Excerpt.of(text.reply)[slice(*answer_bounds(text.reply) or (0, None))].strip()
    bare = text if raw.text.startswith("**") or "<" in raw.text else raw
    whole = Reading(bare.text, bare.span, extractor=WHOLE_REPLY)
    reading = extract(own_words(text), ShortAnswer(question.text), position)
    if not reading or not (reading.statement or all(is_value(canonical(it)) for it in question.references)):
        return whole, False
    if reading.extractor == "bare_line" and "\n" not in text.text:
        is_yes_or_no = all(truth.lower() in YES_AND_NO for truth in question.references)
        is_explained = is_yes_or_no and text.text.lower().startswith(("yes, ", "no, "))
        return reading if is_explained else whole, True
    statement = reading.statement.removesuffix(".").strip('"')
    answer = statement if is_phrase(statement) else reading.answer or statement
    return reading._replace(answer=answer), bool(reading.answer)


def mark_by_metric(text: Excerpt, question: OpenQuestion, position: Position, name: str) -> Mark:
    """Mark a reply's `final_text` by a named metric."""
    if takes_reply(find_metric(name)):
        reply = (after_thinking(text.reply) or "").strip()
        given, is_answer = Reading(reply, text.span, extractor=WHOLE_REPLY), not declines(reply)
    else:
        given, is_answer = _for_metric(text, question, position)
    score = _score(name, given.answer, question.references) if given.answer else 0
    if not given.answer or not (score or is_answer):
        return Mark(is_undecided=bool(text))
    return Mark(given._replace(answer=" ".join(given.answer.split())[:_LONGEST_ANSWER]), score)
