import sys

import pytest

from seethink.core.errors import UserError
from seethink.core.schema import ModelConfig
from seethink.models import registry

SOURCE = """
import pydantic
from seethink import Backend, Reply, UserError


class Plain:
    name, version = "unused", 3

    def __init__(self, word):
        self.word = word

    def generate(self, requests):
        return [(request, Reply(self.word)) for request in requests]


class OfTheProtocol(Plain, Backend):
    def check(self):
        raise AssertionError("a method of its own")

    identity = pin = check


class Full(Backend):
    class Settings(pydantic.BaseModel, extra="forbid"):
        word: str
        branch: str = "main"
        threads: int = 1

    name, version, transient = "full", 2, frozenset({"threads"})

    def __init__(self, word, branch, threads):
        self.reply = Reply(f"{word} {branch}")

    @classmethod
    def check(cls, config, role):
        if config.settings["word"] == "no":
            raise UserError(f"{role}.word is refused.")

    @classmethod
    def pin(cls, settings, *, role, needs_pictures):
        return settings | {"branch": "2"}

    def generate(self, requests):
        return [(request, self.reply) for request in requests]
"""


@pytest.fixture(autouse=True)
def outside(lab, monkeypatch):
    lab.write("outside.py", SOURCE)
    monkeypatch.syspath_prepend(lab.root)
    yield
    sys.modules.pop("outside", None)


def config(target, **settings):
    return ModelConfig(choice="c", label="c", _target_=f"outside.{target}", **settings)


@pytest.mark.parametrize("target", ["Plain", "OfTheProtocol"])
def test_the_one_method_forms_keep_their_store_keys(target):
    registry.check_settings(config(target, word="a"), "reasoner")

    pinned = registry.pinned(config(target, word="a"), "reasoner", needs_pictures=False)

    assert registry.identity(pinned) == {"backend": f"outside.{target}", "version": "3", "settings": {"word": "a"}}


@pytest.mark.slow
def test_an_outside_back_end_gets_settings_pinning_and_identity(lab):
    lab.write_yaml("conf/reasoner/full.yaml", {"_target_": "outside.Full", "word": "Solution:", "threads": 1})

    run = lab.run("reasoner=full", "subset.limit=1")

    assert (run.config["reasoner"]["branch"], run.predictions[0]["response"]) == ("2", "Solution: 2")
    assert lab.run("reasoner=full", "subset.limit=1", "reasoner.threads=9").usage["reason"]["cached"] == 1
    with pytest.raises(UserError, match="word is refused"):
        registry.check_settings(config("Full", word="no"), "reasoner")
    with pytest.raises(UserError, match=r"reasoner\.threads"):
        registry.check_settings(config("Full", word="a", threads="many"), "reasoner")


def test_a_target_that_cannot_be_imported_gives_one_message(capsys):
    with pytest.raises(UserError, match="cannot be imported"):
        registry.check_settings(config("Absent"), "reasoner")

    assert capsys.readouterr().err == ""
