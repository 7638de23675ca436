"""The figure of a diagnosis: a bar from the score to its maximum, above the score under each condition."""

from matplotlib.axes import Axes

from seethink.analysis.diagnosis import Diagnosis
from seethink.analysis.diagnosis_text import part_texts, segments
from seethink.reports.figures.labels import wrapped
from seethink.reports.figures.sheet import FONT_SIZE, GREY, SERIES, PaperFigure, paper_style, sheet

_WIDTH, _ROW = 5.0, 0.19  # inches
_FILLS = {
    "score": {"facecolor": GREY},
    "seeing": {"facecolor": SERIES[0][0]},
    "thinking": {"facecolor": SERIES[1][0]},
    "unassigned": {"facecolor": "white", "hatch": "////", "edgecolor": "#999999", "linewidth": 0.4},
}


def _draw_loss(axes: Axes, diagnosis: Diagnosis) -> None:
    texts, start = part_texts(diagnosis.loss), 0.0
    for part, length in segments(diagnosis.loss).items():
        if part in texts:
            axes.barh(0, length, 0.8, start, label=f"{part}\n{texts[part]}", **_FILLS[part])  # type: ignore[arg-type]
        start += length
    axes.set_yticks([0], ["where the points go"], fontweight="bold")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, handlelength=1, columnspacing=1.2, borderpad=0)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def _draw_conditions(axes: Axes, diagnosis: Diagnosis) -> None:
    for row, own in enumerate(diagnosis.conditions.values()):
        axes.plot(own.interval, (row, row), color=GREY)
        axes.plot(own.score, row, "o", color="black", clip_on=False)
        axes.annotate(f"{own.score:.1f}", (1.02, row), xycoords=("axes fraction", "data"), va="center")
    if abs(diagnosis.percent_right - diagnosis.score) < 0.05:  # otherwise chance is on another scale than the score
        axes.axvline(diagnosis.chance, color=GREY, linestyle=":", linewidth=0.7)
        axes.annotate(" chance", (diagnosis.chance, 1), xycoords=("data", "axes fraction"), va="top", color=GREY)
    axes.set_yticks(range(len(diagnosis.conditions)), [own.given for own in diagnosis.conditions.values()])
    axes.set(xlim=(0, diagnosis.maximum), ylim=(len(diagnosis.conditions) - 0.5, -0.7), xlabel="score")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y")


def diagnosis_figure(diagnosis: Diagnosis) -> PaperFigure:
    """Draw where the points go, above the score under each condition."""
    rows = len(diagnosis.conditions)
    note = f"{diagnosis.n:,} items. Lines and brackets are 95% intervals."
    note += " The score is at chance." if diagnosis.at_chance else ""
    with paper_style([diagnosis.title]):
        figure = sheet(_WIDTH, 1.25 + _ROW * rows, note)
        figure.suptitle(wrapped(diagnosis.title, _WIDTH - 0.3, FONT_SIZE + 2), fontsize=FONT_SIZE + 2)
        top, bottom = figure.subplots(2, sharex=True, height_ratios=[1.4, rows])
        _draw_loss(top, diagnosis)
        _draw_conditions(bottom, diagnosis)
    return figure
