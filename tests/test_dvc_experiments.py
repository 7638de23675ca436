"""DVC's experiments, diffs and remotes on the pipeline."""

import json

import pytest
from flips import write_folder
from lab import Lab
from stages_run import commit, models_called, repro

pytestmark = pytest.mark.slow

METRICS = "outputs/current/metrics.json"


def dvc_json(lab, *arguments):
    return json.loads(lab.shell("dvc", *arguments, "--json").stdout)


def add_reasoner(lab, name, text):
    lab.write_yaml(f"conf/reasoner/{name}.yaml", {"_target_": "fake_models.Scripted", "model": name, "text": text})


def test_experiments_and_diffs(lab):
    write_folder(lab.root / "data/mine")
    add_reasoner(lab, "left", "Solution: 1")
    add_reasoner(lab, "right", "Solution: 2")
    lab.params(reasoner="left", set={"dataset.source": "data/mine"})
    repro(lab)
    commit(lab)
    lab.calls()
    assert lab.shell("git", "ls-files", "data/mine", ".seethink", "outputs/work").stdout == ""

    # The copy that --temp runs in has neither the git-ignored source nor the store.
    lab.shell("dvc", "exp", "run", "--temp", "--name", "apart", "-S", "reasoner=right", "-S", "subset=validation")
    assert models_called(lab) == {"right": 2}
    moved = dvc_json(lab, "exp", "diff", "HEAD", "apart")["metrics"][METRICS]
    assert (moved["n"]["new"], moved["score"]["new"], lab.current.metrics["score"]) == (2, 50, 60)

    lab.shell("dvc", "exp", "run", "-S", "reasoner=right")
    assert models_called(lab) == {"right": 3}
    assert dvc_json(lab, "params", "diff")["params.yaml"] == {"reasoner": {"old": "left", "new": "right"}}
    commit(lab)
    assert dvc_json(lab, "metrics", "diff", "HEAD~1")[METRICS]["score"] == {"old": 60, "new": 40, "diff": -20}

    lab.shell("dvc", "exp", "run", "-S", "+set.subset.limit=4")
    assert (lab.current.metrics["n"], lab.current.config["subset"]["limit"], lab.calls("any")) == (4, 4, [])


def test_a_fresh_clone_pulls_the_results_and_goes_on_from_them(lab, tmp_path, capsys):
    lab.params(subset="test")
    lab.shell("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    repro(lab)
    commit(lab)
    lab.shell("dvc", "push")
    lab.shell("git", "clone", lab.root, tmp_path / "clone")
    clone = Lab(tmp_path / "clone", tmp_path / "calls.jsonl", capsys).with_fakes()
    clone.calls()

    clone.shell("dvc", "pull")
    assert clone.current.results == lab.current.results
    assert repro(clone) == ["compose", "report"]  # the page holds pictures, so it is never pushed

    clone.params(set={"captioner.model": "new"})
    ran = repro(clone)
    assert "caption" in ran and "download" not in ran
    assert models_called(clone) == {"new": 8}
    assert clone.current.predictions == lab.current.predictions
