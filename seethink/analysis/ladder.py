"""One reasoner with more and more of the pictures: none, captions, reference captions, the pictures themselves."""

import dataclasses
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from seethink.analysis.factors import STEPS, Factors, Kind, Pairing
from seethink.runs.folder import Run

# For a missing step and one of the ladder's runs: the command that adds the step, and what it needs.
Advice = Callable[[Kind, Run], tuple[str, str | None]]


@dataclass(frozen=True)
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
    command: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Ladder:
    reasoner: str
    steps: list[Step]

    @property
    def climbed(self) -> list[Step]:
        return [step for step in self.steps if step.runs]

    def with_advice(self, advice: Advice, factors: Factors) -> "Ladder":
        run = next(pairing for pairing in factors.pairings if pairing.reasoner == self.reasoner).runs[0]
        missing = {step.name: advice(step.name, run) for step in self.steps if not step.runs}
        advised = {name: Step(name, command=command, note=note) for name, (command, note) in missing.items()}
        return Ladder(self.reasoner, [advised.get(step.name, step) for step in self.steps])


def _step(candidates: list[Pairing], factors: Factors) -> Step:
    best = candidates[0]
    score, low, high = factors.aggregate.figures(best.earned).values()
    return Step(best.kind, best.given, [run.name for run in best.runs], len(candidates), score, low, high)


def ladders(factors: Factors) -> list[Ladder]:
    """Return a ladder for each reasoner: first those with the most steps, then with the most runs, then the best."""
    pairings = [pairing for pairing in factors.pairings if pairing.kind in STEPS and not pairing.is_predictor]
    by_reasoner: dict[str, dict[Kind, list[Pairing]]] = {}
    for pairing in pairings:
        by_reasoner.setdefault(pairing.reasoner, {}).setdefault(pairing.kind, []).append(pairing)
    rungs = {
        reasoner: [pairings.index(by_kind[kind][0]) for kind in STEPS if kind in by_kind]
        for reasoner, by_kind in by_reasoner.items()
    }
    pairs = [pair for indices in rungs.values() for pair in itertools.pairwise(indices)]
    earned = [pairing.earned for pairing in pairings]
    differences = factors.aggregate.differences(earned, pairs) if pairs else {}
    gains = {pairings[upper]: difference for (_, upper), difference in differences.items()}
    found = []
    for reasoner, by_kind in by_reasoner.items():
        steps = []
        for kind in STEPS:
            if kind not in by_kind:
                steps.append(Step(kind))
                continue
            steps.append(_step(by_kind[kind], factors))
            if gain := gains.get(by_kind[kind][0]):
                steps[-1] = dataclasses.replace(
                    steps[-1], gain=gain.estimate, gain_low=gain.low, gain_high=gain.high, p_value=gain.p_value
                )
        found.append(Ladder(reasoner, steps))
    return sorted(found, key=lambda ladder: (-len(ladder.climbed), -sum(step.best_of for step in ladder.steps)))
