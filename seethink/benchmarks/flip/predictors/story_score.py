"""How story-like an order of four vectors is, and learning that from stories and their wrong orders.

The score adds up a linear term for each position, the six cosines, a bilinear term for what follows what, and an
antisymmetric one for what comes before what. The bilinear terms see the leading principal components.
"""

import itertools

import numpy as np

from seethink.benchmarks.flip import STACK_SIZE
from seethink.benchmarks.flip.predictors.sides import Floats, unit
from seethink.store.trained import Weights

_ORDERS = np.array(list(itertools.permutations(range(STACK_SIZE))))  # the first is the order as given
_FIRST, _SECOND = np.triu_indices(STACK_SIZE, 1)
_COSINE_SCALE = 3  # the six weights need less of a penalty than the thousands of others
_MOST_STEPS = 200
_SETTLED = 1e-9  # a fit that stops sooner can stop at another step on another processor, and score differently


def _counted(rows: np.ndarray, columns: np.ndarray) -> Floats:
    """Return a matrix that says which cells of a flattened 4 x 4 table each order adds up."""
    return np.eye(STACK_SIZE**2, dtype=np.float32)[rows * STACK_SIZE + columns].sum(axis=1).T  # type: ignore[no-any-return]


_PLACED = _counted(_ORDERS, np.arange(STACK_SIZE))
_NEXT = _counted(_ORDERS[:, :-1], _ORDERS[:, 1:])
_BEFORE = (_counted(_ORDERS[:, _FIRST], _ORDERS[:, _SECOND]) - _counted(_ORDERS[:, _SECOND], _ORDERS[:, _FIRST])) / 2


class _Stacks:
    """Scores all 24 orders of each of some stacks. The scores are linear in the weights."""

    def __init__(self, stacks: Floats, mean: Floats, components: Floats) -> None:
        vectors = unit(stacks)
        self._count = len(stacks)
        # Centred within the stack, so that only the order counts where the two stacks hold different pictures.
        self._centred = (vectors - vectors.mean(axis=1, keepdims=True)).reshape(-1, vectors.shape[-1])
        self._cosines = _COSINE_SCALE * (vectors @ vectors.mT)[:, _ORDERS[:, _FIRST], _ORDERS[:, _SECOND]]
        self._reduced = (vectors - mean) @ components
        self._flat = self._reduced.reshape(len(self._centred), components.shape[1])

    def _pairs(self, matrix: Floats) -> Floats:
        return ((self._flat @ matrix).reshape(self._reduced.shape) @ self._reduced.mT).reshape(self._count, -1)

    def scores(self, weights: Weights) -> Floats:
        placed = (self._centred @ weights["position"]).reshape(self._count, -1) @ _PLACED
        paired = self._pairs(weights["next"]) @ _NEXT + self._pairs(weights["before"]) @ _BEFORE
        return placed + paired + self._cosines @ weights["cosine"]  # type: ignore[no-any-return]

    def gradients(self, slopes: Floats) -> Weights:
        """Return the loss's gradient for each weight, given its gradient for each stack and order."""

        def of_pairs(counted: Floats) -> Floats:
            table = (slopes @ counted.T).reshape(self._count, STACK_SIZE, STACK_SIZE)
            return self._flat.T @ (table @ self._reduced).reshape(self._flat.shape)

        return {
            "position": self._centred.T @ (slopes @ _PLACED.T).reshape(-1, STACK_SIZE),
            "cosine": np.tensordot(slopes, self._cosines),
            "next": of_pairs(_NEXT),
            "before": of_pairs(_BEFORE),
        }


def story_score(stack: Floats, weights: Weights) -> float:
    """Return one stack's score. Stacks are not batched, so that rounding never depends on the other flips."""
    return float(_Stacks(stack[None], weights["mean"], weights["components"]).scores(weights)[0, 0])


def learn(
    stories: Floats, wrong: Floats, *, penalty: float, other_orders: float, components: int, interaction: float
) -> Weights:
    """Return the weights that minimise the logistic loss of each story against its flip's wrong stack.

    `other_orders` is the share of the loss that instead sets each story against its own 23 other orders.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    count, _, size = stories.shape
    pictures = unit(stories).reshape(-1, size)
    mean = pictures.mean(axis=0)
    axes = np.linalg.eigh((pictures - mean).T @ (pictures - mean))[1][:, ::-1][:, :components] * interaction**0.5
    both = _Stacks(np.concatenate([stories, wrong]), mean, axes)
    square = (axes.shape[1],) * 2
    shapes = {"position": (size, STACK_SIZE), "cosine": (len(_FIRST),), "next": square, "before": square}
    ends = np.cumsum([np.prod(shape) for shape in shapes.values()])
    shares = np.array([1 - other_orders, *[other_orders / (len(_ORDERS) - 1)] * (len(_ORDERS) - 1)])

    def named(flat: Floats) -> Weights:
        parts = np.split(flat.astype(np.float32), ends[:-1])
        return {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}

    def loss(flat: Floats) -> tuple[float, Floats]:
        scores = both.scores(named(flat))
        lead = np.column_stack([scores[count:, 0], scores[:count, 1:]]) - scores[:count, :1]
        pull, slopes = expit(lead) * shares, np.zeros_like(scores)
        slopes[count:, 0], slopes[:count, 1:], slopes[:count, 0] = pull[:, 0], pull[:, 1:], -pull.sum(axis=1)
        gradient = np.concatenate([part.ravel() for part in both.gradients(slopes).values()])
        return (np.logaddexp(0, lead) @ shares).sum() + penalty / 2 * flat @ flat, gradient + penalty * flat

    options = {"maxiter": _MOST_STEPS, "ftol": _SETTLED}
    best = minimize(loss, np.zeros(ends[-1]), jac=True, method="L-BFGS-B", options=options).x
    return named(best) | {"mean": mean, "components": np.ascontiguousarray(axes)}
