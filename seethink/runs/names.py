"""What tables, reports and lists call a run's benchmark."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

_SUFFIXES = re.compile(r"(\.(csv|tsv|txt|xlsx|jsonl?|ndjson|parquet|arrow|eval|zip|tar|tgz|gz|bz2|xz))+$", re.I)


def source_stem(dataset: Mapping[str, Any]) -> str:
    """Return the name of the dataset's first file or of its repository, without folders and suffixes."""
    source = next(iter(dataset.get("source") or ()), None) or dataset.get("repo") or ""
    stem = _SUFFIXES.sub("", PurePath(source).name)
    return f"DataFrame {stem[:6]}" if source.startswith("data/frames/") else stem  # which is saved under its digest


def dataset_name(dataset: Mapping[str, Any]) -> str:
    """Return `dataset.name`, or else the preset's name. A user's own table goes by the stem of its file."""
    stem = source_stem(dataset) if dataset["choice"] == "table" else None
    return str(dataset.get("name") or stem or dataset["choice"])
