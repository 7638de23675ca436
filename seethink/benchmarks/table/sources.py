"""Which files of a source are its tables. A hub dataset, or a copy of one, has configurations and splits."""

import glob
import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from seethink.benchmarks.protocol import Needs
from seethink.benchmarks.table import Options
from seethink.core.errors import UserError, first_few, unknown
from seethink.core.guesses import record, settle
from seethink.core.schema import as_list
from seethink.files.decoding import read_text
from seethink.files.digests import HashedFile
from seethink.files.hub import CARD
from seethink.files.pictures import SUFFIXES
from seethink.files.tables import TABLE_SUFFIXES, is_table, table_suffix

_SPLIT = re.compile(r"(?<![a-z])(train|validation|valid|val|dev|testmini|test)(?![a-z])")
_SHARD = re.compile(r"(?:^|/)(\w+)-\d{5}-of-\d{5}")
_DEFAULT, _ALL = "default", "all"

Layout = dict[str, dict[str, list[str]]]  # the tables by configuration and split. "" stands for no split


def split_of(name: str) -> str:
    """Return the split that a file's name, or else its folder's, gives."""
    path = PurePosixPath(name.lower())
    return next(iter(_SHARD.findall(path.name) or _SPLIT.findall(path.name) or _SPLIT.findall(path.parent.name)), "")


def _split_patterns(config: Mapping[str, Any]) -> dict[str, list[str]]:
    entries = config.get("data_files") or "**"
    if isinstance(entries, dict):
        entries = [{"split": split, "path": path} for split, path in entries.items()]
    patterns: dict[str, list[str]] = {}
    for entry in as_list(entries):
        split, paths = (str(entry["split"]), entry["path"]) if isinstance(entry, dict) else ("", entry)
        folder = PurePosixPath(config.get("data_dir") or "")
        patterns.setdefault(split, []).extend(str(folder / path).replace("**/", "*") for path in as_list(paths))
    return patterns


def _card_layout(card: str, tables: Sequence[str]) -> tuple[Layout, list[str]]:
    """Return the layout that a dataset card gives under `configs`, and the configurations that it makes the default."""
    front = card.lstrip().partition("\n---")[0] if card.lstrip().startswith("---\n") else ""
    layout: Layout = {}
    try:
        configs = (yaml.safe_load(front) or {}).get("configs", []) if front else []
        for config in configs:
            splits = layout.setdefault(str(config.get("config_name", _DEFAULT)), {})
            for split, patterns in _split_patterns(config).items():
                for name in (name for name in tables if any(fnmatchcase(name, pattern) for pattern in patterns)):
                    splits.setdefault(split or split_of(name), []).append(name)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise UserError(
            f"dataset.source: the `configs` of its {CARD} cannot be read. Give the tables' files."
        ) from error
    return layout, [str(config.get("config_name")) for config in configs if config.get("default")]


def _named_layout(tables: Sequence[str]) -> Layout:
    """Return the layout without a card, where folders are configurations. Parquet wins, since other files repeat it."""
    layout: Layout = {}
    for name in [name for name in tables if name.endswith(".parquet")] or _without_stray_json(tables):
        top, in_folder, _ = name.partition("/")
        config = top if in_folder and top != "data" and not _SPLIT.fullmatch(top) else _DEFAULT
        layout.setdefault(config, {}).setdefault(split_of(name), []).append(name)
    return layout


def _without_stray_json(tables: Sequence[str]) -> list[str]:
    return [name for name in tables if not name.lower().endswith(".json")] or list(tables)


def _chosen(key: str, asked: Sequence[str], offered: Collection[str], preferred: Sequence[str] = ()) -> list[str]:
    if list(asked) == [_ALL] and _ALL not in offered:
        return list(offered)
    if stray := [name for name in asked if name not in offered]:
        raise unknown(f"dataset.{key}", stray[0], filter(None, offered))
    if asked or set(offered) <= {"", _DEFAULT}:
        return list(asked or offered)
    return [str(settle(key, preferred or offered, key=f"dataset.{key}, or take {_ALL}", where="dataset.source"))]


