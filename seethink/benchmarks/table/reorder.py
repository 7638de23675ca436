"""The swap control: every rotation of a question's options."""

import dataclasses

from seethink.benchmarks.table import LETTERS
from seethink.items import Item


def variants(item: Item) -> dict[str, Item]:
    options = item.details.get("options", [])
    return {
        f"rotated_{by}": dataclasses.replace(item, details=item.details | {"options": options[by:] + options[:by]})
        for by in range(1, len(options))
    }


def original_answer(item: Item, variant: str, answer: str) -> str:
    by, count = int(variant.rpartition("_")[2]), len(item.details["options"])
    return "".join(sorted(LETTERS[(LETTERS.index(letter) + by) % count] for letter in answer))
