"""The replies of a user's back end belong to the files that it reads."""

import sys

import pytest
import yaml

from seethink.stages.runner import run_stage

BACK_END = """
from pathlib import Path
from seethink import Reply

class Reader:
    transient = {"log"}

    def __init__(self, output_head, log):
        import far_helper
        self.answer, self.log = Path(output_head).read_text(), Path(log)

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
    settings = {"_target_": "reading_back_end.Reader", "output_head": "data/weights.txt", "log": "calls.txt"}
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
@pytest.mark.slow
def test_an_edit_asks_afresh_and_reruns_the_stage(lab, edit, file):
    assert calls(lab) == 2 and "changed during the run" not in lab.err
    before = fingerprints(lab)
    edit(file, "2")
    after = fingerprints(lab)
    assert calls(lab) == 2 and after["reason"] != before["reason"] and after["caption"] == before["caption"]
    edit(file, "1")
    assert calls(lab) == 0


def test_a_file_that_the_back_end_writes_under_another_name_is_reported(lab, edit):
    lab.run("reasoner.log=data/weights.txt")

    assert "a file of the reasoner changed during the run" in lab.err
