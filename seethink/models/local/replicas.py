"""A copy of the model on each of several GPUs. Each has a process, since one interpreter cannot keep them all busy."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import IO, Any

from seethink.core.errors import UserError
from seethink.core.messages import Reply, Request
from seethink.core.schema import RuntimeConfig
from seethink.models.local.settings import LocalSettings

_DONE = "done"


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _received(pipe: IO[bytes]) -> Iterator[Any]:
    """Yield messages until the other end goes away, perhaps in the middle of a message."""
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


def _relay(pipe: IO[bytes], inbox: "queue.SimpleQueue[Any]", device: str) -> None:
    with pipe:
        for message in _received(pipe):
            inbox.put(message)
    inbox.put(UserError(f"the model's process on {device} ended early, perhaps for want of memory. Run again."))


def _end(processes: list["subprocess.Popen[bytes]"]) -> None:
    for process in processes:
        process.kill()
        process.wait()
        with contextlib.suppress(BrokenPipeError):
            assert process.stdin
            process.stdin.close()
    processes.clear()


def shares(requests: Sequence[Request], count: int) -> list[list[Request]]:
    """Deal the requests out by length, so that all GPUs finish together. Those with the same pictures stay together."""
    groups = defaultdict(list)
    for request in sorted(requests, key=lambda request: -len(request.text)):
        groups[tuple(request.pictures) or request].append(request)
    dealt: list[list[Request]] = [[] for _ in range(count)]
    for group in groups.values():
        min(dealt, key=len).extend(group)
    return dealt


class Replicas:
    def __init__(self, settings: LocalSettings, runtime: RuntimeConfig, devices: Sequence[str]) -> None:
        folders = {"model": settings.folder(), "base_model": settings.base.folder() if settings.base_model else None}
        self._settings = settings.model_copy(update={key: str(folder) for key, folder in folders.items() if folder})
        self._runtime, self._devices = runtime, devices
        self._processes: list[subprocess.Popen[bytes]] = []
        weakref.finalize(self, _end, self._processes)

    def _start(self) -> None:
        """Start a process for each device. multiprocessing would run the user's script again in each of them."""
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threads = str(max(1, min(4, (os.cpu_count() or 1) // len(self._devices))))
        environment = {"OMP_NUM_THREADS": threads, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        for device in self._devices:
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            # In a session of its own it gets no Ctrl-C. This process ends it, and so does a pipe that closes.
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__], **pipes, env=environment, start_new_session=True
            )
            self._processes.append(process)
            threading.Thread(target=_relay, args=(process.stdout, self._inbox, device), daemon=True).start()

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        busy = len(self._devices)
        try:
            if not self._processes:
                self._start()
            for process, device, share in zip(self._processes, self._devices, shares(requests, busy), strict=True):
                assert process.stdin
                with contextlib.suppress(BrokenPipeError):  # its relay reports that it has ended
                    _send(process.stdin, (self._settings, self._runtime.model_copy(update={"device": device}), share))
            while busy:
                message = self._inbox.get()
                if isinstance(message, UserError):
                    raise message
                if message == _DONE:
                    busy -= 1
                else:
                    yield message
        finally:
            if busy:  # or their replies would turn up in the next call
                _end(self._processes)


def _serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints stays out of the pipe
    work: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        for message in _received(sys.stdin.buffer):
            work.put(message)
        os._exit(0)  # the run was killed, and its GPU must not stay taken

    threading.Thread(target=listen, daemon=True).start()
    import torch

    from seethink.models.local.checkpoint import Checkpoint
    from seethink.models.local.generation import Generator

    generator = None
    while True:
        settings, runtime, requests = work.get()
        try:
            if requests and generator is None:
                if runtime.device.startswith("cuda"):
                    torch.cuda.set_device(runtime.device)
                generator = Generator(Checkpoint(settings, runtime.device), runtime)
            for answer in generator.generate(requests) if generator else ():
                _send(replies, answer)
            _send(replies, _DONE)
        except UserError as error:
            _send(replies, UserError(str(error)))


if __name__ == "__main__":
    _serve()
