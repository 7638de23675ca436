"""Loading FLIP's files: `<split>/tasks/*.json` beside `<split>/images/`, or the hub's parquet shards."""

import dataclasses
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from seethink.benchmarks.flip import SPLITS, STACK_SIZE
from seethink.benchmarks.flip.tasks import Task, item_id, parse_task, picture_name
from seethink.benchmarks.protocol import Dataset, Needs
from seethink.core.errors import UserError, announce
from seethink.core.items import Example, Item, Label, Picture, slot
from seethink.files.decoding import read_text
from seethink.files.digests import HashedFile
from seethink.files.json_yaml import parse_json
from seethink.files.pictures import SUFFIXES
from seethink.files.tables import parquet_records

__all__ = ["embedded_pictures", "hub_patterns", "item_id", "load", "picture_name"]

_NO_SPLIT = "none"
_TEXT = "\n".join("".join(slot(stack * STACK_SIZE + row + 1) for row in range(STACK_SIZE)) for stack in range(2))


def hub_patterns(needs: Needs) -> list[str]:
    return [f"data/{split}-*.parquet" for split in needs.splits or SPLITS]


def _split(*names: str) -> str:
    spelt = ({"val": "validation"}.get(name.lower(), name.lower()) for name in names)
    return next((name for name in spelt if name in SPLITS), _NO_SPLIT)


def _picture_bytes(row: dict[str, Any]) -> bytes | None:
    content = row["image"].get("bytes") if isinstance(row["image"], dict) else row["image"]
    return content if isinstance(content, bytes) else None


def embedded_pictures(files: Sequence[HashedFile], needs: Needs) -> Iterator[bytes]:
    """Yield the pictures inside the parquet shards."""
    for file in files:
        if file.path.suffix.lower() == ".parquet":
            yield from filter(None, map(_picture_bytes, parquet_records(file.path, file.relative, ["image"])))


class _Collection:
    """Collects tasks and pictures. Two sources may hold the same flip, and a flip may be spread over two shards."""

    def __init__(self) -> None:
        self.tasks: dict[str, tuple[Task, str, str]] = {}
        self.pictures: dict[str, str] = {}
        self.replaced: set[str] = set()

    def add_task(self, task: Task, split: str, where: str) -> None:
        known, known_split, known_where = self.tasks.get(task.id, (task, split, where))
        splits = {known_split, split} - {_NO_SPLIT}
        if (known.pictures, known.answer) != (task.pictures, task.answer) or len(splits) > 1:
            raise UserError(
                f"{known_where} and {where} give flip {task.id} different stacks, answers or splits. Remove one."
            )
        task = dataclasses.replace(task, author=task.author or known.author)
        self.tasks[task.id] = (task, splits.pop() if splits else _NO_SPLIT, where)

    def add_picture(self, written: str, sha256: str) -> None:
        name = picture_name(written)
        if self.pictures.get(name, sha256) != sha256:
            self.replaced.add(name)
        self.pictures[name] = sha256

    def add_shard(self, file: HashedFile, split: str) -> None:
        previous = None
        for number, row in enumerate(parquet_records(file.path, file.relative, ["task_data", "image_id", "image"]), 1):
            if number == 1 or row["task_data"] != previous:
                previous, where = row["task_data"], f"{file.relative}, row {number}"
                self.add_task(parse_task(parse_json(str(previous), where), where), split, where)
            if content := _picture_bytes(row):
                self.add_picture(str(row["image_id"]), hashlib.sha256(content).hexdigest())

    def example(self, flip_id: str) -> Example:
        task, split, _ = self.tasks[flip_id]
        pictures = tuple(Picture(name, self.pictures.get(name)) for name in task.pictures)
        item = Item(flip_id, _TEXT, pictures, {"split": split, "consensus": task.consensus}, task.author)
        return Example(item, Label(flip_id, task.answer, {"true_side": task.answer}, {"votes": task.votes}))


def _is_task(path: Path) -> bool:
    return path.suffix.lower() == ".json" and (path.parent.name == "tasks" or path.name.startswith("_flip_"))


def _named_set(name: str) -> list[str]:
    return (Path(__file__).with_name("subsets") / f"{name}.txt").read_text().split()


def load(files: Sequence[HashedFile], needs: Needs) -> Dataset:
    found = _Collection()
    wanted = needs.splits or (*SPLITS, _NO_SPLIT)
    for file in files:
        path, suffix = file.path, file.path.suffix.lower()
        if suffix in SUFFIXES:
            found.add_picture(path.name, file.sha256)
        elif suffix == ".parquet":
            if (split := _split(path.stem.partition("-")[0], path.parent.name)) in wanted:
                found.add_shard(file, split)
        elif _is_task(path) and (split := _split(path.parent.name, path.parent.parent.name)) in wanted:
            content = parse_json(read_text(path, file.relative, needs.encoding), file.relative)
            found.add_task(parse_task(content, file.relative), split, file.relative)
    if not found.tasks:
        of_splits = f" of the split {' or '.join(needs.splits)}" if needs.splits else ""
        raise UserError(
            f"dataset.source holds no FLIP task{of_splits}. "
            "Expected <split>/tasks/_flip_<id>.json or <split>-*.parquet, in a folder or an archive."
        )
    if found.replaced:
        announce(
            f"{len(found.replaced):,} pictures are in the sources twice with different content. The later file is used"
        )
    examples = [found.example(flip_id) for flip_id in sorted(found.tasks)]
    return Dataset(examples, {name: _named_set(name) for name in needs.named_sets})
