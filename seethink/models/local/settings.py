"""A local model's settings, and whether they suit the checkpoint's config.json. Nothing here imports torch."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from seethink.core.errors import UserError
from seethink.core.schema import Count, Integer, Strict
from seethink.core.workspace import Workspace
from seethink.models.thinking_guard import room_to_think

PROMPT_SLOT = "{prompt}"
# These families place the one picture themselves; the text does not mark where it goes.
ONE_PICTURE_TYPES = ("blip", "blip-2", "instructblip")


def _with_prompt_slot(template: str) -> str:
    if PROMPT_SLOT not in template:
        raise ValueError(f"write {PROMPT_SLOT} where the request's text goes")
    return template


class CheckpointSettings(Strict):
    model: str
    revision: str | None = None

    def folder(self) -> Path | None:
        """Return the checkpoint's folder, or None if it is on the hub."""
        found = Workspace.current().find(self.model)
        return found if found and found.is_dir() else None


class LocalSettings(CheckpointSettings):
    """The keys of conf/backend/transformers.yaml. Give a new one the default None, which keeps it out of store keys."""

    base_model: str | None = None  # of an adapter; pinning fills in both from its config
    base_revision: str | None = None
    dtype: Literal["float32", "bfloat16", "float16", "auto"] = "float32"
    quantisation: Literal["8bit", "4bit"] | None = None
    device_map: Literal["auto", "balanced", "balanced_low_0", "sequential"] | None = None
    trust_remote_code: Annotated[bool | None, AfterValidator(lambda trusted: trusted or None)] = None
    template: Annotated[str, AfterValidator(_with_prompt_slot)] | None = None
    context_length: Count | None = None
    processor: dict[str, Any] = Field(default_factory=dict)
    thinking: bool | None = None
    thinking_tokens: Annotated[Annotated[Integer, Field(ge=0)] | None, AfterValidator(lambda room: room or None)] = None
    reasoning_effort: str | None = None

    @property
    def base(self) -> CheckpointSettings:
        """The checkpoint that holds the whole model: an adapter's base model, or else this one."""
        return CheckpointSettings(model=self.base_model, revision=self.base_revision) if self.base_model else self

    @property
    def thinking_room(self) -> int | None:
        """The tokens that a thought may take, if the model may think before it answers."""
        return None if self.thinking is False else room_to_think(dict(self)) or None


def stated_dtype(config: dict[str, Any]) -> str:
    """Return what `dtype=auto` means. It does not depend on the device, so a run has one key everywhere."""
    for section in (config, config.get("text_config") or {}):
        if (dtype := section.get("dtype") or section.get("torch_dtype")) in ("float32", "bfloat16", "float16"):
            return str(dtype)
    return "bfloat16" if config.get("quantization_config") else "float32"


def has_vision(config: dict[str, Any]) -> bool:
    return any(key.startswith(("vision", "visual")) for key in config)


def _needs_remote_code(config: dict[str, Any]) -> bool:
    """Return whether transformers lacks the architecture. Many checkpoints carry code that it has since taken in."""
    if not config.get("auto_map"):
        return False
    from transformers.models.auto.auto_mappings import CONFIG_MAPPING_NAMES

    return config.get("model_type") not in CONFIG_MAPPING_NAMES


def check_suits(settings: LocalSettings, config: dict[str, Any], role: str, *, needs_pictures: bool) -> None:
    model = f"{role}.model: '{settings.model}'"
    if needs_pictures and not has_vision(config):
        raise UserError(f"{model} cannot see pictures. Choose a vision-language model.")
    if not needs_pictures and config.get("model_type") in ONE_PICTURE_TYPES:
        raise UserError(f"{model} takes exactly one picture, and would get none here. Choose a text model.")
    if settings.quantisation and config.get("quantization_config"):
        raise UserError(f"{model} is quantised already. Set {role}.quantisation=null.")
    if not settings.trust_remote_code and _needs_remote_code(config):
        raise UserError(
            f"{model} would run Python code of its own. If you trust that code, add {role}.trust_remote_code=true."
        )
