"""From a role's `_target_` to its back end: checking, identifying and building it."""

import functools
import inspect
import pkgutil
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from seethink.core import migrations
from seethink.core.errors import UserError, one_line
from seethink.core.messages import Request
from seethink.core.schema import ModelConfig, RuntimeConfig, validated
from seethink.files import secrets
from seethink.files.code import code_digest, helper_digests
from seethink.files.digests import digest
from seethink.models.dependencies import LeftOut, named_files
from seethink.models.protocol import Backend
from seethink.store.replies import without_unset


def backend_module(config: ModelConfig) -> str:
    return config.target.rpartition(".")[0]


def is_users_own(config: ModelConfig) -> bool:
    return not config.target.startswith("seethink.")


def _revealed(config: ModelConfig) -> ModelConfig:
    return config.model_copy(update=secrets.revealed(config.settings))


def _backend_class(config: ModelConfig) -> type[Any]:
    try:
        found = pkgutil.resolve_name(":".join(config.target.rsplit(".", 1)))
    except Exception as error:  # a user's module can raise anything as it is imported
        raise UserError(
            f"_target_ '{config.target}' cannot be imported ({one_line(error)}). "
            "Name a class as module.Class, installed or in the workspace."
        ) from error
    if not isinstance(found, type) or not callable(getattr(found, "generate", None)) or inspect.isabstract(found):
        raise UserError(f"_target_ '{config.target}' is not a back end: it needs a `generate` method.")
    return found


def _hook(config: ModelConfig, name: str) -> Any:
    """Return one of Backend's class methods. It is the default for a plain class, or if the name is used otherwise."""
    backend = _backend_class(config)
    is_hook = issubclass(backend, Backend) and inspect.ismethod(getattr(backend, name))
    return getattr(backend if is_hook else Backend, name)


def _settings_model(backend: type[Any]) -> type[BaseModel] | None:
    model = backend.Settings if issubclass(backend, Backend) else None
    return model if isinstance(model, type) and issubclass(model, BaseModel) else None


def _arguments(backend: type[Any], config: ModelConfig, runtime: RuntimeConfig) -> dict[str, Any]:
    # A subclass of one of ours may pass its arguments on without naming them.
    classes = [base for base in backend.__mro__ if base is backend or _settings_model(base)]
    takes_runtime = any("runtime" in inspect.signature(base).parameters for base in classes)
    return config.settings | ({"runtime": runtime} if takes_runtime else {})


def check_settings(config: ModelConfig, role: str) -> None:
    with secrets.redacting(config.settings):
        _check_settings(_revealed(config), role)


def _check_settings(config: ModelConfig, role: str) -> None:
    backend = _backend_class(config)
    if model := _settings_model(backend):
        validated(model, config.settings, role)
    else:
        try:
            inspect.signature(backend).bind(**_arguments(backend, config, RuntimeConfig()))
        except TypeError as error:
            raise UserError(
                f"{role}: {config.target}{inspect.signature(backend)} does not fit its settings ({error})."
            ) from error
    _hook(config, "check")(config, role)


def check_decides(config: ModelConfig, way: str) -> None:
    if way != "generate":
        _hook(config, "check_decides")(_revealed(config), way)


def pinned(config: ModelConfig, role: str, *, needs_pictures: bool) -> ModelConfig:
    model, given = _settings_model(_backend_class(config)), secrets.revealed(config.settings)
    settings = model.model_validate(given).model_dump() if model else given
    settings = _hook(config, "pin")(settings, role=role, needs_pictures=needs_pictures)
    references = {key: value for key, value in config.settings.items() if secrets.variables(value)}
    return config.model_copy(update=settings | references)


def backend_name(config: ModelConfig) -> str:
    backend = _backend_class(config)
    return str(backend.name) if _settings_model(backend) and backend.name else config.target


def identity(config: ModelConfig, is_left_out: LeftOut | None = None) -> dict[str, Any]:
    """Return everything about a model that can change a reply. Its replies are stored under a digest of this."""
    backend, name = _backend_class(config), backend_name(config)
    settings = secrets.anonymous(without_unset(_hook(config, "identity")(config.settings)))
    # A class that declares no version is a new model after every edit of its code.
    declared = getattr(backend, "version", None)
    version = declared or code_digest([backend.__module__], beside=("seethink",))
    known = {"backend": name, "version": str(version) if name == config.target else version, "settings": settings}
    if not is_users_own(config):
        return known
    transient = getattr(backend, "transient", ())  # a plain class may list some too
    files = named_files(settings, is_left_out or (lambda path, keys: keys[0] in transient))
    helpers = {} if declared else helper_digests([backend.__module__])
    return known | ({"files": digest([helpers, files])} if helpers or files else {})


def identity_in_0_2(config: ModelConfig) -> dict[str, Any]:
    return migrations.identity_in_0_2(identity(config, migrations.was_left_out_of_identity))


def repeats_draws(config: ModelConfig) -> bool:
    """Return whether a sampled request gives the same draw under any token limit."""
    return bool(getattr(_backend_class(config), "repeats_draws", False))


def key_function(config: ModelConfig) -> Callable[[Request], str]:
    return functools.partial(_hook(config, "store_key"), config)


def price_factor(config: ModelConfig) -> float:
    return float(_hook(config, "price_factor")(config))


def build(config: ModelConfig, runtime: RuntimeConfig) -> Backend:
    backend = _backend_class(config)
    secrets.require(config.settings, config.label)
    with secrets.redacting(config.settings):
        built: Backend = backend(**_arguments(backend, _revealed(config), runtime))
    return built
