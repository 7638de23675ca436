import sys

import pytest

from seethink.core.errors import UserError
from seethink.files import hub

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.slow
def test_a_preset_starts_a_real_server_and_a_stored_run_starts_none(lab, monkeypatch):
    try:
        hub.download_file(MODEL, "model", hub.resolve_commit(MODEL, "model", None), "config.json")
    except UserError as error:
        pytest.skip(str(error))
    monkeypatch.setenv("HF_HUB_DISABLE_UPDATE_CHECK", "1")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", "{port}"]
    preset = {"backend": "openai", "roles": ["reasoner"], "model": MODEL, "serve": command, "max_new_tokens": 6}
    lab.write_yaml("conf/model/served.yaml", preset)

    run = lab.run("reasoner=served", "subset.limit=2")

    assert [bool(row["response"].strip()) for row in run.predictions] == [True, True]
    usage = run.usage["reason"]
    assert usage["computed"] == 2 and usage["prompt_tokens"] > 100 and 2 <= usage["completion_tokens"] <= 12
    assert lab.run("reasoner=served", "subset.limit=2").usage["reason"]["cached"] == 2 and "starting" not in lab.err
