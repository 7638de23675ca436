"""Which stage matters: the captioner's, the reasoner's and their interaction's shares of a grid's variance."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from seethink.analysis.factors import Factors
from seethink.stats.intervals import in_percent
from seethink.stats.paired import LEVEL
from seethink.stats.variance import TwoWay, largest_connected

TERMS = ("captioner", "reasoner", "interaction")


@dataclass(frozen=True)
class Choice:
    """The best captioner or reasoner, and the points that it adds to the mean of the others."""

    name: str
    gain: float
    ci_low: float
    ci_high: float


@dataclass
class Variance:
    """Shares in percent, or None where the grid cannot give them."""

    captioner: float | None = None
    reasoner: float | None = None
    interaction: float | None = None
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    p_values: dict[str, float] = field(default_factory=dict)
    leader: str | None = None  # the term that is clearly the largest
    best: dict[str, Choice] = field(default_factory=dict)  # by stage, where there is a choice
    captioners: int = 0
    reasoners: int = 0
    missing: list[tuple[str, str]] = field(default_factory=list)  # pairs that were not run
    unlinked: list[str] = field(default_factory=list)  # runs that share no captioner or reasoner with the rest

    @property
    def is_more_than_noise(self) -> bool:
        return any(p_value <= LEVEL for p_value in self.p_values.values())


def stage_shares(factors: Factors) -> Variance:
    """Split the variance of the runs that read captions.

    A blind run is left out, since it would credit the captioner with there being pictures at all.
    """
    candidates = [pairing for pairing in factors.pairings if pairing.reads_captions]
    if not candidates:
        return Variance()
    pairings = [candidates[index] for index in largest_connected([(p.given, p.reasoner) for p in candidates])]
    givens, rows = np.unique([pairing.given for pairing in pairings], return_inverse=True)
    reasoners, columns = np.unique([pairing.reasoner for pairing in pairings], return_inverse=True)
    earned = np.stack([pairing.earned for pairing in pairings])
    model = TwoWay(earned, factors.aggregate.possible, factors.aggregate.clusters, rows, columns)
    present = {(pairing.given, pairing.reasoner) for pairing in pairings}
    variance = Variance(captioners=len(givens), reasoners=len(reasoners))
    variance.missing = [pair for pair in itertools.product(givens.tolist(), reasoners.tolist()) if pair not in present]
    variance.unlinked = [run.name for pairing in candidates if pairing not in pairings for run in pairing.runs]
    for axis, names in enumerate((givens, reasoners)):
        if lead := model.lead(axis):
            variance.best[TERMS[axis]] = Choice(str(names[lead[0]]), *map(factors.aggregate.scaled, lead[1]))
    if model.has_interaction and model.has_variance:
        terms, leader = model.terms()
        variance.captioner, variance.reasoner, variance.interaction = (in_percent(term.share) for term in terms)
        variance.leader = None if leader is None else TERMS[leader]
        for name, term in zip(TERMS, terms, strict=True):
            variance.intervals[name] = in_percent(term.low), in_percent(term.high)
            variance.p_values[name] = term.p_value
    return variance
