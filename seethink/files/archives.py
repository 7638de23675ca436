"""Unpacking zip and tar archives without letting them reach outside their folder."""

import errno
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from seethink.errors import UserError, one_line

_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    KeyError,
    ValueError,
)
# What the system says of members whose names clash or cannot be, and of a seek to a damaged offset.
_ARCHIVES_FAULT = (None, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL)
_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")


def is_archive(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith(_SUFFIXES)


def _zip_members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            if not member.filename.endswith(("/", "\\")):
                with opened.open(member) as content:
                    yield member.filename, content


def _check_ending(opened: tarfile.TarFile) -> None:
    """tarfile takes a cut or damaged header for the end, which would lose the later members in silence."""
    assert opened.fileobj, "the archive is open"
    opened.fileobj.seek(opened.offset)
    if opened.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it is cut short or damaged")
    # Reading to the end is what checks a compressed stream's checksum.
    while opened.fileobj.read(1 << 20):
        pass


def _tar_members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(archive) as opened:
        for member in opened:
            if member.isdir():
                continue
            # A link is unpacked as a copy of the member that it names, so no link ever reaches the disk.
            content = opened.extractfile(member)
            if content is None:
                raise UserError(f"{archive}: '{member.name}' is not a plain file. Pack only files and folders.")
            yield member.name, content
        _check_ending(opened)


def _destination(archive: Path, name: str, folder: Path) -> Path:
    member = PurePosixPath(name.replace("\\", "/"))
    if member.is_absolute() or PureWindowsPath(name).drive or ".." in member.parts:
        raise UserError(f"{archive}: '{name}' would be written outside its folder. Repack it with relative paths.")
    return folder / member


def unpack(archive: Path, folder: Path) -> None:
    members = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
    folder.mkdir(parents=True)
    try:
        for name, content in members(archive):
            destination = _destination(archive, name, folder)
            destination.parent.mkdir(parents=True, exist_ok=True)
            with destination.open("wb") as file:
                shutil.copyfileobj(content, file)
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in _ARCHIVES_FAULT:  # the disk's fault, not the archive's
            raise
        raise UserError(f"{archive}: cannot be unpacked ({one_line(error)}). Fetch or pack it again.") from error
