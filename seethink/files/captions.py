"""Files that give a text for each picture."""

from pathlib import Path

from seethink.errors import UserError
from seethink.files.reading import read_json

# For each picture as the file writes its name: its texts by key. A file of one unnamed set uses None.
Texts = list[tuple[str, dict[str | None, str]]]


def read_picture_texts(path: Path) -> Texts:
    """FLIP's `{"<picture>": {"<captioner>": "text"}}`, or `{"<picture>": "text"}`. A null is no text."""
    content = read_json(path)
    if not isinstance(content, dict):
        raise UserError(f'{path}: expected {{"<picture>": {{"<captioner>": "text"}}}}, found no such object.')
    texts: Texts = []
    for name, entry in content.items():
        by_key = entry if isinstance(entry, dict) else {None: entry}
        if not all(isinstance(text, str | None) for text in by_key.values()):
            raise UserError(f"{path}: the entry of '{name}' is not text. Give each picture one string.")
        texts.append((name, {key: text for key, text in by_key.items() if text is not None}))
    return texts
