import dataclasses
import json
import zipfile

import pytest
import yaml
from fake_models import Scripted
from made_runs import flip_run, multi_run

from seethink.analysis.grid import build_grids
from seethink.analysis.grid_formats import as_csv, as_latex, as_markdown, as_text
from seethink.runs.folder import Run

EVEN = "LR" * 50


@pytest.mark.parametrize(
    ("answers", "labels", "names"),
    [
        ("LRRL" * 25, EVEN, []),
        ("L" * 100, EVEN, ["one_answer"]),
        ("L" * 95 + "R" * 5, EVEN, ["one_answer"]),
        ("L" * 80 + "R" * 20, EVEN, []),
        ("L" * 100, "L" * 95 + "R" * 5, []),  # the labels are as alike as the answers
        ("LL", "LR", []),
        ("-" + EVEN[1:], EVEN, []),
        ("-" * 10 + EVEN[10:], EVEN, ["unreadable"]),
        ("-" * 50 + "L" * 50, EVEN, ["one_answer", "unreadable"]),
    ],
)
def test_which_answers_earn_a_warning(tmp_path, answers, labels, names):
    assert list(flip_run(tmp_path, "run", answers, labels).metrics["warnings"]) == names


def test_short_answers_hide_no_habit_in_the_choices(tmp_path):
    questions = [(f"p{n}", "SA", "ABCD"[n % 4]) for n in range(20)] + [(f"b{n}", "FB", str(n)) for n in range(20)]

    run = multi_run(tmp_path, "run", questions, ["A"] * 20 + [str(n) for n in range(20)])

    assert "20 of the 20 readable answers of type SA" in run.warnings["one_answer"]


def test_a_warning_gives_the_highest_score_left_open_wherever_the_score_shows(lab):
    runs = [flip_run(lab.root, "sound", EVEN, EVEN), flip_run(lab.root, "mute", "-" * 30 + "L" * 20 + EVEN[50:], EVEN)]
    sentence = runs[1].warnings["unreadable"]

    lab.seethink("compare", "sound", "mute")

    assert "30 of 100 items" in sentence and "60.0% would be 90.0%" in sentence and sentence in lab.err
    assert sentence in json.loads(lab.seethink("compare", "sound", "mute", "--json"))["warnings"][0]
    for table in (as_text, as_markdown, as_csv, as_latex):
        assert table(*build_grids(runs)).count("30 of 100 items") == 1


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "name"), [("length", "truncated"), ("refusal", "refused")])
def test_failed_calls_are_warned_of_in_the_terminal(lab, stop, name):
    run = lab.run("subset.limit=4", "reasoner.text=Well", f"reasoner.stop={stop}")

    assert list(run.metrics["warnings"]) == [name] and f"warning: {run.metrics['warnings'][name]} [{name}]" in lab.err


@pytest.mark.slow
@pytest.mark.parametrize("text", ["' '", "'<think>a cat</think>'", "'\u200b'"])
def test_a_models_empty_caption_is_an_error(lab, text):
    run = lab.run("subset.limit=2", f"captioner.text={text}")

    assert run.metrics["status"]["error"] == 2 and "empty" in run.predictions[0]["error"]
    assert list(run.metrics["warnings"]) == ["errors"] and {call["model"] for call in lab.calls()} == {"captioner"}


@pytest.mark.slow
@pytest.mark.parametrize("gap", [" ", "NA"])
def test_a_files_empty_caption_is_counted(lab, gap):
    lab.run("subset.limit=2", "name=first")
    lab.seethink("export", "first", "--captions", "captions.json")
    captions = json.loads((lab.root / "captions.json").read_bytes())
    lab.write_json("captions.json", captions | {next(iter(captions)): {"fake": gap}})

    run = lab.run("subset.limit=2", "captioner=file", "captioner.path=captions.json")

    assert run.metrics["status"]["ok"] == 2
    assert run.metrics["warnings"]["empty_captions"].startswith("1 picture has an empty caption")


@pytest.mark.slow
@pytest.mark.parametrize("role", ["captioner", "reasoner"])
def test_two_model_ids_in_one_role_are_warned_of_from_the_store_too(lab, monkeypatch, role):
    generate = Scripted.generate

    def under_two_ids(self, requests):
        for number, (request, reply) in enumerate(generate(self, requests)):
            yield request, dataclasses.replace(reply, served_model=f"x-{number % 2 * (self.model == role)}")

    monkeypatch.setattr(Scripted, "generate", under_two_ids)
    first, again = (lab.run("subset.limit=2").metrics["warnings"] for _ in range(2))

    assert first == again and f"run the {role} answered under 2 model ids ('x-0', 'x-1'), so" in first["several_models"]


def test_an_import_of_part_of_the_selection_is_partial(lab):
    lab.write("answers.csv", "id,guess\nsample-chicken,Left\nsample-race,Left\n")

    lab.seethink("import", "answers.csv", "subset=validation")

    assert "only 2 of 6 items" in lab.folders()[0].metrics["warnings"]["partial"] and "[partial]" in lab.err


def test_a_folder_without_stored_warnings_gets_the_same_ones(tmp_path):
    run = flip_run(tmp_path, "run", "-" * 10 + "L" * 90, EVEN)
    old_metrics = {key: value for key, value in run.metrics.items() if key != "warnings"}
    (run.folder / "metrics.json").write_text(json.dumps(old_metrics))
    (run.folder / "config.yaml").write_text(yaml.safe_dump(run.config))

    assert Run(run.folder).warnings == run.metrics["warnings"] != {}


@pytest.mark.slow
def test_a_submission_says_what_it_covers_and_carries_the_warnings(lab):
    whole = lab.run("dataset=sample_exam", "modality=text").metrics["n"]
    run = lab.run(
        "dataset=sample_exam",
        "modality=text",
        "subset.limit=2",
        "reasoner.text=Hm",
        "reasoner.stop=length",
        "name=mine",
    )

    assert f"covers 2 of the release's {whole} questions" in lab.seethink("export", "mine", "-o", "mine.zip")
    with zipfile.ZipFile(lab.root / "mine.zip") as archive:
        assert json.loads(archive.read("args.json"))["seethink"]["warnings"] == run.metrics["warnings"]
    assert "[truncated]" in lab.err


@pytest.mark.slow
def test_a_doubt_about_the_table_stays_with_the_score(lab):
    (lab.root / "q.csv").write_text("id,question,answer\n1,What? Answer: cat,cat\n2,Who? Answer: dog,dog\n")
    table = ("dataset=table", "dataset.source=q.csv", "modality=text")

    for _ in ("loaded", "kept"):
        assert lab.run(*table).metrics["warnings"]["leaked_answers"].startswith("q.csv, row 2: the question ends in")
