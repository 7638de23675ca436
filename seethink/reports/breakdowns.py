"""Scores by group, as the page's tables and the paper's figure show them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seethink.benchmarks.protocol import Benchmark
from seethink.reports.entries import Entry
from seethink.reports.groups import group_title, value_titles
from seethink.reports.item_set import ItemSet

COLUMNS_A_TABLE = 8  # as many as fit across A4


@dataclass(frozen=True)
class Column:
    title: str
    filters: dict[str, str]  # those of the item browser that lead to its items
    figures: list[Mapping[str, Any] | None]  # for each run, if it has one: a score with its interval and `n`


def group_columns(entries: Sequence[Entry], benchmark: Benchmark) -> dict[str, list[Column]]:
    """Return each group's columns, one for each value that some run has a score for."""
    all_metrics = [entry.run.metrics for entry in entries]
    columns = {}
    for key in dict.fromkeys(key for metrics in all_metrics for key in metrics if key.startswith("by_")):
        group, stated = key.removeprefix("by_"), (metrics.get(key, {}) for metrics in all_metrics)
        by_run = [{value: own for value, own in scores.items() if own["score"] is not None} for scores in stated]
        columns[group] = [
            Column(title, {f"group.{group}": value}, [scores.get(value) for scores in by_run])
            for value, title in value_titles(benchmark, group, set().union(*by_run)).items()
        ]
    return columns


def _further_columns(item_set: ItemSet, group_values: Mapping[str, Collection[str]]) -> list[Column]:
    """Return the further scores. One leads to its group's items or, if it is another reading, to those it changes."""
    columns = []
    for key, title in item_set.further_scores.items():
        figures = [entry.run.metrics.get(key) for entry in item_set.entries]
        if any(figure and figure.get("score") is not None for figure in figures):
            filters = {f"group.{group}": key for group, values in group_values.items() if key in values}
            is_reading = any(flag.key == key for flag in item_set.flags)
            columns.append(Column(title, {"flag": key} if is_reading else filters, figures))
    return columns


def breakdown_tables(item_set: ItemSet) -> list[dict[str, list[Column]]]:
    """Return the columns in tables that fit a page. Small groups share a table, and a large one takes several."""
    group_values = item_set.group_values
    by_title = {"further scores": _further_columns(item_set, group_values)}
    for group, columns in group_columns(item_set.entries, item_set.benchmark).items():
        if len(columns) < 2:  # a group with one value would only repeat the score
            continue
        is_filter = group in group_values  # a benchmark may break its score down by something else
        by_title[group_title(group)] = columns if is_filter else [replace(column, filters={}) for column in columns]
    tables: list[dict[str, list[Column]]] = []
    for title, columns in by_title.items():
        for start in range(0, len(columns), COLUMNS_A_TABLE):
            part = columns[start : start + COLUMNS_A_TABLE]
            if not tables or sum(map(len, tables[-1].values())) + len(part) > COLUMNS_A_TABLE:
                tables.append({})
            tables[-1][title] = part
    return tables
