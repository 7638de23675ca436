import os

import pytest
from faulty_server import FaultyServer

from seethink.core.messages import Message, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.models import registry
from seethink.models.caller import Caller
from seethink.models.hosted.pacing import Pacer
from seethink.store import log


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1", prepend=",")
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that calls would have waited. None of them really does."""
    asked, wait = [], Pacer.sleep

    async def record(pacer, seconds):
        if seconds > 0:
            asked.append(seconds)
        await wait(pacer, 0)

    monkeypatch.setattr(Pacer, "sleep", record)
    return asked


@pytest.fixture
def server():
    with FaultyServer() as server:
        yield server


@pytest.fixture
def caller(tmp_path, server, monkeypatch):
    """Makes a Caller of the server's model, as a stage does."""
    monkeypatch.setattr(log, "_RESERVE_MEGABYTES", 0)  # it would take most of a test's time

    def caller(runtime=(), ledger=None, **settings):
        given = {"_target_": "seethink.models.hosted.OpenAIBackend", "base_url": server.url, "model": "m"}
        config = ModelConfig(choice="m", label="m", **given | {"max_new_tokens": 10, "temperature": 0} | settings)
        config = registry.pinned(config, "reasoner", needs_pictures=False)
        return Caller(config, "reasoner", Workspace(tmp_path).store, RuntimeConfig(**dict(runtime)), list, ledger)

    with Workspace(tmp_path).active():
        yield caller


@pytest.fixture
def ask(caller):
    """Asks for the replies to some prompts, or to the numbers below a count, with no pipeline around it."""

    def ask(prompts=1, concurrency=None, pictures=(), **settings):
        with caller({"concurrency": concurrency}, **settings) as asking:
            prompts = range(prompts) if isinstance(prompts, int) else prompts
            generation = asking.config.generation
            return asking.ask([Request((Message("user", (*pictures, str(text))),), generation) for text in prompts])

    return ask


@pytest.fixture
def stored_replies(tmp_path):
    """Counts the replies of hosted models in the store."""
    return lambda: sum(log.read_bytes().count(b'"served_model"') for log in tmp_path.rglob("replies/*/*.log"))
