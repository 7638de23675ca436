"""Locks between processes. The system frees them when their holder dies."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from seethink.core import limits
from seethink.core.errors import UserError, announce, naming_full_disk

_SILENT_WAIT_SECONDS = 0.2  # some locks are held for only a moment
_TIMEOUT_VARIABLE = "SEETHINK_LOCK_TIMEOUT"


def _holder(note: Path) -> str:
    with suppress(OSError):
        return note.read_text(errors="replace") or "another run"
    return "another run"


def _longest_wait(default: float) -> float:
    given = os.environ.get(_TIMEOUT_VARIABLE, "").strip()
    if given and not given.replace(".", "", 1).isdecimal():
        raise UserError(f"{_TIMEOUT_VARIABLE} is '{given}'. Give a number of seconds.")
    return float(given or default)


@contextmanager
def exclusive(path: Path, purpose: str, timeout: float = limits.LOCK_SECONDS) -> Iterator[None]:
    """Hold a lock for the block. `purpose` completes the message "another run that is ..."."""
    from filelock import FileLock, Timeout

    lock, note = FileLock(path), path.with_name(f"{path.name}.holder")
    with naming_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=_SILENT_WAIT_SECONDS)
        except Timeout:
            seconds = _longest_wait(timeout)
            announce(f"waiting for another run that is {purpose}: {_holder(note)} holds {path}")
            try:
                lock.acquire(timeout=seconds)
            except Timeout as error:
                raise UserError(
                    f"{_holder(note)} still holds {path} after {seconds:,g} s, and is {purpose}. "
                    f"If it is stuck, end it. To wait longer, set {_TIMEOUT_VARIABLE} to a number of seconds."
                ) from error
    try:
        with suppress(OSError):  # only for the message above
            note.write_text(f"process {os.getpid()} on {socket.gethostname()}, since {time.strftime('%b %d %H:%M')},")
        yield
    finally:
        with suppress(OSError):
            note.unlink()
        lock.release()
