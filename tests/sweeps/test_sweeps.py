import gc
import json
import re
import shutil
from collections import Counter

import fake_models
import pytest

GRID = ("captioner.model=c1,c2", "reasoner.model=r1,r2")


def sweep(lab, *overrides):
    lab.seethink("run", "-m", *overrides)
    return lab.folders()


def by_model(calls):
    return Counter(call["model"] for call in calls)


def test_each_captioner_sees_each_picture_once_and_the_grid_is_printed(lab):
    runs = sweep(lab, "captioner.model=c1,c2", "reasoner.model=r1,r2", "captioner.text=PICTURE")

    assert by_model(lab.calls()) == {"c1": 48, "c2": 48, "r1": 12, "r2": 12}
    assert [run.path.name[:-9] for run in runs] == [
        f"sample-all-caption-{captioner}-{reasoner}-direct" for captioner in ("c1", "c2") for reasoner in ("r1", "r2")
    ]
    header, first, second = lab.out.partition("sample, n = 12\n")[2].splitlines()[:3]
    assert header.split()[1:] == ["r1", "r2"] and first.startswith("c1") and second.startswith("c2")
    assert [run.path for run in sweep(lab, *GRID, "captioner.text=PICTURE")] == [run.path for run in runs]
    assert not lab.calls("any")


@pytest.mark.parametrize(
    ("override", "cells"),
    [
        ("subset.limit=range(1,4)", 3),
        ("subset=glob(t*)", 2),
        ("subset.limit=choice(1,2)", 2),
        ("reasoner.text=甲,乙", 2),
    ],
)
def test_hydras_sweep_syntax(lab, override, cells):
    assert len(sweep(lab, override)) == cells


def test_cells_that_are_one_experiment_run_once(lab):
    runs = sweep(lab, "modality=text,caption", "captioner.model=c1,c2", "runtime.batch_size=1,2")
    assert len(runs) == 3 and lab.err.count("is the same experiment") == 5


def test_a_value_for_one_choice_spares_the_others_but_a_slip_is_caught(lab):
    lab.run("name=first")
    lab.seethink("export", "first", "--captions", "captions.json")
    from_file, from_model = sweep(lab, "captioner=file,fake", "captioner.path=captions.json")
    assert from_file.predictions == from_model.predictions

    with pytest.raises(SystemExit, match="2 failed"):
        sweep(lab, "captioner=file,fake", "captioner.pth=captions.json")
    assert "Did you mean 'captioner.path'" in lab.err

    lab.params(captioner="file", set={"captioner.path": "captions.json"})
    assert lab.run("captioner=fake").predictions == from_model.predictions


def test_a_failed_cell_leaves_the_others_and_the_rerun_does_only_what_is_missing(lab):
    lab.write(
        "moody.py",
        "import os, fake_models\n"
        "class Moody(fake_models.Scripted):\n"
        "    def generate(self, requests):\n"
        "        yield from super().generate(requests[:5] if os.path.exists('outage') else requests)\n",
    )
    lab.write_yaml("conf/reasoner/moody.yaml", {"_target_": "moody.Moody", "model": "moody", "text": "1"})
    outage = lab.write("outage", "")

    assert "2 failed and 1 finished" in lab.fails("run", "-m", "reasoner=moody,absent,fake")
    assert "failed: reasoner=moody" in lab.err and "unknown reasoner 'absent'" in lab.err
    assert len(lab.folders()) == 1 and len(list(lab.root.glob("outputs/runs/[!.]*"))) == 1

    lab.calls()
    outage.unlink()
    assert len(sweep(lab, "reasoner=moody,fake")) == 2
    assert by_model(lab.calls()) == {"moody": 7}


def test_a_name_never_covers_two_experiments(lab):
    names = [run.path.name for run in sweep(lab, "name=mine", "subset.limit=1,2")]
    assert [name[:-9] for name in names] == ["mine-1", "mine-2"]
    assert "holds a different experiment" in lab.fails("run", f"name={names[0]}", "subset.limit=2")


