"""The per-sample logs of lmms-eval and Inspect. logs/README.md says how each was made."""

import json
from pathlib import Path

import pytest

LOGS = Path(__file__).parent / "logs"
QUESTIONS = [json.loads(line) for line in (LOGS / "questions.jsonl").read_text().splitlines()]
(SAMPLES,) = LOGS.glob("lmms_eval/*_samples_quiz.jsonl")


def table(lab, questions=QUESTIONS):
    return "dataset=table", f"dataset.source={lab.write_json('questions.json', questions)}"


def answers(run):
    return {row["id"]: row["answer"] or row["status"] for row in run.predictions}


def test_a_folder_of_logs_gives_what_each_model_said(lab):
    lab.seethink("import", LOGS, *table(lab))

    runs = {(run.config["origin"]["file"], run.config["origin"].get("run_id")): run for run in lab.folders()}
    lmms_eval = runs.pop((f"lmms_eval/{SAMPLES.name}", None))
    assert (lmms_eval.config["reasoner"]["label"], lmms_eval.metrics["score"]) == ("dummy", 50)
    assert lmms_eval.predictions[0]["prompt"].startswith("Which animal purrs?\nA. cat")
    for epoch in "12":
        failing = runs.pop(("inspect/failing.eval", f"epoch_{epoch}"))
        assert answers(failing) == {"q7": "A", "q3": "B", "q9": "error", "q1": "truncated"}
    assert [answers(run) for run in runs.values()] == [{"q7": "A", "q3": "B", "q9": "A", "q1": "A"}] * 4
    assert "7 imported, 3 passed over" in lab.out and "questions.jsonl: looks like the dataset itself" in lab.err


def test_row_numbers_in_a_log_do_not_outrank_its_questions(lab):
    """Both harnesses count rows, and here the table has other rows under those numbers."""
    reordered = [row | {"id": number} for number, row in enumerate(QUESTIONS[2:] + QUESTIONS[:2], 1)]

    lab.seethink("import", LOGS / "inspect/shuffled.eval", *table(lab, reordered))
    assert answers(lab.folders()[0]) == {"1": "A", "2": "A", "3": "A", "4": "B"}
    lab.seethink("import", SAMPLES, *table(lab, reordered))
    assert [row["prompt"].partition("\n")[0] for row in lab.folders()[0].predictions] == [
        row["question"] for row in reordered
    ]


def test_no_sample_is_scored_against_its_neighbours_question(lab):
    """The table lacks the ninth row, and the first eight cannot be told apart by their text."""
    asked = [*["What is shown?"] * 8, "How many?", "Which colour?"]
    samples = [{"doc_id": at, "input": text, "filtered_resps": f"reply {at}"} for at, text in enumerate(asked)]
    lab.write("log.jsonl", "\n".join(map(json.dumps, samples)))
    rows = [{"id": f"q{at}", "question": text, "answer": f"reply {at}"} for at, text in enumerate(asked) if at != 8]

    lab.seethink("import", "log.jsonl", *table(lab, rows))
    assert lab.folders()[0].metrics["score"] == 100


@pytest.mark.parametrize("log", [SAMPLES, LOGS / "inspect/plain.eval"])
def test_the_log_of_another_task_is_refused(lab, log):
    others = [row | {"question": f"What is {number} squared?"} for number, row in enumerate(QUESTIONS)]
    assert "4 of 4 questions are not those of the dataset" in lab.fails("import", log, *table(lab, others))


def test_a_log_whose_options_stood_in_an_unknown_order_is_refused(lab):
    turned = [row | {"options": row["options"][::-1], "answer": "CBA"["ABC".index(row["answer"])]} for row in QUESTIONS]
    reworded = [row | {"options": [f"a {option}" for option in row["options"]]} for row in turned]
    assert "options may stand in another order" in lab.fails("import", SAMPLES, *table(lab, reworded))

    lab.seethink("import", SAMPLES, *table(lab, turned))  # its prompts list them
    assert lab.folders()[0].metrics["score"] == 50


def test_early_releases_of_lmms_eval_kept_the_row_and_the_unfiltered_reply(lab):
    logs = [
        {"doc_id": 9 - at, "doc": row, "target": row["answer"], "resps": [[row["answer"]]], "filtered_resps": ["-"]}
        for at, row in enumerate(QUESTIONS)
    ]
    lab.write_json("quiz.json", {"args": {"model": "llava", "model_args": "pretrained=me/tiny,x=1"}, "logs": logs})

    lab.seethink("import", "quiz.json", *table(lab))
    assert [(run.config["reasoner"]["label"], run.metrics["score"]) for run in lab.folders()] == [("tiny", 100)]

    lab.write("losses.jsonl", json.dumps({"doc_id": 0, "filtered_resps": [["1.5", "False"], ["0.2", "True"]]}))
    assert "holds likelihoods" in lab.fails("import", "losses.jsonl", *table(lab))


def test_a_log_that_was_cut_is_named(lab):
    lab.write("cut.eval", (LOGS / "inspect/plain.eval").read_bytes()[:3000])
    assert "cut.eval: cannot be unpacked" in lab.fails("import", "cut.eval", *table(lab))
