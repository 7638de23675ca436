"""Full-width forms, Markdown and LaTeX wrappers, which change how an answer looks and not what it is."""

import dataclasses
import re
from collections.abc import Iterator

from seethink.scoring.excerpts import Excerpt, Span

# Not NFKC, which would turn ① and ² into plain digits.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    (0x3000, 0xA0, 0x2009, 0x202F, 9), 0x20
)
BOX = r"\\(?:boxed|fbox)"
STYLE = r"\\(?:text(?:bf|it|rm|sf|tt)?|math(?:bf|rm|it|sf)|boldsymbol|mbox|underline|ce)"
_MATH_DELIMITER = re.compile(r"```[a-z]{0,12}$|\\?\$|`|\\[()\[\]!]|\\(?:left|right|displaystyle)(?![a-z])", re.M)
_MATH_SPACE = re.compile(r"(?<!\\)\\(?:[,;: ]|q?quad)")
_LINE_BREAK = re.compile(r"\\\\")
_EMPHASIS = re.compile(r"(?<![A-Za-z0-9)}*^_])(\*|_{1,2})(?![\s*_])([^*_\n]{1,200})(?<!\s)\1(?![A-Za-z0-9(])")
_BOX_JOINER = re.compile(r"[ ,、;]{0,4}(?:[,、;和或]|and|or) {0,4}(?:[A-Za-z](?:_\{?\d\}?)? ?= ?)?")


def half_width(text: str) -> str:
    """The text with full-width letters, digits and punctuation in their ASCII forms."""
    return text.translate(_HALF_WIDTH)


def _wrappers(text: str, command: str) -> Iterator[tuple[Span, Span, bool]]:
    """For each use of a LaTeX command: its opening, its closing brace, and whether it lies in no other."""
    openings: list[Span | None] = []
    depth = 0
    for found in re.finditer(rf"({command} ?)?\\?\{{|\\?\}}", text) if re.search(command, text) else ():
        if found[0].endswith("{"):
            openings.append(found.span() if found[1] else None)
            depth += bool(found[1])
        elif openings and (opening := openings.pop()):
            depth -= 1
            yield opening, found.span(), not depth


def unwrapped(excerpt: Excerpt, command: str) -> Excerpt:
    """Without a LaTeX command and its braces."""
    closings = sorted((*closing, "") for _, closing, _ in _wrappers(excerpt.text, command))
    return excerpt.edited(closings).sub(rf"{command} ?\\?\{{")


def box_spans(text: str) -> list[Span]:
    """Each outermost box. Boxes joined as in `\\boxed{1} or \\boxed{2}` make one statement."""
    spans: list[Span] = []
    closed = 0
    for opening, closing, is_outermost in _wrappers(text, BOX):
        if is_outermost:
            is_joined = spans and _BOX_JOINER.fullmatch(text, closed, opening[0])
            spans.append((spans.pop()[0] if is_joined else opening[0], closing[1]))
            closed = closing[1]
    return spans


def unwrap(text: str, command: str) -> tuple[str, list[str]]:
    """The text without a LaTeX command and its braces, and the arguments of the outermost ones."""
    inside = [text[opening[1] : closing[0]] for opening, closing, outermost in _wrappers(text, command) if outermost]
    whole, *arguments = (unwrapped(Excerpt.of(part), command).text for part in (text, *inside))
    return whole, arguments


def plain(excerpt: Excerpt) -> Excerpt:
    """Half-width text without maths delimiters, font commands and emphasis. Boxes stay."""
    excerpt = unwrapped(dataclasses.replace(excerpt, text=half_width(excerpt.text)), STYLE)
    excerpt = excerpt.sub(_LINE_BREAK, "\n").sub(_MATH_DELIMITER).sub(_MATH_SPACE, " ")
    marks = ((found.span(1), (found.end(2), found.end())) for found in _EMPHASIS.finditer(excerpt.text))
    return excerpt.edited((*mark, "") for pair in marks for mark in pair)


def without_markup(text: str) -> str:
    return plain(Excerpt.of(text)).text


def single_spaced(excerpt: Excerpt) -> Excerpt:
    return excerpt.sub(r"[^\S\n]{2,}|[^\S\n ]", " ").sub(r"(?m)^ | $").strip()
