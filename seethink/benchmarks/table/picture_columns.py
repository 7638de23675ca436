"""Finding the columns that hold a table's pictures, by their content and then by their name."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from seethink.benchmarks.table.cells import Table, is_address, is_picture, pictures_in
from seethink.benchmarks.table.paths import PICTURE_WORD, SOLUTION_WORDS, ends_alike
from seethink.core.guesses import Ambiguous, settle
from seethink.core.items import Picture
from seethink.files.pictures import PICTURE_COLUMNS

# Such a column holds a solution, or a model's attempt at one. It is never shown unasked.
REVEALING = re.compile(rf"(?<![a-z])(?:{SOLUTION_WORDS}|analysis|reasoning|response|hit)s?(?![a-z])|答案|解析|解答")
_PICTURE_NAME = re.compile(rf"{PICTURE_WORD}(?:_?(?:name|id|path|file|filename|file_name|list|url)s?)?")
_ONE_PICTURE = re.compile(r"(?:image|picture|img|图片)_?\d{1,2}")
_NUMBERED = re.compile(r"(\D+?)_?(\d{1,2})(_\D+)?")
# Also the words that pandas writes in place of a Pillow image.
_OTHER_MEDIA = re.compile(r"\A<PIL\.|\.(?:svg|heic|heif|avif|dcm|jfif|mp4|mov|avi|webm|mkv)\Z", re.I)
_SAMPLED_CELLS = 200

Reading = list[str]  # the columns that would hold the pictures


@dataclass(frozen=True)
class PictureColumns:
    """A `doubt` stops only a run that uses pictures."""

    names: Reading
    content: str | None = None  # holds the files that `names` gives the paths of
    doubt: str = ""
    rivals: list[str] = field(default_factory=list)  # if there are any, the doubt holds only where they name files
    is_stated: bool = False
    is_tentative: bool = False  # known by name alone, so they are pictures only where they name files


def numbered_series(names: Collection[str]) -> list[Reading]:
    """`image_1` and `image_2` are one reading, and so are `image` and `image_2`."""
    series: dict[str, dict[int, str]] = {}
    for name in names:
        if match := _NUMBERED.fullmatch(name):
            series.setdefault(match[1] + (match[3] or ""), {})[int(match[2])] = name
    alone = []
    for name in names:
        if name in series and min(series[name]) == 2:
            series[name][1] = name
        elif not _NUMBERED.fullmatch(name):
            alone.append([name])
    return [[members[number] for number in sorted(members)] for members in series.values()] + alone


def _sample(cells: list[Any]) -> list[Any]:
    return [entry for cell in cells[:: len(cells) // _SAMPLED_CELLS + 1] for entry in pictures_in(cell)]


def _holds_pictures(table: Table, name: str) -> bool:
    """VLMEvalKit's `image` can hold more row indices than pictures, so one embedded picture is enough."""
    firsts = (cell[0] if isinstance(cell, list) else cell for cell in table.columns[name])
    entries = _sample(table.columns[name])
    is_embedded = any(isinstance(cell, Picture) and is_picture(cell) for cell in firsts)
    return is_embedded or 2 * sum(map(is_picture, entries)) > len(entries)


def _is_same_file(one: Any, other: Any) -> bool:
    return ends_alike(one, other) if isinstance(one, str) and isinstance(other, str) else bool(one == other)


def _is_usual(reading: Reading) -> bool:
    return reading[0] in PICTURE_COLUMNS or bool(_ONE_PICTURE.fullmatch(reading[0]))


def _rank(reading: Reading) -> int:
    return -1 if _ONE_PICTURE.fullmatch(reading[-1]) else (*PICTURE_COLUMNS, reading[0]).index(reading[0])


def _distinct(table: Table, names: list[str]) -> list[tuple[Reading, list[Any]]]:
    """The readings that give different pictures, each with some of them. The most usual name comes first."""
    found: list[tuple[Reading, list[Any]]] = []
    for reading in sorted(numbered_series(names), key=_rank):
        entries = [entry for name in reading for entry in _sample(table.columns[name])]
        if entries and not any(
            len(seen) == len(entries) and all(map(_is_same_file, seen, entries)) for _, seen in found
        ):
            found.append((reading, entries))
    return [(reading, entries) for reading, entries in found if not is_address(entries[0])] or found


def _doubt(table: Table, readings: list[Reading]) -> str:
    key = "dataset.columns.pictures, which also takes a list of columns, or none"
    try:
        settle("picture column", map(", ".join, readings), key=key, where=table.name)
    except Ambiguous as error:
        return str(error)
    return ""


def _by_name_alone(table: Table, free: list[str], withheld: list[str]) -> PictureColumns:
    if usual := [name for name in PICTURE_COLUMNS if name in free and table.columns[name]]:
        return PictureColumns(usual[:1], doubt=_doubt(table, [usual[:1]]))
    named = [[name] for name in free if _PICTURE_NAME.fullmatch(name) and table.columns[name]]
    unshown = [name for name in free if (texts := table.texts(name)) and all(map(_OTHER_MEDIA.search, texts))]
    if doubtful := named or [[name] for name in (*withheld, *unshown)]:
        return PictureColumns(named[0] if named else [], doubt=_doubt(table, [*doubtful, ["none"]]), is_tentative=True)
    return PictureColumns([])


def find_pictures(table: Table, taken: Collection[str | None]) -> PictureColumns:
    unclaimed = [name for name in table.columns if name not in taken and name.partition(".")[0] not in taken]
    free = [name for name in unclaimed if not REVEALING.search(name)]
    holding = [name for name in unclaimed if _holds_pictures(table, name)]
    likely = [name for name in free if name in holding or _ONE_PICTURE.fullmatch(name)]
    # A nested record, such as `meta_info`, often tells where the picture came from.
    readings = _distinct(table, [name for name in likely if not table.is_field(name)]) or _distinct(table, likely)
    if not readings:
        return _by_name_alone(table, free, holding)
    embedded = [reading for reading, entries in readings if any(isinstance(entry, Picture) for entry in entries)]
    (first, _), *others = readings
    if len(readings) == 2 and len(embedded) == 1 and re.search(rf"{PICTURE_WORD}|bytes|base64", embedded[0][0]):
        # The same pictures twice: by content and by path.
        is_pair = embedded[0] != first and len(embedded[0] + first) == 2
        names, content = (first, embedded[0][0]) if is_pair else (embedded[0], None)
        _doubt(table, embedded)
        return PictureColumns(names, content)
    may_be_notes = _is_usual(first) and all(reading not in embedded for reading, _ in others)
    rivals = [name for reading, _ in others for name in reading] if may_be_notes else []
    return PictureColumns(first, doubt=_doubt(table, [reading for reading, _ in readings]), rivals=rivals)
