"""Telling whether a run folder's files belong together.

Git keeps a run's config and metrics but not its predictions, so a checkout can leave the files of two runs in one
folder. config.yaml therefore holds a digest of each of the others.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError
from seethink.files.digests import digest
from seethink.files.writing import encode_json

_DIGITS = 16


def metrics_digest(metrics: Mapping[str, Any]) -> str:
    """Return a digest of the figures, which is the same however the file is laid out."""
    return digest({key: value for key, value in metrics.items() if key != "warnings"})[:_DIGITS]


def rows_digest(path: Path) -> str:
    """Return a digest of a file's lines, which is the same with either kind of line end, since git may convert them."""
    sha256 = hashlib.sha256()
    with path.open("rb") as file:
        for line in file:
            sha256.update(line.rstrip(b"\r\n") + b"\n")
    return sha256.hexdigest()[:_DIGITS]


def folder_digests(folder: Path, metrics: Mapping[str, Any]) -> dict[str, str]:
    """Return the digests for config.yaml. usage.json is left out, since it holds times."""
    rows = {name: rows_digest(folder / name) for name in ("items.jsonl", "predictions.jsonl")}
    return rows | {"metrics.json": metrics_digest(json.loads(encode_json(metrics)))}


def history_digest(predictions: Path) -> str:
    """Return a digest of a run's readable answers, which is all that a history prompt takes from it."""
    try:
        with predictions.open("rb") as file:
            return digest({row["id"]: row["answer"] for row in map(json.loads, file) if row["status"] == "ok"})
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{predictions} is damaged. Run that experiment again.") from error
