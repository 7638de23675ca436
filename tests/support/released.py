"""Digests of what decides whether a stored reply is a hit: a preset's identity and requests, and the wording."""

import dataclasses

import yaml

from seethink.config.experiment import compose
from seethink.core.migrations import FORMER_ROLE_LIMITS
from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.models import registry


def preset_digest(root, overrides):
    """A default limit counts as the one that it replaced, since replies are found under either."""
    experiment, _ = compose(Workspace(root), overrides.split())
    config = getattr(experiment, role := overrides.partition("=")[0])
    generation = dataclasses.asdict(config.generation)
    if generation.pop("limit_is_default"):
        generation["max_new_tokens"] = FORMER_ROLE_LIMITS.get(role, 32)
    generation = {key: value for key, value in generation.items() if value is not None}
    return digest([registry.identity(config), generation, config.instruction, config.questions])[:16]


def wording_digests(repository):
    return {
        f"{path.stem}.{name}": digest(template)[:16]
        for path in sorted(repository.glob("conf/wording/*.yaml"))
        for name, template in yaml.safe_load(path.read_bytes()).items()
    }
