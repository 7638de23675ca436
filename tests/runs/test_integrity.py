"""Git keeps a run's config and metrics, so a checkout can leave one folder with the files of two runs."""

import json
import shutil

import pytest
import yaml
from made_runs import flip_run

from seethink.api.score_index import refresh_score_index
from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.runs.folder import Run
from seethink.runs.integrity import folder_digests

KEPT_BY_GIT = ("config.yaml", "metrics.json")


def as_released(run):
    (run.folder / "config.yaml").write_text(yaml.safe_dump(run.config))


def restored(root, older, newer, files=KEPT_BY_GIT, released=False):
    """The newer run's folder, with these files of the older one."""
    old, new = flip_run(root / "then", "best", older), flip_run(root, "best", newer)
    if released:
        as_released(old)
    for name in files:
        shutil.copy(old.folder / name, new.folder / name)
    return Run(new.folder)


@pytest.mark.parametrize("files", [KEPT_BY_GIT, ["metrics.json"], ["predictions.jsonl"]])
@pytest.mark.parametrize("released", [False, True])
def test_the_files_of_two_runs_are_never_read_as_one(tmp_path, files, released):
    run = restored(tmp_path, "RRRR", "LLLL", files, released)

    for reading in (lambda: run.results, lambda: run.usage, run.predictions, run.check):
        with pytest.raises(UserError, match="do not belong together"):
            reading()


def test_the_digest_tells_two_runs_with_one_score_apart(tmp_path):
    with pytest.raises(UserError, match=r"predictions\.jsonl is not the one"):
        restored(tmp_path, "LLRR", "RRLL").check()


@pytest.mark.slow
def test_no_command_scores_a_half_restored_run(lab):
    restored(lab.root, "RRRR", "LLLL")
    flip_run(lab.root, "other", "LRLR")

    for command in ("compare", "ensemble", "explain", "report"):
        assert "do not belong together" in lab.fails(command, "other", "best")
    assert "do not belong together" in lab.fails("export", "best", "--captions", "captions.csv")
    assert "n = 4" in lab.seethink("explain") and "left out" in lab.err


def test_a_run_stays_whole_when_renamed_reformatted_or_given_other_line_ends(tmp_path):
    folder = flip_run(tmp_path, "old", "LLRR").folder.rename(tmp_path / "new")
    config, metrics, predictions = (folder / name for name in (*KEPT_BY_GIT, "predictions.jsonl"))
    config.write_text(config.read_text().replace("name: old", "name: new"))
    metrics.write_text(json.dumps(json.loads(metrics.read_bytes()), sort_keys=True))
    predictions.write_bytes(predictions.read_bytes().replace(b"\n", b"\r\n"))

    assert (Run(folder).name, len(Run(folder).results)) == ("new", 4)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["name=best", "name=null"])
def test_an_experiment_runs_again_where_git_took_its_config_away(lab, name):
    run = lab.run("subset.limit=2", name)
    before = run.results
    for file in KEPT_BY_GIT:
        (run.path / file).unlink()

    assert lab.run("subset.limit=2", name).results == before


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["<<<<<<< HEAD\n{}\n=======\n{]\n>>>>>>> theirs\n", "{}"])
def test_a_damaged_run_stops_no_other_and_can_be_made_again(lab, damage):
    damaged = lab.run("subset.limit=1")
    before = damaged.results
    for file in KEPT_BY_GIT:
        (damaged.path / file).write_text(damage)

    lab.run("subset.limit=2", "name=sound")

    assert f"{damaged.path.name}/metrics.json" in lab.err
    assert list(json.loads((lab.root / "outputs/scores.json").read_bytes())) == ["sound"]
    assert "n = 2" in lab.seethink("explain") and damaged.path.name in lab.err
    assert lab.run("subset.limit=1").results == before


def test_the_list_of_scores_has_todays_marks_for_an_older_run(tmp_path):
    run = flip_run(tmp_path, "old", "LLLR")
    metrics = run.metrics | {"score": 10, "rules_version": 0}
    (run.folder / "metrics.json").write_text(json.dumps(metrics))
    (run.folder / "config.yaml").write_text(
        yaml.safe_dump(run.config | {"digests": folder_digests(run.folder, metrics)})
    )

    refresh_score_index(Workspace(tmp_path))

    assert json.loads((tmp_path / "outputs/scores.json").read_bytes())["old"]["score"] == 75
