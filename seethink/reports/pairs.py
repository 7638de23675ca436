"""What the page needs to compare any two runs as `seethink compare` does. assets/paired.js runs the test.

The page holds each run's points and no pair's result, so it grows with the number of runs and not with its square.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from seethink.analysis.comparison import TEST_NAMES
from seethink.reports.browser import packed
from seethink.reports.item_set import ItemSet
from seethink.runs.aggregates import Aggregate
from seethink.stats.paired import DRAWS, LEVEL


def _shared_ids(first: ItemSet, second: ItemSet) -> list[str]:
    """Return the ids that both sets have, or none if some id has another question or answer in one of them."""
    one, other = first.entries[0].run, second.entries[0].run

    def content(item_set: ItemSet, item_id: str) -> tuple[object, ...]:
        result = item_set.entries[0].run.results[item_id]
        return item_set.items[item_set.places[item_id]]["text"], result.label, result.total, result.aggregate

    ids = sorted(first.places.keys() & second.places.keys()) if one.benchmark == other.benchmark else []
    return ids if all(content(first, item_id) == content(second, item_id) for item_id in ids) else []


def _basis(first: ItemSet, second: ItemSet, ids: Sequence[str]) -> dict[str, Any] | None:
    """Return the points possible on the shared items, and each run's points and clusters. 0 stands for no cluster."""
    entries = list(dict.fromkeys([*first.entries, *second.entries]))
    aggregate = Aggregate(map(entries[0].run.results.__getitem__, ids))
    if len(entries) < 2 or not (counted := aggregate.possible > 0).any():
        return None
    numbers: dict[str | None, int] = {None: 0}
    clusterings: dict[tuple[int, ...], int] = {}
    runs = {}
    for entry in entries:
        rows = list(map(entry.run.results.__getitem__, ids))
        clusters = tuple(numbers.setdefault(row.cluster, len(numbers)) for row in itertools.compress(rows, counted))
        runs[entry.key] = aggregate.points(rows)[counted].tolist(), clusterings.setdefault(clusters, len(clusterings))
    possible = aggregate.possible[counted].tolist()
    scale = {"maximum": aggregate.maximum, "splitsGroups": aggregate.splits_groups}
    return {"possible": possible, "clusterings": list(clusterings), "runs": runs} | scale


def pair_data(item_sets: Sequence[ItemSet]) -> dict[str, Any]:
    """Return the test's settings and, for every two item sets that share items, the basis for comparing their runs."""
    bases = {
        f"{first.key} {second.key}": packed(_basis(first, second, ids))
        for first, second in itertools.combinations_with_replacement(item_sets, 2)
        if (ids := _shared_ids(first, second))
    }
    generator = {name: str(value) for name, value in np.random.default_rng(0).bit_generator.state["state"].items()}
    return {"bases": bases, "generator": generator, "draws": DRAWS, "level": LEVEL, "testNames": TEST_NAMES}
