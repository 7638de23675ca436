"""The statistics of a diagnosis: one model's results on the same items under several conditions."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from seethink.runs.aggregates import Aggregate
from seethink.runs.results import Result
from seethink.stats.intervals import clustered_interval
from seethink.stats.paired import Difference, Floats, paired_difference

Interval = tuple[float, float]
PictureUse = Literal["uses", "reacts", "ignores", "unclear"]

# To say that a model ignores the pictures, the items must rule out that they move more than this share of its answers,
# and of its points.
_LITTLE = 0.15


@dataclass(frozen=True)
class Loss:
    """How the points between a score and its maximum divide. The three parts add up to `total`.

    With reference descriptions, `seeing` is the score on them minus the score on the pictures, and `thinking` is the
    maximum minus the score on them. With a helper, each is a lower bound. A part that cannot be measured is None.
    """

    n: int
    score: float
    total: float
    unassigned: float
    seeing: float | None = None
    thinking: float | None = None
    seeing_interval: Interval | None = None
    thinking_interval: Interval | None = None
    is_bound: bool = False


def share_right(rows: Sequence[Result]) -> float:
    return math.fsum(row.score or 0 for row in rows) / math.fsum(row.total or 0 for row in rows)


def chance(ids: Sequence[str], rows: Sequence[Result], options: Mapping[str, int]) -> float:
    """Return the share of the points that guessing would earn. `options` counts each single-choice item's options.

    For any other item, the guess is one of the run's own answers to the other items of its type.
    """
    habits = defaultdict[str | None, Counter[str]](Counter)
    for row in rows:
        habits[row.groups.get("type")].update([] if row.answer is None else [row.answer.casefold()])
    sizes = {kind: answers.total() for kind, answers in habits.items()}

    def guessed(item_id: str, row: Result) -> float:
        if item_id in options:
            return 1 / options[item_id]
        kind, label = row.groups.get("type"), str(row.label).casefold()
        is_own = row.answer is not None and row.answer.casefold() == label
        return (habits[kind][label] - is_own) / max(1, sizes[kind] - (row.answer is not None))

    return float(np.average([*map(guessed, ids, rows)], weights=[row.total or 0 for row in rows]))


def beats_chance(ids: Sequence[str], rows: Sequence[Result], options: Mapping[str, int]) -> bool:
    """Return whether the whole interval of the rows' share of the points lies above `chance`."""
    scores, totals = [row.score or 0 for row in rows], [row.total or 0 for row in rows]
    return clustered_interval(scores, totals, [row.cluster for row in rows])[0] > chance(ids, rows, options)


class Trials:
    """The results of each condition on one list of items, in the order of `ids`.

    Only the conditions that cover all of the items are kept.
    """

    def __init__(
        self, results: Mapping[str, Mapping[str, Result]], ids: Sequence[str], options: Mapping[str, int]
    ) -> None:
        self._all, self._options, self.ids = results, options, list(ids)
        self.rows = {name: [rows[i] for i in ids] for name, rows in results.items() if rows.keys() >= set(ids)}
        self.aggregate = Aggregate(self.rows["pictures"])
        self.points = {name: self.aggregate.points(rows) for name, rows in self.rows.items()}

    def on(self, ids: Sequence[str]) -> "Trials":
        """Return the same conditions on some of the items."""
        return Trials(self._all, ids, self._options)

    def score(self, condition: str) -> float:
        return self.aggregate.score(self.points[condition])

    def gain(self, condition: str, over: str = "pictures") -> Difference:
        """Return one condition's score minus another's, with its paired interval."""
        return self.aggregate.difference(self.points[over], self.points[condition])

    def beats_chance(self, condition: str) -> bool:
        return beats_chance(self.ids, self.rows[condition], self._options)

    def is_informative(self, condition: str) -> bool:
        """Return whether the condition beats both no pictures and guessing.

        Beating no pictures is not enough, since a model that declines without them and guesses with them does that.
        """
        return condition in self.rows and self.gain(condition, "absent").low > 0 and self.beats_chance(condition)

    def changed(self, condition: str) -> Floats:
        """Return 1 for each item whose answer differs from the one given with the pictures, and 0 for the others."""
        pairs = zip(self.rows["pictures"], self.rows[condition], strict=True)
        return np.array([one.answer != other.answer for one, other in pairs], dtype=float)

    def won(self, condition: str, over: str = "pictures") -> list[str]:
        """Return the items that earn more under the one condition than under the other."""
        rows = zip(self.ids, self.rows[condition], self.rows[over], strict=True)
        return [item_id for item_id, one, other in rows if one.points_lost < other.points_lost]

    def missed(self, condition: str) -> list[str]:
        return [item_id for item_id, row in zip(self.ids, self.rows[condition], strict=True) if row.points_lost > 0]

    def picture_use(self) -> PictureUse:
        """Return what another item's pictures do: lower the score, only change the answers, or nothing."""
        gain = self.gain("mismatched")
        if gain.high < 0:
            return "uses"
        changes = (self.changed("padded"), self.changed("mismatched"))
        beyond_flips = paired_difference(*changes, np.ones(len(self.ids)), self.aggregate.clusters)
        if beyond_flips.low > 0:
            return "reacts"
        # The flips of a model that any change upsets would hide the changes that the pictures cause.
        return (
            "ignores" if beyond_flips.high <= _LITTLE and gain.low >= -_LITTLE * self.aggregate.maximum else "unclear"
        )

    def unassigned(self) -> Loss:
        score = self.score("pictures")
        total = round(self.aggregate.maximum - score, 6)
        return Loss(len(self.ids), score, total, unassigned=total)

    def loss(self) -> Loss:
        """Split the loss by the reference descriptions if there are any, and otherwise bound its parts by a helper."""
        if "reference" not in self.rows:
            return self._bounds()
        if not self.is_informative("reference"):
            return self.unassigned()
        seeing, most = self.gain("reference"), self.aggregate.maximum
        described = self.aggregate.figures(self.points["reference"])
        return replace(
            self.unassigned(),
            unassigned=0,
            seeing=seeing.estimate,
            seeing_interval=(seeing.low, seeing.high),
            thinking=round(most - described["score"], 6),
            thinking_interval=(round(most - described["ci_high"], 6), round(most - described["ci_low"], 6)),
        )

    def _bound(self, condition: str, most: float) -> tuple[float | None, Interval | None]:
        if not self.is_informative(condition):
            return None, None
        gain = self.gain(condition)
        estimate, low, high = (min(max(value, 0.0), most) for value in (gain.estimate, gain.low, gain.high))
        return estimate, (low, high)

    def _bounds(self) -> Loss:
        """Return what the helper wins back by describing, and by answering. Perfection would win back no less."""
        loss = self.unassigned()
        seeing, seeing_interval = self._bound("helper_describes", loss.total)
        # An item that either kind of help solves counts once.
        thinking, thinking_interval = self._bound("helper_answers", loss.total - (seeing or 0))
        rest, is_bound = round(loss.total - (seeing or 0) - (thinking or 0), 6), (seeing, thinking) != (None, None)
        return Loss(
            loss.n, loss.score, loss.total, rest, seeing, thinking, seeing_interval, thinking_interval, is_bound
        )
