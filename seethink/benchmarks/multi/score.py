"""MULTI's score follows the leaderboard's rules. A careful score stands beside it."""

import dataclasses
import math
import re
from collections.abc import Sequence
from typing import Any, cast

from seethink.benchmarks.judging import Choosing, Marking, by_rules
from seethink.benchmarks.multi import careful, official
from seethink.benchmarks.multi.points import Kind, total_points
from seethink.benchmarks.protocol import Graded, Response, Status, Verdict
from seethink.benchmarks.scores import breakdown, estimate
from seethink.core.items import Item, Label
from seethink.core.schema import Experiment
from seethink.core.thinking import after_thinking
from seethink.stats.intervals import percent

_OPENS_WITH_LETTERS = re.compile(
    r"\W{0,8}(?:(?:答案[为是]?|(?i:answer(?: is)?))\W{1,8})?[A-Z](?:[,，、 ]{0,2}[A-Z]){0,12}(?:[\n.。:：)）*]|$)"
)
_OPTION = re.compile(r"(?<![A-Za-z])([A-M])[.．、:：)）]")
_LEADERBOARD = {
    "Education": ("education", ("JuH", "SeH", "Uni", "Driv", "AAT")),
    "Image": ("pictures", ("NI", "SI", "MI")),
    "Type": ("type", ("SA", "MA", "FB", "OP")),
}


def _answered_before_the_cut(text: str, kind: Kind, experiment: Experiment) -> bool:
    """Return whether a reply that hit the token limit began with its answer, as it was asked to."""
    visible = (after_thinking(text) or "").strip()
    if kind in ("OP", "other"):
        return bool(visible)
    if experiment.prompt.reasoning or experiment.dataset.options["answer_position"] == "end":
        return False
    # The official rules read the last paragraph, which must then be the one that was begun with.
    return "\n\n" not in visible and ("\n" in visible if kind == "FB" else bool(_OPENS_WITH_LETTERS.match(visible)))


def grade(item: Item, label: Label, response: Response, experiment: Experiment) -> Verdict:
    kind, position = cast(Kind, item.groups["type"]), experiment.dataset.options["answer_position"]
    failure = response.status
    if not failure and response.cut_off and not _answered_before_the_cut(response.text, kind, experiment):
        failure = "truncated"
    text, truth = "" if failure else response.answer or response.text, label.answer or ""
    officially, meant = (scorer.mark(text, truth, kind, position) for scorer in (official, careful))
    status: Status = failure or ("refused" if officially.refused else "ok" if officially.answer else "unparsed")
    is_public = label.answer is not None
    details: dict[str, Any] = {
        "careful_answer": meant.answer,
        "careful_score": meant.score if is_public else None,
        "careful_refused": meant.refused or failure == "refused",
    }
    if meant.answer and not response.answer:
        details["careful_extractor"] = meant.extractor
    if meant.span and meant.answer == officially.answer and not response.answer:
        details["answer_span"] = list(meant.span)
    if not is_public:
        return Verdict(officially.answer, status, None, None, details)
    if label.details.get("unanswered"):
        return Verdict(officially.answer, status, 0, 0, details | {"careful_score": 0})
    return Verdict(officially.answer, status, officially.score, total_points(truth, kind), details)


def referral(graded: Graded) -> Choosing | Marking | None:
    """Return what to ask a judge. Several blanks are left out, since a yes or no cannot give their points."""
    item, verdict, kind = graded.item, graded.verdict, graded.item.groups["type"]
    if kind in ("SA", "MA"):
        letters = sorted({*_OPTION.findall(item.text), *"AB"})
        return Choosing(item.text, dict.fromkeys(letters, ""), kind == "MA") if verdict.status == "unparsed" else None
    is_open = verdict.total == 1 and verdict.score != 1 and verdict.status in ("ok", "unparsed")
    return Marking(item.text, [graded.label.answer]) if is_open and graded.label.answer else None


def _carefully(graded: Sequence[Graded]) -> list[Graded]:
    verdicts = (dataclasses.replace(row.verdict, score=row.verdict.details["careful_score"]) for row in graded)
    return [Graded(row.item, row.label, verdict) for row, verdict in zip(graded, verdicts, strict=True)]


def scores_differ(score: float | None, careful_score: float | None) -> bool:
    return not math.isclose(score or 0, careful_score or 0, abs_tol=1e-6)


def _refusals(graded: Sequence[Graded]) -> dict[str, Any]:
    """Return the refusals' share of the questions and of the points that were really asked."""
    refused = [row for row in graded if row.verdict.status == "refused"]
    points = [math.fsum(row.verdict.total or 0 for row in rows) for rows in (refused, graded)]
    return {"share_of_questions": percent(len(refused), len(graded)), "share_of_points": percent(*points)}


def _leaderboard(figures: dict[str, Any], overall: float) -> dict[str, Any]:
    """Return the scores in the leaderboard's own layout: one decimal, and no group without points."""
    board: dict[str, Any] = {"Overall": round(overall, 1)}
    for title, (group, names) in _LEADERBOARD.items():
        scores = {name: figures[f"by_{group}"].get(name, {}).get("score") for name in names}
        if group == "type":
            scores["MAAcc"] = figures["ma_accuracy"]
        board[title] = {name: round(score, 1) for name, score in scores.items() if score is not None}
    return board


def _figures(graded: Sequence[Graded]) -> dict[str, Any]:
    classes = sorted({row.groups["pictures"] for row in graded})
    refusals = {"all": _refusals(graded)} | {
        name: _refusals([row for row in graded if row.groups["pictures"] == name]) for name in classes
    }
    overall = estimate(graded)["score"]
    if overall is None:
        return {"refusals": refusals}
    multiple = [row.verdict for row in graded if row.groups["type"] == "MA" and "unanswered" not in row.label.details]
    differing = sum(scores_differ(row.verdict.score, row.verdict.details["careful_score"]) for row in graded)
    refused = sum(row.verdict.details["careful_refused"] for row in graded)
    figures: dict[str, Any] = {
        "careful": estimate(_carefully(graded)) | {"differing": differing, "refused": refused},
        "ma_accuracy": percent(sum(verdict.score == verdict.total for verdict in multiple), len(multiple)),
        **{f"by_{group}": breakdown(graded, group) for group in ("education", "pictures", "type", "subject")},
        "refusals": refusals,
    }
    if elite := [row for row in graded if row.groups.get("set") == "elite"]:
        figures["elite"] = estimate(elite)
    return figures | {"leaderboard": _leaderboard(figures, overall)}


def metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    """Return MULTI's further figures. Judges and people change neither the leaderboard's nor the careful ones."""
    figures = _figures(graded)
    if any("decided_by" in row.verdict.details for row in graded):
        figures |= {
            key: value for key, value in _figures(by_rules(graded)).items() if key in ("leaderboard", "careful")
        }
    return figures
