"""Several pictures as one, the way the FLIP paper stacks a story."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from seethink.core import limits
from seethink.files.pictures import too_many_pixels
from seethink.files.writing import staged

if TYPE_CHECKING:
    from PIL.Image import Image

_BLANK_SIZE = (224, 224)


def write_stack(path: Path, layers: Sequence["Image"]) -> None:
    """Save the pictures as one PNG: top to bottom, centred on black and not resized."""
    from PIL import Image as Pillow

    size = (max(layer.width for layer in layers), sum(layer.height for layer in layers)) if layers else _BLANK_SIZE
    if size[0] * size[1] > limits.PICTURE_PIXELS:
        sizes = ", ".join(f"{layer.width} x {layer.height}" for layer in layers)
        raise too_many_pixels(f"the stack of the pictures that measure {sizes}")
    stack, top = Pillow.new("RGB", size, "black"), 0
    for layer in layers:
        stack.paste(layer, ((stack.width - layer.width) // 2, top))
        top += layer.height
    with staged(path) as partial:
        stack.save(partial, "PNG", compress_level=1)
