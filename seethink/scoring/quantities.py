"""Plain numbers as people write them, and the units that follow numbers and formulas."""

import functools
import re
from fractions import Fraction

_NUMBER_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_ENGLISH = _NUMBER_NAMES.split()
_VALUES = dict(zip(_ENGLISH, [*range(20), *range(20, 100, 10)], strict=True))
_VALUES |= {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8}
_POWERS_OF_TEN = _SCALES | {"十": 1, "百": 2, "千": 3}
SCALE = "|".join(_SCALES)
_BELOW_100 = rf"(?:(?:{'|'.join(_ENGLISH[20:])})(?:[- ](?:{'|'.join(_ENGLISH[1:10])}))?|{'|'.join(_ENGLISH[:20])})\b"
NUMBER_WORDS = rf"(?i:{_BELOW_100}(?: (?:{SCALE})\b(?:(?: and)? {_BELOW_100})?){{0,6}})"
NUMERALS = (
    "(?:[零一二两三四五六七八九十](?:[十百千万亿]{1,2}零?[一二两三四五六七八九]?|(?<=十)[一二三四五六七八九]){0,8})"
)

# Leading zeros mark a code, such as a bit string, and not a quantity.
_DECIMAL = r"(?:(?:[1-9]\d{0,2}(?:(?:,\d{3}){1,9}|(?: \d{3}){1,9})|0|[1-9]\d{0,59})(?:\.\d{1,30})?|\.\d{1,30})"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?[€£¥]?(?:(?P<whole>[1-9]\d{{0,9}}) (?=\d{{1,9}}/))?(?P<digits>{_DECIMAL})"
    rf"(?: ?/ ?(?P<divisor>[1-9]\d{{0,29}})|(?:[eE]| ?[×x*·] ?10\^[{{(]?)(?P<power>[-+]?\d{{1,3}})[}})]?)?"
    rf" ?(?P<scale>{SCALE})?|(?P<words>{NUMBER_WORDS}|{NUMERALS})",
    re.ASCII,
)

# The units of each kind of quantity, each with its spellings. The first spelling is the one that is compared.
_KINDS = (
    "m meter metre 米, cm centimeter centimetre 厘米, mm millimeter millimetre 毫米, nm, μm, dm 分米, "
    "km kilometer kilometre 千米 公里, inch inches in, ft foot feet, yd yard, mi mile",
    "g gram 克, kg kilogram 千克, mg milligram, lb pound, oz ounce, ton tonne 吨",
    "s sec second 秒, ms, min minute 分钟, h hr hour 小时, day 天, week, month, year 年 岁",
    *("L liter litre 升, mL ml milliliter millilitre 毫升", "° degree deg 度, rad radian", "°C ℃, °F, K"),
    *("dollar USD 美元, yuan 元, euro, cent", "N newton, kN", "J joule, kJ, MJ, mJ, eV", "W watt, kW, MW, mW"),
    *("V volt, kV, MV, mV", "A amp ampere, mA", "Pa, kPa, MPa, atm", "Hz, kHz, MHz"),
    *("% percent", "unit", "mol mole", "mph", "Ω ohm"),
)
_UNITS = [(kind, unit.split()) for kind in _KINDS for unit in kind.split(", ")]
_UNIT_NAMES = {name + plural: names[0] for _, names in _UNITS for name in names for plural in ("", "s")[: len(name)]}
_UNIT_NAMES |= {names[0]: names[0] for _, names in _UNITS}
_KIND_OF = {names[0]: kind for kind, names in _UNITS}
_ONE_UNIT = re.compile("|".join(map(re.escape, sorted(_UNIT_NAMES, key=len, reverse=True))))
_POWERS = {"square ": "^2", "sq ": "^2", "平方": "^2", "cubic ": "^3", "立方": "^3"}
_POWERED = rf"(?:{_ONE_UNIT.pattern})(?: ?\^\{{?-?[123]\}}?)?"
UNIT = rf"(?:{'|'.join(_POWERS)})?{_POWERED}(?: ?(?:/|per ){_POWERED})?(?![A-Za-z])"
# What is counted, as in "3 red cubes", is a unit too. Words that would change the number are not.
_NOT_A_NOUN = (
    rf"(?:or|and|to|not|out|past|plus|minus|times|over|by|than|more|less|fewer|squared|cubed|pi|root|sqrt|[ap]m"
    rf"|{SCALE}|dozen|factorial|hal(?:f|ves)|thirds?|quarters?|[a-z]{{3,8}}(?<!mon)(?<!leng)ths?|{NUMBER_WORDS})\b"
)
MEASURE_WORD = "[个只次种倍人条张本块名位件辆棵根层步组对]"
# An attached single letter is more often a variable than a unit.
_WITH_UNIT = re.compile(
    rf"(?P<amount>.*?(?:[\d}})π]|\b{NUMBER_WORDS}|^{NUMERALS}|{SCALE}))(?:(?: |(?![A-Za-z](?:$|\^)))(?P<unit>{UNIT})"
    rf"|(?<![)π])(?P<noun>(?: (?!{_NOT_A_NOUN})[a-z]{{3,20}}){{1,3}}| ?{MEASURE_WORD}[\u4e00-\u9fff]{{0,4}}))"
)
_ASKED_IN = re.compile(rf"(?:\b(?:in|[Hh]ow many) |\([Uu]nit: ?|多少|几)(?:(?P<scale>{SCALE})|(?P<unit>{UNIT}))")


