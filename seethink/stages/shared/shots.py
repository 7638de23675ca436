"""Few-shot examples: labelled items that are shown before each question, and are never like a scored one."""

from collections.abc import Iterator, Sequence

from seethink.core.errors import UserError
from seethink.core.items import Example, Item
from seethink.files.digests import digest


def _marks(item: Item) -> Iterator[object]:
    """Yield all that could tie an item to another: its id, its cluster, its pictures, and its very question."""
    pictures = [picture.sha256 or picture.name for picture in item.pictures]
    yield from (("id", item.id), ("cluster", item.cluster or item.id))
    yield from (("picture", picture) for picture in pictures)
    yield "question", item.text, *sorted(item.details.get("options", ())), *pictures


def draw_shots(count: int, seed: int, candidates: Sequence[Example], scored: Sequence[Example]) -> list[Example]:
    """Return `count` of the candidates in a seeded order, so that a larger count begins with every smaller one."""
    taken = {mark for example in scored for mark in _marks(example.item)}
    labelled = [example for example in candidates if example.label.answer is not None]
    free = [example for example in labelled if taken.isdisjoint(_marks(example.item))]
    if len(free) < count:
        tied = f" {len(labelled) - len(free):,} more are scored, or share a cluster or a picture with a scored item."
        raise UserError(
            f"prompt.shots={count}, but only {len(free):,} labelled items with their pictures can serve as examples."
            f"{tied if len(labelled) > len(free) else ''} Name another split or a file as prompt.shots_from, or score "
            "only one split, as with subset=test."
        )
    return sorted(free, key=lambda example: digest([seed, example.item.id]))[:count]
