"""A table's answers as option letters. The notation is settled for the whole table, never row by row."""

import itertools
import re
from collections.abc import Callable, Sequence

from seethink.benchmarks.table import LETTERS
from seethink.core.errors import UserError
from seethink.core.guesses import settle
from seethink.files.unicode_forms import normalised

# For each right option, its positions: more than one where its text stands among the options twice.
Positions = list[list[int]]
Parser = Callable[[Sequence[str], Sequence[str]], Positions | None]

_LETTER_AND_TEXT = re.compile(r"\(?([A-M])[.):、]\s*(.+)", re.S)
_MOST_ALTERNATIVES = 64


def _whole(number: str) -> str:
    """pandas writes 2 as 2.0 in a column that has a gap."""
    return number.removesuffix(".0")


def _words(text: str) -> list[str]:
    return text.casefold().split()


def _by_letter(answers: Sequence[str], options: Sequence[str]) -> Positions | None:
    known = {letter: index for index, letter in enumerate(LETTERS[: len(options)]) if options[index]}
    written = [normalised("NFKC", answer) for answer in answers]
    if len(written) == 1 and (found := _LETTER_AND_TEXT.fullmatch(written[0])) and found[1] in known:
        option = normalised("NFKC", options[known[found[1]]])
        if option.casefold() in (found[2].casefold(), written[0].casefold()):
            return [[known[found[1]]]]
    text = re.sub(r"OPTION|\bAND\b|[\s,;、|/().&]", "", "".join(written).upper())
    is_letters = set(text) <= known.keys() and len(set(text)) == len(text)
    return [[known[letter]] for letter in text] if text and is_letters else None


def _by_text(answers: Sequence[str], options: Sequence[str]) -> Positions | None:
    found = []
    for answer in answers:
        answer = answer if answer in options else _whole(answer)
        twins = [index for index, option in enumerate(options) if option == answer]
        in_any_case = [index for index, option in enumerate(options) if _words(option) == _words(answer)]
        if not twins and len({options[index] for index in in_any_case}) != 1:  # `AA` is not `Aa`
            return None
        found.append(twins or in_any_case)
    return found


def _by_index(first: int) -> Parser:
    def parse(answers: Sequence[str], options: Sequence[str]) -> Positions | None:
        known = {str(first + index): index for index, option in enumerate(options) if option}
        numbers = [_whole(number.strip("[] ")) for answer in answers for number in re.split("[,;]", answer)]
        fits = set(numbers) <= known.keys() and len(set(numbers)) == len(numbers)  # [0, 1, 0] marks, and does not count
        fits = fits and not (numbers == ["1", "0"] and len(options) == 2)  # and so does this
        return [[known[number]] for number in numbers] if fits else None

    return parse


_PARSERS: dict[str, Parser] = {"letter": _by_letter, "text": _by_text, "index0": _by_index(0), "index1": _by_index(1)}
_WORDS = {"letter": "letter", "text": "text", "index0": "number from 0", "index1": "number from 1"}


def answer_notation(rows: Sequence[tuple[Sequence[str], Sequence[str]]], where: str, skips_bad_rows: bool) -> str:
    """The notation that fits the most rows, each given as its answers and options."""
    parsed = {name: [parse(answers, options) for answers, options in rows] for name, parse in _PARSERS.items()}
    misfits = {name: results.count(None) for name, results in parsed.items()}
    best = min(misfits, key=misfits.__getitem__)
    # Once misfits may be left out, a row that rules out a rival could itself be a bad one.
    tolerated = max(misfits[best], len(rows) // 2) if skips_bad_rows and misfits[best] else misfits[best]
    rivals = [
        name
        for name, results in parsed.items()
        if misfits[name] <= tolerated
        and any(own and other and own != other for own, other in zip(results, parsed[best], strict=True))
    ]
    if rows:
        settle("answer notation", [best, *rivals], key="dataset.answer_is", where=where)
    return best


def right_letters(answers: Sequence[str], options: Sequence[str], notation: str, where: str) -> list[str]:
    """The answer as letters, and then the answers that twin options make equally right."""
    if not (positions := _PARSERS[notation](answers, options)):
        raise UserError(
            f"{where}: the answer '{', '.join(answers)}' is not the {_WORDS[notation]} of one of its "
            f"{sum(map(bool, options))} options. Fix it, or set dataset.answer_is: {', '.join(_PARSERS)}."
        )
    choices = itertools.islice(itertools.product(*positions), _MOST_ALTERNATIVES)
    return list(dict.fromkeys("".join(LETTERS[index] for index in sorted(set(choice))) for choice in choices))


def fitting_notation(answers: Sequence[str], options: Sequence[str], notations: Sequence[str]) -> str | None:
    return next((name for name in notations if _PARSERS[name](answers, options)), None)
