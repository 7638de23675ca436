"""An explanation's figures with their 95% intervals, as rows of text."""

from dataclasses import dataclass

from seethink.analysis.diagnosis_text import with_interval
from seethink.analysis.explanation_sentences import counted
from seethink.analysis.ladder import Ladder, Step
from seethink.analysis.stage_shares import TERMS, Variance


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[list[str]]  # the heading first


def of_stages(variance: Variance) -> Table | None:
    rows = [["stage", "share of variance", "best", "adds, in points"]]
    for term in TERMS:
        share, best = getattr(variance, term), variance.best.get(term)
        if best or share is not None:
            choice = [best.name, with_interval(best.gain, (best.ci_low, best.ci_high), "+.1f")] if best else ["", ""]
            rows.append([term, with_interval(share, variance.intervals.get(term), ".0f"), *choice])
    size = f"{counted(variance.captioners, 'captioner')} by {counted(variance.reasoners, 'reasoner')}"
    missing = f", with {counted(len(variance.missing), 'cell')} missing" if variance.missing else ""
    return Table(f"Which stage matters: {size}{missing} [95% interval]", rows) if rows[1:] else None


def _given(step: Step) -> str:
    if step.best_of > 1:
        return f"{step.given} (best of {step.best_of})"
    return step.given or "not run"


def of_ladder(ladder: Ladder) -> Table:
    rows = [
        [
            step.name,
            _given(step),
            with_interval(step.score, (step.ci_low, step.ci_high)),
            with_interval(step.gain, (step.gain_low, step.gain_high), "+.1f"),
        ]
        for step in ladder.steps
    ]
    return Table(f"The ladder of {ladder.reasoner}", [["step", "given", "score", "paired gain"], *rows])
