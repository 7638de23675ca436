"""A model as judge: it says what an unparsed reply chose, and marks open answers against their references."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.judging import UNDECIDED, Choosing, Marking, by_rules, rules_details
from seethink.benchmarks.protocol import Graded, Response, Verdict, scorer
from seethink.benchmarks.scores import estimate
from seethink.benchmarks.templates import fill_text
from seethink.core.errors import UserError
from seethink.core.messages import Message, Reply, Request
from seethink.core.schema import Experiment, JudgeConfig
from seethink.models.caller import Caller
from seethink.scoring.refusals import only_refuses
from seethink.scoring.replies import final_text
from seethink.scoring.verdicts import quoted, read_chosen, read_mark, shown_answer

OUTCOMES = ("decided", "no_answer", "unreadable", "failed", "not_asked")
_LONGEST_ANSWER = 200
_MOST_REFERENCES = 20  # TriviaQA lists hundreds of names for one thing


@dataclass(frozen=True)
class Case:
    """One question for the judge."""

    job: Choosing | Marking
    reply: str  # without its thinking

    @property
    def job_name(self) -> str:
        return "mark" if isinstance(self.job, Marking) else "choose"

    def request(self, judge: JudgeConfig) -> Request:
        job, wording, question = self.job, judge.wording, quoted(self.job.question)
        if isinstance(job, Marking):
            references = " or ".join(map(quoted, job.references[:_MOST_REFERENCES]))
            reply = quoted(shown_answer(self.reply))
            prompt = fill_text(wording.mark, reference=references, question=question, reply=reply)
        else:
            options = "\n".join(f"{letter}. {quoted(text)}" if text else letter for letter, text in job.options.items())
            several = wording.several if job.several else ""
            prompt = fill_text(
                wording.choose, options=options, several=several, question=question, reply=quoted(self.reply)
            )
        return Request((Message("user", (prompt,)),), judge.generation)


@dataclass(frozen=True)
class Said:
    """The judge's words about one case. `failure` is the outcome, if it is known that they give no verdict."""

    text: str = ""
    failure: str | None = None

    @classmethod
    def of(cls, reply: Reply) -> "Said":
        if reply.stop == "length":  # it might have gone on to take itself back
            return cls(reply.text, "unreadable")
        return cls(reply.error or reply.text, "failed" if reply.failed or reply.stop == "refusal" else None)

    @classmethod
    def stored(cls, record: Mapping[str, str] | None, case: Case) -> "Said":
        """Return what a row of predictions.jsonl holds under `judge`, if it is about the same job."""
        if not record or record["job"] != case.job_name or record["outcome"] not in OUTCOMES:
            return cls(failure="not_asked")
        return cls(record["reply"], None if record["outcome"] in ("decided", "no_answer") else record["outcome"])


def case_of(graded: Graded, response: Response, experiment: Experiment) -> Case | None:
    """Return what to ask the judge, or None where the rules' verdict stands.

    There is nothing to judge in a reply that came with its answer, is empty, or does nothing but refuse.
    """
    referral = getattr(scorer(experiment.dataset.benchmark), "referral", None)
    job = referral(graded) if referral and not response.status and not response.answer else None
    if not job or not (text := final_text(response.text).text):
        return None
    return None if graded.verdict.status == "refused" and only_refuses(text) else Case(job, text)


def ask(cases: Sequence[Case | None], judge: JudgeConfig, caller: Caller) -> list[Said | None]:
    """Return the judge's words about each case. It stops the run if too many calls fail, whatever their error."""
    replies = caller.ask([case.request(judge) for case in cases if case])
    failed = [reply for reply in replies if reply.failed]
    if len(failed) > judge.accept_errors * len(replies):
        raise UserError(
            f"{len(failed):,} of {len(replies):,} calls to the judge failed, the first with: {failed[0].error}. "
            "Fix that and run again, or let a larger share keep the rules' score with judge.accept_errors."
        )
    said = map(Said.of, replies)
    return [next(said) if case else None for case in cases]


def _ruling(graded: Graded, case: Case, said: Said, experiment: Experiment) -> tuple[str, Verdict]:
    """Return the outcome, and the verdict that then stands."""
    rules, job = graded.verdict, case.job
    if said.failure:
        return said.failure, rules
    if isinstance(job, Marking):
        if (is_right := read_mark(said.text)) is None:
            return "unreadable", rules
        if not is_right:
            return "decided", dataclasses.replace(rules, score=0)
        answer = rules.answer or case.reply[:_LONGEST_ANSWER]
        return "decided", dataclasses.replace(rules, answer=answer, status="ok", score=rules.total)
    if not (letters := read_chosen(said.text, "".join(job.options), job.several)):
        return "unreadable" if letters is None else "no_answer", rules
    chosen = Response(answer=job.answers.get(letters, letters))
    return "decided", scorer(experiment.dataset.benchmark).grade(graded.item, graded.label, chosen, experiment)


def judged(graded: Graded, case: Case | None, said: Said | None, experiment: Experiment) -> Graded:
    """Return the row with the judge's verdict, if it gave one. The row says who decided, and keeps the rules' mark."""
    verdict = graded.verdict
    details = verdict.details | {"decided_by": "rules"} | rules_details(verdict)
    if case and said:
        outcome, verdict = _ruling(graded, case, said, experiment)
        details["judge"] = {"job": case.job_name, "outcome": outcome, "reply": said.text}
        if outcome in ("decided", "no_answer"):
            details["decided_by"] = "judge"
            details.pop(UNDECIDED, None)
    return Graded(graded.item, graded.label, dataclasses.replace(verdict, details=details))


def judge_metrics(graded: Sequence[Graded]) -> dict[str, Any]:
    """Return the rules' own score, and the count of each outcome."""
    counts = Counter(row.verdict.details["judge"]["outcome"] for row in graded if "judge" in row.verdict.details)
    return {
        "rules": estimate(by_rules(graded)),
        "judge": {"asked": counts.total()} | {outcome: counts[outcome] for outcome in OUTCOMES},
    }


def judge_warnings(counts: dict[str, int]) -> dict[str, str]:
    """Return the warning `unjudged`, if some replies for the judge have no verdict."""
    words = {"failed": "failed", "unreadable": "were cut off or unclear", "not_asked": "were never put to it"}
    if not (causes := [f"{counts[outcome]:,} {said}" for outcome, said in words.items() if counts[outcome]]):
        return {}
    return {
        "unjudged": f"{sum(map(counts.__getitem__, words)):,} of the {counts['asked']:,} replies for the judge have no "
        f"verdict ({', '.join(causes)}) and keep the rules' score; see `judge` in predictions.jsonl, and run again or "
        "try a stronger judge."
    }
