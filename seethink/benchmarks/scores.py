"""A run's score with its interval, overall and by group, as metrics.json holds them."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.judging import UNDECIDED
from seethink.benchmarks.protocol import Graded
from seethink.runs.aggregates import MEAN, Aggregate
from seethink.runs.results import Result


def _results(graded: Sequence[Graded]) -> list[Result]:
    return [
        Result(
            *(row.verdict.status, row.verdict.answer, row.label.answer, row.verdict.score, row.verdict.total),
            *(row.item.cluster, {}, None, row.item.details.get("aggregate")),
        )
        for row in graded
    ]


def _by_row(results: Sequence[Result]) -> list[Result]:
    return [dataclasses.replace(result, aggregate=None) if result.aggregate else result for result in results]


def _estimate(results: Sequence[Result]) -> dict[str, Any]:
    if not any(result.total for result in results) or any(result.total is None for result in results):
        return {"score": None, "ci_low": None, "ci_high": None, "n": len(results)}
    aggregate = Aggregate(results)
    figures = aggregate.figures(aggregate.points(results)) | {"n": len(results)}
    if aggregate.name != MEAN:
        figures["aggregate"] = aggregate.name
    if aggregate.maximum != 100:
        figures["maximum"] = aggregate.maximum
    return figures


def estimate(graded: Sequence[Graded]) -> dict[str, Any]:
    """Return the rows' `score` by their aggregate, with `ci_low`, `ci_high` and the number of rows, `n`.

    `aggregate` is there unless it is the plain mean, and `maximum` unless the score is in percent. Without labels or
    points the score is None.
    """
    return _estimate(_results(graded))


def breakdown(graded: Sequence[Graded], group: str) -> dict[str, dict[str, Any]]:
    """Return `estimate` for each value of a group. If the values split the aggregate's groups, all are plain means."""
    members = defaultdict(list)
    for row, result in zip(graded, _results(graded), strict=True):
        members[row.groups[group]].append(result)
    if any(rows[0].aggregate and Aggregate(rows).splits_groups for rows in members.values()):
        return {value: _estimate(_by_row(members[value])) for value in sorted(members)}
    return {value: _estimate(members[value]) for value in sorted(members)}


def main_figures(graded: Sequence[Graded]) -> dict[str, Any]:
    """Return `estimate`, with `score_high` and, beside any other aggregate, the plain `mean_of_rows`.

    `score_high` is the score if every reply that the rules could not decide were right.
    """
    results = _results(graded)
    figures = _estimate(results)
    if figures["score"] is None:
        return figures | {"score_high": None}
    aggregate = Aggregate(results)
    at_best = (
        dataclasses.replace(result, score=result.total) if UNDECIDED in row.verdict.details else result
        for row, result in zip(graded, results, strict=True)
    )
    figures["score_high"] = aggregate.score(aggregate.points(at_best))
    if aggregate.name != MEAN:
        figures["mean_of_rows"] = _estimate(_by_row(results))
    if aggregate.name == "circular":
        questions = int((aggregate.possible > 0).sum())
        figures["circular"] = {key: figures[key] for key in ("score", "ci_low", "ci_high")} | {"n": questions}
    return figures
