"""Names for imported runs, made of their files' paths and of what differs between them."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet", ".eval", ".zip", ".gz")
_GENERIC = ("pred", "prediction", "result", "answer", "output", "response", "submission")


def path_words(relative: str) -> list[str]:
    """Return the folders of a path, and the file's name without its suffixes."""
    path = PurePosixPath(relative)
    while path.suffix.lower() in _SUFFIXES:
        path = path.with_suffix("")
    return list(path.parts)


def model_words(relative: str) -> list[str]:
    """Return the parts of a path that could name a model: `llava/predictions.csv` gives `llava`."""
    words = path_words(relative)
    return [word for word in words if word.lower().removesuffix("s") not in _GENERIC] or words


def pattern(files: Sequence[str]) -> str:
    """Return one name for the files of a run, such as `DATE_samples_blink_*`."""
    shared = itertools.takewhile(lambda characters: len(set(characters)) == 1, zip(*files, strict=False))
    return "".join(characters[0] for characters in shared) + "*" if files[1:] else files[0]


def without(words: Iterable[str], models: Iterable[str]) -> list[str]:
    """Remove the models' names from the words of a path, since a run's name already has them."""
    remaining = list(words)
    for model in sorted(filter(None, models), key=len, reverse=True):
        remaining = [word.replace(model, "").strip("_,- ") for word in remaining]
    return remaining


def _differing(lists: Sequence[Sequence[str]]) -> list[list[str]]:
    common = set(lists[0]).intersection(*lists)
    return [[word for word in words if word not in common] for words in lists]


def distinguishing(
    settings: Sequence[Sequence[str]], models: Sequence[str], places: Sequence[list[str]]
) -> list[list[str]]:
    """Return each run's words: the settings that not all runs share, its model and, if those are equal, its path."""
    names = [[*words, model] for words, model in zip(_differing(settings), models, strict=True)]
    namesakes = defaultdict(list)
    for index, words in enumerate(names):
        namesakes[tuple(words)].append(index)
    for indices in namesakes.values():
        for index, words in zip(indices, _differing([places[index] for index in indices]), strict=True):
            names[index] += words
    return names
