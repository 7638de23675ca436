import os
import socket
import subprocess
import sys
import time

import pytest

from seethink.core.errors import UserError
from seethink.files import hub

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def served(tmp_path):
    """The address of a real `transformers serve`, which listens once its model is loaded."""
    try:
        hub.download_file(MODEL, "model", hub.resolve_commit(MODEL, "model", None), "config.json")
    except UserError as error:
        pytest.skip(str(error))
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL, *options]
    environment = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    log = tmp_path / "serve.log"
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, env=environment) as process:
        try:
            deadline = time.monotonic() + 600
            while not is_listening(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_the_pipeline_runs_against_a_real_server(lab, served):
    overrides = [
        "subset.limit=2",
        "reasoner=openai_compatible",
        f"reasoner.base_url={served}",
        f"reasoner.model={MODEL}",
        "reasoner.max_new_tokens=6",
    ]

    run = lab.run(*overrides)

    assert [bool(row["response"].strip()) for row in run.predictions] == [True, True]
    usage = run.usage["reason"]
    assert usage["computed"] == 2 and usage["prompt_tokens"] > 100 and 2 <= usage["completion_tokens"] <= 12
    assert lab.run(*overrides).usage["reason"]["cached"] == 2
    assert "Unexpected fields" in lab.fails("run", *overrides, "reasoner.extra_body.no_such_field=1")
