"""Co-authors, with real git and DVC and a folder as the remote."""

import copy
import json
import shutil

import pytest
from dvc.cli import main as dvc
from flips import write_folder
from report_page import ReportPage
from stages_run import run_stages

from seethink import run_stage


def commit(lab, message="share"):
    lab.shell("git", "add", "--all")
    lab.shell("git", "commit", "-m", message)


def share(lab):
    printed = lab.seethink("share")
    commit(lab)
    assert dvc(["push", "--quiet"]) == 0
    return printed


@pytest.fixture
def clone(lab, tmp_path, monkeypatch):
    assert dvc(["remote", "add", "--default", "shared", str(tmp_path / "remote")]) == 0

    def cloned(name):
        lab.shell("git", "clone", lab.root, tmp_path / name)
        other = copy.copy(lab)
        other.root = tmp_path / name
        monkeypatch.chdir(other.root)
        assert dvc(["pull", "--quiet"]) == 0
        return other

    return cloned


@pytest.mark.slow
def test_co_authors_pay_once_also_on_separate_branches(lab, clone, monkeypatch, tmp_path):
    ours = lab.run("name=ours", "subset.limit=2")
    assert share(lab).startswith("10 new replies, and 1 new or changed runs")
    lab.calls()

    other = clone("other")
    assert sorted(path.name for path in (other.root / "outputs/runs/ours").iterdir()) == sorted(
        path.name for path in ours.path.iterdir()
    )
    assert other.run("name=ours", "subset.limit=2").results == ours.results and not lab.calls()
    other.run("name=theirs", "subset.limit=3")
    assert len(lab.calls()) == 5
    assert share(other).startswith("5 new replies, and 1 new or changed runs of 2")

    monkeypatch.chdir(lab.root)
    lab.run("name=second", "subset.limit=2", "reasoner.model=second")
    share(lab)
    lab.shell("git", "pull", "--no-rebase", "--no-edit", other.root)
    assert dvc(["pull", "--quiet"]) == 0
    assert lab.seethink("share").startswith("0 new replies, and 0 new or changed runs of 3")
    assert list(json.loads((lab.root / "outputs/scores.json").read_bytes())) == ["ours", "second", "theirs"]

    lab.calls()
    third = clone("third")
    third.run("subset.limit=3")
    third.run("subset.limit=2", "reasoner.model=second")
    assert not lab.calls()
    shutil.rmtree(third.root / "outputs/runs")
    assert "HEAD:second" in third.seethink("compare", "HEAD~1:ours", "HEAD:second")
    sent = [path.read_bytes() for path in (tmp_path / "remote").rglob("*") if path.is_file()]
    assert sent and not any(b"\x89PNG" in content or b"data:image" in content for content in sent)


@pytest.mark.slow
def test_a_key_in_an_older_run_stops_the_sharing_and_its_replies_stay_here(lab, monkeypatch):
    monkeypatch.setattr("seethink.config.environment._refuse_typed_secrets", lambda settings: None)
    run = lab.run("subset.limit=1", "reasoner.trigger=sk-0123456789abcdef")
    assert "holds a secret in reasoner.trigger" in lab.fails("share")
    assert not (lab.root / "outputs/shared").exists()

    shutil.rmtree(run.path)
    assert lab.seethink("share").startswith("4 new replies") and "left out" in lab.err


@pytest.mark.slow
def test_share_names_what_stays_behind_and_a_co_author_sees_no_damage(lab, clone):
    for name in ("data/private.csv", "public.csv"):
        lab.write(name, f"id,question,answer\nq,Is {name} here?,yes\n")
        lab.run("dataset=table", f"dataset.source={name}", "modality=text")
    lab.write_json(".seethink/replies/model/batches/1.json", {"lines": {"a": {}, "b": {}}})

    printed = share(lab)
    assert "  data/private.csv\n" in printed and "public.csv" not in printed and "dvc add" in printed
    assert "2 calls are in pending batches" in printed and "2 calls are in pending" in lab.seethink("store")

    other = clone("other")
    assert "private" in other.seethink("runs") and not other.err


@pytest.mark.slow
def test_a_report_that_dvc_would_push_holds_no_picture_of_the_dataset(lab):
    def pictures():
        return len(ReportPage(lab.root / "outputs/report.html").data["pictures"])

    run_stages(lab, {"dataset.source": str(write_folder(lab.root / "data/mine")), "subset.limit": 1})
    assert pictures() == 4

    pipeline = (lab.root / "dvc.yaml").read_text()
    lab.write("dvc.yaml", pipeline.replace("outputs/report.html: {cache: false}", "outputs/report.html"))
    run_stage("report")
    assert pictures() == 0
