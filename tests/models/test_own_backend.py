"""The back end that docs/models.md shows, run from that page's own code blocks."""

import re
from pathlib import Path

import pytest
from PIL import Image

PAGE = Path(__file__).parents[2] / "docs/models.md"


@pytest.mark.slow
def test_the_documented_back_end_captions_a_run_and_is_a_new_model_after_an_edit(lab):
    section = PAGE.read_text(encoding="utf-8").partition("## Your own back end")[2]
    files = dict(re.findall(r"```(?:python|yaml)\n# (\S+)\n(.*?)```", section, re.DOTALL))
    for name, content in files.items():
        lab.write(name, content)
    for path in (lab.root / "data/sample").rglob("*.png"):
        Image.new("RGB", (8, 8), (10, 20, 200)).save(path)
    check, run = (line.split()[1:] for line in re.findall(r"^seethink .*", section, re.MULTILINE))

    assert "1 picture: 'a mostly red picture'" in lab.seethink(*check)
    first = lab.run(*run[1:], "dataset.source=data/sample")
    assert '- "a mostly blue picture"' in first.predictions[0]["prompt"]
    assert first.usage["caption"]["computed"] == 1
    assert lab.run(*run[1:], "dataset.source=data/sample").usage["caption"]["computed"] == 0

    lab.write("colours.py", files["colours.py"] + "EDITED = True\n")
    again = lab.shell("python", "-m", "seethink", *run, "dataset.source=data/sample", "name=edited")
    assert "captioner colours" in again.stdout  # the progress bar of new calls
