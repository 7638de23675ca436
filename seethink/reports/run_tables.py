"""The figures of the tables of position bias and of caption lengths."""

import re
from dataclasses import dataclass, field

import numpy as np

from seethink.reports.entries import Entry
from seethink.reports.item_set import TEXT_ROLES, ItemSet
from seethink.stats.intervals import percent

_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]+(?:['’-][^\W{_IDEOGRAPHS}]+)*")


@dataclass(frozen=True)
class PositionBias:
    side: str
    true_share: float  # percent of the items on which that side is right
    shares: list[tuple[Entry, float | None]]  # percent of the run's answers; None if it gave none


def position_bias(item_set: ItemSet) -> PositionBias | None:
    """Return how often each run chose the first side, for a benchmark whose answers are sides."""
    if not item_set.benchmark.sides:
        return None
    side = item_set.benchmark.sides[0]
    answers = {entry: [result.answer for result in entry.run.results.values()] for entry in item_set.entries}
    shares = [(entry, percent(given.count(side), len(given) - given.count(None))) for entry, given in answers.items()]
    return PositionBias(side, 100 * sum(item["label"] == side for item in item_set.items) / len(item_set.ids), shares)


@dataclass
class TextLengths:
    kind: str
    source: str
    texts: int
    empty: int  # how many items have an empty one
    words: dict[int, float]  # by percentile
    entries: list[Entry] = field(default_factory=list)


def text_lengths(item_set: ItemSet) -> list[TextLengths]:
    """Return a row for each distinct set of texts. One captioner may have several, under different instructions."""
    found: list[tuple[set[tuple[str, str]], TextLengths]] = []
    for kind, role in TEXT_ROLES.items():
        for results in item_set.results:
            if not (texts := results.texts.get(kind)):
                continue
            source = results.entry.run.label(role) or role
            same = (row for known, row in found if (row.kind, row.source, known) == (kind, source, texts))
            if (row := next(same, None)) is None:
                counts = [len(_WORD.findall(text)) for _, text in texts]
                words = {point: float(np.percentile(counts, point)) for point in (10, 50, 90)}
                row = TextLengths(kind, source, len(counts), len(results.flags.get(f"empty_{kind}", ())), words)
                found.append((texts, row))
            row.entries.append(results.entry)
    return [row for _, row in found]
