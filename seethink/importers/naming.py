"""Names for the runs of a folder, made of what differs between them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

_SUFFIXES = re.compile(r"(\.(csv|tsv|xlsx|jsonl?|ndjson|parquet|eval|zip|gz))+$", re.I)
_SAYS_NOTHING = re.compile(r"(pred(iction)?|result|answer|output|response|submission)s?", re.I)


def path_words(relative: str) -> list[str]:
    return list(PurePosixPath(_SUFFIXES.sub("", relative)).parts)


def model_from_path(relative: str) -> str:
    """For a file that names no model: `llava/predictions.csv` is `llava`."""
    words = path_words(relative)
    return "_".join([word for word in words if not _SAYS_NOTHING.fullmatch(word)] or words)


def without(words: Iterable[str], known: Iterable[str]) -> list[str]:
    """A file's name mostly repeats its models' names."""
    longest_first = sorted(filter(None, known), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)) or "$^")
    return [pattern.sub("", word).strip("_,- ") for word in words]


def _differing(lists: Sequence[Sequence[str]]) -> list[list[str]]:
    common = set(lists[0]).intersection(*lists)
    return [[word for word in words if word not in common] for words in lists]


def distinguishing(
    settings: Sequence[Sequence[str]], models: Sequence[str], places: Sequence[list[str]]
) -> list[list[str]]:
    """Each run's settings that not all share, and its model. Runs alike in those also get where their files lie."""
    names = [[*words, model] for words, model in zip(_differing(settings), models, strict=True)]
    namesakes = defaultdict(list)
    for index, words in enumerate(names):
        namesakes[tuple(words)].append(index)
    for indices in namesakes.values():
        for index, words in zip(indices, _differing([places[index] for index in indices]), strict=True):
            names[index] += words
    return names
