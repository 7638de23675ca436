"""Finding the LaTeX formulas in a text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST = 2000  # characters
_DELIMITED = re.compile(
    rf"\\\$|\$\$(?P<block>[^$]{{1,{_LONGEST}}})\$\$|\$(?P<dollars>(?:[^$\\]|\\.){{1,{_LONGEST}}})\$"
    rf"|\\\[(?P<brackets>(?:(?!\\\[).){{1,{_LONGEST}}}?)\\\]|\\\((?P<parentheses>(?:(?!\\\().){{1,{_LONGEST}}}?)\\\)"
    rf"|(?P<environment>\\begin\{{(?P<name>[a-zA-Z*]{{1,12}})\}}(?:(?!\\begin).){{1,{_LONGEST}}}?\\end\{{(?P=name)\}})",
    re.DOTALL,
)
_TEX_SYNTAX = re.compile(r"[\\^_{]")
_WORD = re.compile(r"(?<!\S)(?!sin|cos|tan|log|max|min)[a-z]{3,}(?![^\s,.;?])|[\u4e00-\u9fff]{2}")


class Formula(NamedTuple):
    start: int
    end: int
    latex: str
    is_block: bool


def _is_between_prices(found: re.Match[str]) -> bool:
    """Return whether two dollar signs are those of prices, as in "$5 and $10", or enclose plain words."""
    body, following = found["dollars"], found.string[found.end() : found.end() + 2]
    if _TEX_SYNTAX.search(body):
        return False
    if _WORD.search(body) or not body.strip():
        return True
    is_open_ended = body[-1] in " \n(-–/~" and not body[0].isspace() and "=" not in body
    could_be_prose = is_open_ended and bool(following.lstrip()[:1].isdigit() or re.search(r"[^\W\d]{2}", body))
    return body.lstrip()[0].isdigit() and (following[:1].isdigit() or could_be_prose)


def find_formulas(text: str) -> Iterator[Formula]:
    """Yield the formulas between $, $$, \\( or \\[, and LaTeX environments. Dollar signs of prices do not count."""
    position = 0
    while found := _DELIMITED.search(text, position):
        position = found.end()
        if found["dollars"] and _is_between_prices(found):
            position -= 1  # its closing sign may open a formula
        elif found.lastgroup:
            is_block = found.lastgroup in ("block", "brackets")
            yield Formula(found.start(), found.end(), found[found.lastgroup], is_block)


def is_bare_formula(text: str) -> bool:
    """Return whether the text is LaTeX without its delimiters, as options and answers often are."""
    has_command = re.search(r"\\[a-zA-Z]{2}|[\^_]\{", text)
    return bool(has_command) and len(text) <= _LONGEST and not (re.search(r"\$|\\[(\[]", text) or _WORD.search(text))
