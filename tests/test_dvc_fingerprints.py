"""DVC reruns a stage when the fingerprint of its code changes, so the fingerprint must miss nothing."""

import json

import fake_models
import pytest
from stages_run import models_called

from seethink.config.experiment import compose
from seethink.core.workspace import Workspace
from seethink.files.code import code_digest, reachable_modules
from seethink.models import registry
from seethink.stages import STAGES, load_stage
from seethink.stages.compose import stage_code

pytestmark = pytest.mark.slow

LIST_IMPORTS = """
import json, runpy, sys
runpy.run_module(f"stages.{sys.argv[1]}", run_name="__main__")
print(json.dumps(list(sys.modules)))
"""


def imported_by(lab, stage):
    return set(json.loads(lab.shell("python", "-c", LIST_IMPORTS, stage).stdout.splitlines()[-1]))


def check_fingerprints(lab):
    """Runs each stage as DVC does, and returns the top-level packages that any of them imported."""
    experiment, _ = compose(Workspace(lab.root))
    everything = imported_by(lab, "compose")
    for stage in STAGES:
        imported = imported_by(lab, stage)
        everything |= imported
        if load_stage(stage).configure(experiment) is not None:
            own = {module for module in imported if module.partition(".")[0] in ("seethink", "fake_models")}
            assert own - reachable_modules(stage_code(stage, experiment)).keys() == set(), stage
    return {module.partition(".")[0] for module in everything}


def test_the_fingerprints_cover_what_stages_import_when_they_call_models(lab):
    lab.params(subset="test")

    check_fingerprints(lab)

    assert models_called(lab) == {"captioner": 8, "reasoner": 2}


def test_compose_and_a_full_store_hit_never_import_torch(lab, monkeypatch):
    # A checkpoint without weights: the replies are stored under its name by a fake, and loading it would fail.
    lab.write_json("checkpoint/config.json", {"vision_config": {}})
    values = {"captioner.model": "checkpoint", "reasoner.model": "checkpoint"}
    lab.params(subset="test", captioner="smolvlm_256m", reasoner="smollm2_135m", set=values)
    monkeypatch.setattr(registry, "build", lambda config, runtime: fake_models.Scripted("stand-in", "1\nPICTURE"))
    stored = lab.run()

    assert not check_fingerprints(lab) & {"torch", "transformers", "easyocr", "openai"}
    assert lab.current.results == stored.results


def test_a_fingerprint_follows_a_users_imports_and_nothing_else(tmp_path, monkeypatch):
    files = {
        "my_backend.py": "import json\ndef later():\n    from my_tools import near\n    import my_draft",
        "my_draft.py": "not yet Python",
        "my_tools/__init__.py": "",
        "my_tools/near.py": "from . import far",
        "my_tools/far.py": "",
        "my_tools/unused.py": "",
    }
    (tmp_path / "my_tools").mkdir()
    for name, source in files.items():
        (tmp_path / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)

    for name, source in files.items():
        before = code_digest(["my_backend"])
        (tmp_path / name).write_text(f"{source}\n# edited")
        assert (code_digest(["my_backend"]) != before) == ("unused" not in name), name
