"""The hub client reads its address once, on import, so these runs are processes of their own."""

import re

import pytest
from flips import FLIPS, Flip, write_folder, write_parquet
from hub_stand_in import HubStandIn
from lab import RunFolder

REPO = "aplesner-eth/FLIP-Challenge"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = HubStandIn()
    for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_TOKEN", "HF_TOKEN_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub_home"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield server
    server.stop()


def run_from_hub(lab, name, *overrides):
    lab.shell("python", "-m", "seethink", "run", "dataset=flip", f"name={name}", *overrides)
    return RunFolder(lab.root / "outputs/runs" / name)


def failure(lab, *overrides):
    result = lab.shell("python", "-m", "seethink", "run", *overrides, check=False)
    assert result.returncode == 1
    (line,) = result.stdout.splitlines()
    return line


@pytest.mark.slow
def test_only_the_needed_splits_are_fetched_and_only_once(lab, hub, tmp_path):
    hub.datasets[REPO] = write_parquet(tmp_path / "served")

    validation = run_from_hub(lab, "validation", "subset=validation")
    assert validation.ids == ["c", "d"]
    assert sorted(hub.fetched) == ["data/validation-00000-of-00002.parquet", "data/validation-00001-of-00002.parquet"]
    assert re.fullmatch("[0-9a-f]{40}", validation.config["dataset"]["revision"])

    hub.fetched.clear()
    assert run_from_hub(lab, "test", "subset=test", "support.split=validation").ids == ["e"]
    assert hub.fetched == ["data/test-00000-of-00001.parquet"]

    folder = lab.run(f"dataset.source={write_folder(tmp_path / 'folder')}", "subset=validation")
    assert (validation.predictions, validation.items) == (folder.predictions, folder.items)


@pytest.mark.slow
def test_a_new_commit_is_noticed_and_a_fetched_one_works_offline(lab, hub, tmp_path, monkeypatch):
    hub.datasets[REPO] = write_parquet(tmp_path / "first")
    assert run_from_hub(lab, "first", "subset=test").ids == ["e"]

    hub.datasets[REPO] = write_parquet(tmp_path / "second", [*FLIPS, Flip("f", "test")])
    second = run_from_hub(lab, "second", "subset=test")
    assert second.ids == ["e", "f"]

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert run_from_hub(lab, "offline", "subset=test").predictions == second.predictions


@pytest.mark.slow
def test_what_the_hub_lacks_gives_one_line(lab, hub):
    dataset = failure(lab, "dataset=flip")
    assert dataset.startswith(f"error: cannot fetch the dataset '{REPO}'") and "dataset.source" in dataset

    model = failure(lab, "reasoner=smollm2_135m", "reasoner.model=nobody/nothing")
    assert model.startswith("error: cannot fetch the model 'nobody/nothing'") and "local folder" in model
    assert lab.calls("any") == []


@pytest.mark.slow
def test_a_bad_choice_fails_before_anything_is_fetched(lab, hub, tmp_path):
    hub.datasets[REPO] = write_parquet(tmp_path / "served")

    assert "Valid choices: Strong, Weak" in failure(lab, "dataset=flip", "subset.consensus=Firm")
    assert hub.fetched == []


@pytest.mark.slow
def test_the_real_hub_layout_gives_what_the_folder_layout_gives(lab, hub, flip_archive):
    hub.datasets[REPO] = flip_archive("hub_layout_sample") / "hub_layout"

    fetched = run_from_hub(lab, "hub")
    lab.write("ids.txt", "\n".join(fetched.ids))
    folder = lab.run(f"dataset.source={flip_archive('flips_with_images')}", "subset.ids=ids.txt")

    assert (len(fetched.ids), len(hub.fetched)) == (22, 5)
    assert fetched.items == folder.items
    # The hub's sample names no authors.
    assert fetched.predictions == [row | {"cluster": None} for row in folder.predictions]
    assert (fetched.metrics["score"], fetched.metrics["human"]) == (folder.metrics["score"], folder.metrics["human"])
    assert folder.usage["caption"]["computed"] == 0
