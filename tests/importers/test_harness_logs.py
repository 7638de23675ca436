"""The per-sample logs of lmms-eval and Inspect. logs/README.md says how each was made."""

import gzip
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


@pytest.mark.slow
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


def jsonl(rows):
    return "\n".join(map(json.dumps, rows))


def test_row_numbers_in_a_log_do_not_outrank_its_questions(marks):
    """Both harnesses count rows, and here the table has other rows under those numbers."""
    reordered = [row | {"id": number} for number, row in enumerate(QUESTIONS[2:] + QUESTIONS[:2], 1)]

    assert [verdict.answer for verdict in marks(LOGS / "inspect/shuffled.eval", reordered).values()] == [*"AAAB"]
    assert [verdict.score for verdict in marks(SAMPLES, reordered).values()] == [1, 0, 1, 0]


def test_no_sample_is_scored_against_its_neighbours_question(score):
    """The table lacks the ninth row, and the first eight cannot be told apart by their text."""
    asked = [*["What is shown?"] * 8, "How many?", "Which colour?"]
    samples = [{"doc_id": at, "input": text, "filtered_resps": f"reply {at}"} for at, text in enumerate(asked)]
    rows = [{"id": f"q{at}", "question": text, "answer": f"reply {at}"} for at, text in enumerate(asked) if at != 8]

    assert score(jsonl(samples), rows, "log.jsonl") == 100


@pytest.mark.parametrize("log", [SAMPLES, LOGS / "inspect/plain.eval"])
def test_the_log_of_another_task_is_refused(refusal, log):
    others = [row | {"question": f"What is {number} squared?"} for number, row in enumerate(QUESTIONS)]
    assert "4 of 4 questions are not those of the dataset" in refusal(log, others)


def test_a_log_whose_options_stood_in_an_unknown_order_is_refused(score, refusal):
    turned = [row | {"options": row["options"][::-1], "answer": "CBA"["ABC".index(row["answer"])]} for row in QUESTIONS]
    reworded = [row | {"options": [f"a {option}" for option in row["options"]]} for row in turned]

    assert "options may stand in another order" in refusal(SAMPLES, reworded)
    assert score(SAMPLES, turned) == 50  # its prompts list them


def test_early_releases_of_lmms_eval_kept_the_row_and_the_unfiltered_reply(lab):
    logs = [
        {"doc_id": 9 - at, "doc": row, "target": row["answer"], "resps": [[row["answer"]]], "filtered_resps": ["-"]}
        for at, row in enumerate(QUESTIONS)
    ]
    lab.write_json("quiz.json", {"args": {"model": "llava", "model_args": "pretrained=me/tiny,x=1"}, "logs": logs})

    lab.seethink("import", "quiz.json", *table(lab))
    assert [(run.config["reasoner"]["label"], run.metrics["score"]) for run in lab.folders()] == [("tiny", 100)]


def test_likelihoods_and_a_cut_archive_are_refused(refusal):
    losses = json.dumps({"doc_id": 0, "filtered_resps": [["1.5", "False"], ["0.2", "True"]]})
    assert "holds likelihoods" in refusal(losses, QUESTIONS, "losses.jsonl")
    assert "cannot be unpacked" in refusal((LOGS / "inspect/plain.eval").read_bytes()[:3000], QUESTIONS, "cut.eval")


@pytest.mark.slow
def test_the_right_answers_to_math_vision_all_find_their_questions(marks, reference):
    path = reference / "tables/published/mathv_test.jsonl.gz"
    samples = []
    for at, row in enumerate(map(json.loads, gzip.decompress(path.read_bytes()).splitlines())):
        options = "\n".join(f"{letter}. {option}" for letter, option in zip("ABCDE", row["options"], strict=False))
        prompt = f"Box the answer.{row['question']}" + (f"\nChoices: {options}\nGive a letter." if options else "")
        samples.append({"doc_id": at, "target": row["answer"], "input": prompt, "filtered_resps": row["answer"]})

    assert {verdict.score for verdict in marks(jsonl(samples), path, "log.jsonl").values()} == {1}


