"""The files that pass between stages: JSON Lines, with a first line that describes the rest."""

import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, to_json

from seethink.benchmarks.protocol import Conversation
from seethink.core.errors import UserError
from seethink.core.guesses import recorded
from seethink.core.items import Example, Item, Label
from seethink.core.messages import Reply
from seethink.files.writing import encode_json, staged

FORMAT_VERSION = 1
Row = TypeVar("Row")


@dataclass(frozen=True, slots=True)
class PictureText:
    """A picture's caption, summary or OCR text, or why it has none."""

    name: str
    text: str | None = None
    error: str | None = None
    item: str | None = None  # the id of the item whose question it was written for, if any
    is_cut_off: bool = False  # by the model's token limit


class PictureTexts:
    def __init__(self, rows: Iterable[PictureText]) -> None:
        self._rows = {(row.name, row.item): row for row in rows}

    def of(self, item: Item) -> dict[str, PictureText]:
        """Return the texts of an item's pictures by name, leaving out the pictures that have none."""
        if not self._rows:
            return {}
        rows = (self._rows.get((p.name, item.id)) or self._rows.get((p.name, None)) for p in item.pictures)
        return {row.name: row for row in rows if row}


@dataclass(frozen=True, slots=True)
class Vector:
    name: str  # the picture's
    vector: str  # as in a reply


@dataclass(frozen=True, slots=True)
class Prompted:
    """The conversations of an item, or why it cannot be asked."""

    id: str
    conversations: tuple[Conversation, ...] = ()
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Answered:
    id: str
    variant: str
    turn: int
    reply: Reply
    probabilities: dict[str, float] | None = None  # by answer; where they are given, they decide


def _line(row: Any) -> bytes:
    try:
        return to_json(row) + b"\n"
    except PydanticSerializationError:  # it refuses half a surrogate pair, which a cut-off reply can hold
        return encode_json(asdict(row)) + b"\n"


@dataclass(frozen=True)
class Artefact(Generic[Row]):
    name: str
    row_type: type[Row]

    @cached_property
    def _adapter(self) -> TypeAdapter[Row]:
        return TypeAdapter(self.row_type)

    def write(self, work: Path, rows: Iterable[Row] = (), **header: Any) -> None:
        """Write the rows. The header holds what the stage inferred, which thus reaches score if DVC skips it."""
        if inferred := header.pop("inferred", {}) | recorded():
            header["inferred"] = inferred
        with staged(work / self.name) as partial, partial.open("wb") as file:
            file.write(encode_json({"format_version": FORMAT_VERSION, **header}) + b"\n")
            file.writelines(map(_line, rows))

    def _lines(self, work: Path) -> Iterator[Any]:
        path, adapter = work / self.name, self._adapter
        fix = "Run `dvc pull`, or `dvc repro --force` to make it again from the stored replies."
        try:
            with path.open("rb") as file:
                header = json.loads(file.readline())
                if header["format_version"] != FORMAT_VERSION:
                    raise UserError(f"{path}: written by another release of seethink. {fix}")
                yield header
                for line in file:
                    # pydantic's parser shares equal strings between rows, but refuses half a surrogate pair.
                    is_plain = b"\\ud" not in line
                    yield adapter.validate_json(line) if is_plain else adapter.validate_python(json.loads(line))
        except (FileNotFoundError, ValueError, KeyError) as error:
            raise UserError(f"{path}: missing or damaged. {fix}") from error

    def header(self, work: Path) -> dict[str, Any]:
        return dict(next(self._lines(work)))

    def inferred(self, work: Path) -> dict[str, str]:
        return dict(self.header(work).get("inferred", {}))

    def read(self, work: Path) -> Iterator[Row]:
        return itertools.islice(self._lines(work), 1, None)


MANIFEST = Artefact("manifest.jsonl", Example)
EVALUATED = Artefact("evaluated.jsonl", Item)
SUPPORT = Artefact("support.jsonl", Example)
LABELS = Artefact("labels.jsonl", Label)
CAPTIONS = Artefact("captions.jsonl", PictureText)
SUMMARIES = Artefact("summaries.jsonl", PictureText)
OCR = Artefact("ocr.jsonl", PictureText)
CAPTION_VECTORS = Artefact("caption_vectors.jsonl", Vector)
PICTURE_VECTORS = Artefact("picture_vectors.jsonl", Vector)
PROMPTS = Artefact("prompts.jsonl", Prompted)
REPLIES = Artefact("replies.jsonl", Answered)


def all_inferred(work: Path) -> dict[str, str]:
    """Return what the stages inferred of the user's files. The manifest's part comes with the evaluated items."""
    artefacts: tuple[Artefact[Any], ...] = (EVALUATED, CAPTIONS, SUMMARIES, OCR, CAPTION_VECTORS)
    return {what: value for artefact in artefacts for what, value in artefact.inferred(work).items()}
