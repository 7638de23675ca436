"""Finding the columns that hold a table's options."""

import re
import string
from collections.abc import Collection, Iterable, Iterator, Sequence

from seethink.benchmarks.table.answers import fitting_notation
from seethink.benchmarks.table.cells import Table
from seethink.benchmarks.table.options import read_options, split_inline
from seethink.core.errors import UserError
from seethink.core.guesses import Ambiguous, record, settle

_ONE_OPTION = re.compile(r"(?:option|choice|opt?|选项)_?([a-r]|\d{1,2})|\(?([a-z])[.)]?")
_IN_A_SERIES = re.compile(r"(.*?)(?:_([a-m])|_?(\d{1,2}))")
_SUGGESTS_OPTIONS = re.compile("opt|choice|cand|altern|answer|ending|^[01]$")
_SAMPLED_ROWS = 200


def _from_the_start(found: dict[str, str]) -> tuple[list[str], list[str]]:
    """Of columns by their letter or number: those that count up without a gap, and those just behind the gap."""
    for keys in (string.ascii_lowercase, [str(n) for n in range(27)], [str(n) for n in range(1, 27)]):
        count = next((index for index, key in enumerate(keys) if key not in found), len(keys))
        if count > 1:
            return [found[key] for key in keys[:count]], [found[key] for key in keys[count:][:2] if key in found]
    return [], [name for key, name in found.items() if key in ("a", "b", "c", "d") or name != key]


def find_options(table: Table, taken: Collection[str | None], listed: str | None) -> list[str]:
    """`listed` is the column that has a usual name for a list of options, if there is one."""
    key, found = "dataset.columns.options", dict[str, str]()
    for name in (name for name in table.columns if name not in taken):
        if (match := _ONE_OPTION.fullmatch(name)) and found.setdefault(letter := match[1] or match[2], name) != name:
            settle(f"column of option {letter}", [found[letter], name], key=key, where=table.name)
    series, stray = _from_the_start(found)
    if stray and not listed:
        raise Ambiguous(f"{table.name}: '{stray[0]}' looks like one of several options. List them as {key}.")
    if not series:
        return [listed] if listed else []
    if listed and table.columns[listed]:
        pairs = ((row.get(name), row.get(listed)) for row in table.rows.values() for name in series[:2])
        if not all(_bare(option) in _bare(options) for option, options in pairs):
            settle("options", [", ".join(series), listed], key=key, where=table.name)
    record("options column", ", ".join(series))
    return series


def _bare(cell: object) -> str:
    return re.sub(r"[^0-9A-Za-z]|\\u\w{4}|\\n", "", str(cell or ""))


def _readings(table: Table, unused: Sequence[str]) -> Iterator[list[str]]:
    by_start: dict[str, dict[str, str]] = {}
    for match in filter(None, map(_IN_A_SERIES.fullmatch, unused)):
        by_start.setdefault(match[1], {})[match[2] or match[3]] = match[0]
    yield from filter(None, (_from_the_start(found)[0] for found in by_start.values()))
    for name in unused:
        if all(not isinstance(cell, str) or "|" in cell or cell.startswith("[") for cell in table.columns[name]):
            yield [name]


def _answers_point_into(table: Table, reading: list[str], answer: str) -> bool:
    """Numbers need more evidence than letters, since a count or a mark is a small number too."""
    rows = [row for row in table.rows.values() if isinstance(row.get(answer), str) and row[answer]][:_SAMPLED_ROWS]
    try:
        listed = [[str(option) for option in read_options([row.get(name, "") for name in reading], "")] for row in rows]
    except UserError:
        return False
    vary = len(reading) == 1 or len(set(map(tuple, listed))) > len(rows) / 2
    are_texts = vary and any(character.isalpha() for own in listed for character in "".join(own))
    notations = ["letter", *["index0"] * are_texts, *["index0", "index1"] * bool(_SUGGESTS_OPTIONS.search(reading[0]))]
    pairs = [([row[answer]], own) for row, own in zip(rows, listed, strict=True)]
    if len(reading) > 1 and _SUGGESTS_OPTIONS.search(reading[0]):
        # Unlike further accepted answers, options hold the answer once, and not always in one place.
        places = {own.index(text) if own.count(text) == 1 else None for (text,), own in pairs}
        if len(places) > 1 and None not in places:
            return True
    return bool(rows) and any(all(fitting_notation(*pair, [notation]) for pair in pairs) for notation in notations)


def columns_listing_options(table: Table, names: Iterable[str], answer: str) -> Iterator[str]:
    """Those whose every text lists options A, B, ..., of which the row's answer is the letter."""
    rows = [row for row in table.rows.values() if isinstance(row.get(answer), str) and row[answer]][:_SAMPLED_ROWS]
    for name in names:
        splits = ((row[answer], split_inline(str(row.get(name, "")))) for row in rows)
        if rows and all(split and fitting_notation([text], split[1], ["letter"]) for text, split in splits):
            yield name


def refuse_unclaimed_options(table: Table, unused: Sequence[str], question: str | None, answer: str) -> None:
    """Stops where the answers are the letters or numbers of columns with other names, such as `ending0`, `ending1`."""
    found = [", ".join(names) for names in _readings(table, unused) if _answers_point_into(table, names, answer)]
    if found and not (question and any(map(split_inline, table.texts(question)[:_SAMPLED_ROWS]))):
        settle("options", [*found, "none"], key="dataset.columns.options", where=table.name)
