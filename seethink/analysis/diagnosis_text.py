"""A diagnosis in plain sentences and tables. Each sentence claims only what its interval bears out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from seethink.analysis.display import Block, Table, with_interval
from seethink.analysis.losses import Loss
from seethink.core.errors import first_few, unknown

if TYPE_CHECKING:
    from seethink.analysis.diagnosis import Diagnosis

PROBE_OUTCOMES = {
    "not_seen": "not seen (a probe fails)",
    "not_used": "seen but not used (the probes pass)",
    "reasoning": "seen, and missed even from the reference description",
    "both": "not seen, and missed even from the reference description",
}
_BAR = 60  # characters
_FILLS = {"score": "█", "seeing": "▓", "thinking": "░", "unassigned": "·"}


def _on_score(found: "Diagnosis") -> Iterator[str]:
    main = found.conditions["pictures"]
    score = f"It scores {with_interval(main.score, main.interval)}"
    score += "" if found.maximum == 100 else f" of {found.maximum:g}"
    if abs(found.percent_right - found.score) > 0.05:
        score += f", with {found.percent_right:.1f}% of its answers right"
    if found.at_chance:
        yield f"{score}. That is at chance: it cannot be said to beat guessing, which gets {found.chance:.1f}% right."
    else:
        yield f"{score}, where guessing gets {found.chance:.1f}% right."


def _on_split(loss: Loss, found: "Diagnosis") -> Iterator[str]:
    assert loss.seeing is not None and loss.seeing_interval
    reference = found.conditions["reference"]
    scope = "" if loss.n == found.n else f" on the {loss.n:,} items that have reference descriptions"
    yield (
        f"Of the {loss.total:.1f} points that it loses{scope}, {with_interval(loss.seeing, loss.seeing_interval)} "
        "go to seeing (reference descriptions win them back) and "
        f"{with_interval(loss.thinking, loss.thinking_interval)} to thinking (they stay lost)."
    )
    if loss.seeing < 0:
        yield (
            "It scores less on the reference descriptions than on the pictures, so no loss to seeing is shown, and the "
            "figure for thinking includes whatever the descriptions leave out."
        )
    elif loss.seeing > 0 >= loss.seeing_interval[0]:
        yield "The loss to seeing may be chance."
    if reference.unread >= 0.02 * reference.n:
        yield f"Thinking includes {reference.unread:,} items on whose descriptions it gave no readable answer."


def _on_bounds(loss: Loss) -> Iterator[str]:
    parts = [
        f"at least {with_interval(points, interval)} go to {part} ({how})"
        for part, points, interval, how in (
            ("seeing", loss.seeing, loss.seeing_interval, "the helper's descriptions win them back"),
            ("thinking", loss.thinking, loss.thinking_interval, "the helper wins them from this model's descriptions"),
        )
        if points is not None
    ]
    yield (
        f"Of the {loss.total:.1f} points that it loses, {' and '.join(parts)}. These are lower bounds, since the "
        f"helper is not perfect: the other {loss.unassigned:.1f} points could be either."
    )


def _on_loss(found: "Diagnosis") -> Iterator[str]:
    loss, conditions = found.loss, found.conditions
    unassigned = f"The {loss.total:.1f} points that it loses are unassigned"
    if not loss.total:
        yield "It loses no points."
    elif loss.is_bound:
        yield from _on_bounds(loss)
    elif loss.seeing is not None:
        yield from _on_split(loss, found)
    elif reference := conditions.get("reference"):
        rival = f"no pictures ({conditions['absent'].score:.1f})" if reference.beats_chance else "guessing"
        yield (
            f"{unassigned}: reference descriptions ({reference.score:.1f}) do no better than {rival}, as far as "
            f"{reference.n:,} items show. The items may be too few, the descriptions may lack what the questions "
            "need, or it cannot reason from them."
        )
    elif "helper_answers" in conditions:
        yield f"{unassigned}: with the helper it does no better than with no pictures, or than guessing."
    else:
        yield (
            f"{unassigned}. These runs show whether it uses the pictures, but cannot tell seeing from thinking. That "
            "takes reference descriptions (a table's `caption` column), or --helper with a stronger model."
        )


def _on_pictures(found: "Diagnosis") -> Iterator[str]:
    absent, mismatched, padded = (found.conditions[name] for name in ("absent", "mismatched", "padded"))
    verdict = {
        "uses": "It uses the pictures",
        "reacts": "Its answers depend on the pictures, but the right pictures are not shown to help",
        "ignores": "It ignores the pictures",
        "unclear": "These items are too few to tell whether it uses the pictures",
    }[found.picture_use]
    yield (
        f"{verdict}: with another item's it scores {mismatched.score:.1f}, and {mismatched.changed:.0f}% of its "
        f"answers change. A change that should not matter flips {padded.changed:.0f}%."
    )
    comment = "so not every item needs its pictures" if absent.beats_chance else "no better than guessing"
    yield f"With no pictures it scores {absent.score:.1f}, {comment}."
    if own := found.conditions.get("own"):
        low, high = own.gain_interval
        comment = "so it sees more than it uses" if low > 0 else "so it is not shown to see more than it uses"
        comment = "so they hold less than it takes from the pictures, or it reads them badly" if high < 0 else comment
        yield f"On its own descriptions it scores {own.score:.1f}, {comment}."


def sentences(found: "Diagnosis") -> list[str]:
    """Return the findings, the most important first."""
    said = [*_on_score(found), *_on_loss(found), *_on_pictures(found)]
    if found.leak:
        said.insert(1, f"Its captions leak answers, so the captioner's thinking passes for seeing here. {found.leak}")
    if counts := [f"{len(ids):,} {PROBE_OUTCOMES[outcome]}" for outcome, ids in found.probes.items() if ids]:
        said.append(f"Of the {sum(map(len, found.probes.values())):,} wrong items with probes: {'; '.join(counts)}.")
    return said


def segments(loss: Loss) -> dict[str, float]:
    """Return the length of each part of the bar from 0 to the maximum. No bar can show a negative loss to seeing."""
    seeing = max(loss.seeing or 0, 0)
    thinking = min(loss.thinking or 0, loss.total - seeing)
    return {"score": loss.score, "seeing": seeing, "thinking": thinking, "unassigned": loss.unassigned}


def part_texts(loss: Loss) -> dict[str, str]:
    """Return the figure of each part that has one, as in `{"seeing": "12.5 [4.1, 20.3]"}`."""
    at_least = "at least " if loss.is_bound else ""
    parts = (("seeing", loss.seeing, loss.seeing_interval), ("thinking", loss.thinking, loss.thinking_interval))
    texts = {part: at_least + with_interval(value, interval) for part, value, interval in parts if value is not None}
    texts |= {"unassigned": f"{loss.unassigned:.1f}"} if loss.unassigned else {}
    return {"score": f"{loss.score:.1f}", **texts}


def _bar(loss: Loss) -> list[str]:
    bar, reached, maximum = "", 0.0, loss.score + loss.total
    for part, length in segments(loss).items():
        reached += length
        bar = bar.ljust(round(_BAR * reached / maximum), _FILLS[part])
    legend = "   ".join(f"{_FILLS[part]} {part} {text}" for part, text in part_texts(loss).items())
    return [f"0 {bar} {maximum:g}", f"  {legend}"]


def _conditions(found: "Diagnosis") -> Table:
    rows = [["given", "score [95% interval]", "against the pictures", "answers changed"]]
    for name, own in found.conditions.items():
        given = own.given if own.n == found.n else f"{own.given} ({own.n:,} items)"
        against = [with_interval(own.gain, own.gain_interval, "+.1f"), f"{own.changed:.0f}%"]
        rows.append([given, with_interval(own.score, own.interval), *(["", ""] if name == "pictures" else against)])
    return Table("", rows)


def _categories(found: "Diagnosis", group: str) -> Block:
    texts = {value: part_texts(loss) for value, loss in found.categories[group].items()}
    parts = [part for part in _FILLS if any(part in own for own in texts.values())]
    rows = [
        [value, f"{loss.n:,}", *(texts[value].get(part, "-") for part in parts)]
        for value, loss in found.categories[group].items()
    ]
    lines: list[str | Table] = [Table("", [[group, "items", *parts], *rows])]
    if "seeing" in parts and "unassigned" in parts and not found.loss.is_bound:
        lines.append("A loss is unassigned where the descriptions do no better than no pictures, or than guessing.")
    if others := [name for name in found.categories if name != group]:
        lines.append(f"--by also takes {', '.join(others)}.")
    return lines


def _items(found: "Diagnosis", every_item: bool) -> Block:
    lists = [(part, own.ids, f"{own.chance:,.0f}") for part, own in found.items.items()]
    lists += [(f"probes: {outcome.replace('_', ' ')}", ids, "") for outcome, ids in found.probes.items() if ids]
    rows = [[name, f"{len(ids):,}", flips, first_few(ids, len(ids) if every_item else 4)] for name, ids, flips in lists]
    heading = ["part", "items", "by flips alone", "ids" if every_item else "ids (--items lists all)"]
    return [Table("", [heading, *rows])] if rows else []


def blocks(found: "Diagnosis", by: str | None = None, every_item: bool = False) -> list[Block]:
    """Return the whole diagnosis, with the loss broken down by the group `by`, or else by the first."""
    if by is not None and by not in found.categories:
        raise unknown("group", by, found.categories, "--by")
    group = by or next(iter(found.categories), None)
    return [
        [f"{found.title}, {found.n:,} items", *(f"- {sentence}" for sentence in found.sentences)],
        _bar(found.loss),
        [_conditions(found)],
        _categories(found, group) if group else [],
        _items(found, every_item),
    ]
