"""`seethink runs` and `seethink methods`."""

import json

import pytest
import yaml
from made_runs import grouped_run, model

from seethink.benchmarks.protocol import find_benchmark


@pytest.fixture
def three_runs(lab):
    lab.run("name=left", "reasoner.text=Solution: 1", "subset=validation")
    lab.run(
        "name=mute", "reasoner.text=Hm", "+reasoner.label=quiet", "reasoner.price_input=1000", "reasoner.price_output=0"
    )
    lab.run("name=coin", "reasoner=random", "modality=text")
    lab.calls()
    return lab


def names(lab, *arguments):
    return [row["name"] for row in json.loads(lab.seethink("runs", "--json", *arguments))]


@pytest.mark.slow
def test_runs_are_listed_filtered_and_sorted_and_a_damaged_one_is_named(three_runs):
    lab = three_runs
    rows = {line.split()[0]: line for line in lab.seethink("runs").splitlines()}

    assert "dataset=sample" in rows["3"]
    assert all(text in rows["mute"] for text in ("quiet", "0.0 [0.0, ", "0.1200", "unreadable"))
    assert names(lab, "--where", "reasoner=QUI*,random") == ["coin", "mute"]
    assert names(lab, "--where", "score>0", "--where", "captioner!=none") == ["left"]
    assert names(lab, "--where", "warnings=unreadable") == ["mute"]
    assert names(lab, "--where", "reasoner.price_input=1000") == ["mute"]
    assert names(lab, "--sort", "score")[-1] == names(lab, "--sort", "score", "--reverse")[0] == "mute"
    assert names(lab, "--sort", "cost")[0] == "mute"
    assert "Did you mean 'score'" in lab.fails("runs", "--sort", "scor")
    assert "Give a number" in lab.fails("runs", "--where", "score>high")
    lab.write("outputs/runs/left/metrics.json", "<<<<<<< HEAD")
    assert names(lab) == ["coin", "mute"] and "left/metrics.json" in lab.err


def test_an_own_table_is_listed_by_its_name_and_is_still_a_table(lab):
    grouped_run(lab.root, "mine", [1, 0], source="data/birds.csv")
    grouped_run(lab.root, "frame", [1, 0], source="data/frames/0123456789ab.jsonl")

    assert names(lab, "--where", "dataset=birds") == ["mine"] and "DataFrame 012345 " in lab.seethink("runs")
    assert names(lab, "--where", "dataset=table") == ["frame", "mine"]


@pytest.mark.parametrize(("backend", "cost"), [("local.Transformers", 2), ("hosted.OpenAI", None)])
def test_a_cost_that_lacks_a_services_part_is_not_given(lab, backend, cost):
    roles = {"captioner": model("c", price_input=1), "reasoner": model("x", _target_=f"seethink.models.{backend}")}
    grouped_run(lab.root, "run", [1, 0], config={"reasoner": model("x")})
    config = lab.root / "outputs/runs/run/config.yaml"
    lab.write_yaml(config, yaml.safe_load(config.read_bytes()) | roles)
    lab.write_json("outputs/runs/run/usage.json", {"caption": {"total_cost": 2}, "reason": {"total_cost": 0}})

    assert json.loads(lab.seethink("runs", "--json"))[0]["cost"] == cost


@pytest.mark.slow
def test_renaming_and_removing_leave_the_store_and_other_files_alone(three_runs):
    lab = three_runs
    notes = lab.write("outputs/runs/mute/notes.txt", "mine")
    assert "exists" in lab.fails("runs", "rename", "left", "mute")
    assert "cannot name" in lab.fails("runs", "rename", "left", "../up")
    assert "not a finished run" in lab.fails("runs", "remove", "coin", "absent")

    lab.seethink("runs", "rename", "left", "baseline")
    assert json.loads(lab.seethink("compare", "baseline", "coin", "--json"))["first"]["name"] == "baseline"
    lab.seethink("runs", "remove", "mute", "coin")

    assert names(lab) == [*json.loads((lab.root / "outputs/scores.json").read_bytes())] == ["baseline"]
    assert notes.read_text() == "mine" and not (lab.root / "outputs/runs/coin").exists()
    lab.run("reasoner.text=Hm")
    assert lab.calls() == []


@pytest.mark.slow
def test_the_methods_paragraph_states_what_the_run_recorded(lab):
    sampling = ("reasoner.temperature=0.7", "reasoner.seed=3", "reasoner.trigger=Sequence", "reasoner.stop=refusal")
    run = lab.run("name=sampled", "dataset=flip", "dataset.source=data/sample", "subset.limit=5", *sampling)

    text = lab.seethink("methods", "sampled")

    for fact in (
        run.config["dataset"]["fingerprint"][:12],
        "5 items (a random sample of at most 5 with seed 0)",
        "captioned by captioner (",
        "greedy decoding, at most ",
        "sampling with temperature 0.7 and seed 3",
        "5 got a refusal",
        find_benchmark("seethink.benchmarks.flip").scoring,
        "Wilson",
        run.predictions[0]["prompt"],
        "@inproceedings{plesner2025flip",
    ):
        assert fact in text
