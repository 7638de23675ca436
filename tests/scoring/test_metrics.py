"""The named metrics. scripts/check_metrics.py sets them against lmms-eval's on real replies."""

import json
from types import SimpleNamespace

import pytest

from seethink import Item, Label, Response
from seethink.benchmarks.table.score import grade
from seethink.scoring.metrics import METRICS

TEN = ["2", "two", "2", "2", "3", "3", "4", "don't know", "5", "5"]


@pytest.mark.parametrize(
    ("metric", "answer", "references", "score"),
    [
        ("anls", "Coca  Cola", ["pepsi", "coca cola"], 1),
        ("anls", "colas", ["cola"], 0.8),
        ("anls", "abxy", ["abcd"], 0.5),
        ("anls", "axyz", ["abcd"], 0),
        ("relaxed", "104.9", ["100"], 1),
        ("relaxed", "105.1", ["100"], 0),
        ("relaxed", "62%", ["0.62"], 1),
        ("relaxed", "62%", ["62"], 0),
        ("relaxed", "0.0", ["0"], 0),
        ("relaxed", "YES", ["Yes"], 1),
        ("vqa", "Two.", TEN, 1),
        ("vqa", "three", TEN, 0.6),
        ("vqa", "the dont know", TEN, 0.3),
        ("vqa", "6", TEN, 0),
        ("contains", "It says ＳＴＯＰ here", ["go", "stop"], 1),
        ("contains_formula", "so x ^ 2 + Y", ["x^2+Y"], 1),
        ("contains_formula", "x^2+y", ["x^2+Y"], 0),
        ("equal", "0.5", ["1/2"], 1),
    ],
)
def test_a_metric_follows_its_definition(metric, answer, references, score):
    assert METRICS[metric](answer, references) == pytest.approx(score)


def graded(reply, reference, groups=None, **dataset):
    experiment = SimpleNamespace(prompt=SimpleNamespace(reasoning=False), dataset=SimpleNamespace(options=dataset))
    return grade(Item("1", "What?", (), groups or {}), Label("1", reference), Response(reply), experiment)


@pytest.mark.parametrize(
    ("reply", "status", "score"),
    [
        ("104", "ok", 1),
        ("**104**", "ok", 1),
        ("<think>It is 7.</think>5 + 99\nAnswer: 104.", "ok", 1),
        ("The value is 104.", "ok", 1),
        ("110", "ok", 0),
        ("It lies somewhere on the left.", "unparsed", 0),
    ],
)
def test_a_named_metric_gets_what_the_extractors_read(reply, status, score):
    verdict = graded(reply, "100", metric="relaxed")
    assert (verdict.status, verdict.score) == (status, score)


def test_some_rows_can_have_another_metric():
    settings = {"metric": "contains", "metric_by": {"source": {"formulas": "contains_formula"}}}
    assert [graded("X", "x", {"source": source}, **settings).score for source in ("signs", "formulas")] == [1, 0]


@pytest.fixture
def importing(lab):
    lab.write("questions.csv", "id,question,answer\na,What?,abcd\nb,Who?,xy\n")
    lab.write("replies.jsonl", "\n".join(json.dumps({"id": key, "prediction": "Answer: ab"}) for key in "ab"))
    return ("import", "replies.jsonl", "dataset=table", "dataset.source=questions.csv")


@pytest.mark.slow
def test_a_users_own_function_marks_the_answer_or_the_reply(lab, importing):
    share, length = "def share(answer, _): return len(answer) / 4", "def length(reply, _): return len(reply)"
    lab.write("own_metrics.py", f"{share}\n{length}")
    lab.seethink(*importing, "dataset.metric=own_metrics.share")

    assert lab.folders()[0].metrics["score"] == 50
    assert "returned 10 for 'Answer: ab'" in lab.fails(*importing, "dataset.metric=own_metrics.length")


def test_a_metric_that_cannot_work_stops_the_run(lab, importing):
    assert "there is no metric 'anl'" in lab.fails(*importing, "dataset.metric=anl")
    assert "only one reference" in lab.fails(*importing, "dataset.metric=vqa")
