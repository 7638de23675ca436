"""How faults and notices reach the user."""

import difflib
import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO, cast

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_WRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM)
# What a scheduler, `kill` or `timeout` sends, and what a closed terminal does.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class UserError(Exception):
    """A fault that the user can fix. The message names the cause and the fix, and needs no traceback."""


class DiskFull(UserError, OSError):
    """Also an OSError, so that code which can do without a write need not know of it."""


class NotWritable(UserError, OSError):
    """A folder that is read-only, or belongs to someone else."""


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, DiskFull) or (isinstance(error, OSError) and error.errno in _NO_ROOM)


def _is_near(failed: object, written: Path | str) -> bool:
    """Whether the path that failed is one that writing makes: the file, a folder above it, or a scratch folder."""
    path = Path(str(failed or written))
    return Path(written).is_relative_to(path) or any(part.endswith(".partial") for part in path.parts)


@contextmanager
def naming_full_disk(path: Path | str) -> Iterator[None]:
    """The system's own message names no file, and a run can write to three disks. Also for a read-only folder."""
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


def announce(message: str) -> None:
    print(f"note: {message}", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr, flush=True)


def unknown(what: str, given: object, valid: Iterable[str], where: str = "") -> UserError:
    choices = sorted(valid)
    closest = difflib.get_close_matches(str(given), choices, n=1)
    hint = f" Did you mean '{closest[0]}'?" if closest else ""
    prefix = f"{where}: " if where else ""
    return UserError(f"{prefix}unknown {what} '{given}'.{hint} Valid choices: {', '.join(choices) or 'none'}.")


def first_few(names: Sequence[str], shown: int = 3, separator: str = ", ") -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return separator.join(names[:shown]) + rest


def one_line(error: BaseException, limit: int = 300) -> str:
    """A library's message, made fit to quote inside ours."""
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
    """Yields the signals that came. Only the first one counts: `timeout` and a closing shell send theirs twice."""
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
def exit_on_fault() -> Iterator[None]:
    """The boundary of every command: expected faults become one message and a non-zero exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that cannot show Chinese must not cost the result
        sys.stdout.reconfigure(errors="backslashreplace")
    with (
        _stopping_like_ctrl_c() as signals,
        redirect_stdout(cast(TextIO, _Unfailing(sys.stdout, BrokenPipeError))),
        redirect_stderr(cast(TextIO, _Unfailing(sys.stderr, OSError))),
    ):
        try:
            try:
                yield
            finally:
                sys.stdout.flush()
        except UserError as error:
            sys.exit(f"error: {error}")
        except OSError as error:
            sys.exit(f"error: {one_line(error)}. Fix that and run again: finished model calls are kept.")
        except KeyboardInterrupt:
            print("Interrupted. Finished model calls are kept; run again to go on.", file=sys.stderr)
            sys.exit(128 + (signals[0] if signals else signal.SIGINT))
