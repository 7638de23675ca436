"""The part of a row of predictions.jsonl that statistics and warnings use."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Result:
    status: str
    answer: str | None  # None unless the status is `ok`
    label: str | None
    score: float | None
    total: float | None
    cluster: str | None
    groups: dict[str, str]
    probabilities: dict[str, float] | None
    aggregate: Mapping[str, Any] | None = None  # how the row counts, if not in a plain mean; see runs/aggregates.py

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Result":
        answer = row["answer"] if row["status"] == "ok" else None
        marks = (row["label"], row["score"], row["total"])
        optional = (row.get("probabilities"), row.get("aggregate"))
        return cls(row["status"], answer, *marks, row["cluster"], row["groups"], *optional)

    @property
    def points_lost(self) -> float:
        return (self.total or 0) - (self.score or 0)
