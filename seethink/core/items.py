"""The one item type of all benchmarks, and the label that travels apart from it."""

import re
from dataclasses import dataclass, field
from typing import Any

PICTURE_SLOT = re.compile(r"\[IMAGE_(\d{1,6})\]")


def slot(number: int) -> str:
    return f"[IMAGE_{number}]"


@dataclass(frozen=True, slots=True)
class Effect:
    """A change that a control makes to a picture's pixels before a model sees it. See conf/perturb/."""

    name: str
    amount: float
    seed: int


@dataclass(frozen=True, slots=True)
class Picture:
    """Caption files know a picture by its name, models by its content. No hash means no file."""

    name: str
    sha256: str | None = None
    effect: Effect | None = None


@dataclass(frozen=True, slots=True)
class Stack:
    """One picture made of others, top to bottom and centred on black. With none it is a blank."""

    pictures: tuple[Picture, ...]


Part = str | Picture | Stack


@dataclass(frozen=True, slots=True)
class Item:
    """A question. `[IMAGE_n]` in its text stands for `pictures[n - 1]`. Nothing here gives the answer away."""

    id: str
    text: str
    pictures: tuple[Picture, ...] = ()
    groups: dict[str, str] = field(default_factory=dict)
    cluster: str | None = None  # items that share one are not independent evidence
    details: dict[str, Any] = field(default_factory=dict)
    reference_captions: tuple[str, ...] = ()  # the dataset's own, by picture; "" where it has none


@dataclass(frozen=True, slots=True)
class Label:
    """The true answer, if it is public, and whatever else would reveal it."""

    id: str
    answer: str | None
    groups: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Example:
    item: Item
    label: Label
