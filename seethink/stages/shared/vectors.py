"""The vectors that embed leaves for a predictor."""

from collections.abc import Sequence
from pathlib import Path

from seethink.models.encoders import unpacked
from seethink.models.predictors import Kind, Vectors
from seethink.stages.shared.artefacts import (
    CAPTION_VECTORS,
    PICTURE_VECTORS,
)

VECTORS = {"captions": CAPTION_VECTORS, "pictures": PICTURE_VECTORS}


def read_vectors(work: Path, kinds: Sequence[Kind]) -> Vectors:
    return {kind: {row.name: unpacked(row.vector) for row in VECTORS[kind].read(work)} for kind in kinds}
