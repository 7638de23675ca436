"""Workspaces made by earlier releases work as they did. If a test here fails, fix the code and leave the files."""

import asyncio
import json
import os
import runpy
import shutil
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from batch_service import BatchService
from faulty_server import FaultyServer, completion
from lab import Lab, RunFolder
from released import preset_digest, wording_digests

from seethink import Reply
from seethink.models import registry

REPOSITORY = Path(__file__).parent.parent
FORMATS = REPOSITORY / "tests/formats"
KEYS = json.loads((FORMATS / "v1/keys.json").read_bytes())
ON_THE_TABLE = ("dataset=table", "dataset.source=questions/questions.csv", "modality=text", "reasoner=service")

each_release = pytest.mark.parametrize("released", ["v1", "0.2.0"], indirect=True)


@pytest.fixture
def released(request, tmp_path, monkeypatch, capsys):
    with tarfile.open(FORMATS / getattr(request, "param", "0.2.0") / "workspace.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="data")
    root = tmp_path / "released/workspace"
    monkeypatch.chdir(root)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("FAKE_LOG", str(tmp_path / "calls.jsonl"))
    return Lab(root, tmp_path / "calls.jsonl", capsys)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A proxy that stands in for every host that the workspaces name."""
    with FaultyServer() as server:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
        server.route = BatchService()
        yield server


@pytest.fixture
def no_calls(monkeypatch):
    monkeypatch.setattr(registry, "build", lambda config, runtime: pytest.fail(f"{config.label} was called"))


def commands(lab):
    return json.loads((lab.root / "commands.json").read_bytes())


def named(lab, name):
    return RunFolder(lab.root / "outputs/runs" / name)


def outcome(run):
    rows = [(row["id"], row["prompt"], row["response"], row["score"]) for row in run.predictions]
    return run.metrics["score"], run.metrics["n"], rows


@pytest.mark.slow
@each_release
def test_every_experiment_runs_again_to_the_same_folder_and_score_with_no_call(released, no_calls):
    folders = sorted(released.root.glob("outputs/runs/*/config.yaml"))
    for command, name in commands(released).items():
        if "model=checkpoint prompt=choice" in command:  # these options were weighed at the wrong place
            continue
        before = outcome(named(released, name))

        released.seethink(*command.split())

        (run,) = released.folders()
        assert (run.path.name, outcome(run)) == (name, before), command
    assert sorted(released.root.glob("outputs/runs/*/config.yaml")) == folders


@pytest.mark.slow
@each_release
def test_its_run_folders_compare_and_report_as_they_are(released, no_calls):
    runs = {name: named(released, name) for name in commands(released).values()}
    for name, run in runs.items():
        comparison = json.loads(released.seethink("compare", name, name, "--json"))
        assert comparison["first"]["score"] == run.metrics["score"], name

    released.seethink("report", "-o", "report.html", "-o", "grid.csv")

    grid = (released.root / "grid.csv").read_text("utf-8")
    assert [name for name in runs if name not in grid] == []


@pytest.mark.slow
@pytest.mark.parametrize("released", ["v1"], indirect=True)  # the later release has the same dvc.yaml and stages/
def test_its_own_dvc_pipeline_runs_with_no_call(released):
    before = outcome(released.current)
    shutil.rmtree(released.root / "outputs/current")
    released.shell("git", "init")

    released.shell("dvc", "repro")

    assert outcome(released.current) == before
    assert released.calls() == []


def test_a_function_keeps_its_replies_and_its_folder(released, no_calls):
    before = outcome(named(released, "function"))

    runpy.run_path("with_function.py")

    assert outcome(named(released, "function")) == before


def test_only_the_cut_off_reply_of_a_named_run_is_asked_again(released, server):
    server.script = lambda request: completion("C")

    run = released.run(*ON_THE_TABLE, "reasoner.model=verbose", "name=cut")

    assert [request.body["max_tokens"] for request in server.requests] == [4096]
    assert ([row["response"] for row in run.predictions], run.path.name) == (list("BBBCBBB"), "cut")
    assert not list(released.root.glob("outputs/runs/cut-*"))


def test_a_limit_that_the_user_raises_keeps_the_replies_and_the_name(released, no_calls):
    assert released.run(*ON_THE_TABLE, "reasoner.max_new_tokens=200", "name=short").path.name == "short"


def test_the_former_default_limit_gets_a_folder_beside_the_one_that_went_on(released, no_calls):
    default, former = released.run(), released.run("reasoner.max_new_tokens=32", "captioner.max_new_tokens=48")

    assert default.path != former.path and outcome(default) == outcome(former)
    assert released.run().path == default.path


def test_wrongly_weighed_options_are_weighed_again_and_the_old_run_is_kept(released, monkeypatch):
    command = "run reasoner=transformers reasoner.model=checkpoint prompt=choice"
    before = outcome(named(released, name := commands(released)[command]))
    weigher = SimpleNamespace(generate=lambda requests: [(asked, Reply(logprobs=[-1, -2])) for asked in requests])
    monkeypatch.setattr(registry, "build", lambda config, runtime: weigher)

    run = released.run(*command.split()[1:])

    (kept,) = released.root.glob(f"outputs/runs/{name}-before-*")
    assert (run.path.name, run.usage["reason"]["computed"], outcome(RunFolder(kept))) == (name, 12, before)


def test_the_replies_of_a_users_back_end_serve_until_its_first_edit(released):
    released.seethink("store", "prune", "--unused", "--yes")
    assert released.run("reasoner=own").usage["reason"]["computed"] == 0 and "trash" not in released.err

    released.write("head.txt", "1")

    assert {row["answer"] for row in released.run("reasoner=own").predictions} == {"Left"}


def test_a_pending_batch_is_collected_and_not_paid_for_again(released, server, monkeypatch):
    monkeypatch.setattr("seethink.models.hosted.pacing.Pacer.sleep", lambda pacer, seconds: asyncio.sleep(0))
    state, service = json.loads((released.root / "batch_service.json").read_bytes()), server.route
    service.files, service.batches = {name: text.encode() for name, text in state["files"].items()}, state["batches"]
    service.script = lambda line, number: completion("B")

    overrides = (*ON_THE_TABLE, "reasoner.model=batched", "reasoner.batch=true")
    assert "0 stored, 7 in a pending batch, 0 to make" in released.seethink("plan", *overrides)

    run = released.run(*overrides)

    assert (len(service.batches), server.requests) == (1, [])
    assert [row["response"] for row in run.predictions] == ["B"] * 7


@pytest.mark.slow
def test_the_presets_keep_their_keys(lab, monkeypatch):
    config = lab.write_json("config.json", {"vision_config": {}})
    monkeypatch.setattr("seethink.files.hub.resolve_commit", lambda *arguments, **options: "0" * 40)
    monkeypatch.setattr("seethink.files.hub.download_file", lambda *arguments, **options: config)

    assert {overrides: preset_digest(lab.root, overrides) for overrides in KEYS["presets"]} == KEYS["presets"]


def test_the_packaged_prompts_keep_their_words():
    assert KEYS["wording"].items() <= wording_digests(REPOSITORY).items()
