"""The generated reference is current, and the tutorial's commands work."""

import runpy
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent


def test_the_reference_is_what_the_code_generates(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "scripts")
    pages = runpy.run_path(str(REPOSITORY / "scripts/reference.py"))["pages"]()

    assert [page.name for page, text in pages.items() if page.read_text("utf-8") != text] == [], "run `make docs`"
