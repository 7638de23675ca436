"""Where a question's pictures stand in its text."""

import itertools
import re
from dataclasses import dataclass

from seethink.benchmarks.table.paths import ends_alike
from seethink.benchmarks.table.pictures import PictureLookup, Sheet
from seethink.benchmarks.table.rows import Question
from seethink.benchmarks.table.tags import TAG, named_file, tag_numbers
from seethink.core.errors import UserError
from seethink.core.guesses import record
from seethink.core.items import PICTURE_SLOT, Picture, slot


@dataclass(frozen=True)
class Placed:
    """A question's texts with `[IMAGE_n]` for its pictures."""

    text: str
    options: list[str]
    as_written: str | None
    pictures: tuple[Picture, ...]
    cluster: str | None
    fault: str  # why a picture is missing


class PicturePlacer:
    """What one table's tags mean."""

    def __init__(self, sheet: Sheet, lookup: PictureLookup, captions_seen: dict[str, str]) -> None:
        self.sheet, self.lookup, self._captions_seen = sheet, lookup, captions_seen
        self.first_number = 0 if any(0 in tag_numbers(question.all_text) for question in sheet.questions) else 1
        most = max((sum(map(len, question.cells)) for question in sheet.questions), default=0)
        # Some benchmarks paste a question's pictures into one, and keep their tags.
        self.has_one_picture_a_row = len(sheet.columns.pictures.names) == 1 and most == 1
        self.takes_loose_paths = bool(sheet.loose_paths)

    def captioned(self, question: Question, own: list[Picture]) -> list[Picture]:
        """A picture for each reference caption. Texts go by picture name, so a second description needs its own."""
        if own and len(question.captions) not in (0, len(own)):
            raise UserError(
                f"{question.where}: {len(question.captions)} captions for {len(own)} pictures. Give one for each, "
                "as a JSON list or in the columns caption_1, caption_2 and so on."
            )
        pictures = own or [Picture(f"{question.id}-{number}") for number in range(1, len(question.captions) + 1)]
        return [
            Picture(f"{picture.name} ({question.id}-{number})", picture.sha256)
            if caption and self._captions_seen.setdefault(picture.name, caption) != caption
            else picture
            for number, (picture, caption) in enumerate(itertools.zip_longest(pictures, question.captions), 1)
        ]

    def numbered(self, question: Question) -> dict[int, str | Picture]:
        """By the number that a tag would give. An empty column keeps its number, unless the tags say otherwise."""
        tagged = set(tag_numbers(question.all_text))
        numbered = dict(enumerate(itertools.chain(*question.cells), self.first_number))
        by_column = {number: cell[0] for number, cell in enumerate(question.cells, self.first_number) if cell}
        if tagged and len(by_column) == len(numbered) and tagged != numbered.keys():
            numbered = by_column
        # MMMU keeps the figures of its explanations in the same columns.
        withheld = (question.solution_tags - tagged) & numbered.keys()
        if tagged and withheld and not self.has_one_picture_a_row:
            record("pictures that only a solution mentions", "not shown")
            return {number: entry for number, entry in numbered.items() if number not in withheld}
        return numbered

    def place(self, question: Question) -> tuple[str, Placed]:
        return question.id, _Row(self, question).placed()


class _Row:
    def __init__(self, placer: PicturePlacer, question: Question) -> None:
        self._placer, self._question = placer, question
        self._entries = placer.numbered(question)
        self._own = [placer.lookup.picture(placer.sheet, entry) for entry in self._entries.values()]
        missing = (entry for entry, own in zip(self._entries.values(), self._own, strict=True) if not own.sha256)
        self._faults = [placer.lookup.why_missing(placer.sheet, entry) for entry in missing]
        self._pictures = placer.captioned(question, self._own)
        numbers = self._entries or itertools.count(placer.first_number)
        self._slots = dict(zip(numbers, range(1, len(self._pictures) + 1), strict=False))
        tags = [tag for tag in TAG.finditer(question.all_text) if not named_file(tag)]
        is_beyond = any(
            int(tag[1] or tag[2] or n) not in self._slots for n, tag in enumerate(tags, placer.first_number)
        )
        self._tags_are_parts = placer.has_one_picture_a_row and self._own and (is_beyond or not question.text)

    def _slot_of(self, picture: Picture) -> str:
        if picture not in self._pictures:
            self._pictures.append(picture)
        return slot(self._pictures.index(picture) + 1)

    def _loose(self, path: str) -> Picture | None:
        return self._placer.lookup.get(self._placer.sheet, path) if self._placer.takes_loose_paths else None

    def _by_file(self, path: str) -> str | None:
        for number, entry in self._entries.items():
            if isinstance(entry, str) and ends_alike(entry, path):
                return slot(self._slots[number])
        if picture := self._loose(path):
            return self._slot_of(picture)
        return None

    def _by_number(self, number: int, tag: str) -> str:
        if self._tags_are_parts:
            record("several tags for one picture", "its parts")
            return f"(part {number} of the picture)"
        if number not in self._slots:
            self._faults.append(f"{tag} has no picture, since the row has {len(self._own)}. Add it, or fix the text.")
            self._pictures.append(Picture(f"{self._question.id}-{number}"))
            self._slots[number] = len(self._pictures)
        return slot(self._slots[number])

    def _with_slots(self, *texts: str) -> list[str]:
        order = itertools.count(self._placer.first_number)

        def replaced(tag: re.Match[str]) -> str:
            if path := named_file(tag):
                return self._by_file(path) or tag[0]
            position = next(order)
            return self._by_number(int(tag[1] or tag[2] or position), tag[0])

        return [TAG.sub(replaced, text) for text in texts]

    def _with_leading_slots(self, text: str, *options: str) -> str:
        """A picture without a tag goes before the question."""
        placed = set(map(int, PICTURE_SLOT.findall("".join([text, *options]))))
        leading = (slot(number) for number in range(1, len(self._pictures) + 1) if number not in placed)
        return "\n".join(filter(None, [*leading, text]))

    def placed(self) -> Placed:
        question = self._question
        text, *options = self._with_slots(question.text, *question.options)
        for index, option in enumerate(question.options):
            if picture := question.option_pictures.get(option) or self._loose(option):
                options[index] = self._slot_of(picture)
        shown = self._own or [picture for picture in self._pictures if picture.sha256]
        return Placed(
            as_written=question.as_written and self._with_leading_slots(*self._with_slots(question.as_written)),
            text=self._with_leading_slots(text, *([] if "options_in" in question.details else options)),
            options=options,
            pictures=tuple(self._pictures),
            cluster=question.cluster or (shown[0].name if shown else None),
            fault=f"{question.where}: {self._faults[0]}" if self._faults else "",
        )
