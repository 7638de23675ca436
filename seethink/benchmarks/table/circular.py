"""MMBench's circular scoring: a question is right only if it is right in every order of its options.

The copies of the question with the id 7 have the ids 1000007, 2000007 and so on.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.protocol import Graded
from seethink.benchmarks.scores import breakdown, estimate
from seethink.core.items import Example, Item

_STEP = 1_000_000


def _original(item: Item, by_id: dict[str, Item]) -> Item:
    original = by_id.get(str(int(item.id) % _STEP), item) if item.id.isdecimal() and len(item.id) < 9 else item
    return original if original.text == item.text and "options" in item.details else item


def with_copies_marked(examples: list[Example]) -> list[Example]:
    """Copies share a cluster too, since they are not independent evidence."""
    by_id = {example.item.id: example.item for example in examples}
    copies = defaultdict(list)
    for item in by_id.values():
        copies[_original(item, by_id).id].append(item)
    orders = [[item.details["options"] for item in own] for own in copies.values() if len(own) > 1]
    if 2 * sum(sorted(one) == sorted(other) and one != other for one, other, *_ in orders) <= len(orders):
        return examples
    marked = {}
    for key, own in copies.items():
        for item in own:
            details = item.details | {"circular": {"question": key, "copies": len(own)}}
            marked[item.id] = dataclasses.replace(item, cluster=by_id[key].cluster or key, details=details)
    return [Example(marked[example.item.id], example.label) for example in examples]


def circular_metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    """Nothing for a selection that leaves out some of a question's copies, since it would score too high."""
    copies = defaultdict(list)
    for row in graded:
        if "circular" in row.item.details:
            copies[row.item.details["circular"]["question"]].append(row)
    if not copies or any(len(own) != own[0].item.details["circular"]["copies"] for own in copies.values()):
        return {}
    worst = [
        dataclasses.replace(own[0], verdict=min((row.verdict for row in own), key=lambda verdict: verdict.score or 0))
        for own in copies.values()
    ]
    groups = [group for group in worst[0].groups if all(group in row.groups for row in worst)]
    return {"circular": estimate(worst) | {f"by_{group}": breakdown(worst, group) for group in groups}}
