"""A copy of the model on each of several GPUs. Each has a process, since one interpreter cannot keep them all busy."""

import contextlib
import os
import subprocess
import sys
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, cast

from seethink.core.errors import UserError
from seethink.core.messages import Reply, Request
from seethink.core.schema import RuntimeConfig
from seethink.models.local.settings import LocalSettings


def _end(processes: dict[Any, "subprocess.Popen[bytes]"]) -> None:
    while processes:
        pipe, process = processes.popitem()
        with pipe, process:
            process.kill()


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
        self._processes: dict[Any, subprocess.Popen[bytes]] = {}  # by our end of its pipe
        weakref.finalize(self, _end, self._processes)

    def _start(self) -> None:
        """Start one more process. multiprocessing would run the user's script again in it."""
        threads = str(max(1, min(4, (os.cpu_count() or 1) // len(self._devices))))
        ours, theirs = Pipe()
        with theirs:
            self._processes[ours] = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # whatever a library prints stays out of the results
                pass_fds=[theirs.fileno()],
                env={"OMP_NUM_THREADS": threads, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # it gets no Ctrl-C, since this process ends it
            )

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        while len(self._processes) < len(self._devices):
            self._start()
        busy = list(self._processes)
        try:
            for pipe, device, share in zip(busy, self._devices, shares(requests, len(busy)), strict=True):
                pipe.send((self._settings, self._runtime.model_copy(update={"device": device}), share))
            while busy:
                pipe = cast(Connection, wait(busy)[0])
                if isinstance(message := pipe.recv(), UserError):
                    raise message
                busy.remove(pipe)
                if message:
                    busy.append(pipe)  # at the back, so that no process is starved
                    yield message
        except (EOFError, ConnectionError) as error:
            raise UserError("the model's process on one GPU ended, perhaps for want of memory. Run again.") from error
        finally:
            if busy:  # or their replies would turn up in the next call
                _end(self._processes)


def _serve(pipe: Connection) -> None:
    """Answer each share of requests with its replies, and then with None."""
    # Its input closes if the run is killed, and the GPU must not stay taken.
    threading.Thread(target=lambda: os.read(0, 1) or os._exit(0), daemon=True).start()
    settings, runtime, requests = pipe.recv()  # before the slow imports, since the sender waits
    import torch

    from seethink.models.local.checkpoint import Checkpoint
    from seethink.models.local.generation import Generator

    if runtime.device.startswith("cuda"):
        torch.cuda.set_device(runtime.device)
    generator = None
    while True:
        try:
            if requests:
                generator = generator or Generator(Checkpoint(settings, runtime.device), runtime)
                for answer in generator.generate(requests):
                    pipe.send(answer)
            pipe.send(None)
        except UserError as error:
            pipe.send(UserError(str(error)))
        *_, requests = pipe.recv()


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
