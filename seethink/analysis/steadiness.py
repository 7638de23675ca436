"""How steady a score is: over repeated samples of one experiment, and over wordings and orders of the options."""

import itertools
import statistics
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from seethink.analysis.grid import item_sets, items_name, labelled_repeats, mean_points
from seethink.analysis.grid_formats import aligned, notebook_html, printable
from seethink.analysis.leaderboard_layout import separating_keys, setting_labels
from seethink.analysis.settings import Settings, frozen
from seethink.core.errors import UserError
from seethink.runs.aggregates import Aggregate
from seethink.runs.folder import Run
from seethink.stats.paired import LEVEL, Floats, holm
from seethink.stats.repeats import best_of_weights, majority_score

if TYPE_CHECKING:
    import pandas as pd

Figures = dict[str, Any]  # score, ci_low and ci_high
_WORDING_KEYS = ("prompt.wording", "dataset.instruction", "prompt.language", "wording")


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


def _interval(figures: Figures | None) -> str:
    return "{score:.1f} [{ci_low:.1f}, {ci_high:.1f}]".format(**figures) if figures else "-"


def _repeat_lines(repeats: Sequence[Repeats]) -> list[str]:
    table = [["model", "runs", "k", "mean", "s.d.", "pass@k", "right in all k", "majority vote"]]
    for own in repeats:
        figures = map(_interval, (own.pass_at_k, own.right_in_all_k, own.majority_vote))
        counts = [str(len(own.runs)), str(own.k)]
        table.append([printable(own.model), *counts, _interval(own.mean), f"{own.spread:.1f}", *figures])
    return [f"{printable(repeats[0].items)}: repeats", *aligned(table)]


def _variation_lines(variation: Variation) -> list[str]:
    variants = list(dict.fromkeys(variant for own in variation.scores.values() for variant in own))
    table = [["model", *variants, "s.d.", "range"]]
    for model, own in variation.scores.items():
        scores = [figures["score"] for figures in own.values()]
        spread = [f"{variation.spreads[model]:.1f}", f"{max(scores) - min(scores):.1f}"]
        table.append([model, *(_interval(own.get(variant)) for variant in variants), *spread])
    verdict = (
        "The ranking changes:" if variation.reversals else f"The ranking is the same under these {variation.kind}."
    )
    lines = [] if variation.ranking_holds is None else [verdict]
    for reversal in variation.reversals:
        sides = zip(reversal.models, reversal.leads, reversal.variants, strict=True)
        leads = ", and ".join(f"{model} leads by {lead:.1f} under {variant}" for model, lead, variant in sides)
        noise = "both leads are more than noise" if reversal.is_significant else "the change may be noise"
        lines.append(f"  {leads}; {noise}.")
    shown = aligned([list(map(printable, line)) for line in table])
    return [printable(f"{variation.items}: {variation.kind}"), *shown, *map(printable, lines)]


@dataclass(frozen=True, repr=False)
class Steadiness:
    """How far some runs' scores move between repeats, wordings and orders of the options."""

    repeats: list[Repeats]
    variations: list[Variation]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each figure, with its interval: each measure of the repeats, and each variant's score."""
        import pandas as pd

        rows = []
        for own in self.repeats:
            measures = {"mean": own.mean, f"pass@{own.k}": own.pass_at_k, f"right in all {own.k}": own.right_in_all_k}
            for measure, figures in (measures | {"majority vote": own.majority_vote}).items():
                rows.append({"items": own.items, "over": "repeats", "model": own.model, "measure": measure} | figures)
        for variation in self.variations:
            for model, by_variant in variation.scores.items():
                place = {"items": variation.items, "over": variation.kind, "model": model}
                rows += [place | {"measure": variant} | figures for variant, figures in by_variant.items()]
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        blocks = [_repeat_lines(list(own)) for _, own in itertools.groupby(self.repeats, lambda own: own.items)]
        blocks += [*map(_variation_lines, self.variations), ["Brackets hold 95% intervals."]]
        return "\n\n".join(map("\n".join, blocks))

    def _repr_html_(self) -> str:
        verdicts = (line for own in self.variations for line in _variation_lines(own)[len(own.scores) + 2 :])
        return notebook_html(self.table, *verdicts)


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
    first, second = (points[model] for model in models)
    leads = {name: aggregate.score(first[name]) - aggregate.score(second[name]) for name in first if name in second}
    if not leads or max(leads.values()) <= 0 or min(leads.values()) >= 0:
        return None
    p_values = holm([aggregate.difference(first[name], second[name]).p_value for name in leads])
    directions = {lead > 0 for lead, p_value in zip(leads.values(), p_values, strict=True) if p_value <= LEVEL}
    ahead, behind = max(leads, key=leads.__getitem__), min(leads, key=leads.__getitem__)
    return Reversal(models, (ahead, behind), (round(leads[ahead], 6), round(-leads[behind], 6)), len(directions) == 2)


def _variation(
    items: str, kind: str, models: Sequence[tuple[Settings, dict[str, Floats]]], aggregate: Aggregate
) -> Iterator[Variation]:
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


def _by_wording(
    groups: Sequence[tuple[Settings, list[Run]]], aggregate: Aggregate
) -> list[tuple[Settings, dict[str, Floats]]]:
    """Return each model's points by the name of the wording."""
    keys = separating_keys([[{key: settings.get(key) for key in _WORDING_KEYS} for settings, _ in groups]])
    models: dict[Hashable, tuple[Settings, dict[str, Floats]]] = {}
    for settings, runs in groups:
        model = {key: value for key, value in settings.items() if key not in _WORDING_KEYS}
        name = ", ".join(filter(None, map(settings.get, keys))) or "default"
        models.setdefault(frozen(model), (model, {}))[1][name] = mean_points(aggregate, runs)
    return list(models.values())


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
        swapped = []
        for settings, own in groups:
            if "swap" in own[0].metrics:
                each = [_points_by_order(run, aggregate) for run in own]
                swapped.append((settings, {name: np.mean([one[name] for one in each], axis=0) for name in each[0]}))
        variations += _variation(items, "option orders", swapped, aggregate)
    if not repeats and not variations:
        raise UserError(
            "these runs have no scored repeats, wordings or option orders. Sweep reasoner.seed=0,1,2 with "
            "reasoner.temperature=0.7, sweep several prompt.wording files, or run with prompt.swap=true."
        )
    return Steadiness(repeats, variations)
