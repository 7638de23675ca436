"""Starting a model's server on a free port, waiting until it answers, and stopping it."""

import collections
import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from seethink.core.errors import UserError, announce
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.files.writing import write_bytes
from seethink.models.hosted.connection import Connection
from seethink.models.hosted.faults import Fault
from seethink.models.hosted.settings import PORT

_KEPT_LINES, _SHOWN_LINES = 5_000, 8
_LONGEST_SHOWN_LINE = 300  # characters
_LOG = "outputs/server.log"
_POLL_SECONDS = 0.1
_PROBE_TIMEOUT = 10


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def environment_for(device: str) -> dict[str, str]:
    """Return the variables that confine a server to `runtime.device`. By default it sees every visible GPU."""
    if device == "cpu":
        return {"CUDA_VISIBLE_DEVICES": ""}
    if not (index := device.partition(":")[2]):
        return {}
    # A scheduler has already narrowed the GPUs, and the device counts among those.
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    if any(visible) and int(index) >= len(visible):
        raise UserError(f"runtime.device: there is no {device} among the {len(visible)} GPUs in CUDA_VISIBLE_DEVICES.")
    return {"CUDA_VISIBLE_DEVICES": visible[int(index)] if any(visible) else index}


class ServerProcess:
    """A server that this process has started. Its log stays in memory, since servers print the keys that they get."""

    def __init__(self, command: list[str], port: int, environment: Mapping[str, str], model: str) -> None:
        self._name, self._root = f"the server of {model} ({Path(command[0]).name})", Workspace.current().root
        if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
            torch.cuda.empty_cache()  # an earlier model's memory, which the server would find taken
        announce(f"starting {self._name} on port {port}")
        supervisor = [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py"))]
        self._process = subprocess.Popen(
            [*supervisor, *(word.replace(PORT, str(port)) for word in command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._root,
            env={**os.environ, "PYTHONUNBUFFERED": "1", **environment},
            start_new_session=True,  # Ctrl-C must not end it before the calls in flight are stored
        )
        self._log: collections.deque[bytes] = collections.deque(maxlen=_KEPT_LINES)
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()

    def _read_log(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            for line in output:
                self._log.append(line)

    def await_answer(self, connection: Connection, timeout: float) -> None:
        """Return once the server takes requests. llama.cpp listens at once, and answers 503 while it loads."""

        def is_up(path: str) -> bool:
            answer = connection.wait(connection.download(path, _PROBE_TIMEOUT))
            return not isinstance(answer, Fault) or answer.status not in (None, 503)

        started = time.monotonic()
        while not (is_up("../health") and is_up("/models")):
            waited = time.monotonic() - started
            self.check(patience=min(1, max(_POLL_SECONDS, waited / 20)), when="before it answered")
            if waited > timeout:
                raise self._failure(f"did not answer within the `serve_timeout` of {timeout:g} s")

    def check(self, patience: float, when: str = "during the run") -> None:
        """Raise UserError if the server has ended, or ends within so many seconds."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = self._process.wait(patience)
            self._reader.join(1)
            raise self._failure(f"ended with status {status} {when}")

    def _failure(self, what: str) -> UserError:
        log = secrets.redacted(b"".join(self._log.copy()).decode(errors="replace"), secrets.known())
        with contextlib.suppress(OSError):
            write_bytes(self._root / _LOG, log.encode())
        lines = [" ".join(line.split())[:_LONGEST_SHOWN_LINE] for line in log.splitlines() if line.strip()]
        # vLLM names the cause first, and ends with the tracebacks of its other processes.
        cause = next((f"Its first error is: {line}. " for line in lines[:-_SHOWN_LINES] if "Error: " in line), "")
        end = f"Its log, {_LOG}, ends with: {' | '.join(lines[-_SHOWN_LINES:])}" if lines else "It printed nothing."
        return UserError(f"{self._name} {what}. Finished calls are kept. {cause}{end}")

    def stop(self) -> None:
        """End the server and its children, and wait until their memory is free."""
        assert self._process.stdin
        self._process.stdin.close()
        self._process.wait()
