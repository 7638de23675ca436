"""What all figures share: their size and style, and how they are saved."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from seethink.reports.figures.labels import font_families, is_truetype, without_font_messages, wrapped

# In inches, for two columns on a page.
COLUMN, PAGE, PAGE_HEIGHT = 3.3, 6.9, 9.0
FONT_SIZE, SMALL_SIZE = 7.0, 6.0
LINE_HEIGHT = FONT_SIZE * 1.25 / 72
DENSE_FROM = 26  # rows; with so many, none gets more than its lines need

# Okabe and Ito's colours. Series differ in their markers too, so that they read in grey.
SERIES = (("#0072b2", "o"), ("#e69f00", "s"), ("#000000", "^"), ("#cc79a7", "D"))
GREY = "#555555"
_STYLE = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # a label's dollar signs are text
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
    "grid.linewidth": 0.5,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.2,
    "legend.frameon": False,
    "xtick.major.width": 0.5,
    "ytick.major.width": 0.5,
}
# Real fonts in place of outlines, and no random id, so that the same runs give the same bytes.
_SAVING = {"svg.fonttype": "none", "svg.hashsalt": "seethink", "savefig.dpi": 300}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


class PaperFigure(Figure):
    """A figure whose text stays text when it is saved, whatever matplotlib's own settings are."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Publishers prefer Type 42, but matplotlib writes a valid one only of a TrueType font.
        font_type = 42 if all(map(is_truetype, matplotlib.rcParams["font.family"])) else 3
        self._saving: dict[Any, Any] = _SAVING | {"pdf.fonttype": font_type, "ps.fonttype": font_type}

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(self._saving), without_font_messages():
            super().savefig(*arguments, **options)

    def as_bytes(self, file_format: str) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format=file_format, metadata=_NO_DATE.get(file_format))
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        """Return the picture for a notebook, which otherwise shows only the figures that pyplot made."""
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=160)
        return content.getvalue()


@contextmanager
def paper_style(labels: Iterable[str]) -> Iterator[None]:
    """Draw in the figures' own style, whatever matplotlib's settings are, with fonts that have these labels."""
    with without_font_messages(), matplotlib.style.context(["default", _STYLE]):
        matplotlib.rcParams["font.family"] = font_families(labels)
        yield


def score_title(maximum: float) -> str:
    return "score (%)" if maximum == 100 else f"score (of {maximum:g})"


def sheet(width: float, height: float, *notes: str) -> PaperFigure:
    """Return a figure with that much room for its plots, and the notes below."""
    text = "\n".join(wrapped(note, width - 0.15, SMALL_SIZE) for note in notes if note)
    figure = PaperFigure(
        figsize=(width, height + (text.count("\n") + 2) * SMALL_SIZE * 1.25 / 72), layout="constrained"
    )
    figure.supxlabel(text, x=0.04 / width, ha="left", fontsize=SMALL_SIZE, color=GREY)
    return figure
