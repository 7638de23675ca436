"""A workspace made by the first release works as it did. If a test here fails, fix the code and leave the files."""

import json
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from lab import Lab, RunFolder
from released import preset_digest, wording_digests

from seethink.models import registry

REPOSITORY = Path(__file__).parent.parent
V1 = REPOSITORY / "tests/formats/v1"
KEYS = json.loads((V1 / "keys.json").read_bytes())


@pytest.fixture
def released(tmp_path, monkeypatch, capsys):
    with tarfile.open(V1 / "workspace.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="data")
    root = tmp_path / "released/workspace"
    monkeypatch.chdir(root)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("FAKE_LOG", str(tmp_path / "calls.jsonl"))
    monkeypatch.setattr(registry, "build", lambda config, runtime: pytest.fail(f"{config.label} was called"))
    return Lab(root, tmp_path / "calls.jsonl", capsys)


def commands(lab):
    return json.loads((lab.root / "commands.json").read_bytes())


def outcome(run):
    rows = [(row["id"], row["prompt"], row["response"], row["score"]) for row in run.predictions]
    return run.metrics["score"], run.metrics["n"], rows


def test_every_experiment_runs_again_to_the_same_folder_and_score_with_no_call(released):
    for command, name in commands(released).items():
        before = outcome(RunFolder(released.root / "outputs/runs" / name))

        released.seethink(*command.split())

        (run,) = released.folders()
        assert (run.path.name, outcome(run)) == (name, before), command


def test_its_run_folders_compare_and_report_as_they_are(released):
    runs = {name: RunFolder(released.root / "outputs/runs" / name) for name in commands(released).values()}
    for name, run in runs.items():
        comparison = json.loads(released.seethink("compare", name, name, "--json"))
        assert comparison["first"]["score"] == run.metrics["score"], name

    released.seethink("report", "-o", "report.html", "-o", "grid.csv")

    grid = (released.root / "grid.csv").read_text("utf-8")
    assert [name for name in runs if name not in grid] == []


def test_its_own_dvc_pipeline_runs_with_no_call(released):
    before = outcome(released.current)
    shutil.rmtree(released.root / "outputs/current")
    released.shell("git", "init")

    released.shell("dvc", "repro")

    assert outcome(released.current) == before
    assert released.calls() == []


def test_the_presets_keep_their_keys(lab, monkeypatch):
    config = lab.write_json("config.json", {"vision_config": {}})
    monkeypatch.setattr("seethink.files.hub.resolve_commit", lambda *arguments, **options: "0" * 40)
    monkeypatch.setattr("seethink.files.hub.download_file", lambda *arguments, **options: config)

    assert {overrides: preset_digest(lab.root, overrides) for overrides in KEYS["presets"]} == KEYS["presets"]


def test_the_packaged_prompts_keep_their_words():
    assert KEYS["wording"].items() <= wording_digests(REPOSITORY).items()
