"""A question's options: from columns, from one cell, or from the end of the question itself."""

import re
from collections.abc import Sequence
from typing import Any

from seethink.benchmarks.table import LETTERS
from seethink.core.errors import UserError
from seethink.core.items import Picture
from seethink.files.printed import as_list, as_record

OWN_LETTER = re.compile(r"\(?([A-Ma-m])[.):、：] ?(.+)", re.S)
_SPECIES = re.compile(r"[A-Z]\. [a-z]{2,}(?:[aio]|ae|[iu]s|um|[ae]ns|er|ile|ense)")
_PERSON = re.compile(r"[A-Z]\. [A-ZÀ-Þ][\w'’-]+")
# A letter that opens an option, such as `(B)`, `B.` or `B:`, unless it ends a word or a formula.
_MARKER = re.compile(r"(?<![^\s,;，；。？?:：)）])([(（]?)([A-Ma-m])([.):、：．）])")
_HEADING = re.compile(r"(?:(?:answer )?options|choices|选项)\s{0,4}[:：]\s{0,8}\Z", re.I)
_MARKS = ({"0", "1"}, {"0.0", "1.0"}, {"False", "True"})


def _last_run(text: str) -> list[re.Match[str]]:
    """Return the markers of the text's last list A, B, ..., all in one style."""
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
                finished += [(own_lines, run)] if len(run) == 2 else []
    if not finished:
        return []
    if headed := [found for found in finished if _HEADING.search(text, max(0, (at := found[1][0].start()) - 40), at)]:
        return max(headed, key=lambda found: (found[1][0].start(), found[0]))[1]
    _, run = max(finished, key=lambda found: (found[1][-1].start(), len(found[1]), found[0]))
    on_lines = [other for own_lines, other in finished if own_lines and other[0].start() <= run[0].start()]
    return on_lines[-1] if on_lines and "\n" not in text[on_lines[-1][-1].start() : run[0].start()] else run


def split_inline(text: str) -> tuple[str, list[str]] | None:
    """Return the question without the options A, B, ... that it lists, and those options. None if it lists none."""
    if not (run := _last_run(text)):
        return None
    ends = [marker.start() for marker in run[1:]] + [len(text)]
    options = [text[marker.end() : end].strip() for marker, end in zip(run, ends, strict=True)]
    options = [option.rstrip(",;，； ") for option in options[:-1]] + options[-1:]
    # What follows the last option's line, such as "Answer with a letter.", is still part of the question.
    last, _, rest = options[-1].partition("\n") if all("\n" not in o for o in options[:-1]) else (options[-1], "", "")
    options[-1] = last.strip()
    question = "\n".join(filter(None, [_HEADING.sub("", text[: run[0].start()]).strip(), rest.strip()]))
    return (question, options) if sum(map(bool, options)) > 1 else None


def marked_options(cell: Any) -> list[str] | None:
    """Return the right options of a map such as `{"cat": 0, "dog": 1}`, or None for any other cell."""
    if not isinstance(cell, dict) or set(map(str, cell.values())) not in _MARKS:
        return None
    return [text for text, mark in cell.items() if mark in ("1", "1.0", "True")]


def _from_mapping(cell: dict[Any, Any]) -> list[Any]:
    if isinstance(cell.get("text"), list):  # ARC's layout, beside a list of labels
        cell = dict(zip(cell.get("label") or LETTERS, cell["text"], strict=False))
    by_key = {str(key).strip("(). ").upper(): value for key, value in cell.items()}
    if by_key and by_key.keys() <= set(LETTERS):
        return [by_key.get(letter, "") for letter in LETTERS]
    is_series = len({key.rstrip("0123456789")[: -1 if key[-1:].isalpha() else None] for key in by_key}) == 1
    if marked_options(cell) is not None and not (is_series and len(cell) == 2):
        return list(map(str, cell))
    return [by_key[key] for key in sorted(by_key, key=lambda key: (len(key), key))] if is_series else [*cell.values()]


def own_labels(cell: Any) -> list[Any]:
    """Return what ARC's layouts call a row's options: mostly letters, and in some rows numbers."""
    cell = as_record(cell)
    if isinstance(cell, list):
        return [entry.get("label") for entry in cell if isinstance(entry, dict)]
    return list(cell.get("label") or ()) if isinstance(cell, dict) and isinstance(cell.get("text"), list) else []


def _from_cell(cell: Any) -> list[Any]:
    cell = as_record(cell)
    if isinstance(cell, dict):
        return _from_mapping(cell)
    if (listed := as_list(cell)) is not None:
        if listed and all(isinstance(entry, dict) and {"label", "text"} <= entry.keys() for entry in listed):
            by_label = {str(entry["label"]): entry["text"] for entry in listed}
            if len(by_label) == len(listed):
                return _from_mapping(by_label)
        return [entry.get("text", entry) if isinstance(entry, dict) else entry for entry in listed]
    text = str(cell).strip()
    if text.startswith(("['", '["', "{'", '{"')) and text.endswith(("]", "}")):
        raise UserError("the options are a set, which has no order, or cannot be read. Write them as a JSON list.")
    if "\n" not in text and "|" not in text and (inline := split_inline(text)) and not inline[0]:
        return list(inline[1])
    options = text.rstrip("|").split("\n" if "\n" in text else "|") if text else []
    if not all(option.strip() for option in options):  # a gap here is likelier a separator inside an option
        raise UserError("an option is empty. Remove it, or write the options as a JSON list.")
    return options


def read_options(cells: Sequence[Any]) -> list[str | Picture]:
    """Return the options in one cell or in several, in letter order. A gap stays as "", so later letters hold."""
    listed = _from_cell(cells[0]) if len(cells) == 1 else cells
    options = [cell.strip() if isinstance(cell, str) else cell for cell in listed]
    if strays := set(map(type, options)) - {str, Picture}:
        raise UserError(f"an option is a {strays.pop().__name__}. Give it as text.")
    while options and not options[-1]:
        options.pop()
    if (count := len(options) - options.count("")) == 1 or len(options) > len(LETTERS):
        raise UserError(
            f"{count} options, where 2 to {len(LETTERS)} are taken. Give a column for each, a JSON "
            "list, or one cell with | between them."
        )
    return options


def without_letters(options: Sequence[str]) -> list[str] | None:
    """Return the options without their own letters, or None unless every option begins with its own."""
    bare = []
    for letter, option in zip(LETTERS, options, strict=False):
        found = OWN_LETTER.fullmatch(option)
        if option and not (found and found[1].upper() == letter):
            return None
        bare.append(found[2].strip() if found else "")
    return bare


def are_initials(options: Sequence[str], of_people: bool = True) -> bool:
    """Return whether the options' letters read as initials, as in `B. subtilis` or `B. Russell`."""
    return all(_SPECIES.fullmatch(text) or (of_people and _PERSON.fullmatch(text)) for text in options if text)


def has_shuffled_letters(options: Sequence[str]) -> bool:
    """Return whether `B. dog` comes before `A. cat`, so that a letter could mean its place or its own."""
    if not all(map(OWN_LETTER.fullmatch, options)):
        return False
    letters, in_order = [option.lstrip("(")[0] for option in options], list(LETTERS[: len(options)])
    return letters != in_order and sorted(letters) == in_order and not are_initials(options)
