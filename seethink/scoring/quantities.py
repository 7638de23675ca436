"""Plain numbers as people write them, and the units that follow numbers and formulas."""

import re
from fractions import Fraction

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_CHINESE_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九十")} | {"两": 2}
NUMBER_WORD = (
    rf"(?i:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')})\b"
)
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8}
_SCALE = "|".join(_SCALES)

# Leading zeros mark a code, such as a bit string, and not a quantity.
_DECIMAL = r"(?:(?:[1-9]\d{0,2}(?:(?:,\d{3}){1,9}|(?: \d{3}){1,9})|0|[1-9]\d{0,59})(?:\.\d{1,30})?|\.\d{1,30})"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?[€£¥]?(?:(?P<whole>[1-9]\d{{0,9}}) (?=\d{{1,9}}/))?(?P<digits>{_DECIMAL})"
    rf"(?: ?/ ?(?P<divisor>[1-9]\d{{0,29}})|(?:[eE]| ?[×x*·] ?10\^[{{(]?)(?P<power>[-+]?\d{{1,3}})[}})]?)?"
    rf" ?(?P<scale>{_SCALE})?",
    re.ASCII,
)

DECIMAL_COMMA = r"-?(?:\d+,\d\d?|0,\d+)"  # no thousands look like this

# Each unit's spellings. The first is the one that is compared.
_UNITS = [
    names.split()
    for names in (
        *("% percent", "° degree deg 度", "°C ℃", "°F", "rad radian", "dollar USD 美元", "yuan 元", "euro", "cent"),
        *("m meter metre 米", "cm centimeter centimetre 厘米", "mm millimeter millimetre 毫米", "nm", "μm", "dm 分米"),
        *("km kilometer kilometre 千米 公里", "inch inches in", "ft foot feet", "yd yard", "mi mile", "unit"),
        *("g gram 克", "kg kilogram 千克", "mg milligram", "lb pound", "oz ounce", "ton tonne 吨", "mol mole"),
        *("L liter litre 升", "mL ml milliliter millilitre 毫升", "s sec second 秒", "ms", "min minute 分钟"),
        *("h hr hour 小时", "day 天", "week", "month", "year 年 岁", "mph", "N newton", "kN", "J joule", "kJ", "eV"),
        *("W watt", "kW", "V volt", "mV", "A amp ampere", "mA", "Ω ohm", "Pa", "kPa", "MPa", "atm", "Hz", "kHz", "K"),
    )
]
_UNIT_NAMES = {name + plural: names[0] for names in _UNITS for name in names for plural in ("", "s")[: len(name)]}
_UNIT_NAMES |= {names[0]: names[0] for names in _UNITS}
_ONE_UNIT = "|".join(map(re.escape, sorted(_UNIT_NAMES, key=len, reverse=True)))
_POWERS = {"square ": "^2", "sq ": "^2", "平方": "^2", "cubic ": "^3", "立方": "^3"}
_POWER = r"(?: ?\^\{?-?[123]\}?)?"
UNIT = rf"(?:{'|'.join(_POWERS)})?(?:{_ONE_UNIT}){_POWER}(?: ?(?:/|per )(?:{_ONE_UNIT}){_POWER})?(?![A-Za-z])"
# An attached single letter is more often a variable than a unit.
_WITH_UNIT = re.compile(rf"(.*?(?:[\d}})π]|\b{NUMBER_WORD}|{_SCALE}))(?: |(?![A-Za-z](?:$|\^)))({UNIT})")
# What is counted, as in "3 red cubes". Words that would change the number are not among it.
_NOT_A_NOUN = (
    rf"(?:or|and|to|not|plus|minus|times|over|by|than|more|less|fewer|squared|cubed|pi|root|sqrt|[ap]m|{_SCALE}|dozen"
    rf"|factorial|hal(?:f|ves)|thirds?|quarters?|[a-z]{{3,8}}(?<!mon)(?<!leng)ths?|{NUMBER_WORD})\b"
)
_MEASURE_WORD = "[个只次种倍人条张本块名位件辆棵根层步组对]"
_NUMERALS = "".join(_CHINESE_DIGITS)
COUNTING_NUMERAL = rf"(?<![{_NUMERALS}百千第每这那同另哪])[{_NUMERALS}](?={_MEASURE_WORD})"
_WITH_NOUN = re.compile(
    rf"(.*?(?:[\d}}]|\b{NUMBER_WORD}|{_SCALE}))((?: (?!{_NOT_A_NOUN})[a-z]{{3,20}}){{1,3}})"
    rf"|([\d.]+|[一二两三四五六七八九十]) ?({_MEASURE_WORD}[\u4e00-\u9fff]{{0,4}})"
)


def number(text: str) -> Fraction | None:
    """The exact value of `70,000`, `1 1/2`, `2.5e3`, `3 million` or `twenty-one`."""
    if text in _CHINESE_DIGITS:
        return Fraction(_CHINESE_DIGITS[text])
    if re.fullmatch(NUMBER_WORD, text):
        return Fraction(sum(_WORDS.get(word, 0) for word in re.split("[- ]", text.lower())))
    if not (found := _NUMBER.fullmatch(text)):
        return None
    value = int(found["whole"] or 0) + Fraction(re.sub("[, ]", "", found["digits"])) / int(found["divisor"] or 1)
    power = int(found["power"] or 0) + _SCALES.get(found["scale"], 0)
    return (-value if found["sign"] == "-" else value) * Fraction(10) ** power


def asked_scale(question: str) -> str | None:
    """The `million` of "What was the revenue, in millions of dollars?"."""
    found = re.search(rf"\bin ({_SCALE})s?\b|(?:多少|几)([万亿])", question)
    return found and (found[1] or found[2])


def split_unit(text: str, *, nouns: bool = False) -> tuple[str, str]:
    """The amount and its unit in one spelling, or "" for none. With `nouns`, what is counted is a unit too."""
    if found := _WITH_UNIT.fullmatch(text):
        prefix = next((word for word in _POWERS if found[2].startswith(word)), "")
        unit = re.sub(_ONE_UNIT, lambda name: _UNIT_NAMES[name[0]], found[2].removeprefix(prefix).replace("per ", "/"))
        return found[1], re.sub("[ {}]", "", unit) + _POWERS.get(prefix, "")
    if nouns and (found := _WITH_NOUN.fullmatch(text)):
        noun = (found[2] or found[4]).split()[0]
        return found[1] or found[3], _UNIT_NAMES.get(noun, noun)
    return text, ""
