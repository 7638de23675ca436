"""Users' JSON and YAML files. A duplicate key is never settled in silence."""

import functools
import json
import math
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from seethink.core import limits
from seethink.core.errors import UserError, one_line
from seethink.files.decoding import read_text

_SURROGATES = dict.fromkeys(range(0xD800, 0xE000), "\ufffd")


def _object(without: tuple[str, ...], pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        for key, value in pairs:
            if merged[key] != value:
                raise ValueError(f"duplicate key '{key}' with different values")
    for key in without:
        merged.pop(key, None)
    return merged


@functools.cache
def _decoder(numbers_as_text: bool, without: tuple[str, ...]) -> json.JSONDecoder:
    number = str if numbers_as_text else None
    return json.JSONDecoder(object_pairs_hook=functools.partial(_object, without), parse_int=number, parse_float=number)


def _check_shape(content: Any, where: object, most_values: float = math.inf) -> None:
    """Refuse content that is too deep or too large. YAML's aliases let a few lines stand for millions of values."""
    level, values = [content], 0
    for _ in range(limits.NESTING + 1):
        level = [node for node in level if isinstance(node, dict | list)]
        if not level:
            return
        if (values := values + sum(map(len, level))) > most_values:
            raise UserError(f"{where}: its aliases stand for more than the limit of {most_values:,} values. Use fewer.")
        level = [inner for node in level for inner in (node.values() if isinstance(node, dict) else node)]
    raise _too_deep(where)


def _too_deep(where: object) -> UserError:
    return UserError(f"{where}: nested deeper than the limit of {limits.NESTING} levels. Flatten it.")


def parse_json(text: str, where: object, numbers_as_text: bool = False, without: tuple[str, ...] = ()) -> Any:
    """Return the content of JSON text. With `numbers_as_text`, 1.50 stays "1.50".

    The keys in `without` are dropped from each object as it is read, so their values never fill the memory.
    """
    try:
        content = _decoder(numbers_as_text, without).decode(text)
    except RecursionError as error:
        raise _too_deep(where) from error
    except ValueError as error:
        raise UserError(f"{where}: not valid JSON ({one_line(error)}). Fix it or fetch it again.") from error
    if text.count("[") + text.count("{") > limits.NESTING:
        _check_shape(content, where)
    return content


def read_json(path: Path, encoding: str | None = None) -> Any:
    """Return the content of a JSON file."""
    return parse_json(read_text(path, encoding=encoding), path)


class _UniqueKeyLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """PyYAML lets the last of two equal keys win, which would run an experiment that nobody meant."""

    @classmethod
    def read(cls, text: str, where: object) -> Any:
        """Load YAML text, after checking its depth: the quick loader would overflow the stack rather than raise."""
        depth = 0
        for event in yaml.parse(text, cls):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise _too_deep(where)
        return yaml.load(text, cls)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key '{key.value}'")
                seen.add(key.value)
        return dict(super().construct_mapping(node, deep))


def _without_surrogates(text: str) -> str:
    """Replace half characters, which a server's cut-off text can hold, since libyaml refuses their escapes."""
    if "\\uD" not in text:
        return text
    events = list(yaml.parse(text, yaml.SafeLoader))
    for event in events:
        if isinstance(event, yaml.ScalarEvent):
            event.value = event.value.translate(_SURROGATES)
    return str(yaml.emit(events))


def read_mapping(path: Path, encoding: str | None = None) -> dict[str, Any]:
    """Return the `key: value` pairs of a YAML or JSON file. An empty YAML file has none."""
    if path.suffix.lower() == ".json":
        content = read_json(path, encoding)
    else:
        text = read_text(path, encoding=encoding)
        try:
            content = _UniqueKeyLoader.read(_without_surrogates(text), path)
        except (yaml.YAMLError, ValueError) as error:
            if "nesting depth" in str(error):  # libyaml reads ahead, and can reach its own limit first
                raise _too_deep(path) from error
            raise UserError(f"{path}: not valid YAML ({one_line(error)}). Fix that line.") from error
        _check_shape(content, path, len(text) + limits.ALIASED_VALUES)
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected `key: value` pairs, found a {type(content).__name__}.")
    return {str(key): value for key, value in content.items()}
