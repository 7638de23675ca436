"""Small copies of the pictures, from whatever this machine still holds. Nothing is ever downloaded."""

import base64
import contextlib
import hashlib
import io
import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import cast

from seethink.benchmarks.datasets import dataset_files, dataset_needs, hub_patterns, local_sources
from seethink.benchmarks.protocol import Benchmark, loader
from seethink.core.errors import UserError, announce, one_line
from seethink.core.schema import Experiment, validated
from seethink.core.workspace import Workspace
from seethink.files.pictures import open_picture
from seethink.reports.item_set import HASH_DIGITS, ItemSet
from seethink.runs.folder import Run
from seethink.store.sources import ImageCache, source_files

_WEBP_QUALITY = 55
_LARGEST_SIDE = 1024
_PIXELS_A_BYTE = 8  # a cautious figure for WebP of that quality, in Base64


def _already_downloaded(experiment: Experiment) -> list[Path]:
    from huggingface_hub import snapshot_download

    dataset = experiment.dataset
    patterns = hub_patterns(dataset, dataset_needs(experiment), offline=True)
    try:
        folder = snapshot_download(
            str(dataset.repo),
            repo_type="dataset",
            revision=dataset.revision,
            allow_patterns=patterns,
            local_files_only=True,
        )
    except (OSError, ValueError) as error:
        raise UserError(f"the hub dataset '{dataset.repo}' is not on this machine") from error
    return sorted({path for pattern in patterns for path in Path(folder).glob(pattern)})


def _cached(wanted: Sequence[str], workspace: Workspace) -> Iterator[bytes]:
    paths = map(ImageCache(workspace.store).path, wanted)
    yield from (path.read_bytes() for path in paths if path.is_file())


def _in_dataset(run: Run, wanted: Sequence[str], workspace: Workspace) -> Iterator[bytes]:
    """Yield the pictures of a run's dataset. They bypass the image cache, which would keep a full-size copy."""
    experiment = validated(Experiment, run.config, "config")
    needs = dataset_needs(experiment)
    if local_sources(experiment.dataset, workspace):
        files = dataset_files(experiment.dataset, needs, workspace)
    else:
        files = source_files(_already_downloaded(experiment), workspace.store)
    loose = {file.sha256: file.path for file in files}
    yield from (loose[sha256].read_bytes() for sha256 in wanted if sha256 in loose)
    yield from loader(run.benchmark).embedded_pictures(files, needs)


def _originals(runs: Sequence[Run], wanted: Sequence[str], workspace: Workspace) -> Iterator[tuple[str, bytes]]:
    """Yield each wanted picture with its hash. A file that has changed since the run has another, and is not used."""
    lacking = dict.fromkeys(wanted)
    with_own_dataset = {repr(run.config["dataset"]): run for run in runs}.values()
    for run in (None, *with_own_dataset):
        place = _in_dataset(run, list(lacking), workspace) if run else _cached(wanted, workspace)
        try:
            for content in place if lacking else ():
                if (sha256 := hashlib.sha256(content).hexdigest()) in lacking:
                    del lacking[sha256]
                    yield sha256, content
                if not lacking:
                    return
        except (UserError, OSError, ImportError) as error:
            announce(f"the report may lack pictures: {one_line(error)}")


def _thumbnail(content: bytes, pixels: int) -> str:
    image = open_picture(cast(Path, io.BytesIO(content)), "")  # Pillow reads either
    image.thumbnail((pixels, pixels))
    encoded = io.BytesIO()
    image.save(encoded, "WEBP", quality=_WEBP_QUALITY, method=2)
    return base64.b64encode(encoded.getvalue()).decode()


def _side(benchmark: Benchmark, bytes_each: float) -> int:
    """Return a thumbnail's longer side. A question's figure may have small print, so it grows with the budget."""
    affordable = 0 if benchmark.sides else min(_LARGEST_SIDE, math.isqrt(int(bytes_each * _PIXELS_A_BYTE)))
    return max(benchmark.thumbnail_pixels, affordable)


def _note(item_set: ItemSet, made: Collection[str], spent_budget: int | None) -> str:
    """Return why some of an item set's pictures are not included, or nothing if all are."""
    wanted = item_set.picture_hashes
    if (shown := sum(sha256 in made for sha256 in wanted)) == len(wanted):
        return ""
    included = f"{shown:,} of {len(wanted):,} pictures are included"
    if spent_budget is None:
        return f"{included}: the others were damaged, or neither in the store nor in the dataset's source."
    return f"{included}: the budget of {spent_budget / 1e6:g} MB was reached. Raise it with --picture-budget."


def thumbnails(item_sets: Sequence[ItemSet], budget: int, workspace: Workspace) -> tuple[dict[str, str], list[str]]:
    """Return WebP files in Base64, of `budget` bytes at most, and each item set's note on those that are left out.

    The item sets share the budget evenly, and small ones pass on what they do not use.
    """
    made: dict[str, str] = {}
    cut_short = []
    for done, item_set in enumerate(sorted(item_sets, key=lambda item_set: len(item_set.picture_hashes))):
        room = (budget - sum(map(len, made.values()))) // (len(item_sets) - done)
        wanted = [sha256 for sha256 in item_set.picture_hashes if sha256 not in made]
        runs = [entry.run for entry in item_set.entries]
        side = _side(item_set.benchmark, room / max(1, len(wanted)))
        for sha256, content in _originals(runs, wanted, workspace) if budget else ():
            with contextlib.suppress(UserError):  # a damaged picture is only a gap here
                thumbnail = _thumbnail(content, side)
                if (room := room - len(thumbnail)) < 0:
                    break
                made[sha256] = thumbnail
        if room <= 0:
            cut_short.append(item_set)
    notes = [_note(item_set, made, budget if item_set in cut_short else None) for item_set in item_sets]
    return {sha256[:HASH_DIGITS]: thumbnail for sha256, thumbnail in made.items()}, notes
