"""The metrics that `dataset.metric` can name. Each gives a score from 0 to 1 for one answer and its references.

A metric whose first parameter is called `reply` gets the whole reply, without its thinking, in place of the answer that
the extractors found. The same holds for a user's own function.
"""

import functools
import importlib
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from seethink.core.errors import UserError, one_line
from seethink.scoring.equality import same_answer
from seethink.scoring.markup import half_width

Metric = Callable[[str, Sequence[str]], float]
DEFAULT_METRIC = "equal"


def equal(answer: str, references: Sequence[str]) -> float:
    """Give 1 if the answer equals a reference as text, as a number or as a formula. This is the default.

    In a run, a short reply also earns the point if it plainly gives the reference in a sentence.
    """
    return float(any(same_answer(answer, reference) for reference in references))


def anls(answer: str, references: Sequence[str]) -> float:
    """Give the normalised Levenshtein similarity to the nearest reference, or 0 if it is below 0.5 (DocVQA).

    Case and repeated spaces are ignored.
    """
    best = 0.0
    for reference in references:
        given, wanted = (" ".join(text.lower().split()) for text in (answer, reference))
        length = max(len(answer.upper()), len(reference.upper()), 1)  # as written, which is how the benchmark counts
        best = max(best, 1 - Levenshtein.distance(given, wanted) / length)
    return best if best >= 0.5 else 0.0


def _as_float(text: str) -> float | None:
    try:
        return float(text.rstrip("%")) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return None


def relaxed(answer: str, references: Sequence[str]) -> float:
    """Give 1 for a number within 5% of the reference, or for the same text in any case (ChartQA).

    A closing % divides by 100, so `62%` is not `62`. A year is a number too, so 2016 passes for 2019.
    """

    def is_right(reference: str) -> bool:
        given, wanted = _as_float(answer), _as_float(reference)
        if given is not None and wanted:
            return abs(given - wanted) / abs(wanted) <= 0.05
        return answer.lower() == reference.lower()

    return float(any(map(is_right, references)))


_STOP = re.compile(r"\.(?!\d)")
_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CONTRACTED = {
    "n't": "ai are ca could did does do had has have is might must need ought sha should was were wo would",
    "'ve": "could might must not should they we what where who would you",
    "'d": "he how it someone something there they where who you",
    "'ll": "how it somebody someone something they what who why you",
    "'re": "there they what why you",
}
_CONTRACTIONS = [stem + ending for ending, stems in _CONTRACTED.items() for stem in stems.split()]
_RESPELT = {word.replace("'", ""): word for word in (*_CONTRACTIONS, "o'clock", "ma'am", "y'all", "'twas")}
_RESPELT |= {word: str(value) for value, word in enumerate(_NUMERALS)} | {"none": "0"}


def _vqa_spelling(text: str) -> str:
    """Return an answer as the VQA challenge's evaluation normalises it."""
    text = text.lower().replace(",", "").replace("?", "").replace("'s", " 's").replace("\n", " ").replace("\t", " ")
    text = text.strip()
    marks = {ord(mark): "" if f"{mark} " in text or f" {mark}" in text else " " for mark in ';/[]"{}()=+\\_-><@`!'}
    said = _STOP.sub("", text.translate(marks)).split()
    return " ".join(_RESPELT.get(word, word) for word in said if word not in ("a", "an", "the"))


def vqa(answer: str, references: Sequence[str]) -> float:
    """Give a third of a point for each annotator who gave the answer, up to 1 (VQAv2, TextVQA).

    It is the mean over leaving out each annotator in turn, so the references must list all ten, with their repeats.
    """
    given = _vqa_spelling(answer)
    agrees = [_vqa_spelling(reference) == given for reference in references]
    return sum(min(1, (sum(agrees) - left_out) / 3) for left_out in agrees) / len(agrees)


def contains(reply: str, references: Sequence[str]) -> float:
    """Give 1 if a reference stands anywhere in the reply, in any case (OCRBench)."""
    text, *wanted = (half_width(one).lower().strip().replace("\n", " ") for one in (reply, *references))
    return float(any(reference in text for reference in wanted))


def contains_formula(reply: str, references: Sequence[str]) -> float:
    """Give 1 if a reference stands anywhere in the reply, with the same case but any spacing (OCRBench's HME100k)."""
    text, *wanted = ("".join(one.split()) for one in (reply, *references))
    return float(any(reference in text for reference in wanted))


METRICS: dict[str, Metric] = {it.__name__: it for it in (equal, anls, relaxed, vqa, contains, contains_formula)}


def find_metric(name: str) -> Metric:
    """Return a packaged metric by its name, or a user's function by its dotted name."""
    if name in METRICS:
        return METRICS[name]
    module, _, function = name.rpartition(".")
    advice = f"Name one of {', '.join(METRICS)}, or your own function(answer, references) as module.function."
    if not module:
        raise UserError(f"dataset.metric: there is no metric '{name}'. {advice}")
    try:
        metric: Metric = getattr(importlib.import_module(module), function)
        inspect.signature(metric).bind("", [])
    except Exception as error:  # importing runs the user's code
        raise UserError(f"dataset.metric: '{name}' cannot be used ({one_line(error)}). {advice}") from error
    return metric


def named_metrics(settings: Mapping[str, Any]) -> list[str]:
    """Return every metric that the keys `metric` and `metric_by` of a dataset name."""
    by_column = (settings.get("metric_by") or {}).values()
    return list(filter(None, [settings.get("metric"), *(name for by_value in by_column for name in by_value.values())]))


@functools.cache
def takes_reply(metric: Metric) -> bool:
    """Return whether a metric asks for the whole reply."""
    return next(iter(inspect.signature(metric).parameters)) == "reply"
