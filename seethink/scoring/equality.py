"""When two answers are the same: as text, as numbers or as formulas."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase

from seethink.files.unicode_forms import normalised
from seethink.scoring.formulas import same_formula
from seethink.scoring.markup import BOX, unwrap, without_markup
from seethink.scoring.quantities import number, split_unit

_QUOTES = "\"'“”‘’「」《》 "
_ARTICLE = re.compile(r"^(?:an?|the) (?=[a-z]{2})")
_TIME_OF_DAY = re.compile(r"(?<=\d) ?([ap])\.?m$")
# Case tells cobalt from carbon monoxide, and one genotype from another.
_SYMBOL_OR_GENOTYPE = re.compile(r"(?!(?i:no|up|on|in|ok|[ap]m|tv|us|uk)$)[A-Z][A-Za-z]|(?i:(?:([a-z])\1){1,6})")

_SYMBOLS = {
    **{"\\times": "×", "\\cdot": "·", "\\div": "÷", "\\pm": "±", "\\pi": "π", "\\infty": "∞", "\\sqrt": "√"},
    **{"\\leqslant": "≤", "\\leq": "≤", "\\le": "≤", "<=": "≤", "\\geqslant": "≥", "\\geq": "≥", "\\ge": "≥"},
    **{">=": "≥", "\\neq": "≠", "\\ne": "≠", "\\approx": "≈", "\\dfrac": "\\frac", "\\tfrac": "\\frac"},
    **{"^\\circ": "°", "^{\\circ}": "°", "\\degree": "°", "º": "°", "\\%": "%", "−": "-", "–": "-", "\\Omega": "Ω"},
    **{"\\{": "{", "\\}": "}", "{,}": ",", "、": ",", "∶": ":", "根号": "√", "~": " "},
    **{"degrees Celsius": "°C", "degrees celsius": "°C"},
}
_SYMBOL = re.compile("|".join(re.escape(symbol) + "(?![a-z])" * symbol[-1].islower() for symbol in _SYMBOLS))
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_TERM = r"-?(?:\d{1,30}|[A-Za-zπ]|√\d{1,9})"
# Not after a digit, where it is part of a mixed number.
_SIMPLE_FRACTION = re.compile(rf"(?<!\d)\\frac\{{({_TERM})\}}\{{({_TERM})\}}(?!\d)")
_WHOLE_FRACTION = re.compile(r"^(-?)(?:(\d{1,9}) ?)?\\frac ?\{(\d{1,30})\} ?\{(\d{1,30})\}$")

FUNCTION = r"(?:sqrt|pi|ln|log|exp|(?:arc)?(?:sin|cos|tan))"
_LATEX = {"π": "\\pi ", "∞": "\\infty ", "×": "\\times ", "·": "\\cdot ", "÷": "\\div ", "±": "\\pm ", "≤": "\\le "}
_LATEX |= {"≥": "\\ge ", "≠": "\\ne ", "√": "\\sqrt", "**": "^"}
_HAS_MATHS = re.compile(r"[\d\\π∞√^=<>≤≥+]")
# Words, codes such as H2O or 007, ranges, dates and times all parse as arithmetic, and are none.
_NOT_MATHS = re.compile(
    r"[A-Za-z]{4}|[A-Z]{2}|[A-Z][a-z]|(?<![a-z])[a-z]{2,3} [a-z]|\d [a-z]{2}|[A-Za-z]\d|(?<![\d.,])0\d|\d \d|[:%;&#@$?]"
    r"|[\u3000-\u9fff]|\b(?:or|and|not|to)\b|^[\d. ]+(?:-[\d. ]+)+$|^\d+/\d+/\d+$|\.\d+\.|^[^(\[{]*,|\d[a-z]{2}$"
)
_NAMED = re.compile(r"(?:m?\\angle ?|m?∠ ?)?(?:[A-Za-zα-ω]{1,12}|\\[a-zA-Z]{2,10})(?:_\{?\w{1,9}\}?)?")
_COMMAND_OR_LETTER = re.compile(r"\\[A-Za-z]+|[A-Za-z]")
_WORDY = re.compile("[A-Za-z]{4}|[a-z]{3}|[A-Za-z]{2}-[A-Za-z]{2}")
_LISTED_SET = re.compile(r"\\\{[^|<>]*,[^|<>]*\\\}")
_LONGEST_VALUE = 300


@dataclass(frozen=True)
class Matching:
    exact: bool = False  # as text alone
    tolerance: float = 0  # as a share of the reference
    decimals: int | None = None  # the places that the question asks for


BY_VALUE = Matching()


def canonical(text: str) -> str:
    """Markup, spacing, quotes and a closing stop make no other answer."""
    text = normalised("NFC", " ".join(unwrap(without_markup(text), BOX)[0].split()))
    return text.lstrip(_QUOTES).rstrip(f".。{_QUOTES}" + "!" * (not re.search(r"[\d)]!$", text)))  # 5! is a factorial


def folded(text: str) -> str:
    """The spelling in which an answer is recorded, so that runs which agree can be seen to."""
    text = canonical(text)
    return text if _SYMBOL_OR_GENOTYPE.fullmatch(text) or is_value(text) else text.casefold()


def _symbols(text: str) -> str:
    text = _SYMBOL.sub(lambda symbol: _SYMBOLS[symbol[0]], text)
    return re.sub("[⁰¹²³⁴-⁹⁺⁻]+", lambda raised: f"^{{{raised[0].translate(_SUPERSCRIPTS)}}}", text)


def notation(text: str) -> str:
    """One spelling for the ways to type the same symbols."""
    text = "".join(re.sub(r"(?<=\d) (?=\d)", "␣", _symbols(text)).split()).rstrip("。")
    text = re.sub(r"([\^_√])\{(-?\d{1,9}[-+]?|[A-Za-z+-])\}(?!\d)", r"\1\2", text)
    text = re.sub(r"(?<=[A-Za-z)])_(?=\d)", "", text).translate(_SUBSCRIPTS)
    return _SIMPLE_FRACTION.sub(r"\1/\2", text)


def _paired_capitals(*texts: str) -> list[str]:
    """The capitals that a formula uses beside their small letters, as in `m/M`. There, case tells two things apart."""
    bare = (re.sub(r"\\[A-Za-z]+", "+", text) for text in texts)
    formulas = [text for text in bare if re.search("[-+/^=]", text) and not _WORDY.search(text)]
    return [
        capital for capital in ascii_uppercase if any(capital in one and capital.lower() in one for one in formulas)
    ]


def _same_latex(answer: str, reference: str, matching: Matching) -> bool | None:
    """Math-Verify ignores the case of letters, and takes the set {1, 2} for the pair (1, 2)."""
    if any(
        _LISTED_SET.fullmatch(one) and other[0] in "([" for one, other in ((answer, reference), (reference, answer))
    ):
        return False
    unused = (letter for letter in "zwuqkjyxvpsrhgcba" if letter not in (answer + reference).lower())
    renamed = dict(zip(_paired_capitals(answer, reference), unused, strict=False))
    answer, reference = (
        _COMMAND_OR_LETTER.sub(lambda it: renamed.get(it[0], it[0]), one) for one in (answer, reference)
    )
    return same_formula(answer, reference, matching.tolerance, matching.decimals)


def same_text(answer: str, reference: str) -> bool:
    answer, reference = canonical(answer), canonical(reference)
    if _SYMBOL_OR_GENOTYPE.fullmatch(answer) and _SYMBOL_OR_GENOTYPE.fullmatch(reference):
        return answer == reference
    return answer == reference or (
        answer.casefold() == reference.casefold() and not _paired_capitals(answer, reference)
    )


def _number(amount: str) -> Fraction | None:
    return number(
        _WHOLE_FRACTION.sub(lambda found: f"{found[1]}{found[2] or ''} {found[3]}/{found[4]}", amount).strip()
    )


def _latex(amount: str) -> str | None:
    """As Math-Verify reads it, or None for what is no formula."""
    if (value := _number(amount)) is not None:
        return f"\\frac{{{value.numerator}}}{{{value.denominator}}}"
    bare = re.sub(rf"\\[A-Za-z]+|(?<![A-Za-z]){FUNCTION}(?![a-z])", "\\\\", amount)
    if not _HAS_MATHS.search(bare) or _NOT_MATHS.search(bare):
        return None
    latex = re.sub(rf"(?<![A-Za-z\\]){FUNCTION}(?![a-z])", r"\\\g<0>", amount)
    latex = re.sub(r"(?:√|\\sqrt(?=\()) ?(?:\(([^()]*)\)|([\d.]+|[a-z]))", r"\\sqrt{\1\2}", latex)
    latex = re.sub(r"^\{(.*)\}$", r"\\{\1\\}", latex)
    return re.sub("|".join(map(re.escape, _LATEX)), lambda symbol: _LATEX[symbol[0]], latex)


def is_value(text: str) -> bool:
    """Whether it is a number or a formula, with or without a unit."""
    return len(text) <= _LONGEST_VALUE and _latex(split_unit(_symbols(result(text)), nouns=True)[0]) is not None


def is_number(text: str) -> bool:
    return _number(_symbols(canonical(text))) is not None


def result(text: str) -> str:
    """The end of a calculation, as in `3 * 2 = 6`, or the value in `x = 4`. An equation stays whole."""
    first, *others = sides = [side.strip() for side in re.split(r"(?<![<>!])=|≈|\\approx", text)]
    is_calculation = len(others) > 1 or not re.search(r"(?<![\\A-Za-z])[A-Za-z](?![A-Za-z])(?! ?\d)", first)
    is_several = re.search(r"[,;或和<>≤≥]|\b(?:or|and)\b", re.sub(r"(?<=\d),(?=\d{3})", "", "=".join(sides[:-1])))
    is_prose = re.search(r"\b(?:is|are|was|not|if|so|we|have|Let|Given)\b|[\u4e00-\u9fff]", "=".join(sides[:-1]))
    is_named = _NAMED.fullmatch(first) or re.fullmatch(r"[A-Za-z]\([^()]{1,9}\)", first)
    return sides[-1] if others and not is_several and not is_prose and (is_calculation or is_named) else text


def _near(value: Fraction, target: Fraction, matching: Matching) -> bool:
    if matching.decimals is not None and value != target:
        step = Fraction(10) ** -matching.decimals
        value = math.floor(abs(value) / step + Fraction(1, 2)) * step * (-1 if value < 0 else 1)
    return abs(value - target) <= Fraction(str(matching.tolerance)) * abs(target)


def _same_amount(answer: str, reference: str, matching: Matching) -> bool | None:
    (given, unit), (wanted, wanted_unit) = split_unit(answer, nouns=True), split_unit(reference)
    if unit and wanted_unit and unit != wanted_unit:
        return False
    if notation(answer) == notation(reference):
        return True
    value, target = _number(given), _number(wanted)
    if value is not None and target is not None:
        # 60% is 60 where the question asks for a percentage, and 0.6 where it asks for a share.
        scale = Fraction(100) ** ((wanted_unit == "%" and not unit) - (unit == "%" and not wanted_unit))
        return _near(value, target, matching) or (scale != 1 and _near(value * scale, target, BY_VALUE))
    if notation(given) == notation(wanted):
        return True
    formulas = _latex(given), _latex(wanted)
    return _same_latex(formulas[0], formulas[1], matching) if formulas[0] and formulas[1] else False


def same_value(answer: str, reference: str, matching: Matching = BY_VALUE) -> bool | None:
    """None if two formulas could not be compared in time."""
    if max(len(answer), len(reference)) > _LONGEST_VALUE:
        return False
    answer, reference = _symbols(answer), _symbols(reference)
    exact, *rounded = answer.split("≈")
    if rounded and re.search(r"[\dπ]", result(exact)) and same_value(exact.strip(), reference, matching):
        return True  # "3/8 ≈ 0.38" states both
    if "=" not in reference:
        answer = result(answer)
    elif "=" not in answer and _NAMED.fullmatch(reference.partition("=")[0].strip()):
        reference = result(reference)
    return _same_amount(answer, reference, matching)


def same_answer(answer: str, reference: str, matching: Matching = BY_VALUE) -> bool | None:
    if (is_same := same_text(answer, reference)) or matching.exact:
        return is_same
    answer, reference = canonical(answer), canonical(reference)
    words = [_TIME_OF_DAY.sub(r"\1m", _ARTICLE.sub("", text.casefold())) for text in (answer, reference)]
    if len(words[0]) > 2 and words[0] == words[1] and answer.casefold() != reference.casefold():
        return True
    return answer == f"{reference}的" or same_value(answer, reference, matching)
