"""A picture as a data URL: upright, in RGB, on white, and not much larger than its file."""

import base64
import io
from typing import Any

from PIL import Image, JpegImagePlugin

from seethink.core.messages import PictureFile

_SMALL_PIXELS = 256 * 256  # so few are cheap to send without loss
_QUALITY = 90


def _encoded(picture: PictureFile, longest_side: int | None, is_lossless: bool) -> tuple[str, bytes]:
    image, content = picture.open(), picture.path.read_bytes()
    is_scaled = longest_side is not None and max(image.size) > longest_side
    if longest_side and is_scaled:
        image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    jpeg: dict[str, Any] | None = None
    with Image.open(io.BytesIO(content)) as file:
        if isinstance(file, JpegImagePlugin.JpegImageFile):
            # Decoders differ in whether they apply a rotation or a colour profile.
            is_plain = file.format == "JPEG" and not file.info.keys() & {"exif", "xmp", "icc_profile"}
            if is_plain and file.mode == "RGB" and not is_scaled:
                return "jpeg", content
            # With the file's own tables, its size stays and its pixels barely change.
            own = {"qtables": file.quantization, "subsampling": JpegImagePlugin.get_sampling(file)}
            jpeg = {"quality": _QUALITY} if is_scaled else own
        elif file.format == "WEBP" and b"VP8 " in content[:4096]:  # the chunk of a lossy one
            jpeg = {"quality": _QUALITY}
    buffer = io.BytesIO()
    if jpeg and not is_lossless and image.width * image.height > _SMALL_PIXELS:
        image.save(buffer, "JPEG", **jpeg)
        return "jpeg", buffer.getvalue()
    image.save(buffer, "PNG", compress_level=3)
    return "png", buffer.getvalue()


def data_url(picture: PictureFile, longest_side: int | None, *, is_lossless: bool = False) -> str:
    kind, content = _encoded(picture, longest_side, is_lossless)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
