"""A table's score is the share of questions answered rightly: the right letters, or an equal answer."""

import re
from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.judging import NO_CHOICE, TIMED_OUT, Choosing, Marking, is_unread
from seethink.benchmarks.protocol import Graded, Response, Status, Verdict
from seethink.benchmarks.scores import breakdown
from seethink.benchmarks.table import LETTERS, MULTIPLE
from seethink.core.items import Item, Label
from seethink.core.schema import Experiment
from seethink.core.thinking import after_thinking
from seethink.scoring.choices import read_choice
from seethink.scoring.equality import Matching, folded, is_number, same_answer, same_text
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.quantities import asked_scale
from seethink.scoring.refusals import declines
from seethink.scoring.replies import Position, final_text
from seethink.scoring.short_answers import ShortAnswer, read_short_answer

_OPENS_WITH_A_LETTER = re.compile(r"\W{0,4}[A-M][.:)]")


def _options(item: Item) -> dict[str, str]:
    """By letter. A gap among the options has none."""
    return {letter: text for letter, text in zip(LETTERS, item.details.get("options", ()), strict=False) if text}


def _reading(text: Excerpt, item: Item, position: Position) -> Reading | None:
    if "options" not in item.details:
        return read_short_answer(text, position, item.text)
    several = item.groups["type"] == MULTIPLE
    chosen = read_choice(text, position, several=several, options=item.details["options"], question=item.text)
    if chosen and not set(chosen.answer) <= _options(item).keys():
        return None
    return Reading("") if chosen and not several and len(chosen.answer) > 1 else chosen


def _read(item: Item, response: Response, reasoning: bool) -> tuple[Reading | None, Status]:
    if response.status or response.answer:
        return (None, response.status) if response.status else (Reading(str(response.answer)), "ok")
    if after_thinking(response.text) is None:
        return None, "truncated"
    text = final_text(response.text)
    if response.cut_off:  # it counts only if it began with its answer, as it was asked to
        is_whole = "\n" in text.text or ("options" in item.details and _OPENS_WITH_A_LETTER.match(text.text))
        reading = _reading(text.first_line, item, "start") if is_whole and not reasoning else None
        return (reading, "ok") if reading and reading.answer else (None, "truncated")
    reading = _reading(text, item, "end" if reasoning else "start")
    return reading, "ok" if reading and reading.answer else "refused" if declines(text.text) else "unparsed"


def _matching(item: Item, experiment: Experiment) -> Matching:
    options = experiment.dataset.options
    return Matching(options.get("match") == "exact", options.get("tolerance") or 0, item.details.get("decimals"))


def _references(label: Label) -> list[str]:
    return [] if label.answer is None else [label.answer, *label.details.get("also", ())]


def grade(item: Item, label: Label, response: Response, experiment: Experiment) -> Verdict:
    reading, status = _read(item, response, experiment.prompt.reasoning)
    answer, references = reading.answer if reading else "", _references(label)
    details: dict[str, Any] = {}
    if "options" in item.details or not reading:
        is_right = answer in references
        details |= {NO_CHOICE: True} if reading and status == "unparsed" else {}
    elif isinstance(reading, ShortAnswer) and any(same_text(reading.statement, truth) for truth in references):
        # The reference may be a whole sentence, or "cannot be determined".
        answer, status, is_right = folded(reading.statement), "ok", True
    else:
        if experiment.dataset.options.get("match") != "exact" and (scale := asked_scale(item.text)):
            references += [f"{truth} {scale}" for truth in references if is_number(truth)]
        matches = [same_answer(answer, truth, _matching(item, experiment)) for truth in references if answer]
        answer, is_right = folded(answer), any(matches)
        details |= {TIMED_OUT: True} if None in matches and not is_right else {}
    if status == "ok" and reading and reading.span:
        details["answer_span"] = list(reading.span)
    score, total = (int(is_right), 1) if references else (None, None)
    return Verdict(answer if status == "ok" else None, status, score, total, details)


def referral(graded: Graded) -> Choosing | Marking | None:
    item, verdict, references = graded.item, graded.verdict, _references(graded.label)
    if "options" in item.details:
        return Choosing(item.text, _options(item), item.groups["type"] == MULTIPLE) if is_unread(verdict) else None
    # Two plain numbers that differ leave nothing to judge.
    is_settled = verdict.score or all(map(is_number, [verdict.answer or "", *references]))
    return (
        Marking(item.text, references)
        if references and verdict.status in ("ok", "unparsed") and not is_settled
        else None
    )


def metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    groups = dict.fromkeys(group for row in graded for group in row.groups)
    return {f"by_{group}": breakdown([row for row in graded if group in row.groups], group) for group in groups}
