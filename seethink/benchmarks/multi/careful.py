"""MULTI's points scheme applied to the answer that a reply means, however it is formatted."""

import re

from seethink.benchmarks.multi.points import Kind, Mark, multiple_choice_points, total_points
from seethink.benchmarks.multi.rouge import rouge_l
from seethink.scoring.blanks import read_blanks, read_open_answer
from seethink.scoring.choices import Choice, read_choice
from seethink.scoring.equality import notation, same_value
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.markup import half_width, without_markup
from seethink.scoring.quantities import number
from seethink.scoring.refusals import declines
from seethink.scoring.replies import Position, final_text

_NUMBERING = re.compile(
    r"^(?:[-•*] (?![\d.])|• ?)?(?:(?:\(\d{1,2}\)|[①-⑩])(?![^①-⑩]*[①-⑩]| ?[、,和]? ?\(\d\))"
    r"|\d{1,2}(?:\)|\. |[.、](?!\d))"
    r"|第[一二三四五六七八九十\d]{1,2}个?空格?(?:应?填|是|为)?|空\d:|结果[是为]|应填"
    r"|(?i:blank) ?\d|\[MASK\] ?(?:\d(?=:)|=)?)? ?:?"
)
_FINAL_STOP = re.compile(r"(?:[。.,、;]|(?<![0-9n)])!)$")  # 5! is a factorial
_WRAPPED = re.compile(r"^(?:\{(.+)\}|[\"“‘'「《【](.+)[\"”’'」》】]|[(\[]([^,]+)[)\]]|[*_]{1,2}([^*_]+)[*_]{1,2})$")
_ASIDE = re.compile(r"\((?![^()]*或)(?=[^()]*[\u4e00-\u9fff]|[a-z]+ [a-z])[^()]*+\)$")
_CONDITION = re.compile(r"([A-Za-z])[=<>≤≥](.+)")
_MOST_ALTERNATIVES = 30


def mark(prediction: str, label: str, kind: Kind, position: Position) -> Mark:
    """Score the answer that a reply means, out of the official total.

    `position` only settles a tie between an unannounced answer at the start and another at the end.
    """
    text = final_text(prediction)
    reading, score = _reading_and_score(text, label.strip(), kind, position)
    refused = not reading.answer and declines(text.text)
    return Mark(
        reading.answer or None, float(score), total_points(label, kind), refused, reading.span, reading.extractor
    )


def _reading_and_score(text: Excerpt, label: str, kind: Kind, position: Position) -> tuple[Reading, float]:
    if kind in ("SA", "MA"):
        chosen = read_choice(text, Choice(several=kind == "MA"), position)
        if not chosen or not chosen.answer:
            return Reading(""), 0
        right = "".join(letter for letter in half_width(label).upper() if "A" <= letter <= "Z")
        is_right = set(chosen.answer) == set(right)
        return chosen, multiple_choice_points(chosen.answer, right) if kind == "MA" else is_right
    if kind == "FB":
        blanks = [line for line in label.split("\n") if line.strip()]
        answers, name = read_blanks(text, len(blanks) or 1, split_at_semicolons=";" not in half_width(label))
        pairs = zip(answers, blanks, strict=False)
        return Reading("\n".join(answers).rstrip(), extractor=name), sum(_fills(*pair) for pair in pairs)
    prose = read_open_answer(text.text)
    return Reading(prose, extractor="whole_reply"), rouge_l(prose, label) if prose and kind == "OP" else 0


def _fills(answer: str, blank: str) -> bool:
    accepted = _alternatives(without_markup(blank).strip().removesuffix("."))
    all_needed = _are_solutions(accepted)
    for spelling in _spellings(answer):
        given = _alternatives(spelling)
        # Offering several answers is right only if each of them is.
        if given and _all_found(given, accepted) and (not all_needed or _all_found(accepted, given)):
            return True
    return False


def _spellings(answer: str) -> list[str]:
    """Return the answer as written, and then with each layer of decoration off, since any may be part of it."""
    spellings = [answer]
    for layer in (_NUMBERING, _FINAL_STOP, _WRAPPED, _ASIDE):
        # A layer's groups hold what it encloses.
        spellings.append(layer.sub(lambda found: "".join(found.groups("")), spellings[-1], count=1).strip())
    return list(dict.fromkeys(spellings))


def _alternatives(text: str) -> set[str]:
    text = text.strip().replace("或者", "或")
    head, opening, aside = text.rpartition("(或")
    text = f"{head}或{aside[:-1]}" if opening and aside.endswith(")") and aside.count(")") == 1 else text
    return {part.strip() for part in text.split("或")} - {""} or {text} - {""}


def _all_found(answers: set[str], among: set[str]) -> bool:
    def is_found(answer: str) -> bool:
        spellings = {notation(answer), notation(_uncapitalised(answer))}
        return any(notation(other) in spellings or same_value(answer, other) for other in among)

    return max(len(answers), len(among)) <= _MOST_ALTERNATIVES and all(map(is_found, answers))


def _uncapitalised(answer: str) -> str:
    """Return a word without its capital. Symbols (Co) and genotypes (Aabb) keep theirs, since it has a meaning."""
    is_genotype = answer.lower()[::2] == answer.lower()[1::2]
    is_word = len(answer) > 2 and answer.isascii() and answer.isalpha() and answer.istitle() and not is_genotype
    return answer.lower() if is_word else answer


def _are_solutions(parts: set[str]) -> bool:
    """Return whether 或 joins the cases of one answer (x=1或x=-1) and not interchangeable answers."""
    conditions = [found for part in parts if (found := _CONDITION.fullmatch(notation(part)))]
    if len(conditions) < len(parts) or len({found[1] for found in conditions}) != 1:
        return False
    values = {number(found[2]) for found in conditions}
    return len(values) > 1 and None not in values
