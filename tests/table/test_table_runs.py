import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from seethink import Item, Label, Response
from seethink.benchmarks.table.score import grade

QUIZ = """question,image,options,answer,type
Which purrs?,images/cat.png,cat|dog|fish,A,single
Which have legs?,images/dog.png,fish|dog|cat,"B,C",multiple
Say no.,,,no,
"""


def verdict(reply, label, kind="SA", reasoning=False, cut_off=False, options=("red", "A bus", "green", "7")):
    item = Item("1", "", groups={"type": kind}, details={} if kind == "FB" else {"options": list(options)})
    experiment = SimpleNamespace(prompt=SimpleNamespace(reasoning=reasoning), dataset=SimpleNamespace(options={}))
    found = grade(item, Label("1", label, details={"also": ["grey"]}), Response(reply, cut_off=cut_off), experiment)
    return found.status, found.score


@pytest.mark.parametrize(
    ("reply", "label", "settings", "expected"),
    [
        ("**C**", "C", {}, ("ok", 1)),
        ("The answer is (B).", "C", {}, ("ok", 0)),
        ("Green.", "C", {}, ("ok", 1)),
        ("A bus", "B", {}, ("ok", 1)),
        ("A", "A", {"options": ("B", "A")}, ("ok", 1)),
        ("E", "C", {}, ("unparsed", 0)),
        ("A or C", "C", {}, ("unparsed", 0)),
        ("AC", "C", {}, ("unparsed", 0)),
        ("I cannot see the image.", "A", {}, ("refused", 0)),
        ("A is wrong.\nAnswer: C", "C", {"reasoning": True}, ("ok", 1)),
        ("C. It looks", "C", {"cut_off": True}, ("ok", 1)),
        ("Let me see.\nC is", "C", {"cut_off": True}, ("truncated", 0)),
        ("Answer: C\nBut", "C", {"cut_off": True, "reasoning": True}, ("truncated", 0)),
        ("C, A", "AC", {"kind": "MA"}, ("ok", 1)),
        ("A", "AC", {"kind": "MA"}, ("ok", 0)),
        ('"New  york."', "New York", {"kind": "FB"}, ("ok", 1)),
        ("Grey", "gray", {"kind": "FB"}, ("ok", 1)),
        ("7", "007", {"kind": "FB"}, ("ok", 0)),
        ("5", ".5", {"kind": "FB"}, ("ok", 0)),
        ("So \\boxed{-3}, I think", "-3", {"kind": "FB", "reasoning": True}, ("ok", 1)),
        ("The answer is 12.\nBecause", "12", {"kind": "FB"}, ("ok", 1)),
        ("12", "12", {"kind": "FB", "cut_off": True}, ("truncated", 0)),
        ("Cannot be determined", "cannot be determined", {"kind": "FB"}, ("ok", 1)),
        ("I don't know", "12", {"kind": "FB"}, ("refused", 0)),
    ],
)
def test_a_reply_is_read_as_it_was_meant(reply, label, settings, expected):
    assert verdict(reply, label, **settings) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("modality", "start"),
    [
        ("text", r"\[Picture 1 is not shown\]"),
        ("caption", r"\[Picture 1: picture \w{8}\]"),
        ("ocr", r"\[Words in picture 1: MEOW\]"),
        ("caption_ocr", r"\[Picture 1: picture \w{8} Words in it: MEOW\]"),
        ("image", r"\[IMAGE_1\]"),
        ("image_stacked", r"\[IMAGE_1\]\[Picture 1\]"),
    ],
)
def test_every_modality_puts_the_picture_before_the_question(lab, table, modality, start):
    lab.write("ocr.csv", "cat.png,MEOW\ndog.png,")
    run = lab.run(table(QUIZ), f"modality={modality}", "ocr=file", "ocr.path=ocr.csv")
    assert re.match(start + r"\nWhich purrs\?\nA\. cat\nB\. dog\nC\. fish\n", run.predictions[0]["prompt"])


@pytest.mark.slow
def test_rotating_the_options_exposes_a_model_that_always_says_a(lab, table):
    run = lab.run(table(QUIZ), "modality=text", "prompt.swap=true", "reasoner.text=A", "questions=single")

    assert [re.findall(r"\n[A-C]\. (\w+)", call["text"]) for call in lab.calls()] == [
        ["cat", "dog", "fish"],
        ["dog", "fish", "cat"],
        ["fish", "cat", "dog"],
    ]
    assert [order["answer"] for order in run.predictions[0]["other_orders"].values()] == ["B", "C"]
    assert (run.metrics["score"], run.metrics["swap"]["consistency"], run.metrics["swap"]["combined"]["score"]) == (
        100,
        0,
        0,
    )


@pytest.mark.slow
def test_the_headline_counts_the_items_of_an_order_that_not_all_have(lab, table):
    quiz = "question,options,answer\nWhich purrs?,dog|cat,B\nWhich swims?,cat|dog|fish,C\n"
    lab.run(table(quiz), "modality=text", "prompt.swap=true", "reasoner.text=A")
    assert "rotated_1 50.0%, rotated_2 100.0% of 1, consistent" in lab.out


def test_a_type_that_is_not_stated_gives_no_answer_away(lab, table):
    run = lab.run(table(QUIZ.replace(",single", ",").replace(",multiple", ",")), "modality=text")
    assert [row["groups"]["type"] for row in run.predictions] == ["MA", "MA", "FB"]


@pytest.mark.slow
def test_a_table_without_answers_predicts_and_says_so(lab, table):
    run = lab.run(table("question\nWhy?"), "reasoner.text=Because")
    assert (run.metrics["score"], run.predictions[0]["answer"]) == (None, "because")
    assert "cannot score" in lab.out


@pytest.mark.slow
def test_sweeps_comparisons_ensembles_and_the_report_take_a_table(lab, table):
    lab.seethink("run", "-m", table(QUIZ), "reasoner.text=A,BC,no")
    runs = [folder.path for folder in lab.folders()]

    assert [[row["score"] for row in run.predictions] for run in lab.folders()] == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert "gained 1 item: 2" in lab.seethink("compare", *runs[:2])
    assert re.search(r"majority_vote +33\.3%", lab.seethink("ensemble", *runs))
    lab.seethink("report")
    assert "questions, n = 3" in (lab.root / "outputs/exports/report.html").read_text()


@pytest.mark.slow
def test_the_documented_benchmark_runs(lab):
    page = (Path(__file__).parents[2] / "docs/new_benchmark.md").read_text()
    for name, content in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.S):
        lab.write(name, content)
    for name in ("0_a.png", "1_b.png", "1_c.png"):
        lab.write(f"data/counting/{name}", next(lab.root.glob("data/sample/*/images/*")).read_bytes())

    run = lab.run("dataset=counting", "reasoner.text=1")
    assert [row["score"] for row in run.predictions] == [0, 1, 1]
