"""People's verdicts, and the marking again of runs that older rules marked."""

import csv
import json

import pytest
import yaml

import seethink
from seethink.config.experiment import compose
from seethink.core.workspace import Workspace
from seethink.scoring import RULES_VERSION
from seethink.stages import score

QUESTIONS = """id,question,answer
held,Where is the Louvre?,Paris
open,Which city?,New York
sum,What sum?,007
odd,Who?,Ann
"""
REPLIES = {"held": "The Louvre is in Paris.", "open": "They call it NYC.", "sum": "-2", "odd": "Bob"}


def imported(lab, name="first", **replies):
    lab.write("questions.csv", QUESTIONS)
    lab.write(
        "replies.jsonl", "\n".join(json.dumps({"id": k, "prediction": v}) for k, v in (REPLIES | replies).items())
    )
    lab.seethink("import", "replies.jsonl", "dataset=table", "dataset.source=questions.csv", f"name={name}")
    return lab.root / "outputs/runs" / name


def metrics(folder):
    return json.loads((folder / "metrics.json").read_bytes())


def sheet(lab):
    with seethink.review("first").path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def saved(lab, rows, **verdicts):
    """As a spreadsheet in Germany saves it, after the rows were sorted anew."""
    with (lab.root / "filled.csv").open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, list(rows["open"]), delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"verdict": verdicts.get(key, "")} for key, row in reversed(rows.items()))
    return "filled.csv"


def test_people_settle_the_undecided_replies_for_every_run_that_gives_them(lab):
    first, other = imported(lab), imported(lab, "other", odd="Ann")
    assert (metrics(first)["score"], metrics(first)["score_high"]) == (25, 50)
    assert "up to 75.0% if the undecided replies are right" in lab.out
    assert "add a judge" in metrics(first)["warnings"]["unreadable"]

    rows = sheet(lab)
    assert [key for key, row in rows.items() if row["why"] == "undecided"] == ["open"]
    assert (rows["sum"]["reply"], rows["sum"]["reference"]) == ("'-2", "'007")
    lab.seethink("review", "first", "--verdicts", saved(lab, rows, open="Yes ", held="no", odd="0"))

    assert "3 marks are a person's, and in their sample the rules agreed on 1 of 2" in lab.out
    assert (metrics(first)["score"], metrics(first)["score_high"]) == (25, 25)
    assert (metrics(other)["score"], seethink.load_run("other").metrics["people"]["marks"]) == (50, 2)
    assert metrics(imported(lab, "later"))["people"] == metrics(first)["people"]
    assert list(sheet(lab)) == ["sum"]


def test_the_scores_that_dvc_compares_follow_a_verdict_in_every_run(lab):
    imported(lab), imported(lab, "other", odd="Ann")

    seethink.review("first", saved(lab, sheet(lab), open="yes"))

    scores = json.loads((lab.root / "outputs/scores.json").read_bytes())
    assert (scores["first"]["score"], scores["other"]["score"]) == (50, 75)


def test_answers_in_other_words_get_their_warning_beside_unreadable_ones(lab):
    warnings = metrics(imported(lab, odd="<answer>the tall woman on the left</answer>"))["warnings"]

    assert "would be 50.0%" in warnings["unreadable"] and "between 25.0% and 75.0%" in warnings["undecided"]


def test_a_changed_verdict_changes_what_dvc_knows_of_the_score_stage(lab):
    imported(lab)
    rows, (experiment, _) = sheet(lab), compose(Workspace(lab.root))
    sections = [score.configure(experiment).verdicts]
    for verdict in ("yes", "0,5"):
        seethink.review("first", saved(lab, rows, open=verdict))
        sections.append(score.configure(experiment).verdicts)

    assert len(set(sections)) == 3
    assert seethink.load_run("first").metrics["score"] == 37.5


def test_no_verdict_is_lost_or_misread(lab):
    imported(lab)
    rows = sheet(lab)
    assert "the verdict is 'maybe'" in lab.fails("review", "first", "--verdicts", saved(lab, rows, open="maybe"))
    assert "holds verdicts that are not stored" in lab.fails("review", "first", "--out", saved(lab, rows, open="no"))
    imported(lab, "other", open="Boston")
    assert "fits no reply of other" in lab.fails("review", "other", "--verdicts", "filled.csv")
    assert not (lab.root / "reviews").exists()
    lab.write("reviews/verdicts.jsonl", "<<<<<<< HEAD\n")
    assert "line 1: this is no verdict" in lab.fails("compare", "first", "other")


@pytest.fixture
def older(lab):
    """A run as an earlier release marked it: no point for the sentence, and one from a judge."""
    folder = imported(lab, "older")
    rows = [json.loads(line) for line in (folder / "predictions.jsonl").read_bytes().splitlines()]
    for row in rows:
        row |= {"score": 0, "status": "ok", "answer": "x"}
        if row["id"] == "open":
            row |= {"score": 1, "decided_by": "judge", "judge": {"job": "mark", "outcome": "decided", "reply": "Yes."}}
    (folder / "predictions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    lab.write_json(folder / "metrics.json", {"score": 25, "ci_low": 0, "ci_high": 60, "n": 4, "status": {"ok": 4}})
    config = yaml.safe_load((folder / "config.yaml").read_bytes())
    wording = dict.fromkeys(("choose", "several", "mark"), "")
    judge = {"choice": "gone", "label": "gone", "_target_": "no_such.Judge", "wording": wording}
    lab.write_yaml(folder / "config.yaml", config | {"judge": judge, "digests": {}})
    return folder


@pytest.mark.slow
def test_an_older_run_is_marked_again_with_its_judges_verdicts_and_left_as_it_is(lab, older):
    files = {path: path.read_bytes() for path in older.iterdir()}
    marked = seethink.load_run("older").metrics

    assert (marked["score"], marked["rules"]["score"], marked["rules_version"]) == (50, 25, RULES_VERSION)
    assert (marked["judge"]["decided"], marked["judge"]["not_asked"]) == (1, 2)
    imported(lab)
    assert "50.0" in lab.seethink("compare", "older", "first")
    assert {path: path.read_bytes() for path in older.iterdir()} == files
