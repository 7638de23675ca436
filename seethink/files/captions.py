"""Files that give a text for each picture: FLIP's JSON, MULTI's lines of `path,text`, or a table with a header."""

import csv
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, unknown
from seethink.core.guesses import Ambiguous, settle
from seethink.files.decoding import read_text
from seethink.files.ids import counts_rows, is_id_name
from seethink.files.json_yaml import parse_json
from seethink.files.pictures import PICTURE_COLUMNS, SUFFIXES
from seethink.files.separated import unquoted
from seethink.files.tables import Row, column_name, is_table, read_table, text_cell
from seethink.files.writing import write_bytes, write_json

# For each picture as the file writes its name: its texts by key. A file of one unnamed set uses None.
Texts = list[tuple[str, dict[str | None, str]]]

_NAME_COLUMNS = (*PICTURE_COLUMNS, "name", "image_name", "image_id")
_TEXT_COLUMNS = ("caption", "text", "ocr", "ocr_text", "summary", "description", "描述", "文本")
_ROLE_WORDS = {"captioner": ("caption", "description", "描述"), "ocr": ("ocr",), "summariser": ("summar",)}
_REPLY_COLUMNS = ("response", "output", "prediction", "generated_text")
_NO_TEXT = ("prompt", "instruction", "question", "model", "length", "token", "score")
_AFTER_A_PICTURE = re.compile(rf"(?:{'|'.join(SUFFIXES)})\"? {{0,4}}([,;\t])", re.I)
_TITLE_ROWS = 20
_LONGEST_HEADER = 100_000
# A spreadsheet starts a cell at every separator, since these lines have no quotes.
_FORMULA = re.compile(r"((?:^|[,;])[ \"]*+)('*+[=+\-@])", re.M)
_GUARD_NOTE = "an apostrophe guards each formula,\n"


def _from_coco(content: dict[str, Any], path: Path) -> Texts:
    """Read COCO's caption file. A picture's captions get the keys 1, 2 and so on, in the file's order."""
    try:
        captions: dict[object, list[str]] = {picture["id"]: [] for picture in content["images"]}
        for annotation in content["annotations"]:
            captions[annotation["image_id"]].append(annotation["caption"].strip())
        return [
            (picture["file_name"], {str(number): text for number, text in enumerate(captions[picture["id"]], 1)})
            for picture in content["images"]
        ]
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(
            f"{path}: has COCO's layout, but not its captions ({error!r}). Give its caption file."
        ) from error


def _from_json(content: object, path: Path) -> Texts:
    if not isinstance(content, dict):
        raise UserError(f'{path}: expected {{"<picture>": {{"<captioner>": "text"}}}}, found no such object.')
    if isinstance(content.get("images"), list) and isinstance(content.get("annotations"), list):
        return _from_coco(content, path)
    texts: Texts = []
    for name, entry in content.items():
        by_key = entry if isinstance(entry, dict) else {None: entry}
        if not all(isinstance(text, str | None) for text in by_key.values()):
            raise UserError(f"{path}: the entry of '{name}' is not text. Give each picture one string.")
        texts.append((name, {key: text for key, text in by_key.items() if text is not None}))
    return texts


def _name_column(columns: Mapping[str, list[str]], path: Path) -> str:
    """Return the column of the pictures' paths, by its content or else by its name."""
    usual = [name for name in _NAME_COLUMNS if name in columns]
    holding = [name for name in (*usual, *columns) if any(cell.lower().endswith(SUFFIXES) for cell in columns[name])]
    if not (candidates := [name for name in holding if name in usual][:1] or holding or usual[:1]):
        raise UserError(
            f"{path}: expected the columns `picture` and `text`, found {', '.join(columns)}. Texts are matched by "
            "the pictures' paths, not by the items' ids: rename the column of paths, or add one."
        )
    return str(settle(f"picture column of {path.name}", candidates, key="the name `picture`", where=path))


def _text_column(columns: Mapping[str, list[str]], role: str, key: str | None, path: Path) -> str:
    """Return the column that `key` names, or else the only one named for the role, such as `generated_caption`."""
    if key and column_name(key) in columns:
        return column_name(key)
    texts = [name for name, cells in columns.items() if not (name.rstrip("s").endswith(_NO_TEXT) or is_id_name(name))]
    texts = [name for name in texts if not counts_rows(columns[name])] or texts
    if key and texts[1:]:
        raise unknown(f"{role}.key", key, texts, str(path))
    own = [name for name in texts if any(word in name for word in _ROLE_WORDS.get(role, _ROLE_WORDS["captioner"]))]
    plain = [name for name in texts if name in ("text", "文本")] or [name for name in texts if name in _TEXT_COLUMNS]
    plain += [name for name in _REPLY_COLUMNS if plain and name in texts]  # beside a reply, `text` may be the prompt
    if chosen := settle(f"text column of {path.name}", own or plain or texts, key=f"{role}.key", where=path):
        return chosen
    raise UserError(f"{path}: expected the columns `picture` and `text`, found no texts. Add them.")


