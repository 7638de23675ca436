"""Writes that are whole or absent, and the same bytes every time."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from seethink.core.errors import naming_full_disk
from seethink.files.partials import brief_scratch, scratch


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a hidden path to make a file or folder at. It takes the real name only if the block succeeds."""
    with naming_full_disk(path), scratch(path.parent) as folder:
        yield folder / "content"
        (folder / "content").replace(path)


def encode_json(value: Any, indent: int | None = None) -> bytes:
    # A lone surrogate, which a cut-off reply can hold, comes out as its JSON escape.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)
    return text.encode("utf-8", "backslashreplace")


def write_bytes(path: Path, content: bytes) -> None:
    with naming_full_disk(path), brief_scratch(path.parent) as folder:
        partial = Path(folder, "content")
        partial.write_bytes(content)
        partial.replace(path)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, encode_json(value, indent=2) + b"\n")


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    with staged(path) as partial, partial.open("wb") as file:
        for row in rows:
            file.write(encode_json(row) + b"\n")


def write_yaml(path: Path, value: Any) -> None:
    write_bytes(path, yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=110).encode())
