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
    """Return both sides' probabilities, given that of the right one."""
    return dict(zip(SIDES, (1 - float(right), float(right)), strict=True))


def is_right(examples: Sequence[Example]) -> NDArray[np.bool_]:
    """Return for each flip whether its story is the stack on the right."""
    return np.array([example.label.answer == SIDES[1] for example in examples])


def unit(vectors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.finfo(np.float32).tiny)
    return (vectors / lengths).astype(np.float32)  # type: ignore[no-any-return]


def stacks(items: Sequence[Item], vectors: Mapping[str, Floats]) -> Floats:
    """Return the pictures' vectors in an array indexed by item, side, position and dimension."""
    rows = np.array([[vectors[picture.name] for picture in item.pictures] for item in items])
    return rows.reshape(len(items), len(SIDES), STACK_SIZE, -1)
