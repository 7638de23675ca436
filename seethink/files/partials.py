"""Hidden files and folders for work in progress. What a killed process left is removed by a later one."""

import contextlib
import functools
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_PATTERN = "." + "[0-9a-f]" * 32 + ".partial"
_LOCK = ".in-use"
# A younger one may be a file in the middle of its one write, or a folder that is about to be locked.
_GRACE_SECONDS = 300


def _try_lock(file: IO[bytes]) -> bool:
    """Not filelock, whose import would add a tenth of a second to every stage."""
    if sys.platform != "win32":
        import fcntl

        with contextlib.suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False


def _is_abandoned(partial: Path) -> bool:
    if time.time() - partial.lstat().st_mtime < _GRACE_SECONDS:
        return False
    if not (partial / _LOCK).exists():
        return True
    with (partial / _LOCK).open("r+b") as file:
        return _try_lock(file)


def _remove(partial: Path) -> None:
    if partial.is_dir() and not partial.is_symlink():
        shutil.rmtree(partial, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            partial.unlink()


@functools.cache
def sweep(folder: Path) -> None:
    """Once for each folder and process, since a folder may get thousands of writes."""
    for partial in folder.glob(_PATTERN):
        with contextlib.suppress(OSError):
            if _is_abandoned(partial):
                _remove(partial)


@contextmanager
def brief_partial(folder: Path) -> Iterator[Path]:
    """A free name for what is gone again in a moment."""
    folder.mkdir(parents=True, exist_ok=True)
    sweep(folder.absolute())
    partial = folder / f".{uuid.uuid4().hex}.partial"
    try:
        yield partial
    finally:
        _remove(partial)


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A new folder for as long as the block lasts, even if that is days."""
    with brief_partial(folder) as partial:
        partial.mkdir()
        with (partial / _LOCK).open("wb") as file:
            _try_lock(file)
            yield partial


def discard(path: Path) -> None:
    """Out of sight first, so that a half-deleted folder cannot pass for a whole one. It needs no free space."""
    with brief_partial(path.parent) as partial:
        path.replace(partial)
