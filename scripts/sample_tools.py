"""Options and file writers shared by the scripts that make the bundled samples."""

import argparse
import json
from pathlib import Path

from PIL import Image, ImageFont

DATA = Path(__file__).resolve().parents[1] / "data"


def parse_options(
    description: str | None, *, folder: str, font_file: str, font_package: str, font_size: int
) -> tuple[ImageFont.FreeTypeFont, Path]:
    """Read --font and --out, and return the loaded font and the output folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--font", default=font_file, help="a path, or the file name of a system font (default: %(default)s)"
    )
    parser.add_argument("--out", type=Path, default=DATA / folder, help=f"the folder to write (default: data/{folder})")
    options = parser.parse_args()
    try:
        # The basic engine draws the same pixels whether or not libraqm is installed.
        font = ImageFont.truetype(options.font, font_size, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        raise SystemExit(
            f"Cannot load the font {options.font}: install the Debian package {font_package}, "
            f"or give the path of {font_file} with --font."
        ) from None
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"Cannot create the folder {options.out}: {error.strerror}.") from None
    return font, options.out


def write_png(path: Path, picture: Image.Image, colours: int) -> None:
    """Save with a palette, because the samples ship inside the package."""
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.quantize(colours, kmeans=1).save(path, optimize=True)


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=4) + "\n")
