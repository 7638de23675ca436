"""The pictures of all the paths in a source's tables. Each table's paths are relative to that table."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from seethink.benchmarks.table.cells import Line, is_address, is_picture, pictures_in
from seethink.benchmarks.table.paths import FileIndex, PictureFinder
from seethink.benchmarks.table.spec import TableSpec
from seethink.benchmarks.table.tags import named_files
from seethink.core.items import Picture
from seethink.files.digests import HashedFile
from seethink.files.picture_paths import short_names, steps_of
from seethink.files.pictures import SUFFIXES


def paths_in(lines: Iterable[Line], columns: Sequence[str]) -> set[str]:
    """Return the paths that those columns hold."""
    cells = (cell for line in lines for name in columns if (cell := line.cells.get(name)))
    return {entry for cell in cells for entry in pictures_in(cell) if isinstance(entry, str)}


def loose_paths(lines: Iterable[Line], spec: TableSpec) -> Iterator[str]:
    """Yield the paths that tags and options name. These are pictures only if there is such a file."""
    columns = spec.columns
    for line, name in itertools.product(lines, (columns.question or "", *columns.hint, *columns.options)):
        if "." in (text := str(cell := line.cells.get(name, ""))) and any(map(text.lower().__contains__, SUFFIXES)):
            for entry in cell if isinstance(cell, list) else [cell]:
                yield from named_files(str(entry))
            if name in columns.options:
                yield from (entry for entry in pictures_in(cell) if isinstance(entry, str) and is_picture(entry))


class PictureLookup:
    """Collects each table's paths with `add`, and then names their pictures with `finish`."""

    def __init__(self, files: Sequence[HashedFile], picture_folder: str | None) -> None:
        self._index, self._picture_folder = FileIndex(files), picture_folder
        self._hashes: dict[str, dict[str, str | None]] = defaultdict(dict)  # by table and path
        self._faults: dict[tuple[str, str], str] = {}
        self._held_by: dict[str, list[Picture]] = {}  # by the id of the row that holds them
        self._causes: dict[str, str] = {}
        self.found: dict[str, dict[str, Sequence[Picture]]] = defaultdict(dict)  # by table and path
        self.paths: dict[str, str] = {}  # each picture's whole path, by its name

    def _find(self, file: HashedFile, paths: Iterable[str]) -> dict[str, str]:
        finder = PictureFinder(self._index, file, self._picture_folder)
        hashes = finder.hashes(sorted(path for path in paths if not is_address(path))) if self._index.files else {}
        self._faults |= {(file.relative, path): fault for path, fault in finder.faults.items()}
        return hashes

    def names_files(self, lines: Sequence[Line], column: str) -> bool:
        """Return whether any path in the column leads to a file."""
        return bool(self._find(lines[0].file, paths_in(lines, [column])))

    def add(self, lines: Sequence[Line], spec: TableSpec, takes_loose_paths: bool) -> set[str]:
        """Look for the files of one table's rows, and return the loose paths that lead to none."""
        file, columns, held = lines[0].file, spec.columns, dict[str, str | None]()
        for cells in (line.cells for line in lines) if columns.pictures else ():
            entries = [entry for name in columns.pictures for entry in pictures_in(cells.get(name, ""))]
            # VLMEvalKit gives a repeated picture as the index of the row that holds it.
            if columns.id and (own := [entry for entry in entries if isinstance(entry, Picture)]):
                self._held_by[str(cells.get(columns.id)).strip()] = own
            for path, content in zip(entries, pictures_in(cells.get(columns.picture_bytes or "", "")), strict=False):
                if isinstance(path, str) and isinstance(content, Picture):
                    held.setdefault(path, content.sha256)
        paths = paths_in(lines, columns.pictures)
        loose = set(loose_paths(lines, spec)) - paths if takes_loose_paths else set()
        self._hashes[file.relative] |= dict.fromkeys(paths) | self._find(file, paths) | held | self._find(file, loose)
        return loose - self._hashes[file.relative].keys()

    def finish(self) -> None:
        """Name each picture by the shortest ending of its path that tells it from the others."""
        contents = defaultdict(set)
        for own in self._hashes.values():
            for path, sha256 in own.items():
                contents[path].add(sha256)
        # Where two tables mean different files by one path, their folders tell the names apart.
        whole = {
            (table, path): f"{PurePosixPath(table).parent}/{path}" if len(contents[path] - {None}) > 1 else path
            for table, own in self._hashes.items()
            for path in own
        }
        names = short_names(at for (_, path), at in whole.items() if path not in self._held_by)
        for (table, path), at in whole.items():
            self.found[table][path] = self._held_by.get(path) or [Picture(names[at], self._hashes[table][path])]
            if not self.found[table][path][0].sha256:
                self._causes[self.found[table][path][0].name] = self.why_missing(table, path)
        self.paths = {name: "/".join(steps_of(path)) for path, name in names.items()}

    def why_missing(self, table: str, path: str) -> str:
        """Return a sentence that says why the path has no file, and what to do."""
        if is_address(path):
            return "the picture is an address, and none is fetched. Download it, and give its path."
        cause = f", and {fault}" if (fault := self._faults.get((table, path))) else ""
        return f"'{path}' is not there{cause}. Fix the path, or set dataset.picture_folder."

    def fault(self, pictures: Iterable[Picture]) -> str:
        """Return why the first missing picture is missing, or "" if none is."""
        for picture in (picture for picture in pictures if not picture.sha256):
            if picture.name in self._causes or is_picture(picture):  # any other stands for a caption or a tag
                return self._causes.get(picture.name, "the picture's base64 is cut short, as a spreadsheet cuts it.")
        return ""
