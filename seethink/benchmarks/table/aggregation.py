"""Marks each of a table's items with how it counts in the score, as `dataset.aggregate` asks."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from seethink.benchmarks.table import Options
from seethink.core.errors import UserError, first_few, unknown
from seethink.core.guesses import record
from seethink.core.items import Example, Item
from seethink.core.schema import as_list
from seethink.runs.aggregates import MEAN, is_positive

Cells = Mapping[str, Mapping[str, str]]  # by item id and column

_COPY_STEP = 1_000_000  # MMBench's copies of question 7 have the ids 1000007, 2000007 and so on
_WITH_CATEGORIES = ("mean_of_groups", "mme")
_WITH_GROUPS = ("all_in_group", "rows_and_groups")


def _rotated_questions(items: Sequence[Item]) -> list[str] | None:
    """Return the id of each item's original question, or None if the table holds no copies with rotated options."""
    if not any(len(item.id) > 6 and item.id.isdecimal() for item in items):
        return None
    by_id = {item.id: item for item in items}
    originals, orders = [], defaultdict(list)
    for item in items:
        original = by_id.get(str(int(item.id) % _COPY_STEP), item) if item.id.isdecimal() and len(item.id) < 9 else item
        originals.append(original.id if original.text == item.text and "options" in item.details else item.id)
        orders[originals[-1]].append(item.details.get("options") or [])
    pairs = [own[:2] for own in orders.values() if len(own) > 1]
    rotated = sum(sorted(one) == sorted(other) and one != other for one, other in pairs)
    return originals if 2 * rotated > len(pairs) else None


def _column(name: str, items: Sequence[Item], cells: Cells, key: str) -> list[str]:
    values = [item.groups.get(name) or cells[item.id].get(name, "") for item in items]
    if not any(values):
        raise unknown("column", name, {*items[0].groups, *cells[items[0].id]}, f"dataset.{key}")
    if empty := [item.id for item, value in zip(items, values, strict=True) if value in ("", "(empty)")]:
        raise UserError(f"dataset.{key}: the column '{name}' is empty for the ids {first_few(empty)}. Fill it in.")
    return values


def _categories(names: Sequence[str], items: Sequence[Item], cells: Cells) -> tuple[str, list[str]]:
    """Return the first of these columns that the table has, and its values. `id` is the id without its last number."""
    known = {"id", *items[0].groups, *cells[items[0].id]}
    name = next((name for name in names if name in known), names[0])
    if name == "id" and all(stems := [item.id.rstrip("0123456789").rstrip("-_ ") for item in items]):
        return "category", stems
    name = names[0] if name == "id" else name
    return name, _column(name, items, cells, "categories")


def _groupings(group_by: str | list[str] | list[list[str]] | None, present: Collection[str]) -> list[list[str]]:
    """Return `dataset.group_by` as a list of columns for each way of grouping the rows. `name?` may be absent."""
    entries = as_list(group_by)
    ways = entries if entries and isinstance(entries[0], list) else [entries]
    named = ([name.removesuffix("?") for name in way if name[-1] != "?" or name[:-1] in present] for way in ways)
    return list(filter(None, named))


