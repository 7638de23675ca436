"""The FLIP paper's trained baselines: classifiers on the vectors of all eight pictures, one after the other.

On 1,046 training flips with thumbnails, no other layout beat 57.7 (MLP) and 56.5 (neighbours) in cross-validation.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from seethink.benchmarks.flip.predictors.sides import FLIP, Floats, by_side, is_right, stacks
from seethink.core.errors import UserError
from seethink.core.items import Example, Item
from seethink.core.schema import Count, Strict
from seethink.models.predictors import Predictor, Vectors
from seethink.store.trained import Weights

_TIE_BREAK = 1e-6


def _rows(items: Sequence[Item], vectors: Vectors) -> Floats:
    return stacks(items, vectors["pictures"]).reshape(len(items), -1)


class MlpSettings(Strict):
    hidden: list[Count]
    epochs: Count


class Mlp(Predictor):
    benchmark = FLIP
    Settings = MlpSettings
    reads = ("pictures",)
    learns = True

    def fit(self, examples: Sequence[Example], vectors: Vectors) -> Weights:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        model = MLPClassifier(self.settings.hidden, max_iter=self.settings.epochs, random_state=self.seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(_rows([example.item for example in examples], vectors), is_right(examples))
        if len(model.classes_) < 2:
            raise UserError("every support item has the same answer, so nothing can be learned. Raise support.limit.")
        return {
            f"{name}.{layer}": array
            for name, arrays in (("weight", model.coefs_), ("bias", model.intercepts_))
            for layer, array in enumerate(arrays)
        }

    def predict(self, items: Sequence[Item], vectors: Vectors, weights: Weights) -> list[dict[str, float]]:
        from scipy.special import expit

        values = _rows(items, vectors)
        for layer in range(len(weights) // 2):
            inputs = np.maximum(values, 0) if layer else values
            values = inputs @ weights[f"weight.{layer}"] + weights[f"bias.{layer}"]
        return [by_side(right) for right in expit(values[:, 0].astype(float))]


class NeighbourSettings(Strict):
    k: Count


class Neighbours(Predictor):
    """Predicts by the vote of the k nearest training flips. The nearest one breaks a tie."""

    benchmark = FLIP
    Settings = NeighbourSettings
    reads = ("pictures",)
    learns = True

    def fit(self, examples: Sequence[Example], vectors: Vectors) -> Weights:
        if len(examples) < self.settings.k:
            raise UserError(f"reasoner.k is {self.settings.k}, and there are {len(examples)} support items. Lower it.")
        return {"rows": _rows([example.item for example in examples], vectors), "is_right": is_right(examples)}

    def predict(self, items: Sequence[Item], vectors: Vectors, weights: Weights) -> list[dict[str, float]]:
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=self.settings.k).fit(weights["rows"])
        votes = weights["is_right"][search.kneighbors(_rows(items, vectors), return_distance=False)]
        return [by_side((row.sum() + _TIE_BREAK * row[0]) / (len(row) + _TIE_BREAK)) for row in votes]
