"""Aggregates: how the scores of a run's rows make its one score.

Each aggregate turns the rows into points earned and points possible whose ratio is the score. So the same intervals
and paired tests serve all of them.

A row that is not part of a plain mean says how it counts, under the key `aggregate`:

- `name`: one of `AGGREGATES`;
- `category`: for `mean_of_groups` and `mme`, the category that the row belongs to;
- `groups`: for each way of grouping the rows, the key and the size of the row's group;
- `positive`: for `f1`, the answer that counts as positive.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seethink.runs.results import Result
from seethink.stats.best import ties_with_best
from seethink.stats.intervals import clustered_interval
from seethink.stats.paired import Difference, Floats, pairwise_differences

MEAN = "mean"
# Each aggregate's name, with the words that a methods paragraph uses for it.
AGGREGATES = {
    MEAN: "the share of the points",
    "mean_of_groups": "the unweighted mean of the categories' scores",
    "all_in_group": "the share of groups in which every question is right",
    "circular": "the circular score, the share of questions that are right in every order of their options",
    "rows_and_groups": "the mean of the share of right answers and the shares of groups that are wholly right",
    "mme": "the sum over categories of the accuracy and the share of pictures with both questions right",
    "f1": "the F1 of the positive answer",
}
_WITHOUT_ROWS = ("all_in_group", "circular")
_FEWEST_IN_A_STRATUM = 30  # rows
_MME_CATEGORY = 200  # points: 100 for its questions and 100 for its pictures


def stated_name(result: Result) -> str:
    """Return the name of the aggregate that the row was scored for."""
    return str(result.aggregate["name"]) if result.aggregate else MEAN


def is_positive(label: str | None, positive: str) -> bool:
    return str(label).strip().rstrip(".").casefold() == positive.casefold()


class Aggregate:
    """The scoring of one list of items, which can be applied to any run's rows on those items, in the same order.

    If the items hold only a part of some group, that group would be right too easily. The aggregate is then the plain
    mean, and `splits_groups` is true.
    """

    def __init__(self, results: Iterable[Result]) -> None:
        rows = list(results)
        self.clusters = [row.cluster for row in rows]
        self._totals = np.array([row.total or 0 for row in rows], dtype=float)
        roles = [row.aggregate or {} for row in rows]
        self._categories = [role.get("category") for role in roles]
        members = defaultdict(list)
        for index, role in enumerate(roles):
            for grouping, (key, size) in enumerate(role.get("groups", ())):
                members[grouping, key, size].append(index)
        self.splits_groups = any(len(indices) != size for (_, _, size), indices in members.items())
        self.name = MEAN if self.splits_groups or not rows else stated_name(rows[0])
        self.maximum = 100.0  # the score of a run that is always right
        self.possible: Floats = self._totals  # by row
        if self.name == "f1":
            self._positive = np.array([is_positive(row.label, roles[0]["positive"]) for row in rows])
        elif self.name != MEAN:
            self._weigh(self._categories, members)

    def _weigh(self, categories: Sequence[str | None], members: dict[tuple[int, str, int], list[int]]) -> None:
        """Give each category the same weight, and share it equally among its rows and each of its groupings."""
        units = [] if self.name in _WITHOUT_ROWS else [(-1, [index]) for index in range(len(categories))]
        units += [(grouping, indices) for (grouping, _, _), indices in members.items()]
        terms = [(grouping, categories[indices[0]]) for grouping, indices in units]
        sizes = Counter(terms)
        self._weights = np.array([len(units) / (len(sizes) * sizes[term]) for term in terms])
        self._members = np.concatenate([indices for _, indices in units])
        self._starts = np.cumsum([0, *(len(indices) for _, indices in units[:-1])])
        self.possible = self._on_first_rows(self._weights)
        if self.name == "mme":
            self.maximum = float(_MME_CATEGORY * len(set(categories)))

    def _on_first_rows(self, points: Floats) -> Floats:
        """Put each group's points on its first row. The rows of a group share a cluster, so any row would do."""
        return np.bincount(self._members[self._starts], points, len(self._totals)).astype(float)

    def points(self, results: Iterable[Result]) -> Floats:
        """Return what a run earns of `possible`, by row. The mean of several runs' points gives their mean score."""
        rows = list(results)
        return self.points_of([row.score or 0 for row in rows], [row.status == "ok" for row in rows])

    def points_of(self, scores: ArrayLike, answered: ArrayLike = True) -> Floats:
        """Return `points` from the rows' scores. `answered` says which rows have an answer, which only F1 uses."""
        return self.points_of_repeats(np.asarray(scores, dtype=float)[None], np.ones(1), answered)

    def points_of_repeats(self, scores: Floats, weights: Floats, answered: ArrayLike = True) -> Floats:
        """Return `points` for scores by repeat and row. `weights` apply to a question's repeats from the worst up."""
        if self.name == MEAN:
            return np.asarray(weights @ np.sort(scores, axis=0))
        shares = np.divide(scores, self._totals, np.zeros_like(scores), where=self._totals > 0)
        if self.name == "f1":
            return self._f1_points(weights @ np.sort(shares, axis=0), answered) * self.possible
        by_group = np.minimum.reduceat(shares[:, self._members], self._starts, axis=1)
        return self._on_first_rows(self._weights * (weights @ np.sort(by_group, axis=0)))

    def _f1_points(self, shares: Floats, answered: ArrayLike) -> Floats:
        """Return F1 plus each row's influence on it (the delta method), so that the rows' mean is F1."""
        numerator = 2 * shares * self._positive
        denominator = np.where(self._positive, 1 + shares, (1 - shares) * np.asarray(answered, dtype=float))
        if not denominator.any():
            return np.zeros_like(shares)
        f1 = numerator.sum() / denominator.sum()
        return np.asarray(f1 + (numerator - f1 * denominator) / denominator.mean())

    @property
    def scale(self) -> str:
        """Words for the score and its scale, to open a table's legend."""
        kind = "Score" if self.name == MEAN else f"Score ({self.name.replace('_', ' ')})"
        return f"{kind} in percent" if self.maximum == 100 else f"{kind} out of {self.maximum:g}"

    def scaled(self, share: float) -> float:
        """Return a share on the score's scale, rounded so that a platform's last bits never show."""
        return round(self.maximum * float(share), 6)

    def score(self, points: Floats) -> float:
        return self.scaled(math.fsum(points) / math.fsum(self.possible))

    def _stratified(self, points: Floats) -> Floats:
        """Return points with the same sum, but without the differences between categories.

        Each category's weight is fixed, so those differences are no part of the score's sampling error. A small
        category is left as it is, since its own spread is too uncertain.
        """
        sizes = Counter(category for category in self._categories if category is not None)
        large = [category for category, size in sizes.items() if size >= _FEWEST_IN_A_STRATUM]
        if self.name == MEAN or not large:
            return points
        categories, adjusted = np.array(self._categories), points.copy()
        among_large = np.isin(categories, large)
        share = points[among_large].sum() / self.possible[among_large].sum()
        if share in (0, 1):
            return points
        for category in large:
            own = categories == category
            adjusted[own] += (share - points[own].sum() / self.possible[own].sum()) * self.possible[own]
        return adjusted

    def figures(self, points: Floats) -> dict[str, Any]:
        """Return `score` with its 95% interval, `ci_low` to `ci_high`."""
        low, high = clustered_interval(self._stratified(points), self.possible, self.clusters)
        return {"score": self.score(points), "ci_low": self.scaled(low), "ci_high": self.scaled(high)}

    def differences(
        self, points: Sequence[Floats], pairs: Iterable[tuple[int, int]] | None = None
    ) -> dict[tuple[int, int], Difference]:
        """Return second minus first, in points of the score, for these pairs of runs or for all."""
        in_shares = pairwise_differences(np.stack(points), self.possible, self.clusters, pairs)
        return {pair: self._in_points(found) for pair, found in in_shares.items()}

    def _in_points(self, found: Difference) -> Difference:
        estimate, low, high = map(self.scaled, (found.estimate, found.low, found.high))
        return Difference(estimate, low, high, found.p_value, found.test)

    def difference(self, first: Floats, second: Floats) -> Difference:
        return self.differences([first, second])[0, 1]

    def ties_with_best(self, points: Sequence[Floats]) -> list[bool]:
        """Return, for each run, whether it cannot be told from the best. That holds for the best too."""
        return ties_with_best(np.stack(points), self.possible, self.clusters)


def score_text(score: float, maximum: float | None = None) -> str:
    """Return a score with its scale, as in `67.7%` or `1864.4 of 2800`."""
    return f"{score:.1f}%" if maximum in (None, 100) else f"{score:.1f} of {maximum:g}"
