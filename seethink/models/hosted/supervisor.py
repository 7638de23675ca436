"""A small program that runs a server, and ends it with all of its children once its own input closes.

The system closes that input however seethink ends, even by `kill -9`, so no server is left holding a GPU.
It is run by its path, and imports nothing of seethink.
"""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time

import psutil

_POLL_SECONDS = 0.1
_POLLS_BETWEEN_CENSUSES = 20
_GRACE_SECONDS = 15


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _end(server: subprocess.Popen[bytes], family: set[psutil.Process]) -> None:
    """Ask the server's processes to end, and kill those that do not."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(OSError):
            os.killpg(server.pid, number)
        for process in family:  # some have left the server's process group
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(map(_is_alive, family)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS / 5)


def main(command: list[str]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    family: set[psutil.Process] = set()
    try:
        polls = 0
        while server.poll() is None and not select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
            if (
                polls := polls + 1
            ) % _POLLS_BETWEEN_CENSUSES == 1:  # once the server dies, its children are hard to find
                family.update(psutil.Process().children(recursive=True))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end(server, family.union(psutil.Process().children(recursive=True)))
    status = server.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
