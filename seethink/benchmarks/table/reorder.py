"""The swap control: every rotation of a question's options."""

import dataclasses

from seethink.benchmarks.table import LETTERS
from seethink.core.items import Item


def _origins(item: Item, by: int) -> dict[int, int]:
    """Return where each position's option stood before the rotation. A gap stays where it is."""
    filled = [position for position, option in enumerate(item.details["options"]) if option]
    return dict(zip(filled, filled[by:] + filled[:by], strict=True))


def variants(item: Item) -> dict[str, Item]:
    """Return the item under each rotation of its options, by the rotation's name."""
    options = [] if item.details.get("options_in") == "picture" else item.details.get("options", [])
    rotated = {}
    for by in range(1, sum(map(bool, options))):
        origins = _origins(item, by)
        shown = [options[origins.get(position, position)] for position in range(len(options))]
        rotated[f"rotated_{by}"] = dataclasses.replace(item, details=item.details | {"options": shown})
    return rotated


def original_answer(item: Item, variant: str, answer: str) -> str:
    """Return the letters that an answer to a rotation means in the original order."""
    origins = _origins(item, int(variant.rpartition("_")[2]))
    return "".join(sorted(LETTERS[origins.get(position, position)] for position in map(LETTERS.index, answer)))
