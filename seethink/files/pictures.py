"""Picture files as every back end sees them: upright, in RGB, on white."""

import struct
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from seethink.core import limits
from seethink.core.errors import UserError, one_line

if TYPE_CHECKING:
    from PIL.Image import Image

# Part of every stored reply's key: raise it when a file would come out as other pixels.
DECODING_VERSION = 1
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
PICTURE_COLUMNS = (
    *("image", "images", "image_path", "image_paths", "image_file", "img", "img_path"),
    *("picture", "pictures", "picture_path", "file_name", "filename", "file", "path", "图片"),
)
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


def _to_eight_bits(image: "Image") -> "Image":
    """Scale a deep grey picture to eight bits. Pillow's own conversion would clip it to white."""
    import numpy as np
    from PIL import Image as Pillow

    values = np.asarray(image, dtype=np.float64)
    full_scale = 1 if image.mode == "F" and values.max() <= 1 else 255 if image.mode == "F" else 65535
    grey = np.rint(np.clip(values / full_scale, 0, 1) * 255).astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Pillow.fromarray(grey)


def too_many_pixels(what: str) -> UserError:
    return UserError(
        f"{what} has more than the limit of {limits.PICTURE_PIXELS:,} pixels. "
        "Scale it down, or leave its item out with subset.ids."
    )


def open_picture(path: Path, name: str) -> "Image":
    """Return the picture upright, in RGB and on white. Its format is read from its bytes, not from its name."""
    from PIL import Image as Pillow
    from PIL import ImageOps, UnidentifiedImageError

    # Pillow's own limit is below a phone's largest photograph. It warns above the limit, and raises above twice that.
    Pillow.MAX_IMAGE_PIXELS = limits.PICTURE_PIXELS
    warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)
    try:
        with Pillow.open(path, formats=_FORMATS) as opened:
            if opened.width * opened.height > limits.PICTURE_PIXELS:
                raise Pillow.DecompressionBombError
            image = ImageOps.exif_transpose(opened)
    except Pillow.DecompressionBombError as error:
        raise too_many_pixels(f"the picture '{name}'") from error
    except (OSError, ValueError, SyntaxError, TypeError, struct.error) as error:
        reason = "not a known picture format" if isinstance(error, UnidentifiedImageError) else one_line(error)
        raise UserError(
            f"the picture '{name}' is damaged ({reason}). Replace it, or leave its item out with subset.ids."
        ) from error
    if image.mode == "RGB" and "transparency" not in image.info:  # the way below needs three more copies
        image.info = {}
        return image
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    white = Pillow.new("RGBA", image.size, "white")
    return Pillow.alpha_composite(white, image.convert("RGBA")).convert("RGB")
