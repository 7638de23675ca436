"""Writes that are whole or absent, and the same bytes every time."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A hidden path to make a file or folder at. It takes the real name only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


def encode_json(value: Any, indent: int | None = None, default: Callable[[Any], Any] | None = None) -> bytes:
    # A lone surrogate, which a cut-off reply can hold, comes out as its JSON escape.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent, default=default)
    return text.encode("utf-8", "backslashreplace")


def write_bytes(path: Path, content: bytes) -> None:
    with staged(path) as partial:
        partial.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, encode_json(value, indent=2) + b"\n")


def write_json_lines(path: Path, rows: Iterable[Any], default: Callable[[Any], Any] | None = None) -> None:
    with staged(path) as partial, partial.open("wb") as file:
        for row in rows:
            file.write(encode_json(row, default=default) + b"\n")


def write_yaml(path: Path, value: Any) -> None:
    write_bytes(path, yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=110).encode())
