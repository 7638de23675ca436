"""The paired difference of every two runs that share items, as `seethink compare` gives it."""

import itertools
from collections.abc import Sequence

from seethink.analysis.comparison import TEST_NAMES, shared_aggregate
from seethink.reports.item_set import ItemSet
from seethink.stats.paired import LEVEL


def shared_ids(first: ItemSet, second: ItemSet) -> list[str]:
    """Empty unless both ask the same and have the same answers under those ids."""
    one, other = first.entries[0].run, second.entries[0].run

    def content(item_set: ItemSet, item_id: str) -> tuple[object, ...]:
        result = item_set.entries[0].run.results[item_id]
        return item_set.items[item_set.places[item_id]]["text"], result.label, result.total, result.aggregate

    ids = sorted(first.places.keys() & second.places.keys()) if one.benchmark == other.benchmark else []
    return ids if all(content(first, item_id) == content(second, item_id) for item_id in ids) else []


def paired_differences(item_sets: Sequence[ItemSet]) -> dict[str, list[float | str]]:
    """By the two runs' positions among all runs: the difference and its interval in points, the p-value, the test, and
    whether it tells the two apart.
    """
    entries = [entry for item_set in item_sets for entry in item_set.entries]
    positions = {entry: position for position, entry in enumerate(entries)}
    found: dict[str, list[float | str]] = {}
    for first, second in itertools.combinations_with_replacement(item_sets, 2):
        members = list(dict.fromkeys([*first.entries, *second.entries]))
        if len(members) < 2 or not all(entry.run.is_scored for entry in members):
            continue
        ids = shared_ids(first, second)
        aggregate = shared_aggregate([entry.run for entry in members], ids)
        if not aggregate.possible.any():
            continue
        points = [aggregate.points(map(entry.run.results.__getitem__, ids)) for entry in members]
        across = itertools.product(range(len(first.entries)), range(len(first.entries), len(members)))
        for (one, other), paired in aggregate.differences(points, None if first is second else across).items():
            # To the digits that the page shows, which keeps thousands of pairs small.
            figures = [round(figure, 1) for figure in (paired.estimate, paired.low, paired.high)]
            key = f"{positions[members[one]]} {positions[members[other]]}"
            found[key] = [*figures, float(f"{paired.p_value:.3g}"), TEST_NAMES[paired.test], paired.p_value <= LEVEL]
    return found
