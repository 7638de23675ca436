"""Reading 1 or 2 from a reply. Where a reply does not plainly choose, there is no answer.

A reply can choose in three ways, and the first of these that it uses decides:

1. a label, as in "Solution: 2", "the answer is story 2" or a box; of several, the last;
2. a bare choice on its first or last line, as in "2";
3. a verdict in its first or last sentence, as in "Story 2 is more logical".

A choice that the rest of the reply takes back is no answer. The patterns are matched against `_plain` text,
and their repeats are bounded, so that time is linear in the length of the reply.
"""

import itertools
import re
import unicodedata
from dataclasses import dataclass, field

from seethink.benchmarks.protocol import Status
from seethink.core.thinking import after_thinking
from seethink.scoring.excerpts import Excerpt, Span
from seethink.scoring.markup import BOX, box_spans, plain, unwrapped
from seethink.scoring.refusals import declines
from seethink.scoring.replies import ADVERB, SUPPOSING, final_text, is_conditional, is_own

_NOUN = r"(?:story|sequence|order|ordering|option|stack)"
# In order: tags become labels, decoration goes, and every name of a stack becomes "story N".
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"<solution>\s{0,9}", " answer: "),
        (r"答案为: ?", " 答案为: "),
        (r"<[a-z]{1,8}>|[*_#\"“”‘「」【】{}\[\]<>]|(?<![a-z])'|'(?![a-z])", ""),
        (r"[^\S\n]{2,}|[^\S\n ]", " "),
        (rf"\b(?:the )?(?:(?:first|1st) (?:{_NOUN}|one)|{_NOUN} one)\b", "story 1"),
        (rf"\b(?:the )?(?:(?:second|2nd) (?:{_NOUN}|one)|{_NOUN} two)\b", "story 2"),
        (rf"(?:\b(?:the )?{_NOUN}|故事|序列) ?(?:number |no\. ?)?(?=\d)", "story "),
    )
]

# One character at a time, since NFKC sorts a run of combining marks in quadratic time.
_NOT_PLAIN = re.compile(r"[A-Z]+|[^\0-\x7f\u4e00-\u9fff]")
_LINE_BREAKS = re.compile(r" ?\n[ \n]+| \n")

_CHOICES = {"1": 1, "one": 1, "2": 2, "two": 2}
_CHOICE = r"\(?(?P<noun>story )?(?:number )?(?P<choice>\d{1,9}(?!\d)|one\b|two\b)\)?"
_SURELY = rf"(?:(?:{ADVERB}|more(?= likely)) ){{0,2}}"
_GOOD = r"(?:logical|coherent|plausible|likely|sensible)(?:ly)?"
_BEST = rf"(?:correct(?:ly)?|right|better|best|(?:more|most) {_GOOD})"
_KIND = rf"(?:{_NOUN}|one|answer|solution|choice|narrative|ordered)"
# The praise must end its clause: "story 1 is more likely to be shuffled" chooses nothing.
_WINS = (
    rf"{_SURELY}(?:(?:is|has|is in) {_SURELY}(?:(?:the |a )?{_BEST}(?: {_KIND}){{0,2}}|the (?:answer|solution|story))"
    rf"|makes more sense|(?:is the one that )?tells (?:the|a) (?:(?:more )?{_GOOD} )?story)"
    r"(?=$|[\n.,;:!]| \(| (?:because|since|as|than story)\b)"
)

_LABELLED = re.compile(
    r"(?:(?<![a-z])(?:solution|answer)(?: (?:is|would be|must be|should be) ?:?| ?[:=]| [-–—]|(?=\n))|答案[为是]? ?:?)"
    rf"\s?{_SURELY}(?:(?:neither|none|both|either)\b|{_CHOICE})"
)
_BARE = re.compile(rf"^(?P<heading>(?:solution|answer) )?{_CHOICE}(?:[.!。]?$|,? \(?(?:because|since) )", re.MULTILINE)
_VERDICTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:^|(?=story \d)){_CHOICE} {_WINS}",
        rf"\bi(?:'d|'ll| would| will)? (?:choose|pick|select|go with) {_CHOICE}(?= as |[.,;!]|$| because| since)",
        rf"\bthe (?:{_BEST} {_KIND}|(?:{_NOUN}|one) that tells (?:the|a) story) is:?\s{_CHOICE}"
        r"(?=[.,;!\n]|$| because| since)",
    )
]

