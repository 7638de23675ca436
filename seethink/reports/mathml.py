"""Typesetting LaTeX as MathML Core, the part of MathML that every browser draws.

A formula becomes a tree of allowed elements and attributes, never a string of markup, so no text can add its own.
"""

import contextlib
import functools
import html
import re
import unicodedata
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MathTree = list[Any]  # [tag, attributes, *children], where a child is a tree or a string

# Links and macros, and what the converter would drop in silence.
_UNSUPPORTED = re.compile(r"\\(?:href|url|def|let|(?:re)?new(?:command|environment)|Declare|not\s*[{}])|\{tabular")
# What the converter lacks, in terms that it has. In a question, % is a percent sign and starts no comment.
_EQUIVALENTS = {
    r"\overarc": r"\overset{\frown}",
    r"\textdollar": r"\$",
    r"\textsc": r"\text",
    r"\allowbreak": "",
    "%": r"\%",
    **{rf"\begin{{{name}}}": r"\begin{array}{rcl}" for name in ("eqnarray", "eqnarray*")},
    **{rf"\begin{{{name}}}": r"\begin{array}{c}" for name in ("gather", "gather*", "gathered")},
    **{rf"\end{{{name}}}": r"\end{array}" for name in ("eqnarray", "eqnarray*", "gather", "gather*", "gathered")},
    r"\begin{aligned}": r"\begin{align*}",
    r"\end{aligned}": r"\end{align*}",
}
_COMMAND = re.compile(r"\\(?:begin|end)\{[a-z*]+\}|\\[a-zA-Z]+|\\.|%")
_UPRIGHT_LETTER = re.compile(r"\\mathrm\s*\{\s*([a-zA-Z])\s*\}")  # with its braces, the converter leaves it italic

_TOKENS = {"mi", "mn", "mo", "mtext"}
_LAYOUTS = {"math", "mrow", "msqrt", "mstyle", "mspace", "mpadded", "mphantom", "mtable", "mtr", "mtd"}
_CHILD_COUNTS = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop", "linethickness"),
    *("movablelimits", "stretchy"),
}
_SIZES = {"width", "minsize", "maxsize", "lspace", "rspace"}
_MODEST_SIZE = re.compile(r"\d(?:\.\d+)?em")
_RULE, _RING, _STROKE = "\u2015", "\u2218", "\u29f8"
_LINE_ENDS = set("=<>≤≥≈≠→⇌⇒+−,;")


def _styled(character: str, variant: str) -> str:
    """Return Unicode's own letter for a style such as bold, since browsers ignore `mathvariant`."""
    style = variant.upper().replace("BOLD-", "BOLD ")
    letter = re.sub(r"^(?:LATIN|GREEK) |LETTER ", "", unicodedata.name(character, ""))
    for name in (f"MATHEMATICAL {style} {letter}", f"{style} {letter}"):
        with contextlib.suppress(KeyError):
            return unicodedata.lookup(name)
    return character


def _token(element: Element, attributes: dict[str, str]) -> MathTree:
    text, variant = html.unescape(element.text or ""), element.get("mathvariant")
    if re.search(r"\\[a-zA-Z]", text) or element.text == "&":
        raise ValueError(f"{text} is unknown, or out of its place")
    if variant == "normal":
        attributes["mathvariant"] = variant
    elif variant:
        text = "".join(_styled(character, variant) for character in text)
    elif element.tag == "mi" and len(text) > 1:
        attributes["class"] = "function"
    return [element.tag, attributes, text]


def _children(element: Element) -> list[MathTree]:
    """Return the element's children, with the stroke of \\not joined to the sign that follows it."""
    children, trees = [], map(_tree, element)
    for child in trees:
        if child == ["mpadded", {}, ["mtext", {}, _STROKE]]:
            tag, attributes, sign = next(trees, [])
            child = [tag, attributes, unicodedata.normalize("NFC", sign + "\u0338")]
        children.append(child)
    return children


def _tree(element: Element) -> MathTree:
    tag, children = element.tag, _children(element)
    if tag == "menclose" and element.get("notation") == "box":  # the page's style draws it
        return ["mrow", {"class": "boxed"}, *children]
    if tag not in {*_TOKENS, *_LAYOUTS, *_CHILD_COUNTS} or len(children) != _CHILD_COUNTS.get(tag, len(children)):
        raise ValueError(f"a malformed {tag}")
    if element.get("linebreak") == "newline":
        raise ValueError("a line break outside a table")
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES or (name in _SIZES and tag != "mpadded" and _MODEST_SIZE.fullmatch(value))
    }
    if tag in _TOKENS:
        return [*_token(element, attributes), *children]
    if tag in ("mover", "munder") and children[1][2:] == [_RULE]:  # few fonts can stretch this character
        return ["mrow", {"class": "overlined" if tag == "mover" else "underlined"}, children[0]]
    if tag == "msup" and children[1][2:] in ([_RING], [["mo", {}, _RING]]):
        return ["mrow", {}, children[0], ["mi", {"mathvariant": "normal"}, "°"]]
    return [tag, attributes, *children]


@functools.lru_cache(maxsize=4096)
def typeset(latex: str, is_block: bool = False) -> MathTree | None:
    """Return the formula as a tree, or None if any part of it cannot be shown faithfully."""
    unescaped = re.sub(r"\\.", "", latex)
    if _UNSUPPORTED.search(latex) or unescaped.count("{") != unescaped.count("}"):
        return None
    latex = _COMMAND.sub(lambda command: _EQUIVALENTS.get(command[0], command[0]), latex)
    latex = _UPRIGHT_LETTER.sub(r"{\\mathrm \1}", latex)
    try:
        return _tree(convert_to_element(latex, display="block" if is_block else "inline"))
    except Exception:  # the converter's errors share no base class, and deep nesting ends in a RecursionError
        return None


def breakable(tree: MathTree) -> list[MathTree]:
    """Split an inline formula after its outermost operators, since no browser wraps one."""
    _, attributes, *rows = tree
    if attributes.get("display") == "block" or len(rows) != 1 or rows[0][0] != "mrow":
        return [tree]
    parts: list[list[MathTree]] = [[]]
    for child in rows[0][2:]:
        if child[0] == "mo" and child[2] in _LINE_ENDS and parts[-1] and parts[-1][-1][2:] not in (["("], ["["]):
            parts[-1].append(["mo", child[1] | {"form": "infix"}, child[2]])
            parts.append([])
        else:
            parts[-1].append(child)
    return [["math", attributes, ["mrow", {}, *part]] for part in parts if part]
