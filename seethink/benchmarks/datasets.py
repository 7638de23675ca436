"""Finding and fetching a dataset's files, for every stage that reads them."""

import functools
import itertools
import os
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePosixPath

from seethink.benchmarks.protocol import REFERENCE, Needs, find_benchmark, loader
from seethink.core.errors import UserError, first_few
from seethink.core.guesses import recording
from seethink.core.messages import PictureFile
from seethink.core.schema import DatasetConfig, Experiment, RecordedConfig, SelectionConfig
from seethink.core.workspace import Workspace
from seethink.files import hub
from seethink.files.digests import HashedFile, digest, hash_listed
from seethink.store.sources import ImageCache, hub_sources, source_files, sources_digest

_DECODING_THREADS = min(8, os.cpu_count() or 1)
_HUB_SOURCE = re.compile(r"hf://(?:datasets/)?([\w.-]+/[\w.-]+)/?(?:@(.+))?")


def with_hub_source(dataset: DatasetConfig) -> DatasetConfig:
    """Return the dataset with a source such as `hf://datasets/OWNER/NAME@REVISION` as its `repo` and `revision`."""
    if not any(source.startswith("hf:") for source in dataset.source):
        return dataset
    if len(dataset.source) > 1 or not (found := _HUB_SOURCE.fullmatch(dataset.source[0])):
        raise UserError(
            "dataset.source: give a hub dataset alone, as hf://datasets/OWNER/NAME, with or without @REVISION. "
            "dataset.config and dataset.split choose among a table's files."
        )
    revision = found[2] or dataset.revision
    return dataset.model_copy(update={"source": [], "bundled": None, "repo": found[1], "revision": revision})


def hub_patterns(dataset: DatasetConfig, needs: Needs, offline: bool = False) -> list[str]:
    """Return the patterns of the files that a run needs from the dataset's hub repository."""
    listing = functools.partial(hub.dataset_listing, str(dataset.repo), str(dataset.revision), offline)
    return loader(dataset.benchmark).listed_hub_patterns(listing, needs)


def local_sources(dataset: DatasetConfig, workspace: Workspace) -> list[Path]:
    """Return the dataset's files and folders on this machine. A hub dataset has none."""
    if dataset.source:
        return [workspace.locate(source, "dataset.source") for source in dataset.source]
    return workspace.overlays(dataset.bundled)[-1:] if dataset.bundled else []


def _linked_files(dataset: DatasetConfig, workspace: Workspace) -> list[HashedFile]:
    files = []
    for source in local_sources(dataset, workspace):
        with recording():  # download alone reports what is inferred
            paths = loader(dataset.benchmark).linked_files(
                source, Needs(options=dataset.options, encoding=dataset.encoding)
            )
        if paths:
            files += hash_listed(((path, str(path)) for path in paths), f"from {source.resolve()}", workspace.store)
    return files


def local_fingerprint(dataset: DatasetConfig, workspace: Workspace) -> str:
    """Return a hash of the local sources' content, and of the pictures that they link to."""
    own = sources_digest(local_sources(dataset, workspace), workspace.store)
    linked = [(file.path.name, file.sha256) for file in _linked_files(dataset, workspace)]
    return digest([own, linked]) if linked else own


def shots_file_of(experiment: Experiment) -> str | None:
    """Return the file that few-shot examples come from. Without a suffix, `prompt.shots_from` names a split."""
    source = experiment.prompt.options.get("shots_from")
    return source if source and PurePosixPath(source).suffix else None


def as_source(path: str, dataset: DatasetConfig, workspace: Workspace) -> DatasetConfig:
    """Return the dataset with the file of its few-shot examples as its source."""
    workspace.locate(path, "prompt.shots_from")
    return dataset.model_copy(update={"source": [path]})


def dataset_needs(experiment: Experiment) -> Needs:
    """Return which parts of its dataset the experiment uses, so that nothing else is fetched or read."""
    benchmark = find_benchmark(experiment.dataset.benchmark)

    def splits_of(selection: SelectionConfig) -> Collection[str]:
        holding = {split for name in selection.named for split in benchmark.named_sets[name]}
        # A named set is loaded whole, to tell an id that is gone from one in another split.
        return holding | ({selection.split} if selection.split else set()) or benchmark.splits

    selections = [experiment.subset, *([experiment.support] if experiment.support.names_items else [])]
    splits = {split for selection in selections for split in splits_of(selection)}
    if experiment.prompt.run and not experiment.support.names_items:  # exemplars could lie anywhere
        splits = set(benchmark.splits)
    shots_file = shots_file_of(experiment)
    captioner = experiment.text_files.get("captioner")
    return Needs(
        reference_captions=captioner is not None and captioner.in_dataset and captioner.key == REFERENCE,
        knowledge=experiment.prompt.knowledge,
        options=experiment.dataset.options,
        encoding=experiment.dataset.encoding,
        shots_split=None if shots_file else experiment.prompt.options.get("shots_from"),
        shots_file=(shots_file, experiment.files.get(shots_file, "")) if shots_file else None,
        prompts=not isinstance(experiment.reasoner, RecordedConfig),
        splits=() if splits == set(benchmark.splits) else tuple(sorted(splits)),
        named_sets=tuple(sorted({name for selection in selections for name in selection.named})),
    )


def dataset_files(dataset: DatasetConfig, needs: Needs, workspace: Workspace) -> list[HashedFile]:
    """Return the dataset's files with their hashes, after downloading and unpacking them if need be."""
    sources, for_shots = local_sources(dataset, workspace), list[HashedFile]()
    if not sources:
        assert dataset.repo and dataset.revision, "compose pins the hub dataset"
        sources = hub_sources(dataset.repo, dataset.revision, hub_patterns(dataset, replace(needs, shots_split=None)))
        if needs.shots_split:
            with_shots = hub_sources(dataset.repo, dataset.revision, hub_patterns(dataset, needs))
            for_shots = source_files(sorted(set(with_shots) - set(sources)), workspace.store)
    if needs.shots_file:
        for_shots = dataset_files(as_source(needs.shots_file[0], dataset, workspace), Needs(), workspace)
    files = source_files(sources, workspace.store) + _linked_files(dataset, workspace)
    return files + [replace(file, holds_shots=True) for file in for_shots]


def fetch_pictures(experiment: Experiment, workspace: Workspace, pictures: Collection[PictureFile]) -> None:
    """Put the pictures into the store, where `PictureFile.path` points, and check that each one opens."""
    cache = ImageCache(workspace.store)
    if lacking := cache.lacking(pictures):
        needs, reader = dataset_needs(experiment), loader(experiment.dataset.benchmark)
        files = dataset_files(experiment.dataset, needs, workspace)
        # The search ends with the last picture, so shards of other splits, which come last, are never opened.
        needed = [PurePosixPath(pattern).name for pattern in reader.hub_patterns(needs)]
        files.sort(key=lambda file: not any(map(file.path.match, needed)))
        loose = (file.path.read_bytes() for file in files if file.sha256 in lacking)
        with recording():
            gone = cache.add(lacking, itertools.chain(loose, reader.embedded_pictures(files, needs)))
        if gone:
            names = sorted(picture.name for picture in pictures if picture.sha256 in gone)
            raise UserError(f"the dataset changed during the run, and lost {first_few(names)}. Run again.")
    in_order = sorted(pictures, key=lambda picture: picture.name)
    with ThreadPoolExecutor(_DECODING_THREADS) as pool:  # with one thread, a GPU would wait for the pictures
        for start in range(0, len(in_order), 1000):  # each queued task takes memory
            list(pool.map(lambda picture: picture.open().close(), in_order[start : start + 1000]))
