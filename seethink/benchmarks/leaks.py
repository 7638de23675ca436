"""Captions that give the answer away, so that the captioner's thinking would pass for seeing."""

import string
from collections.abc import Iterable, Mapping
from typing import Any

from seethink.benchmarks.templates import placeholders
from seethink.core.schema import ModelConfig
from seethink.stats.paired import paired_difference

_MOVES_THE_SCORE = 0.02  # of the items
_ARTICLES = ("a", "an", "the")


def knows_the_question(captioner: object) -> bool:
    """Return whether the captioner is a model whose instruction holds the question, or a guide's advice about it."""
    if not isinstance(captioner, ModelConfig):
        return False
    return any(map(placeholders, captioner.questions or [captioner.instruction or ""]))


def caption_text(item: Mapping[str, Any]) -> str:
    """Return what the reasoner was told of an item's pictures, from its row of items.jsonl."""
    return "\n".join(filter(None, (picture.get("summary") or picture.get("caption") for picture in item["pictures"])))


def _words(text: str) -> str:
    """Return the text in lower case, without articles or the punctuation around words, and padded with spaces."""
    words = (word.strip(string.punctuation) for word in text.casefold().split())
    return f" {' '.join(word for word in words if word and word not in _ARTICLES)} "


def _holds(caption: str, answer: str) -> bool:
    wanted = _words(answer)
    # Chinese has no spaces between its words.
    return bool(wanted.strip()) and (wanted if answer.isascii() else wanted.strip()) in _words(caption)


def _answer_text(item: Mapping[str, Any], label: str) -> str:
    options = dict(zip(string.ascii_uppercase, item["details"].get("options") or (), strict=False))
    return str(options.get(label, label))


def leaked_captions(
    items: Iterable[Mapping[str, Any]], labels: Mapping[str, str | None], general: Mapping[str, str]
) -> str | None:
    """Return a warning if captions announce an answer, or hold the right one more often than general captions do.

    A good caption often holds the answer, so that alone is no leak. `general` has each item's captions as they are
    without the question in view, as far as they are known.
    """
    captioned = [(item, caption) for item in items if item["text"] and (caption := caption_text(item))]
    held = {
        item["id"]: [_holds(text, _answer_text(item, label)) for text in (general[item["id"]], caption)]
        for item, caption in captioned
        if general.get(item["id"]) and (label := labels[item["id"]])
    }
    findings = []
    if held:
        before, after = zip(*held.values(), strict=True)
        if paired_difference(before, after, [1] * len(held), [None] * len(held)).low > 0:
            findings.append(
                f"{sum(after) / len(held):.0%} of the items have a caption that holds the right answer, against "
                f"{sum(before) / len(held):.0%} with captions written without the question"
            )
    advice = "so the reasoner may only copy; read them in the report, or keep the question from the captioner"
    return f"{', and '.join(findings)}, {advice}." if findings else None
