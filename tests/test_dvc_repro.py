"""What `dvc repro` runs again after each kind of change. Each repro costs seconds, so the checks are chained."""

import shutil

import pytest
from flips import FLIPS, captions, picture_bytes, write_folder
from stages_run import models_called, repro

from seethink.stages import STAGES

pytestmark = pytest.mark.slow


def from_stage(name):
    return {"compose", *STAGES[STAGES.index(name) :]}


def test_only_what_a_change_reaches_runs_again(lab):
    assert sorted(repro(lab)) == sorted(["compose", *STAGES])
    assert models_called(lab) == {"captioner": 48, "reasoner": 12}
    results = lab.current.results
    assert lab.run().results == results

    assert repro(lab) == ["compose"]

    lab.params(set={"runtime.batch_size": 2, "runtime.concurrency": 1, "runtime.device": "cpu"})
    assert repro(lab) == ["compose"]
    assert (lab.calls("any"), lab.current.results) == ([], results)

    other = {"_target_": "fake_models.Scripted", "model": "other", "text": "Solution: 1"}
    lab.write_yaml("conf/reasoner/other.yaml", other)
    lab.params(reasoner="other")
    assert {"reason", "score"} <= set(repro(lab)) <= from_stage("reason")
    assert (models_called(lab), lab.current.metrics["share_answer_1"]) == ({"other": 12}, 100)
    usage = lab.current.usage
    assert (usage["caption"]["computed"], usage["caption"]["cached"], usage["reason"]["computed"]) == (0, 48, 12)

    lab.write_yaml("conf/reasoner/other.yaml", other | {"text": "Solution: 2"})
    repro(lab)
    assert (models_called(lab), lab.current.metrics["share_answer_1"]) == ({"other": 12}, 0)

    lab.write_yaml("conf/wording/flip.yaml", {"story_prompt": "Choose.\n{stories}"})
    assert set(repro(lab)) <= from_stage("prompt")
    assert [call["text"][:8] for call in lab.calls()] == ["Choose.\n"] * 12


def test_an_edit_to_a_file_outside_the_pipeline_takes_effect(lab):
    write_folder(lab.root / "data/mine")
    lab.write("data/ids.txt", "a\nb")
    values = {"dataset.source": "data/mine", "subset.ids": "data/ids.txt"}
    lab.params(set=values)
    repro(lab)
    assert (lab.current.ids, models_called(lab)) == (["a", "b"], {"captioner": 8, "reasoner": 2})

    lab.write("data/ids.txt", "a\nc")
    assert "download" not in repro(lab)
    assert (lab.current.ids, models_called(lab)) == (["a", "c"], {"captioner": 4, "reasoner": 1})

    before = lab.current.items[0]["pictures"][0]["caption"]
    lab.write("data/mine/train/images/a-0.png", picture_bytes("another"))
    repro(lab)
    assert models_called(lab) == {"captioner": 1, "reasoner": 1}
    assert lab.current.items[0]["pictures"][0]["caption"] != before

    lab.write_json("data/captions.json", captions())
    lab.params(captioner="file", set=values | {"captioner.path": "data/captions.json"})
    repro(lab)
    assert models_called(lab) == {"reasoner": 2}
    lab.write_json("data/captions.json", captions() | captions(FLIPS[:1], text="edited {name}"))
    assert set(repro(lab)) <= from_stage("caption")
    assert models_called(lab) == {"reasoner": 1}
    assert '"edited a-0"' in lab.current.predictions[0]["prompt"]

    lab.params(captioner="fake", set={"subset.limt": 3})
    refused = lab.shell("dvc", "repro", check=False)
    assert refused.returncode and "Did you mean 'subset.limit'?" in refused.stdout
    assert lab.current.ids == ["a", "c"]


def test_after_kill_9_only_the_missing_calls_are_made(lab, monkeypatch):
    for dying, made in (("captioner:30", {"captioner": 30}), ("reasoner:5", {"captioner": 18, "reasoner": 5})):
        monkeypatch.setenv("FAKE_KILL_AFTER", dying)
        assert lab.shell("dvc", "repro", check=False).returncode
        assert models_called(lab) == made
        assert not (lab.current.path / "metrics.json").exists()
    monkeypatch.delenv("FAKE_KILL_AFTER")
    for log in (lab.root / ".seethink").rglob("*.log"):
        log.write_bytes(log.read_bytes() + log.read_bytes()[:90])

    repro(lab)

    assert models_called(lab) == {"reasoner": 7}
    shutil.rmtree(lab.root / ".seethink")
    assert lab.current.results == lab.run().results
