"""When not to believe a score: a stable name for each reason, and one sentence with its figure and what to try."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from seethink.core.errors import first_few
from seethink.core.guesses import LEFT_OUT, doubts
from seethink.runs.aggregates import Aggregate, score_text, stated_name
from seethink.runs.results import Result

# Every warning that metrics.json can hold, with what it means. The reference is generated from this table.
WARNINGS = {
    "one_answer": "At least 90% of the readable answers are the same, which is 15 points more than the commonest label "
    "has, and three or more of them are wrong. Each type of question is also checked by itself.",
    "unreadable": "Replies with no readable answer lose at least 2% of the points, alone or with other failures.",
    "truncated": "Replies that were cut off lose at least 2% of the points, alone or with other failures.",
    "errors": "Items that got no reply lose at least 2% of the points, alone or with other failures.",
    "refused": "Items that were refused lose at least 2% of the points, alone or with other failures.",
    "undecided": "Answers that were read but may be right in other words leave at least 5% of the points open.",
    "unjudged": "A judge's verdict failed or could not be read, so the rules' mark stands.",
    "uncompared": "Two formulas could not be compared in time, and the answer counts as wrong.",
    "cut_captions": "A model's caption, or its text read from a picture, was cut off at the token limit.",
    "cut_summaries": "A model's summary of a caption was cut off at the token limit.",
    "empty_captions": "A file gives a picture an empty caption or summary, or one such as `NA` or `nan`.",
    "leaked_captions": "At least 2% of the items have a caption that announces an answer, or captions written for the "
    "question hold its answer more often than other captions of the same pictures do.",
    "several_models": "A server answered under more than one model id in one role.",
    "partial": "Imported answers cover only a part of the selected items.",
    "split_groups": "The items hold only a part of some groups, so the score is the mean of the rows.",
    "left_out": "`dataset.bad_rows=skip` dropped rows of a table.",
    "leaked_answers": "A table's questions show their answers.",
    "doubtful_labels": "A table's answers may not mean what was read, as with `dog|pup` or a second answer column.",
    "no_pictures": "The reasoner was to be shown the pictures, and no item of the dataset has one.",
    "unread_cells": "A table has cells without a value, such as formulas that were never computed.",
    "unread_pictures": "A workbook has pictures pasted into it, which are not read.",
}

_NEARLY_ALL = 0.9
_MORE_THAN_LABELS = 0.15  # how much commoner than the commonest label that answer must be
_FEWEST_WRONG = 3
_MOVES_THE_SCORE = 0.02  # of the points possible
_GAPS = ("", "na", "<na>", "n/a", "nan", "none", "null")  # as R, pandas and JSON write a missing text

# By warning: the status, what became of its items, and what to try.
_FAILURES = {
    "unreadable": (
        "unparsed",
        "have a reply with no readable answer",
        "add a judge, mark them with `seethink review`, or try prompt=choice",
    ),
    "truncated": ("truncated", "have a reply that was cut off", "raise reasoner.max_new_tokens"),
    "errors": ("error", "got no reply", "fix the `error` that predictions.jsonl gives, and run again"),
    "refused": ("refused", "were refused", "read those replies in the report, or try another wording"),
}

Warnings = Iterator[tuple[str, str]]


def _one_answer(results: Sequence[Result], kind: str = "") -> str | None:
    read = [result for result in results if result.answer is not None and result.label is not None]
    if not read:
        return None
    ((answer, count),) = Counter(result.answer for result in read).most_common(1)
    commonest_label = max(Counter(str(result.label).casefold() for result in read).values())
    wrong = sum(result.answer == answer and result.points_lost > 0 for result in read)
    is_habit = count >= _NEARLY_ALL * len(read) and count - commonest_label >= _MORE_THAN_LABELS * len(read)
    if not is_habit or wrong < _FEWEST_WRONG:
        return None
    return (
        f"{count:,} of the {len(read):,} readable answers{kind} ({count / len(read):.0%}) are {str(answer)[:40]!r}, "
        f"while the commonest label has {commonest_label / len(read):.0%}, so the score shows a habit more than a "
        "skill; try a stronger reasoner, or prompt=choice."
    )


def _answers(results: Sequence[Result]) -> Warnings:
    """Yield `one_answer`. Each type of question counts by itself too, since short answers would hide a habit."""
    by_type = defaultdict(list)
    for result in results:
        by_type[result.groups.get("type")].append(result)
    kinds = {"": results} | {f" of type {kind}": members for kind, members in by_type.items() if kind}
    if sentence := next(filter(None, (_one_answer(members, kind) for kind, members in kinds.items())), None):
        yield "one_answer", sentence


def _at_stake(results: Sequence[Result], status: str) -> tuple[int, float, str]:
    """Return how many items have a status, the share of the points that they lose, and words for the best case."""
    failed = [result for result in results if result.status == status]
    possible = math.fsum(result.total or 0 for result in results)
    if not possible or any(result.total is None for result in results):
        return len(failed), len(failed) / len(results), ""
    lost = math.fsum(result.points_lost for result in failed)
    if not lost:
        return len(failed), 0, ""
    aggregate = Aggregate(results)
    at_best = [replace(result, score=result.total) if result.status == status else result for result in results]
    score, highest = (
        score_text(aggregate.score(aggregate.points(own)), aggregate.maximum) for own in (results, at_best)
    )
    ceiling = f", and with them right the score of {score} would be {highest}" if score != highest else ""
    return len(failed), lost / possible, ceiling


def _failures(results: Sequence[Result]) -> Warnings:
    stakes = {name: _at_stake(results, status) for name, (status, _, _) in _FAILURES.items()}
    # Several kinds can move the score together. Then the largest speaks for them.
    together = sum(share for _, share, _ in stakes.values()) >= _MOVES_THE_SCORE
    largest = max(stakes, key=lambda name: stakes[name][1])
    for name, (count, share, ceiling) in stakes.items():
        if share >= _MOVES_THE_SCORE or (together and name == largest):
            _, what, advice = _FAILURES[name]
            yield name, f"{count:,} of {len(results):,} items ({count / len(results):.1%}) {what}{ceiling}; {advice}."


def _coverage(results: Sequence[Result], selection_size: int | None) -> Warnings:
    missing, _, ceiling = _at_stake(results, "missing")
    size, covered = max(len(results), selection_size or 0), len(results) - missing
    if covered < size:
        effect = f"the rest count as wrong{ceiling}" if missing else "the score is for those alone"
        advice = "import a complete file, or name the covered items with subset.ids"
        yield (
            "partial",
            f"The answers cover only {covered:,} of {size:,} items ({covered / size:.1%}): {effect}; {advice}.",
        )


def _split_groups(results: Sequence[Result]) -> Warnings:
    if results[0].aggregate and Aggregate(results).splits_groups:
        yield (
            "split_groups",
            "The items hold only a part of some groups of questions, so the score is the plain mean of the rows and "
            f"not the benchmark's `{stated_name(results[0])}`; select whole groups, as subset.limit does.",
        )


def _captions(items: Iterable[Mapping[str, Any]]) -> Warnings:
    """Yield `empty_captions`. OCR text does not count, since many pictures hold none."""

    def is_empty(picture: Mapping[str, Any]) -> bool:
        texts = (picture.get("caption"), picture.get("summary"))
        return any(text is not None and text.strip().lower() in _GAPS for text in texts)

    by_item = [[repr(picture["name"]) for picture in item["pictures"] if is_empty(picture)] for item in items]
    if empty := list(dict.fromkeys(name for names in by_item for name in names)):
        have = "picture has" if len(empty) == 1 else "pictures have"
        yield (
            "empty_captions",
            f"{len(empty):,} {have} an empty caption ({first_few(empty)}), so the reasoner was told nothing of them in "
            f"{sum(map(bool, by_item)):,} of {len(by_item):,} items; fill those captions in, or use another captioner.",
        )


def _served_models(config: Mapping[str, Any]) -> Warnings:
    mixed = [
        f"the {role} answered under {len(ids)} model ids ({first_few([*map(repr, ids)])})"
        for role, section in config.items()
        if isinstance(section, dict) and isinstance(ids := section.get("served_models"), list) and len(ids) > 1
    ]
    if mixed:
        advice = "name a dated model, or ask everything anew with a higher `attempt`"
        yield "several_models", f"In this one run {' and '.join(mixed)}, so the score may mix models; {advice}."


def _input_files(config: Mapping[str, Any]) -> Warnings:
    inferred = config.get("inferred") or {}
    yield from doubts(inferred).items()
    if share := inferred.get(LEFT_OUT):
        yield "left_out", f"{share} rows were left out as bad, so the score is not the whole dataset's; fix those rows."


def run_warnings(
    config: Mapping[str, Any], results: Sequence[Result], items: Iterable[Mapping[str, Any]]
) -> dict[str, str]:
    """Return the warnings that follow from a run folder's config, predictions and items."""
    if not results:
        return {}
    of_answers = [*_answers(results), *_failures(results), *_coverage(results, config.get("selection_size"))]
    return dict(
        [*of_answers, *_split_groups(results), *_input_files(config), *_captions(items), *_served_models(config)]
    )
