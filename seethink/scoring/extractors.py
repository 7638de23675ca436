"""Where a reply gives its answer. The extractors are tried in order, from the most explicit way to the least.

They are the same for every benchmark. What an answer looks like is left to a `Form`: option letters, a short answer,
or one of FLIP's two stories.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.markup import box_spans, plain, unwrapped
from seethink.scoring.refusals import declines, gives_up
from seethink.scoring.replies import ANNOUNCEMENT, CLOSING_TAG, COURTESY, OPENING_TAG, REMARK, RETRACTION, Position
from seethink.scoring.sentences import CONCLUDING, LIST_ENTRY, SUPPOSING, sentences, topics

# What stands just before the announcement of an answer that is not the reply's own.
_ANOTHERS = re.compile(
    r"(?:(?<![a-z])(?:wrong|incorrect|alternat(?:iv)?e|(?:an)?other|previous|earlier|original|student's|example|least"
    r"|less|runner[ _-]up|(?:second|next)(?=[ _-](?:best|most)))(?:[ _-](?:best|most|likely|possible|plausible)){0,2}"
    r"[ _]|(?:\b(?:for example|such as|like|format|e\.g\.)|例如|格式如)[,:]? ?[\"“'](?:the )?"
    r"|不[是要能应可该]?|别|勿|或者?|也可以?|排除|除了|易[误错]|会误|not |n't |\bor |e\.g\.,? )\Z",
    re.I,
)
_CLAUSE_START = re.compile(r"[。\n]|(?<!e\.g)[.!?] |\b(?i:so|but|therefore|thus|hence)\b|故|所以|因此")
_REACH = 600  # how far past an announcement its answer may reach
_MOST_ANNOUNCEMENTS = 30
_SHORT_CORRECTION = 40  # characters
_WORKING_ON = (
    "After ",
    "Another ",
    "Subtracting ",
    "Removing ",
    "Adding ",
    "With ",
)  # then the first sentence was a datum
_PREFERRING = {"most", "best", "correct", "closest", "closer", "better"}


class Form:
    """What an answer looks like. Each method returns None if the text that it is given holds no such answer."""

    question = ""
    announcement = ANNOUNCEMENT

    def whole(self, content: Excerpt) -> Reading | None:
        """Read the content of a box or a tag."""
        return self.opening(content)

    def opening(self, text: Excerpt) -> Reading | None:
        """Read the answer with which the text after an announcement begins."""
        raise NotImplementedError

    def line(self, text: Excerpt, position: Position) -> Reading | None:
        """Read the first or last line of the text, if it holds an answer and nothing else."""
        raise NotImplementedError

    def marked(self, text: Excerpt) -> Reading | None:
        """Read the answers that are marked as right one by one."""
        return None

    def mentioned(self, sentence: Excerpt) -> Reading | None:
        """Read the one answer that a sentence asserts."""
        raise NotImplementedError


@dataclass
class Search:
    """A reply's plain text, and what is looked for in it."""

    text: Excerpt
    form: Form
    position: Position

    @cached_property
    def prose(self) -> list[Excerpt]:
        """The sentences that are no entries of a list. If the reply gives up, only a later conclusion counts."""
        said = sentences(unwrapped(self.text))
        prose = [sentence for sentence in said if not LIST_ENTRY.match(sentence.text)]
        outer = {*range(len(prose))[:2], *range(len(prose))[-3:]}
        if given_up := [index for index in outer if gives_up(prose[index].text)]:
            return [sentence for sentence in prose[max(given_up) + 1 :] if CONCLUDING.search(sentence.text)]
        return prose


def tag(search: Search) -> Reading | None:
    """Read the last `<answer>` tag, or another tag that marks an answer."""
    text = search.text
    start = text.text.rfind(OPENING_TAG, 0, text.text.rfind(CLOSING_TAG) if CLOSING_TAG in text.text else None)
    if start < 0:
        return None
    content = text[start + len(OPENING_TAG) :]
    content = content[: len(content.text.partition(CLOSING_TAG)[0])].strip()
    inside = Search(content, search.form, "end")
    return (box(inside) or announcement(inside) or search.form.whole(content)) if content else None


def box(search: Search) -> Reading | None:
    r"""Read the last `\boxed{}`, unless a later announcement gives another answer in so many words."""
    if not (spans := box_spans(search.text.text)):
        return None
    start, end = spans[-1]
    later = announcement(Search(search.text[end:], search.form, "end"))
    if later and later.answer and len(later.answer.split()) <= 2:
        return None
    content = search.text[start:end]
    on_one_line = Excerpt(content.text.replace("}\n", "} "), content.offsets, content.reply)
    reading = search.form.whole(unwrapped(on_one_line).strip())
    # A box that gives no option does not undo an option that was announced before it.
    is_empty = reading and not reading.answer
    return None if is_empty and announcement(Search(search.text[:start], search.form, "end")) else reading


