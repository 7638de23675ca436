"""What each run cost, and its score against that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.reports.axes import amount_axis, score_axis
from seethink.reports.entries import Entry

_POINT_WIDTH, _POINT_HEIGHT = 2, 4  # in percent of the axes
_ROLES = {"caption": "captioner", "guide": "captioner", "summarise": "summariser", "reason": "reasoner"}
_AXIS_TITLES = {"cost": "cost at the configured prices", "tokens": "tokens"}


@dataclass(frozen=True)
class Cost:
    """What a run's replies took. The totals are for all of them, and the rest for those that it newly computed."""

    entry: Entry
    calls: dict[str, int]  # by stage, stored or new
    total_tokens: int | None  # None where some model does not count them
    total_cost: float | None  # None where some model has no prices
    computed: int
    seconds: float
    tokens: int
    cost: float


def _cost(entry: Entry) -> Cost:
    stages = {stage: used for stage, used in entry.run.usage.items() if used["computed"] + used["cached"]}

    def summed(key: str) -> Any:
        values = [used.get(key) for used in stages.values()]
        return None if None in values else sum(values)

    # A sum that lacks one model's part would pass for the whole run's. An OCR engine or an encoder has no such part.
    models = {stage: used for stage, used in stages.items() if stage in _ROLES or used.get("total_tokens")}
    free = (entry.run.config.get(_ROLES.get(key, key)) or {} for key in models if not models[key].get("total_cost"))
    total_tokens = summed("total_tokens") if all(used.get("total_tokens") for used in models.values()) else None
    total_cost = summed("total_cost") if all(model.get("price_input") is not None for model in free) else None
    calls = {stage: used["computed"] + used["cached"] for stage, used in stages.items()}
    return Cost(entry, calls, total_tokens, total_cost, *map(summed, ("computed", "seconds", "tokens", "cost")))


def costs(entries: Sequence[Entry]) -> list[Cost]:
    """Return the cost of each run that called a model."""
    return [cost for cost in map(_cost, entries) if cost.calls]


class CostPlot:
    """Score against `cost` or `tokens`, for the runs whose amount is wholly known and above zero."""

    def __init__(self, unit: str, amounts: dict[Entry, float], entries: Sequence[Entry]) -> None:
        self.unit = unit
        self.amounts = dict(sorted(amounts.items(), key=lambda pair: (pair[1], pair[0].number)))
        self.left_out = [entry.label for entry in entries if entry not in amounts]
        self.x = amount_axis(amounts.values())
        self.y = score_axis(*([entry.run.metrics[limit] for entry in amounts] for limit in ("ci_low", "ci_high")))
        self.title = _AXIS_TITLES[unit] + (" (log scale)" if self.x.is_logarithmic else "")
        self.frontier: list[Entry] = []  # the runs that score higher than every cheaper one
        for entry in self.amounts:
            if not self.frontier or entry.run.metrics["score"] > self.frontier[-1].run.metrics["score"]:
                self.frontier.append(entry)

    def coinciding(self, entries: Iterable[Entry]) -> list[list[Entry]]:
        """Return these runs in groups, each of runs whose points would hide each other."""
        groups: dict[tuple[float, float], list[Entry]] = {}
        for entry in entries:
            x, y = self.x.place(self.amounts[entry]), self.y.place(entry.run.metrics["score"])
            near = (spot for spot in groups if abs(spot[0] - x) < _POINT_WIDTH and abs(spot[1] - y) < _POINT_HEIGHT)
            groups.setdefault(next(near, (x, y)), []).append(entry)
        return list(groups.values())


def cost_plots(entries: Sequence[Entry]) -> list[CostPlot]:
    """Return the plots by money and by tokens, as far as any run records them."""
    spent = costs([entry for entry in entries if entry.run.is_scored])
    return [
        CostPlot(unit, amounts, entries)
        for unit in _AXIS_TITLES
        if (amounts := {cost.entry: amount for cost in spent if (amount := getattr(cost, f"total_{unit}"))})
    ]
