"""An explanation's findings in plain sentences and tables. Each sentence claims only what its interval bears out."""

import itertools
from collections.abc import Iterator

from seethink.analysis.display import Table, counted, listed, with_interval
from seethink.analysis.ladder import Ladder, Step
from seethink.analysis.stage_shares import TERMS, Variance
from seethink.analysis.suspects import Suspects
from seethink.stats.paired import LEVEL

_LEADERS = {
    "captioner": "The captioner matters most",
    "reasoner": "The reasoner matters most",
    "interaction": "The pairing matters most, since reasoners differ in which captions suit them",
    None: "Neither stage clearly matters more",
}


def _why_no_shares(variance: Variance) -> str:
    if not variance.captioners:
        return "none of its runs names a captioner"
    size = f"{counted(variance.captioners, 'captioner')} and {counted(variance.reasoners, 'reasoner')}"
    if min(variance.captioners, variance.reasoners) < 2:
        return f"it has {size}, and needs two of each"
    if len(variance.missing) == (variance.captioners - 1) * (variance.reasoners - 1):
        given, reasoner = variance.missing[0]
        return f"with {size} it needs another cell, such as {reasoner} on {given}"
    return "its scores are all the same, or its items are all of one cluster"


def on_stages(variance: Variance) -> Iterator[str]:
    if variance.captioner is None:
        yield f"The grid is too small to tell which stage matters: {_why_no_shares(variance)}."
    elif not variance.is_more_than_noise:
        yield (
            "The grid is too small to tell which stage matters, if either does: its scores on captions differ no "
            f"more than chance would make them (p = {min(variance.p_values.values()):.2g})."
        )
    else:
        yield (
            f"{_LEADERS[variance.leader]}: the captioner accounts for {variance.captioner:.0f}% of the variance "
            f"between scores, the reasoner for {variance.reasoner:.0f}% and their interaction for "
            f"{variance.interaction:.0f}%."
        )
    gains = [
        f"the best {stage}, {best.name}, adds {best.gain:.1f} points"
        if best.ci_low > 0
        else f"no {stage} is clearly the best"
        for stage, best in variance.best.items()
    ]
    if any(best.ci_low > 0 for best in variance.best.values()):
        yield f"Against the others' mean, {'; '.join(gains)}."


def _with(step: Step) -> str:
    words = {"blind": "blind", "reference": "on reference captions", "pictures": "on the pictures"}
    return words.get(step.name, f"on {step.given}'s captions")


def on_ladder(ladder: Ladder) -> Iterator[str]:
    steps = {step.name: step for step in ladder.measured}
    if len(steps) < 2:
        return
    scores = listed([f"{step.score:.1f} {_with(step)}" for step in steps.values()])
    unclear = [f"from {low} to {high}" for low, high in itertools.pairwise(steps) if (steps[high].p_value or 0) > LEVEL]
    doubt = f" The gain {listed(unclear)} may be chance." if unclear else ""
    yield f"{ladder.reasoner} scores {scores}.{doubt}"


def on_items(blind: Suspects, suspect: Suspects) -> Iterator[str]:
    if blind.ids:
        doubt = "That may be chance." if blind.may_be_chance else "So not every item needs its pictures."
        yield f"The best blind run solves {counted(len(blind.ids), 'item')} (chance: {blind.chance:,.0f}). {doubt}"
    if suspect.ids:
        doubt = " That may be chance." if suspect.may_be_chance else ""
        yield (
            f"Suspect labels, or very hard items: the {suspect.runs} strongest runs give the same wrong answer on "
            f"{counted(len(suspect.ids), 'item')} (chance: {suspect.chance:,.1f}).{doubt}"
        )


def stages_table(variance: Variance) -> Table | None:
    rows = [["stage", "share of variance", "best", "adds, in points"]]
    for term in TERMS:
        share, best = getattr(variance, term), variance.best.get(term)
        if best or share is not None:
            choice = [best.name, with_interval(best.gain, (best.ci_low, best.ci_high), "+.1f")] if best else ["", ""]
            rows.append([term, with_interval(share, variance.intervals.get(term), ".0f"), *choice])
    size = f"{counted(variance.captioners, 'captioner')} by {counted(variance.reasoners, 'reasoner')}"
    missing = f", with {counted(len(variance.missing), 'cell')} missing" if variance.missing else ""
    return Table(f"Which stage matters: {size}{missing} [95% interval]", rows) if rows[1:] else None


def ladder_table(ladder: Ladder) -> Table:
    rows = [["step", "given", "score", "paired gain"]]
    for step in ladder.steps:
        given = f"{step.given} (best of {step.best_of})" if step.best_of > 1 else step.given or "not run"
        gain = with_interval(step.gain, (step.gain_low, step.gain_high), "+.1f")
        rows.append([step.name, given, with_interval(step.score, (step.ci_low, step.ci_high)), gain])
    return Table(f"The ladder of {ladder.reasoner}", rows)
