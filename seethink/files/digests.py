"""Content hashes of values, files and folders."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError
from seethink.files.writing import encode_json, write_bytes

# A file could change again within its time stamp's resolution, so a younger one is hashed every time.
_SETTLED_AFTER_NS = 2_000_000_000
_CLUTTER = ("__MACOSX", "__pycache__")


def digest(value: Any) -> str:
    """Return the SHA-256 of a value's JSON, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True, slots=True)
class HashedFile:
    path: Path
    relative: str
    sha256: str
    is_named: bool = False  # by the user, rather than found in a folder
    holds_shots: bool = False  # it was fetched only for few-shot examples, and none of its rows is scored


def visible_files(folder: Path, recursive: bool = True, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield a folder's files that are not hidden, including links to files that are gone."""
    real = folder.resolve()
    if real in ancestors:
        return
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".") and entry.name not in _CLUTTER]
    for entry in sorted(visible, key=lambda entry: entry.name):
        if entry.is_dir():
            yield from visible_files(Path(entry.path), recursive, ancestors | {real}) if recursive else ()
        elif entry.is_file() or entry.is_symlink():
            yield Path(entry.path)


def hash_files(root: Path, store: Path, recursive: bool = True) -> list[HashedFile]:
    """Return the hash of a file, or of every visible file under a folder."""
    paths = visible_files(root, recursive) if root.is_dir() else [root]
    prefix = len(root.parts) if root.is_dir() else len(root.parts) - 1
    return hash_listed(((path, "/".join(path.parts[prefix:])) for path in paths), str(root.resolve()), store)


def hash_listed(listed: Iterable[tuple[Path, str]], list_name: str, store: Path) -> list[HashedFile]:
    """Hash files that come with their relative names. One that is unchanged since last time is not read again."""
    memo_path = store / "digests/v1" / f"{digest(list_name)}.json"
    try:
        remembered = json.loads(memo_path.read_bytes())
    except (OSError, ValueError):
        remembered = {}
    settled_before = time.time_ns() - _SETTLED_AFTER_NS
    files, memo = [], {}
    for path, relative in listed:
        try:
            stat = path.stat()
        except FileNotFoundError as error:
            raise UserError(
                f"{path}: a link to a file that is not there. Restore the file or drop the link."
            ) from error
        stamp = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"
        known_stamp, sha256 = remembered.get(relative, ("", ""))
        if known_stamp != stamp:
            sha256 = file_digest(path)
        if stat.st_ctime_ns < settled_before:
            memo[relative] = [stamp, sha256]
        files.append(HashedFile(path, relative, sha256))
    if memo != remembered:
        with contextlib.suppress(OSError):  # only a short cut: a read-only store still works
            write_bytes(memo_path, encode_json(memo))
    return files


def content_digest(root: Path, store: Path) -> str:
    """Return one hash of a file's or a folder's content, wherever it lies and whenever it was written."""
    files = hash_files(root, store)
    return digest([(file.relative, file.sha256) for file in files]) if root.is_dir() else files[0].sha256