def test_only_the_model_in_use_is_in_memory(lab, monkeypatch):
    alive = []
    generate = fake_models.Scripted.generate

    def counting(self, requests):
        alive.append(sum(type(each) is fake_models.Scripted for each in gc.get_objects()))
        return generate(self, requests)

    gc.collect()
    monkeypatch.setattr(fake_models.Scripted, "generate", counting)
    sweep(lab, *GRID, "subset.limit=1")
    assert alive == [1, 1, 1, 1]


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
@pytest.mark.slow
def test_parallel_cells_share_their_calls_and_equal_the_serial_ones(lab, launcher):
    overrides = ("reasoner.model=r1,r2", "subset.limit=6")
    lab.shell("seethink", "run", "-m", *overrides, f"hydra/launcher={launcher}")
    assert by_model(lab.calls()) == {"captioner": 24, "r1": 6, "r2": 6}
    parallel = {path: path.read_bytes() for path in lab.root.glob("outputs/runs/*/*") if path.name != "usage.json"}
    assert len(parallel) == 8

    shutil.rmtree(lab.root / ".seethink")
    sweep(lab, *overrides)
    assert {path: path.read_bytes() for path in parallel} == parallel


@pytest.mark.slow
def test_a_job_that_dies_leaves_the_others_standing(lab, monkeypatch):
    monkeypatch.setenv("FAKE_KILL_AFTER", "r1:3")
    result = lab.shell("seethink", "run", "-m", "reasoner.model=r1,r2", "hydra/launcher=submitit_local", check=False)
    assert result.returncode == 1 and "failed: reasoner.model=r1" in result.stdout
    assert [path.name.split("-")[4] for path in lab.root.glob("outputs/runs/[!.]*")] == ["r2"]


def test_a_launcher_slip_is_named(lab):
    assert "submitit_slurm" in lab.fails("run", "hydra/launcher=ray")
    assert "needs a launcher" in lab.fails("run", "hydra.launcher.n_jobs=2")
    assert "n_job" in lab.fails("run", "hydra/launcher=joblib", "hydra.launcher.n_job=2")


def test_shards_only_fill_the_store_and_an_ordinary_run_scores(lab):
    counts = []
    for shard in range(3):
        lab.seethink("run", "runtime.shards=3", f"runtime.shard={shard}")
        counts.append(by_model(lab.calls())["reasoner"])
        assert not lab.folders()
    assert sum(counts) == 12 and max(counts) < 12

    sharded = lab.run().results
    assert not lab.calls("any")
    shutil.rmtree(lab.root / ".seethink")
    assert lab.run().results == sharded
    assert "below runtime.shards" in lab.fails("run", "runtime.shard=1")


@pytest.mark.slow
def test_parallel_shards_make_no_call_twice(lab):
    result = lab.shell("seethink", "run", "runtime.shards=2", "hydra/launcher=joblib")
    assert by_model(lab.calls()) == {"captioner": 48, "reasoner": 12} and "on 12 items" in result.stdout


@pytest.mark.slow
def test_a_committed_sweep_reaches_dvc_and_its_best_cell_needs_no_model(lab):
    cells = ("reasoner.text=1,none", "subset=test")
    lab.shell("git", "add", "--all")
    lab.shell("git", "commit", "-m", "before")
    best, worst = sweep(lab, *cells)
    lab.shell("git", "add", "--all")
    lab.shell("git", "commit", "-m", "sweep")

    diff = json.loads(re.search(r"^\{.*", lab.shell("dvc", "metrics", "diff", "HEAD~1", "--json").stdout, re.M)[0])
    scores = diff["outputs/scores.json"]
    assert [scores[f"{run.path.name}.score"]["new"] for run in (best, worst)] == [50, 0]

    lab.calls()
    lab.params(subset="test", set={"reasoner.text": 1})
    lab.shell("dvc", "repro")
    assert not lab.calls("any") and lab.current.results == best.results
    lab.shell("dvc", "plots", "show")
    page = (lab.root / "dvc_plots/index.html").read_text()
    assert best.path.name in page and "true_side: Left" in page
