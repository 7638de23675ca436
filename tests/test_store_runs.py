"""What a run takes from the store, and what it asks anew."""

import importlib
import shutil
import subprocess
import sys

import pytest
from flips import picture_bytes, write_folder
from lab import RunFolder
from stages_run import models_called

OWN_BACKEND = """
from seethink import Reply

class Model:
    def generate(self, requests):
        return [(request, Reply("Solution: 1")) for request in requests]
"""


@pytest.fixture
def first(lab):
    """A first run, of five flips with twenty pictures."""
    write_folder(lab.root / "data/mine")
    lab.params(set={"dataset.source": "data/mine"})
    run = lab.run()
    assert models_called(lab) == {"captioner": 20, "reasoner": 5}
    return run


def test_a_full_hit_loads_no_model_and_writes_the_same_bytes(lab, first):
    before = first.results
    shutil.rmtree(first.path)

    again = lab.run("runtime.batch_size=3", "runtime.concurrency=1", "runtime.device=cpu")

    assert lab.calls("any") == []
    assert (again.path, again.results) == (first.path, before)
    assert [(again.usage[stage]["computed"], again.usage[stage]["cached"]) for stage in ("caption", "reason")] == [
        (0, 20),
        (0, 5),
    ]


@pytest.mark.slow
def test_a_change_of_model_setting_or_wording_misses_for_that_role_alone(lab, first):
    lab.write_yaml("wording.yaml", {"system": "Be brief."})
    for change in ["reasoner.max_new_tokens=1", "reasoner.top_p=0.5", "prompt.wording=wording.yaml"]:
        assert lab.run(change).path != first.path
        assert models_called(lab) == {"reasoner": 5}, change

    lab.run("reasoner.model=other")
    assert models_called(lab) == {"other": 5}
    # The fake captioner says the same again, so the reasoner's requests are the stored ones.
    lab.run("captioner.instruction=Look.")
    assert models_called(lab) == {"captioner": 20}
    lab.run("captioner.text='another PICTURE'")
    assert models_called(lab) == {"captioner": 20, "reasoner": 5}


def test_what_cannot_change_a_reply_hits(lab, first):
    shutil.move(lab.root / "data/mine", lab.root / "data/moved")

    lab.run("dataset.source=data/moved", "name=x", "reasoner.label=y", "reasoner.temperature=0.0")
    prices = "reasoner.price_input=3", "reasoner.price_output=4"
    lab.run("dataset.source=data/moved", "subset=test", "reasoner.accept_errors=0.5", *prices)

    assert lab.calls("any") == []


def test_a_changed_picture_costs_one_caption_and_one_answer(lab, first):
    lab.write("data/mine/test/images/e-1.png", picture_bytes("another"))

    assert lab.run().config["dataset"]["fingerprint"] != first.config["dataset"]["fingerprint"]
    assert models_called(lab) == {"captioner": 1, "reasoner": 1}


def test_another_attempt_asks_afresh_and_keeps_the_first(lab, first):
    lab.run("reasoner.attempt=2")
    assert models_called(lab) == {"reasoner": 5}

    lab.run("reasoner.attempt=2")
    lab.run()
    assert models_called(lab) == {}


def test_each_seed_is_a_repeat_of_its_own(lab, first):
    folders = {lab.run("reasoner.temperature=1", f"reasoner.seed={seed}").path for seed in (0, 1, 0)}

    assert (len(folders), models_called(lab)) == (2, {"reasoner": 10})
    lab.run("reasoner.seed=1")
    assert "changes nothing at temperature 0" in lab.err


def test_a_damaged_copy_of_a_picture_is_replaced(lab, first):
    for copy in (lab.root / ".seethink/pictures").glob("*/*"):
        copy.write_bytes(b"torn")

    lab.run("captioner.attempt=2")

    assert [call["sizes"] for call in lab.calls()] == [[[6, 4]]] * 20


def test_seethink_store_moves_the_store(lab, first, tmp_path, monkeypatch):
    monkeypatch.setenv("SEETHINK_STORE", str(shutil.move(lab.root / ".seethink", tmp_path / "shared")))

    lab.run()

    assert lab.calls("any") == [] and not (lab.root / ".seethink").exists()


def test_an_edit_to_a_users_back_end_makes_it_a_new_model(lab):
    lab.write_yaml("conf/reasoner/own.yaml", {"_target_": "own_model.Model"})
    shares = []
    for source in (OWN_BACKEND, OWN_BACKEND.replace("Solution: 1", "2")):
        lab.write("own_model.py", source)
        importlib.invalidate_caches()
        shares.append(lab.run("reasoner=own", "subset=test", "modality=text").metrics["share_answer_1"])
        del sys.modules["own_model"]

    assert shares == [100, 0]


@pytest.mark.slow
def test_processes_that_run_at_once_make_each_call_once(lab):
    names = ["one", "two"]
    processes = [subprocess.Popen(["python", "-m", "seethink", "run", f"name={name}"], cwd=lab.root) for name in names]

    assert [process.wait() for process in processes] == [0, 0]
    assert models_called(lab) == {"captioner": 48, "reasoner": 12}
    one, two = (RunFolder(lab.root / "outputs/runs" / name).predictions for name in names)
    assert one == two
