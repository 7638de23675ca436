"""Signals, killed processes and runs side by side."""

import contextlib
import os
import signal
import subprocess
import sys
import threading

import pytest
from faulty_server import PATIENCE, completion

from seethink.core.errors import exit_on_fault
from seethink.files import locks, partials
from seethink.files.writing import staged, write_bytes
from seethink.store.replies import ReplyStore

# A shell's background job inherits an ignored SIGINT, and a job under nohup an ignored SIGHUP.
COMMAND = (
    "import signal as s; s.signal(s.SIGINT, s.default_int_handler); s.signal(s.SIGHUP, s.SIG_DFL);"
    "from seethink.cli import main; main()"
)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_keeps_the_calls_in_flight_even_if_nobody_reads_the_output(lab, server, number):
    released = threading.Event()
    server.script = lambda request: released.wait(PATIENCE) and completion()
    overrides = [*server.role(), "runtime.concurrency=4"]

    with subprocess.Popen([sys.executable, "-c", COMMAND, "run", *overrides], stderr=subprocess.PIPE) as process:
        try:
            server.await_requests(4)
            if number == signal.SIGTERM:  # twice, as `timeout` sends it
                process.send_signal(number)
                assert any(b"4 calls in flight" in line for line in process.stderr)
            else:
                process.stderr.close()
            process.send_signal(number)
            released.set()
            assert process.wait(PATIENCE) == 128 + number
        finally:
            process.kill()

    assert not list(lab.root.rglob("*.partial")) and not list(lab.root.rglob("metrics.json"))
    lab.run(*overrides)
    assert {request.attempt for request in server.requests} == {1}


def test_a_signal_that_nohup_ignores_stays_ignored():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with exit_on_fault():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.slow
def test_what_a_killed_writer_left_goes_and_what_a_live_one_holds_stays(tmp_path):
    killed = (
        "import os, pathlib, sys; from seethink.files.writing import staged\n"
        "with staged(pathlib.Path(sys.argv[1])) as partial: partial.write_text('half'); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "killed"])
    (abandoned,) = tmp_path.iterdir()
    (tmp_path / ".mine.partial").touch()

    with staged(tmp_path / "live") as partial:
        partial.write_text("whole")
        assert abandoned.exists()  # too young to tell
        for path in tmp_path.iterdir():
            os.utime(path, (0, 0))
        partials.sweep.cache_clear()
        write_bytes(tmp_path / "later", b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".mine.partial", "later", "live"]


@pytest.mark.parametrize(("other", "waits"), [("1-of-2", False), ("0-of-2", True), ("0-of-1", True), ("2-of-3", True)])
def test_only_shards_that_share_no_call_run_side_by_side(tmp_path, monkeypatch, other, waits):
    class Waiting(Exception):
        pass

    def give_up(message):
        raise Waiting

    monkeypatch.setattr(locks, "announce", give_up)
    store = ReplyStore(tmp_path, {"backend": "test"})

    with store.locked("0-of-2"), pytest.raises(Waiting) if waits else contextlib.nullcontext(), store.locked(other):
        assert not waits
    with store.locked(other):
        pass