# What stands just before a choice, in its sentence.
_SENTENCE_START = re.compile(r"[.!?。](?:\s|$)|(?<![:,])\n|\b(?:so|therefore|thus|hence)\b")
_SUPPOSING = re.compile(
    rf"{SUPPOSING}|\bsuch as\b|(?:\bnot|n't) (?:think|sure|say|believe|mean|clear)(?!,? but)"
    r"|\b(?:wrong|incorrect|possible|example|either|neither|n?or|not|\d and) ?$"
)
# What stands just after it.
_ENDING = re.compile(rf"$|\n|[.!。](?!\d)| ?[,;]|: | \(| [-–—] |—| (?:because|since|as|and not|explanation:|{_WINS})")
_CONDITION = re.compile(r"[ ,;(]{1,3}(?:if|unless|assuming)\b|[^.!\n]{0,60}\?")
_RIVAL = re.compile(
    r"[\s,;.(]{0,4}(?:or\b|或)"
    r"|[ ,;./&(、→–—-]{1,4}(?:(?:and|but|though|then|it|could|might|may|also|be|maybe|perhaps|possibly) ){0,5}"
    r"(?:answer: )?(?:story )?(?P<other>\d)(?:$|[\n.,;)]| ?[→-]| is (?:also|equally)| (?:are|both)\b)"
    r"|\n(?P<below>\d)(?:\n|$)"
)
_SECOND_ENTRY = re.compile(r"(?<!story)\s2[.:)] \S")
_NEXT_HEADING = re.compile(r"^story \d:?$", re.MULTILINE)
_SENTENCE_BREAK = re.compile(r"[.!?。] \S|\n")
_RETRACTION = re.compile(
    r"(?:^|[\n.!?;。] ?)(?:(?:but|no|hmm|oh|sorry),? )?"
    r"(?:(?:wait|on second thought|scratch that|actually, no|i meant)\b|correction:|等等,|不对,)"
)
_APOLOGY = re.compile(r"\bi(?:'m| am) sorry\b|抱歉|无法")
_OPENING = re.compile(r"(?:the |my )?(?:final |correct )?")
_SENTENCE_REACH = 200
_LIST_REACH = 1000
_SHORT_LINE = 24


@dataclass(frozen=True)
class Reading:
    choice: int | None
    status: Status
    span: Span | None = field(default=None, compare=False)
    hedges: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class _Statement:
    choice: int | None  # None where it names both stories, or neither
    start: int
    end: int


def _plain(text: Excerpt) -> Excerpt:
    """Lower case and half width, without decoration or empty lines. A box becomes a label."""
    text = plain(text.sub(_NOT_PLAIN, lambda found: unicodedata.normalize("NFKC", found[0]).lower()).sub("’", "'"))
    boxes = box_spans(text.text)
    edits = (edit for start, end in boxes for edit in ((start, start + 1, " answer: \\"), (end - 1, end, "}; ")))
    text = unwrapped(text.edited(edits), BOX)
    for pattern, replacement in _REWRITES:
        text = text.sub(pattern, replacement)
    return text.sub(_LINE_BREAKS, "\n").strip()


def _opens_with_label(text: str) -> bool:
    opening = _OPENING.match(text)
    return bool(opening and _LABELLED.match(text, opening.end()))


def _without_echo(reply: Excerpt, prompt: str) -> Excerpt:
    """Drops what the reply repeats of the prompt: all of it, neighbouring lines, or one long line."""
    if len(reply.text) <= _SHORT_LINE and "\n" not in reply.text:  # none of those, and the prompt is slow to make plain
        return reply
    prompt = _plain(Excerpt.of(prompt)).text
    asked = prompt.split("\n")
    # "solution: 1" alone stays: it may be both an exemplar's answer and the model's own.
    long_lines = {line for line in asked if len(line) > _SHORT_LINE and not _opens_with_label(line)}
    neighbours = set(itertools.pairwise(asked))
    if long_lines and prompt in reply.text:
        reply = reply.sub(re.escape(prompt), "\n").sub(_LINE_BREAKS, "\n")
    lines = list(re.finditer(".+", reply.text))
    echoes = (
        (*line.span(), "")
        for above, line in zip(["", *(line[0] for line in lines)], lines, strict=False)
        if line[0] in long_lines or (above, line[0]) in neighbours
    )
    return reply.edited(echoes).sub(_LINE_BREAKS, "\n").strip()


def _is_supposed(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - _SENTENCE_REACH) : found.start()].replace("e.g.", "for example")
    return bool(_SUPPOSING.search(_SENTENCE_START.split(before)[-1]) or _CONDITION.match(found.string, found.end()))


def _has_rival(found: re.Match[str]) -> bool:
    rival = _RIVAL.match(found.string, found.end("choice"))
    return bool(rival and (rival["other"] or rival["below"]) != found["choice"])


