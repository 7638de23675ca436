"""compose: params.yaml and conf/ become one checked, exact experiment. It is quick and free of torch."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from seethink.config.catalogue import Catalogue
from seethink.config.checking import checked_experiment
from seethink.config.composing import compose_settings
from seethink.config.overrides import Overrides, read_overrides
from seethink.config.pinning import named, pinned_experiment
from seethink.config.schema import Experiment, RuntimeConfig, validated
from seethink.errors import UserError
from seethink.files.code import code_digest
from seethink.files.digests import digest
from seethink.files.writing import write_yaml
from seethink.pipeline import runner
from seethink.workspace import Workspace


def compose_unpinned(
    workspace: Workspace, catalogue: Catalogue, overrides: Overrides, recorded: bool = False
) -> tuple[Experiment, RuntimeConfig]:
    workspace.make_importable()
    settings = compose_settings(catalogue, overrides)
    runtime = validated(RuntimeConfig, settings["runtime"], "runtime")
    if runtime.shard is not None and runtime.shard >= runtime.shards:
        raise UserError(f"runtime.shard counts from 0 and must be below runtime.shards, which is {runtime.shards}.")
    seeing = [name for name, node in catalogue.groups["reasoner"].items() if node.get("sees_pictures")]
    return checked_experiment(settings, seeing, recorded), runtime


def compose_unnamed(
    workspace: Workspace, catalogue: Catalogue, overrides: Overrides, recorded: bool = False
) -> tuple[Experiment, RuntimeConfig]:
    experiment, runtime = compose_unpinned(workspace, catalogue, overrides, recorded)
    return pinned_experiment(experiment, workspace), runtime


def compose(workspace: Workspace, arguments: Sequence[str] = ()) -> tuple[Experiment, RuntimeConfig]:
    experiment, runtime = compose_unnamed(workspace, Catalogue(workspace), read_overrides(workspace, arguments))
    return named(experiment), runtime


def stage_code(name: str, experiment: Experiment) -> list[str]:
    """The modules from which everything that the stage runs is imported."""
    stage = runner.load_stage(name)
    return [runner.__name__, runner.stage_module(name), *stage.plugins(stage.configure(experiment))]


def _fingerprint(name: str, experiment: Experiment) -> Any:
    section = runner.load_stage(name).configure(experiment)
    if section is None:
        return "none"
    settings = {field.name: getattr(section, field.name) for field in dataclasses.fields(section)}
    return {
        "settings": digest(to_jsonable_python(settings, by_alias=True))[:16],
        "code": code_digest(stage_code(name, experiment))[:16],
    }


def write_resolved(workspace: Workspace) -> None:
    """Each entry of `stages` is a stage's DVC parameter: when it changes, the stage runs again."""
    experiment, runtime = compose(workspace)
    if runtime.shard is not None:
        raise UserError("runtime.shard would leave `dvc repro` with part of the replies. Use it with `seethink run`.")
    resolved = {
        "format_version": experiment.format_version,
        "config": experiment.model_dump(),
        "runtime": runtime.model_dump(),
        "stages": {name: _fingerprint(name, experiment) for name in runner.STAGES},
    }
    write_yaml(workspace.root / runner.RESOLVED, resolved)
