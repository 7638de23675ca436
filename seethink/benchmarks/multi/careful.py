"""MULTI's points scheme applied to the answer that a reply means, however it is formatted."""

import re

from seethink.benchmarks.multi.points import Kind, Mark, multiple_choice_points, total_points
from seethink.benchmarks.multi.rouge import rouge_l
from seethink.scoring.blanks import read_blanks
from seethink.scoring.choices import read_choice
from seethink.scoring.equality import notation, same_value
from seethink.scoring.excerpts import Excerpt, Reading
from seethink.scoring.markup import half_width, without_markup
from seethink.scoring.open_answers import read_open_answer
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
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")


def mark(prediction: str, label: str, kind: Kind, position: Position) -> Mark:
    """Score the answer that a reply means, out of the official total.

    `position` only settles a tie between an unannounced answer at the start and another at the end.
    """
    text = final_text(prediction)
    reading, score = _reading_and_score(text, label.strip(), kind, position)
    refused = not reading.answer and declines(text.text)
    return Mark(reading.answer or None, float(score), total_points(label, kind), refused, reading.span)


def _reading_and_score(text: Excerpt, label: str, kind: Kind, position: Position) -> tuple[Reading, float]:
    if kind in ("SA", "MA"):
        chosen = read_choice(text, position, several=kind == "MA")
        if not chosen or not chosen.answer:
            return Reading(""), 0
        right = "".join(re.findall("[A-Za-z]", half_width(label))).upper()
        return chosen, multiple_choice_points(chosen.answer, right) if kind == "MA" else set(chosen.answer) == set(
            right
        )
    if kind == "FB":
        blanks = [line for line in label.split("\n") if line.strip()]
        answers = read_blanks(text.text, len(blanks) or 1, position, split_at_semicolons=not re.search("[;；]", label))
        pairs = zip(answers, blanks, strict=False)
        return Reading("\n".join(answers).rstrip()), sum(_fills(answer, blank) for answer, blank in pairs)
    prose = read_open_answer(text.text) or ""
    return Reading(prose), rouge_l(prose, label) if prose and kind == "OP" else 0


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
    """The answer as written, then with each layer of decoration off: any layer may be part of the answer."""
    spellings = [answer]
    for layer in (_NUMBERING, _FINAL_STOP, _WRAPPED, _ASIDE):
        # A layer's groups hold what it encloses.
        spellings.append(layer.sub(lambda found: "".join(found.groups("")), spellings[-1], count=1).strip())
    return list(dict.fromkeys(spellings))


def _alternatives(text: str) -> set[str]:
    text = re.sub(r"\((或[^()]*)\)$", r"\1", text.strip())
    return {part.strip() for part in re.split("或者?", text)} - {""} or {text} - {""}


def _all_found(answers: set[str], among: set[str]) -> bool:
    def is_found(answer: str) -> bool:
        spellings = {notation(answer), notation(_uncapitalised(answer))}
        return any(notation(other) in spellings or same_value(answer, other) for other in among)

    return max(len(answers), len(among)) <= _MOST_ALTERNATIVES and all(map(is_found, answers))


def _uncapitalised(answer: str) -> str:
    """A word without its sentence capital. Case matters in symbols (Co) and genotypes (Aabb)."""
    is_word = re.fullmatch("[A-Z][a-z]{2,}", answer) and not _GENOTYPE.fullmatch(answer.lower())
    return answer.lower() if is_word else answer


def _are_solutions(parts: set[str]) -> bool:
    """Whether 或 joins the cases of one answer (x=1或x=-1) and not interchangeable answers."""
    conditions = [found for part in parts if (found := _CONDITION.fullmatch(notation(part)))]
    if len(conditions) < len(parts) or len({found[1] for found in conditions}) != 1:
        return False
    values = {number(found[2]) for found in conditions}
    return len(values) > 1 and None not in values
