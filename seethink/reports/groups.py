"""The groups of items in words, and their values in order."""

import re
from collections.abc import Iterable

from seethink.benchmarks.protocol import Benchmark


def group_title(group: str) -> str:
    return group.replace("_", " ")


def _natural_key(value: str) -> list[str | float]:
    """Return a key that sorts numbers by size, also inside words. A minus is a hyphen unless it comes first."""
    parts = re.split(r"((?:^-)?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)", value.casefold())
    return [float(part.replace(",", "")) if index % 2 else part for index, part in enumerate(parts)]


def value_titles(benchmark: Benchmark, group: str, values: Iterable[str]) -> dict[str, str]:
    """Return each value's title, in order. Those that the benchmark has words for come first, in its order."""
    present, words = set(values), benchmark.value_names.get(group, {})
    others = sorted(present - words.keys(), key=lambda value: (_natural_key(value), value))
    return {value: title for value, title in words.items() if value in present} | {value: value for value in others}
