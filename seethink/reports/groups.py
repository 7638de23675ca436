"""The groups of items in words, and their values in order."""

from collections.abc import Iterable

from seethink.analysis.grid import in_order
from seethink.benchmarks.protocol import Benchmark


def group_title(group: str) -> str:
    return group.replace("_", " ")


def value_titles(benchmark: Benchmark, group: str, values: Iterable[str]) -> dict[str, str]:
    """Return each value's title, in order. Those that the benchmark has words for come first, in its order."""
    present, words = set(values), benchmark.value_names.get(group, {})
    others = in_order(present - words.keys())
    return {value: title for value, title in words.items() if value in present} | {value: value for value in others}
