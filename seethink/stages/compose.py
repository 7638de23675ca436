"""The compose stage: turn params.yaml and conf/ into one checked, exact experiment, without importing torch."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from seethink.config.experiment import compose
from seethink.core.errors import UserError
from seethink.core.schema import Experiment, ModelConfig
from seethink.core.workspace import Workspace
from seethink.files.code import code_digest, helper_digests
from seethink.files.digests import digest
from seethink.files.writing import write_yaml
from seethink.models import registry
from seethink.models.budget import LEDGER
from seethink.stages import RESOLVED, STAGES, load_stage, stage_module
from seethink.stages.shared.reruns import last_failure, locked_parameters
from seethink.stages.shared.stored_replies import gather_replies


def stage_code(name: str, experiment: Experiment) -> list[str]:
    """Return the modules from which everything that the stage runs is imported."""
    stage = load_stage(name)
    return ["seethink.stages.runner", stage_module(name), *stage.plugins(stage.configure(experiment))]


def _models_in(part: Any) -> Iterator[ModelConfig]:
    """Yield a section's own models, so that a new captioner does not rerun a reasoner from the same module."""
    if isinstance(part, ModelConfig):
        yield part
    elif isinstance(part, Experiment):
        yield from part.models.values()
    elif dataclasses.is_dataclass(part):
        for field in dataclasses.fields(part):
            yield from _models_in(getattr(part, field.name))


def _code_fingerprint(modules: list[str], section: Any) -> str:
    """Return a digest of a stage's code, and of the helpers and files that the user's own modules read."""
    code, own = code_digest(modules), [module for module in modules if not module.startswith("seethink.")]
    models = [config for config in _models_in(section) if registry.backend_module(config) in own]
    return digest([code, helper_digests(own), list(map(registry.identity, models))]) if own else code


def _fingerprint(name: str, experiment: Experiment) -> Any:
    section = load_stage(name).configure(experiment)
    if section is None:
        return "none"
    settings = {field.name: getattr(section, field.name) for field in dataclasses.fields(section)}
    return {
        "settings": digest(to_jsonable_python(settings, by_alias=True))[:16],
        "code": _code_fingerprint(stage_code(name, experiment), section)[:16],
    }


def write_resolved(workspace: Workspace) -> None:
    """Write the experiment, with an entry for each stage. When its entry changes, DVC runs that stage again."""
    experiment, runtime = compose(workspace)
    if runtime.shard is not None:
        raise UserError("runtime.shard would leave `dvc repro` with part of the replies. Use it with `seethink run`.")
    gather_replies([experiment], workspace)
    stages = {name: _fingerprint(name, experiment) for name in STAGES}
    locked = locked_parameters(workspace, RESOLVED)
    for name, entry in stages.items():
        if entry != "none" and (failed := last_failure(workspace, name, entry["settings"], locked.get(name, {}))):
            entry["last_failure"] = failed
    resolved = {
        "format_version": experiment.format_version,
        "config": experiment.model_dump(),
        "runtime": runtime.model_dump(),
        "stages": stages,
    }
    write_yaml(workspace.root / RESOLVED, resolved)
    (workspace.root / "outputs/work" / LEDGER).unlink(missing_ok=True)  # each `dvc repro` has its caps afresh
