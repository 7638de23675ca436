"""How steady a score is: over repeated samples of one experiment, and over wordings and orders of the options."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seethink.analysis.display import Block, Shown, Table, with_interval
from seethink.analysis.grid import item_sets, items_name, labelled_repeats, mean_points
from seethink.analysis.settings import Settings, frozen, separating_keys, setting_labels
from seethink.core.errors import UserError
from seethink.runs.aggregates import Aggregate
from seethink.runs.folder import Run
from seethink.runs.summary import warning_lines
from seethink.stats.paired import LEVEL, Floats, holm
from seethink.stats.repeats import best_of_weights, majority_score

Figures = dict[str, Any]  # score, ci_low and ci_high
ByModel = list[tuple[Settings, dict[str, Floats]]]  # each model's settings, and its points by the name of the variant
# A prompt that asks for reasoning, or decides by probability, differs in further keys and so makes another model.
_WORDING_KEYS = ("prompt.choice", "prompt.wording", "dataset.instruction", "prompt.language", "wording")


@dataclass(frozen=True)
class Repeats:
    """Several samples of one experiment."""

    items: str
    model: str
    runs: list[str]
    k: int
    spread: float  # the standard deviation of the runs' scores
    mean: Figures
    pass_at_k: Figures
    right_in_all_k: Figures
    majority_vote: Figures  # of all the runs


@dataclass(frozen=True)
class Reversal:
    """Two models of which each leads in some variant."""

    models: tuple[str, str]
    variants: tuple[str, str]  # where each of them leads most
    leads: tuple[float, float]
    is_significant: bool  # whether each has a lead that is more than noise, with Holm's correction over the variants


@dataclass(frozen=True)
class Variation:
    """The models' scores under several wordings, or under several orders of the options."""

    items: str
    kind: str  # wordings or option orders
    scores: dict[str, dict[str, Figures]]  # by model and variant
    spreads: dict[str, float]  # by model: the standard deviation over its variants
    reversals: list[Reversal]
    ranking_holds: bool | None  # None unless two models share two variants


def _text(figures: Figures | None) -> str:
    return with_interval(figures["score"], (figures["ci_low"], figures["ci_high"])) if figures else "-"


def _repeats_table(items: str, repeats: Iterator[Repeats]) -> Table:
    rows = [["model", "runs", "k", "mean", "s.d.", "pass@k", "right in all k", "majority vote"]]
    for own in repeats:
        figures = map(_text, (own.pass_at_k, own.right_in_all_k, own.majority_vote))
        rows.append([own.model, str(len(own.runs)), str(own.k), _text(own.mean), f"{own.spread:.1f}", *figures])
    return Table(f"{items}: repeats", rows)


def _variation_block(variation: Variation) -> Iterator[str | Table]:
    variants = list(dict.fromkeys(variant for own in variation.scores.values() for variant in own))
    rows = [["model", *variants, "s.d.", "range"]]
    for model, own in variation.scores.items():
        width = np.ptp([figures["score"] for figures in own.values()])
        rows.append([model, *map(_text, map(own.get, variants)), f"{variation.spreads[model]:.1f}", f"{width:.1f}"])
    yield Table(f"{variation.items}: {variation.kind}", rows)
    if variation.ranking_holds is not None:
        yield (
            "The ranking changes:" if variation.reversals else f"The ranking is the same under these {variation.kind}."
        )
    for reversal in variation.reversals:
        sides = zip(reversal.models, reversal.leads, reversal.variants, strict=True)
        leads = ", and ".join(f"{model} leads by {lead:.1f} under {variant}" for model, lead, variant in sides)
        yield f"- {leads}; {'both leads are more than noise' if reversal.is_significant else 'this may be noise'}."


@dataclass(frozen=True, repr=False)
class Steadiness(Shown):
    """How far some runs' scores move between repeats, wordings and orders of the options.

    `table` has a row for each figure with its interval: each measure of the repeats, and each variant's score.
    """

    repeats: list[Repeats]
    variations: list[Variation]
    warnings: list[str]

    def _records(self) -> list[dict[str, Any]]:
        found = [(own.items, own.kind, *scores) for own in self.variations for scores in own.scores.items()]
        for own in self.repeats:
            measures = {"mean": own.mean, f"pass@{own.k}": own.pass_at_k, f"right in all {own.k}": own.right_in_all_k}
            found.append((own.items, "repeats", own.model, measures | {"majority vote": own.majority_vote}))
        return [
            {"items": items, "over": over, "model": model, "measure": measure} | figures
            for items, over, model, by_measure in found
            for measure, figures in by_measure.items()
        ]

    def _blocks(self) -> list[Block]:
        repeats = [[_repeats_table(*group)] for group in itertools.groupby(self.repeats, lambda own: own.items)]
        return [*repeats, *([*_variation_block(own)] for own in self.variations), ["Brackets hold 95% intervals."]]


def _repeats(items: str, model: str, runs: Sequence[Run], aggregate: Aggregate, k: int | None) -> Repeats:
    if k and k > len(runs):
        raise UserError(
            f"--k is {k}, but {model} has only {len(runs)} repeats on {items}. Run more seeds, or lower it."
        )
    by_item = list(zip(*(run.results.values() for run in runs), strict=True))
    scores = np.array([[result.score or 0 for result in own] for own in by_item], dtype=float)
    answered = np.array([[result.status == "ok" for result in own] for own in by_item])
    voted = [
        majority_score([result.answer for result in own], row)
        for own, row in zip(by_item, scores.tolist(), strict=True)
    ]
    weights = best_of_weights(len(runs), k or len(runs))
    points = (
        mean_points(aggregate, runs),
        *(aggregate.points_of_repeats(scores.T, own, answered.any(axis=1)) for own in (weights, weights[::-1])),
        aggregate.points_of(voted, answered.any(axis=1)),
    )
    spread = round(statistics.stdev(run.metrics["score"] for run in runs), 6)
    return Repeats(items, model, [run.name for run in runs], k or len(runs), spread, *map(aggregate.figures, points))


