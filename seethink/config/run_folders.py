"""Choosing an experiment's run folder. It goes on in the folder that it had with lower limits or an earlier release."""

import contextlib
import functools
import glob
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from seethink.benchmarks.protocol import find_benchmark
from seethink.config.pinning import dataset_word, named
from seethink.config.token_limits import short_limit
from seethink.core import migrations
from seethink.core.errors import UserError
from seethink.core.schema import Experiment, ModelConfig
from seethink.core.workspace import Workspace
from seethink.files import secrets
from seethink.files.json_yaml import read_mapping
from seethink.models import registry

_UNSET_LIMITS = {"max_new_tokens": math.inf, "thinking_tokens": 0}


def _size(key: str, limit: int | None) -> float:
    return limit or _UNSET_LIMITS[key]


@functools.lru_cache(maxsize=1024)
def _read_config(path: Path, changed_at: int) -> dict[str, Any]:
    """Return a run's config, or nothing if it is damaged. Every cell of a sweep may look at the same folders."""
    try:
        return read_mapping(path, "utf-8")
    except UserError:
        return {}


def _config(folder: Path) -> dict[str, Any]:
    path = folder / "config.yaml"
    return _read_config(path, path.stat().st_ctime_ns) if path.is_file() else {}


def _with_limits_of(stored: dict[str, Any], experiment: Experiment) -> Experiment:
    """Return the experiment with the lower token limits of a stored run.

    A name that the user chose follows any raised limit. Any other follows only the raised defaults, so that the
    limits of a sweep keep their own folders.
    """
    benchmark, changes = find_benchmark(experiment.dataset.benchmark), {}
    for role, config in experiment.models.items():
        before, own = stored.get(role) or {}, config.model_dump()
        limits = {key: before[key] for key in _UNSET_LIMITS if key in before and key in own}
        if experiment.name:
            lower = {key: old for key, old in limits.items() if _size(key, old) < _size(key, own[key])}
        else:
            former = migrations.FORMER_ROLE_LIMITS.get(role) or short_limit(role, experiment.prompt, benchmark)
            was_default = limits.get("max_new_tokens") == former
            lower = {"max_new_tokens": limits.get("max_new_tokens")} if config.limit_is_default and was_default else {}
        changes[role] = config.model_copy(update=lower)
    return experiment.model_copy(update=changes)


def _identity_in_0_1(config: ModelConfig) -> dict[str, Any]:
    return migrations.identity_in_0_1(registry.identity(config))


def _continues(stored: dict[str, Any], experiment: Experiment, overridden: Collection[str]) -> bool:
    """Return whether a stored run is this experiment, but for lower token limits or the release that made it."""
    with contextlib.suppress(KeyError, TypeError, ValidationError):  # a damaged config is no run of this experiment
        if not migrations.is_from_earlier_release(stored):
            return bool(named(_with_limits_of(stored, experiment)).experiment_id == stored["experiment_id"])
        if experiment.origin:
            is_same_file = stored["origin"].get("sha256") == experiment.origin.get("sha256")
            return is_same_file and migrations.is_same_import(experiment.model_dump(), stored, overridden)
        settings = migrations.as_earlier_release(_with_limits_of(stored, experiment).model_dump(), stored, overridden)
        forms = ((settings, registry.identity_in_0_2), (secrets.revealed(settings), _identity_in_0_1))
        return any(named(Experiment(**form), (), by).experiment_id == stored["experiment_id"] for form, by in forms)
    return False


def named_for_its_folder(
    experiment: Experiment, words: Sequence[str], workspace: Workspace, overridden: Collection[str] = ()
) -> Experiment:
    """Return the experiment with its id, and the name of the folder that it has or continues.

    `words` begin a name that the user did not choose, and `overridden` are the keys that the user set.
    """
    today = named(experiment, words)
    own, own_id = workspace.runs / str(today.name), str(today.experiment_id)
    folders = [own]
    if not experiment.name and _config(own).get("experiment_id") != own_id:
        # An import's name also says what tells it from the other files of its folder, and that can change.
        start = f"{own.name.partition('-')[0]}-*-" if experiment.origin else glob.escape(own.name[:-8])
        starts = {start}
        if experiment.dataset.choice == "table" and not words:  # its file may have had another name
            starts = {"*" + start.partition("-")[2]}
        elif experiment.origin and words[:1] == [dataset_word(experiment.dataset)]:
            starts.add(f"{experiment.dataset.choice}-*-")  # as earlier releases named the imports of any table
        folders = sorted(folder for each in starts for folder in workspace.runs.glob(each + "[0-9a-f]" * 8))
    stored = {folder.name: _config(folder) for folder in folders}
    for name, config in stored.items():
        if config.get("experiment_id") == own_id:
            return today.model_copy(update={"name": name, "earlier_id": config.get("earlier_id")})
    for name, config in stored.items():
        may_continue = config and (experiment.name or migrations.is_from_earlier_release(config))
        if may_continue and _continues(config, experiment, overridden):
            return today.model_copy(update={"name": name, "earlier_id": config["experiment_id"]})
    if not experiment.name and _config(own).get("earlier_id") == own_id:  # it went on with the default limits
        return today.model_copy(update={"name": own.name[:-8] + own_id})
    return today
