"""The replies of a user's back end belong to the files that it reads."""

import sys

import pytest
import yaml

from seethink.models import registry
from seethink.stages.runner import run_stage

BACK_END = """
from pathlib import Path
from seethink import Reply

class Reader:
    def __init__(self, weights, log):
        import far_helper
        self.answer, self.log = Path(weights).read_text(), Path(log)

    def generate(self, requests):
        for request in requests:
            with self.log.open("a") as log:
                log.write("call\\n")
            yield request, Reply(self.answer)
"""


@pytest.fixture
def edit(lab, tmp_path, monkeypatch):
    files = {"weights": lab.write("data/weights.txt", "1"), "helper": tmp_path / "elsewhere/far_helper.py"}
    files["helper"].parent.mkdir()
    files["helper"].write_text("1")
    monkeypatch.syspath_prepend(files["helper"].parent)
    lab.write("reading_back_end.py", BACK_END)
    settings = {"_target_": "reading_back_end.Reader", "weights": "data/weights.txt", "log": "calls.txt"}
    lab.write_yaml("conf/reasoner/reader.yaml", settings)
    lab.params(reasoner="reader", set={"subset.limit": 2})
    yield lambda name, text: files[name].write_text(text)
    for module in ("far_helper", "reading_back_end"):
        sys.modules.pop(module, None)


def calls(lab, *overrides):
    return lab.run(*overrides).usage["reason"]["computed"]


def fingerprints(lab):
    run_stage("compose")
    return yaml.safe_load((lab.root / "outputs/resolved.yaml").read_bytes())["stages"]


@pytest.mark.parametrize("file", ["weights", "helper"])
def test_an_edit_asks_afresh_and_reruns_the_stage(lab, edit, file):
    assert (calls(lab), calls(lab)) == (2, 0)
    before = fingerprints(lab)
    edit(file, "2")
    after = fingerprints(lab)
    assert calls(lab) == 2 and after["reason"] != before["reason"] and after["caption"] == before["caption"]
    edit(file, "1")
    assert calls(lab) == 0


@pytest.mark.parametrize("naming", [(), ("name=mine",)])
def test_an_earlier_releases_replies_serve_until_the_first_edit(lab, edit, naming):
    with pytest.MonkeyPatch.context() as as_released:
        as_released.setattr(registry, "is_users_own", lambda config: False)
        earlier = lab.run(*naming).path

    assert "Every stored model is in use" in lab.seethink("store", "prune", "--unused", "--yes")
    for _ in range(2):
        run = lab.run(*naming)
        assert (run.path, run.usage["reason"]["computed"]) == (earlier, 0)
    edit("weights", "2")
    assert {row["answer"] for row in lab.run().predictions} == {"Right"}


def test_a_file_that_the_back_end_writes_under_another_name_is_reported(lab, edit):
    lab.run()
    assert "changed during the run" not in lab.err
    lab.run("reasoner.log=data/weights.txt")
    assert "a file of the reasoner changed during the run" in lab.err
