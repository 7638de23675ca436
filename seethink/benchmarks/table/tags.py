"""The tags that mark a picture's place in a text: by number, in order, or by the name of its file."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from seethink.benchmarks.table.cells import is_picture
from seethink.core.items import PICTURE_SLOT, Picture, slot
from seethink.files.picture_paths import ends_alike

# The groups are a number, a number, a path and a path. `<image>` has none.
TAG = re.compile(
    r"""<image[ _]?(\d{1,3})?>|\[IMAGE_(\d{1,3})\]"""
    r"""|<img(?:\s[^<>]{0,200}?\bsrc|\ssrc)?=["']([^"'<>\n]{1,500})["'][^<>]{0,200}>|!\[[^][\n]{0,200}\]\(([^()\n]{1,500})\)""",
    re.I,
)

Found = Mapping[str, Picture]  # the picture that each path in a table stands for


def named_files(text: str) -> Iterator[str]:
    """Yield the paths of the pictures that the text's tags name."""
    return filter(is_picture, filter(None, (tag[3] or tag[4] for tag in TAG.finditer(text))))


def tag_numbers(text: str) -> list[int]:
    """Return the numbers that the text's tags give."""
    return [int(number) for tag in TAG.finditer(text) if (number := tag[1] or tag[2])]


def tag_places(text: str, first: int) -> list[int]:
    """Return the number of the picture that each tag means. A tag without one counts from `first`."""
    tags = (tag for tag in TAG.finditer(text) if not (tag[3] or tag[4]))
    return [int(tag[1] or tag[2] or position) for position, tag in enumerate(tags, first)]


def numbered(cells: Sequence[Sequence[Picture]], text: str, first: int, withheld: Iterable[int]) -> dict[int, Picture]:
    """Return a row's pictures by the number that a tag would give, without those that only its solution mentions.

    An empty column keeps its number, unless the tags say otherwise.
    """
    tagged = set(tag_numbers(text))
    pictures = dict(enumerate(itertools.chain(*cells), first))
    by_column = {number: cell[0] for number, cell in enumerate(cells, first) if cell}
    if tagged and len(by_column) == len(pictures) and tagged != pictures.keys():
        pictures = by_column
    if not tagged or len(pictures) < 2:
        return pictures
    hidden = set(withheld) - tagged
    return {number: picture for number, picture in pictures.items() if number not in hidden}


class Slots:
    """One question's pictures, which grow as its texts name further ones."""

    def __init__(self, item_id: str, own: dict[int, Picture], found: Found, first: int, are_parts: bool) -> None:
        self.pictures = list(own.values())
        self.unmatched: list[str] = []  # the tags that have no picture
        self._slots = {number: position for position, number in enumerate(own, 1)}
        self._id, self._found, self._first, self._are_parts = item_id, found, first, are_parts

    def of_picture(self, picture: Picture) -> str:
        """Return the picture's slot, such as `[IMAGE_2]`."""
        if picture not in self.pictures:
            self.pictures.append(picture)
        return slot(self.pictures.index(picture) + 1)

    def _of_file(self, path: str) -> str | None:
        own = (picture for picture in self.pictures if ends_alike(picture.name, path))
        picture = next(own, None) or self._found.get(path)
        return self.of_picture(picture) if picture else None

    def _of_number(self, number: int, tag: str) -> str:
        if self._are_parts:
            return f"(part {number} of the picture)"
        if number not in self._slots:
            self.unmatched.append(tag)
            self.pictures.append(Picture(f"{self._id}-{number}"))
            self._slots[number] = len(self.pictures)
        return slot(self._slots[number])

    def placed(self, *texts: str) -> list[str]:
        """Return the texts with a slot in place of each tag."""
        if "<" not in (whole := "".join(texts)) and "[" not in whole:
            return list(texts)
        order = itertools.count(self._first)

        def replaced(tag: re.Match[str]) -> str:
            if path := tag[3] or tag[4]:
                return self._of_file(path) or tag[0]
            position = next(order)
            return self._of_number(int(tag[1] or tag[2] or position), tag[0])

        return [TAG.sub(replaced, text) for text in texts]

    def with_leading(self, text: str, *options: str) -> str:
        """Return the question with the pictures that have no tag before it."""
        if not self.pictures:
            return text
        placed = set(map(int, PICTURE_SLOT.findall("".join([text, *options]))))
        leading = (slot(number) for number in range(1, len(self.pictures) + 1) if number not in placed)
        return "\n".join(filter(None, [*leading, text]))
