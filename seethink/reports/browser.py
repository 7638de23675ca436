"""The data of the item browser: a small index for the filters, and blocks that are unpacked on demand."""

import base64
import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, get_args

from seethink.benchmarks.protocol import Status
from seethink.files.writing import encode_json
from seethink.reports.entries import Entry
from seethink.reports.groups import group_title, value_titles
from seethink.reports.item_set import HASH_DIGITS, Block, ItemSet, Results, Tag, verdict
from seethink.runs.folder import Run
from seethink.runs.summary import is_wide_range

STATUSES: tuple[str, ...] = get_args(Status)
VERDICTS = ("correct", "partial", "wrong", "unscored")


def packed(value: Any) -> str:
    """Return the value as compressed JSON in Base64, which has no character that could end the element around it."""
    return base64.b64encode(zlib.compress(encode_json(value))).decode()


def _packed_block(block: Block) -> str:
    items = [item | {"pictures": [sha and sha[:HASH_DIGITS] for sha in item["pictures"]]} for item in block.items]
    return packed({"lines": list(block.lines), "items": items})


def _group(item_set: ItemSet, name: str, values: Collection[str]) -> dict[str, Any]:
    """Return a group's values, and the position of each item's value. A run that groups otherwise gets its own list."""
    titles = value_titles(item_set.benchmark, name, values)
    positions: dict[str | None, int] = {value: position for position, value in enumerate(titles)}
    of_items = [positions.get(groups.get(name)) for groups in item_set.groups]
    of_runs = {}
    for at, results in enumerate(item_set.results):
        own = {place: positions.get(groups.get(name)) for place, groups in results.groups.items()}
        if any(position != of_items[place] for place, position in own.items()):
            of_runs[at] = [own.get(place, position) for place, position in enumerate(of_items)]
    return {
        "name": name,
        "title": group_title(name),
        "values": [*titles.items()],
        "ofItems": of_items,
        "ofRuns": of_runs,
    }


def _tag(tag: Tag, size: int) -> dict[str, Any]:
    def digits(places: Collection[int]) -> str:
        return "".join("1" if place in places else "0" for place in range(size)) if places else ""

    of_runs = {entry.number - 1: digits(places) for entry, places in tag.of_runs.items()}
    return {"key": tag.key, "title": tag.title, "ofItems": digits(tag.of_items) or None, "ofRuns": of_runs}


def _results(results: Results) -> dict[str, Any]:
    """Return a run's statuses and verdicts, as strings with a digit for each item, and its partial credit."""
    verdicts = list(map(verdict, results.shares))
    return {
        "statuses": "".join(str(STATUSES.index(status)) for status in results.statuses),
        "verdicts": "".join(str(VERDICTS.index(name)) for name in verdicts),
        "partial": {place: share for place, share in enumerate(results.shares) if verdicts[place] == "partial"},
    }


def upper_score(runs: Sequence[Run]) -> float | None:
    """Return the runs' mean `score_high`, or None unless it lies far above the score in some of them."""
    if not any(is_wide_range(run.metrics) for run in runs):
        return None
    return float(sum(run.metrics.get("score_high", run.metrics["score"]) for run in runs) / len(runs))


def _run(entry: Entry, aliases: Collection[str]) -> dict[str, Any]:
    run = entry.run
    return {
        "key": entry.key,
        "label": entry.label,
        "name": run.name,
        "aliases": sorted(aliases),
        "score": run.metrics["score"],
        "upperScore": upper_score([run]),
        "perturb": (run.config.get("perturb") or {}).get("effect"),
        "warnings": list(run.warnings.values()),
    }


def browser_data(item_set: ItemSet, causes: Sequence[Tag], aliases: Mapping[Entry, Collection[str]]) -> dict[str, Any]:
    """Return an item set's data. `aliases` are the names of each run's copies, which links may use too."""
    tags = {"flag": item_set.flags, "cause": causes}
    index = {
        "ids": item_set.ids,
        "groups": [_group(item_set, name, values) for name, values in item_set.group_values.items()],
        "tags": {name: [_tag(tag, len(item_set.ids)) for tag in members] for name, members in tags.items()},
        "runs": list(map(_results, item_set.results)),
        "sides": item_set.benchmark.sides,
        "blockSize": len(item_set.blocks[0].items),
    }
    runs = [_run(entry, aliases.get(entry, ())) for entry in item_set.entries]
    return {"key": item_set.key, "runs": runs, "index": packed(index), "blocks": [*map(_packed_block, item_set.blocks)]}
