"""From a user's file to text, whatever encoding it was saved in."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from seethink.core import limits
from seethink.core.errors import UserError, one_line
from seethink.core.guesses import record
from seethink.files import archives

_CANDIDATES = ("utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252", "cp1251", "cp932", "cp949", "big5")
_BETWEEN_WORDS = re.compile(rb"[\s,;]+")

_stated: ContextVar[tuple[str | None, str]] = ContextVar("encoding", default=(None, ""))


@contextmanager
def stated_encoding(encoding: str | None, key: str) -> Iterator[None]:
    """Every file read inside the block has this encoding or, with None, a detected one. `key` is what sets it."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError as error:
        raise UserError(f"{key}: '{encoding}' is no encoding. Give one such as {', '.join(_CANDIDATES)}.") from error
    token = _stated.set((encoding, key))
    try:
        yield
    finally:
        _stated.reset(token)


def current_encoding() -> str | None:
    return _stated.get()[0]


def _open(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _chunks(path: Path, where: object) -> Iterator[bytes]:
    most = limits.unpacked_bytes(path.stat().st_size)
    with _open(path) as file:
        while chunk := file.read(1 << 20):
            if file.tell() > most:
                raise UserError(f"{where}: holds more than the limit of {most:,} bytes. Unpack or split it.")
            yield chunk


def _detected(data: bytes) -> str | None:
    import chardet

    # A stray byte in a UTF-8 file must not turn all its other accents into pairs of Western letters.
    as_utf8 = data.decode(errors="replace")
    damaged = as_utf8.count("\ufffd")
    intact = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - damaged
    if b"\0" not in data and (data.startswith(codecs.BOM_UTF8) or intact > 3 * damaged + 2):
        return "utf-8"
    # English headers and base64 would drown the evidence, so chardet is shown only the words that are not ASCII.
    sample = data if b"\0" in data else b" ".join(word for word in _BETWEEN_WORDS.split(data) if not word.isascii())
    found = chardet.detect_all(sample, True, max_bytes=len(sample), include_encodings=_CANDIDATES, compat_names=False)
    return max(found, key=lambda guess: (guess["confidence"], guess["encoding"] == "cp1252"))["encoding"]


def _encoding(path: Path, where: object) -> str:
    stated, key = _stated.get()
    with suppress(UnicodeError):  # valid UTF-8 is never second-guessed
        if not any("\0" in text for text in codecs.iterdecode(_chunks(path, where), stated or "utf-8")):
            return stated or "utf-8"
    data = b"".join(_chunks(path, where))
    encoding, fault = stated or _detected(data), "it is not plain text"
    if (zero := data.find(b"\0")) >= 0:
        fault += f" (line {len(data[: zero + 1].splitlines())} holds a zero byte)"
    try:
        if encoding and "\0" not in data.decode(encoding):
            record(f"encoding of {Path(str(where)).name}", encoding + f" ({key} overrides it)" * bool(key))
            return encoding
    except UnicodeDecodeError as error:
        row = data.count(b"\n", 0, error.start) + 1
        fault = f"row {row} is not {stated or ('UTF-8' if encoding == 'utf-8' else f'UTF-8 or {encoding}')} text"
    raise UserError(f"{where}: {fault}. Save the file as UTF-8{f', or give its encoding as {key}' * bool(key)}.")


@contextmanager
def open_text(path: Path, name: str | None = None) -> Iterator[IO[str]]:
    """Without a byte-order mark, and with `\\n` for every line end. Messages call the file `name`, if given."""
    where = name or path
    if archives.is_archive(path):
        raise UserError(f"{where}: an archive, where one text file is expected. Unpack it, and give the file.")
    try:
        encoding = _encoding(path, where)
        with io.TextIOWrapper(_open(path), encoding) as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or one_line(error)
        raise UserError(f"{where}: cannot be read ({cause}). Give a whole, readable file.") from error


def read_text(path: Path, name: str | None = None) -> str:
    with suppress(OSError, UnicodeDecodeError):  # the usual case, in one read
        if not current_encoding() and "\0" not in (text := path.read_text("utf-8-sig")):
            return text
    with open_text(path, name) as file:
        return file.read()
