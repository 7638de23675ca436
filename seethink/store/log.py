"""Appending to a log so that a disk which fills up costs no record."""

import contextlib
import io
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from seethink.core.errors import is_full_disk, naming_full_disk
from seethink.files.partials import scratch

_RESERVE_MEGABYTES = 4


class _Log:
    def __init__(self, folder: Path, reserve: Path) -> None:
        self._folder, self._reserve = folder, reserve
        self._file: io.FileIO | None = None

    def _write(self, record: bytes) -> None:
        if self._file is None:  # only now, so that no empty log has to vanish under a reader's eyes
            self._file = io.FileIO(self._folder / f"{time.time_ns():020d}-{uuid.uuid4().hex[:12]}.log", "x")
        while record:
            record = record[self._file.write(record) :]

    def append(self, record: bytes) -> None:
        """Write a record. On a full disk, free the reserve for this and later records, and raise to end the run."""
        with naming_full_disk(self._folder):
            try:
                self._write(record)
            except OSError as error:
                if not is_full_disk(error):
                    raise
                is_first = self._reserve.exists()
                self._reserve.unlink(missing_ok=True)
                with contextlib.suppress(OSError):
                    self.close()  # its last line is torn, and would spoil the next one
                self._write(record)
                if is_first:
                    raise

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with file:
                os.fsync(file.fileno())


@contextmanager
def new_log(folder: Path) -> Iterator[Callable[[bytes], None]]:
    """Yield a function that appends to a new log. Room is reserved first, so a full disk stops a run before a call."""
    with contextlib.ExitStack() as stack:
        with naming_full_disk(folder):
            reserve = stack.enter_context(scratch(folder)) / "reserve"
            # Random, since zeros take no room on a disk that compresses.
            reserve.write_bytes(os.urandom(1 << 20) * _RESERVE_MEGABYTES)
        yield stack.enter_context(contextlib.closing(_Log(folder, reserve))).append
