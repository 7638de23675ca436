"""The scoring rules of MULTI's leaderboard. Their quirks are kept, so that scores can be compared with it."""

import re

from seethink.benchmarks.multi.points import REFUSAL_MARKER, Kind, Mark, multiple_choice_points, total_points
from seethink.benchmarks.multi.rouge import rouge_l
from seethink.scoring.replies import Position

# The order matters in both lists.
_KEEP_WHAT_FOLLOWS = [re.compile(cut) for cut in ("\n\n", "Thought，持续 [0-9]+ 秒", "答案为：", "</think>")]
_DELETED = ["Assistant:", "assistant:", "answer:", "答案：", "user\n", "我的分析如下："]

_BOX_OPENING = re.compile(r"\\boxed\\?\{\\text\\?\{")
_BOX_CLOSING = re.compile(r"\\?\}\\?\}")
_LETTER = re.compile("[A-Za-z]")
_LETTER_RUN = re.compile("[A-Za-z][A-Za-z ,]*")


def clean(prediction: str) -> str:
    """Return the part of a reply that the official rules score."""
    text = prediction.strip()
    for cut in _KEEP_WHAT_FOLLOWS:
        text = cut.split(text)[-1].strip()
    for phrase in _DELETED:
        text = text.replace(phrase, "")
    # Two searches, because a single pattern is quadratic on boxes that never close.
    if (opening := _BOX_OPENING.search(text)) and (closing := _BOX_CLOSING.search(text, opening.end() + 1)):
        text = text[opening.end() : closing.start()]
    return text.strip()


def mark(prediction: str, label: str, kind: Kind, position: Position) -> Mark:
    """Score a reply as the leaderboard does."""
    text, label = clean(prediction), label.strip()
    total = total_points(label, kind)
    if REFUSAL_MARKER in text and kind != "other":
        return Mark(None, 0.0, total, refused=True)
    answer, score = _answer_and_score(text, label, kind, position)
    return Mark(answer or None, float(score), total, refused=False)


def _answer_and_score(text: str, label: str, kind: Kind, position: Position) -> tuple[str, float]:
    if kind == "SA":
        letter = _pick(_LETTER, text, position)
        return letter, bool(letter) and letter == label
    if kind == "MA":
        letters = "".join(sorted(set(_pick(_LETTER_RUN, text, position)) - {" ", ","}))
        return letters, multiple_choice_points(letters, label)
    if kind == "FB":
        given = _lines(re.sub("[;；]", "\n", re.sub("\n+", "\n", text)))
        pairs = zip(given, _lines(label), strict=False)
        return "\n".join(given).rstrip(), sum(_fills(answer, blank) for answer, blank in pairs)
    return text, rouge_l(text, label) if kind == "OP" else 0


def _pick(pattern: re.Pattern[str], text: str, position: Position) -> str:
    found: list[str] = pattern.findall(text) or [""]
    return found[0 if position == "start" else -1].upper()


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.replace("$", "").replace(" ", "").split("\n")]


def _fills(answer: str, blank: str) -> bool:
    return answer == blank or any(answer == alternative.strip() for alternative in blank.split("或"))
