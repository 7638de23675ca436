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


def _by_name(draft: Draft, filled: list[str], withheld: list[str], names_files: Callable[[str], bool]) -> None:
    """Take a column such as `image_id` only if it names files. Pictures that cannot be shown are a doubt."""

    def holds_other_media(name: str) -> bool:
        texts = draft.table.texts(name)
        return bool(texts) and all(text.endswith(_OTHER_MEDIA) or text.startswith("<PIL.") for text in texts)

    named = [name for name in filled if name.replace("_", "").removesuffix("s") in _NAMES]
    if found := [name for name in PICTURE_COLUMNS if name in filled] or list(filter(names_files, named)):
        draft.roles["pictures"] = found[:1]
    elif doubtful := named or withheld or list(filter(holds_other_media, filled)):
        draft.guess("pictures", [], f"'{doubtful[0]}' may be meant as the pictures, but none of it would be shown")


def _embeds_pictures(cells: list[object]) -> bool:
    """Return whether any cell holds a picture's content. VLMEvalKit's `image` can hold more row indices than those."""
    firsts = (cell[0] if isinstance(cell, list) else cell for cell in cells)
    return any(isinstance(cell, Picture) and is_picture(cell) for cell in firsts)


def find_pictures(draft: Draft, names_files: Callable[[str], bool]) -> None:
    """Fill in the roles `pictures` and `picture_bytes`, unless the user has named the pictures."""
    if "pictures" in draft.stated:
        return
    table, free = draft.table, draft.free()
    samples = {name: (cells := table.columns[name])[:: len(cells) // SAMPLED_ROWS + 1] for name in free}
    entries = {name: [entry for cell in cells for entry in pictures_in(cell)] for name, cells in samples.items()}
    held = {name for name in free if _embeds_pictures(table.columns[name])}
    holding = [name for name, own in entries.items() if name in held or 2 * sum(map(is_picture, own)) > len(own)]
    shown = [name for name in holding if not names.is_revealing(name)]
    # A nested record, such as `meta_info`, and an address often tell only where the picture came from.
    shown = [name for name in shown if not table.is_field(name)] or shown
    shown = [name for name in shown if name in held or not is_address(entries[name][0])] or shown
    numbered = [name for name in free if name[-1:].isdecimal() and names.stem_of(name) in PICTURE_WORDS]
    readings = [own for own in names.numbered_series([*dict.fromkeys(shown + numbered)]) if any(map(entries.get, own))]
    readings.sort(key=lambda own: -1 if own[-1] in numbered else (*PICTURE_COLUMNS, own[0]).index(own[0]))
    if not readings:
        _by_name(draft, [name for name in free if entries[name]], holding, names_files)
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
