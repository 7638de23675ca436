"""Filling templates with text and pictures."""

import functools
import re
from collections.abc import Iterable

from seethink.core.items import Part

Parts = tuple[Part, ...]

# Only `{lower_case}` is a placeholder, so most LaTeX and JSON needs no escaping; `{{x}}` gives `{x}`.
_PLACEHOLDER = re.compile(r"\{\{([a-z_]{1,40})\}\}|\{([a-z_]{1,40})\}")


def placeholders(template: str) -> set[str]:
    return {found[2] for found in _PLACEHOLDER.finditer(template) if found[2]}


def escaped(text: str) -> str:
    """Return a template that gives exactly this text."""
    return re.sub(r"\{[a-z_]{1,40}\}", r"{\g<0>}", text)


def joined(pieces: Iterable[Part]) -> Parts:
    """Return the pieces with neighbouring texts joined and empty ones dropped."""
    parts: list[Part] = []
    for piece in pieces:
        if isinstance(piece, str) and parts and isinstance(parts[-1], str):
            parts[-1] += piece
        elif piece != "":
            parts.append(piece)
    return tuple(parts)


def between(separator: str, blocks: Iterable[Parts]) -> Parts:
    return joined([piece for block in blocks for piece in (separator, *block)][1:])


@functools.lru_cache(maxsize=256)
def _split(template: str) -> tuple[tuple[str, str | None], ...]:
    """Return each stretch of the template's text, with the placeholder that follows it."""
    pieces = _PLACEHOLDER.split(template)
    found = zip(pieces[0::3], [*pieces[1::3], None], [*pieces[2::3], None], strict=True)
    return tuple((f"{text}{{{braced}}}" if braced else text, name) for text, braced, name in found)


def fill(template: str, /, **values: str | Parts) -> Parts:
    """Fill a template with texts and pictures. Braces inside a value stay as they are."""
    pieces: list[Part] = []
    for text, name in _split(template):
        value = values[name] if name else ""
        pieces += (text + value,) if isinstance(value, str) else (text, *value)
    return joined(pieces)


def fill_text(template: str, /, **values: str) -> str:
    """Fill a template with texts."""
    return "".join([text + values[name] if name else text for text, name in _split(template)])
