"""A question's pictures: from what its row says to a name and a file."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from seethink.benchmarks.table.cells import Table, is_address, pictures_in
from seethink.benchmarks.table.columns import Columns
from seethink.benchmarks.table.paths import FileIndex, PictureFinder, ends_alike, short_names, steps_of
from seethink.benchmarks.table.rows import Question
from seethink.benchmarks.table.tags import named_files
from seethink.core.guesses import record
from seethink.core.items import Picture
from seethink.files.digests import HashedFile


@dataclass(frozen=True)
class Sheet:
    """One file's questions."""

    file: HashedFile
    columns: Columns
    questions: list[Question]
    rival_paths: set[str]  # in columns that might hold the pictures too

    @property
    def column_paths(self) -> set[str]:
        cells = (cell for question in self.questions for cell in question.cells)
        return {entry for cell in cells for entry in cell if isinstance(entry, str)}

    @cached_property
    def loose_paths(self) -> set[str]:
        is_off = not self.columns.pictures.names and self.columns.pictures.is_stated
        return set() if is_off else {path for question in self.questions for path in question.loose_paths}


def rival_paths(table: Table, columns: Columns) -> set[str]:
    cells = (cell for name in columns.pictures.rivals for cell in table.columns[name])
    return {entry for cell in cells for entry in pictures_in(cell) if isinstance(entry, str)}


def _with_shared_pictures(questions: Sequence[Question]) -> None:
    """VLMEvalKit gives a repeated picture as the index of the row that holds it."""
    own = {row.id: [entry for cell in row.cells for entry in cell] for row in questions}
    held = {key: entries for key, entries in own.items() if any(isinstance(entry, Picture) for entry in entries)}
    for row in questions:
        row.cells = [[found for entry in cell for found in held.get(str(entry), [entry])] for cell in row.cells]


def _held_files(questions: Sequence[Question]) -> dict[str, str]:
    """The hash by path, where the table holds the file too. A row whose path another file has goes by content."""
    held: dict[str, str] = {}
    for question in (question for question in questions if question.contents):
        for index, (path, content) in enumerate(zip(question.cells[0], question.contents, strict=False)):
            if isinstance(path, str) and content.sha256 and held.setdefault(path, content.sha256) != content.sha256:
                question.cells[0][index] = content
    return held


class PictureLookup:
    """The pictures of all the tables' paths. Each table's paths are relative to that table."""

    def __init__(self, sheets: Sequence[Sheet], files: Sequence[HashedFile], picture_folder: str | None) -> None:
        _with_shared_pictures([question for sheet in sheets for question in sheet.questions])
        self.doubt = ""  # why no run may use the pictures
        self._causes: dict[tuple[str, str], str] = {}
        index = FileIndex(files)
        hashes = {sheet.file.relative: self._find(sheet, index, picture_folder) for sheet in sheets}
        contents = defaultdict(set)
        for path, sha256 in itertools.chain.from_iterable(own.items() for own in hashes.values()):
            contents[path].add(sha256)
        # Where two tables mean different files by one path, their folders tell the names apart.
        whole = {
            (table, path): f"{PurePosixPath(table).parent}/{path}" if len(contents[path] - {None}) > 1 else path
            for table, own in hashes.items()
            for path in own
        }
        names = short_names(whole.values())
        self._pictures = {(table, path): Picture(names[at], hashes[table][path]) for (table, path), at in whole.items()}
        self.paths = {name: "/".join(steps_of(path)) for path, name in names.items()}

    def _find(self, sheet: Sheet, index: FileIndex, picture_folder: str | None) -> dict[str, str | None]:
        held = _held_files(sheet.questions)
        columns, paths = sheet.columns.pictures, sheet.column_paths
        finder = PictureFinder(index, sheet.file, picture_folder)
        found = finder.hashes(sorted(path for path in paths if not is_address(path))) | held
        if columns.is_tentative and found:
            record("picture column", columns.names[0])
        elif columns.is_tentative:
            self.doubt, paths = self.doubt or columns.doubt, set()
            for question in sheet.questions:
                question.cells = []
        elif not columns.rivals or finder.hashes(sorted(sheet.rival_paths)):
            self.doubt = self.doubt or columns.doubt
        else:
            record("picture column", ", ".join(columns.names))
        loose = finder.hashes(sorted(path for path in sheet.loose_paths - paths if not is_address(path)))
        self._causes |= {(sheet.file.relative, path): cause for path, cause in finder.faults.items()}
        self._check_tags(sheet, sheet.loose_paths - paths - loose.keys())
        return {path: found.get(path) for path in paths} | loose

    def _check_tags(self, sheet: Sheet, unfound: set[str]) -> None:
        for question in sheet.questions if unfound else ():
            own = [entry for cell in question.cells for entry in cell if isinstance(entry, str)]
            for path in unfound.intersection(named_files(question.all_text)):
                if is_address(path):
                    record("addresses of pictures in the text", "left as text, since none is fetched")
                elif not any(question.cells) or (own and not any(ends_alike(path, entry) for entry in own)):
                    fix = "If the tag is only text, set dataset.columns.pictures=none."
                    self.doubt = self.doubt or f"{question.where}: {self.why_missing(sheet, path)} {fix}"

    def get(self, sheet: Sheet, path: str) -> Picture | None:
        return self._pictures.get((sheet.file.relative, path))

    def picture(self, sheet: Sheet, entry: str | Picture) -> Picture:
        return entry if isinstance(entry, Picture) else self._pictures[sheet.file.relative, entry]

    def why_missing(self, sheet: Sheet, entry: str | Picture) -> str:
        if isinstance(entry, Picture):
            return "the picture's base64 is cut short, as a spreadsheet would cut it."
        if is_address(entry):
            return "the picture is an address, and none is fetched. Download it, and give its path."
        cause = self._causes.get((sheet.file.relative, entry))
        fix = "" if cause and "picture_folder" in cause else " Fix the path, or set dataset.picture_folder."
        return f"'{entry}' is not there{f', and {cause}' if cause else ''}.{fix}"
