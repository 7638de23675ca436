"""Full-width forms, Markdown and LaTeX wrappers, which change how an answer looks and not what it is."""

import re
from collections.abc import Iterator

from seethink.scoring.excerpts import Excerpt, Span

# NFKC would not do, since it turns ① and ² into plain digits.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HALF_WIDTH |= {ord("Ⓐ") + index: ord("A") + index for index in range(13)}
_HALF_WIDTH |= dict.fromkeys((0x3000, 0xA0, 0x2009, 0x202F, 9), 0x20) | {ord("’"): ord("'")}
_BRACE = re.compile(
    r"(?=[\\{}b])(?:(?:(?P<box>\\fbox|\\?boxed)"
    r"|(?P<style>\\(?:text(?:bf|it|rm|sf|tt)?|math(?:bf|rm|it|sf)|boldsymbol|mbox|underline|ce))) ?\\?\{|\\?[{}])"
)
_DELIMITER = re.compile(
    r"(?=[\\`$])(?:(?P<kept>\\\\)|(?P<space>\\(?:[,;: ]|q?quad))|```[a-z]{0,12}$|\\?\$|`|\\[()\[\]!]"
    r"|\\(?:left|right|displaystyle)(?![a-z]))",
    re.M,
)
_EMPHASIS = re.compile(r"(?=[*_])(?<![A-Za-z0-9)}*^_])(\*|_{1,2})(?![\s*_])([^*_\n]{1,200})(?<!\s)\1(?![A-Za-z0-9(])")
_SPARE_SPACE = re.compile(r" (?: *+(?=\n)|(?<![^\n] ) *+|(?P<inner> ++))")
_MARKUP = re.compile(r"[^ -~\n]|[\\`$*_]| [ \n]|\n ")  # most replies have none
_BOX_JOINER = re.compile(r"[\s,、;]{0,4}(?:(?:和|或|and|or) {0,4})?(?:[A-Za-z](?:_\{?\d\}?)? ?= ?)?")


def half_width(text: str) -> str:
    """Return the text with full-width letters, digits and punctuation in their ASCII forms."""
    return text if text.isascii() and "\t" not in text else text.translate(_HALF_WIDTH)


def _wrappers(text: str, kind: str) -> Iterator[tuple[Span, Span, bool]]:
    """Yield the opening and the closing brace of each `box` or `style` command, and whether it lies in no other."""
    openings: list[Span | None] = []
    depth = 0
    for found in _BRACE.finditer(text):
        if found[0].endswith("{"):
            openings.append(found.span() if found[kind] else None)
            depth += bool(found[kind])
        elif openings and (opening := openings.pop()):
            depth -= 1
            yield opening, found.span(), not depth


def unwrapped(excerpt: Excerpt, kind: str = "box") -> Excerpt:
    """Return the excerpt without the `box` or `style` commands and their braces."""
    if "{" not in excerpt.text:
        return excerpt
    marks = (mark for opening, closing, _ in _wrappers(excerpt.text, kind) for mark in (opening, closing))
    return excerpt.edited((*mark, "") for mark in sorted(marks))


def box_contents(text: str) -> list[str]:
    r"""Return what each outermost `\boxed{}` holds."""
    return [text[opening[1] : closing[0]] for opening, closing, is_outermost in _wrappers(text, "box") if is_outermost]


def box_spans(text: str) -> list[Span]:
    r"""Return where the boxes that are not empty stand. Boxes joined as in `\boxed{1} or \boxed{2}` count as one."""
    spans: list[Span] = []
    for opening, closing, is_outermost in _wrappers(text, "box"):
        if is_outermost and text[opening[1] : closing[0]].strip():
            is_joined = spans and _BOX_JOINER.fullmatch(text, spans[-1][1], opening[0])
            is_repeat = spans and text[slice(*spans[-1])] == text[opening[0] : closing[1]]
            spans.append((spans.pop()[0] if is_joined and not is_repeat else opening[0], closing[1]))
    return spans


def plain(excerpt: Excerpt) -> Excerpt:
    """Return half-width, single-spaced text without maths delimiters, font commands and emphasis. Boxes stay."""
    if not _MARKUP.search(excerpt.text):
        return excerpt.strip()
    excerpt = unwrapped(Excerpt(half_width(excerpt.text), excerpt.offsets, excerpt.reply), "style")
    excerpt = excerpt.sub(_DELIMITER, lambda found: found["kept"] or (" " if found["space"] else ""))
    marks = ((found.span(1), (found.end(2), found.end())) for found in _EMPHASIS.finditer(excerpt.text))
    excerpt = excerpt.edited((*mark, "") for pair in marks for mark in pair)
    return excerpt.sub(_SPARE_SPACE, lambda found: " " if found["inner"] else "").strip()


def without_markup(text: str) -> str:
    """Return the plain text, without boxes too."""
    return unwrapped(plain(Excerpt.of(text))).text
