"""The commands on the benchmark of docs/new_benchmark.md, whose package lies in the workspace."""

import json
import re
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def forget_the_package(lab):
    """As in a new process."""
    sys.path[:] = [path for path in sys.path if path != str(lab.root)]
    for name in [name for name in sys.modules if name.partition(".")[0] == "counting"]:
        del sys.modules[name]


@pytest.fixture
def counting(lab):
    """A wrong count earns half a point."""
    page = (Path(__file__).parents[2] / "docs/new_benchmark.md").read_text()
    for name, content in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.S):
        lab.write(name, content.replace("int(answer == label.answer)", "1 if answer == label.answer else 0.5"))
    for name in ("0_a.png", "0_b.png", "1_c.png", "1_d.png"):
        lab.write(f"data/counting/{name}", next(lab.root.glob("data/sample/*/images/*")).read_bytes())
    forget_the_package(lab)
    for name in ("a", "b"):
        lab.run("dataset=counting", "reasoner.text=1", f"reasoner.model={name}", f"name={name}")
    forget_the_package(lab)
    yield lab
    forget_the_package(lab)


def test_the_commands_use_the_package_or_say_that_it_is_gone(counting):
    result = json.loads(counting.seethink("ensemble", "a", "b", "--save", "majority_vote", "--name", "vote", "--json"))

    saved = json.loads((counting.root / "outputs/runs/vote/metrics.json").read_bytes())
    assert result["methods"]["majority_vote"]["score"] == result["best_member"]["score"] == saved["score"] == 75

    forget_the_package(counting)
    assert "4 texts" in counting.seethink("export", "a", "--captions", "captions.csv")
    forget_the_package(counting)
    assert "takes no submissions" in counting.fails("export", "a")

    forget_the_package(counting)
    (counting.root / "counting").rename(counting.root / "gone")
    for command in (["export", "a"], ["ensemble", "a", "b"]):
        assert "'counting' is not a benchmark" in counting.fails(*command)
    assert "+0.0 points" in counting.seethink("compare", "a", "b") and "n = 4" in counting.seethink("explain")
