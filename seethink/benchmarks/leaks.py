"""Captions that give the answer away, so that the captioner's thinking would pass for seeing."""

import string
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from seethink.benchmarks.templates import placeholders
from seethink.core.errors import first_few
from seethink.core.schema import ModelConfig
from seethink.scoring.marking import announced_answer
from seethink.stats.paired import paired_difference

Row = Mapping[str, Any]  # of items.jsonl

_MOVES_THE_SCORE = 0.02  # of the items
_ARTICLES = ("a", "an", "the")


def knows_the_question(captioner: object) -> bool:
    """Return whether the captioner is a model whose instruction holds the question, or a guide's advice about it."""
    if not isinstance(captioner, ModelConfig):
        return False
    return any(map(placeholders, captioner.questions or [captioner.instruction or ""]))


def caption_text(item: Row) -> str:
    """Return what the reasoner was told of an item's pictures."""
    return "\n".join(filter(None, (picture.get("summary") or picture.get("caption") for picture in item["pictures"])))


def _words(text: str) -> str:
    """Return the text in lower case, without articles or the punctuation around words, and padded with spaces."""
    words = (word.strip(string.punctuation) for word in text.casefold().split())
    return f" {' '.join(word for word in words if word and word not in _ARTICLES)} "


def _holds(caption: str, answer: str) -> bool:
    wanted = _words(answer)
    # Chinese has no spaces between its words.
    return bool(wanted.strip()) and (wanted if answer.isascii() else wanted.strip()) in _words(caption)


def _options(item: Row) -> dict[str, str]:
    return dict(zip(string.ascii_uppercase, item["details"].get("options") or (), strict=False))


def _announces(item: Row, label: str | None, is_aware: bool) -> bool:
    """Return whether the caption announces an answer or, if written for the question, is nothing but an answer."""
    caption, options = caption_text(item), _options(item)
    answers = [*options, *options.values()] if options else [label or ""]
    is_bare = is_aware and any(_words(caption) == _words(own) for own in answers)
    return is_bare or bool(announced_answer(caption, list(options.values())))


def _for_other_questions(items: Sequence[Row]) -> dict[str, str]:
    """Return for each item a caption of the same pictures that was written for another question, if there is one."""
    by_pictures: dict[tuple[str, ...], dict[str, Row]] = defaultdict(dict)
    names = [tuple(picture["name"] for picture in item["pictures"]) for item in items]
    for item, own in zip(items, names, strict=True):
        by_pictures[own].setdefault(item["text"], item)
    return {
        item["id"]: next((caption_text(other) for text, other in by_pictures[own].items() if text != item["text"]), "")
        for item, own in zip(items, names, strict=True)
    }


def leaked_captions(
    items: Iterable[Row], labels: Mapping[str, str | None], is_aware: bool, general: Mapping[str, str]
) -> str | None:
    """Return a warning if captions announce an answer, or hold the right one more often than general captions do.

    A good caption often holds the answer, so that alone is no leak. `is_aware` says whether the captions were written
    with the question in view, and `general` has each item's captions as they are without it. Where those are not
    known, the captions that were written for the pictures' other questions stand in.
    """
    count, announcing, captioned = 0, [], []
    for item in (item for item in items if item["text"] and caption_text(item)):
        count += 1
        announcing += [item["id"]] if _announces(item, labels[item["id"]], is_aware) else []
        captioned += [item] if is_aware else []  # only those are compared, and all of a large run's would fill memory
    general = _for_other_questions(captioned) | {key: text for key, text in general.items() if text}
    held = [
        [_holds(text, _options(item).get(label, label)) for text in (general[item["id"]], caption_text(item))]
        for item in captioned
        if general.get(item["id"]) and (label := labels[item["id"]])
    ]
    findings = []
    if announcing and len(announcing) >= _MOVES_THE_SCORE * count:
        findings.append(
            f"{len(announcing):,} of {count:,} items ({len(announcing) / count:.0%}) have a caption "
            f"that announces an answer ({first_few(announcing)})"
        )
    if held:
        before, after = zip(*held, strict=True)
        if paired_difference(before, after, [1] * len(held), [None] * len(held)).low > 0:
            findings.append(
                f"{sum(after) / len(held):.0%} of the items have a caption that holds the right answer, against "
                f"{sum(before) / len(held):.0%} with captions written without its question"
            )
    advice = "so the reasoner may only copy; read them in the report, or keep the question from the captioner"
    return f"{', and '.join(findings)}, {advice}." if findings else None
