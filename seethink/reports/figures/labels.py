"""Fitting labels of any length and script into a figure."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from seethink.analysis.grid_formats import printable
from seethink.core.errors import first_few, warn

_MAIN_FONT = "DejaVu Sans"  # comes with matplotlib, so a figure looks the same everywhere
# For Chinese, the TrueType ones first.
_PREFERRED = ("Microsoft YaHei", "WenQuanYi Zen Hei", "Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC")
_WIDE = "\u2e80-\ud7ff\uff00-\uffef"
# Where a line may end, best first: after a space or Chinese character, after a separator, anywhere.
_UNITS = (rf"[{_WIDE}][，。、；：）]*\s*|[^\s{_WIDE}]+\s*|\s+", r"[^_/=\-]*[_/=\-]+|.+", r".")


@contextmanager
def without_font_messages() -> Iterator[None]:
    """Silence matplotlib's message for each use of a missing glyph or weight. `font_families` warns once instead."""
    logger = logging.getLogger("matplotlib.font_manager")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            yield
    finally:
        logger.setLevel(level)


def font_families(labels: Iterable[str]) -> list[str]:
    """Return the main font, then as many installed ones as the labels' other characters need."""
    # "Last Resort" has a placeholder for every character.
    installed = {font.name for font in fontManager.ttflist if font.style == "normal" and "Last Resort" not in font.name}
    lacking, families = set(printable("".join(labels))), []
    preferred = [name for name in (_MAIN_FONT, *_PREFERRED) if name in installed]
    for name in (*preferred, *sorted(installed, key=lambda name: ("Sans" not in name, name))):
        font = get_font(findfont(FontProperties(family=[name])))
        if covered := {character for character in lacking if font.get_char_index(ord(character))}:
            families.append(name)
            lacking -= covered
        if not lacking:
            break
    else:
        warn(
            f"no font here has {first_few(sorted(lacking))}, so a PDF or PNG shows boxes. Install one, such as "
            f"Noto Sans CJK, and delete the font list in {matplotlib.get_cachedir()}; or write an SVG."
        )
    return list(dict.fromkeys([_MAIN_FONT, *families, "sans-serif"]))


def is_truetype(family: str) -> bool:
    """Return whether a font is TrueType. One with PostScript outlines has a `maxp` table of version 0.5."""
    maxima = get_font(findfont(FontProperties(family=[family]))).get_sfnt_table("maxp")
    return maxima is not None and maxima["version"][0] == 1


def text_width(text: str, size: float) -> float:
    """Return the width of the text's longest line, in inches."""
    font = FontProperties(size=size)
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")) / 72


def _units(text: str, width: float, size: float, patterns: Sequence[str] = _UNITS) -> list[str]:
    if not patterns or text_width(text.rstrip(), size) <= width:
        return [text]
    return [unit for part in re.findall(patterns[0], text) for unit in _units(part, width, size, patterns[1:])]


def wrapped(text: str, width: float, size: float) -> str:
    """Wrap the text to lines of at most that many inches. Nothing is left out, since labels can differ anywhere."""
    lines = [""]
    for unit in _units(printable(text), width, size):
        if lines[-1] and text_width((lines[-1] + unit).rstrip(), size) > width:
            lines.append("")
        lines[-1] += unit
    return "\n".join(line.strip() for line in lines)


def line_count(text: str) -> int:
    return text.count("\n") + 1