def _spelt_out(text: str) -> Fraction:
    """Return the value of number words, in English or Chinese."""
    total = group = digits = 0
    for word in text.lower().replace("-", " ").replace(" and ", " ").split() if text.isascii() else text:
        power = _POWERS_OF_TEN.get(word, 0)
        if not power:
            digits += _VALUES[word]
        elif word in ("hundred", *"十百千"):
            group, digits = group + (digits or 1) * 10**power, 0
        else:
            total, group, digits = total + (group + digits) * 10**power, 0, 0
    return Fraction(total + group + digits)


@functools.lru_cache(maxsize=1024)
def number(text: str) -> Fraction | None:
    """Return the exact value of `70,000`, `1 1/2`, `2.5e3`, `3 million`, `two hundred` or `十二`."""
    if not (found := _NUMBER.fullmatch(text)):
        return None
    if found["words"]:
        return _spelt_out(text)
    digits = Fraction(found["digits"].replace(",", "").replace(" ", ""))
    value = int(found["whole"] or 0) + digits / int(found["divisor"] or 1)
    power = int(found["power"] or 0) + _SCALES.get(found["scale"], 0)
    return (-value if found["sign"] == "-" else value) * Fraction(10) ** power


def _unit_name(written: str) -> str:
    prefix = next((word for word in _POWERS if written.startswith(word)), "")
    unit = _ONE_UNIT.sub(lambda name: _UNIT_NAMES[name[0]], written.removeprefix(prefix).replace("per ", "/"))
    return unit.translate(dict.fromkeys(map(ord, " {}"))) + _POWERS.get(prefix, "")


def split_unit(text: str, *, nouns: bool = False) -> tuple[str, str]:
    """Return the amount, and its unit in one spelling or "". With `nouns`, what is counted is a unit too."""
    found = _WITH_UNIT.fullmatch(text)
    if found and found["unit"]:
        return found["amount"], _unit_name(found["unit"])
    if found and nouns:
        noun = found["noun"].split()[0]
        return found["amount"], _UNIT_NAMES.get(noun, noun)
    return text, ""


def asked_scale(question: str) -> str | None:
    """Return the `million` of "What was the revenue, in millions of dollars?"."""
    return next((found["scale"] for found in _ASKED_IN.finditer(question) if found["scale"]), None)


def is_same_kind(unit: str, other: str) -> bool:
    """Return whether two units differ but measure the same kind of quantity."""
    return unit != other and unit in _KIND_OF and _KIND_OF[unit] == _KIND_OF.get(other)


def is_other_unit(unit: str, question: str) -> bool:
    """Return whether the question asks for another unit of the same kind, as for cm where the answer is in mm."""
    asked = {_unit_name(found["unit"]).partition("^")[0] for found in _ASKED_IN.finditer(question) if found["unit"]}
    unit = unit.partition("^")[0]
    return unit not in asked and any(is_same_kind(unit, other) for other in asked)
