"""No wait is unbounded, and what stands in a run's way is named."""

import errno
import functools
import io
import os
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub
import pytest

from seethink import UserError
from seethink.cli import main
from seethink.core import limits
from seethink.files import hub
from seethink.files.locks import exclusive
from seethink.store import downloads


def test_a_wait_for_a_lock_names_its_holder_and_ends(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SEETHINK_LOCK_TIMEOUT", "0.05")
    path = tmp_path / "a.lock"

    with exclusive(path, "testing"), pytest.raises(UserError) as stopped, exclusive(path, "testing"):
        pytest.fail("the lock is held")

    for message in (capsys.readouterr().err, str(stopped.value)):
        assert f"process {os.getpid()} on " in message and str(path) in message
    assert "SEETHINK_LOCK_TIMEOUT" in str(stopped.value)


def test_a_download_that_trickles_is_given_up(tmp_path, monkeypatch):
    class Trickle(io.BytesIO):
        def read1(self, size):
            return b"x"

    seconds = iter(range(1000))
    monkeypatch.setattr(downloads.urllib.request, "urlopen", lambda url, timeout: Trickle())
    monkeypatch.setattr(downloads, "time", SimpleNamespace(monotonic=lambda: next(seconds)))

    with pytest.raises(UserError, match="less than 1,000 bytes a second"):
        downloads.published_file("http://127.0.0.1", "a.json", "0" * 64, tmp_path, "Try again.")


def test_a_read_only_store_is_named_with_a_way_out(lab, monkeypatch):
    make = tempfile.mkdtemp

    def refuse_store(suffix, prefix, folder):
        if ".seethink" in folder.parts:
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(folder / f"{prefix}x{suffix}"))
        return make(suffix, prefix, folder)

    monkeypatch.setattr(tempfile, "mkdtemp", refuse_store)

    message = lab.fails("run")
    assert "Read-only file system" in message and "SEETHINK_STORE" in message


def test_a_reader_that_leaves_early_ends_nothing(lab, monkeypatch):
    lab.write("answers.csv", "run,id,guess\n1,sample-race,Left\n2,sample-race,Right\n")
    reader, writer = os.pipe()
    os.close(reader)

    with os.fdopen(writer, "w", buffering=1) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        main(["import", "answers.csv"])

    assert len(list(lab.root.glob("outputs/runs/*/metrics.json"))) == 2


@pytest.fixture
def failing_hub(tmp_path, monkeypatch):
    """A hub on this machine that holds `a/cached` in its cache. It answers with `status`, or with None never."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked += 1
            self.send_error(server.status) if server.status else released.wait(10)

        def log_message(self, *arguments):
            pass

    server, released = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.asked = 0
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    (ref := tmp_path / "datasets--a--cached/refs/main").parent.mkdir(parents=True)
    ref.write_text("c" * 40)
    api = huggingface_hub.HfApi(f"http://127.0.0.1:{server.server_port}", token=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(
        huggingface_hub, "resolve_revision", functools.partial(api.resolve_revision, cache_dir=tmp_path)
    )
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hub, "_resting_until", 0.0)
    huggingface_hub.close_session()
    yield server
    released.set()
    server.shutdown()
    server.server_close()
    huggingface_hub.close_session()


@pytest.mark.parametrize("status", [None, 429])
def test_a_hub_that_does_not_answer_leaves_the_cache_in_use(failing_hub, monkeypatch, capsys, status):
    failing_hub.status = status
    if status is None:
        monkeypatch.setattr(limits, "HUB_SECONDS", 0.3)

    assert [hub.resolve_commit("a/cached", "dataset", None) for _ in range(3)] == ["c" * 40] * 3
    assert capsys.readouterr().err.count("only what is in its cache") == 1 and failing_hub.asked <= 1
    with pytest.raises(UserError, match="'a/other' from the hub, which is busy or silent"):
        hub.resolve_commit("a/other", "dataset", None)
