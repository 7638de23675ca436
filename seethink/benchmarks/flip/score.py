"""FLIP's score is accuracy against the side that the voters agreed on."""

from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.flip import SIDES
from seethink.benchmarks.flip.parse import read_choice
from seethink.benchmarks.judging import Choosing, is_unread, reading_details
from seethink.benchmarks.protocol import Graded, Response, Verdict
from seethink.benchmarks.scores import breakdown
from seethink.core.items import Item, Label
from seethink.core.schema import Experiment
from seethink.stats.intervals import percent


def grade(item: Item, label: Label, response: Response, experiment: Experiment) -> Verdict:
    if response.status:
        return Verdict(None, response.status, 0, 1)
    if response.answer:
        return Verdict(response.answer, "ok", int(response.answer == label.answer), 1)
    chosen = read_choice(
        response.text, prompt=response.prompt, cut_off=response.cut_off, reasoning=experiment.prompt.reasoning
    )
    answer = SIDES[chosen.choice - 1] if chosen.choice else None
    details = reading_details(chosen.reading, chosen.status, bool(response.text.strip()))
    return Verdict(answer, chosen.status, int(answer == label.answer), 1, details)


def referral(graded: Graded) -> Choosing | None:
    """Return what to ask a judge. It is not shown the stories, so it cannot answer in the reasoner's place."""
    options, answers = {"A": "story 1", "B": "story 2"}, dict(zip("AB", SIDES, strict=True))
    return Choosing("Which is the real story?", options, answers=answers) if is_unread(graded.verdict) else None


def metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    answers = [row.verdict.answer for row in graded if row.verdict.answer]
    votes = sum(sum(row.label.details["votes"].values()) for row in graded)
    agreeing = sum(row.label.details["votes"][row.label.answer] for row in graded)
    return {
        "share_answer_1": percent(answers.count(SIDES[0]), len(answers)),
        "human": {"score": percent(agreeing, votes), "votes": votes},
        "by_consensus": breakdown(graded, "consensus"),
        "by_true_side": breakdown(graded, "true_side"),
    }