def write_tasks(lab, targets=("(A)", "(B)", "(A)", "(C)")):
    """One command's logs of two tasks of a benchmark, each counted from 0, and of another benchmark."""
    for task, rows in (("quiz_pets", QUESTIONS[:2]), ("quiz_things", QUESTIONS[2:])):
        samples = [
            {
                "doc_id": at,
                "target": targets[QUESTIONS.index(row)],
                "input": row["question"] + "".join(f"\n({a}) {b}" for a, b in zip("ABC", row["options"], strict=True)),
                "filtered_resps": "A",
            }
            for at, row in enumerate(rows)
        ]
        lab.write(f"logs/tiny/0101_samples_{task}.jsonl", jsonl(samples))
    other = {"doc_id": 0, "target": "4", "input": "What is 2 squared?", "filtered_resps": "4"}
    lab.write("logs/tiny/0101_samples_sums.jsonl", jsonl([other]))
    lab.write_json("logs/tiny/0101_results.json", {"group_subtasks": {"quiz": ["quiz_pets", "quiz_things"]}})


def scores(lab):
    return [(run.metrics["score"], run.metrics["n"]) for run in lab.folders()]


@pytest.mark.parametrize("path", ["logs", "logs/tiny/0101_results.json"])
def test_the_task_files_of_one_command_are_one_run(lab, path):
    write_tasks(lab)
    lab.seethink("import", path, *table(lab))
    assert scores(lab) == [(50, 4)] and "0101_samples_sums.jsonl" in lab.err


def test_a_fault_in_one_task_file_gives_no_run_of_the_others(lab):
    write_tasks(lab, targets="ABAB")
    assert "its own label differs" in lab.fails("import", "logs/tiny/0101_results.json", *table(lab))


@pytest.mark.slow
def test_logs_need_no_dataset_and_give_a_run_for_each_benchmark(lab):
    write_tasks(lab)
    lab.seethink("import", "logs")
    assert scores(lab) == [(50, 4), (100, 1)]


@pytest.mark.slow
def test_the_letters_that_an_instruction_lists_are_no_labels_in_the_question(lab):
    """As in lmms-eval's prompt for BLINK."""
    asked = "Give one letter from the choices (A, B).\nWhich is nearer?\n(A) the cat\n(B) the dog"
    sample = {"doc_id": 0, "target": "(B)", "input": asked, "filtered_resps": "Point B is nearer to the camera."}
    lab.seethink("import", lab.write("log.jsonl", jsonl([sample])))
    assert scores(lab) == [(100, 1)]


@pytest.mark.slow
def test_logs_of_the_same_questions_share_their_dataset(lab):
    runs = []
    for name in ("plain.eval", "solver_shuffle.eval", "shuffled.eval"):
        lab.seethink("import", LOGS / "inspect" / name, "dataset=table")
        runs += lab.folders()
    assert [run.metrics["score"] for run in runs] == [75, 75, 75]
    assert runs[0].config["dataset"] == runs[1].config["dataset"]


@pytest.mark.parametrize(
    ("targets", "cause"),
    [
        (["answer"] * 10, "every target is 'answer'"),
        (["0", "1"], "neither the letters nor the texts"),
        (["The picture shows a dog, which is the animal that barks, while the cat purrs."], "targets are"),
    ],
)
def test_targets_that_are_not_answers_need_the_dataset(lab, targets, cause):
    asked = "Which barks?\nA. cat\nB. dog" if "0" in targets else "Which barks?"
    rows = [{"doc_id": at, "target": own, "input": asked, "filtered_resps": "B"} for at, own in enumerate(targets)]
    message = lab.fails("import", lab.write("log.jsonl", jsonl(rows)))
    assert cause in message and "dataset.source" in message
