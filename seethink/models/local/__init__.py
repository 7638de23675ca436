"""Models that transformers runs in this process. This module itself never imports torch."""

from collections.abc import Iterable, Sequence
from typing import Any

from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.files.digests import digest
from seethink.models.local.corrected_keys import is_corrected
from seethink.models.local.identity import check_unchanged, checkpoint_identity, pin_model
from seethink.models.local.settings import LocalSettings, check_suits, has_vision, stated_dtype
from seethink.models.protocol import Backend


class TransformersBackend(Backend):
    """Runs a whole model or a PEFT adapter, from a hub id or a folder."""

    Settings = LocalSettings
    name = "transformers"
    version = 1
    transient = frozenset({"device_map"})
    repeats_draws = True  # under a higher token limit, a sampled reply begins as it did before

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        from seethink.models.local.checkpoint import Checkpoint
        from seethink.models.local.generation import Generator
        from seethink.models.local.loading import gpus
        from seethink.models.local.replicas import Replicas

        checked = LocalSettings(**settings)
        check_unchanged(checked)
        if runtime.device == "all" and len(gpus()) > 1 and not checked.device_map:
            self._generator: Generator | Replicas = Replicas(checked, runtime, gpus())
        else:
            self._generator = Generator(Checkpoint(checked, runtime.device), runtime)

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        checked = LocalSettings(**settings)
        pins, config = pin_model(checked, role)
        check_suits(checked, config, role, needs_pictures=needs_pictures)
        pins["dtype"] = stated_dtype(config) if checked.dtype == "auto" else checked.dtype
        pins["thinking_tokens"] = checked.thinking_room
        # A preset that sees pictures may have been pointed at a text model.
        return settings | pins | ({} if has_vision(config) else {"sees_pictures": False})

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return checkpoint_identity(super().identity(settings))

    @classmethod
    def store_key(cls, config: ModelConfig, request: Request) -> str:
        key = super().store_key(config, request)
        return digest([key, "corrected"]) if is_corrected(config.settings, request) else key

    def generate(self, requests: Sequence[Request]) -> Iterable[tuple[Request, Reply]]:
        return self._generator.generate(requests)

    def objections(self, requests: Sequence[Request]) -> dict[Request, str]:
        """Return the requests that the model could never answer, each with the reason. It needs a single device."""
        from seethink.models.local.generation import Generator

        assert isinstance(self._generator, Generator)
        return self._generator.objections(requests)
