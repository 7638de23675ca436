"""Telling a model's answer from the thinking that came before it."""

import re

OPEN, CLOSE = "<think>", "</think>"

# What opens a thought, and what closes it so that the answer can follow.
MARKERS = {
    OPEN: CLOSE,
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|content_thinking|>": "<|end_message|><|message_model|><|content_text|>",
    "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
    " to=self<|message|>": "<|eom|><|start|>assistant to=user<|message|>",
}
# These must stay in a decoded reply even where a tokenizer counts them as special.
MARKER_TOKENS = frozenset(
    token
    for marker in (*MARKERS, *MARKERS.values(), "<|constrain|>")
    for token in re.findall(r"<\|\w+\|?>", marker) or [marker]
)

# gpt-oss and Muse put a header before each message. Its special tokens are missing from some replies, so that
# gpt-oss's can read "analysisWe need...assistantfinalC".
_TAGS = {opening: closing for opening, closing in MARKERS.items() if "<|message|>" not in opening}
_BARE_CHANNEL = r"(?-i:\A\s*+(?:assistant)?{}(?=[^\sa-z:：.,;-]))"
_RECIPIENT = r"(?:\A|(?:<\|eom\|>)?(?:<\|start\|>)?assistant) ?to={}(?:<\|message\|>)?"
_OPENING = re.compile(
    "|".join(
        [
            *map(re.escape, _TAGS),
            r"<\|channel\|>analysis(?:<\|message\|>)?",
            _BARE_CHANNEL.format("analysis"),
            _RECIPIENT.format("self"),
        ]
    ),
    re.IGNORECASE,
)
_CLOSING = re.compile(
    "|".join(
        [
            *map(re.escape, _TAGS.values()),
            r"<\|content_text\|>",
            r"(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?<\|channel\|>final ?(?:<\|constrain\|>)?[\w ]*+<\|message\|>",
            r"(?-i:assistantfinal)",
            _BARE_CHANNEL.format("final"),
            _RECIPIENT.format("user"),
        ]
    ),
    re.IGNORECASE,
)
_SIGNS = ("<", "[", "◁", "=", "analysis", "final")  # every marker holds one, and they are quick to look for
_END_OF_TURN = re.compile(r"<\|(?:return|end|eot|eom|end_message)\|>\s*+\Z")


def answer_bounds(text: str) -> tuple[int, int] | None:
    """Return where the text outside the thinking starts and ends, or None if the last thought never ended.

    A closing marker counts without its opening, which some chat templates write themselves.
    """
    if not any(sign in text for sign in _SIGNS):
        return 0, len(text)
    start = max((closing.end() for closing in _CLOSING.finditer(text)), default=0)
    if _OPENING.search(text, start):
        return None
    end = turn_end.start() if start and (turn_end := _END_OF_TURN.search(text, start)) else len(text)
    if not text[start:end].strip() and (opening := _OPENING.search(text)) and text[: opening.start()].strip():
        return 0, opening.start()  # the answer came first, and its reasons after it
    return start, end


def after_thinking(text: str) -> str | None:
    """Return the reply without its thinking, or None if the last thought never ended."""
    bounds = answer_bounds(text)
    return text[slice(*bounds)] if bounds else None


def split_thinking(text: str) -> tuple[str, str | None]:
    """Return the thinking without its markers ("" if there is none), and what `after_thinking` gives."""
    start, end = answer_bounds(text) or (len(text), len(text))
    thinking = _OPENING.sub("\n", _CLOSING.sub("\n", text[:start] + _END_OF_TURN.sub("", text[end:])))
    return thinking.strip(), after_thinking(text)


def open_thought(prompt: str) -> str | None:
    """Return the marker in `MARKERS` with which a rendered prompt ends, if its chat template opens a thought."""
    return next((opening for opening in MARKERS if prompt.rstrip().endswith(opening)), None)
