import re
import shutil

import pytest


def listed(lab):
    rows = re.findall(r"^(\w{12}) +(\d+) replies .* (\S+)$", lab.seethink("store"), re.MULTILINE)
    return {model: (model_id, int(count)) for model_id, count, model in rows}


def test_replies_can_be_carried_to_another_machine(lab, monkeypatch, tmp_path):
    results = lab.run().results
    lab.seethink("store", "export", "replies.tar.gz")
    monkeypatch.setenv("SEETHINK_STORE", str(tmp_path / "elsewhere"))
    lab.run("subset.limit=1")
    lab.calls()

    assert lab.seethink("store", "import", "replies.tar.gz").startswith("55 new replies")

    assert lab.run().results == results and not lab.calls("any")
    assert lab.seethink("store", "import", ".seethink").startswith("0 new replies")
    assert "not a store" in lab.fails("store", "import", "conf")


def test_pruning_shows_first_and_spares_what_runs_use(lab):
    lab.run()
    shutil.rmtree(lab.run("reasoner.model=old").path)
    assert {model: count for model, (_, count) in listed(lab).items()} == {"captioner": 48, "old": 12, "reasoner": 12}

    assert "Nothing was deleted" in lab.seethink("store", "prune", "--unused")
    assert "old" in listed(lab)
    lab.seethink("store", "prune", "--unused", "--caches", "--yes")
    assert list(listed(lab)) == ["captioner", "reasoner"] and not (lab.root / ".seethink/pictures").exists()

    lab.calls()
    lab.run("reasoner.model=old")  # as another workspace or branch that shares the store would
    assert not lab.calls() and "back from the trash" in lab.err

    lab.seethink("store", "prune", listed(lab)["captioner"][0], "--yes")
    usage = lab.run().usage
    assert (usage["caption"]["computed"], usage["reason"]["computed"]) == (48, 0)
    assert "nothing is chosen" in lab.fails("store", "prune", "--yes")
    assert "unknown model id" in lab.fails("store", "prune", "abc", "--yes")


CAPPED = {"reasoner.price_input": 100_000, "reasoner.price_output": 0, "reasoner.max_cost": 3}


def test_pruning_spares_a_run_that_stopped_until_it_is_finished_and_removed(lab):
    lab.fails("run", "reasoner.model=dear", *(f"{key}={value}" for key, value in CAPPED.items()))
    lab.seethink("store", "prune", "--unused", "--yes")
    assert listed(lab)["dear"][1] == 3

    shutil.rmtree(lab.run("reasoner.model=dear").path)
    lab.seethink("store", "prune", "--unused", "--yes")
    assert list(listed(lab)) == ["captioner"]


def test_pruning_spares_the_models_of_params(lab):
    shutil.rmtree(lab.run("subset.limit=1").path)
    assert "Every stored model is in use" in lab.seethink("store", "prune", "--unused", "--yes")


@pytest.mark.parametrize("damage", ['{"identity": {}}', "<<<<<<< HEAD"])
def test_a_damaged_model_file_is_named_and_costs_no_reply(lab, damage):
    lab.run("subset.limit=1")
    path = next(lab.root.glob(".seethink/replies/*/model.json"))
    path.write_text(damage)

    assert len(listed(lab)) == 1 and str(path) in lab.err
    lab.seethink("store", "prune", "--unused", "--yes")
    lab.calls()
    lab.run("subset.limit=1")
    assert not lab.calls()
