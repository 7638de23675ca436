"""A question's options: from columns, from one cell, or from the end of the question itself."""

import re
from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.table import LETTERS
from seethink.benchmarks.table.cells import as_text
from seethink.core.errors import UserError, first_few
from seethink.core.guesses import record
from seethink.core.items import Picture
from seethink.files.printed import as_list, as_record

_OWN_LETTER = re.compile(r"\(?([A-Ma-m])[.):、：] ?(.+)", re.S)
_SPECIES = re.compile(r"[A-Z]\. [a-z]{2,}(?:[aio]|ae|[iu]s|um|[ae]ns|er|ile|ense)")
_NAME = re.compile(rf"{_SPECIES.pattern}|[A-Z]\. [A-ZÀ-Þ][\w'’-]+")
# A letter that opens an option, such as `(B)`, `B.` or `B:`, unless it ends a word or a formula.
_MARKER = re.compile(r"(?<![^\s,;，；。？?:：)）])([(（]?)([A-Ma-m])([.):、：．）])")
_HEADING = re.compile(r"(?:(?:answer )?options|choices|选项)\s{0,4}[:：]\s{0,8}\Z", re.I)
_PLACE = re.compile(r"\d+|(?<=[ _])[A-M]\Z|(?<=OPTION)[A-M]\Z|(?<=CHOICE)[A-M]\Z")
_MARKS = ({"0", "1"}, {"0.0", "1.0"}, {"False", "True"})


def split_inline(text: str) -> tuple[str, list[str]] | None:
    """The text before its last run of options A, B, ..., and those options. All their markers have one style."""
    runs: dict[tuple[str, str, bool, bool], list[re.Match[str]]] = {}
    finished = []
    for marker in _MARKER.finditer(text):
        opens_line = "\n" in text[max(0, marker.start() - 8) : marker.start()].rstrip(" \t")[-1:] or not marker.start()
        # Options on lines of their own may mention letters too.
        for own_lines in {False, opens_line}:
            run = runs.get(style := (marker[1], marker[3], marker[2].isupper(), own_lines), [])
            if marker[2] in "Aa":
                runs[style] = [marker]
            elif run and len(run) == LETTERS.index(marker[2].upper()):
                run.append(marker)
                finished += [(own_lines, run)] * (len(run) == 2)
    if not finished:
        return None
    _, run = max(finished, key=lambda found: (found[1][-1].start(), len(found[1]), found[0]))
    on_lines = [other for own_lines, other in finished if own_lines and other[0].start() <= run[0].start()]
    if on_lines and "\n" not in text[on_lines[-1][-1].start() : run[0].start()]:
        run = on_lines[-1]
    headed = [found for found in finished if _HEADING.search(text, max(0, (at := found[1][0].start()) - 40), at)]
    if headed:
        _, run = max(headed, key=lambda found: (found[1][0].start(), found[0]))
    ends = [marker.start() for marker in run[1:]] + [len(text)]
    options = [text[marker.end() : end].strip() for marker, end in zip(run, ends, strict=True)]
    options = [option.rstrip(",;，； ") for option in options[:-1]] + options[-1:]
    # What follows the last option's line, such as "Answer with a letter.", is still part of the question.
    last, _, rest = options[-1].partition("\n") if all("\n" not in o for o in options[:-1]) else (options[-1], "", "")
    options[-1] = last.strip()
    question = "\n".join(filter(None, [_HEADING.sub("", text[: run[0].start()]).strip(), rest.strip()]))
    return (question, options) if sum(map(bool, options)) > 1 else None


def has_heading(text: str) -> bool:
    return bool(re.search(_HEADING.pattern.removesuffix(r"\Z"), text, re.I))


def _from_mapping(cell: dict[Any, Any]) -> list[Any]:
    if isinstance(cell.get("text"), list):  # ARC's layout, beside a list of labels
        cell = dict(zip(cell.get("label") or LETTERS, cell["text"], strict=False))
    by_key = {str(key).strip("(). ").upper(): value for key, value in cell.items()}
    if by_key and by_key.keys() <= set(LETTERS):
        return [by_key.get(letter, "") for letter in LETTERS]
    is_series = len({_PLACE.sub("", key) for key in by_key}) == 1
    marks = [str(value) for value in cell.values()]
    if set(marks) in _MARKS and not (is_series and len(marks) == 2):  # {"cat": 0, "dog": 1} marks the right one
        return list(map(str, cell))
    return [by_key[key] for key in sorted(by_key, key=lambda key: (len(key), key))] if is_series else [*cell.values()]


