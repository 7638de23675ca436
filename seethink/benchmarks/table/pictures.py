"""From the paths in a table, written on any machine, to picture files. A path is relative to its own table."""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from seethink.benchmarks.table.cells import Line, is_address, is_picture, pictures_in
from seethink.benchmarks.table.spec import ColumnNames
from seethink.benchmarks.table.tags import named_files
from seethink.core.errors import first_few
from seethink.core.guesses import record
from seethink.core.items import Picture
from seethink.files import picture_paths
from seethink.files.digests import HashedFile
from seethink.files.picture_paths import SOLUTION_WORDS, Steps, closest, has_word, is_plain, steps_of
from seethink.files.pictures import SUFFIXES
from seethink.files.unicode_forms import normalised

_MOST_RIVALS = 20  # of more files with one name, none is taken


def paths_in(lines: Iterable[Line], columns: Sequence[str]) -> set[str]:
    """Return the paths that those columns hold."""
    cells = (cell for name in columns for line in lines if (cell := line.cells.get(name)))
    return {entry for cell in cells for entry in pictures_in(cell) if isinstance(entry, str)}


def loose_paths(lines: Iterable[Line], columns: ColumnNames) -> Iterator[str]:
    """Yield the paths that tags and options name. These are pictures only if there is such a file."""
    for name, line in itertools.product((columns.question or "", *columns.hint, *columns.options), lines):
        if "." in (text := str(cell := line.cells.get(name, ""))) and any(map(text.lower().__contains__, SUFFIXES)):
            for entry in cell if isinstance(cell, list) else [cell]:
                yield from named_files(str(entry))
            if name in columns.options:
                yield from (entry for entry in pictures_in(cell) if isinstance(entry, str) and is_picture(entry))


def _located(*parts: str) -> Steps:
    return steps_of(os.path.normpath("/".join(parts).replace("\\", "/")))


def _with_suffix(path: str) -> list[str]:
    """Return the names that a path could mean. One without a suffix may be a picture of any format."""
    return [path] if path.lower().endswith(SUFFIXES) else [path + suffix for suffix in SUFFIXES]


def files_near(folder: Path, paths: Iterable[str]) -> list[Path]:
    """Return the files that paths could mean: as they stand, or without their start, in the folder or one below."""

    @cache
    def by_name() -> dict[Steps, list[Path]]:
        entries = (entry for holder in [folder, *sorted(folder.glob("[!.]*/"))] for entry in holder.glob("*"))
        return picture_paths.by_ending(((normalised("NFC", entry.name),), entry) for entry in entries)

    @cache
    def ending_in(ending: Steps) -> list[Path]:
        # Unlike Path.is_file, os.path.isfile takes a name that is too long.
        return list(filter(os.path.isfile, (entry.joinpath(*ending[1:]) for entry in by_name().get(ending[:1], ()))))

    names = [name for path in paths if not is_address(path) for name in _with_suffix(path)]
    exact = {name: path for name in names if os.path.isfile(path := folder / name.replace("\\", "/"))}  # noqa: PTH113
    longest = {next(filter(ending_in, picture_paths.endings(steps_of(name))), ()) for name in {*names} - {*exact}}
    found = itertools.chain(exact.values(), *map(ending_in, longest - {()}))
    return sorted({path.resolve() if ".." in path.parts else path for path in found})


