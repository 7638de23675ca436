"""The swap control: the same flip with its stacks the other way round."""

import dataclasses

from seethink.benchmarks.flip import SIDES, STACK_SIZE
from seethink.core.items import Item


def variants(item: Item) -> dict[str, Item]:
    """Return the flip with its stacks swapped."""
    return {"swapped": dataclasses.replace(item, pictures=item.pictures[STACK_SIZE:] + item.pictures[:STACK_SIZE])}


def original_answer(item: Item, variant: str, answer: str) -> str:
    """Return the side of the original flip that an answer to the swapped one means."""
    return SIDES[1 - SIDES.index(answer)]
