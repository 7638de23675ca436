"""Python values as the overrides of a command line."""

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from hydra.core.override_parser.types import Quote, QuotedString

from seethink.benchmarks.table.frames import save_frame
from seethink.config.catalogue import ROLES
from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.models.functions import FunctionModel

Override = str | Mapping[str, Any]
Folder = str | os.PathLike[str]

_FRAMES = "data/frames"


def workspace_at(folder: Folder | Workspace | None) -> Workspace:
    if folder is None or isinstance(folder, Workspace):
        return folder or Workspace.current()
    if not (root := Path(folder).expanduser().resolve()).is_dir():
        raise UserError(f"workspace: {root} is not a folder. Give one, such as `seethink init` makes.")
    return Workspace(root)


def _is_several(value: Any) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, Mapping | pd.DataFrame)


class _Translator:
    """Writes values in Hydra's grammar. A DataFrame becomes a file, and a function a preset of the workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._models: dict[tuple[str, str], FunctionModel] = {}

    def _model(self, key: str, model: Any) -> str:
        if key not in ROLES:
            raise UserError(f"{key} cannot be a function. These can: {', '.join(ROLES)}.")
        if not isinstance(model, FunctionModel):
            raise UserError(
                f"{key}: a function needs a version for its stored replies. "
                f"Give seethink.as_model({getattr(model, '__name__', 'function')}, version='1')."
            )
        if self._models.setdefault((key, model.label), model) != model:
            raise UserError(f"{key}: two functions are both {model.label}. Give each its own name= in as_model.")
        return model.label

    def _text(self, key: str, value: Any) -> str:
        if isinstance(value, pd.DataFrame):
            value = save_frame(value, self._workspace.root / _FRAMES).relative_to(self._workspace.root).as_posix()
        elif isinstance(value, os.PathLike):
            value = str(Path(value).absolute())
        elif callable(value):
            value = self._model(key, value)
        if isinstance(value, str):
            is_plain = value.isidentifier() and value.isascii() and value.lower() not in ("null", "true", "false")
            return value if is_plain else str(QuotedString(value, Quote.single).with_quotes())
        if isinstance(value, Mapping):
            return "{" + ",".join(f"{name}:{self._text(key, entry)}" for name, entry in value.items()) + "}"
        if _is_several(value):
            return f"[{','.join(self._text(key, entry) for entry in value)}]"
        if value is not None and not pd.api.types.is_number(value) and not pd.api.types.is_bool(value):
            raise UserError(f"{key}: got {type(value).__name__}. Give text, a number, a list or a DataFrame.")
        return "null" if value is None else str(value).lower()

    def overrides(self, key: str, value: Any, sweeps: bool) -> list[str]:
        values = list(value) if sweeps and _is_several(value) else [value]
        if not values:
            raise UserError(f"{key}: the list is empty. Give at least one value.")
        written = ",".join(self._text(key, entry) for entry in values)
        if key == "dataset" and all(isinstance(entry, pd.DataFrame | os.PathLike) for entry in values):
            return ["dataset=table", f"dataset.source={written}"]
        return [f"{key}={written}"]

    @property
    def workspace(self) -> Workspace:
        presets = {place: model.register() for place, model in self._models.items()}
        return dataclasses.replace(self._workspace, presets=presets)


def command_line(
    given: Sequence[Override], keywords: Mapping[str, Any], folder: Folder | Workspace | None, sweeps: bool = False
) -> tuple[list[str], Workspace]:
    """Return the overrides, and a workspace that knows the functions among them. In a sweep, a list gives cells."""
    translator, overrides = _Translator(workspace_at(folder)), []
    for override in (*given, keywords):
        if isinstance(override, str):
            overrides.append(override)
        elif isinstance(override, Mapping):
            for key, value in override.items():
                overrides += translator.overrides(key, value, sweeps)
        else:
            raise UserError(f"got {type(override).__name__}. Give 'key=value', a dict, or a keyword such as dataset=.")
    return overrides, translator.workspace


def run_references(given: Iterable[Any]) -> list[str]:
    """Return the name or folder of each run, whether it is given singly, in a list or as a row of `load_runs`."""
    references = []
    for entry in given:
        if isinstance(entry, str | os.PathLike):
            references.append(os.fspath(entry))
        elif isinstance(entry, pd.DataFrame | pd.Series) and "folder" in entry:
            references += run_references([entry["folder"]])
        elif _is_several(entry) and len(entries := list(entry)):  # an empty one must not come to mean every run
            references += run_references(entries)
        else:
            what = "no run" if _is_several(entry) else type(entry).__name__
            raise UserError(f"got {what}. Give runs, their names, or rows of load_runs() with their `folder` column.")
    return references
