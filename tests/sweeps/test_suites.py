import pytest
import yaml

import seethink

CLOSING = """
from fake_models import Scripted, log


class Closing(Scripted):
    def close(self):
        log(event="close", model=self.model)
"""


@pytest.fixture
def suite(lab):
    for name in ("sums", "colours"):
        lab.write(f"{name}.csv", f"question,answer\nFirst of the {name}?,1\nSecond of the {name}?,2\n")
    tables = [{"dataset.source": "sums.csv"}, {"dataset": "table", "dataset.source": "colours.csv"}]
    lab.write_yaml("conf/suite/mine.yaml", {"benchmarks": ["sample", *tables], "set": {"modality": "text"}})
    return lab


def loads(lab):
    return [entry["model"] for entry in lab.calls("load")]


def test_a_suite_is_planned_and_runs_each_model_on_each_benchmark_with_one_load(suite):
    assert "\n10 calls to make" in suite.seethink("plan", "suite=mine", "reasoner.model=a,b")

    suite.seethink("run", "suite=mine", "reasoner.model=a,b")

    cells = [(run.config["reasoner"]["model"], run.metrics["n"]) for run in suite.folders()]
    assert cells == [(model, n) for model in "ab" for n in (12, 2, 2)]
    assert loads(suite) == ["a", "b"]
    assert len(seethink.sweep({"reasoner.model": ["a", "b"]}, suite="mine")) == 6 and loads(suite) == []


def test_a_suite_goes_on_past_a_benchmark_that_fails(suite):
    (suite.root / "sums.csv").unlink()

    assert "1 failed and 2 finished" in suite.fails("run", "suite=mine")

    assert "failed: dataset=sums: " in suite.err and len(suite.folders()) == 2


def test_the_workspaces_own_table_never_stands_in_for_a_benchmark(suite):
    suite.params(dataset="table", set={"dataset.source": "sums.csv"})

    for overrides in (["suite=mine"], ["dataset=sample"]):
        first = next(yaml.safe_load_all(suite.seethink("run", *overrides, "--cfg", "job")))
        assert not first["dataset"]["source"], overrides
    assert "beside a suite" in suite.fails("run", "suite=mine", "dataset.source=sums.csv")


def test_a_faulty_suite_is_named(suite):
    suite.write_yaml("conf/suite/bad.yaml", {"datasets": ["sample"]})

    assert "conf/suite/bad.yaml" in suite.fails("run", "suite=bad")
    assert "Did you mean 'mine'" in suite.fails("run", "suite=mien")


def test_a_grid_loads_each_model_once_and_closes_it_before_the_next(lab):
    lab.write("closing.py", CLOSING)
    targets = [f"{role}._target_=closing.Closing" for role in ("captioner", "reasoner")]

    lab.seethink("run", "-m", *targets, "captioner.model=c1,c2", "reasoner.model=r1,r2", "subset.limit=1")

    events = [(entry["event"], entry["model"]) for entry in lab.calls("any") if entry["event"] != "call"]
    assert events == [(event, model) for model in ("c1", "c2", "r1", "r2") for event in ("load", "close")]
    assert [run.usage["caption"]["computed"] for run in lab.folders()] == [4, 0, 4, 0]
