"""Hidden files and folders for work in progress. What a killed process left is removed by a later one."""

import contextlib
import functools
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

_OURS = re.compile(r"\.(seethink-\w+|[0-9a-f]{32})\.partial")
_LOCK = ".in-use"
# A younger one may be in the middle of its one write, or about to be locked.
_GRACE_SECONDS = 300


def _remove(partial: Path) -> None:
    if partial.is_dir() and not partial.is_symlink():
        shutil.rmtree(partial, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            partial.unlink()


@functools.cache
def sweep(folder: Path) -> None:
    """Remove what killed processes left in a folder. It runs once, since a folder may get thousands of writes."""
    for partial in (path for path in folder.glob(".*.partial") if _OURS.fullmatch(path.name)):
        with contextlib.suppress(OSError):  # filelock's Timeout is one: the folder is still in use
            if time.time() - partial.lstat().st_mtime > _GRACE_SECONDS:
                with FileLock(partial / _LOCK, timeout=0) if (partial / _LOCK).exists() else contextlib.nullcontext():
                    _remove(partial)


def brief_scratch(folder: Path) -> tempfile.TemporaryDirectory[str]:
    """Return a folder for a moment's use. Its files get the usual permissions, which a temporary file would not."""
    folder.mkdir(parents=True, exist_ok=True)
    sweep(folder.absolute())
    return tempfile.TemporaryDirectory(".partial", ".seethink-", folder, ignore_cleanup_errors=True)


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """Yield a new folder that is kept for as long as the block lasts, even if that is days."""
    with brief_scratch(folder) as partial, FileLock(Path(partial, _LOCK), timeout=0):
        yield Path(partial)


def discard(path: Path) -> None:
    """Delete a file or folder. It is renamed first, so that a half-deleted folder cannot pass for a whole one."""
    _remove(path.replace(path.with_name(f".{uuid.uuid4().hex}.partial")))
