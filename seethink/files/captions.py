"""Files that give a text for each picture: FLIP's JSON, and MULTI's lines of `path,text`."""

import re
from collections.abc import Mapping
from pathlib import Path

from seethink.errors import UserError
from seethink.files.pictures import SUFFIXES
from seethink.files.reading import parse_json, read_text
from seethink.files.writing import write_bytes, write_json

# For each picture as the file writes its name: its texts by key. A file of one unnamed set uses None.
Texts = list[tuple[str, dict[str | None, str]]]

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def _from_json(content: object, path: Path) -> Texts:
    if not isinstance(content, dict):
        raise UserError(f'{path}: expected {{"<picture>": {{"<captioner>": "text"}}}}, found no such object.')
    texts: Texts = []
    for name, entry in content.items():
        by_key = entry if isinstance(entry, dict) else {None: entry}
        if not all(isinstance(text, str | None) for text in by_key.values()):
            raise UserError(f"{path}: the entry of '{name}' is not text. Give each picture one string.")
        texts.append((name, {key: text for key, text in by_key.items() if text is not None}))
    return texts


def _unquoted(text: str) -> str:
    """Undoes a spreadsheet's quoting, and leaves every other quote alone."""
    quoted = _QUOTED.fullmatch(text.strip())
    return quoted[1].replace('""', '"').strip() if quoted else text.strip()


def _from_lines(content: str, path: Path) -> Texts:
    """The text runs from the first comma to the next line that starts with a picture, so it is not CSV."""
    records: list[tuple[str, list[str]]] = []
    for number, line in enumerate(content.split("\n"), 1):
        name, comma, text = line.partition(",")
        if _unquoted(name).lower().endswith(SUFFIXES) and (comma or " " not in line.strip()):
            if not comma:
                raise UserError(f"{path}, row {number}: no comma after the picture. Write `path,text`.")
            records.append((_unquoted(name), [text]))
        elif records and line.strip(", \t"):
            records[-1][1].append(line)
        elif number > 1 and line.strip(", \t"):  # the first line may be a header
            raise UserError(f"{path}, row {number}: expected a picture's path, a comma and its text.")
    return [(name, {None: _unquoted("\n".join(lines))}) for name, lines in records]


def read_picture_texts(path: Path) -> Texts:
    """JSON is `{"<picture>": {"<captioner>": "text"}}` or `{"<picture>": "text"}`. A null is no text."""
    content = read_text(path)
    if path.suffix.lower() == ".json" or content.lstrip().startswith("{"):
        return _from_json(parse_json(content, path), path)
    return _from_lines(content, path)


def _line(name: str, text: str) -> str:
    text = " ".join(text.split())  # MULTI's own reader cannot take a line break
    if _QUOTED.fullmatch(text):
        text = '"' + text.replace('"', '""') + '"'
    return f"{name},{text}\n"


def write_picture_texts(path: Path, texts: Mapping[str, str], key: str) -> None:
    if path.suffix.lower() == ".json":
        write_json(path, {name: {key: text} for name, text in texts.items()})
    else:
        write_bytes(path, "".join(_line(name, text) for name, text in texts.items()).encode(errors="replace"))
