"""Reading 1 or 2 from a reply, with the shared extractors. A reply that does not plainly choose has no answer."""

import itertools
import re
from dataclasses import dataclass, field

from seethink.benchmarks.protocol import Status
from seethink.core.thinking import after_thinking
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.extractors import Form, Search, announcements, extract, own_words
from seethink.scoring.refusals import declines
from seethink.scoring.replies import ADVERB, ANSWER_IS, RETRACTION, Position, final_text
from seethink.scoring.sentences import SUPPOSING

_NOUN = r"(?:story|sequence|order|ordering|option|stack)"
_STORY = (
    rf"[(\[【'\"“#]?(?:(?:the )?(?P<ordinal>first|1st|second|2nd) (?:{_NOUN}|one)\b"
    rf"|(?P<noun>(?:the )?{_NOUN} ?|故事|序列|solution )?(?:number |no\. ?|#)?(?P<number>\d{{1,9}}(?!\d)|one\b"
    rf"|two\b))[)\]】'\"”]?"
)
_NUMBERS = dict.fromkeys(("1", "one", "first", "1st"), "1") | dict.fromkeys(("2", "two", "second", "2nd"), "2")
_SURELY = rf"(?:(?:{ADVERB}|more(?= likely)) ){{0,2}}"
_GOOD = r"(?:logical|coherent|plausible|likely|sensible)(?:ly)?"
_BEST = rf"(?:correct(?:ly)?|right|better|best|(?:more|most) {_GOOD})"
_KIND = rf"(?:{_NOUN}|one|answer|solution|choice|narrative|ordered)"
# The praise must end its clause: "story 1 is more likely to be shuffled" chooses nothing.
_WINS = (
    rf"{_SURELY}(?:(?:is|has|is in) {_SURELY}(?:(?:the |a )?{_BEST}(?: {_KIND}){{0,2}}|the (?:answer|solution|story))"
    rf"|makes more sense|(?:is the one that )?tells (?:the|a) (?:(?:more )?{_GOOD} )?story)"
    rf"(?=$|[\n.,;:!]| \(| (?:because|since|as|than {_NOUN})\b)"
)
_ANNOUNCEMENT = re.compile(
    rf"{ANSWER_IS}|(?<![A-Za-z])(?i:solution(?: (?:is|would be|must be|should be) ?:?|\"? ?[:=]| [-–—]|(?=\n)))"
)
_OPENING = re.compile(
    rf"{_SURELY}(?:(?P<neither>neither|none|both|either)\b|{_STORY}(?:"
    # Another story follows it, or a condition.
    r"(?P<rival>[\s,;.(]{0,4}(?:or\b|或)|[ ,;./&(、→–—-]{1,4}>? ?"
    r"(?:(?:and|but|though|then|it|could|might|may|also|be|maybe|perhaps|possibly) ){0,5}"
    rf"(?:{_NOUN} )?(?!(?P=number))\d(?:$|[\n.,;)]| ?[→-]| is (?:also|equally)| (?:are|both)\b)"
    r"|\n(?:solution: )?(?!(?P=number))\d(?:\n|$))"
    r"|(?P<condition>[ ,;(]{1,3}(?:if|unless|assuming)\b|[^.!\n]{0,60}\?)"
    # It heads a list or a description.
    rf"|(?P<entry>[.:)]? (?=(?s:.*)\s(?<!story )(?<!sequence )2[.:)] \S)(?<=[.:)] )|(?(noun)(?::"
    rf"|(?=\n(?s:.*)^{_NOUN} \d:?$))|(?!)))"
    rf"|(?=$|[\n}}]|[.!。](?!\d)| ?[,;]|: | \(| [-–—] |—| (?:because|since|as|and not|explanation:|{_WINS}))))",
    re.I | re.M,
)
_ALONE = re.compile(rf"^[# ]{{0,5}}{_STORY}(?:[.!。]?$|,? \(?(?:because|since) )", re.I | re.M)
_VERDICT = re.compile(
    rf"(?:(?P<lead>\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with) "
    rf"|\bthe (?:{_BEST} {_KIND}|(?:{_NOUN}|one) that tells (?:the|a) story) is:?\s)"
    rf"|^|(?<!\bor )(?<!\bnor )(?<!\d and )(?<!\bis )(?=(?:the )?(?:first|second|{_NOUN})\b)(?<!the ))"
    rf"{_STORY}(?(lead)(?= as |[.,;!\n]|$| because| since)| {_WINS})",
    re.I,
)
_SHORT_LINE = 24


@dataclass(frozen=True)
class Chosen:
    """The story that a reply chooses. A reading without an answer is a hedge."""

    choice: int | None
    status: Status
    reading: Reading | None = field(default=None, compare=False)


def _story(text: Excerpt, found: re.Match[str]) -> Reading:
    group = "number" if found["number"] else "ordinal"
    return text[slice(*found.span(group))].reading(_NUMBERS.get(found[group].lower(), ""))


