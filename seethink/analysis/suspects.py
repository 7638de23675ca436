"""Items that may be at fault themselves: those solved without their pictures, and those whose label looks wrong."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from seethink.analysis.factors import Factors, Pairing
from seethink.analysis.losses import beats_chance, chance, share_right
from seethink.stats.paired import LEVEL, cluster_numbers
from seethink.stats.voting import Numbers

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


def _same_mistakes_by_chance(answers: Numbers, labels: Numbers, strata: Numbers) -> float:
    """Return on how many items all runs would give one wrong answer, if each erred by itself at its own rate."""
    size = int(max(answers.max(), labels.max())) + 1
    expected = 0.0
    for stratum in np.unique(strata):
        given, truths = answers[:, strata == stratum], labels[strata == stratum]
        habits = np.stack([np.bincount(row, minlength=size) for row in given]) / len(truths)
        together = habits.prod(axis=0)
        other_answers = (1 - habits[:, truths]).prod(axis=0)
        alike = np.divide(
            together.sum() - together[truths], other_answers, np.zeros(len(truths)), where=other_answers > 0
        )
        expected += float((given != truths).mean(axis=1).prod() * alike.sum())
    return expected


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
    rows = {run.folder: factors.results(run) for pairing in strong for run in pairing.runs}
    first = rows[strong[0].runs[0].folder]
    strata = cluster_numbers(
        [(row.groups.get("type"), options.get(key)) for key, row in zip(factors.ids, first, strict=True)]
    )
    # Answers become numbers, and one that earns most of the points gets the label's number however it is spelt.
    meant = [
        [(row.label,) if row.points_lost < (row.score or 0) else (row.answer,) for row in own] for own in rows.values()
    ]
    labels, *answers = cluster_numbers([*((row.label,) for row in first), *itertools.chain(*meant)]).reshape(
        -1, len(first)
    )
    agree = (np.array(answers) == answers[0]).all(axis=0) & (answers[0] != labels)
    agree &= np.array([row.answer is not None for row in first])
    firsts = np.stack([answers[list(rows).index(pairing.runs[0].folder)] for pairing in strong])
    expected = _same_mistakes_by_chance(firsts, labels, strata)
    may_be_chance = not agree.any() or bool(pdtrc(agree.sum() - 1, expected) > LEVEL)
    return Suspects(list(itertools.compress(factors.ids, agree)), round(expected, 1), len(strong), may_be_chance)
