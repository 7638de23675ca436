"""Unpacking zip and tar archives without letting them reach outside their folder or fill the disk."""

import errno
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from seethink.core import limits
from seethink.core.errors import UserError, one_line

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
_ARCHIVE_ERRNOS = (None, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL)
_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")


def is_archive(path: Path) -> bool:
    """Return whether the path is a zip or tar file, by its name."""
    return path.is_file() and path.name.lower().endswith(_SUFFIXES)


def _is_zip(archive: Path) -> bool:
    return archive.suffix.lower() in (".zip", ".xlsx")


def _sizes(archive: Path) -> Iterator[tuple[int, int]]:
    """Yield declared counts of members and bytes. Neither library reads more of a member than it declares."""
    if _is_zip(archive):
        with zipfile.ZipFile(archive) as zipped:
            yield from ((1, member.file_size) for member in zipped.infolist())
        return
    with tarfile.open(archive) as opened:
        yield from ((1, member.size) for member in opened)
        for link in (member for member in opened if member.islnk() or member.issym()):
            if not (content := opened.extractfile(link)):
                raise UserError(f"{archive}: '{link.name}' links to no plain file. Pack only files and folders.")
            yield 0, content.seek(0, io.SEEK_END)


def check_size(archive: Path) -> None:
    """Stop if the archive would unpack to more than the limits allow. Only its list of members is read."""
    packed = archive.stat().st_size
    most = limits.unpacked_bytes(packed)
    fix = "If that is as it should be, unpack it yourself and give what it holds."
    members = size = 0
    for more_members, more_bytes in _sizes(archive):
        members, size = members + more_members, size + more_bytes
        if members > limits.ARCHIVE_MEMBERS:
            raise UserError(f"{archive}: holds more than the limit of {limits.ARCHIVE_MEMBERS:,} members. {fix}")
        if size > most:
            raise UserError(
                f"{archive}: unpacks to more than {most:,} bytes, the limit for an archive of {packed:,}. {fix}"
            )


def _inside(archive: Path, name: str) -> str:
    """Return a member's name with forward slashes, or stop if it points outside its folder."""
    member = PureWindowsPath(name)
    if member.anchor or ".." in member.parts:
        raise UserError(f"{archive}: '{name}' would be written outside its folder. Repack it with relative paths.")
    return name.replace("\\", "/")


def _extract_zip(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            member.filename = _inside(archive, member.filename)
        opened.extractall(folder)


def _extract_tar(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as opened:
        opened.extractall(folder, (m.replace(name=_inside(archive, m.name), deep=False) for m in opened), filter="data")
        # tarfile takes a cut or damaged header for the end, which would lose the later members in silence.
        assert opened.fileobj, "the archive is open"
        opened.fileobj.seek(opened.offset)
        if opened.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it is cut short or damaged")
        # Reading to the end is what checks a compressed stream's checksum.
        while opened.fileobj.read(1 << 20):
            pass


def unpack(archive: Path, folder: Path) -> None:
    """Unpack an archive into a new folder."""
    folder.mkdir(parents=True)
    try:
        check_size(archive)
        (_extract_zip if _is_zip(archive) else _extract_tar)(archive, folder)
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in _ARCHIVE_ERRNOS:  # the disk's fault, not the archive's
            raise
        raise UserError(f"{archive}: cannot be unpacked ({one_line(error)}). Fetch or pack it again.") from error
