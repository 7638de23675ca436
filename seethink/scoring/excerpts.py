"""Text that remembers where in the reply each of its characters came from."""

import bisect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Span = tuple[int, int]
Edit = tuple[int, int, str]  # start, end, and what takes their place


class Reading(NamedTuple):
    """The answer that an extractor found, and where it stands in the reply.

    `statement` is the whole of what was boxed, announced or written on a line, of which `answer` may be a part. With
    neither an answer nor a statement, the reply declares that it makes no choice, as a hedge does.
    """

    answer: str
    span: Span | None = None
    statement: str = ""
    extractor: str = ""


@dataclass(slots=True, eq=False)
class Excerpt:
    """A part of a reply, perhaps edited. `offsets` gives each character's place in `reply`. It never changes."""

    text: str
    offsets: Sequence[int]
    reply: str

    @classmethod
    def of(cls, reply: str) -> "Excerpt":
        return cls(reply, range(len(reply)), reply)

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.offsets[part], self.reply)

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def span(self) -> Span | None:
        return (self.offsets[0], self.offsets[-1] + 1) if self.text else None

    def is_bold(self, start: int) -> bool:
        """Return whether bold type begins at that place in the reply."""
        return self.reply[max(0, start - 5) : start].rstrip("$\\(").endswith("**")

    def reading(self, answer: str | None = None, statement: str = "") -> Reading:
        """Return a reading that points at this excerpt. Its answer is the text, unless another is given."""
        return Reading(self.text if answer is None else answer, self.span, statement)

    def edited(self, edits: Iterable[Edit]) -> "Excerpt":
        """Return the excerpt with the edits made. They must be in order and must not overlap."""
        pieces: list[str] = []
        offsets: list[int] = []
        kept = 0
        for start, end, new in edits:
            pieces += (self.text[kept:start], new)
            offsets += self.offsets[kept:start]
            if new:
                offsets += [self.offsets[start]] * (len(new) - 1) + [self.offsets[end - 1]]
            kept = end
        if not pieces:
            return self
        offsets += self.offsets[kept:]
        return Excerpt("".join(pieces) + self.text[kept:], offsets, self.reply)

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str] = "") -> "Excerpt":
        """Return the excerpt with each match replaced."""
        edits = [(*it.span(), new(it) if callable(new) else new) for it in pattern.finditer(self.text) if it[0]]
        return self.edited(edits) if edits else self

    def split(self, separator: re.Pattern[str]) -> Iterator["Excerpt"]:
        start = 0
        for found in separator.finditer(self.text):
            yield self[start : found.start()]
            start = found.end()
        yield self[start:]

    def strip(self, characters: str | None = None) -> "Excerpt":
        kept = self.text.lstrip(characters)
        start = len(self.text) - len(kept)
        return self[start : start + len(kept.rstrip(characters))]

    def lstrip(self, characters: str | None = None) -> "Excerpt":
        return self[len(self.text) - len(self.text.lstrip(characters)) :]

    def rstrip(self, characters: str | None = None) -> "Excerpt":
        return self[: len(self.text.rstrip(characters))]

    def after(self, opening: re.Pattern[str]) -> "Excerpt":
        """Return the excerpt without the opening, if it has one."""
        found = opening.match(self.text)
        return self[found.end() :] if found else self

    def before(self, ending: re.Pattern[str]) -> "Excerpt":
        """Return the excerpt up to the first ending that has something in front of it."""
        stripped = self.strip()
        found = ending.search(stripped.text, 1)
        return stripped[: found.start()].strip() if found else stripped

    def from_place(self, place: int) -> "Excerpt":
        """Return the part that stands at or after a place in the reply."""
        return self[bisect.bisect_left(self.offsets, place) :]

    def lines(self) -> Iterator["Excerpt"]:
        """Yield the lines that are not blank."""
        start = 0
        for line in self.text.split("\n"):
            if line.strip():
                yield self[start : start + len(line)]
            start += len(line) + 1

    @property
    def first_line(self) -> "Excerpt":
        return self[: len(self.text.partition("\n")[0])]

    @property
    def last_line(self) -> "Excerpt":
        return self[self.text.rfind("\n") + 1 :]
