"""The changes that `perturb=` makes to a picture's pixels."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from seethink.core.items import Effect
from seethink.files.writing import staged

if TYPE_CHECKING:
    from PIL.Image import Image


def _changed(image: "Image", effect: Effect, sha256: str) -> "Image":
    import numpy as np
    from PIL import Image as Pillow
    from PIL import ImageFilter

    width, height = (math.ceil(side * effect.amount) for side in image.size)
    if effect.name == "blank":
        return Pillow.new("RGB", image.size, "grey")
    if effect.name == "blur":
        return image.filter(ImageFilter.GaussianBlur(effect.amount * max(image.size)))
    if effect.name == "downscale":
        return image.resize((width, height), Pillow.Resampling.LANCZOS)
    pixels = np.asarray(image)
    if effect.name == "padded":
        return Pillow.fromarray(np.pad(pixels, ((0, height), (0, width), (0, 0)), mode="edge"))
    # The picture's hash is part of the seed, so that no two pictures get the same noise.
    noise = np.random.default_rng([effect.seed, int(sha256, 16)]).standard_normal(pixels.shape, dtype=np.float32)
    return Pillow.fromarray(np.clip(np.rint(pixels + 255 * effect.amount * noise), 0, 255).astype(np.uint8))


def write_changed(path: Path, image: "Image", effect: Effect, sha256: str) -> None:
    """Apply the effect to the picture that has this hash, and save the result as a PNG."""
    with staged(path) as partial:
        _changed(image, effect, sha256).save(partial, "PNG", compress_level=1)
