"""The swap control: the same flip with its stacks the other way round."""

import dataclasses

from seethink.benchmarks.flip import SIDES, STACK_SIZE
from seethink.core.items import Item


def variants(item: Item) -> dict[str, Item]:
    return {"swapped": dataclasses.replace(item, pictures=item.pictures[STACK_SIZE:] + item.pictures[:STACK_SIZE])}


def original_answer(item: Item, variant: str, answer: str) -> str:
    return SIDES[1 - SIDES.index(answer)]