def _points_by_order(run: Run, aggregate: Aggregate) -> dict[str, Floats]:
    """Return a `prompt.swap` run's points in each order. A question with fewer options goes round its orders again."""
    orders = []
    for row in sorted(run.predictions(), key=lambda row: row["id"]):
        # The other orders are never judged, so the main one counts by the rules too.
        main = {key: row.get(f"rules_{key}", row[key]) for key in ("score", "status")}
        orders.append({"as published": main} | (row.get("other_orders") or {}))
    points = {}
    longest = max(orders, key=len)
    for position, name in enumerate(longest):
        rows = [list(own.values())[position % len(own)] for own in orders]
        points[name] = aggregate.points_of([row["score"] or 0 for row in rows], [row["status"] == "ok" for row in rows])
    return points


def _reversal(
    models: tuple[str, str], points: Mapping[str, Mapping[str, Floats]], aggregate: Aggregate
) -> Reversal | None:
    """Return where each of two models leads, or None if one of them never does."""
    first, second = (points[model] for model in models)
    leads = {name: aggregate.score(first[name]) - aggregate.score(second[name]) for name in first if name in second}
    if not leads or max(leads.values()) <= 0 or min(leads.values()) >= 0:
        return None
    p_values = holm([aggregate.difference(first[name], second[name]).p_value for name in leads])
    directions = {lead > 0 for lead, p_value in zip(leads.values(), p_values, strict=True) if p_value <= LEVEL}
    ahead, behind = max(leads, key=leads.__getitem__), min(leads, key=leads.__getitem__)
    return Reversal(models, (ahead, behind), (round(leads[ahead], 6), round(-leads[behind], 6)), len(directions) == 2)


def _variation(items: str, kind: str, models: ByModel, aggregate: Aggregate) -> Iterator[Variation]:
    """Yield the variation among the models that have several variants, if any has."""
    if not (varied := [(settings, own) for settings, own in models if len(own) > 1]):
        return
    points = dict(zip(setting_labels([settings for settings, _ in varied]), (own for _, own in varied), strict=True))
    scores = {model: {name: aggregate.figures(own[name]) for name in own} for model, own in points.items()}
    plain = {model: [figures["score"] for figures in own.values()] for model, own in scores.items()}
    ranked = sorted(plain, key=lambda model: -statistics.fmean(plain[model]))
    pairs = [(a, b) for a, b in itertools.combinations(ranked, 2) if len(points[a].keys() & points[b].keys()) > 1]
    reversals = [reversal for pair in pairs if (reversal := _reversal(pair, points, aggregate))]
    spreads = {model: round(statistics.stdev(plain[model]), 6) for model in ranked}
    holds = not reversals if pairs else None
    yield Variation(items, kind, {model: scores[model] for model in ranked}, spreads, reversals, holds)


def _by_wording(groups: Sequence[tuple[Settings, list[Run]]], aggregate: Aggregate) -> ByModel:
    """Return each model's points by the name of the wording."""
    models, wordings = {}, defaultdict(list)
    for settings, runs in groups:
        model = {key: value for key, value in settings.items() if key not in _WORDING_KEYS}
        models[frozen(model)] = model
        wordings[frozen(model)].append(({key: settings.get(key) for key in _WORDING_KEYS}, runs))
    keys = separating_keys([[wording for wording, _ in own] for own in wordings.values()])

    def name(wording: Settings) -> str:
        return ", ".join(filter(None, map(wording.get, keys))) or "default"

    return [(models[key], {name(one): mean_points(aggregate, runs) for one, runs in wordings[key]}) for key in models]


def _by_order(groups: Sequence[tuple[Settings, list[Run]]], aggregate: Aggregate) -> ByModel:
    """Return the points of each `prompt.swap` experiment by the order of the options, as the mean of its repeats."""
    models = []
    for settings, runs in groups:
        if each := [_points_by_order(run, aggregate) for run in runs if "swap" in run.metrics]:
            models.append((settings, {name: np.mean([own[name] for own in each], axis=0) for name in each[0]}))
    return models


def measure_steadiness(runs: Sequence[Run], k: int | None = None) -> Steadiness:
    """Return the steadiness of every experiment among these runs that has repeats, wordings or option orders."""
    repeats: list[Repeats] = []
    variations: list[Variation] = []
    for members in item_sets([run for run in runs if run.is_scored]).values():
        aggregate, groups = Aggregate(members[0].results.values()), labelled_repeats(members)
        items = f"{items_name(members)}, n = {len(members[0].results):,}"
        labels = setting_labels([settings for settings, _ in groups])
        repeats += [
            _repeats(items, label, own, aggregate, k)
            for label, (_, own) in zip(labels, groups, strict=True)
            if len(own) > 1
        ]
        variations += _variation(items, "wordings", _by_wording(groups, aggregate), aggregate)
        variations += _variation(items, "option orders", _by_order(groups, aggregate), aggregate)
    if not repeats and not variations:
        raise UserError(
            "these runs have no scored repeats, wordings or option orders. Sweep reasoner.seed=0,1,2 with "
            "reasoner.temperature=0.7, sweep several prompt.wording files, or run with prompt.swap=true."
        )
    warnings = [line for run in runs for line in warning_lines(run.warnings, run.name)]
    return Steadiness(repeats, variations, warnings)
