"""What a scorer says about how it read a reply, and what its optional `referral(graded)` can ask a judge."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from seethink.benchmarks.protocol import Graded, Status, Verdict
from seethink.scoring.excerpts import Reading

# Keys of a verdict's details, and so of a row of predictions.jsonl.
EXTRACTOR = "extractor"  # the name of the extractor that read the answer
UNDECIDED = "undecided"  # the reply may be right in a way that no rule can tell; `score_high` counts it as right
HOLDS_REFERENCE = "holds_reference"  # the point was given because a sentence holds the reference
NO_CHOICE = "makes_no_choice"  # the reply hedges, lists options or says that none fits
TIMED_OUT = "comparison_timed_out"
_REPLACED = ("answer", "status", "score")


@dataclass(frozen=True)
class Choosing:
    """Asks the judge what an unparsed reply chose. It has no place for the label."""

    question: str
    options: Mapping[str, str]  # by letter; "" where the text stands in the question
    several: bool = False
    answers: Mapping[str, str] = field(default_factory=dict)  # by letter, where the benchmark's answers are no letters


@dataclass(frozen=True)
class Marking:
    """Asks the judge to mark an open answer against the reference, for all of its points or none."""

    question: str
    references: Sequence[str]


def reading_details(reading: Reading | None, status: Status, is_undecided: bool = True) -> dict[str, Any]:
    """Return the details of a verdict that say how the reply was read. A reading without an answer is a hedge."""
    if reading and status == "ok":
        return {EXTRACTOR: reading.extractor} | ({"answer_span": list(reading.span)} if reading.span else {})
    if reading and status == "unparsed":
        return {NO_CHOICE: True}
    return {UNDECIDED: True} if status == "unparsed" and is_undecided else {}


def is_unread(verdict: Verdict) -> bool:
    """Return whether a judge might find an answer in the reply. In a hedge, it could only guess at one."""
    return verdict.status in ("unparsed", "refused") and NO_CHOICE not in verdict.details


def rules_details(verdict: Verdict) -> dict[str, Any]:
    """Return the details in which a row keeps the rules' verdict, when a judge or a person may replace it."""
    return {f"rules_{key}": verdict.details.get(f"rules_{key}", getattr(verdict, key)) for key in _REPLACED}


def by_rules(graded: Sequence[Graded]) -> list[Graded]:
    """Return the rows as they were before a judge or a person saw them."""

    def restored(verdict: Verdict) -> Verdict:
        return dataclasses.replace(verdict, **dict(zip(_REPLACED, rules_details(verdict).values(), strict=True)))

    return [Graded(row.item, row.label, restored(row.verdict)) for row in graded]