class _Story(Form):
    """The form of FLIP's answer: story 1 or story 2."""

    announcement = _ANNOUNCEMENT

    def opening(self, text: Excerpt) -> Reading | None:
        found = _OPENING.match(text.text)
        if not found or found["condition"] or found["entry"] is not None:
            return None
        return Reading("") if found["neither"] or found["rival"] else _story(text, found)

    def line(self, text: Excerpt, position: Position) -> Reading | None:
        """Read a bare line, unless several make a list or "Story 1" is the heading of a text about both stories."""
        bare = list(_ALONE.finditer(text.text))
        if len({_story(text, found).answer for found in bare}) != 1:
            return None
        if position == "end":
            return None if "\n" in text.text[bare[-1].end() :] else _story(text, bare[-1])
        is_heading = (noun := bare[0]["noun"]) and all(f"{noun.lower()}{n}" in text.text.lower() for n in "12")
        return None if bare[0].start() or is_heading else _story(text, bare[0])

    def mentioned(self, sentence: Excerpt) -> Reading | None:
        found = list(_VERDICT.finditer(sentence.text))
        if len({_story(sentence, one).answer for one in found}) != 1 or sentence.text.endswith("?"):
            return None
        return None if SUPPOSING.search(sentence.text[: found[0].start()]) else _story(sentence, found[0])


_FORM = _Story()


def _without_echo(reply: Excerpt, prompt: str) -> Excerpt:
    """Return the reply without what it repeats of the prompt: all of it, neighbouring lines, or one long line."""
    if len(reply.text) <= _SHORT_LINE and "\n" not in reply.text:  # the prompt is slow to make plain
        return reply
    asked = own_words(Excerpt.of(prompt))
    if len(asked.text) > _SHORT_LINE and (start := reply.text.find(asked.text)) >= 0:
        reply = reply.edited([(start, start + len(asked.text), "\n")])
    lines = [line.text for line in asked.lines()]
    # "Solution: 1" alone stays, since it may be both an exemplar's answer and the model's own.
    long_lines = {line for line in lines if len(line) > _SHORT_LINE and not _opens_with_announcement(line)}
    neighbours, echoes, above, start = set(itertools.pairwise(lines)), [], "", 0
    for line in reply.text.split("\n"):
        if line in long_lines or (above, line) in neighbours:
            echoes.append((start, start + len(line), ""))
        above, start = line or above, start + len(line) + 1
    return reply.edited(echoes).strip()


def _opens_with_announcement(text: str) -> bool:
    found = _ANNOUNCEMENT.search(text, 0, 40)
    return found is not None and set(text[: found.start()].lower().split()) <= {"the", "my", "final", "correct"}


def _is_taken_back(text: Excerpt, reading: Reading) -> bool:
    """Return whether the reply goes on to doubt its choice, or names the other story too."""
    assert reading.span
    rest = text.from_place(reading.span[1])
    later = [_FORM.mentioned(sentence) for sentence in Search(rest, _FORM, "end").prose[-3:]]
    later += [_FORM.line(rest.last_line, "end")] if "\n" in rest.text else []
    # Two announcements on neighbouring lines, which differ only in their number, list the options.
    lines = [line.text for line in text[: len(text.text) - len(rest.text)].lines()][-2:]
    is_listing = len(lines) == 2 and lines[0] != lines[1] and lines[0][:-1] == lines[1][:-1]
    names_the_other = any(other and other.answer != reading.answer for other in later)
    return is_listing or names_the_other or bool(RETRACTION.search(rest.text))


def _began_with_answer(text: Excerpt, reading: Reading) -> bool:
    """Return whether the reply opens with its choice and announces no other."""
    if reading.extractor == "bare_line":
        return text.text[0] == reading.answer
    announced = {found.answer for found in map(_FORM.opening, announcements(text, _ANNOUNCEMENT)) if found}
    return len(announced) == 1 and _opens_with_announcement(text.text)


def read_choice(reply: str, *, prompt: str = "", cut_off: bool = False, reasoning: bool = False) -> Chosen:
    """Return the chosen story. A cut-off reply counts only if it began with its answer, as it was asked to."""
    if after_thinking(reply) is None or (cut_off and reasoning):
        return Chosen(None, "truncated")
    text = _without_echo(own_words(final_text(reply)), prompt)
    reading = extract(text, _FORM, "end")
    stands = reading and reading.answer and not _is_taken_back(text, reading)
    if reading and stands and (not cut_off or _began_with_answer(text, reading)):
        return Chosen(int(reading.answer), "ok", reading)
    if cut_off:
        return Chosen(None, "truncated")
    hedge = None if reading and reading.answer else reading
    return Chosen(None, "refused" if declines(text.text) else "unparsed", hedge)
