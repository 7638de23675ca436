"""The Python API, as a notebook uses it."""

import asyncio
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import seethink
from seethink import UserError

COLOURS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255)}


def counted(function, version="1", name=None):
    """The function as a model, and the list of its calls."""
    calls = []

    def model(prompt, pictures):
        calls.append(prompt)
        return function(prompt, pictures)

    return seethink.as_model(model, version=version, name=name or "counted"), calls


def colour_of(prompt, pictures):
    return next(name for name, colour in COLOURS.items() if pictures[0].getpixel((0, 0)) == colour)


def test_a_run_gives_its_score_and_items_from_anywhere_inside_a_running_event_loop(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    async def cell():
        return seethink.run("subset=validation", {"subset.limit": 4}, name="first try", workspace=lab.root)

    run = asyncio.run(cell())

    folder = lab.root / "outputs/runs/first try"
    assert Path.cwd() == tmp_path and Path(run) == folder
    assert len(run.predictions) == len(run.items) == run.metrics["n"] == 4
    assert run.score == 100 * run.predictions["score"].mean()
    assert set(run.predictions["split"]) == {"validation"}
    assert run.usage.loc["reason", "computed"] == 4
    assert seethink.load_run("first try", workspace=str(lab.root)).metrics == run.metrics


def test_the_results_of_a_sweep_go_straight_into_the_other_functions(lab):
    texts = ["Solution: 1", "Solution: 2", "<b>Solution</b>, it's: PARITY"]
    assert seethink.plan({"reasoner.text": texts}, modality="text").calls == 3

    runs = seethink.sweep({"reasoner.text": texts, "reasoner.label": "<i>fake</i>"})

    assert [run.config["reasoner"]["text"] for run in runs] == texts
    assert "one_answer" in runs[0].warnings
    table = seethink.load_runs(sort="score")
    assert list(table["score"]) == sorted((run.score for run in runs), reverse=True)
    assert set(table["captioner"]) == {"fake"}
    comparison, explanation = seethink.compare(runs[0], runs[1]), seethink.explain(table)
    assert comparison.difference == pytest.approx(runs[1].score - runs[0].score)
    assert explanation.n == 12
    ensembles = seethink.ensemble(runs, method="majority_vote")
    assert ensembles.table["method"][0] == "majority_vote"
    assert seethink.report(runs, output="grid.csv").read_text().count("\n") == 4
    for result in (runs, runs[0], comparison, explanation, ensembles, seethink.plan()):
        assert "<table" in result._repr_html_() and "<i>" not in result._repr_html_()


def test_recorded_answers_are_imported_against_a_dataframe_and_judged_by_a_function(lab):
    questions = pd.DataFrame(
        {"id": ["a", "b"], "question": ["Capital of France?", "Of Italy?"], "answer": ["Paris", "Rome"]}
    )
    lab.write("replies.csv", "id,run_id,response\na,1,The City of Light\nb,1,Rome\na,2,Lyon\nb,2,Milan\n")
    judge, calls = counted(lambda *_: "yes")

    (run,) = seethink.import_runs("replies.csv", dataset=questions, judge=judge, where={"run_id": 1})

    assert run.score == 100 and calls
    assert "The rules alone give 50.0%" in seethink.methods(run).paragraph


def test_faults_are_raised_and_never_exit(lab):
    for call, message in (
        (lambda: seethink.run("reasoner=absent"), "unknown"),
        (lambda: seethink.run("reasoner.text=Solution: 1", strict=True), "one_answer"),
        (lambda: seethink.run(reasoner=len), "as_model"),
        (lambda: seethink.run(3), "got int"),
        (lambda: seethink.run(workspace="absent"), "not a folder"),
        (lambda: seethink.explain(seethink.load_runs("score>100")), "no run"),
        (lambda: seethink.as_model(lambda prompt: "A", version="1"), "needs a name"),
        (lambda: seethink.run(reasoner=counted(lambda *_: None)[0]), "returned NoneType"),
        (lambda: seethink.sweep(reasoner=[counted(colour_of)[0], counted(colour_of)[0]]), "two functions"),
    ):
        with pytest.raises(UserError, match=message):
            call()


def test_a_functions_replies_are_stored_under_its_version(lab):
    left, calls = counted(lambda *_: "Solution: 1", "1.0", "side")
    right, later_calls = counted(lambda *_: "Solution: 2", "1.1", "side")
    first = seethink.run(reasoner=left, subset="validation")
    assert len(calls) == 6

    again, second = seethink.sweep(reasoner=[left, right], subset="validation")

    assert (len(calls), len(later_calls)) == (6, 6)
    assert again.folder == first.folder
    assert [set(run.predictions["answer"]) for run in (again, second)] == [{"Left"}, {"Right"}]


def test_an_edited_function_is_asked_again_under_the_same_version(lab):
    for reply, answer in (("Solution: 1", "Left"), ("Solution: 2", "Right")):
        model, _ = counted(lambda *_, reply=reply: reply, name="edited")

        assert set(seethink.run("subset.limit=1", reasoner=model, modality="text").predictions["answer"]) == {answer}


@pytest.mark.parametrize("form", ["path", "text", "bytes", "pillow", "datasets"])
def test_a_dataframe_is_a_dataset_with_pictures_in_any_form(lab, form):
    paths = [Path(f"{name}.png") for name in COLOURS]
    for path, colour in zip(paths, COLOURS.values(), strict=True):
        Image.new("RGB", (4, 4), colour).save(path)
    as_cell = {"path": Path, "text": str, "bytes": Path.read_bytes, "pillow": Image.open}
    as_cell["datasets"] = lambda path: {"bytes": path.read_bytes(), "path": None}
    frame = pd.DataFrame({"question": "Colour?", "answer": [*COLOURS]}, index=pd.Index([7, 3, 5], name="id"))
    frame["image"] = [as_cell[form](path) for path in paths]
    model, calls = counted(colour_of)

    run = seethink.run(dataset=frame, reasoner=model, modality="image")

    assert dict(zip(run.predictions["id"], run.predictions["answer"], strict=True)) == dict(
        zip("735", COLOURS, strict=True)
    )
    assert seethink.run(dataset=frame.copy(), reasoner=model, modality="image").folder == run.folder
    assert len(calls) == 3


def test_a_dataframes_numbers_lists_and_gaps_keep_their_meaning(lab):
    frame = pd.DataFrame(
        {
            "id": [1.0, 2.0, 3.0],
            "question": ["Pick", "A tenth?", "Sodium?"],
            "options": [np.array(["None", "1.50"]), None, np.nan],
            "answer": ["B", np.float32(0.1), "NA"],
        }
    )
    replies = {"Pick": "B", "A te": "1/10", "Sodi": "NA"}

    run = seethink.run(dataset=frame, reasoner=counted(lambda prompt, _: replies[prompt[:4]])[0], modality="text")

    assert list(run.predictions["id"]) == ["1", "2", "3"]
    assert list(run.predictions["label"]) == ["B", "0.1", "NA"]
    assert "A. None\nB. 1.50" in run.predictions["prompt"][0]
    assert run.score == 100


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, seethink; print(sorted({'pandas', 'torch', 'hydra', 'pydantic'} & sys.modules.keys()))"

    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
