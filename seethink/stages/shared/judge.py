"""A model as judge: it says what an unparsed reply chose, and marks open answers against their references."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.judging import Choosing, Marking, by_rules
from seethink.benchmarks.protocol import Graded, Response, Verdict, scorer
from seethink.benchmarks.scores import estimate
from seethink.benchmarks.templates import fill_text
from seethink.core.messages import Message, Reply, Request
from seethink.core.schema import Experiment, JudgeConfig
from seethink.models.caller import Caller
from seethink.scoring.replies import final_text
from seethink.scoring.verdicts import addresses_the_judge, quoted, read_chosen, read_mark

OUTCOMES = ("decided", "no_answer", "unreadable", "failed", "withheld")
_LONGEST_ANSWER = 200


@dataclass(frozen=True)
class Case:
    job: Choosing | Marking
    reply: str  # without its thinking

    @property
    def is_withheld(self) -> bool:
        return addresses_the_judge(self.reply)

    def request(self, judge: JudgeConfig) -> Request:
        job, wording = self.job, judge.wording
        texts = {"question": quoted(job.question), "reply": quoted(self.reply)}
        if isinstance(job, Marking):
            prompt = fill_text(wording.mark, reference=" or ".join(map(quoted, job.references)), **texts)
        else:
            options = "\n".join(f"{letter}. {quoted(text)}" if text else letter for letter, text in job.options.items())
            prompt = fill_text(wording.choose, options=options, several=wording.several * job.several, **texts)
        return Request((Message("user", (prompt,)),), judge.generation)


def case_of(graded: Graded, response: Response, experiment: Experiment) -> Case | None:
    """None where the rules' verdict stands. A reply that came with its answer, or is empty, has nothing to judge."""
    referral = getattr(scorer(experiment.dataset.benchmark), "referral", None)
    job = referral(graded) if referral and not response.status and not response.answer else None
    return Case(job, text) if job and (text := final_text(response.text).text) else None


def _ruling(graded: Graded, case: Case, reply: Reply | None, experiment: Experiment) -> tuple[str, Verdict]:
    """The outcome, and the verdict that then stands."""
    rules, job = graded.verdict, case.job
    if reply is None or reply.failed or reply.stop == "refusal":
        return "failed" if reply else "withheld", rules
    if isinstance(job, Marking):
        if (is_right := read_mark(reply.text)) is None:
            return "unreadable", rules
        if not is_right:
            return "decided", dataclasses.replace(rules, score=0)
        answer = rules.answer or case.reply[:_LONGEST_ANSWER]
        return "decided", dataclasses.replace(rules, answer=answer, status="ok", score=rules.total)
    if not (letters := read_chosen(reply.text, "".join(job.options), job.several)):
        return "unreadable" if letters is None else "no_answer", rules
    chosen = Response(answer=job.answers.get(letters, letters))
    verdict = scorer(experiment.dataset.benchmark).grade(graded.item, graded.label, chosen, experiment)
    return "decided", dataclasses.replace(verdict, details=rules.details)


def judged(
    graded: Sequence[Graded], responses: Sequence[Response], experiment: Experiment, caller: Caller
) -> list[Graded]:
    """Each row says who decided it, and keeps the rules' verdict."""
    assert experiment.judge
    cases = [case_of(row, response, experiment) for row, response in zip(graded, responses, strict=True)]
    requests = {
        index: case.request(experiment.judge) for index, case in enumerate(cases) if case and not case.is_withheld
    }
    replies = dict(zip(requests, caller.ask(list(requests.values())), strict=True))
    rows = []
    for index, (row, case) in enumerate(zip(graded, cases, strict=True)):
        verdict = rules = row.verdict
        details: dict[str, Any] = {"decided_by": "rules"}
        details |= {"rules_answer": rules.answer, "rules_status": rules.status, "rules_score": rules.score}
        if case:
            reply = replies.get(index)
            outcome, verdict = _ruling(row, case, reply, experiment)
            job, said = (
                "mark" if isinstance(case.job, Marking) else "choose",
                (reply.error or reply.text) if reply else "",
            )
            details["decided_by"] = "judge" if outcome in ("decided", "no_answer") else "rules"
            details["judge"] = {"job": job, "outcome": outcome, "reply": said}
        rows.append(Graded(row.item, row.label, dataclasses.replace(verdict, details=verdict.details | details)))
    return rows


def judge_metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    counts = Counter(row.verdict.details["judge"]["outcome"] for row in graded if "judge" in row.verdict.details)
    return {
        "rules": estimate(by_rules(graded)),
        "judge": {"asked": counts.total()} | {outcome: counts[outcome] for outcome in OUTCOMES},
    }


def judge_warnings(counts: dict[str, int]) -> dict[str, str]:
    words = {"failed": "failed", "unreadable": "could not be read", "withheld": "withheld for addressing the judge"}
    if not (causes := [f"{counts[outcome]:,} {said}" for outcome, said in words.items() if counts[outcome]]):
        return {}
    return {
        "unjudged": f"{sum(map(counts.__getitem__, words)):,} of the {counts['asked']:,} replies for the judge have no "
        f"verdict ({', '.join(causes)}) and keep the rules' score; see `judge` in predictions.jsonl, and run again or "
        "try a stronger judge."
    }
