import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from seethink import PictureFile, UserError

WHITE, RED, BLUE = (255, 255, 255), (255, 0, 0), (0, 0, 255)
ORIENTATION = 274


def encoded(image, format, **options):
    content = io.BytesIO()
    image.save(content, format, **options)
    return content.getvalue()


def as_a_model_sees(folder, content):
    (folder / "picture.png").write_bytes(content)
    return PictureFile("", folder / "picture.png", "picture.png").open()


def plain(mode, colour):
    return Image.new(mode, (8, 8), colour)


def palette():
    image = plain("P", 1)
    image.putpalette([*BLUE, *RED])
    return image


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        pytest.param(encoded(plain("RGBA", (*RED, 255)), "PNG"), RED, id="opaque RGBA"),
        pytest.param(encoded(plain("RGBA", (0, 0, 0, 0)), "PNG"), WHITE, id="clear RGBA"),
        pytest.param(encoded(plain("RGBA", (*RED, 128)), "PNG"), (255, 127, 127), id="half-clear RGBA"),
        pytest.param(encoded(plain("LA", (0, 128)), "PNG"), (127, 127, 127), id="LA"),
        pytest.param(encoded(plain("RGB", RED), "PNG", transparency=RED), WHITE, id="RGB with a clear colour"),
        pytest.param(encoded(palette(), "PNG"), RED, id="palette"),
        pytest.param(encoded(palette(), "PNG", transparency=1), WHITE, id="clear palette"),
        pytest.param(encoded(palette(), "GIF", transparency=1), WHITE, id="clear GIF"),
        pytest.param(encoded(plain("1", 1), "PNG"), WHITE, id="one bit"),
        pytest.param(encoded(plain("CMYK", (0, 255, 255, 0)), "JPEG"), RED, id="CMYK"),
        pytest.param(encoded(plain("I;16", 0x4040), "PNG"), (64, 64, 64), id="16-bit"),
        pytest.param(encoded(plain("I;16", 0x4040), "PNG", transparency=0x4040), WHITE, id="clear 16-bit"),
        pytest.param(encoded(plain("I;16B", 0x4000), "TIFF"), (64, 64, 64), id="big-endian 16-bit"),
        pytest.param(encoded(plain("F", 0.25), "TIFF"), (64, 64, 64), id="float"),
        pytest.param(encoded(plain("RGB", BLUE), "JPEG"), BLUE, id="a JPEG named png"),
        pytest.param(encoded(plain("RGBA", (0, 0, 0, 0)), "WEBP"), WHITE, id="a WebP named png"),
    ],
)
def test_a_picture_arrives_in_rgb_on_white(tmp_path, content, colour):
    seen = as_a_model_sees(tmp_path, content)

    assert seen.mode == "RGB"
    assert seen.getpixel((4, 4)) == pytest.approx(colour, abs=2)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(("orientation", "stored_as"), [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90")])
def test_a_rotated_picture_arrives_upright(tmp_path, format, orientation, stored_as):
    upright = Image.new("RGB", (32, 16), WHITE)
    upright.paste((0, 0, 0), (0, 0, 16, 8))
    exif = Image.Exif()
    exif[ORIENTATION] = orientation

    seen = as_a_model_sees(tmp_path, encoded(upright.transpose(Image.Transpose[stored_as]), format, exif=exif))

    assert np.array_equal(np.asarray(seen) > 127, np.asarray(upright) > 127)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["PNG", "JPEG", "WEBP", "TIFF"]), st.integers(0, 70), st.integers(0, 24))
def test_a_damaged_byte_gives_a_picture_or_a_message(tmp_path_factory, format, position, value):
    exif = Image.Exif()
    exif.update({ORIENTATION: 6, 270: "a title"})
    content = bytearray(encoded(plain("RGB", RED), format, exif=exif))
    content[position] = value

    try:
        assert as_a_model_sees(tmp_path_factory.getbasetemp(), content).mode == "RGB"
    except UserError as error:
        assert "the picture 'picture.png' is damaged" in str(error)
