"""A row's right answers: as its cell writes them, and as the letters of its options."""

import itertools
import math
import re
import struct
from collections.abc import Callable, Sequence
from typing import Any

from seethink.benchmarks.table import LETTERS
from seethink.benchmarks.table.options import OWN_LETTER, marked_options
from seethink.core.errors import UserError
from seethink.files.printed import as_list, as_record
from seethink.files.unicode_forms import normalised

# For each right option, its positions: more than one where its text stands among the options twice.
Positions = list[list[int]]
Parser = Callable[[Sequence[str], Sequence[str]], Positions | None]

_BETWEEN_LETTERS = re.compile(r"OPTION|\bAND\b|[\s,;、|/().&]")
# How a worked solution marks its result: as in GSM8K, in MATH, and in data for training by rewards.
_RESULT = re.compile(
    r"\s#### *(\S.*)\Z|\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})++)\}|<answer>\s*+([^<]++)</answer>"
)
_MOST_ALTERNATIVES = 64
_LONGEST_LETTERS = 200


def read_answers(cell: Any, beside_options: bool = False) -> list[str]:
    """Return the answers in a cell as they are written, repeats included. SQuAD and VQA keep theirs in records."""
    if isinstance(cell, str) and "'" not in cell and '"' not in cell:  # [0, 1] is likelier an interval than a list
        return [cell.strip()] if cell.strip() else []
    held = as_record(cell)
    if isinstance(held, dict) and isinstance(held.get("text"), list):
        cell = held["text"]
    elif beside_options and (marked := marked_options(held)) is not None:
        cell = marked
    elif isinstance(held, list) and held and all(isinstance(entry, dict) for entry in held):
        key = "text" if "answer_start" in held[0] else "answer"
        cell = [entry[key] for entry in held] if all(key in entry for entry in held) else cell
    listed = as_list(cell)
    answers = [cell] if listed is None else listed
    if strays := [answer for answer in answers if not isinstance(answer, str)]:
        raise UserError(f"the answer is a {type(strays[0]).__name__.lower()}. Give it as text, or as a list of texts.")
    return [text for answer in answers if (text := answer.strip())]


def marked_result(solution: str) -> str | None:
    """Return the one result that a worked solution marks."""
    return "".join(found[0]).strip() if len(found := _RESULT.findall(solution)) == 1 else None


def without_noise(answer: str) -> str | None:
    """Return 0.3 for the 0.30000000000000004 of a sum or the 0.300000011920929 of a float32, and otherwise None."""
    whole, _, places = answer.removeprefix("-").partition(".")
    if not (len(places) > 7 and len(whole) < 10 and (whole + places).isdecimal()):
        return None
    short = float(f"{float(answer):.6g}")
    stored = (short, *struct.unpack("f", struct.pack("f", short)))
    is_noise = short != float(answer) and any(math.isclose(number, float(answer), rel_tol=1e-14) for number in stored)
    return f"{short:g}" if is_noise else None


def _by_letter(answers: Sequence[str], options: Sequence[str]) -> Positions | None:
    if len(answers) == 1 == len(answers[0]) and 0 <= (at := LETTERS.find(answers[0])) < len(options) and options[at]:
        return [[at]]
    if sum(map(len, answers)) > _LONGEST_LETTERS and not OWN_LETTER.match(answers[0]):
        return None
    known = {letter: index for index, letter in enumerate(LETTERS[: len(options)]) if options[index]}
    written = [normalised("NFKC", answer) for answer in answers]
    if len(written) == 1 and (found := OWN_LETTER.fullmatch(written[0])) and found[1] in known:  # `B. dog`
        option = normalised("NFKC", options[known[found[1]]])
        if option.casefold() in (found[2].strip().casefold(), written[0].casefold()):
            return [[known[found[1]]]]
    text = _BETWEEN_LETTERS.sub("", "".join(written).upper())
    is_letters = set(text) <= known.keys() and len(set(text)) == len(text)
    return [[known[letter]] for letter in text] if text and is_letters else None


def _by_text(answers: Sequence[str], options: Sequence[str]) -> Positions | None:
    found = []
    for answer in answers:
        answer = answer if answer in options else answer.removesuffix(".0")  # pandas writes 2.0 beside a gap
        if not (places := [index for index, option in enumerate(options) if option == answer]):
            words = answer.casefold().split()
            places = [index for index, option in enumerate(options) if option.casefold().split() == words]
        if len({options[index] for index in places}) != 1:  # `aa` could be `AA` or `Aa`
            return None
        found.append(places)
    return found


def _by_index(first: int) -> Parser:
    def parse(answers: Sequence[str], options: Sequence[str]) -> Positions | None:
        known = {str(first + index): index for index, option in enumerate(options) if option}
        numbers = [number.strip("[] ").removesuffix(".0") for number in ",".join(answers).replace(";", ",").split(",")]
        # [0, 1, 0] and [1, 0] mark the right option, and do not count it.
        are_marks = len(set(numbers)) < len(numbers) or (numbers == ["1", "0"] and len(options) == 2)
        return [[known[number]] for number in numbers] if set(numbers) <= known.keys() and not are_marks else None

    return parse


NOTATIONS: dict[str, Parser] = {"letter": _by_letter, "text": _by_text, "index0": _by_index(0), "index1": _by_index(1)}
NOTATION_WORDS = {"letter": "letter", "text": "text", "index0": "number from 0", "index1": "number from 1"}


def right_letters(answers: Sequence[str], options: Sequence[str], notation: str) -> list[str]:
    """Return the answer as letters, and then the answers that two options with one text make equally right."""
    if not (positions := NOTATIONS[notation](answers, options)):
        raise UserError(
            f"the answer '{', '.join(answers)}' is not the {NOTATION_WORDS[notation]} of one of its "
            f"{sum(map(bool, options))} options. Fix it, or set dataset.answer_is: {', '.join(NOTATIONS)}."
        )
    if len(positions) == len(positions[0]) == 1:
        return [LETTERS[positions[0][0]]]
    choices = itertools.islice(itertools.product(*positions), _MOST_ALTERNATIVES)
    return list(dict.fromkeys("".join(LETTERS[index] for index in sorted(set(choice))) for choice in choices))
