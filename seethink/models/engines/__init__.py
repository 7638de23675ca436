"""A local preset run by vLLM or llama.cpp, in a server that is started for it."""

import importlib
import os
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.models.engines.settings import EngineSettings
from seethink.models.hosted import ServedBackend
from seethink.models.hosted.served import named_weights
from seethink.models.local import TransformersBackend
from seethink.models.local.identity import check_unchanged
from seethink.models.local.settings import LocalSettings

# vLLM would report its use to its makers, and llama.cpp needs no network for a file.
_QUIET = {"VLLM_NO_USAGE_STATS": "1", "LLAMA_OFFLINE": "1"}


def _pinned_for_vllm(checked: EngineSettings, role: str, needs_pictures: bool) -> dict[str, Any]:
    local = checked.model_dump(include=set(LocalSettings.model_fields))
    pins = TransformersBackend.pin(local, role=role, needs_pictures=needs_pictures)
    if pins.get("base_model"):
        raise UserError(
            f"{role}.engine=vllm cannot be relied on to apply all of the adapter '{checked.model}'. "
            f"Merge it into its base model, or unset {role}.engine."
        )
    return pins | {"served": named_weights(["vllm", *checked.engine_args])}


def _pinned_for_llama_cpp(checked: EngineSettings, role: str, needs_pictures: bool) -> dict[str, Any]:
    Workspace.current().locate(checked.model, f"{role}.model")
    if needs_pictures and not checked.has_argument("--mmproj", "-mm"):
        raise UserError(
            f"llama.cpp sees pictures through a second file. Give it as {role}.engine_args=[--mmproj,FILE]."
        )
    if needs_pictures and checked.processor:
        raise UserError(
            f"llama.cpp prepares pictures in its own way, and cannot apply {role}.processor. Set it to {{}}."
        )
    return {
        "served": named_weights(["llama-server", "-m", checked.model, *checked.engine_args]),
        "dtype": "auto",  # the file's own
        "thinking_tokens": checked.thinking_room,
    }


class EngineBackend(ServedBackend):
    Settings = EngineSettings
    name = "engine"
    version = 1
    transient = frozenset({"device_map", "engine_program"})

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        checked = EngineSettings(**settings)
        check_unchanged(checked)
        program = checked.program()
        engine = importlib.import_module(f"{__name__}.{checked.engine}")
        # An engine in an environment of its own runs tools that lie beside it.
        environment = _QUIET | {"PATH": os.pathsep.join([str(Path(program).parent), os.environ.get("PATH", "")])}
        super().__init__(runtime, engine.payloads(checked, program, runtime.device), environment)

    @classmethod
    def check(cls, config: ModelConfig, role: str) -> None:
        checked = EngineSettings(**config.settings)
        if (checked.engine == "llama_cpp") != checked.model.endswith(".gguf"):
            raise UserError(
                f"{role}.engine={checked.engine} cannot run '{checked.model}'. "
                f"llama_cpp takes a .gguf file as {role}.model, and vllm takes a hub id or a folder."
            )
        lacking = {"quantisation": checked.quantisation == "8bit"}
        if checked.engine == "llama_cpp":
            lacking = {name: bool(getattr(checked, name)) for name in ("quantisation", "template", "base_model")}
        if name := next((name for name, is_set in lacking.items() if is_set), None):
            raise UserError(
                f"{role}.engine={checked.engine} cannot apply {role}.{name}={getattr(checked, name)!r}. Set it to null."
            )

    @classmethod
    def check_decides(cls, config: ModelConfig, way: str) -> None:
        if way == "likelihood" and EngineSettings(**config.settings).engine == "llama_cpp":
            raise UserError("llama.cpp does not give the likelihood of a prompt. Use prompt.decide=choice.")

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        checked = EngineSettings(**settings)
        pinned = _pinned_for_vllm if checked.engine == "vllm" else _pinned_for_llama_cpp
        return settings | pinned(checked, role, needs_pictures)

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        given = super().identity(settings)
        if settings["engine"] == "vllm":
            return TransformersBackend.identity(given)
        return {key: value for key, value in given.items() if key != "model"}  # a file that moves is the same model
