"""From the paths in a table, written on any machine, to picture files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from seethink.core.errors import first_few
from seethink.core.guesses import Ambiguous, record, settle
from seethink.files.digests import HashedFile
from seethink.files.pictures import SUFFIXES
from seethink.files.unicode_forms import normalised

PICTURE_WORD = r"(?:image|picture|img|pic|photo|figure|fig|diagram|chart|screenshot|图片|图像)s?"
SOLUTION_WORDS = (
    "solution|soln?|solved|worked|answer|ans|explanation|explain|rationale|prediction|pred|correct|gold|gt|"
    "ground_?truth|label|labell?ed|mask|annotated|annotation|overlay"
)
_REVEALING_FOLDER = re.compile(rf"(?<![a-z])(?:{SOLUTION_WORDS})s?(?![a-z])|答案|解析|解答", re.I)
_PLAIN_FOLDER = re.compile(
    rf"(?:.*[ _-])?{PICTURE_WORD}|media|data|assets|files|desktop|downloads|.*\.(?:zip|tar|t?gz)", re.I
)
_SPLIT = re.compile(r"(?<![a-z])(train|test|val|dev)(?:ing|id|idation)?(?![a-z])", re.I)
_KEY = "dataset.picture_folder, or write more of each path"
_MOST_STEPS = 32
_MOST_RIVALS = 20  # with more files of one name, none is looked at

Steps = tuple[str, ...]


def steps_of(path: str) -> Steps:
    normal = normalised("NFC", path)
    return tuple(part for part in normal.strip().replace("\\", "/").split("/") if part not in ("", "."))


def ends_alike(one: str, other: str) -> bool:
    """Whether one path is the end of the other, as a file's name is."""
    return all(a == b for a, b in zip(reversed(steps_of(one)), reversed(steps_of(other)), strict=False))


def _located(*parts: str) -> Steps:
    return steps_of(os.path.normpath("/".join(parts).replace("\\", "/")))


def _tails(steps: Steps) -> Iterator[Steps]:
    """The longest first."""
    return (steps[start:] for start in range(max(0, len(steps) - _MOST_STEPS), len(steps)))


def _with_suffix(path: str) -> list[str]:
    """A name without a suffix may mean a picture of any format."""
    return [path] if path.lower().endswith(SUFFIXES) else [path + suffix for suffix in SUFFIXES]


def _splits(steps: Steps) -> set[str]:
    return {name.lower() for name in _SPLIT.findall("/".join(steps[-2:]))}


def _existing(paths: Iterable[Path]) -> list[Path]:
    files = filter(os.path.isfile, paths)  # unlike Path.is_file, it takes a name that is too long
    return [path.resolve() if ".." in path.parts else path for path in files]


def files_near(folder: Path, paths: Iterable[str]) -> list[Path]:
    """The files that paths could mean: as they stand, or with their start left out, in the folder or one below."""

    @cache
    def by_name() -> dict[str, list[Path]]:
        entries = defaultdict(list)
        for holder in [folder, *sorted(folder.glob("[!.]*/"))]:
            for entry in holder.glob("*"):
                entries[normalised("NFC", entry.name)].append(entry)
        return entries

    @cache
    def ending_in(tail: Steps) -> list[Path]:
        return _existing(entry.joinpath(*tail[1:]) for entry in by_name().get(tail[0], ()))

    found: set[Path] = set()
    endings: set[Steps] = set()
    for written in (name for path in paths for name in _with_suffix(path)):
        if exact := _existing([folder / written.replace("\\", "/")]):
            found.update(exact)
        else:
            endings.add(next(filter(ending_in, _tails(steps_of(written))), ()))
    return sorted(found.union(*map(ending_in, endings - {()})))


class FileIndex:
    def __init__(self, files: Sequence[HashedFile]) -> None:
        self.files = {_located(file.relative): file for file in files if file.path.suffix.lower() in SUFFIXES}

    @cached_property
    def by_tail(self) -> dict[Steps, list[Steps]]:
        by_tail = defaultdict(list)
        for steps in sorted(self.files):
            for tail in _tails(tuple(step.casefold() for step in steps)):
                by_tail[tail].append(steps)
        return by_tail


@dataclass(frozen=True, slots=True)
class _Match:
    shared: int  # how many steps of the path its files have
    usable: list[Steps]
    refused: list[Steps]


