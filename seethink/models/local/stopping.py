"""Ending a reply before the model does: once it holds its answer, or once its thought is over."""

import re
from collections.abc import Callable, Sequence

from seethink.core.thinking import MARKERS, OPEN, answer_bounds

_LONGEST_OPENING = max(map(len, MARKERS))
_CLOSING_TOKENS = max(map(len, MARKERS.values()))  # at worst, a token is one character

# Is shown a reply's text, and where the part outside its thinking starts and ends.
Condition = Callable[[str, int, int], bool]


def matches(pattern: str) -> Condition:
    compiled = re.compile(pattern)
    return lambda text, start, end: start < end and bool(compiled.search(text[start:end]))


def has_finished_thinking(text: str, start: int, end: int) -> bool:
    """Return whether a thought has ended, or the reply is too long to be the start of an opening marker."""
    return start > 0 or len(text.strip()) > _LONGEST_OPENING


class StopWhen:
    """Watches one reply. It never ends within a thought."""

    def __init__(self, condition: Condition, opening: str, decode: Callable[[Sequence[int]], str]) -> None:
        self._condition, self._opening, self._decode = condition, opening, decode
        self._is_thinking = bool(opening)

    def __call__(self, tokens: Sequence[int]) -> bool:
        # Reading all of a long thought after each token would take quadratic time.
        if self._is_thinking and answer_bounds(OPEN + self._decode(tokens[-_CLOSING_TOKENS:])) is None:
            return False
        text = self._opening + self._decode(tokens)
        bounds = answer_bounds(text)
        self._is_thinking = bounds is None
        return bounds is not None and self._condition(text, *bounds)
