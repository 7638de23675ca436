"""A question as a student would see it: formulas, blanks and pictures in their places, and its options apart."""

import itertools
import re
import string
from collections.abc import Iterator, Mapping
from typing import Any

from seethink.core.items import PICTURE_SLOT
from seethink.reports.formulas import find_formulas, is_bare_formula
from seethink.reports.mathml import MathTree, breakable, typeset

# Text, or one of {"picture": position}, {"blank": true} and {"math": tree, "source": latex}.
Piece = str | dict[str, Any]

_OPTION_LETTER = re.compile(r"(?<!\S)[(（]?([A-Z])[.．、:：)）][ \t]*")
_UNBROKEN = 30  # characters of LaTeX; a longer formula may wrap
_BLANK_IN_FORMULA = r"\underline{\qquad}"


def _plain_pieces(text: str, blank: str) -> Iterator[Piece]:
    for position, between in enumerate(PICTURE_SLOT.split(text)):
        if position % 2:
            yield {"picture": int(between) - 1}
            continue
        for count, words in enumerate(between.split(blank) if blank else [between]):
            yield from [{"blank": True}] if count else []
            yield from [words.replace("\\$", "$")] if words else []


def _formula_pieces(tree: MathTree, latex: str) -> list[Piece]:
    return [{"math": part, "source": latex} for part in (breakable(tree) if len(latex) > _UNBROKEN else [tree])]


def pieces(text: str, blank: str = "") -> list[Piece]:
    """Split a text into words, formulas, pictures and blanks. `blank` is the benchmark's marker for one."""
    found: list[Piece] = []
    done = 0
    for formula in find_formulas(text):
        latex = formula.latex.replace(blank, _BLANK_IN_FORMULA) if blank else formula.latex
        if not PICTURE_SLOT.search(latex) and (tree := typeset(latex, formula.is_block)):
            found += [*_plain_pieces(text[done : formula.start], blank), *_formula_pieces(tree, latex)]
            done = formula.end
    return [*found, *_plain_pieces(text[done:], blank)]


def answer_pieces(text: str, blank: str = "") -> list[Piece]:
    """Return the `pieces` of an option or an answer, which may be LaTeX without delimiters."""
    if is_bare_formula(text) and not PICTURE_SLOT.search(text) and (tree := typeset(text)):
        return _formula_pieces(tree, text)
    return pieces(text, blank)


def _listed_options(text: str) -> tuple[str, list[str], str]:
    """Find the last list that runs from A on. Return the text before it, its options, and the text after it."""
    in_formula = {at for formula in find_formulas(text) for at in range(formula.start, formula.end)}
    letters: list[re.Match[str]] = []
    for found in _OPTION_LETTER.finditer(text):
        if found.start() in in_formula:
            continue
        if found[1] == "A" and (len(letters) < 2 or text[found.start() - 1] == "\n"):
            letters = [found]
        elif letters and string.ascii_uppercase.index(found[1]) == len(letters):
            letters.append(found)
    if len(letters) < 2:
        return text, [], ""
    options = [text[start.end() : following.start()] for start, following in itertools.pairwise(letters)]
    last, _, rest = text[letters[-1].end() :].lstrip().partition("\n")
    if any("\n" in option.strip() for option in options):  # then the last may take several lines too
        last, rest = f"{last}\n{rest}", ""
    return text[: letters[0].start()], [*options, last], rest


def options_of(item: Mapping[str, Any]) -> list[Any]:
    options = (item.get("details") or {}).get("options")
    return options if isinstance(options, list) else []


def question(item: Mapping[str, Any], label: str | None, blank: str = "") -> dict[str, Any]:
    """Return a row of items.jsonl in pieces. `options` are in letter order, and empty for a letter that is not used."""
    stem, options, rest = item["text"], options_of(item), ""
    if not options:
        is_choice = label is None or re.fullmatch(r"[A-Z]+", label.strip())
        stem, options, rest = _listed_options(stem) if is_choice else (stem, [], "")
    return {
        "stem": pieces(stem.strip(), blank),
        "options": [answer_pieces(str(option or "").strip(), blank) for option in options],
        "rest": pieces(rest.strip(), blank),
        "label": None if label is None else answer_pieces(label),
    }
