import csv
import subprocess
import sys
from pathlib import Path

import pytest


def results(**guesses):
    """The authors' shape, with marks that are all false."""
    return {"flips_res": {f"/flip/sample-{name}": {"acc": False, "guess": guess} for name, guess in guesses.items()}}


def test_a_result_file_gives_a_run_each_and_its_own_marks_count_for_nothing(lab):
    first = results(
        chicken="Left", race="Right", fishing="Failed, model_response[-100:] = Solution: 1", bread="Timeout 2"
    )
    content = {
        "param_file": "x",
        "stable_context": {"a": "b"},
        "big": {"blip": first, "sum__blip": results(race="Left")},
    }
    lab.write_json("results.json", content)

    lab.seethink("import", "results.json")

    plain, summarised = lab.folders()
    assert {row["id"][7:]: (row["status"], row["score"]) for row in plain.predictions} == {
        "chicken": ("ok", 1),
        "race": ("ok", 0),
        "fishing": ("unparsed", 0),
        "bread": ("error", 0),
    }
    assert "on 4 items" in lab.out and (summarised.metrics["score"], summarised.metrics["n"]) == (100, 1)
    assert [summarised.config[role]["label"] for role in ("captioner", "summariser", "reasoner")] == [
        "blip",
        "sum",
        "big",
    ]


def test_a_named_subset_keeps_what_the_file_lacks_in_the_denominator(lab):
    lab.write("answers.csv", "id,answer,label,correct\nsample-chicken,1,Left,0\nsample-race,Solution: 1,Left,0\n")

    lab.seethink("import", "answers.csv", "subset=validation", "name=mine", "reasoner.label=my_model")

    (run,) = lab.folders()
    assert (run.metrics["n"], run.metrics["status"]["missing"]) == (6, 4) and "lacks 4 of the 6" in lab.err
    assert run.metrics["score"] == pytest.approx(100 / 3)
    assert (run.path.name, run.config["reasoner"]["label"]) == ("mine", "my_model")


def test_runs_of_a_table_are_told_apart_and_can_be_chosen(lab):
    lab.write("answers.tsv", "run_id\treasoner\tflip_id\tguess\n1\tm\tsample-race\tLeft\n2\tm\tsample-race\tRight\n")
    lab.seethink("import", "answers.tsv")
    assert [run.metrics["score"] for run in lab.folders()] == [100, 0]
    lab.seethink("import", "answers.tsv", "--where", "run_id=2", "subset=validation")
    assert [run.config["origin"]["run_id"] for run in lab.folders()] == ["2"]
    assert "Valid choices: 1, 2" in lab.fails("import", "answers.tsv", "--where", "run_id=3")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,guess\nsample-race,Left\nsample-race,Right\n", "row 3"),
        ("id,guess\nsample-race,Left,extra\n", "row 2"),
        ("flip,guess\nsample-race,Left\n", "no column is called id"),
        ("id,guess\n", "holds no answers"),
        ("id,guess\nother,Left\n", "dataset=sample"),
    ],
)
def test_a_table_that_cannot_be_scored_is_named(lab, content, cause):
    lab.write("answers.csv", content)
    message = lab.fails("import", "answers.csv")
    assert "answers.csv" in message and cause in message


@pytest.mark.slow
def test_one_command_recomputes_the_papers_tables(lab, reference, flip_archive):
    script, flip = Path(__file__).parents[2] / "scripts/flip_paper_tables.py", reference / "flip"
    command = [
        script,
        flip / "predictions.csv.gz",
        flip / "expected.csv",
        f"dataset.source={flip_archive('tasks_all')}",
    ]

    lines = subprocess.run([sys.executable, *command], check=True, capture_output=True, text=True).stdout.splitlines()

    with (flip / "expected.csv").open() as file:
        for row, line in zip(csv.DictReader(file), lines[1:-1], strict=True):
            assert float(line.split()[3]) == pytest.approx(float(row["recomputed"]), abs=2e-4)
    assert lines[-1] == "173 of 174 values round to the paper's"
    assert any("77.9  77.8983  ChatGPT_4_turbo, BLIP2_flan_t5_xxl" in line for line in lines)
