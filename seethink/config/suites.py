"""conf/suite/NAME.yaml: a named list of benchmarks, which `suite=NAME` runs for each model."""

from pathlib import PurePath
from typing import Any

from pydantic import Field

from seethink.config.catalogue import Catalogue
from seethink.core.errors import UserError, unknown
from seethink.core.keys import flattened
from seethink.core.schema import Strict, validated


class Suite(Strict):
    benchmarks: list[str | dict[str, Any]] = Field(min_length=1)  # each a choice of `dataset`, or a map of overrides
    set: dict[str, Any] = Field(default_factory=dict)  # overrides for all of them


def suite_benchmarks(name: str, catalogue: Catalogue) -> list[tuple[str, dict[str, Any]]]:
    """Return each benchmark of a suite as its title and its overrides."""
    if name not in catalogue.groups["suite"]:
        raise unknown("suite", name, catalogue.groups["suite"])
    try:
        suite = validated(Suite, catalogue.groups["suite"][name], "suite")
    except UserError as error:
        raise UserError(f"conf/suite/{name}.yaml: {error} Write `benchmarks: [mmmu, chartqa]`.") from error
    benchmarks = []
    for entry in suite.benchmarks:
        own = {"dataset": entry} if isinstance(entry, str) else {"dataset": "table"} | dict(flattened(entry))
        source = PurePath(str(own.get("dataset.source", "table"))).stem
        title = own.get("dataset.name") or (source if own["dataset"] == "table" else own["dataset"])
        benchmarks.append((f"dataset={title}", dict(flattened(suite.set)) | own))
    return benchmarks
