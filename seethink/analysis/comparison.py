"""The paired comparison of two runs on the items that they share."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.analysis.display import Block, Shown, Table, counted
from seethink.analysis.questions import different_questions
from seethink.core.errors import UserError, first_few
from seethink.core.keys import flattened
from seethink.runs.aggregates import Aggregate, score_text, stated_name
from seethink.runs.folder import Run
from seethink.runs.results import Result
from seethink.runs.summary import warning_lines
from seethink.stats.paired import Test

TEST_NAMES = {"exact_mcnemar": "exact McNemar test", "clustered_bootstrap": "clustered bootstrap"}
_ROUNDING = 1e-9
_LONGEST = 60
_NAMES = ("name", "experiment_id", "earlier_id")


def require_one_benchmark(named_runs: Sequence[tuple[str, Run]]) -> None:
    """Raise unless all the runs are of one benchmark."""
    (name, first), *others = named_runs
    for other_name, other in others:
        if other.benchmark != first.benchmark:
            raise UserError(
                f"{name} is a run of {first.benchmark} and {other_name} one of {other.benchmark}. "
                "Give runs of one benchmark."
            )


def shared_ids(named_results: Sequence[tuple[str, Mapping[str, Result]]]) -> list[str]:
    """Return the ids of the items that all the runs have. The runs must label them alike and count them alike."""
    (name, first), *others = named_results
    ids = sorted(first)
    for position, (other_name, other) in enumerate(others):
        ids = [item_id for item_id in ids if item_id in other]
        if not ids:
            earlier = "the runs before it" if position else name
            raise UserError(f"{other_name} shares no item with {earlier}. Give runs on the same subset.")
    for other_name, other in others:
        if odd := [i for i in ids if (first[i].label, first[i].total) != (other[i].label, other[i].total)]:
            raise UserError(
                f"{name} and {other_name} have different labels for {counted(len(odd), 'item')} ({first_few(odd)}). "
                "Score both against the same release of the dataset."
            )
        if odd := [i for i in ids if first[i].aggregate != other[i].aggregate]:
            raise UserError(
                f"{name} and {other_name} make their scores in different ways ({stated_name(first[odd[0]])} and "
                f"{stated_name(other[odd[0]])}, or other groups). Score both with the same dataset.aggregate."
            )
    return ids


def shared_aggregate(runs: Sequence[Run], ids: Sequence[str]) -> Aggregate:
    """Return the aggregate of items that the runs share. A run without pictures may not know an item's cluster."""
    first, *others = (run.results for run in runs)
    results = [first[item_id] for item_id in ids]
    for other in others:
        results = [
            dataclasses.replace(result, cluster=other[i].cluster) if other[i].cluster and not result.cluster else result
            for i, result in zip(ids, results, strict=True)
        ]
    return Aggregate(results)


def _config_differences(first: Run, second: Run) -> dict[str, dict[str, Any]]:
    before, after = ({key: value for key, value in flattened(run.config) if value != {}} for run in (first, second))
    keys = [key for key in before | after if key not in _NAMES and not key.endswith(".limit_is_default")]
    return {
        key: {"first": before.get(key), "second": after.get(key)} for key in keys if before.get(key) != after.get(key)
    }


@dataclass(frozen=True)
class Side:
    """One of the two runs of a comparison."""

    run: str  # as it was referred to
    name: str
    supervised: bool
    score: float  # on the shared items
    left_out: int
    warnings: dict[str, str]


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """Two runs on their shared items. The difference is second minus first, in points of the score."""

    n: int
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    test: Test
    first: Side
    second: Side
    gained: list[str]
    lost: list[str]
    config: dict[str, dict[str, Any]]
    warnings: list[str]
    aggregate: str  # how the rows make the scores
    maximum: float  # 100, unless the scores are not in percent

    def _records(self) -> list[dict[str, Any]]:
        scores = {"first": self.first.score, "second": self.second.score}
        figures = {name: getattr(self, name) for name in ("difference", "ci_low", "ci_high", "p_value", "n")}
        return [scores | figures | {"gained": len(self.gained), "lost": len(self.lost)}]

    def _blocks(self) -> list[Block]:
        sides = [
            [place, score_text(side.score, self.maximum), side.run + (" (supervised)" if side.supervised else "")]
            for place, side in (("first", self.first), ("second", self.second))
        ]
        difference = (
            f"second minus first: {self.difference:+.1f} points (95% interval {self.ci_low:+.1f} to "
            f"{self.ci_high:+.1f}) on {counted(self.n, 'item')}; p = {self.p_value:.3g}, {TEST_NAMES[self.test]}"
        )
        changes = [
            f"{change} {counted(len(ids), 'item')}" + (f": {first_few(ids)}" if ids else "")
            for change, ids in (("gained", self.gained), ("lost", self.lost))
        ]
        settings = [["", key, _short(own["first"]), "->", _short(own["second"])] for key, own in self.config.items()]
        config = Table("config differences:" if settings else "the configs are the same", settings, has_heading=False)
        return [[Table("", sides, has_heading=False), difference, *changes, config]]


def _short(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}...{text[-_LONGEST // 2 :]}"


def compare(first: Run, second: Run, references: tuple[str, str] | None = None) -> Comparison:
    """Test second minus first. `references` are the runs' names as the user gave them."""
    references = references or (first.name, second.name)
    named = list(zip(references, (first, second), strict=True))
    require_one_benchmark(named)
    for reference, run in named:
        if not run.is_scored:
            raise UserError(f"{reference} has no score, since its dataset has no answers. Give a scored run.")
    ids = shared_ids([(reference, run.results) for reference, run in named])
    aggregate = shared_aggregate([first, second], ids)
    if not aggregate.possible.any():
        raise UserError(f"the items that {' and '.join(references)} share carry no points. Give other runs.")
    before, after = ([by_id[item_id] for item_id in ids] for by_id in (first.results, second.results))
    points = aggregate.points(before), aggregate.points(after)
    difference = aggregate.difference(*points)
    changes = {i: (new.score or 0) - (old.score or 0) for i, old, new in zip(ids, before, after, strict=True)}
    first_side, second_side = (
        Side(name, run.name, run.is_supervised, aggregate.score(own), len(run.results) - len(ids), run.warnings)
        for (name, run), own in zip(named, points, strict=True)
    )
    warnings = different_questions(named)
    if first_side.left_out or second_side.left_out:
        warnings.append(
            f"the item sets differ, so only the {len(ids):,} shared items count: {first_side.left_out:,} of the "
            f"first run's and {second_side.left_out:,} of the second's are left out"
        )
    if aggregate.splits_groups:
        warnings.append(
            "the shared items hold only a part of some groups of questions, so both scores are plain means of the "
            f"rows here, not by `{stated_name(first.results[ids[0]])}`"
        )
    warnings += [line for reference, run in dict(named).items() for line in warning_lines(run.warnings, reference)]
    return Comparison(
        n=len(ids),
        difference=difference.estimate,
        ci_low=difference.low,
        ci_high=difference.high,
        p_value=difference.p_value,
        test=difference.test,
        first=first_side,
        second=second_side,
        gained=[item_id for item_id, change in changes.items() if change > _ROUNDING],
        lost=[item_id for item_id, change in changes.items() if change < -_ROUNDING],
        config=_config_differences(first, second),
        warnings=warnings,
        aggregate=aggregate.name,
        maximum=aggregate.maximum,
    )
