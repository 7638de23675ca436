"""The one place where users' text files are decoded and parsed."""

import codecs
import json
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from seethink.errors import UserError, one_line


def read_text(path: Path, name: str | None = None) -> str:
    """UTF-8, or UTF-16 with a byte-order mark; line ends become `\\n`. Messages call the file `name`, if given."""
    where = name or path
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise UserError(f"{where}: cannot be read ({error.strerror}). Give a readable file.") from error
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        raise UserError(f"{where}: byte {error.start} is not UTF-8 text. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _refuse_conflicting_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        for key, value in pairs:
            if merged[key] != value:
                raise ValueError(f"the key '{key}' stands twice with different values")
    return merged


def parse_json(text: str, where: object) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_refuse_conflicting_keys)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where}: not valid JSON ({one_line(error)}). Mend it or fetch it again.") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML lets the last of two equal keys win, which would run an experiment that nobody meant."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key '{key.value}'")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_mapping(path: Path) -> dict[str, Any]:
    """A YAML or JSON file of `key: value` pairs. An empty YAML file has none."""
    if path.suffix.lower() == ".json":
        content = read_json(path)
    else:
        try:
            content = yaml.load(read_text(path), _UniqueKeyLoader)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise UserError(f"{path}: not valid YAML ({one_line(error)}). Mend that line.") from error
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected `key: value` pairs, found a {type(content).__name__}.")
    return {str(key): value for key, value in content.items()}


def read_ids(path: Path) -> list[tuple[int, str]]:
    """Each id with its row: a JSON list, or one id a line with `#` for comments."""
    text = read_text(path)
    if text.lstrip().startswith(("[", "{")):
        rows = parse_json(text, path)
        if not isinstance(rows, list) or not all(isinstance(row, str) for row in rows):
            raise UserError(f"{path}: expected a JSON list of ids in quotes, or one id a line.")
    else:
        rows = ["" if line.lstrip().startswith("#") else line for line in text.split("\n")]
    ids = [(number, row.strip()) for number, row in enumerate(rows, 1) if row.strip()]
    if not ids:
        raise UserError(f"{path}: holds no ids. Give one id a line, or a JSON list.")
    return ids
