import asyncio
import os

import pytest

import seethink
from seethink import UserError


def test_a_run_from_python_needs_no_working_directory_and_suits_an_event_loop(lab, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "chdir", None)
    workspace = lab.root

    async def notebook_cell():
        planned = seethink.plan("subset.limit=1,2", workspace=workspace)
        return planned, seethink.sweep("subset.limit=1,2", workspace=workspace)

    try:
        planned, runs = asyncio.run(notebook_cell())
        assert seethink.run("subset.limit=2", workspace=workspace).folder == runs[1].folder
    finally:
        monkeypatch.undo()
    assert [run.metrics["n"] for run in runs] == [1, 2] and planned.calls == len(lab.calls()) == 10
    assert capsys.readouterr().out == "" and not (tmp_path / ".seethink").exists()


def test_a_failed_cell_raises_with_its_cause(lab):
    with pytest.raises(UserError, match=r"1 failed and 1 finished.*\nreasoner=absent: unknown reasoner"):
        seethink.sweep("reasoner=fake,absent", "subset.limit=1")


def test_strict_fails_on_a_warning_and_keeps_the_results(lab):
    lab.seethink("run", "--strict", "subset=test")
    message = lab.fails("run", "--strict", "-m", "subset=test", "reasoner.text='Solution: PARITY',mumble")
    assert "(unreadable)" in message and len(lab.folders()) == 2 and message.count("sample-test") == 1
    with pytest.raises(UserError, match="unreadable"):
        seethink.run("reasoner.text=mumble", strict=True)


def test_faulty_inputs_are_named_before_any_call(lab):
    lab.write_json("two.json", {"a.png": {"first": "a cat", "second": "a dog"}})
    assert "ocr.key" in lab.fails("run", "modality=caption_ocr", "ocr=file", "ocr.path=two.json")
    assert not lab.calls("any")

    assert "1 failed and 1 finished" in lab.fails("run", "-m", "captioner=fake,file", "captioner.path=two.json")
    assert lab.err.index("Choose one with captioner.key") < lab.err.index("captioner fake")
