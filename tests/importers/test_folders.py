"""`seethink import DIR`."""

import csv
import json

import pytest

from seethink.api import import_target

FLIPS = ("chicken", "race", "fishing", "bread")


def results(guess, flips=FLIPS):
    return {"flips_res": {f"/flip/sample-{name}": {"guess": guess} for name in flips}}


def names(lab):
    return sorted(run.path.name.rpartition("-")[0] for run in lab.folders())


def test_a_folder_gives_every_run_that_it_can_and_lists_the_rest(lab, monkeypatch):
    first = {"big": {"blip": results("Left"), "llava": results("Right"), "never": results("Left", ())}}
    lab.write_json("old/big.json", first)
    lab.write_json("old/big (copy).json", first)
    lab.write_json("old/again/big.json", {"big": {"blip": results("Right")}})
    lab.write("old/cut.json", json.dumps(first)[:60])
    (lab.root / "old/gone.csv").symlink_to("nowhere.csv")
    lab.write("old/plots/a.png", b"\x89PNG")
    lab.write("old/plots/b.png", b"\x89PNG")
    stages, execute = [], import_target.execute
    monkeypatch.setattr(import_target, "execute", lambda name, *rest: stages.append(name) or execute(name, *rest))

    lab.seethink("import", "old")

    assert names(lab) == ["sample-blip-big", "sample-blip-big-again", "sample-llava-big"]
    assert stages == ["download"]
    for line in ("cut.json: not valid JSON", "a copy of big.json", "plots/a.png, plots/b.png: not a result file"):
        assert line in lab.err
    assert "big.json (never big)" in lab.err and "gone.csv: a link to a file that is not there" in lab.err
    assert all("partial" in run.metrics["warnings"] for run in lab.folders())


def test_files_that_name_no_model_are_told_apart_by_their_paths_and_keep_their_names(lab):
    for model in ("gpt-4.1", "gpt-4.5"):
        lab.write(f"old/{model}/predictions.csv", "id,guess\nsample-race,Left\n")
    lab.seethink("import", "old")
    before = {run.path for run in lab.folders()}
    assert [run.config["reasoner"]["label"] for run in lab.folders()] == ["gpt-4.1", "gpt-4.5"]

    lab.write("old/llava.csv", "id,captioner,guess\nsample-race,blip,Left\nsample-chicken,blip,Left\n")
    lab.seethink("import", "old")
    assert len({run.path for run in lab.folders()} - before) == 1


def test_a_copy_of_the_labels_and_the_answers_to_a_larger_dataset_give_no_run(lab):
    lab.write("q.csv", "id,question,answer\n" + "".join(f"{n},Twice {n}?,{2 * n}\n" for n in range(10)))
    lab.write("old/key.csv", "id,answer\n" + "".join(f"{n},{2 * n}\n" for n in range(10)))
    for name, count in (("ours", 10), ("other", 30)):
        lab.write(f"old/{name}.csv", "id,prediction\n" + "".join(f"{n},4\n" for n in range(count)))

    lab.seethink("import", "old", "dataset=table", "dataset.source=q.csv")

    assert names(lab) == ["q-ours"]
    assert "key.csv: looks like the dataset itself" in lab.err and "other.csv: most of its ids" in lab.err


def test_a_folder_without_a_run_fails_with_the_likeliest_cause(lab):
    lab.write("old/a.txt", "notes")
    lab.write("old/answers.csv", "id,guess\nother,Left\n")
    assert "answers.csv: none of its 1 rows" in lab.fails("import", "old")


def test_lone_files_of_one_name_go_by_their_folders(lab):
    for model, side in (("llava", "Left"), ("qwen", "Right")):
        lab.seethink("import", lab.write_json(f"{model}/prediction.json", [{"id": "sample-race", "guess": side}]))
        config = lab.folders()[0].config
        assert (config["reasoner"]["label"], config["origin"]["file"]) == (model, f"{model}/prediction.json")


@pytest.mark.slow
def test_the_authors_folders_give_their_recorded_counts_and_only_partial_runs_are_called_so(
    lab, reference, flip_archive
):
    with (reference / "flip/runs.csv").open() as file:
        recorded = [
            row for row in csv.DictReader(file) if (flip_archive("native_results") / row["source_file"]).exists()
        ]

    lab.seethink(
        "import", flip_archive("native_results"), "dataset=flip", f"dataset.source={flip_archive('tasks_all')}"
    )

    got = [(m["n"], round(m["score"], 4), "partial" in m["warnings"]) for m in (run.metrics for run in lab.folders())]
    assert sorted(got) == sorted(
        (int(row["n"]), float(row["accuracy"]), row["status"] == "partial") for row in recorded
    )
