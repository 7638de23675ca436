"""Model-written, model-labelled replies in the styles of many models, through each benchmark's reader.

A case has the answer that the reply `means` (null for none), or a reference that it does `not` earn.
One that `may_go_unread` may have no answer, but never another one.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from seethink import Item, Label, Response
from seethink.benchmarks.flip.parse import read_choice
from seethink.benchmarks.multi.careful import mark
from seethink.benchmarks.table.score import grade

CASES = [json.loads(line) for line in (Path(__file__).parent / "styled_replies.jsonl").read_bytes().splitlines()]


def answer_and_score(case, reference, reasoning):
    if case["reader"] == "flip":
        choice = read_choice(case["reply"], reasoning=reasoning).choice
        return choice, choice == reference
    if case["reader"] == "multi":
        answer = mark(case["reply"], reference, case["type"], "end" if reasoning else "start").answer
        return answer, answer == reference
    details = {"options": case["options"]} if "options" in case else {}
    item = Item("1", case["question"], (), {"type": case["type"]}, None, details)
    experiment = SimpleNamespace(prompt=SimpleNamespace(reasoning=reasoning), dataset=SimpleNamespace(options={}))
    verdict = grade(item, Label("1", reference), Response(case["reply"]), experiment)
    return verdict.answer, verdict.score


def is_read_rightly(case, reasoning):
    answer, score = answer_and_score(case, case.get("means") or case.get("not", "A"), reasoning)
    if "not" in case:
        return not score
    return (case["means"] and score) or (answer is None and (case["means"] is None or case.get("may_go_unread")))


@pytest.mark.parametrize("reasoning", [False, True])
def test_a_reply_is_read_as_what_it_means(reasoning):
    assert [case["reply"] for case in CASES if not is_read_rightly(case, reasoning)] == []
