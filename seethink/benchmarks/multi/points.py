"""MULTI's points scheme, shared by the official and the careful scorer."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["SA", "MA", "FB", "OP", "other"]


# The reply that the prompt asks for when a question cannot be answered without its picture.
REFUSAL_MARKER = "缺少图片信息"


@dataclass(frozen=True)
class Mark:
    """The points for one reply. `answer` is what was read from it, or None when nothing could be."""

    answer: str | None
    score: float
    total: int
    refused: bool
    span: tuple[int, int] | None = field(default=None, compare=False)  # of the answer in the reply, where known
    extractor: str = field(default="", compare=False)  # the one that read it, for the careful score


def total_points(label: str, kind: Kind) -> int:
    """Return what a question is worth, whatever the reply."""
    label = label.strip()
    totals: dict[Kind, int] = {
        "SA": 1,
        "MA": len(label),
        "FB": label.count("\n") + 1,
        "OP": 1 if label else 0,
        "other": 0,
    }
    return totals[kind]


def multiple_choice_points(chosen: str, label: str) -> int:
    """Return one point for each distinct option chosen, or none at all if one of them is wrong."""
    options = set(chosen)
    return len(options) if options <= set(label) else 0
