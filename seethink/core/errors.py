"""How faults and notices reach the user."""

import atexit
import difflib
import errno
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, ClassVar, TextIO, cast

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_WRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM)
# What a scheduler, `kill` or `timeout` sends, and what a closed terminal does.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class UserError(Exception):
    """A fault that the user can fix. The message names the cause and the fix, and needs no traceback."""


class DiskFull(UserError, OSError):
    """A disk has no room left. It is also an OSError, so code that can do without a write need not know of it."""


class NotWritable(UserError, OSError):
    """A folder is read-only, or belongs to someone else."""


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, DiskFull) or (isinstance(error, OSError) and error.errno in _NO_ROOM)


def _is_near(failed: object, written: Path | str) -> bool:
    """Return whether the path that failed is one that writing makes: the file, a folder above it, or scratch."""
    path = Path(str(failed or written))
    return Path(written).is_relative_to(path) or any(part.endswith(".partial") for part in path.parts)


@contextmanager
def naming_full_disk(path: Path | str) -> Iterator[None]:
    """Turn a full disk or a read-only folder into an error that names the path, which the system's does not."""
    try:
        yield
    except OSError as error:
        # A file that cannot be read has the same errno, and is no fault of the folder being written.
        if error.errno in _NOT_WRITABLE and _is_near(error.filename, path):
            raise NotWritable(
                f"cannot write {path} ({os.strerror(error.errno)}). Make that folder writable, or use another: "
                "SEETHINK_STORE moves the store, and `seethink store import` copies a read-only one's replies."
            ) from error
        if error.errno not in _NO_ROOM:
            raise
        raise DiskFull(
            f"no room to write {path} ({os.strerror(error.errno)}). Free some space there and run again: "
            "finished model calls are kept."
        ) from error


class _Terminal(logging.Handler):
    """Prints notices to standard error, unless a Python caller's own logging already prints them."""

    is_command = False  # a command prints its results to standard output, and always prints its notices
    printed: ClassVar[set[str]] = set()  # a command's notes, since every cell of a sweep would repeat them

    def emit(self, record: logging.LogRecord) -> None:
        others = (getattr(handler, "stream", None) for handler in (*LOGGER.handlers, *logging.root.handlers))
        if self.is_command or not any(stream in (sys.stdout, sys.stderr) for stream in others):
            kind = getattr(record, "kind", "note")
            if self.is_command and kind == "note":
                if record.getMessage() in self.printed:
                    return
                self.printed.add(record.getMessage())
            stream = sys.stdout if kind == "result" and self.is_command else sys.stderr
            prefix = f"{kind}: " if kind in ("note", "warning") else ""
            print(prefix + record.getMessage(), file=stream, flush=True)


LOGGER = logging.getLogger("seethink")
LOGGER.setLevel(LOGGER.level or logging.INFO)
LOGGER.addHandler(_TERMINAL := _Terminal())
_held: ContextVar[list[tuple[str, str]] | None] = ContextVar("held_notices", default=None)


def notify(kind: str, message: str) -> None:
    """Log a message of one of the kinds `note`, `warning`, `progress` and `result`."""
    if (held := _held.get()) is not None:
        held.append((kind, message))
    else:
        LOGGER.log(logging.WARNING if kind == "warning" else logging.INFO, message, extra={"kind": kind})


def announce(message: str) -> None:
    notify("note", message)


def warn(message: str) -> None:
    notify("warning", message)


def is_quiet() -> bool:
    """Return whether a Python caller has silenced the notes, in which case no progress bar is shown either."""
    return not LOGGER.isEnabledFor(logging.INFO)


@contextmanager
def holding_notices() -> Iterator[list[tuple[str, str]]]:
    """Collect the block's notices, each as its kind and message, in place of logging them."""
    held: list[tuple[str, str]] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


def unknown(what: str, given: object, valid: Iterable[str], where: str = "") -> UserError:
    """Return the error for a name that is not among the valid ones, with the closest as a suggestion."""
    choices = sorted(valid)
    closest = difflib.get_close_matches(str(given), choices, n=1)
    hint = f" Did you mean '{closest[0]}'?" if closest else ""
    prefix = f"{where}: " if where else ""
    return UserError(f"{prefix}unknown {what} '{given}'.{hint} Valid choices: {', '.join(choices) or 'none'}.")


def first_few(names: Sequence[str], shown: int = 3, separator: str = ", ") -> str:
    """Return the first names as text, followed by the number of the others."""
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return separator.join(names[:shown]) + rest


def one_line(error: BaseException, limit: int = 300) -> str:
    """Return a library's message as one short line, to quote inside ours."""
    text = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return text if len(text) <= limit else text[:limit] + "..."


class _Unfailing:
    """A stream that drops what it cannot write, where the cause is the `ignored` kind of error.

    Ctrl-C also ends the `tee` behind a pipe, `head` leaves early, and a log fills up with its disk. A note or a
    progress bar that failed then would cost the replies still in flight.
    """

    def __init__(self, stream: TextIO, ignored: type[OSError]) -> None:
        self._stream, self._ignored = stream, ignored

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        with suppress(self._ignored):
            try:
                yield
            except BrokenPipeError:  # Python would meet it again as it flushes on exit
                with Path(os.devnull).open("wb") as nowhere, suppress(io.UnsupportedOperation):
                    os.dup2(nowhere.fileno(), self._stream.fileno())

    def write(self, text: str) -> int:
        with self._dropping():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            self._stream.flush()


@contextmanager
def _stopping_like_ctrl_c() -> Iterator[list[int]]:
    """Treat a request to stop like Ctrl-C, and yield the signals that came.

    Only the first one interrupts, since `timeout` and a closing shell send theirs twice.
    """
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    can_handle = threading.current_thread() is threading.main_thread()
    # One that `nohup` ignores, or that an embedding program handles, is left so.
    numbers = [number for number in _STOP_SIGNALS if can_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield received
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Run the garbage collector less often. Imports and stages make many objects, and hardly any cycles."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def exit_on_fault() -> Iterator[None]:
    """Turn the expected faults of a command into one message and a non-zero exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that cannot show Chinese must not cost the result
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # Python's last collection would walk everything that was imported
    with (
        collecting_rarely(),
        _stopping_like_ctrl_c() as signals,
        redirect_stdout(cast(TextIO, _Unfailing(sys.stdout, BrokenPipeError))),
        redirect_stderr(cast(TextIO, _Unfailing(sys.stderr, OSError))),
    ):
        try:
            try:
                _TERMINAL.is_command = True
                yield
            finally:
                _TERMINAL.is_command = False
                _TERMINAL.printed.clear()
                sys.stdout.flush()
        except UserError as error:
            sys.exit(f"error: {error}")
        except OSError as error:
            sys.exit(f"error: {one_line(error)}. Fix that and run again: finished model calls are kept.")
        except KeyboardInterrupt:
            print("Interrupted. Finished model calls are kept; run again to go on.", file=sys.stderr)
            sys.exit(128 + (signals[0] if signals else signal.SIGINT))