def _from_table(path: Path, role: str, key: str | None, encoding: str | None) -> Texts:
    expected = (*_NAME_COLUMNS, *_TEXT_COLUMNS, column_name(key or "text"))
    rows: dict[int, Row] = dict(read_table(path, expected, encoding=encoding))
    if not rows:
        return []
    names = dict.fromkeys(name for row in rows.values() for name in row)
    columns = {name: [str(row.get(name, "")).strip() for row in rows.values()] for name in names}
    del columns[name_column := _name_column(columns, path)]
    text_column = _text_column(columns, role, key, path)
    texts: Texts = []
    for number, row in rows.items():
        name, text = (text_cell(row, column, f"{path}, row {number}") for column in (name_column, text_column))
        if not name:
            raise UserError(f"{path}, row {number}: names no picture. Fill it in, or remove the row.")
        texts.append((name, {None: text}))
    return texts


def _unquoted(text: str) -> str:
    return unquoted(text.strip()).strip()


def _from_lines(content: str, path: Path) -> Texts:
    """Read lines of `path,text`. They are not CSV: a text runs on to the next line that starts with a picture."""
    if is_ours := content.startswith(_GUARD_NOTE):
        content = _FORMULA.sub(lambda found: found[1] + found[2].removeprefix("'"), content)
    separator = found[1] if (found := _AFTER_A_PICTURE.search(content)) else ","
    records: list[tuple[str, list[str]]] = []
    above, is_fenced = [], content.startswith("```")  # as copied from a chat
    for number, line in enumerate(content.split("\n"), 1):
        name, parted, text = line.partition(separator)
        if _unquoted(name).lower().endswith(SUFFIXES) and (parted or " " not in line.strip()):
            if not parted:
                raise UserError(f"{path}, row {number}: no text after the picture. Write `path,text`.")
            records.append((_unquoted(name), [text]))
        elif line.strip(f"{separator} \t") and not (is_fenced and line.strip() == "```"):
            records[-1][1].append(line) if records else above.append(number)
    if len(above) > (_TITLE_ROWS if records else 1):
        raise UserError(f"{path}, row {above[1]}: expected a picture's path, a comma and its text.")
    texts = ["\n".join(lines) for _, lines in records]
    # Empty columns, which a spreadsheet adds to every row alike.
    padding = 0 if is_ours or len(texts) < 2 else min(len(text) - len(text.rstrip(separator)) for text in texts)
    texts = [text[: len(text) - padding] for text in texts]
    further_cell = re.compile(r"\s*+[^\t]++\t\s*+\S" if separator == "\t" else rf'"(?:[^"]|"")*+"{separator}\S')
    if texts and not is_ours and all(map(further_cell.match, texts)):
        raise Ambiguous(f"{path}: several columns and no header. Put `picture` and `text` above the two that count.")
    return [(name, {None: _unquoted(text)}) for (name, _), text in zip(records, texts, strict=True)]


def _header_width(content: str) -> int:
    """Return how many columns a header above the first picture names, or 0 if there is none."""
    lines = [line[:_LONGEST_HEADER] for line in content.casefold().split("\n", _TITLE_ROWS)[:_TITLE_ROWS]]
    first = next((at for at, line in enumerate(lines) if any(suffix in line for suffix in SUFFIXES)), len(lines))
    widths = [0]
    for mark in ",;\t|":
        rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in [*lines, ""][: first + 1]]
        for at, cells in enumerate(rows[:first]):
            is_usual = not {*map(column_name, cells)}.isdisjoint((*_NAME_COLUMNS, *_TEXT_COLUMNS))
            if is_usual or (at == first - 1 and len(cells) == len(rows[first])):  # other words, over rows as wide
                widths.append(sum(bool(cell.strip()) for cell in cells))
    return max(widths)


def read_picture_texts(
    path: Path, role: str = "captioner", key: str | None = None, encoding: str | None = None
) -> Texts:
    """Return the texts that a file gives for each picture.

    JSON is `{"<picture>": {"<captioner>": "text"}}`, `{"<picture>": "text"}` or COCO's layout, and a null is no text.
    Of a table's columns, `role` and `key` choose one.
    """
    if is_table(path) and not {".csv", ".tsv"} & set(map(str.lower, path.suffixes)):
        return _from_table(path, role, key, encoding)
    content = read_text(path, encoding=encoding)
    if path.suffix.lower() == ".json" or content.lstrip().startswith("{"):
        return _from_json(parse_json(content, path), path)
    width = 0 if content.startswith(_GUARD_NOTE) else _header_width(content)
    try:
        if width > 1 and (texts := _from_table(path, role, key, encoding)):
            return texts
    except UserError:
        if width > 2:  # with two columns, the rest of a line is its text, whatever commas and quotes it holds
            raise
    return _from_lines(content, path)


def _line(name: str, text: str) -> str:
    text = " ".join(text.replace("\0", " ").split())  # MULTI's own reader cannot take a line break, nor any a NUL
    if unquoted(text) != text:
        text = '"' + text.replace('"', '""') + '"'
    return f"{name},{text}\n"


def write_picture_texts(path: Path, texts: Mapping[str, str], key: str) -> None:
    """Write the texts by picture, as FLIP's JSON under `key` or as lines of `path,text`, by the path's suffix."""
    if path.suffix.lower() == ".json":
        write_json(path, {name: {key: text} for name, text in texts.items()})
        return
    lines = [_line(name, text) for name, text in texts.items()]
    guarded = [_FORMULA.sub(r"\1'\2", line) for line in lines]
    if guarded != lines or (lines and all(line.partition(",")[2].endswith(",\n") for line in lines)):
        lines = [_GUARD_NOTE, *guarded]
    write_bytes(path, "".join(lines).encode(errors="replace"))
