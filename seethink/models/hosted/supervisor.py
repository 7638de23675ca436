"""A small program that runs a server, and ends it with all of its children once its own input closes.

The system closes that input however seethink ends, even by `kill -9`, so no server is left holding a GPU.
It is run by its path, and imports nothing of seethink.
"""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import sys

import psutil

_POLL_SECONDS = 0.1
_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 15


def _end(server: subprocess.Popen[bytes]) -> None:
    """Ask the server's processes to end, and kill those that do not."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        family = psutil.Process().children(recursive=True)
        with contextlib.suppress(OSError):
            os.killpg(server.pid, number)
        for process in family:  # some have left the server's process group
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)
        psutil.wait_procs(family, _GRACE_SECONDS)


def main(command: list[str]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    if sys.platform == "linux":  # the children of a server that dies then become ours, and can still be found
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    try:
        while server.poll() is None and not select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
            pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end(server)
    status = server.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
