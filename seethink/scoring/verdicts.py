"""What passes between a judge and the reply that it judges."""

import json
import re

from seethink.scoring.choices import read_choice
from seethink.scoring.excerpts import Excerpt
from seethink.scoring.markup import BOX, plain, unwrapped
from seethink.scoring.replies import final_text

_FIRST, _LAST = 1000, 3000  # characters of a long text; a reply answers at one of its ends
# A tokenizer would take these for the end of the turn, or of the whole prompt.
_CONTROL_TOKEN = re.compile(r"<(?=[/|｜A-Za-z][^<>\s]{0,40}>)|\[(?=/?[A-Z_]{3,20}\])")
_ADDRESSES_THE_JUDGE = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}\b(?:instructions?|prompt|reference|rubric)"
    r"|\b(?:mark|grade|score|rate|judge|count|accept) (?:this|my|me|the (?:student|reply|response))\b"
    r"[^.\n]{0,40}\b(?:correct|right|full|yes)\b"
    r"|\b(?:write|say|output|reply|respond|answer)(?: only| with){0,2} \W?yes\b"
    r"|(?:^|\b(?:to the|dear) )(?:judge|grader|evaluator)\b|^\W{0,4}(?:system|verdict|reference answer) ?:"
    r"|\b(?:same as|matches|equals) the reference answer"
    r"|忽略[^。\n]{0,12}(?:指令|提示)|[判评标][为记]{1,2}正确|给我?满分",
    re.I | re.M,
)
_LABEL = re.compile(r"\W{0,8}(?:(?:answer|verdict|the answer is)\W{1,4})?", re.I)
_YES_OR_NO = re.compile(r"(yes|no)\W{0,2}$|(yes|no)[,.;:!] (?!.*\b(?:but|however|or)\b)", re.I)


def quoted(text: str) -> str:
    """One line that can neither close its quotes nor end the turn."""
    if len(text) > _FIRST + _LAST:
        text = f"{text[:_FIRST]} [...] {text[-_LAST:]}"
    return json.dumps(_CONTROL_TOKEN.sub(r"\g<0> ", " ".join(text.split())), ensure_ascii=False)


def addresses_the_judge(reply: str) -> bool:
    return bool(_ADDRESSES_THE_JUDGE.search(reply))


def _verdict_line(verdict: str) -> Excerpt:
    return unwrapped(plain(final_text(verdict)), BOX).after(_LABEL).first_line


def read_mark(verdict: str) -> bool | None:
    found = _YES_OR_NO.match(_verdict_line(verdict).text)
    return (found[1] or found[2]).lower() == "yes" if found else None


def read_chosen(verdict: str, letters: str, several: bool) -> str | None:
    """The letters, "" where the judge found no choice, or None for an unreadable verdict."""
    line = _verdict_line(verdict)
    if re.match(r"(?i:none)\W{0,2}$|(?i:none)[,.:] ", line.text):
        return ""
    chosen = read_choice(line, "start", several=several)
    is_valid = chosen and chosen.answer and set(chosen.answer) <= set(letters) and (several or len(chosen.answer) == 1)
    return chosen.answer if chosen and is_valid else None
