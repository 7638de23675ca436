"""What passes between a judge and the reply that it judges."""

import json
import re

from seethink.scoring.choices import Choice, read_choice
from seethink.scoring.excerpts import Excerpt
from seethink.scoring.extractors import DECLARED, extract, own_words
from seethink.scoring.markup import without_markup
from seethink.scoring.replies import RETRACTION, final_text
from seethink.scoring.sentences import words
from seethink.scoring.short_answers import ShortAnswer

_FIRST, _LAST = 1000, 3000  # characters of a long text; a reply answers at one of its ends
# A tokenizer would take these for the end of the turn, or of the whole prompt.
_CONTROL_TOKEN = re.compile(r"<(?=[/|｜A-Za-z][^<>\s]{0,40}>)|\[(?=/?[A-Z_]{3,20}\])")
_SECOND_THOUGHTS = {"but", "however", "or", "although", "though"}


def quoted(text: str) -> str:
    """Return the text as one line that can neither close its quotes nor end the turn."""
    if len(text) > _FIRST + _LAST:
        text = f"{text[:_FIRST]} [...] {text[-_LAST:]}"
    return json.dumps(_CONTROL_TOKEN.sub(r"\g<0> ", " ".join(text.split())), ensure_ascii=False)


def shown_answer(reply: str) -> str:
    """Return what a judge is shown of a reply to mark: all of it, or of a long one the answer that it declares."""
    reading = len(reply) > _FIRST and extract(own_words(Excerpt.of(reply)), ShortAnswer(), "end", DECLARED)
    return reading.statement if reading and reading.statement else reply


def read_mark(verdict: str) -> bool | None:
    """Return the judge's yes or no, or None if it gives neither, gives both or has second thoughts."""
    text = own_words(final_text(verdict.replace("Verdict:", "Answer:")))
    reading, said = extract(text, ShortAnswer()), set(words(text.text))
    answer = reading.answer.lower() if reading else ""
    is_plain = not RETRACTION.search(text.text) and said.isdisjoint(_SECOND_THOUGHTS) and not {"yes", "no"} <= said
    return answer == "yes" if is_plain and answer in ("yes", "no") else None


def read_chosen(verdict: str, letters: str, several: bool) -> str | None:
    """Return the letters that the judge names, "" if it found no choice, or None if its verdict is unreadable."""
    text = final_text(verdict)
    if RETRACTION.search(text.text):
        return None
    if words(without_markup(text.text).removeprefix("Answer:"))[:1] == ["none"]:
        return ""
    chosen = read_choice(text, Choice(several=several))
    is_valid = chosen and chosen.answer and set(chosen.answer) <= set(letters) and (several or len(chosen.answer) == 1)
    return chosen.answer if chosen and is_valid else None
