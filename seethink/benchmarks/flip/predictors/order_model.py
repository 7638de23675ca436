"""The order model: each kind of input scores how story-like a stack is, and the scores add up.

Patch features, earlier layers, augmentation, and kernel or MLP scorers gained at most 0.1 points in cross-validation.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from seethink.benchmarks.flip import SIDES, STACK_SIZE
from seethink.benchmarks.flip.predictors.sides import FLIP, is_right, stacks
from seethink.benchmarks.flip.predictors.story_score import learn, story_score
from seethink.benchmarks.flip.predictors.whitening import learn_whitening, whitened
from seethink.core.items import Example, Item
from seethink.core.schema import Integer, Strict
from seethink.models.predictors import Predictor, Vectors
from seethink.store.trained import Weights

Positive = Annotated[float, Field(gt=0)]


class ScorerSettings(Strict):
    penalty: Positive
    other_orders: Annotated[float, Field(ge=0, le=1)]
    components: Annotated[Integer, Field(ge=0)]
    interaction: Positive
    weight: Positive
    whitening: Annotated[float, Field(ge=0, le=1)] | None = None


class OrderSettings(Strict):
    captions: ScorerSettings
    pictures: ScorerSettings


class OrderModel(Predictor):
    benchmark = FLIP
    Settings = OrderSettings
    reads = ("captions", "pictures")
    learns = True

    def fit(self, examples: Sequence[Example], vectors: Vectors) -> Weights:
        weights: Weights = {}
        for kind, by_name in vectors.items():
            usable = [row for row in examples if all(picture.name in by_name for picture in row.item.pictures)]
            both, side = stacks([example.item for example in usable], by_name), is_right(usable).astype(int)
            if self.has_shuffled_labels:
                # If only the sides were shuffled, half of the training stacks would still be in a story's order.
                generator = np.random.default_rng(self.seed)
                both = np.array([flip[:, generator.permutation(STACK_SIZE)] for flip in both])
            rows, settings = np.arange(len(usable)), getattr(self.settings, kind)
            learned = {} if settings.whitening is None else learn_whitening(both, settings.whitening)
            stories, wrong = whitened(both[rows, side], learned), whitened(both[rows, 1 - side], learned)
            learned |= learn(stories, wrong, **settings.model_dump(exclude={"weight", "whitening"}))
            weights |= {f"{kind}.{name}": array for name, array in learned.items()}
        return weights

    def predict(self, items: Sequence[Item], vectors: Vectors, weights: Weights) -> list[dict[str, float]]:
        from scipy.special import expit

        scores = np.zeros((len(items), len(SIDES)))
        for kind, by_name in vectors.items():
            own = {name.partition(".")[2]: array for name, array in weights.items() if name.startswith(f"{kind}.")}
            share = getattr(self.settings, kind).weight
            for row, item in zip(scores, items, strict=True):
                row += [share * story_score(whitened(stack, own), own) for stack in stacks([item], by_name)[0]]
        return [dict(zip(SIDES, expit(row - row[::-1]).tolist(), strict=True)) for row in scores]
