"""An explanation's findings in plain words. Each claims only what its interval bears out."""

import itertools
from collections.abc import Iterator, Sequence

from seethink.analysis.ladder import Ladder, Step
from seethink.analysis.stage_shares import Variance
from seethink.analysis.suspects import Suspects
from seethink.stats.paired import LEVEL

_LEADERS = {
    "captioner": "The captioner matters most",
    "reasoner": "The reasoner matters most",
    "interaction": "The pairing matters most, since reasoners differ in which captions suit them",
    None: "Neither stage clearly matters more",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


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


def _captions(given: str | None) -> str:
    return "reference captions" if given == "reference" else f"{given}'s captions"


def _with(step: Step) -> str:
    words = {"blind": "blind", "reference": "on reference captions", "pictures": "on the pictures"}
    return words.get(step.name, f"on {_captions(step.given)}")


def on_ladder(ladder: Ladder) -> Iterator[str]:
    steps = {step.name: step for step in ladder.climbed}
    if len(steps) < 2:
        return
    scores = _listed([f"{step.score:.1f} {_with(step)}" for step in steps.values()])
    unclear = [f"from {low} to {high}" for low, high in itertools.pairwise(steps) if (steps[high].p_value or 0) > LEVEL]
    doubt = f" The step{'s' * (len(unclear) > 1)} {_listed(unclear)} may be chance." if unclear else ""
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
