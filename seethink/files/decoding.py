"""From a user's file to text, whatever encoding it was saved in."""

import codecs
import gzip
import io
import zlib
from pathlib import Path
from typing import IO

from seethink.core import limits
from seethink.core.errors import UserError, one_line
from seethink.core.guesses import record
from seethink.files import archives

_UNICODE = ("ascii", "utf-8", "utf-8-sig")
_CANDIDATES = (*_UNICODE, "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252", "cp1251", "cp932", "cp949", "big5")


def _read_bytes(path: Path, where: object) -> bytes:
    if archives.is_archive(path):
        raise UserError(f"{where}: an archive, where one text file is expected. Unpack it, and give the file.")
    try:
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        most, data = limits.unpacked_bytes(path.stat().st_size), io.BytesIO()
        with gzip.open(path) as file:
            while data.write(file.read(1 << 20)):
                if data.tell() > most:
                    raise UserError(f"{where}: holds more than the limit of {most:,} bytes. Unpack or split it.")
        return data.getvalue()
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or one_line(error)
        raise UserError(f"{where}: cannot be read ({cause}). Give a whole, readable file.") from error


def open_text(path: Path, name: str | None = None, encoding: str | None = None) -> IO[str]:
    """Return the file as a stream of text, with no byte-order mark and with `\\n` for every line end.

    The encoding is detected unless it is given. Messages call the file `name`, if there is one.
    """
    where = name or path
    data = _read_bytes(path, where)
    if not encoding:
        import chardet

        found = chardet.detect(data, include_encodings=_CANDIDATES, max_bytes=len(data) or 1, compat_names=False)
        if (encoding := found["encoding"] or "utf-8") not in _UNICODE:
            record(f"encoding of {Path(str(where)).name}", encoding)
    fix = "Save the file as UTF-8, or state its encoding with the `encoding` key of its section, or --encoding."
    try:
        if "\0" in data.decode(encoding):
            row = data.count(b"\n", 0, data.find(b"\0")) + 1
            raise UserError(f"{where}: it is not plain text (line {row} holds a zero byte). {fix}")
    except LookupError as error:
        raise UserError(f"'{encoding}' is no encoding. Give one such as {', '.join(_CANDIDATES)}.") from error
    except UnicodeDecodeError as error:
        row = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{where}: row {row} is not {encoding} text. {fix}") from error
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)


def read_text(path: Path, name: str | None = None, encoding: str | None = None) -> str:
    """Return the whole text of a file, as `open_text` reads it."""
    return open_text(path, name, encoding).read().removeprefix("\ufeff")
