"""A table's score is the share of questions answered rightly: the right letters, or an equal answer."""

from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.judging import (
    HOLDS_REFERENCE,
    TIMED_OUT,
    UNDECIDED,
    Choosing,
    Marking,
    is_unread,
    reading_details,
)
from seethink.benchmarks.protocol import Graded, Response, Status, Verdict
from seethink.benchmarks.scores import breakdown
from seethink.benchmarks.table import LETTERS, MULTIPLE
from seethink.core.errors import UserError
from seethink.core.items import Item, Label
from seethink.core.schema import Experiment
from seethink.core.thinking import after_thinking
from seethink.scoring.choices import Choice, read_choice
from seethink.scoring.equality import Matching, is_number
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.letters import LABEL
from seethink.scoring.marking import Mark, OpenQuestion, mark_by_equality, mark_by_metric
from seethink.scoring.metrics import DEFAULT_METRIC
from seethink.scoring.refusals import declines
from seethink.scoring.replies import Position, final_text

METRIC = "metric"  # a key of a verdict's details, where the metric is not the default


def _options(item: Item) -> dict[str, str]:
    """Return the options by letter, without any gap among them."""
    return {letter: text for letter, text in zip(LETTERS, item.details.get("options", ()), strict=False) if text}


def _references(label: Label) -> list[str]:
    return [] if label.answer is None else [label.answer, *label.details.get("also", ())]


def _metric(item: Item, label: Label, settings: dict[str, Any]) -> str:
    """Return the name of the metric for a short answer."""
    for column, by_value in (settings.get("metric_by") or {}).items():
        if (value := label.groups.get(column, item.groups.get(column))) in by_value:
            return str(by_value[value])
    return str(settings.get("metric") or DEFAULT_METRIC)


def _mark_choice(text: Excerpt, item: Item, references: list[str], position: Position) -> Mark:
    form = Choice(item.details["options"], item.text, item.groups["type"] == MULTIPLE)
    chosen = read_choice(text, form, position)
    if not chosen or not set(chosen.answer) <= _options(item).keys():
        return Mark(is_undecided=bool(text))
    if len(chosen.answer) > 1 and not form.several:
        return Mark(Reading(""))
    return Mark(chosen, float(chosen.answer in references))


def _mark(text: Excerpt, item: Item, label: Label, settings: dict[str, Any], position: Position) -> Mark:
    references = _references(label)
    if "options" in item.details:
        return _mark_choice(text, item, references, position)
    tolerances = {key: settings.get(key) or 0 for key in ("tolerance", "absolute_tolerance")}
    matching = Matching(settings.get("match") == "exact", decimals=item.details.get("decimals"), **tolerances)
    question = OpenQuestion(item.text, references, matching)
    if (metric := _metric(item, label, settings)) != DEFAULT_METRIC:
        return mark_by_metric(text, question, position, metric)
    return mark_by_equality(text, question, position)


def _read(item: Item, label: Label, response: Response, settings: dict[str, Any], reasons: bool) -> tuple[Mark, Status]:
    if response.status:
        return Mark(), response.status
    said, references, is_choice = response.answer or response.text, _references(label), "options" in item.details
    if response.answer and is_choice:
        return Mark(Reading(said), float(said in references)), "ok"
    if not is_choice and said.strip() in map(str.strip, references):
        text = Excerpt.of(said).strip()  # it is taken as it stands, even if it looks like thinking or markup
    elif not (text := final_text(said)) and after_thinking(said) is None:
        return Mark(), "truncated"
    if response.cut_off:  # it counts only if it began with its answer, as it was asked to
        began = "\n" in text.text or (is_choice and LABEL.match(text.text))
        text = text.first_line if began and not reasons else text[:0]
    mark = _mark(text, item, label, settings, "end" if reasons else "start")
    if mark.reading and mark.reading.answer:
        return mark, "ok"
    if response.cut_off:
        return Mark(), "truncated"
    return (mark._replace(is_undecided=False), "refused") if declines(text.text) else (mark, "unparsed")


def grade(item: Item, label: Label, response: Response, experiment: Experiment) -> Verdict:
    """Mark one reply. A choice among options is always marked by its letters, whatever the metric."""
    settings = {} if "options" in item.details else experiment.dataset.options
    mark, status = _read(item, label, response, settings, experiment.prompt.reasoning)
    details = {} if response.answer else reading_details(mark.reading, status, mark.is_undecided)
    flags = {UNDECIDED: mark.is_undecided, HOLDS_REFERENCE: mark.holds_reference, TIMED_OUT: mark.timed_out}
    details |= {key: True for key, is_set in flags.items() if is_set}
    if (metric := _metric(item, label, settings)) != DEFAULT_METRIC:
        details[METRIC] = metric
    answer = mark.reading.answer if mark.reading and status == "ok" else None
    if label.answer is None:
        return Verdict(answer, status, None, None, details)
    return Verdict(answer, status, int(mark.score) if mark.score in (0, 1) else mark.score, 1, details)


def referral(graded: Graded) -> Choosing | Marking | None:
    """Return what to ask a judge about a reply that earned nothing, or None if the rules' verdict stands."""
    item, verdict, references = graded.item, graded.verdict, list(dict.fromkeys(_references(graded.label)))
    if "options" in item.details:
        return Choosing(item.text, _options(item), item.groups["type"] == MULTIPLE) if is_unread(verdict) else None
    # There is nothing to judge in two plain numbers that clearly differ, or in what a named metric has marked.
    is_settled = METRIC in verdict.details or all(map(is_number, [verdict.answer or "", *references]))
    is_open = is_unread(verdict) or UNDECIDED in verdict.details
    is_open = is_open or (verdict.status == "ok" and not verdict.score and not is_settled)
    return Marking(item.text, references) if references and is_open else None


def metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    """Return the breakdowns. It stops a run whose metric could not have given any reply a point."""
    by_vqa = [row.label for row in graded if row.verdict.details.get(METRIC) == "vqa" and row.label.answer]
    if by_vqa and all(len(_references(label)) == 1 for label in by_vqa):
        raise UserError(
            "dataset.metric=vqa counts the annotators who gave an answer, but each question has only one reference. "
            "List every annotator's answer in the answer column, or choose another metric."
        )
    groups = dict.fromkeys(group for row in graded for group in row.groups)
    return {f"by_{group}": breakdown([row for row in graded if group in row.groups], group) for group in groups}
