"""One reasoner with more and more of the pictures: none, captions, reference captions, the pictures themselves."""

from collections import defaultdict
from dataclasses import dataclass, field

from seethink.analysis.factors import STEPS, Factors, Kind, Pairing
from seethink.runs.aggregates import Aggregate


@dataclass
class Step:
    """A step of a ladder, in points of the score. A missing step has no figures, and the next step's gain skips it."""

    name: Kind
    given: str | None = None
    runs: list[str] = field(default_factory=list)
    best_of: int = 0  # how many captioners, or other inputs of this kind, the reasoner was run on
    score: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    p_value: float | None = None
    command: str | None = None  # that adds a missing step
    note: str | None = None  # on what that command needs


@dataclass(frozen=True)
class Ladder:
    reasoner: str
    steps: list[Step]

    @property
    def measured(self) -> list[Step]:
        """The steps that have runs."""
        return [step for step in self.steps if step.runs]


def _steps(pairings: list[Pairing], aggregate: Aggregate) -> list[Step]:
    """Return one reasoner's steps from its pairings, which come with the highest score first."""
    steps, below = [], None
    for kind in STEPS:
        candidates = [pairing for pairing in pairings if pairing.kind == kind]
        if not candidates:
            steps.append(Step(kind))
            continue
        best = candidates[0]
        step = Step(
            kind, best.given, [run.name for run in best.runs], len(candidates), **aggregate.figures(best.earned)
        )
        if below:
            gain = aggregate.difference(below.earned, best.earned)
            step.gain, step.gain_low, step.gain_high, step.p_value = gain.estimate, gain.low, gain.high, gain.p_value
        steps.append(step)
        below = best
    return steps


def ladders(factors: Factors) -> list[Ladder]:
    """Return a ladder for each reasoner: first those with the most steps, then with the most runs, then the best."""
    by_reasoner = defaultdict(list)
    for pairing in factors.pairings:
        if pairing.kind in STEPS and not pairing.is_predictor:
            by_reasoner[pairing.reasoner].append(pairing)
    found = [Ladder(reasoner, _steps(own, factors.aggregate)) for reasoner, own in by_reasoner.items()]
    return sorted(found, key=lambda ladder: (-len(ladder.measured), -sum(step.best_of for step in ladder.steps)))
