"""Proposes the columns that hold a table's pictures, by their content and then by their name."""

from collections.abc import Callable

from seethink.benchmarks.table import names
from seethink.benchmarks.table.cells import is_address, is_picture, pictures_in
from seethink.benchmarks.table.draft import SAMPLED_ROWS, Draft
from seethink.core.items import Picture
from seethink.files.picture_paths import PICTURE_WORDS, ends_alike, has_word
from seethink.files.pictures import PICTURE_COLUMNS

_OTHER_MEDIA = (".svg", ".heic", ".heif", ".avif", ".dcm", ".jfif", ".mp4", ".mov", ".avi", ".webm", ".mkv")
_ENDINGS = ("", "name", "id", "path", "file", "filename", "list", "url")
_NAMES = {word + ending for word in PICTURE_WORDS for ending in _ENDINGS}


def find_pictures(draft: Draft, names_files: Callable[[str], bool]) -> None:
    """Fill in the roles `pictures` and `picture_bytes`. `names_files` tells whether a column's paths exist."""
    table, free = draft.table, draft.free()
    samples = {name: (cells := table.columns[name])[:: len(cells) // SAMPLED_ROWS + 1] for name in free}
    entries = {name: [entry for cell in cells for entry in pictures_in(cell)] for name, cells in samples.items()}
    # Every cell is looked at, since VLMEvalKit's `image` may hold more indices of other rows than pictures.
    firsts = {name: (cell[0] if isinstance(cell, list) else cell for cell in table.columns[name]) for name in free}
    held = {name for name in free if any(isinstance(cell, Picture) and is_picture(cell) for cell in firsts[name])}
    holding = [name for name, own in entries.items() if name in held or 2 * sum(map(is_picture, own)) > len(own)]
    shown = [name for name in holding if not names.is_revealing(name)]
    # A nested record, such as `meta_info`, and a web address often tell only where the picture came from.
    shown = [name for name in shown if not table.is_field(name)] or shown
    shown = [name for name in shown if name in held or not is_address(entries[name][0])] or shown
    numbered = [name for name in free if name[-1:].isdecimal() and names.stem_of(name) in PICTURE_WORDS]
    readings = [own for own in names.numbered_series([*dict.fromkeys(shown + numbered)]) if any(map(entries.get, own))]
    readings.sort(key=lambda own: -1 if own[-1] in numbered else (*PICTURE_COLUMNS, own[0]).index(own[0]))
    if not readings:
        named = [name for name in free if entries[name] and name.replace("_", "").removesuffix("s") in _NAMES]
        firsts_shown = {name: str(own[0]) for name, own in entries.items() if own}
        media = [name for name, text in firsts_shown.items() if text.endswith(_OTHER_MEDIA) or text[:5] == "<PIL."]
        if found := [name for name in PICTURE_COLUMNS if entries.get(name)] or list(filter(names_files, named)):
            draft.roles["pictures"] = found[:1]
        elif doubtful := named or holding or media:
            draft.guess("pictures", [], f"'{doubtful[0]}' may be meant as the pictures, but none of it would be shown")
        return
    first, *others = readings
    embedded = [own for own in readings if held.intersection(own)]

    def is_rival(other: list[str]) -> bool:
        ours, theirs = ([str(entry) for name in own for entry in entries[name]] for own in (first, other))
        is_copy = len(ours) == len(theirs) and all(map(ends_alike, ours, theirs))
        is_usual = first[0] in PICTURE_COLUMNS or first[-1] in numbered
        return not is_copy and (other in embedded or not is_usual or any(map(names_files, other)))

    if len(embedded) == 1 == len(others) and has_word(embedded[0][0], {*PICTURE_WORDS, "bytes", "base"}):
        # These are the same pictures twice: by path and by content.
        is_pair = embedded[0] != first and len(embedded[0] + first) == 2
        draft.roles |= {"pictures": first, "picture_bytes": embedded[0]} if is_pair else {"pictures": embedded[0]}
    else:
        draft.choose("pictures", [first, *filter(is_rival, others)])