class PictureLookup:
    """Finds each table's pictures with `add`, and then names them with `finish`.

    A path that does not lead to a file as it stands takes the file with which it shares the longest ending. A missing
    picture is never replaced by another of its name: not from another folder of the set, nor from the solutions.
    """

    def __init__(self, files: Sequence[HashedFile], picture_folder: str | None) -> None:
        self._files = {_located(file.relative): file for file in files if file.path.suffix.lower() in SUFFIXES}
        self._folder = picture_folder
        self._hashes: dict[str, dict[str, str | None]] = defaultdict(dict)  # by table and path
        self.found: dict[str, dict[str, Picture]] = defaultdict(dict)  # by table and path
        self.paths: dict[str, str] = {}  # each picture's whole path, by its name

    @cached_property
    def _by_ending(self) -> dict[Steps, list[Steps]]:
        return picture_paths.by_ending((tuple(map(str.casefold, file)), file) for file in sorted(self._files))

    def _may_serve(self, file: Steps, path: Steps, shared: int, home: Steps) -> bool:
        """Return whether a file may stand for a path whose last `shared` steps it has."""
        is_inside = file[: len(home)] == home
        if self._folder is not None:
            return is_inside
        own = file[len(home) :] if is_inside else file[-2:]
        # A folder that the user gave as a further source may have any name, but not that of another split.
        found_at = own if is_inside or shared > 1 else (*own[:-1], "images", own[-1])
        is_solution = any(has_word(step, SOLUTION_WORDS) for step in own[:-shared])
        return not is_solution and not picture_paths.are_namesakes(found_at, (*path[:-1], own[-1]))

    def _match(self, path: str, home: Steps) -> tuple[int, list[Steps]]:
        """Return how many steps the path shares with the files that may stand for it, and those files."""
        names, steps = _with_suffix(path), steps_of(path)
        places = (_located(*(() if name.startswith("/") else home), name) for name in names)
        if exact := [file for file in places if file in self._files]:
            return len(steps), exact
        matches = [closest(self._by_ending, steps_of(name.casefold())) for name in names]
        shared = max(length for length, _ in matches)
        files = [file for length, own in matches if length == shared for file in own[: _MOST_RIVALS + 1]]
        return shared, [file for file in files if self._may_serve(file, steps, shared, home)]

    def _in_one_folder(self, paths: list[str], home: Steps, table: HashedFile) -> dict[str, tuple[int, Steps]]:
        """Return the files of paths that are all written with the same folder, each with the steps that it shares."""
        matches = {path: self._match(path, home) for path in paths}
        most = max(shared for shared, _ in matches.values())
        found = {path: files for path, (shared, files) in matches.items() if files and shared == most}
        if any(len({self._files[file].sha256 for file in files}) > 1 for files in found.values()):
            return {}
        if self._folder is None:
            written = steps_of(paths[0])[-2:-1]
            is_there = most == 1 and any((folder.name,) == written for folder in table.path.parent.glob("*/"))
            # Pictures may be sorted into many folders, but one that `images` lacks must not come from elsewhere.
            kinds = {all(map(is_plain, files[0][len(home) : -1])) for files in found.values()}
            if is_there or len(kinds) > 1:
                return {}
        return {path: (most, files[0]) for path, files in found.items()}

    def find(self, table: HashedFile, paths: Iterable[str]) -> dict[str, str]:
        """Return the hash of each path's file, where that file is beyond doubt."""
        home, by_folder = _located(str(Path(table.relative).parent / (self._folder or ""))), defaultdict(list)
        for path in sorted(itertools.filterfalse(is_address, paths)) if self._files else ():
            by_folder[steps_of(path)[:-1]].append(path)
        found = {path: at for own in by_folder.values() for path, at in self._in_one_folder(own, home, table).items()}
        # `cats/1.png` and `dogs/1.png` cannot both be `images/1.png`.
        claims = Counter(file for file, _ in {(file, steps_of(path)) for path, (_, file) in found.items()})
        files = {
            path: file
            for path, (shared, file) in found.items()
            if claims[file] == 1 or shared >= min(2, len(steps_of(path)))
        }
        moved = {file[-2] for path, file in files.items() if file[1:] and file[:-1] != _located(*home, path)[:-1]}
        if moved and self._folder is None:
            record("picture folder", first_few(sorted(moved)))
        return {path: self._files[file].sha256 for path, file in files.items()}

    def add(self, lines: Sequence[Line], columns: ColumnNames, takes_loose_paths: bool) -> None:
        """Look for the files of one table's rows. The content that a row holds wins over a file of its path."""
        table, held = lines[0].file, dict[str, str | None]()
        for cells in (line.cells for line in lines) if columns.picture_bytes else ():
            entries = (entry for name in columns.pictures for entry in pictures_in(cells.get(name, "")))
            for path, content in zip(entries, pictures_in(cells.get(str(columns.picture_bytes), "")), strict=False):
                if isinstance(path, str) and isinstance(content, Picture):
                    held.setdefault(path, content.sha256)
        paths = paths_in(lines, columns.pictures)
        loose = set(loose_paths(lines, columns)) - paths if takes_loose_paths else set()
        self._hashes[table.relative] |= dict.fromkeys(paths) | self.find(table, paths) | held | self.find(table, loose)

    def finish(self) -> None:
        """Name each picture by the shortest ending of its path that tells it from the others."""
        contents = {(path, sha256) for own in self._hashes.values() for path, sha256 in own.items() if sha256}
        counts = Counter(path for path, _ in contents)
        # Where two tables mean different files by one path, their folders tell the names apart.
        whole = {
            (table, path): f"{PurePosixPath(table).parent}/{path}" if counts[path] > 1 else path
            for table, own in self._hashes.items()
            for path in own
        }
        names = picture_paths.short_names(whole.values())
        for (table, path), at in whole.items():
            self.found[table][path] = Picture(names[at], self._hashes[table][path])
        self.paths = {name: "/".join(steps_of(path)) for path, name in names.items()}

    def fault(self, pictures: Iterable[Picture]) -> str:
        """Return why the first missing picture is missing, or "" if none is."""
        for picture in (picture for picture in pictures if not picture.sha256):
            if path := self.paths.get(picture.name):
                if path.startswith(("http:", "https:")):
                    return "the picture is a web address, and none is fetched. Download it, and give its path."
                others = closest(self._by_ending, steps_of(path.casefold()))[1][:_MOST_RIVALS]
                folders = first_few(sorted({f"'{'/'.join(file[-2:])}'" for file in others}))
                namesakes = f", and {folders} may be another picture" if others else ""
                return f"'{path}' is not there{namesakes}. Fix the path, or set dataset.picture_folder."
            if is_picture(picture):  # any other stands for a caption or a tag
                return "the picture's base64 is cut short, as a spreadsheet cuts it."
        return ""