class PictureFinder:
    """Finds a path's file by the longest ending that they share. A missing file is never replaced by a namesake."""

    def __init__(self, index: FileIndex, table: HashedFile, picture_folder: str | None) -> None:
        self._index, self._table, self._is_stated = index, table, picture_folder is not None
        self._home = _located(str(Path(table.relative).parent / (picture_folder or "")))
        self.faults: dict[str, str] = {}  # by path, why a file of its name is not taken

    @cached_property
    def _folders_beside(self) -> set[str]:
        return {folder.name for folder in self._table.path.parent.glob("*/")}

    def _own_steps(self, folder: Steps) -> Steps:
        """The part of a folder's path that says something about its pictures."""
        return folder[len(self._home) :] if folder[: len(self._home)] == self._home else folder[-1:]

    def _is_plain(self, folder: Steps) -> bool:
        """Whether the folder's name says no more than that it holds pictures."""
        return all(map(_PLAIN_FOLDER.fullmatch, self._own_steps(folder)))

    def _may_serve(self, file: Steps, path: Steps, shared: int) -> bool:
        """Whether a file may stand for a path whose last `shared` steps it has."""
        if self._is_stated:
            return file[: len(self._home)] == self._home
        own = self._own_steps(file[:-1])
        found_in, written_in = own[: max(0, len(own) - shared + 1)], tuple(s for s in path[:-shared] if s != "..")
        if any(map(_REVEALING_FOLDER.search, found_in)):
            return False
        if _splits(found_in) and _splits(written_in) and _splits(found_in).isdisjoint(_splits(written_in)):
            return False
        if shared > 1 or not written_in:
            return True
        if written_in[-1] in self._folders_beside:  # its folder is there, and lacks it
            return False
        # `cats` is not `dogs`, unless the user gave that folder as a further source.
        is_further = file[: len(self._home)] != self._home
        return is_further or self._is_plain(file[:-1]) or bool(_PLAIN_FOLDER.fullmatch(written_in[-1]))

    def _match(self, path: str) -> _Match:
        names = _with_suffix(path)
        places = (_located(*([] if name.startswith("/") else self._home), name) for name in names)
        if exact := [steps for steps in places if steps in self._index.files]:
            return _Match(len(steps_of(path)), exact, [])
        by_tail = self._index.by_tail
        tails = [next((tail for tail in _tails(steps_of(name.casefold())) if tail in by_tail), ()) for name in names]
        shared = max(map(len, tails))
        files = [file for tail in tails if len(tail) == shared for file in by_tail.get(tail, [])[: _MOST_RIVALS + 1]]
        usable = [file for file in files if len(files) > _MOST_RIVALS or self._may_serve(file, steps_of(path), shared)]
        return _Match(shared, usable, [file for file in files if file not in usable])

    def refused(self, paths: Iterable[str]) -> set[Path]:
        """The files that have a path's name, but may stand for none."""
        matches = list(map(self._match, paths))
        files = {file for match in matches for file in match.refused}.difference(*(match.usable for match in matches))
        return {self._index.files[file].path for file in files}

    def _shown(self, folder: Steps) -> str:
        return "/".join(self._own_steps(folder)) or "."

    def _in_one_folder(self, paths: list[str]) -> dict[str, Steps]:
        """For paths that are written with the same folder."""
        matches = {path: self._match(path) for path in paths}
        most, found = max(match.shared for match in matches.values()), {}
        for path, match in matches.items():
            by_content = {self._index.files[file].sha256: file for file in match.usable}
            if len(by_content) > 1:
                names = (f"{self._shown(file[:-1])}/{file[-1]}" for file in by_content.values())
                settle(f"picture '{path}'", names, key=_KEY, where=self._table.relative)
            if by_content and match.shared == most:
                found[path] = match.usable[0]
            elif namesakes := match.usable + match.refused:
                self.faults[path] = f"the file of that name in '{self._shown(namesakes[0][:-1])}' is not taken for it"
        # Pictures may be sorted into many folders, but one that is absent from `images` must not come from elsewhere.
        folders = sorted({file[:-1] for file in found.values()})
        if not self._is_stated and len(set(map(self._is_plain, folders))) > 1:
            settle("pictures' folder", map(self._shown, folders), key=_KEY, where=self._table.relative)
        return found

    def hashes(self, paths: Iterable[str]) -> dict[str, str]:
        """By path, for those whose file is beyond doubt."""
        by_folder = defaultdict(list)
        for path in paths:
            by_folder[steps_of(path)[:-1]].append(path)
        found: dict[str, Steps] = {}
        for own in by_folder.values():
            try:
                found |= self._in_one_folder(own)
            except Ambiguous as error:
                self.faults |= dict.fromkeys(own, str(error).removeprefix(f"{self._table.relative}: ").rstrip("."))
        # train/1.png and test/1.png cannot both be images/1.png, so a folder under another name serves only one.
        written_as = Counter(folder for _, folder in {(steps_of(path)[:-1], at[:-1]) for path, at in found.items()})
        hashes, elsewhere = {}, {}
        for path, file in found.items():
            written = [step.casefold() for step in steps_of(path)[:-1] if step != ".."]
            if written and written[-1] != "".join(file[-2:-1]).casefold() and written_as[file[:-1]] > 1:
                self.faults[path] = f"the file of that name in '{self._shown(file[:-1])}' belongs to another folder"
                continue
            hashes[path] = self._index.files[file].sha256
            if file[:-1] not in (_located(*self._home, path)[:-1], _located(path)[:-1]):
                elsewhere[self._shown(file[:-1])] = True
        if elsewhere and not self._is_stated:
            record("picture folder", first_few(list(elsewhere)))
        return hashes


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path's shortest ending that no other path has, so that a caption file may write any start before it."""
    steps = {path: steps_of(path) for path in paths}
    counts = Counter(tail for whole in set(steps.values()) for tail in _tails(whole))
    return {
        path: "/".join(next((tail for tail in reversed(list(_tails(whole))) if counts[tail] == 1), whole))
        for path, whole in steps.items()
    }
