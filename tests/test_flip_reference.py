"""FLIP's real data. These tests skip without SEETHINK_REFERENCE_DATA."""

import json
from collections import Counter

import pytest
from stages_run import artefact, models_called, run_stages

from seethink.benchmarks.flip import BENCHMARK
from seethink.config.experiment import compose
from seethink.core.workspace import BUNDLED, Workspace

pytestmark = pytest.mark.slow

HALVES = ("val_half_1", "val_half_2")


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "flip/expected.json").read_bytes())["dataset"]


@pytest.fixture(scope="module")
def subsets(reference):
    return json.loads((reference / "flip/subsets.json").read_bytes())


@pytest.fixture
def tasks(flip_archive, tmp_path_factory, monkeypatch):
    """The tests share a store, so that the 11,674 files are hashed once."""
    monkeypatch.setenv("SEETHINK_STORE", str(tmp_path_factory.getbasetemp() / "flip_store"))
    return str(flip_archive("tasks_all"))


def selected(lab):
    return {row["id"] for row in artefact(lab, "evaluated.jsonl")}


def test_all_tasks_load_with_the_expected_counts_and_hold_the_papers_validation_set(lab, tasks, expected, subsets):
    lab.params(modality="text")
    run_stages(lab, {"dataset.source": tasks, "reasoner.text": "Solution: 1"})
    rows, metrics = lab.current.predictions, lab.current.metrics
    names = [(item["groups"]["split"], {each["name"] for each in item["pictures"]}) for item in lab.current.items]

    assert metrics["n"] == metrics["status"]["ok"] == expected["total"] == 11674
    assert Counter(row["groups"]["split"] for row in rows) == expected["splits"]
    assert Counter(f"{row['label']}_{row['groups']['consensus']}" for row in rows) == expected["labels"]
    assert Counter(str(len(own)) for _, own in names) == expected["flips_by_distinct_image_ids"]
    assert Counter(split for split, own in names for _ in own) == expected["image_ids_per_split"]
    assert metrics["human"]["votes"] == expected["human_votes"]
    assert metrics["human"]["score"] == pytest.approx(100 * expected["human_votes_agreeing"] / expected["human_votes"])
    unvoted = sum(not any(label["details"]["votes"].values()) for label in artefact(lab, "labels.jsonl"))
    assert unvoted == expected["flips_without_left_or_right_votes"]
    assert metrics["score"] == pytest.approx(100 * (5516 + 250) / 11674)
    assert all(row["cluster"].startswith("author-") for row in rows)

    halves = compose(Workspace(lab.root), ["subset=paper_validation"])[0].subset.named
    shipped = {name: (BUNDLED / f"seethink/benchmarks/flip/subsets/{name}.txt").read_text().split() for name in halves}
    splits = {row["id"]: row["groups"]["split"] for row in rows}
    assert {name: set(ids) for name, ids in shipped.items()} == {it: set(subsets[it]) for it in HALVES}
    assert all(splits[flip] in BENCHMARK.named_sets[name] for name, ids in shipped.items() for flip in ids)


def test_short_announces_the_16_ids_that_no_longer_exist(lab, tasks, subsets, capsys):
    lab.params(modality="text", subset="short")
    run_stages(lab, {"dataset.source": tasks}, until="select")
    notes = capsys.readouterr().err
    listed = {*subsets["short_train"], *subsets["short_validation"]}

    assert selected(lab) < listed and len(selected(lab)) == 579
    assert "16 of the 595 ids" in notes
    assert all(gone in notes for gone in listed - selected(lab))


def test_the_story_texts_equal_the_authors_byte_for_byte(lab, tasks, reference, flip_archive):
    recorded = [
        (entry["name"].removeprefix("/flip/"), entry["task_captions"])
        for path in flip_archive("history_exemplars").rglob("*_samples.json")
        for entry in json.loads(path.read_bytes())
    ]
    protocol = reference / "flip/protocol.json"
    question = json.loads(protocol.read_bytes())["story_prompt"]
    lab.params(captioner="file")
    values = {
        "dataset.source": tasks,
        "subset.named": ["history_pool_1", "history_pool_2"],
        "captioner.path": sorted(map(str, flip_archive("captions").glob("captions/exp4/*.json"))),
        "prompt.wording": str(protocol),
    }

    run_stages(lab, values)
    prompts = {row["id"]: row["prompt"] for row in lab.current.predictions}

    assert (len(recorded), len(prompts)) == (5138, 2046)
    assert [name for name, stories in recorded if prompts[name] != question.replace("{stories}", stories)] == []


def test_each_distinct_real_picture_is_captioned_once(lab, flip_archive, subsets):
    folder = flip_archive("flips_with_images")
    files = list(folder.rglob("*.png"))
    distinct = len({path.read_bytes() for path in files})

    run = lab.run(f"dataset.source={folder}")

    assert run.ids == sorted(subsets["with_images"])
    assert models_called(lab) == {"captioner": distinct, "reasoner": 300}
    assert distinct < len(files) == 1255
    stacks = [[picture["sha256"] for picture in item["pictures"]] for item in run.items]
    assert sum(set(hashes[:4]) != set(hashes[4:]) for hashes in stacks) == 8
