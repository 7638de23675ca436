"""Baselines that never see a picture or a caption."""

from collections.abc import Sequence

import numpy as np

from seethink.benchmarks.flip import STACK_SIZE
from seethink.benchmarks.flip.predictors.sides import FLIP, by_side, is_right
from seethink.core.items import Example, Item
from seethink.files.digests import digest
from seethink.models.predictors import Predictor, Vectors
from seethink.store.trained import Weights

_NOT_IN_LEFT = STACK_SIZE


class AlwaysLeft(Predictor):
    benchmark = FLIP

    def predict(self, items: Sequence[Item], vectors: Vectors, weights: Weights) -> list[dict[str, float]]:
        return [by_side(0) for _ in items]


class SeededRandom(Predictor):
    """Tosses a seeded coin for each flip and order. The result does not depend on which other flips are run."""

    benchmark = FLIP

    def predict(self, items: Sequence[Item], vectors: Vectors, weights: Weights) -> list[dict[str, float]]:
        draws = (digest([self.seed, item.id, [picture.name for picture in item.pictures]]) for item in items)
        return [by_side(int(draw, 16) % 2) for draw in draws]


def _permutation(item: Item) -> tuple[int, ...]:
    """Return the position in the left stack of each picture of the right one."""
    left, right = item.pictures[:STACK_SIZE], item.pictures[STACK_SIZE:]
    names = [picture.name for picture in left]
    return tuple(names.index(picture.name) if picture.name in names else _NOT_IN_LEFT for picture in right)


class Permutation(Predictor):
    """Predicts from how often the right stack was the story in training flips with the same permutation."""

    benchmark = FLIP
    learns = True

    def fit(self, examples: Sequence[Example], vectors: Vectors) -> Weights:
        counts = np.zeros((_NOT_IN_LEFT + 1,) * STACK_SIZE + (2,))
        for example, side in zip(examples, is_right(examples), strict=True):
            counts[(*_permutation(example.item), int(side))] += 1
        return {"counts": counts}

    def predict(self, items: Sequence[Item], vectors: Vectors, weights: Weights) -> list[dict[str, float]]:
        counts = weights["counts"]
        overall = counts[..., 1].sum() / counts.sum()  # a prior worth one flip, for rare permutations
        seen = (counts[_permutation(item)] for item in items)
        return [by_side((right + overall) / (left + right + 1)) for left, right in seen]
