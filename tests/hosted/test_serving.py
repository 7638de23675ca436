"""A preset that starts its own server."""

import signal
import subprocess
import sys
import time

import psutil
import pytest
from faulty_server import PATIENCE

from seethink.core.errors import UserError
from seethink.core.messages import Message, Request
from seethink.models.hosted import served, serving

pytestmark = pytest.mark.slow


def command(weights, *how):
    return [sys.executable, "-m", "toy_server", "{port}", weights, *how]


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


class Starts:
    """The toy servers that have started."""

    def __init__(self, path):
        self.path = path

    def rows(self):
        return [line.split() for line in self.path.read_text().splitlines()] if self.path.exists() else []

    def weights(self):
        return [row[0] for row in self.rows()]

    def alive(self):
        return [pid for row in self.rows() for pid in map(int, row[1:]) if is_alive(pid)]


@pytest.fixture
def starts(tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_STARTS", str(tmp_path / "starts"))
    (tmp_path / "weights").write_text("first")
    return Starts(tmp_path / "starts")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_server_starts_only_for_missing_replies_and_other_weights_are_noticed(ask, starts, tmp_path):
    texts = [ask(serve=command("weights"))[0].text for _ in range(2)]
    (tmp_path / "weights").write_text("the second")
    texts.append(ask(serve=command("weights"))[0].text)

    assert (texts, len(starts.rows()), starts.alive()) == (["first", "first", "the second"], 2, [])


def test_weights_that_change_before_their_server_starts_stop_the_run(caller, starts, tmp_path):
    with pytest.raises(UserError, match="changed after the run began"), caller(serve=command("weights")) as asking:
        (tmp_path / "weights").write_text("the second")
        asking.ask([Request((Message("user", ("Hello",)),))])


def test_a_server_that_fails_to_start_shows_the_end_of_its_log_without_keys(ask, starts, tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_API_KEY", "0a1b2c3d4e5f6a7b8c9d")

    with pytest.raises(UserError, match=r"(?s)status 1 before it answered.*weights \[key\].*no such architecture"):
        ask(serve=command("weights", "fails"))
    assert "loading weights [key]" in (tmp_path / "outputs/server.log").read_text()
    with pytest.raises(UserError, match="cannot run no-such-server: No such file"):
        ask(serve=["no-such-server", "--port={port}"])


def test_a_server_that_never_answers_is_stopped(ask, starts):
    with pytest.raises(UserError, match="`serve_timeout` of 1 s"):
        ask(serve=command("weights", "hangs"), serve_timeout=1)
    assert starts.alive() == []


def test_a_server_that_dies_loses_no_finished_reply(ask, starts, stored_replies):
    with pytest.raises(UserError, match=r"(?s)status 3 during the run.*out of memory"):
        ask(4, concurrency=1, serve=command("weights", "dies"))

    assert (stored_replies(), starts.alive()) == (2, [])
    assert len(ask(4, serve=command("weights", "dies"))) == 4


def test_a_grid_starts_each_server_once(lab, starts):
    for name in ("c1", "c2", "r1", "r2"):
        lab.write(name, f"Solution: {name[1]}")
        roles = ["captioner" if name[0] == "c" else "reasoner"]
        lab.write_yaml(
            f"conf/model/{name}.yaml", {"backend": "openai", "roles": roles, "model": name, "serve": command(name)}
        )

    for _ in range(2):
        lab.seethink("run", "-m", "captioner=c1,c2", "reasoner=r1,r2", "subset.limit=1")

    assert (sorted(starts.weights()), starts.alive(), len(lab.folders())) == (["c1", "c2", "r1", "r2"], [], 4)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_server_and_its_children_end_with_the_command(lab, starts, number):
    preset = {"backend": "openai", "roles": ["reasoner"], "model": "m", "serve": command("weights", "hangs")}
    lab.write_yaml("conf/model/served.yaml", preset)

    with subprocess.Popen([sys.executable, "-m", "seethink", "run", "reasoner=served", "subset.limit=1"]) as process:
        wait_until(starts.rows)
        process.send_signal(number)

    wait_until(lambda: not starts.alive())


@pytest.mark.parametrize(
    ("words", "counts"),
    [
        (["--model=file"], True),
        (["--lora", "name=file"], True),
        (["-c", "server -m 'file' --port {port}"], True),
        (["-m", "part-00001-of-00002.gguf"], True),
        (["--log-file", "file"], False),
    ],
)
def test_the_key_holds_the_files_that_a_command_reads(caller, tmp_path, words, counts):
    (tmp_path / "part-00001-of-00002.gguf").touch()
    keys = set()
    for content in ("first", "the second"):
        for name in ("file", "part-00002-of-00002.gguf"):
            (tmp_path / name).write_text(content)
        keys.add(served.named_weights(["server", *words]))

    assert len(keys) == 1 + counts


def test_a_device_counts_among_the_gpus_that_a_scheduler_gave(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")

    assert [serving.environment_for(device) for device in ("auto", "cuda:1")] == [{}, {"CUDA_VISIBLE_DEVICES": "6"}]
