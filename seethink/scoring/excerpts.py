"""Text that remembers where in the reply each of its characters came from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

Span = tuple[int, int]
Edit = tuple[int, int, str]  # start, end, and what takes their place


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reply states, and where. An empty `answer` is a hedge, or a statement that no answer fits."""

    answer: str
    span: Span | None = None


@dataclass(frozen=True, slots=True)
class Excerpt:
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

    @property
    def is_bold(self) -> bool:
        """Whether bold type begins where it does."""
        return bool(self) and self.reply[max(0, self.offsets[0] - 5) : self.offsets[0]].rstrip("$\\(").endswith("**")

    def reading(self, answer: str | None = None) -> Reading:
        return Reading(self.text if answer is None else answer, self.span)

    def edited(self, edits: Iterable[Edit]) -> "Excerpt":
        """The edits must be in order and must not overlap."""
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

    def sub(self, pattern: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str] = "") -> "Excerpt":
        replace = new if callable(new) else (lambda found: found.expand(new)) if "\\" in new else lambda found: new
        return self.edited((*found.span(), replace(found)) for found in re.finditer(pattern, self.text) if found[0])

    def split(self, separator: str | re.Pattern[str]) -> Iterator["Excerpt"]:
        start = 0
        for found in re.finditer(separator, self.text):
            yield self[start : found.start()]
            start = found.end()
        yield self[start:]

    def strip(self, characters: str | None = None) -> "Excerpt":
        return self[len(self.text) - len(self.text.lstrip(characters)) :].rstrip(characters)

    def rstrip(self, characters: str | None = None) -> "Excerpt":
        return self[: len(self.text.rstrip(characters))]

    def after(self, opening: re.Pattern[str]) -> "Excerpt":
        """Without the opening, if it has one."""
        found = opening.match(self.text)
        return self[found.end() :] if found else self

    def before(self, ending: re.Pattern[str]) -> "Excerpt":
        """Up to the first ending that has something in front of it."""
        stripped = self.strip()
        found = ending.search(stripped.text, 1)
        return stripped[: found.start()].strip() if found else stripped

    @property
    def first_line(self) -> "Excerpt":
        return next(self.split("\n"))

    @property
    def last_line(self) -> "Excerpt":
        return self[self.text.rfind("\n") + 1 :]
