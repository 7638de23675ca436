"""What tables, reports and lists call a run's benchmark."""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

_SUFFIXES = re.compile(r"(\.(csv|tsv|txt|xlsx|jsonl?|ndjson|parquet|arrow|eval|zip|tar|tgz|gz|bz2|xz))+$", re.I)


def without_suffixes(file: str) -> str:
    return _SUFFIXES.sub("", PurePath(file).name)


def dataset_name(dataset: Mapping[str, Any]) -> str:
    """Return `dataset.name`, or else the preset's name. A user's own table goes by the stem of its file."""
    if dataset.get("name") or dataset["choice"] != "table":
        return str(dataset.get("name") or dataset["choice"])
    source = next(iter(dataset.get("source") or ()), None) or dataset.get("repo") or ""
    return without_suffixes(source) or "table"
