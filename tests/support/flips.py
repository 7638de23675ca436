"""Small FLIP datasets, in the authors' folder layout and in the hub's parquet layout."""

import io
import json
import zlib
from dataclasses import dataclass, field

from PIL import Image

RIGHT_ORDER = (2, 0, 3, 1)


def picture_bytes(name, format="PNG"):
    """A picture of one colour, which its name decides."""
    content = io.BytesIO()
    Image.new("RGB", (6, 4), tuple(zlib.crc32(name.encode()).to_bytes(4)[:3])).save(content, format)
    return content.getvalue()


@dataclass
class Flip:
    id: str
    split: str = "validation"
    answer: str = "Left"
    consensus: str = "Strong"
    votes: dict = field(default_factory=lambda: {"Left": "-", "Right": "-"})
    author: str | None = None

    @property
    def pictures(self):
        return [f"{self.id}-{number}" for number in range(4)]

    @property
    def _verdict(self):
        details = {"Author:": self.author} if self.author else {}
        return {"agreed_answer": [self.answer, self.consensus], "votes": self.votes, "details": details}

    @property
    def folder_task(self):
        left, right = (
            {str(row): f"blob:https://example.org/{self.pictures[number]}" for row, number in enumerate(order)}
            for order in (range(4), RIGHT_ORDER)
        )
        return {"name": f"/flip/{self.id}", "image_lst1": left, "image_lst2": right, **self._verdict}

    @property
    def hub_task(self):
        left, right = ([str(3 - number) for number in order] for order in (range(4), RIGHT_ORDER))
        images = {str(index): name for index, name in enumerate(reversed(self.pictures))}
        stacks = {"images": images, "left_stack": left, "right_stack": right}
        return {"task_id": f"_flip_{self.id}", **stacks, **self._verdict}


FLIPS = [
    Flip("a", "train"),
    Flip("b", "train", "Right"),
    Flip("c", "validation", "Right", "Weak"),
    Flip("d", "validation"),
    Flip("e", "test"),
]


def write_folder(root, flips=FLIPS, pictures=True):
    for flip in flips:
        (root / flip.split / "tasks").mkdir(parents=True, exist_ok=True)
        (root / flip.split / "images").mkdir(exist_ok=True)
        (root / flip.split / f"tasks/_flip_{flip.id}.json").write_text(json.dumps(flip.folder_task))
        for name in flip.pictures if pictures else ():
            (root / flip.split / f"images/{name}.png").write_bytes(picture_bytes(name))
    return root


def write_parquet(root, flips=FLIPS, rows_in_shard=6):
    """A row for each picture, so with six rows in a shard every second flip straddles two."""
    import pyarrow
    import pyarrow.parquet

    (root / "data").mkdir(parents=True)
    for split in {flip.split for flip in flips}:
        rows = [
            {
                "task_id": f"_flip_{flip.id}",
                "task_data": json.dumps(flip.hub_task),
                "image_id": name,
                "image": {"bytes": picture_bytes(name), "path": f"{name}.png"},
            }
            for flip in flips
            if flip.split == split
            for name in flip.pictures
        ]
        shards = [rows[start : start + rows_in_shard] for start in range(0, len(rows), rows_in_shard)]
        for number, shard in enumerate(shards):
            path = root / f"data/{split}-{number:05d}-of-{len(shards):05d}.parquet"
            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(shard), path)
    return root


def captions(flips=FLIPS, key="blip", text="{name}"):
    """The content of a caption file in the authors' shape."""
    return {f"{name}.png": {key: text.format(name=name)} for flip in flips for name in flip.pictures}
