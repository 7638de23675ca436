"""Which sentence of a reply in prose gives its short answer."""

import re

from seethink.scoring.clauses import (
    ASKED_FOR,
    CONTENT_WORD,
    GIVES_A_RESULT,
    HAS_AMOUNT,
    amount_of,
    on_topic,
    stated_value,
    stated_words,
    topic_words,
)
from seethink.scoring.comparisons import runs_against
from seethink.scoring.equality import is_number
from seethink.scoring.excerpts import Excerpt
from seethink.scoring.restatements import asked_part, restates, yes_or_no
from seethink.scoring.sentences import CONCLUDING, LIST_ENTRY, assertion, gives_up, sentences

YES_OR_NO = re.compile(r"(?i:yes|no|true|false)(?=[,.!;:]| [-–—]|$)(?!, if )|(?:是的?|否|不是)(?=[,。])")
_A_PART = re.compile(r"(?:^|, (?:and |but )?)(?i:only|one|none|no one|nobody)\b|其中")
_ASKS_FOR_A_NAME = re.compile(r"(?:\w{2,4} )?(?:which(?! (?:number|value))|who|when|what (?:year|month|day))\b", re.I)
_ITS_FIGURE = re.compile(
    r"(?:, (?:at|with|[a-z]{3,12}ing)| with| \()(?: ?[a-z]{1,13}\b){0,4} ?[€£]?\d"
    r"|(?<! is)(?<! was) at [\d.,]{1,12}(?:%| [mb]illion)"
)
_WORKS_ON = re.compile(rf"=|{GIVES_A_RESULT.pattern}|^(?:Subtracting|Removing|Adding|Another)\b")


def _claim(sentence: Excerpt, question: str) -> Excerpt:
    """Where a name is asked for, without the figure that backs it, as in "Peru has the most, at 83"."""
    clause, asked = assertion(sentence), asked_part(question)
    if not _ASKS_FOR_A_NAME.match(asked):
        return clause
    return clause[:0] if runs_against(clause.text, asked) else clause.before(_ITS_FIGURE)


def _counts_the_whole(value: Excerpt, prose: list[Excerpt], question: str) -> bool:
    """As 5 does in "There are 5 people, and one wears a hat", where the question is about hats."""
    said = ", ".join(sentence.text for sentence in prose[:3])
    part = _A_PART.search(said, said.find(value.text) + 1) if value.text in prose[0].text else None
    if not part or value.is_bold or not re.search("[Hh]ow many|多少|几", question):
        return False
    asked = topic_words(re.sub(r"[Hh]ow many \w+", "", question)) - topic_words(value.text)
    return len(asked & topic_words(said[part.start() :])) > len(asked & topic_words(said[: part.start()]))


def answer_in_prose(text: Excerpt, question: str) -> Excerpt | None:
    """A reply answers in its first sentence, its last, its conclusion or in bold. The rest is working."""
    said = [sentence for sentence in sentences(text) if "|" not in sentence.text]
    closing = [sentence for sentence in said[-1:] if CONCLUDING.search(sentence.text)]
    replied = {found[0].lower() for sentence in said if (found := YES_OR_NO.match(sentence.text))}
    first = [sentence for sentence in said[:1] if not gives_up(sentence)]
    for opening in (*map(assertion, closing), *first):
        if found := YES_OR_NO.match(opening.text):
            return None if opening in first and len(replied) > 1 else opening[: found.end()]
    restated = [word for sentence in (*first, *said[-1:]) if (word := yes_or_no(assertion(sentence), question))]
    if len({word.text for word in restated} | replied) == 1 and restated and not any(map(gives_up, said)):
        return restated[-1]
    last_step = [sentence for sentence in said[-1:] if len(said) == 1 or not re.match(r"\(?[B-M][.):] ", sentence.text)]
    if asked := ASKED_FOR.search(question):  # as "- Slope: -2" is, above "- Intercept: 5"
        last_step = [entry for entry in said if entry.text.lower().startswith(f"- {asked[1]}:")] or last_step
    prose = [sentence for sentence in said if not LIST_ENTRY.match(sentence.text)] or last_step
    given_up = [index for index, sentence in enumerate(prose) if gives_up(sentence)]
    if given_up:  # only a conclusion drawn afterwards outweighs that
        prose = [sentence for sentence in prose[given_up[-1] + 1 :] if CONCLUDING.search(sentence.text)]
    if len(said) > 1 and text.text.endswith(":"):  # it stopped on the way
        return None
    if not prose or (len(prose) > 1 and all(is_number(sentence.text) for sentence in prose[-2:])):
        return None
    stated = [(sentence, value) for sentence in prose if (value := stated_value(_claim(sentence, question), question))]
    conclusions = [sentence for sentence in prose[-3:] if CONCLUDING.search(sentence.text)][-1:]
    conclusions = [sentence for sentence in conclusions if not sentence.text.endswith(":")]  # it only heads a list
    candidates = [
        (sentence, value)
        for sentence, value in stated
        if value.is_bold or sentence is prose[-1] or sentence in conclusions or sentence is prose[0]
    ]
    if conclusions and conclusions[0] is prose[-1] and not any(sentence is prose[-1] for sentence, _ in stated):
        # It concludes something else than the values on the way.
        candidates = [(sentence, value) for sentence, value in candidates if value.is_bold]
    if not candidates or (conclusions and not HAS_AMOUNT.search(conclusions[0].text)):
        telling = conclusions or prose[: len(prose) <= 3]
        if telling and not conclusions:
            restating = (sentence for sentence in prose if restates(sentence.text, question))
            telling = [on_topic(prose, question) or next(restating, telling[0])]
        if words := telling and stated_words(_claim(telling[0], question), question):
            return words
    value = _most_telling(candidates, conclusions, prose, question)
    return None if value and not conclusions and _counts_the_whole(value, prose, question) else value


def _most_telling(
    candidates: list[tuple[Excerpt, Excerpt]], conclusions: list[Excerpt], prose: list[Excerpt], question: str
) -> Excerpt | None:
    """Of sentences that state different values: the conclusion, else the one that restates the question."""
    asked = set(CONTENT_WORD.findall(question.lower()))

    def weight(sentence: Excerpt, value: Excerpt) -> tuple[bool, bool, bool, int]:
        is_result = "=" in value.text or bool(GIVES_A_RESULT.search(sentence.text))
        closes = sentence is prose[-1] and (sentence in conclusions or is_result or restates(sentence.text, question))
        return (
            closes,
            value.is_bold,
            sentence in conclusions,
            len(asked & set(CONTENT_WORD.findall(sentence.text.lower()))),
        )

    weights = [weight(*candidate) for candidate in candidates]
    best = [candidate for candidate, own in zip(candidates, weights, strict=True) if own == max(weights)]
    if len({amount_of(value) for _, value in best}) != 1:
        return None
    sentence, value = best[-1]
    # An opening sentence that the reply then works on from gives a datum, not the answer.
    is_datum = sentence is prose[0] and not value.is_bold and any(_WORKS_ON.search(later.text) for later in prose[1:])
    return None if is_datum and not any(amount_of(value) in later.text for later in prose[1:][-2:]) else value
