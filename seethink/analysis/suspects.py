"""Items that may be at fault themselves: those solved without their pictures, and those whose label looks wrong."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from seethink.analysis.factors import Factors, Pairing
from seethink.analysis.losses import beats_chance, chance, share_right
from seethink.runs.results import Result
from seethink.stats.paired import LEVEL

_MOST_STRONG_RUNS = 10
_FEWEST_STRONG_RUNS = 3


@dataclass(frozen=True)
class ItemList:
    ids: list[str] = field(default_factory=list)
    chance: float = 0  # how many items chance alone would put here


@dataclass(frozen=True)
class Suspects(ItemList):
    runs: int = 0  # how many settings the list rests on; 0 where the runs cannot tell
    may_be_chance: bool = True


def option_counts(items: Iterable[Mapping[str, Any]]) -> dict[str, int]:
    """Return the number of options of each single-choice item that lists them, from the rows of items.jsonl."""
    single = (item for item in items if item["groups"].get("type") == "SA")
    return {item["id"]: count for item in single if (count := sum(map(bool, item["details"].get("options") or ())))}


def _options(factors: Factors) -> dict[str, int]:
    run = factors.pairings[0].runs[0]
    return option_counts(run.items() if (run.folder / "items.jsonl").is_file() else ())


def solved_blind(factors: Factors) -> Suspects:
    """Return the items that the best run without pictures solves."""
    best = next((own for own in factors.pairings if own.kind == "blind" and not own.is_predictor), None)
    if best is None:
        return Suspects()
    rows, options = factors.results(best.runs[0]), _options(factors)
    ids = [item_id for item_id, row in zip(factors.ids, rows, strict=True) if not row.points_lost]
    guessed = round(chance(factors.ids, rows, options) * len(rows), 1)
    return Suspects(ids, guessed, 1, not beats_chance(factors.ids, rows, options))


def _meant(row: Result) -> str | None:
    """Return the row's answer, or the label if the answer earns most of the points, however it is spelt."""
    return row.label if row.points_lost < (row.score or 0) else row.answer


def _same_mistakes_by_chance(by_item: Sequence[Sequence[Result]]) -> float:
    """Return on how many items all runs would give one wrong answer, if each erred by itself at its own rate."""
    by_run, count = list(zip(*by_item, strict=True)), len(by_item)
    habits = [Counter(map(_meant, rows)) for rows in by_run]
    all_wrong = math.prod(sum(_meant(row) != row.label for row in rows) / count for rows in by_run)
    together = {answer: math.prod(own[answer] / count for own in habits) for answer in habits[0] if answer is not None}
    any_together, alike = math.fsum(together.values()), 0.0
    for label in (row.label for row in by_run[0]):
        if other_answers := math.prod(1 - own[label] / count for own in habits):
            alike += (any_together - together.get(label or "", 0)) / other_answers
    return all_wrong * alike


def _strongest(factors: Factors, options: Mapping[str, int]) -> list[Pairing]:
    """Return the settings that beat guessing by at least half as much as the best one does."""
    results = {pairing: factors.results(pairing.runs[0]) for pairing in factors.pairings if pairing.kind != "blind"}
    margins = {
        pairing: share_right(rows) - chance(factors.ids, rows, options)
        for pairing, rows in results.items()
        if beats_chance(factors.ids, rows, options)
    }
    return [pairing for pairing, margin in margins.items() if margin >= max(margins.values()) / 2][:_MOST_STRONG_RUNS]


def suspect_labels(factors: Factors) -> Suspects:
    """Return the items on which the strongest runs all give the same wrong answer."""
    from scipy.special import pdtrc

    options = _options(factors) if factors.pairings else {}
    strong = _strongest(factors, options)
    # One reasoner's quirk, or one bad caption, would also make its runs agree.
    has_one_captioner = len({pairing.given for pairing in strong}) == 1 and strong[0].reads_captions
    if len(strong) < _FEWEST_STRONG_RUNS or len({pairing.reasoner for pairing in strong}) < 2 or has_one_captioner:
        return Suspects()
    ids, alike_in_form = [], defaultdict(list)
    for item_id in factors.ids:
        rows = [pairing.runs[0].results[item_id] for pairing in strong]
        alike_in_form[rows[0].groups.get("type"), options.get(item_id)].append(rows)
        answers = {_meant(run.results[item_id]) for pairing in strong for run in pairing.runs}
        if len(answers) == 1 and answers.isdisjoint((None, rows[0].label)):
            ids.append(item_id)
    expected = sum(map(_same_mistakes_by_chance, alike_in_form.values()))
    return Suspects(ids, round(expected, 1), len(strong), not ids or bool(pdtrc(len(ids) - 1, expected) > LEVEL))
