"""Position bias: an item's answers in every order of its options, and what they say together."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.protocol import MAIN, Graded, Response, Verdict, reorderer, scorer
from seethink.benchmarks.scores import estimate
from seethink.core.items import Label
from seethink.core.schema import Experiment
from seethink.stats.intervals import percent


@dataclass(frozen=True, slots=True)
class Swapped:
    """An item's verdicts in every order. Each answer is turned back into the order that the dataset has."""

    graded: Graded
    orders: dict[str, Verdict]  # the main one first
    combined: Verdict

    @property
    def is_consistent(self) -> bool:
        """Whether every order gave the same answer. Failing in every order does not count."""
        answers = {verdict.answer if verdict.status == "ok" else None for verdict in self.orders.values()}
        return len(answers) == 1 and None not in answers


def _combined(orders: Mapping[str, Verdict], probabilities: Sequence[Mapping[str, float]]) -> Response:
    """Return the answer with the highest mean probability if every order has one, or else with the most votes."""
    if len(probabilities) == len(orders):
        sums = {answer: math.fsum(row[answer] for row in probabilities) for answer in probabilities[0]}
        return Response.deciding({answer: total / len(orders) for answer, total in sums.items()})
    votes = Counter(verdict.answer for verdict in orders.values() if verdict.status == "ok" and verdict.answer)
    return Response.deciding({answer: count / votes.total() for answer, count in votes.items()})


def swapped(graded: Graded, responses: Mapping[str, Response], experiment: Experiment) -> Swapped:
    """Mark an item's replies in every order of its options."""
    item, label = graded.item, graded.label
    grade, reorder = scorer(experiment.dataset.benchmark).grade, reorderer(experiment.dataset.benchmark)
    orders = {MAIN: graded.verdict}
    probabilities = [main] if (main := responses[MAIN].probabilities) else []
    for variant, shown in reorder.variants(item).items():
        response = responses.get(variant) or Response(status=responses[MAIN].status or "missing")
        # The label does not fit this order, so the reply is only read here, and graded once it is turned back.
        read = grade(shown, Label(item.id, None), response, experiment)
        if read.status == "ok" and read.answer:
            turned_back = Response(answer=reorder.original_answer(item, variant, read.answer))
        else:
            turned_back = Response(status=read.status)
        orders[variant] = grade(item, label, turned_back, experiment)
        if given := response.probabilities:
            probabilities.append({reorder.original_answer(item, variant, answer): given[answer] for answer in given})
    combined = grade(item, label, _combined(orders, probabilities), experiment) if len(orders) > 1 else graded.verdict
    return Swapped(graded, orders, combined)


def prediction_keys(row: Swapped, responses: Mapping[str, Response]) -> dict[str, Any]:
    """Return what the swap control adds to a row of predictions.jsonl."""
    orders = {
        variant: {"response": responses.get(variant, Response()).text}
        | {"answer": verdict.answer, "status": verdict.status, "score": verdict.score}
        for variant, verdict in row.orders.items()
        if variant != MAIN
    }
    return {"other_orders": orders, "combined_answer": row.combined.answer, "combined_score": row.combined.score}


def swap_metrics(rows: Sequence[Swapped]) -> dict[str, Any]:
    """Return the score in each order, the combined score, and the consistency of the items with several orders."""

    def figures(verdicts: Sequence[Verdict | None]) -> dict[str, Any]:
        pairs = zip(rows, verdicts, strict=True)
        return estimate([Graded(row.graded.item, row.graded.label, verdict) for row, verdict in pairs if verdict])

    variants = dict.fromkeys(variant for row in rows for variant in row.orders)
    reordered = [row for row in rows if len(row.orders) > 1]
    return {
        "orders": {variant: figures([row.orders.get(variant) for row in rows]) for variant in variants},
        "consistency": percent(sum(row.is_consistent for row in reordered), len(reordered)),
        "combined": figures([row.combined for row in rows]),
    }