def own_labels(cell: Any) -> list[Any]:
    """What ARC's layout calls a row's options: mostly letters, and in some rows numbers."""
    cell = as_record(cell)
    labels = cell.get("label") if isinstance(cell, dict) and isinstance(cell.get("text"), list) else None
    return labels if isinstance(labels, list) else []


def _from_cell(cell: Any, where: str) -> list[Any]:
    cell = as_record(cell)
    if isinstance(cell, dict):
        return _from_mapping(cell)
    if (listed := as_list(cell, where)) is not None:
        if listed and all(isinstance(entry, dict) and {"label", "text"} <= entry.keys() for entry in listed):
            by_label = {str(entry["label"]): entry["text"] for entry in listed}
            if len(by_label) == len(listed):
                return _from_mapping(by_label)
        return [entry.get("text", entry) if isinstance(entry, dict) else entry for entry in listed]
    text = as_text(cell, "options", where)
    if re.match(r"""[\[{]\s*["']""", text) and text.endswith(("]", "}")):
        raise UserError(f"{where}: the options cannot be read. Write them as a JSON list of texts.")
    if "\n" not in text and "|" not in text and (inline := split_inline(text)) and not inline[0]:
        return list(inline[1])
    options = text.rstrip("|").split("\n" if "\n" in text else "|") if text else []
    if not all(option.strip() for option in options):  # a gap here is likelier a separator inside an option
        raise UserError(f"{where}: an option is empty. Remove it, or write the options as a JSON list.")
    return options


def read_options(cells: Sequence[Any], where: str) -> list[str | Picture]:
    """In letter order. A gap stays as "", so that later options keep their letters."""
    listed = _from_cell(cells[0], where) if len(cells) == 1 else cells
    options = [cell if isinstance(cell, Picture) else as_text(cell, "options", where) for cell in listed]
    while options and not options[-1]:
        options.pop()
    if (count := sum(map(bool, options))) == 1 or len(options) > len(LETTERS):
        raise UserError(
            f"{where}: {count} options, where 2 to {len(LETTERS)} are taken. Give a column for each, a JSON "
            "list, or one cell with | between them."
        )
    return options


def without_letters(options: Sequence[str]) -> list[str] | None:
    """None unless every option begins with its own letter."""
    bare = []
    for letter, option in zip(LETTERS, options, strict=False):
        found = _OWN_LETTER.fullmatch(option)
        if option and not (found and found[1].upper() == letter):
            return None
        bare.append(found[2].strip() if found else "")
    return bare


def has_shuffled_letters(options: Sequence[str]) -> bool:
    """Whether `B. dog` comes before `A. cat`, so that a letter could mean its place or its own."""
    letters = "".join(found[1] for found in map(_OWN_LETTER.fullmatch, options) if found)
    in_order = LETTERS[: len(options)]
    return letters != in_order and "".join(sorted(letters)) == in_order and not all(map(_NAME.fullmatch, options))


def strip_letters(rows: Sequence[list[str]], setting: str | None) -> list[list[str]]:
    """Each row's options without their own letters. The `B.` of `B. subtilis` or `B. Russell` is an initial."""
    bare = [without_letters(options) if setting != "keep" else None for options in rows]
    lettered = {tuple(options) for options, own in zip(rows, bare, strict=True) if own}
    is_habit = len(lettered) >= len({tuple(options) for options in rows} - lettered)
    pattern = _SPECIES if is_habit else _NAME
    initials = {options for options in lettered if all(pattern.fullmatch(option) for option in options if option)}
    if setting or (is_habit and initials != lettered):
        initials = set()
    if lettered and not setting:
        kept = f"kept as initials in {first_few([', '.join(options) for options in sorted(initials)], 1)}"
        record(
            "option letters", f"{kept} (dataset.option_letters)" if initials else "stripped (dataset.option_letters)"
        )
    return [own if own and tuple(options) not in initials else options for options, own in zip(rows, bare, strict=True)]
