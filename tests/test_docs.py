"""The generated reference is current, and the tutorial's commands work."""

import json
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from lab import Lab

REPOSITORY = Path(__file__).parent.parent
pytestmark = pytest.mark.slow


def test_the_reference_is_what_the_code_generates(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "scripts")
    pages = runpy.run_path(str(REPOSITORY / "scripts/reference.py"))["pages"]()

    assert [page.name for page, text in pages.items() if page.read_text("utf-8") != text] == [], "run `make docs`"


def test_the_tutorial_runs_as_written(tmp_path, monkeypatch, capsys):
    """Only the back end is replaced, so that no weights are needed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    lab, printed = Lab(tmp_path, None, capsys), {}
    tutorial = (REPOSITORY / "docs/tutorial.md").read_text("utf-8")

    for file, block in re.findall(r'^```\w+(?: title="(.*?)")?\n(.*?)^```', tutorial, re.DOTALL | re.MULTILINE):
        if file:
            lab.write(file, block)
        for program, *arguments in map(shlex.split, re.findall(r"^\$ (.*)", block, re.MULTILINE)):
            if program == "cd":
                monkeypatch.chdir(*arguments)
                lab.root = Path.cwd()
                lab.write_yaml("conf/backend/transformers.yaml", {"_target_": "fake_models.AnyPreset"})
            elif program == "seethink":
                printed[arguments[0]] = lab.seethink(*arguments)
            else:
                lab.shell(program, *arguments)

    assert json.loads((lab.root / "outputs/current/metrics.json").read_bytes())["n"] == 64
    assert (lab.root / "outputs/report.html").is_file()
    assert "Items: 24" in printed["inspect"] and "24 items" in printed["diagnose"]
    assert "64 calls to make" in printed["plan"]
    assert all(name in (lab.root / "results.tex").read_text() for name in ("shapes", "quiz", "mine"))
    assert "flan-t5-small" in printed["methods"]
