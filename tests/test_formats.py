"""What users have stored must stay valid. If one of these fails, mend the code and leave the values alone."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from lab import RunFolder

from seethink import Generation, Item, Message, Picture, PictureFile, Reply, Request
from seethink.config.experiment import compose
from seethink.core.schema import Experiment, PredictorConfig
from seethink.core.workspace import Workspace
from seethink.models import registry
from seethink.models.predictors import build_predictor
from seethink.store.replies import ReplyStore, request_key
from seethink.store.trained import load_trained

V1 = Path(__file__).parent / "formats/v1"
STATUSES = {"ok", "unparsed", "refused", "truncated", "error", "missing"}


def test_the_key_of_a_request_never_changes():
    picture = PictureFile("ab" * 32, Path("cat.png"), "cat.png")
    messages = (Message("system", ("Be brief.",)), Message("user", (picture, "这是什么?")))

    key = request_key(Request(messages, Generation(max_new_tokens=48, temperature=0.0)))

    assert key == "4f3645329b17a7f81e77b90ebfdf19ae8643bd740a14014ed8d62573ed931c33"


@pytest.mark.slow
def test_the_identity_of_a_transformers_model_never_changes(lab, monkeypatch):
    config = lab.write_json("config.json", {"vision_config": {}})
    monkeypatch.setattr("seethink.files.hub.resolve_commit", lambda repo, kind, revision: revision or "0" * 40)
    monkeypatch.setattr("seethink.files.hub.download_file", lambda *arguments: config)

    def identity(*overrides):
        return registry.identity(compose(Workspace(lab.root), ["captioner=smolvlm_256m", *overrides])[0].captioner)

    with ReplyStore(lab.root / "store", identity()).writer() as append:
        append("0" * 64, Reply())

    assert identity() == {
        "backend": "transformers",
        "version": 1,
        "settings": {
            "model": "HuggingFaceTB/SmolVLM-256M-Instruct",
            "revision": "0" * 40,
            "dtype": "float32",
            "processor": {"do_image_splitting": False},
        },
    }
    assert [log.parent.name for log in lab.root.glob("store/replies/*/*.log")] == ["87db0828dbf0b6aeabfe697121ce3ce0"]
    for change in ("model=other/model", f"revision={'f' * 40}", "dtype=bfloat16", "processor.do_image_splitting=true"):
        assert identity(f"captioner.{change}") != identity(), change


@pytest.fixture
def replayed(lab):
    shutil.copytree(V1 / "store", lab.root / ".seethink")
    for name in ("params.yaml", "wording.yaml"):
        shutil.copy(V1 / name, lab.root)
    return lab.run()


@pytest.mark.slow
def test_a_format_1_store_still_answers(lab, replayed):
    def outcomes(run):
        return [(row["id"], row["prompt"], row["response"], row["score"]) for row in run.predictions]

    assert lab.calls("any") == []
    assert outcomes(replayed) == outcomes(RunFolder(V1 / "run"))


@pytest.mark.slow
def test_old_and_new_run_folders_have_the_documented_keys(replayed):
    for run in (RunFolder(V1 / "run"), replayed):
        assert {"format_version", "packages", "dataset", "captioner", "reasoner"} <= run.config.keys()
        assert Experiment.model_validate(run.config).dataset.fingerprint
        assert {"id", "text", "pictures"} <= run.items[0].keys()
        assert {"name", "sha256", "caption"} <= run.items[0]["pictures"][0].keys()
        row = run.predictions[0]
        assert {"id", "prompt", "response", "answer", "label", "status", "score", "total", "groups"} <= row.keys()
        assert {"score", "ci_low", "ci_high", "n", "by_consensus", "by_true_side"} <= run.metrics.keys()
        assert run.metrics["status"].keys() >= STATUSES
        for stage in ("caption", "reason"):
            assert {"computed", "cached", "seconds", "tokens", "cost"} <= run.usage[stage].keys()


def test_a_format_1_model_still_gives_its_probability():
    weights, record = load_trained(V1 / "model.safetensors")
    model = build_predictor(PredictorConfig(choice="a", label="a", predictor=record.predictor, **record.settings))
    item = Item("flip", "", tuple(map(Picture, "abcdbacd")))

    (answer,) = model.predict([item], {"captions": dict(zip("abcd", np.eye(4), strict=True))}, weights)

    assert (model.version, answer["Left"]) == (record.version, pytest.approx(0.94573, abs=1e-4))