def chosen_tables(names: Sequence[str], card: str, options: Options) -> list[str]:
    """Return those of a repository's files that hold `dataset.config` and `dataset.split`."""
    tables = sorted(
        name for name in names if table_suffix(name) in TABLE_SUFFIXES and PurePosixPath(name).name[0] != "."
    )
    layout, defaults = _card_layout(card, tables)
    asked = options.config
    if not layout:
        layout = _named_layout(tables)
        asked = [] if layout.keys() == {_DEFAULT} else asked
    configs = _chosen("config", asked, layout, defaults or [name for name in layout if name == _DEFAULT])
    offered = dict.fromkeys(split for config in configs for split in layout[config])
    splits = [""] if offered.keys() == {""} else _chosen("split", options.split, offered)
    return list(dict.fromkeys(name for config in configs for split in splits for name in layout[config].get(split, ())))


def _shot_tables(names: Sequence[str], card: str, options: Options, split: str | None) -> list[str]:
    """Return the tables of the split that few-shot examples come from, if it has files of its own."""
    with suppress(UserError):  # the rows of one file may hold that split. If they do not, `select` says so
        return chosen_tables(names, card, options.model_copy(update={"split": [split]})) if split else []
    return []


def hub_patterns(names: Sequence[str], card: str, options: Options, shots_split: str | None) -> list[str]:
    """Return the patterns of the files to fetch. Parquet holds its pictures; other tables need the picture files."""
    if not (tables := chosen_tables(names, card, options)):
        raise UserError("dataset.source: the hub dataset holds no table. Give a local copy of its questions.")
    tables = list(dict.fromkeys(tables + _shot_tables(names, card, options, shots_split)))
    if all(name.endswith(".parquet") for name in tables):
        return list(map(glob.escape, tables))
    suffixes = sorted({Path(name).suffix for name in names if name.lower().endswith(SUFFIXES)})
    exact = map(glob.escape, [*tables, *(name for name in names if name.endswith((".zip", ".tar", ".tar.gz")))])
    return [*exact, *(f"{folder}*{suffix}" for suffix in suffixes for folder in ("", "**/"))]


def could_be_table(path: Path) -> bool:
    """Return whether a file that the user named is read as a table. Inside a folder, only `is_table` counts."""
    return table_suffix(path.name) in (*TABLE_SUFFIXES, ".txt", ".tab")


def local_tables(
    files: Sequence[HashedFile], options: Options, needs: Needs
) -> tuple[list[HashedFile], list[HashedFile]]:
    """Return the tables to score, and those that only hold few-shot examples.

    The first are those that the user named, or a folder's chosen configuration and split, or else all of a folder's.
    """
    shots = [file for file in files if file.holds_shots and file.is_named and could_be_table(file.path)]
    files = [file for file in files if not file.holds_shots]
    if named := [file for file in files if file.is_named and could_be_table(file.path)]:
        return named, shots
    if not (tables := {file.relative: file for file in files if is_table(file.path)}):
        return [], shots
    card = min((file for file in files if file.path.name == CARD), key=lambda file: len(file.relative), default=None)
    root = os.path.commonpath([PurePosixPath(name).parent for name in [*tables, *([card.relative] if card else [])]])
    by_name = {os.path.relpath(name, root): file for name, file in tables.items()}
    text = read_text(card.path) if card else ""
    if options.config or options.split or "\nconfigs:" in text or needs.shots_split:
        names = chosen_tables(list(by_name), text, options)
    else:
        names = _without_stray_json(list(by_name))
    if len(by_name) > 1:
        record("tables", first_few(names))
    others = _shot_tables(list(by_name), text, options, needs.shots_split)
    return [by_name[name] for name in names], shots + [by_name[name] for name in others if name not in names]
