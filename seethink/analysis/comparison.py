"""Two runs on the items that they share."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.analysis.grid_formats import aligned, printable
from seethink.analysis.questions import different_questions
from seethink.core.errors import UserError, first_few
from seethink.core.keys import flattened
from seethink.runs.folder import Run
from seethink.runs.results import Result
from seethink.runs.summary import warning_lines
from seethink.stats.intervals import percent
from seethink.stats.paired import Test, paired_difference

TEST_NAMES = {"exact_mcnemar": "exact McNemar test", "clustered_bootstrap": "clustered bootstrap"}
_ROUNDING = 1e-9
_LONGEST = 60


def require_one_benchmark(named_runs: Sequence[tuple[str, Run]]) -> None:
    (name, first), *others = named_runs
    for other_name, other in others:
        if other.benchmark != first.benchmark:
            raise UserError(
                f"{name} is a run of {first.benchmark} and {other_name} one of {other.benchmark}. "
                "Give runs of one benchmark."
            )


def shared_ids(named_results: Sequence[tuple[str, Mapping[str, Result]]]) -> list[str]:
    """The items that all of them have, which they must label alike."""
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
                f"{name} and {other_name} have different labels for {len(odd):,} items ({first_few(odd)}). "
                "Score both against the same release of the dataset."
            )
    return ids


def _config_differences(first: Run, second: Run) -> dict[str, dict[str, Any]]:
    before, after = ({key: value for key, value in flattened(run.config) if value != {}} for run in (first, second))
    keys = [key for key in before | after if key not in ("name", "experiment_id") and before.get(key) != after.get(key)]
    return {key: {"first": before.get(key), "second": after.get(key)} for key in keys}


@dataclass(frozen=True)
class Side:
    run: str  # as it was referred to
    name: str
    supervised: bool
    score: float | None  # on the shared items
    left_out: int
    warnings: dict[str, str]


@dataclass(frozen=True)
class Comparison:
    """Scores are in percent. The difference is second minus first, in points."""

    n: int
    difference: float | None
    ci_low: float | None
    ci_high: float | None
    p_value: float
    test: Test
    first: Side
    second: Side
    gained: list[str]
    lost: list[str]
    config: dict[str, dict[str, Any]]
    warnings: list[str]

    def __str__(self) -> str:
        lines = aligned(
            [
                [place, f"{side.score:.1f}%", printable(side.run) + " (supervised)" * side.supervised]
                for place, side in (("first", self.first), ("second", self.second))
            ]
        )
        lines.append(
            f"second minus first: {self.difference:+.1f} points (95% interval {self.ci_low:+.1f} to "
            f"{self.ci_high:+.1f}) on {self.n:,} items; p = {self.p_value:.3g}, {TEST_NAMES[self.test]}"
        )
        for change, ids in (("gained", self.gained), ("lost", self.lost)):
            lines.append(f"{change} {len(ids):,} items" + (f": {printable(first_few(ids))}" if ids else ""))
        settings = [
            [f"  {printable(key)}", _short(values["first"]), "->", _short(values["second"])]
            for key, values in self.config.items()
        ]
        lines += ["config differences:", *aligned(settings)] if settings else ["the configs are the same"]
        return "\n".join(lines)


def _short(value: Any) -> str:
    text = printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}...{text[-_LONGEST // 2 :]}"


def compare(first: Run, second: Run, references: tuple[str, str] | None = None) -> Comparison:
    references = references or (first.name, second.name)
    named = list(zip(references, (first, second), strict=True))
    require_one_benchmark(named)
    for reference, run in named:
        if not run.is_scored:
            raise UserError(f"{reference} has no score, since its dataset has no answers. Give a scored run.")
    ids = shared_ids([(reference, run.results) for reference, run in named])
    before, after = ([run.results[item_id].score or 0 for item_id in ids] for run in (first, second))
    totals = [first.results[item_id].total or 0 for item_id in ids]
    if not any(totals):
        raise UserError(f"the items that {' and '.join(references)} share carry no points. Give other runs.")
    clusters = [first.results[item_id].cluster or second.results[item_id].cluster for item_id in ids]
    difference = paired_difference(before, after, totals, clusters)
    changes = {item_id: new - old for item_id, old, new in zip(ids, before, after, strict=True)}
    first_side, second_side = (
        Side(
            reference,
            run.name,
            run.is_supervised,
            percent(math.fsum(scores), math.fsum(totals)),
            len(run.results) - len(ids),
            run.warnings,
        )
        for (reference, run), scores in zip(named, (before, after), strict=True)
    )
    warnings = different_questions(named)
    if first_side.left_out or second_side.left_out:
        warnings.append(
            f"the item sets differ, so only the {len(ids):,} shared items count: {first_side.left_out:,} of the "
            f"first run's and {second_side.left_out:,} of the second's are left out"
        )
    warnings += [line for reference, run in dict(named).items() for line in warning_lines(run.warnings, reference)]
    return Comparison(
        n=len(ids),
        difference=percent(difference.estimate, 1),
        ci_low=percent(difference.low, 1),
        ci_high=percent(difference.high, 1),
        p_value=difference.p_value,
        test=difference.test,
        first=first_side,
        second=second_side,
        gained=[item_id for item_id, change in changes.items() if change > _ROUNDING],
        lost=[item_id for item_id, change in changes.items() if change < -_ROUNDING],
        config=_config_differences(first, second),
        warnings=warnings,
    )
