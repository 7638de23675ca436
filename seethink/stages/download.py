"""The download stage: turn the dataset into one manifest of items, labels and picture hashes."""

import contextlib
import dataclasses
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import to_jsonable_python

from seethink.benchmarks.datasets import dataset_files, dataset_needs, local_fingerprint, local_sources
from seethink.benchmarks.protocol import Needs, loader
from seethink.core.errors import UserError, holding_notices, notify
from seethink.core.guesses import record
from seethink.core.schema import DatasetConfig, Experiment
from seethink.files.code import code_digest
from seethink.files.digests import digest, file_digest
from seethink.files.writing import staged, write_json
from seethink.stages.shared.artefacts import MANIFEST
from seethink.stages.shared.context import Context
from seethink.store.layout import open_store

_RECEIPT = "receipt.json"
_ABOUT_PICTURES = ("picture_paths", "picture_faults", "picture_doubt")


@dataclass(frozen=True)
class Section:
    dataset: DatasetConfig
    needs: Needs


def configure(experiment: Experiment) -> Section:
    return Section(experiment.dataset, dataset_needs(experiment))


def plugins(section: Section) -> list[str]:
    return [f"{section.dataset.benchmark}.load"]


def _load(section: Section, context: Context, kept: Path) -> list[tuple[str, str]]:
    """Load the dataset into a manifest in the folder `kept`, and return the loader's notices."""
    dataset, workspace = section.dataset, context.workspace
    files = dataset_files(dataset, section.needs, workspace)
    with holding_notices() as notices:
        loaded = loader(dataset.benchmark).load(files, section.needs)
    if local_sources(dataset, workspace) and local_fingerprint(dataset, workspace) != dataset.fingerprint:
        raise UserError("dataset.source changed after the run began. Run again.")
    optional = {key: value for key in _ABOUT_PICTURES if (value := getattr(loaded, key))}
    MANIFEST.write(kept, loaded.examples, splits=section.needs.splits, named_sets=loaded.named_sets, **optional)
    write_json(kept / _RECEIPT, {"sha256": file_digest(kept / MANIFEST.name), "notices": notices})
    return notices


def _kept_notices(kept: Path) -> list[tuple[str, str]] | None:
    """Return the notices of a kept manifest, or None unless it is whole: a cut one would read as a smaller dataset."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        receipt = json.loads((kept / _RECEIPT).read_bytes())
        if receipt["sha256"] == file_digest(kept / MANIFEST.name):
            return list(receipt["notices"])
    return None


def run(section: Section, context: Context) -> None:
    """Write the manifest. The store keeps a copy, since loading would be most of a stored cell's time."""
    inputs = [to_jsonable_python(dataclasses.asdict(section)), code_digest([__name__, *plugins(section)])]
    kept = open_store(context.workspace.store) / "manifests" / digest(inputs)[:32]
    if (notices := _kept_notices(kept)) is None:
        notices = _load(section, context, kept)
    for kind, message in notices:
        notify(kind, message)
    for what, value in MANIFEST.inferred(kept).items():
        record(what, value)
    with staged(context.work / MANIFEST.name) as partial:
        shutil.copyfile(kept / MANIFEST.name, partial)