def announcements(text: Excerpt, pattern: re.Pattern[str] = ANNOUNCEMENT) -> Iterator[Excerpt]:
    """Yield what follows each announcement of the reply's own, from the last back: a later one corrects an earlier.

    One that is only supposed, or that gives the view of others, is left out. One that says what the answer "would be"
    corrects no other, and one under a condition counts only if it is the only one.
    """
    latest_first = list(pattern.finditer(text.text))[: -_MOST_ANNOUNCEMENTS - 1 : -1]
    for found in sorted(latest_first, key=lambda found: "would be" in found[0]):
        lead = text.text[max(0, found.start() - 200) : found.start()]
        clause = _CLAUSE_START.split(lead.replace(":\n", ": "))[-1]
        if found[0].endswith(":") and not clause.lower().startswith(("if ", "otherwise")):
            clause = ""  # a label
        elif "," in clause and len(latest_first) == 1 and not declines(text.text):
            clause = clause.rpartition(",")[2]
        if not _ANOTHERS.search(lead[-40:]) and not SUPPOSING.search(f" {clause}"):
            yield unwrapped(text[found.end() : found.end() + _REACH]).lstrip(" \n:>#👉✅")


def announcement(search: Search) -> Reading | None:
    """Read what follows the last "Answer:", "The answer is" or "答案为" that gives an answer."""
    return next(filter(None, map(search.form.opening, announcements(search.text, search.form.announcement))), None)


def bare_line(search: Search) -> Reading | None:
    """Read a first or last line that holds nothing but an answer. The end that the prompt asked for comes first."""
    text, form = unwrapped(search.text).strip(), search.form
    if search.position == "start" and (first := form.line(text, "start")):
        return first
    return form.line(text, "end") or form.line(text.before(REMARK), "end") or form.line(text, "start")


def conclusion(search: Search) -> Reading | None:
    """Read the one answer in a closing sentence that begins with "So", "Therefore" or the like."""
    concluding = [sentence for sentence in search.prose[-3:] if CONCLUDING.search(sentence.text)]
    if not concluding or not (found := search.form.mentioned(concluding[-1])):
        return None
    last = None if concluding[-1] is search.prose[-1] else search.form.mentioned(search.prose[-1])
    return None if last and last.answer != found.answer else found


def marked_list(search: Search) -> Reading | None:
    """Read the options that are marked one by one, as in "A is wrong, B is correct" or by ticks and crosses."""
    return search.form.marked(search.text)


def sole_mention(search: Search) -> Reading | None:
    """Read the one answer in the first or last sentence, unless the other of the two says more about the question."""
    prose, text = search.prose, search.text
    if len(prose) < 2:
        return search.form.mentioned(prose[0]) if prose else None
    if text.text.endswith(":") or (CONCLUDING.search(prose[-1].text) and not CONCLUDING.match(prose[0].text)):
        return None  # it stopped on the way, or concluded something that is no answer
    first, last = map(search.form.mentioned, (prose[0], prose[-1]))
    if (first and last and first.answer == last.answer) or prose[-1].text.startswith(_WORKING_ON):
        return last
    asked = topics(search.form.question) | _PREFERRING
    weights = [
        (bool(reading and reading.span and text.is_bold(reading.span[0])), len(topics(sentence.text) & asked))
        for reading, sentence in ((first, prose[0]), (last, prose[-1]))
    ]
    if first and last:
        return None if weights[0] == weights[1] else first if weights[0] > weights[1] else last
    return last or (first if weights[0] >= weights[1] else None)


Extractor = Callable[[Search], Reading | None]
DECLARED: tuple[Extractor, ...] = (tag, box, announcement)
EXTRACTORS: tuple[Extractor, ...] = (*DECLARED, bare_line, conclusion, marked_list, sole_mention)


@lru_cache(maxsize=16)  # as for `final_text`
def own_words(text: Excerpt) -> Excerpt:
    """Return the plain form of a reply's `final_text`, without greetings and offers of help."""
    text = plain(text)
    # Only the reply's ends are searched, which saves most of the time on a long one.
    middle = max(len(text.text) - _REACH, 0)
    found = filter(None, (COURTESY.match(text.text, 0, middle), *COURTESY.finditer(text.text, middle)))
    return text.edited((*courtesy.span(), "") for courtesy in found).strip()


def _first_reading(search: Search, extractors: tuple[Extractor, ...]) -> Reading | None:
    for extractor in extractors if search.text else ():
        if reading := extractor(search):
            return reading._replace(extractor=extractor.__name__)
    return None


def extract(
    text: Excerpt, form: Form, position: Position = "start", extractors: tuple[Extractor, ...] = EXTRACTORS
) -> Reading | None:
    """Return the answer in a reply's `own_words`, with the name of the extractor that found it.

    A correction, as in "Wait, it is B", replaces what came before it.
    """
    reading = _first_reading(Search(text, form, position), extractors)
    if not reading or not reading.span:
        return reading
    after = text.from_place(reading.span[1])
    *_, retraction = None, *RETRACTION.finditer(after.text)
    if not retraction:
        return reading
    rest = after[retraction.end() :].strip(" ,:.!")
    corrected = _first_reading(Search(rest, form, position), extractors)
    # A long afterthought may mention another answer without choosing it.
    if corrected and (corrected.extractor != "sole_mention" or len(rest.text) <= _SHORT_CORRECTION):
        return corrected
    return Reading("") if retraction["withdrawn"] else reading
