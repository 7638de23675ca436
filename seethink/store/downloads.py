"""Published files, fetched once and checked against their hashes."""

import hashlib
import http.client
import time
import urllib.parse
import urllib.request
from pathlib import Path
from typing import IO

from seethink.core import limits
from seethink.core.errors import UserError, announce, is_full_disk, one_line
from seethink.files.digests import file_digest
from seethink.files.locks import exclusive
from seethink.files.writing import staged
from seethink.store.layout import open_store


def _download(url: str, file: IO[bytes]) -> None:
    """Download within the limits on size and speed. A socket's timeout would let a trickle go on for ever."""
    started = time.monotonic()
    with urllib.request.urlopen(url, timeout=limits.SILENCE_SECONDS) as response:
        while chunk := response.read1(1 << 20):
            file.write(chunk)
            if time.monotonic() - started > limits.SILENCE_SECONDS + file.tell() / limits.SLOWEST_BYTES_A_SECOND:
                raise TimeoutError(f"it comes at less than {limits.SLOWEST_BYTES_A_SECOND:,} bytes a second")
            if file.tell() > limits.ARCHIVE_BYTES_AT_ANY_RATIO:
                raise ValueError(f"it is larger than the limit of {limits.ARCHIVE_BYTES_AT_ANY_RATIO:,} bytes")


def _has_hash(path: Path, wanted: str) -> bool:
    """Return whether a file has a hash, which is a SHA-256 or the 40 digits of a git blob id."""
    if len(wanted) != 40:
        return file_digest(path) == wanted
    with path.open("rb") as file:
        header = b"blob %d\0" % path.stat().st_size
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest() == wanted


def published_file(base_url: str, name: str, checksum: str, store: Path, fix: str) -> Path:
    path = open_store(store) / "downloads" / f"{checksum}{Path(name).suffix}"
    url = f"{base_url.rstrip('/')}/{urllib.parse.quote(name)}"
    with exclusive(path.with_suffix(".lock"), f"fetching {name}"):
        if path.is_file() and _has_hash(path, checksum):
            return path
        announce(f"fetching {url}")
        with staged(path) as partial, partial.open("wb") as file:
            try:
                _download(url, file)
            except (OSError, ValueError, http.client.HTTPException) as error:
                if is_full_disk(error):
                    raise
                raise UserError(f"cannot fetch {url} ({one_line(error)}). {fix}") from error
            file.close()
            if not _has_hash(partial, checksum):
                kind = "git blob id" if len(checksum) == 40 else "SHA-256"
                raise UserError(f"{url} is not the published file: its {kind} differs from {checksum}. {fix}")
    return path
