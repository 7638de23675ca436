"""From the paths in a table, written on any machine, to picture files."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from seethink.core.errors import first_few
from seethink.core.guesses import record
from seethink.files.digests import HashedFile
from seethink.files.picture_paths import SOLUTION_WORDS, Steps, are_namesakes, endings, has_word, is_plain, steps_of
from seethink.files.pictures import SUFFIXES
from seethink.files.unicode_forms import normalised

_MOST_RIVALS = 20  # with more files of one name, none is looked at


def _located(*parts: str) -> Steps:
    return steps_of(os.path.normpath("/".join(parts).replace("\\", "/")))


def _with_suffix(path: str) -> list[str]:
    """Return the names that a path could mean. One without a suffix may be a picture of any format."""
    return [path] if path.lower().endswith(SUFFIXES) else [path + suffix for suffix in SUFFIXES]


def _existing(paths: Iterable[Path]) -> list[Path]:
    files = filter(os.path.isfile, paths)  # unlike Path.is_file, it takes a name that is too long
    return [path.resolve() if ".." in path.parts else path for path in files]


def files_near(folder: Path, paths: Iterable[str]) -> list[Path]:
    """Return the files that paths could mean: as they stand, or without their start, in the folder or one below."""

    @cache
    def by_name() -> dict[str, list[Path]]:
        entries = defaultdict(list)
        for holder in [folder, *sorted(folder.glob("[!.]*/"))]:
            for entry in holder.glob("*"):
                entries[normalised("NFC", entry.name)].append(entry)
        return entries

    @cache
    def ending_in(ending: Steps) -> list[Path]:
        return _existing(entry.joinpath(*ending[1:]) for entry in by_name().get(ending[0], ()))

    found: set[Path] = set()
    longest: set[Steps] = set()
    for written in (name for path in paths for name in _with_suffix(path)):
        if exact := _existing([folder / written.replace("\\", "/")]):
            found.update(exact)
        else:
            longest.add(next(filter(ending_in, endings(steps_of(written))), ()))
    return sorted(found.union(*map(ending_in, longest - {()})))


class FileIndex:
    """A source's picture files, by their paths and by every ending of those."""

    def __init__(self, files: Sequence[HashedFile]) -> None:
        self.files = {_located(file.relative): file for file in files if file.path.suffix.lower() in SUFFIXES}

    @cached_property
    def by_ending(self) -> dict[Steps, list[Steps]]:
        by_ending = defaultdict(list)
        for steps in sorted(self.files):
            for ending in endings(tuple(step.casefold() for step in steps)):
                by_ending[ending].append(steps)
        return by_ending


class PictureFinder:
    """Finds a path's file by the longest ending that they share. A missing file is never replaced by a namesake."""

    def __init__(self, index: FileIndex, table: HashedFile, picture_folder: str | None) -> None:
        self._index, self._table, self._is_stated = index, table, picture_folder is not None
        self._home = _located(str(Path(table.relative).parent / (picture_folder or "")))
        self.faults: dict[str, str] = {}  # by path, why a file of its name is not taken

    @cached_property
    def _folders_beside(self) -> set[str]:
        return {folder.name for folder in self._table.path.parent.glob("*/")}

    def _own_steps(self, file: Steps) -> Steps:
        """Return the part of a file's path that says something about the picture."""
        return file[len(self._home) :] if file[: len(self._home)] == self._home else file[-2:]

    def _folder(self, file: Steps) -> str:
        return "/".join(self._own_steps(file)[:-1]) or "."

    def _may_serve(self, file: Steps, path: Steps, shared: int) -> bool:
        """Return whether a file may stand for a path whose last `shared` steps it has."""
        is_inside, own = file[: len(self._home)] == self._home, self._own_steps(file)
        if self._is_stated:
            return is_inside
        if any(has_word(step, SOLUTION_WORDS) for step in own[:-shared]):
            return False
        if shared == 1 < len(path) and path[-2] in self._folders_beside:  # its folder is there, and lacks it
            return False
        # A folder that the user gave as a further source may have any name, but not that of another split.
        found_at = own if is_inside or shared > 1 else (*own[:-1], "images", own[-1])
        return not are_namesakes(found_at, (*path[:-1], own[-1]))

    def _match(self, path: str) -> tuple[int, list[Steps], list[Steps]]:
        """Return how many steps the path's files share with it, those that may serve, and those that may not."""
        names = _with_suffix(path)
        places = (_located(*([] if name.startswith("/") else self._home), name) for name in names)
        if exact := [steps for steps in places if steps in self._index.files]:
            return len(steps_of(path)), exact, []
        known = self._index.by_ending
        longest = [next((own for own in endings(steps_of(name.casefold())) if own in known), ()) for name in names]
        shared = max(map(len, longest))
        files = [file for own in longest if len(own) == shared for file in known.get(own, [])[: _MOST_RIVALS + 1]]
        usable = [file for file in files if len(files) > _MOST_RIVALS or self._may_serve(file, steps_of(path), shared)]
        return shared, usable, [file for file in files if file not in usable]

    def refused(self, paths: Iterable[str]) -> set[Path]:
        """Return the files that have a path's name, but may stand for none."""
        matches = list(map(self._match, paths))
        files = {file for *_, refused in matches for file in refused}.difference(*(own for _, own, _ in matches))
        return {self._index.files[file].path for file in files}

    def _in_one_folder(self, paths: list[str]) -> dict[str, Steps]:
        """Return the files of paths that are all written with the same folder."""
        matches = {path: self._match(path) for path in paths}
        most, found = max(shared for shared, _, _ in matches.values()), {}
        rivals: set[str] = set()
        for path, (shared, usable, refused) in matches.items():
            if len({self._index.files[file].sha256 for file in usable}) > 1:
                rivals.update(map(self._folder, usable))
            if usable and shared == most:
                found[path] = usable[0]
            elif namesakes := usable + refused:
                self.faults[path] = f"the file of that name in '{self._folder(namesakes[0])}' is not taken for it"
        # Pictures may be sorted into many folders, but one that is absent from `images` must not come from elsewhere.
        folders = {self._folder(file) for file in found.values()}
        if not self._is_stated and len({all(map(is_plain, steps_of(folder))) for folder in folders}) > 1:
            rivals |= folders
        if rivals:
            self.faults |= dict.fromkeys(paths, f"it could be in any of {first_few(sorted(rivals), 8)}")
        return {} if rivals else found

    def hashes(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the hash of each path's file, where that file is beyond doubt."""
        by_folder = defaultdict(list)
        for path in paths:
            by_folder[steps_of(path)[:-1]].append(path)
        found = {path: file for own in by_folder.values() for path, file in self._in_one_folder(own).items()}
        # train/1.png and test/1.png cannot both be images/1.png, so a folder under another name serves only one.
        written_as = Counter(folder for _, folder in {(steps_of(path)[:-1], at[:-1]) for path, at in found.items()})
        hashes, elsewhere = {}, {}
        for path, file in found.items():
            written = [step.casefold() for step in steps_of(path)[:-1] if step != ".."]
            if written and written[-1] != "".join(file[-2:-1]).casefold() and written_as[file[:-1]] > 1:
                self.faults[path] = f"the file of that name in '{self._folder(file)}' belongs to another folder"
                continue
            hashes[path] = self._index.files[file].sha256
            if file[:-1] not in (_located(*self._home, path)[:-1], _located(path)[:-1]):
                elsewhere[self._folder(file)] = True
        if elsewhere and not self._is_stated:
            record("picture folder", first_few(list(elsewhere)))
        return hashes
