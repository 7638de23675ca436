"""A secret that comes through ${oc.env:...} reaches its back end, and no file."""

import re
import shutil

import pytest
import yaml

from seethink import run_stage
from seethink.config.experiment import compose
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.models import registry

FIRST, SECOND = "0a1b2c3d4e5f-first", "0a1b2c3d4e5f-second"
BACK_END = """
import os
from fake_models import Scripted
from seethink import Reply

class Keyed(Scripted):
    def __init__(self, api_key, headers, **rest):
        assert api_key == os.environ["KEY"] and headers == {"Authorization": f"Bearer {api_key}"}
        super().__init__(**rest)
        self.api_key = api_key

    def generate(self, requests):
        yield requests[0], Reply(stop="error", error=f"no such key: {self.api_key}")
        yield from super().generate(requests[1:])
"""


@pytest.fixture
def keyed(lab, monkeypatch):
    lab.write("keyed_back_end.py", BACK_END)
    settings = {"api_key": "${oc.env:KEY}", "headers": {"Authorization": "Bearer ${oc.env:KEY}"}}
    lab.write_yaml(
        "conf/reasoner/keyed.yaml", {"_target_": "keyed_back_end.Keyed", "model": "m", "text": "1"} | settings
    )
    lab.params(reasoner="keyed", set={"subset.limit": 3})
    monkeypatch.setenv("KEY", FIRST)
    return lab


def files_with(text, lab):
    return [path for path in lab.root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_a_key_reaches_no_file_and_a_new_one_repeats_no_call(keyed, monkeypatch):
    first = keyed.run()
    run_stage("compose")
    assert first.config["reasoner"]["api_key"] == "${oc.env:KEY}" and not files_with(FIRST, keyed)
    assert FIRST not in keyed.err + keyed.seethink("run", "--cfg", "job", "--resolve")
    resolved = (keyed.root / "outputs/resolved.yaml").read_bytes()

    monkeypatch.setenv("KEY", SECOND)
    run_stage("compose")
    assert (keyed.root / "outputs/resolved.yaml").read_bytes() == resolved
    assert keyed.run().path == first.path and first.usage["reason"]["cached"] == 2


def test_the_key_is_needed_only_for_a_call(keyed, monkeypatch):
    monkeypatch.delenv("KEY")
    assert "calls to make" in keyed.seethink("plan")
    assert "needs the environment variable KEY" in keyed.fails("run")


def test_what_an_earlier_release_stored_under_the_key_is_still_found(keyed, monkeypatch):
    plain = (f"reasoner.api_key={FIRST}", f"reasoner.headers.Authorization=Bearer {FIRST}")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("seethink.config.environment._refuse_typed_secrets", lambda settings: None)
        keyed.run("name=earlier", *plain)
    for limits in list(keyed.root.glob(".seethink/replies/*/limits")):  # earlier releases did not write these
        shutil.rmtree(limits)

    later = keyed.run("name=mine")
    assert later.usage["reason"]["cached"] == 2 and "holds a secret" in keyed.err
    leaking = re.search(r"store prune (\w+)", keyed.err)[1]
    monkeypatch.setenv("KEY", SECOND)
    assert keyed.run("name=mine").path == later.path
    shutil.rmtree(keyed.root / "outputs/runs/earlier")
    keyed.seethink("store", "prune", leaking, "--yes")
    assert not files_with(FIRST, keyed) and keyed.run("name=mine").usage["reason"]["cached"] == 2


@pytest.mark.parametrize(
    "typed",
    [
        f"reasoner.api_key={FIRST}",
        "reasoner.headers.Authorization=Bearer 0a1b2c3d4e5f",
        "+reasoner.user=sk-proj-0a1b2c3d4e5f6a7b8c9d",
        "+reasoner.flags=[--api-key,0a1b2c3d4e5f]",
        "captioner.instruction=Use hf_0a1b2c3d4e5f6a7b8c9dAbCdEf",
        f"+reasoner.user={SECOND}",
    ],
)
def test_a_key_that_is_typed_as_a_value_is_refused(keyed, monkeypatch, typed):
    monkeypatch.setenv("MY_API_KEY", SECOND)

    message = keyed.fails("run", typed)

    assert f"'{typed.lstrip('+').partition('=')[0]}=${{oc.env:NAME}}'" in message
    assert "0a1b2c" not in message + keyed.err and not files_with("0a1b2c", keyed)


@pytest.mark.parametrize("text", ["hf_checkpoints_2024", "sk-learn-baseline", "risk-assessmentquestions1", "EMPTY"])
def test_an_ordinary_name_is_no_key(text):
    assert not list(secrets.plain_secrets({"name": text, "serve": ["--api-key-file", "keys/of/the.team"]}))


def test_a_variable_that_is_no_secret_is_recorded_and_counts(lab, monkeypatch):
    for model in ("a", "b"):
        monkeypatch.setenv("MODEL_KEY", model)
        run = lab.run("reasoner.model=${oc.env:MODEL_KEY}", "reasoner.text=${oc.env:ABSENT_KEY,1}", "subset.limit=1")
        assert (run.config["reasoner"]["model"], run.config["reasoner"]["text"]) == (model, "1")
        assert run.usage["reason"]["computed"] == 1


def test_a_secret_cannot_go_where_it_would_be_recorded(lab, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", FIRST)
    assert "looks like a secret" in lab.fails("run", "captioner.instruction=${oc.env:MY_API_KEY}")


def test_a_hosted_models_extra_body_is_sent_whole_and_recorded_without_the_key(lab, monkeypatch):
    monkeypatch.setenv("PROXY_TOKEN", FIRST)
    hosted = ("reasoner=openai_compatible", "reasoner.base_url=https://api.openai.com/v1", "reasoner.model=m")
    experiment, runtime = compose(Workspace(lab.root), [*hosted, "+reasoner.extra_body.user=${oc.env:PROXY_TOKEN}"])
    assert FIRST not in yaml.safe_dump([experiment.model_dump(), registry.identity(experiment.reasoner)])
    assert registry.build(experiment.reasoner, runtime)._server.settings.extra_body == {"user": FIRST}


@pytest.mark.parametrize(
    ("name", "is_secret"),
    [
        *((name, True) for name in ("KEY", "OPENAI_API_KEY", "apiKey", "HF_TOKEN", "db_password", "x-api-key")),
        *((name, False) for name in ("MODEL", "max_tokens", "AUTH_URL", "api_key_env", "PATH", "KEYWORDS", "author")),
    ],
)
def test_which_names_are_those_of_secrets(name, is_secret):
    assert secrets.is_likely_secret(name) is is_secret
