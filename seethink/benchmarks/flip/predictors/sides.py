"""What FLIP's predictors share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seethink.benchmarks.flip import SIDES, STACK_SIZE
from seethink.core.items import Example, Item

FLIP = "seethink.benchmarks.flip"
Floats = NDArray[np.floating[Any]]


def by_side(right: float) -> dict[str, float]:
    return dict(zip(SIDES, (1 - float(right), float(right)), strict=True))


def is_right(examples: Sequence[Example]) -> NDArray[np.bool_]:
    return np.array([example.label.answer == SIDES[1] for example in examples])


def having(examples: Sequence[Example], vectors: Mapping[str, Floats]) -> list[Example]:
    return [example for example in examples if all(picture.name in vectors for picture in example.item.pictures)]


def unit(vectors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.finfo(np.float32).tiny)
    return (vectors / lengths).astype(np.float32)  # type: ignore[no-any-return]


def stacks(items: Sequence[Item], vectors: Mapping[str, Floats]) -> Floats:
    """By item, side, position and dimension."""
    rows = np.array([[vectors[picture.name] for picture in item.pictures] for item in items])
    return rows.reshape(len(items), len(SIDES), STACK_SIZE, -1)
