import pytest
import yaml

from seethink.config.catalogue import Catalogue
from seethink.config.experiment import compose_unpinned
from seethink.core.workspace import BUNDLED, Workspace
from seethink.sweeps.cells import requested_cells

PACKAGED = sorted(path.stem for path in (BUNDLED / "conf/experiment").glob("*.yaml"))
CELLS = {
    "flip_table5": 2,
    "flip_table6": 63,
    "flip_table6_published": 35,
    "flip_table7": 27,
    "flip_table7_published": 12,
    "flip_table8": 24,
    "flip_table9": 8,
    "flip_table13": 63,
    "flip_table14": 20,
    "flip_table14_summarised": 12,
    "flip_baselines": 2,
    "multi_leaderboard_text": 3,
}
MINE = """# @package _global_
defaults:
  - override /subset: test
  - override /prompt: cot
subset:
  limit: 1
hydra:
  sweeper:
    params:
      reasoner.model: a,b
"""


@pytest.fixture(scope="module")
def packaged(new_workspace):
    workspace = Workspace(new_workspace)
    catalogue = Catalogue(workspace)

    def experiments(name, *more):
        """How many cells it has, and enough of them composed that each swept value is in one."""
        cells, seen, composed = requested_cells([f"+experiment={name}", *more], workspace, catalogue, True), set(), []
        for swept, overrides in cells:
            if not seen >= {name, *swept}:
                seen |= {name, *swept}
                composed.append(compose_unpinned(workspace, catalogue, overrides)[0])
        return len(cells), composed

    return experiments


@pytest.mark.parametrize("name", PACKAGED)
@pytest.mark.slow
def test_every_packaged_experiment_composes(packaged, name):
    count, experiments = packaged(name)
    assert count == CELLS.get(name, 1)
    assert all(name.startswith(experiment.dataset.choice) for experiment in experiments)


def test_the_exemplars_come_from_the_same_reasoners_pool(packaged):
    (pool,) = packaged("flip_table9_pool", "reasoner=gemini_1_5_pro")[1]
    last = packaged("flip_table9", "reasoner=gemini_1_5_pro")[1][-1]
    assert (last.prompt.run, last.prompt.k, last.subset.named, last.name) == (pool.name, 16, ["val_half_2"], None)


def test_an_experiment_is_chosen_on_the_command_line_or_in_params(lab):
    lab.write("conf/experiment/mine.yaml", MINE)
    run = lab.run("+experiment=mine")
    assert (run.config["prompt"]["choice"], len(run.ids)) == ("cot", 1) and "only `seethink run -m` runs" in lab.err

    lab.params(experiment="mine")
    assert lab.run().path == run.path
    assert len(lab.run("subset.limit=2").ids) == 2
    assert "Did you mean 'mine'" in lab.fails("run", "+experiment=mien")


def test_a_choice_in_params_wins_over_its_experiment_even_if_it_is_the_default(lab):
    lab.write("conf/experiment/mine.yaml", MINE)
    lab.params(**Catalogue(Workspace(lab.root)).defaults, experiment="mine")

    config = yaml.safe_load(lab.seethink("run", "--cfg", "job"))

    assert (config["prompt"]["reasoning"], config["subset"]["split"], config["subset"]["limit"]) == (False, None, 1)


def test_the_defaults_that_an_earlier_init_wrote_still_yield_to_an_experiment(lab):
    lab.write("conf/experiment/mine.yaml", MINE)
    choices = Catalogue(Workspace(lab.root)).defaults | {"experiment": "mine"}
    lab.write("params.yaml", "# The experiment that `dvc repro` runs.\n" + yaml.safe_dump(choices))

    assert yaml.safe_load(lab.seethink("run", "--cfg", "job"))["subset"]["split"] == "test"


def test_its_sweep_is_planned_and_run_and_an_argument_narrows_it(lab):
    lab.write("conf/experiment/mine.yaml", MINE)
    assert "\n6 calls to make" in lab.seethink("plan", "+experiment=mine")
    lab.seethink("run", "-m", "+experiment=mine")
    assert [run.config["reasoner"]["model"] for run in lab.folders()] == ["a", "b"]
    lab.seethink("run", "-m", "+experiment=mine", "reasoner.model=b")
    assert len(lab.folders()) == 1


def test_cfg_job_prints_the_config_and_runs_nothing(lab):
    overrides = ("subset.limit=3", "reasoner.max_new_tokens=${subset.limit}", "--cfg", "job")
    assert yaml.safe_load(lab.seethink("run", *overrides))["reasoner"]["max_new_tokens"] == "${subset.limit}"
    assert yaml.safe_load(lab.seethink("run", *overrides, "--resolve", "-p", "reasoner"))["max_new_tokens"] == 3
    assert len(list(yaml.safe_load_all(lab.seethink("run", "-m", "prompt=direct,cot", "--cfg", "job")))) == 2
    assert not lab.calls("any") and not (lab.root / "outputs/runs").exists()


def test_init_starts_from_an_experiment(lab, tmp_path, monkeypatch):
    assert "unknown experiment" in lab.fails("init", tmp_path / "new", "--experiment", "absent")
    assert not (tmp_path / "new").exists()
    lab.seethink("init", tmp_path / "new", "--experiment", "multi_elite")
    monkeypatch.chdir(tmp_path / "new")
    assert yaml.safe_load(lab.seethink("run", "--cfg", "job"))["subset"]["named"] == ["elite"]


@pytest.mark.parametrize("folder", ["reasoner", "model"])
def test_a_preset_that_builds_on_another_has_its_own_name(lab, folder):
    roles = {"roles": ["reasoner"]} if folder == "model" else {}
    lab.write_yaml(f"conf/{folder}/tuned.yaml", {"defaults": ["fake", "_self_"], "model": "other"} | roles)
    run = lab.run("reasoner=tuned", "subset.limit=1")
    assert run.config["reasoner"]["label"] == "tuned" and "-tuned-" in run.path.name
