"""Centring an encoder's vectors, and evening out their spread.

A dual encoder's vectors share one large direction, which would drown the cosines and the terms between pictures.
"""

import numpy as np

from seethink.benchmarks.flip.predictors.sides import Floats, unit
from seethink.store.trained import Weights

_FLOOR = 0.1  # of the mean variance; it keeps directions without any from being blown up


def learn_whitening(vectors: Floats, power: float) -> Weights:
    """Return the centre and the whitening matrix. A power of 0 only centres, and 1 evens out all variances."""
    rows = unit(vectors).reshape(-1, vectors.shape[-1])
    centre = rows.mean(axis=0)
    variances, axes = np.linalg.eigh((rows - centre).T @ (rows - centre) / len(rows))
    scales = (variances + _FLOOR * variances.mean() + np.finfo(np.float32).eps) ** (-power / 2)
    return {"centre": centre, "whitening": np.ascontiguousarray(axes * scales, dtype=np.float32)}


def whitened(vectors: Floats, weights: Weights) -> Floats:
    if "whitening" not in weights:
        return vectors
    return (unit(vectors) - weights["centre"]) @ weights["whitening"]
