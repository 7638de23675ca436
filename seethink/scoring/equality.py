"""When two answers are the same: as text, as numbers, as formulas or as lists of them."""

import functools
import math
import re
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_letters, ascii_uppercase

from seethink.files.unicode_forms import normalised
from seethink.scoring.formulas import same_formula
from seethink.scoring.markup import without_markup
from seethink.scoring.quantities import number, split_unit
from seethink.scoring.sentences import words

_QUOTES = "\"'“”‘’「」《》 "
# Case tells cobalt from carbon monoxide, one genotype from another, and megavolts from millivolts.
_CASE_MATTERS = re.compile(
    r"(?!(?i:no|up|on|in|ok|[ap]m|tv|us|uk)$)[A-Z][A-Za-z]|(?i:(?:([a-z])\1){1,6})|[\d.]+ ?[mM](?:[VWJANΩ]|Pa|Hz|eV)"
)
_SYMBOLS = {
    **{"\\times": "×", "\\cdot": "·", "\\div": "÷", "\\pm": "±", "\\pi": "π", "\\infty": "∞", "\\sqrt": "√"},
    **{"\\leqslant": "≤", "\\leq": "≤", "\\le": "≤", "<=": "≤", "\\geqslant": "≥", "\\geq": "≥", "\\ge": "≥"},
    **{">=": "≥", "\\neq": "≠", "\\ne": "≠", "\\approx": "≈", "\\dfrac": "\\frac", "\\tfrac": "\\frac"},
    **{"^\\circ": "°", "^{\\circ}": "°", "\\degree": "°", "º": "°", "\\%": "%", "−": "-", "–": "-", "\\Omega": "Ω"},
    **{"\\{": "{", "\\}": "}", "{,}": ",", "、": ",", "∶": ":", "根号": "√", "~": " "},
    **{"degrees Celsius": "°C", "degrees celsius": "°C"},
}
_SYMBOL = re.compile(
    "|".join(re.escape(symbol) + ("(?![a-z])" if symbol[-1].islower() else "") for symbol in _SYMBOLS) + "|[⁰¹²³⁴-⁹⁺⁻]+"
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # "1 2" is not "12"
_SPARE_BRACES = re.compile(r"(?:(?<=[A-Za-z)])_(?=\{?\d)|([\^_√]))(?:\{(-?\d{1,9}[-+]?|[A-Za-z+-])\}(?!\d))?")
_TERM = r"-?(?:\d{1,30}|[A-Za-zπ]|√\d{1,9})"
_FRACTION = re.compile(rf"(?:(\d) ?)?\\frac ?\{{({_TERM})\}} ?\{{({_TERM})\}}(?!\d)")

FUNCTION = r"(?:sqrt|pi|ln|log|exp|(?:arc)?(?:sin|cos|tan))"
_COMMAND = re.compile(rf"\\(?:begin|end)\{{[a-z]+\}}|\\[A-Za-z]+|(?<![A-Za-z])(?P<function>{FUNCTION})(?![a-z])|[A-Z]")
_ROOT = re.compile(r"(?:√|\\sqrt(?=\()) ?(?:\(([^()]*)\)|([\d.]+|[a-z]))")
_LATEX = str.maketrans({symbol: f"{command} " for command, symbol in _SYMBOLS.items() if symbol in "π∞×·÷±"})
_LATEX |= str.maketrans({"≤": "\\le ", "≥": "\\ge ", "≠": "\\ne ", "√": "\\sqrt"})
# Words, codes such as H2O or 007, ranges, dates and times all parse as arithmetic, and are none.
_NOT_MATHS = re.compile(
    r"[A-Za-z]{4}|[A-Z]{2}|[A-Z][a-z]|(?<![a-z])[a-z]{2,3} [a-z]|\d [a-z]{2}|[A-Za-z]\d|(?<![\d.,])0\d|\d \d|[:%;#@$?]"
    r"|[\u3000-\u9fff]|\b(?:or|and|not|to)\b|^[\d. ]+(?:-[\d. ]+)+$|^\d+/\d+/\d+$|\.\d+\.|^[^(\[{]*,|\d[a-z]{2}$"
    r"|^[^\\]*&|^[^\d\\π∞√^=<>≤≥+]*$"
)
_NAME = r"(?:m?\\angle ?|m?∠ ?)?(?:[A-Za-zα-ω]{1,12}|\\[a-zA-Z]{2,10})(?:_\{?\w{1,9}\}?)?|[A-Za-z]\([^()]{1,9}\)"
# A name or a sum of numbers, or else a chain of equations, up to the sign before the result.
_SIDE = r"(?:(?!\b(?:or|and|is|are|was|not|if|so|we|have|Let|Given)\b|: )[^,;=≈<>≤≥!\u4e00-\u9fff]|(?<=\d),(?=\d{3}))*+"
_WORKING = re.compile(
    rf"(?:(?P<name>{_NAME}) ?|(?![^=≈]*(?<![\\A-Za-z])[A-Za-z](?![A-Za-z])(?! ?\d)){_SIDE}|(?:{_SIDE}[=≈])+?{_SIDE})"
    r"[=≈] ?(?P<result>[^=≈]+)"
)
_LIST_SEPARATOR = re.compile(r"(?:,(?!\d{3}\b)|;) ?(?:and )?| and |和")
_LONGEST_VALUE = 300  # characters
FILLERS = ("the", "and")


@dataclass(frozen=True)
class Matching:
    """How closely an answer must match its reference."""

    exact: bool = False  # as text alone
    tolerance: float = 0  # as a share of the reference
    decimals: int | None = None  # the places that the question asks for
    absolute_tolerance: float = 0


BY_VALUE = Matching()


def canonical(text: str) -> str:
    """Return the text without markup, spare spaces, quotes and a closing stop, none of which make another answer."""
    if text.isalnum() and text.isascii():
        return text
    text = normalised("NFC", " ".join(without_markup(text).split())).lstrip(_QUOTES).rstrip(f".。{_QUOTES}")
    return text if text[-2:-1] in "0123456789)" else text.rstrip(f"!.。{_QUOTES}")  # 5! is a factorial


def folded(text: str) -> str:
    """Return the spelling in which an answer is recorded, so that runs which agree can be seen to."""
    text = canonical(text)
    return text if _CASE_MATTERS.fullmatch(text) or is_value(text) else text.casefold()


def _symbols(text: str) -> str:
    return _SYMBOL.sub(lambda found: _SYMBOLS.get(found[0]) or f"^{{{found[0].translate(_SUPERSCRIPTS)}}}", text)


def _with_slashes(text: str) -> str:
    return _FRACTION.sub(lambda found: f"{found[1] + ' ' if found[1] else ''}{found[2]}/{found[3]}", text)


def notation(text: str) -> str:
    """Return one spelling for the many ways to type the same symbols."""
    text = _SPARE_BRACES.sub(r"\1\2", _SPACE.sub("", " ".join(_symbols(text).split())).rstrip("。"))
    return _with_slashes(text.translate(_SUBSCRIPTS))


def _paired_capitals(*texts: str) -> list[str]:
    """Return the capitals that a formula uses beside their small letters, as in `m/M`, where case has a meaning."""
    bare = (_COMMAND.sub(lambda found: found[0] if len(found[0]) == 1 else "+", text) for text in texts)
    signed = ((text, words(text)) for text in bare if set(text) & set("-+/^="))
    formulas = [text for text, said in signed if not any(map(is_word, said)) and any(len(word) == 1 for word in said)]
    return [upper for upper in ascii_uppercase if any(upper in one and upper.lower() in one for one in formulas)]


def is_word(word: str) -> bool:
    """Return whether a run of characters is a word, and not a number, a variable or a short unit."""
    return word.isalpha() and len(word) > 2


def _same_latex(answer: str, reference: str, matching: Matching) -> bool | None:
    """Compare by Math-Verify, which by itself ignores the case of letters and takes the set {1, 2} for a pair."""
    for one, other in ((answer, reference), (reference, answer)):
        if one.startswith("\\{") and "," in one and set(one).isdisjoint("|<>") and other[0] in "([":
            return False
    unused = (letter for letter in "zwuqkjyxvpsrhgcba" if letter not in (answer + reference).lower())
    renamed = dict(zip(_paired_capitals(answer, reference), unused, strict=False))
    answer, reference = (_COMMAND.sub(lambda it: renamed.get(it[0], it[0]), one) for one in (answer, reference))
    return same_formula(answer, reference, matching.tolerance, matching.decimals, matching.absolute_tolerance)


def same_text(answer: str, reference: str) -> bool:
    """Return whether two texts differ at most in markup, spacing, quotes, a closing stop and case."""
    answer, reference = canonical(answer), canonical(reference)
    if answer == reference or (_CASE_MATTERS.fullmatch(answer) and _CASE_MATTERS.fullmatch(reference)):
        return answer == reference
    return answer.casefold() == reference.casefold() and not _paired_capitals(answer, reference)


def _number(amount: str) -> Fraction | None:
    return number(_with_slashes(amount).strip())


def _latex(amount: str) -> str | None:
    """Return the amount as Math-Verify reads it, or None if it is no formula."""
    if (value := _number(amount)) is not None:
        return f"\\frac{{{value.numerator}}}{{{value.denominator}}}"
    if _NOT_MATHS.search(_COMMAND.sub(lambda found: found[0] if len(found[0]) == 1 else "\\", amount)):
        return None
    latex = _COMMAND.sub(lambda found: f"\\{found[0]}" if found["function"] else found[0], amount.replace("**", "^"))
    latex = _ROOT.sub(r"\\sqrt{\1\2}", latex).translate(_LATEX)
    return f"\\{latex[:-1]}\\}}" if latex.startswith("{") and latex.endswith("}") else latex


def result(text: str) -> str:
    """Return the end of a calculation, as in `3 * 2 = 6`, or the value in `x = 4`. An equation stays whole."""
    text = _symbols(text)
    found = _WORKING.fullmatch(text) if "=" in text or "≈" in text else None
    return found["result"] if found else text


@functools.lru_cache(maxsize=1024)
def amount_and_unit(text: str) -> tuple[str, str]:
    """Return the result of a calculation or a plain amount in one spelling, and its unit or what it counts."""
    amount, unit = split_unit(result(text), nouns=True)
    return notation(amount) if (value := _number(amount)) is None else str(value), unit


@functools.lru_cache(maxsize=1024)
def is_value(text: str) -> bool:
    """Return whether the text is a number or a formula, with or without a unit."""
    return len(text) <= _LONGEST_VALUE and _latex(split_unit(result(text), nouns=True)[0]) is not None


@functools.lru_cache(maxsize=1024)
def is_number(text: str) -> bool:
    """Return whether the text is a plain number without a unit."""
    return len(text) <= _LONGEST_VALUE and _number(_symbols(canonical(text))) is not None


def is_nearly(answer: str, reference: str) -> bool:
    """Return whether two amounts could be one, but for rounding or for how their units are written."""
    given, wanted = (number(amount_and_unit(text)[0].rstrip(f"{ascii_letters} /")) for text in (answer, reference))
    if given is None or wanted is None:
        return False
    return given == wanted or ("." in answer + reference and abs(given - wanted) <= abs(wanted) / 100)


def _near(value: Fraction, target: Fraction, matching: Matching) -> bool:
    if value == target or matching == BY_VALUE:
        return value == target
    if matching.decimals is not None:
        step = Fraction(10) ** -matching.decimals
        value = math.floor(abs(value) / step + Fraction(1, 2)) * step * (-1 if value < 0 else 1)
    allowed = max(Fraction(str(matching.tolerance)) * abs(target), Fraction(str(matching.absolute_tolerance)))
    return abs(value - target) <= allowed


def _same_amount(answer: str, reference: str, matching: Matching) -> bool | None:
    given, unit = split_unit(answer, nouns=True)
    wanted, wanted_unit = split_unit(reference, nouns=bool(unit))  # "eight legs" is "8 legs", and "3" no "3 stooges"
    if unit and wanted_unit and unit != wanted_unit:
        return False
    value, target = _number(given), _number(wanted)
    if value is not None and target is not None:
        # 60% is 60 where the question asks for a percentage, and 0.6 where it asks for a share.
        scale = Fraction(100) ** ((wanted_unit == "%" and not unit) - (unit == "%" and not wanted_unit))
        return _near(value, target, matching) or (scale != 1 and _near(value * scale, target, BY_VALUE))
    if notation(answer) == notation(reference) or notation(given) == notation(wanted):
        return True
    latex = _latex(given)
    return _same_latex(latex, other, matching) if latex and (other := _latex(wanted)) else False


def same_value(answer: str, reference: str, matching: Matching = BY_VALUE) -> bool | None:
    """Return whether two numbers or formulas are equal, or None if they could not be compared in time."""
    if max(len(answer), len(reference)) > _LONGEST_VALUE:
        return notation(answer) == notation(reference)
    answer, reference = _symbols(answer), _symbols(reference)
    exact, *rounded = answer.split("≈")
    if rounded and not result(exact).strip().isalpha() and same_value(exact.strip(), reference, matching):
        return True  # "3/8 ≈ 0.38" states both
    if "=" not in reference:
        if "=" in (answer := result(answer)):  # Math-Verify would take `2x = 10` for 10
            return notation(answer) == notation(reference)
    elif "=" not in answer and (named := _WORKING.fullmatch(reference)) and named["name"]:
        reference = named["result"]
    return _same_amount(answer, reference, matching)


def bare_words(text: str) -> list[str]:
    """Return the words of an answer, without "the", "and" and an opening "a" or "an"."""
    found = words(text.replace("a.m", "am").replace("p.m", "pm"))
    found = [word for word in found if word not in FILLERS] or found
    return found[1:] if found[1:] and found[0] in ("a", "an") and len(found[1]) > 1 else found


@functools.lru_cache(maxsize=1024)
def same_answer(answer: str, reference: str, matching: Matching = BY_VALUE) -> bool | None:
    """Return whether an answer equals a reference, or None if two formulas could not be compared in time."""
    answer, reference = canonical(answer), canonical(reference)
    if matching.exact or answer.casefold() == reference.casefold():
        return same_text(answer, reference) or (not matching.exact and same_value(answer, reference, matching))
    said = bare_words(answer)
    is_worded = any(map(is_word, said)) or said[-1:] in (["am"], ["pm"])
    if is_worded and said == bare_words(reference) and not is_value(answer):
        return True
    if (is_same := answer == f"{reference}的" or same_value(answer, reference, matching)) is not False:
        return is_same
    given, wanted = _LIST_SEPARATOR.split(answer), _LIST_SEPARATOR.split(reference)
    is_list = 1 < len(given) == len(wanted) and len(answer) <= _LONGEST_VALUE
    return is_list and all(same_answer(one, other, matching) for one, other in zip(given, wanted, strict=True))
