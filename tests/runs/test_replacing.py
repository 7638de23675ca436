"""A finished run is never replaced by different replies unless the user asks."""

import shutil

import pytest
from lab import RunFolder

from seethink import Reply
from seethink.models import registry
from seethink.runs.folder import Run

pytestmark = pytest.mark.slow


class Models:
    """The captioner says `caption`, cut to the limit in words, and the reasoner `answer`."""

    caption, answer = "a cat on a mat", "Solution: 1"

    def generate(self, requests):
        for request in requests:
            words = (self.caption if request.pictures else self.answer).split()
            limit = request.generation.max_new_tokens
            yield request, Reply(" ".join(words[:limit]), "stop" if len(words) <= limit else "length")


@pytest.fixture
def models(lab, monkeypatch):
    lab.params(set={"subset.limit": 2})
    monkeypatch.setattr(registry, "build", lambda config, runtime, models=Models(): models)  # noqa: B008
    return registry.build(None, None)


def runs(lab):
    return sorted(path.parent.name for path in lab.root.glob("outputs/runs/*/metrics.json"))


@pytest.mark.parametrize(("name", "differing"), [("name=ours", "answer"), ("name=null", "caption")])
def test_a_co_authors_other_replies_leave_the_run_as_it_is(lab, models, name, differing):
    run = lab.run(name)
    before = run.results
    shutil.rmtree(lab.root / ".seethink")
    setattr(models, differing, "Solution: 2")

    assert f"seethink runs remove {run.path.name}" in lab.fails("run", name)
    assert run.results == before

    lab.seethink("runs", "remove", run.path.name)
    assert lab.run(name).results != before


def test_a_run_of_which_git_brought_only_the_metrics_keeps_its_score(lab, models):
    run = lab.run("subset.limit=1")
    (run.path / "predictions.jsonl").unlink()
    shutil.rmtree(lab.root / ".seethink")
    models.answer = "Solution: 2"

    assert "they give another score" in lab.fails("run", "subset.limit=1")


def test_a_named_run_is_completed_under_a_higher_limit_and_not_cut_under_a_lower(lab, models):
    assert lab.run("name=ours", "reasoner.max_new_tokens=1").metrics["status"]["truncated"] == 2

    assert lab.run("name=ours").metrics["status"]["ok"] == 2
    assert runs(lab) == ["ours"]
    assert "holds a different experiment" in lab.fails("run", "name=ours", "reasoner.max_new_tokens=1")


def test_cut_captions_are_a_warning_and_the_run_on_them_is_kept_when_they_are_completed(lab, models):
    cut = lab.run("name=ours", "captioner.max_new_tokens=2")
    before = cut.predictions
    assert "8 of 8 texts were cut off" in cut.metrics["warnings"]["cut_captions"]

    assert "cut_captions" not in lab.run("name=ours").metrics["warnings"]
    _, kept = runs(lab)
    assert kept in lab.err and RunFolder(cut.path.with_name(kept)).predictions == before
    Run(cut.path.with_name(kept)).check()


def test_a_renamed_run_keeps_its_digests(lab, models):
    before = lab.run("name=ours").config["digests"]

    lab.seethink("runs", "rename", "ours", "best")

    assert RunFolder(lab.root / "outputs/runs/best").config["digests"] == before