def _consecutive_pairs(categories: Sequence[str]) -> list[str]:
    """Return a key for every two rows of a category, since MME's files list a picture's two questions together."""
    seen, keys = Counter[str](), []
    for category in categories:
        keys.append(str(seen[category] // 2))
        seen[category] += 1
    if odd := [category for category, count in seen.items() if count % 2]:
        raise UserError(
            f"dataset.aggregate=mme pairs each category's rows in order, but '{odd[0]}' has {seen[odd[0]]:,} rows. "
            "Name the column that a picture's questions share in dataset.group_by."
        )
    return keys


def _clusters(items: Sequence[Item], groupings: Sequence[Sequence[str]]) -> list[str | None]:
    """Return the items' clusters, merged so that each group lies within one."""
    clusters = [item.cluster or key for item, key in zip(items, groupings[0], strict=True)]
    merged: dict[str, str] = {}

    def root(cluster: str) -> str:
        while cluster in merged:
            cluster = merged[cluster]
        return cluster

    for keys in groupings:
        first: dict[str, str] = {}
        for key, cluster in zip(keys, clusters, strict=True):
            if (own := root(cluster)) != (other := root(first.setdefault(key, cluster))):
                merged[own] = other
    return [root(cluster) for cluster in clusters]


def _check_keys(name: str, options: Options, examples: Sequence[Example]) -> None:
    needed = {"categories": name in _WITH_CATEGORIES, "group_by": name in _WITH_GROUPS}
    for key, is_needed in needed.items():
        if is_needed and not getattr(options, key):
            raise UserError(f"dataset.aggregate={name} needs a column. Name it in dataset.{key}.")
    if not options.aggregate and (stray := [key for key in (*needed, "positive") if getattr(options, key)]):
        raise UserError(f"dataset.{stray[0]} is set, but dataset.aggregate is not. Say how the rows make the score.")
    labels = [example.label.answer for example in examples if example.label.answer is not None]
    if name == "f1" and labels and not any(is_positive(label, options.positive or "yes") for label in labels):
        raise unknown("answer", options.positive or "yes", sorted(set(labels))[:10], "dataset.positive")


def with_aggregate(examples: list[Example], options: Options, cells: Cells) -> list[Example]:
    """Return the examples with `details["aggregate"]` set, and with the rows of each group in one cluster.

    `cells` holds the text of the columns that `dataset.categories` and `dataset.group_by` name.
    """
    items = [example.item for example in examples]
    questions = _rotated_questions(items)
    name = options.aggregate or ("circular" if questions else MEAN)
    _check_keys(name, options, examples)
    if name in (MEAN, "circular") and not questions:
        if name != MEAN:
            record("score", "the mean of the rows, since no question has rotated copies")
        return examples
    roles: list[dict[str, Any]] = [{"name": name} for _ in items]
    categories, groupings = [""] * len(items), []
    if name in _WITH_CATEGORIES:
        title, categories = _categories(as_list(options.categories), items, cells)
        # Papers print each category's score too, so the categories are always a breakdown.
        items = [
            dataclasses.replace(item, groups={title: category} | item.groups)
            for item, category in zip(items, categories, strict=True)
        ]
        roles = [{"name": name, "category": category} for category in categories]
    if name == "f1":
        roles = [{"name": name, "positive": options.positive or "yes"} for _ in items]
    elif name == "circular" and questions:
        groupings = [questions]
    elif name in (*_WITH_GROUPS, "mme"):
        ways = _groupings(options.group_by, cells[items[0].id])
        columns = [[_column(column, items, cells, "group_by") for column in way] for way in ways]
        within = [categories] if name == "mme" else []
        groupings = [
            list(map(" / ".join, zip(*within, *own, strict=True)))
            for own in columns or [[_consecutive_pairs(categories)]]
        ]
    for keys in groupings:
        if len(sizes := Counter(keys)) == len(keys) > 1 and name in ("all_in_group", "mme"):
            raise UserError(
                f"dataset.aggregate={name} scores groups of rows, but no two rows share their {options.group_by}. "
                "Name the columns that they share in dataset.group_by, or set dataset.aggregate=mean."
            )
        for role, key in zip(roles, keys, strict=True):
            role.setdefault("groups", []).append([key, sizes[key]])
    # Copies of a question are not independent evidence, whatever the aggregate is.
    linked = [*groupings, *([questions] if questions else [])]
    clusters = _clusters(items, linked) if linked else [item.cluster for item in items]
    marked = []
    for example, item, role, cluster in zip(examples, items, roles, clusters, strict=True):
        details = item.details | ({} if name == MEAN else {"aggregate": role})
        marked.append(Example(dataclasses.replace(item, cluster=cluster, details=details), example.label))
    return marked
