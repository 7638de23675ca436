import re
import shutil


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

    lab.seethink("store", "prune", listed(lab)["captioner"][0], "--yes")
    usage = lab.run().usage
    assert (usage["caption"]["computed"], usage["reason"]["computed"]) == (48, 0)
    assert "nothing is chosen" in lab.fails("store", "prune", "--yes")
    assert "unknown model id" in lab.fails("store", "prune", "abc", "--yes")
