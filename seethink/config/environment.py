"""Resolving `${oc.env:NAME}`, except where it is a secret."""

import os
import re
from typing import Any

from omegaconf import OmegaConf

from seethink.config.catalogue import Node
from seethink.core.errors import UserError, announce
from seethink.core.schema import DatasetConfig, ModelConfig, PredictorConfig
from seethink.files import secrets

_VARIABLE = r"""\$\{\s*oc\.env:\s*['"]?(?P<name>\w+)['"]?\s*(?P<default>,(?:[^{}]|\{[^{}]*\})*)?\}"""
# What the result depends on. If one of these were left out of store keys, one model would get another's replies.
_RECORDED = {*ModelConfig.model_fields, *DatasetConfig.model_fields, *PredictorConfig.model_fields}
_RECORDED |= {"_target_", "model", "revision"}
_MARKER = re.compile(r"__secret_(\w+?)_secret__")  # unlike a reference, it can stand inside another interpolation


def _is_passed_on(tree: Node, keys: tuple[str, ...]) -> bool:
    """Return whether a key belongs to a back end, a predictor or a benchmark, which get its value when they run."""
    if len(keys) < 2 or keys[1] in _RECORDED:
        return False
    return keys[0] == "dataset" or not {"_target_", "predictor"}.isdisjoint(tree[keys[0]])


def _marked(text: str, tree: Node, keys: tuple[str, ...]) -> str:
    def mark(found: re.Match[str]) -> str:
        name, default = found["name"], found["default"]
        if default and name not in os.environ:
            return f"${{oc.env:{name}{_marked(default, tree, keys)}}}"
        if name not in os.environ and not (len(keys) > 1 and "_target_" in tree[keys[0]]):
            return found[0]  # OmegaConf names what is missing. Only a model can do without, on stored replies
        is_sure = secrets.is_surely_secret(name, os.environ.get(name, ""))
        if _is_passed_on(tree, keys) and (is_sure or any(map(secrets.is_likely_secret, (name, *keys[1:])))):
            if not is_sure and not secrets.is_surely_secret(keys[-1], ""):
                announce(f"{'.'.join(keys)}: ${name} is taken for a secret, so a new value of it repeats no call")
            return f"__secret_{name}_secret__"
        if is_sure:
            raise UserError(
                f"{'.'.join(keys)} is recorded with the run, and ${name} looks like a secret. Put a secret in a "
                "setting of the back end or the dataset. If it is none, give the value or rename the variable."
            )
        return found[0]

    return re.sub(_VARIABLE, mark, text)


def _refuse_typed_secrets(settings: Node) -> None:
    """Raise UserError for a key that stands in the config itself. A run's config is kept in git, and shared."""
    if key := next(secrets.plain_secrets(settings), None):
        group, _, name = key.partition(".")
        if name in ("api_key", "api_key_env", "base_url") and "api_key_env" in settings[group]:
            form = f"{group}.api_key_env=NAME"
        else:
            form = f"'{key}=${{oc.env:NAME}}'"
        raise UserError(
            f"{key} holds a secret, which would be written to the run's files. "
            f"Export it as an environment variable, and write {form} with that variable's name."
        )


def resolved_without_secrets(tree: Node) -> Node:
    """Return the settings with their interpolations resolved, except for references to secrets."""
    marked = OmegaConf.create(secrets.map_texts(tree, lambda text, keys: _marked(text, tree, keys)))
    settings: Any = OmegaConf.to_container(marked, resolve=True, throw_on_missing=True)
    settings = dict(secrets.map_texts(settings, lambda text, _: _MARKER.sub(r"${oc.env:\1}", text)))
    _refuse_typed_secrets(settings)
    return dict(settings)
