"""Matching paths that were written on different machines. Tables, caption files and imports share this."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from seethink.core.errors import announce
from seethink.core.guesses import record
from seethink.files.unicode_forms import normalised

Steps = tuple[str, ...]
Entry = TypeVar("Entry")

PICTURE_WORDS = {
    *("image", "picture", "img", "pic", "photo", "figure", "fig", "diagram", "chart", "screenshot", "图片", "图像"),
}
SOLUTION_WORDS = {
    *("solution", "sol", "soln", "solved", "worked", "answer", "ans", "explanation", "explain", "rationale"),
    *("prediction", "pred", "correct", "gold", "gt", "truth", "groundtruth", "label", "labeled", "labelled"),
    *("mask", "annotated", "annotation", "overlay", "答案", "解析", "解答"),
}
_PLAIN_FOLDERS = {"media", "data", "assets", "files", "desktop", "downloads", ".."}
_SPLITS = {word: word[:3] for word in ("train", "training", "test", "testing", "val", "valid", "validation", "dev")}
_WORD = re.compile("[a-z]+|答案|解析|解答|图片|图像")
_MOST_STEPS = 32


def has_word(name: str, words: Collection[str]) -> bool:
    """Return whether one of the words, or its plural, stands whole in a folder's or a column's name."""
    return any(word in words or word.removesuffix("s") in words for word in _WORD.findall(name.casefold()))


def steps_of(path: str) -> Steps:
    """Return a path's folders and its name, whichever slashes it has."""
    return tuple(
        part for part in normalised("NFC", path).strip().replace("\\", "/").split("/") if part not in ("", ".")
    )


def endings(steps: Steps) -> Iterator[Steps]:
    """Yield the path's endings, the longest first."""
    return (steps[start:] for start in range(max(0, len(steps) - _MOST_STEPS), len(steps)))


def by_ending(entries: Iterable[tuple[Steps, Entry]]) -> dict[Steps, list[Entry]]:
    """Return an index for `closest`, with each entry under every ending of its path."""
    index = defaultdict(list)
    for steps, entry in entries:
        for ending in endings(steps):
            index[ending].append(entry)
    return index


def closest(index: Mapping[Steps, list[Entry]], steps: Steps) -> tuple[int, list[Entry]]:
    """Return the length of the longest ending that the path shares with any in the index, and their entries."""
    return next(((len(ending), index[ending]) for ending in endings(steps) if ending in index), (0, []))


def _shared(one: Steps, other: Steps) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a.casefold() != b.casefold()), len(pairs))


def ends_alike(one: str, other: str) -> bool:
    """Return whether one path is the end of the other, as a file's name is."""
    return all(a == b for a, b in zip(reversed(steps_of(one)), reversed(steps_of(other)), strict=False))


def is_plain(folder: str) -> bool:
    """Return whether a folder's name says no more than that it holds pictures."""
    name = folder.casefold()
    last_word = next(reversed(_WORD.findall(name)), "").removesuffix("s")
    return name in _PLAIN_FOLDERS or last_word in PICTURE_WORDS or name.endswith((".zip", ".tar", ".gz", ".tgz"))


def are_namesakes(one: Steps, other: Steps) -> bool:
    """Return whether the folders in which two paths differ tell pictures apart, as `cats` and `dogs` do."""
    if (shared := _shared(one, other)) == min(len(one), len(other)):
        return False
    folders = (one[:-shared], other[:-shared])
    words = (_WORD.findall("/".join(own[-2:]).casefold()) for own in folders)
    ours, theirs = (
        {_SPLITS[word] for word in (w.removesuffix("set") for w in own) if word in _SPLITS} for own in words
    )
    return bool(ours and theirs and not ours & theirs) or (
        shared == 1 and not any(is_plain(own[-1]) for own in folders)
    )


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Return each path's shortest ending that no other path has. A caption file may write any start before it."""
    steps = {path: steps_of(path) for path in paths}
    counts = Counter(ending for whole in set(steps.values()) for ending in endings(whole))
    return {
        path: "/".join(next((ending for ending in reversed(list(endings(whole))) if counts[ending] == 1), whole))
        for path, whole in steps.items()
    }


def texts_by_name(texts: Mapping[str, str], paths: Mapping[str, str]) -> dict[str, str]:
    """Return each picture's text: that of the path which shares most of its own, and none if two texts fit equally.

    `texts` is by path, as a file writes it. `paths` has the dataset's whole path for a name that is only its end.
    """
    own_folders = {step.casefold() for path in paths.values() for step in steps_of(path)[:-1] if not is_plain(step)}
    by_name, passed_over = {}, {}
    for ending, candidates in by_ending((tuple(path.split("/")), path) for path in texts).items():
        name = "/".join(ending)
        if candidates == [name] and name not in paths:
            by_name[name] = texts[name]
            continue
        ours, fits = steps_of(paths.get(name, name)), {}
        for path in candidates:
            shared = _shared(ours, theirs := steps_of(path))
            is_others = shared < min(len(ours), len(theirs)) and theirs[-shared - 1].casefold() in own_folders
            if not is_others and not are_namesakes(ours, theirs):
                fits[path] = (shared, len(theirs) == shared)
        most = max(fits.values(), default=None)
        best = [path for path, fit in fits.items() if fit == most]
        if len({texts[path] for path in best}) == 1:
            by_name[name], theirs = texts[best[0]], steps_of(best[0])
            if fits[best[0]][0] == 1 < min(len(ours), len(theirs)):
                record(f"texts for the folder '{ours[-2]}'", f"those under '{theirs[-2]}'")
        elif name in paths:
            passed_over[paths[name]] = candidates
    for path, candidates in list(passed_over.items())[:1]:
        announce(
            f"the text of {' or '.join(map(repr, candidates[:2]))} is not taken for '{path}', which may be another "
            "picture. If it is the same one, write its path alike in both files"
        )
    return by_name
