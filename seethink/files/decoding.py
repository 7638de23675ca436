"""From a user's file to text: UTF-8, UTF-16 with a byte-order mark, or GB18030 as Chinese spreadsheets save it."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from seethink import limits
from seethink.errors import UserError, announce, one_line

_CHUNK = 1 << 20
_FIX = "Save the file as UTF-8."


def _open(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _chunks(path: Path, encoding: str, where: object) -> Iterator[str]:
    decoder, most = codecs.getincrementaldecoder(encoding)(), limits.unpacked_bytes(path.stat().st_size)
    with _open(path) as file:
        while chunk := file.read(_CHUNK):
            if file.tell() > most:
                raise UserError(f"{where}: holds more than the limit of {most:,} bytes. Unpack or split it.")
            yield decoder.decode(chunk)
    yield decoder.decode(b"", final=True)


def _is_chinese(text: str) -> bool:
    """Western text can pass for GB18030, each accent swallowing the letter after it. Chinese seldom does that."""
    encoded = [character.encode("gb18030") for character in text if not character.isascii()]
    return 3 * sum(len(each) == 2 and each[1] < 0x80 for each in encoded) <= len(encoded)


def _encoding(path: Path, where: object) -> str:
    with _open(path) as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    fault = "it is not UTF-8, UTF-16 or GB18030 text"
    for encoding in ("utf-16",) if is_utf16 else ("utf-8", "gb18030"):
        row = 1
        try:
            for text in _chunks(path, encoding, where):
                if "\0" in text:
                    raise UserError(f"{where}: holds zero bytes, so it is not plain text. {_FIX}")
                if encoding == "gb18030" and not text.isascii() and not _is_chinese(text):
                    break
                row += text.count("\n")
            else:
                if encoding == "gb18030":
                    announce(f"{where} is not UTF-8, and is read as GB18030")
                return encoding
        except UnicodeDecodeError as error:
            if encoding == "utf-8":
                row += error.object.count(b"\n", 0, error.start)
                fault = f"row {row} is not UTF-8 text"
    raise UserError(f"{where}: {fault}. {_FIX}")


@contextmanager
def open_text(path: Path, name: str | None = None) -> Iterator[IO[str]]:
    """Without a byte-order mark, and with `\\n` for every line end. Messages call the file `name`, if given."""
    where = name or path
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
        if "\0" not in (text := path.read_text("utf-8-sig")):
            return text
    with open_text(path, name) as file:
        return file.read()