def _is_list_entry(found: re.Match[str]) -> bool:
    """As in "Solution: 1. A man wakes up. 2. ..." and "Solution: Story 1: ...", which describe and do not choose."""
    after = found.string[found.end() : found.end() + _LIST_REACH]
    if found["noun"]:
        return after.startswith(":") or ("\n" in found[0] and bool(_NEXT_HEADING.search(after)))
    return bool(re.match(r"[.:] ", after) and ("\n" in found[0] or _SECOND_ENTRY.search(after)))


def _statement(found: re.Match[str]) -> _Statement:
    is_single = found["choice"] and not _has_rival(found)
    return _Statement(_CHOICES.get(found["choice"]) if is_single else None, found.start(), found.end())


def _labelled(text: str) -> list[_Statement]:
    def states_an_answer(found: re.Match[str]) -> bool:
        if not found["choice"] or _has_rival(found):
            return True
        return bool(_ENDING.match(text, found.end())) and not _is_list_entry(found)

    labels = filter(is_own, _LABELLED.finditer(text))
    stated = [found for found in labels if states_an_answer(found) and not _is_supposed(found)]
    return list(map(_statement, [found for found in stated if not is_conditional(found)] or stated))


def _verdicts(text: str) -> list[_Statement]:
    matches = (found for pattern in _VERDICTS for found in pattern.finditer(text))
    return sorted((_statement(found) for found in matches if not _is_supposed(found)), key=lambda said: said.start)


def _last_label(text: str, labelled: list[_Statement]) -> _Statement | None:
    """A later label corrects an earlier one, but two with not a word between them only list the options."""
    gaps = [text[one.end : other.start] for one, other in itertools.pairwise(labelled) if one.choice != other.choice]
    is_listing = gaps and not re.search(r"\w", gaps[-1].removesuffix("the "))
    return None if is_listing else labelled[-1]


def _bare_choice(text: str) -> _Statement | None:
    """Several different bare lines are a list, and "Story 1" above the text about both stories is a heading."""
    bare = list(_BARE.finditer(text))
    if len({found["choice"] for found in bare}) != 1:
        return None
    if "\n" not in text[bare[-1].end() :]:
        return None if _is_supposed(bare[-1]) else _statement(bare[-1])
    first = bare[0]
    is_heading = (first["noun"] or first["heading"]) and len(set(re.findall(r"(?:story|solution) (\d)", text))) > 1
    return _statement(first) if first.start() == 0 and not is_heading else None


def _outer_verdict(text: str) -> _Statement | None:
    """A verdict in the middle of a reply is a step of its reasoning."""
    verdicts = _verdicts(text)
    if len({verdict.choice for verdict in verdicts}) != 1:
        return None
    if not _SENTENCE_BREAK.search(text, verdicts[-1].end):
        return verdicts[-1]
    return None if _SENTENCE_BREAK.search(text, 0, verdicts[0].start + 1) else verdicts[0]


def _is_taken_back(text: str, statement: _Statement) -> bool:
    rest = text[statement.end :]
    last_line = rest.rpartition("\n")[2].rstrip(".") if "\n" in rest else ""
    later = [verdict.choice for verdict in _verdicts(text) if verdict.start >= statement.end]
    later += [_CHOICES[last_line]] if last_line in _CHOICES else []
    return bool(_RETRACTION.search(rest)) or any(choice != statement.choice for choice in later)


def _began_with_answer(text: str, labelled: list[_Statement]) -> bool:
    if labelled:
        return _opens_with_label(text) and len({statement.choice for statement in labelled}) == 1
    bare = _BARE.match(text)
    return bool(bare and not bare["noun"] and not bare["heading"])


def read_choice(reply: str, *, prompt: str = "", cut_off: bool = False, reasoning: bool = False) -> Reading:
    """A cut-off reply counts only if it began with its answer, and was not asked to reason first."""
    if after_thinking(reply) is None or (cut_off and reasoning):
        return Reading(None, "truncated")
    own = _without_echo(_plain(final_text(reply)), prompt)
    text = own.text
    labelled = _labelled(text)
    stated = _last_label(text, labelled) if labelled else _bare_choice(text) or _outer_verdict(text)
    choice = stated.choice if stated and not _is_taken_back(text, stated) else None
    if cut_off and not (choice and _began_with_answer(text, labelled)):
        return Reading(None, "truncated")
    if stated and choice:
        return Reading(choice, "ok", own[stated.start : stated.end].strip().span)
    is_refusal = declines(text) or _APOLOGY.search(text)
    return Reading(None, "refused" if is_refusal else "unparsed", hedges=bool(stated and not stated.choice))
