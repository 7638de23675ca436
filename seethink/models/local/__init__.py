"""Models that transformers runs in this process. This module itself never imports torch."""

from collections.abc import Iterable, Sequence
from typing import Any

from seethink.core.messages import Reply, Request
from seethink.core.schema import RuntimeConfig
from seethink.models.local.identity import checkpoint_identity, pin_checkpoint
from seethink.models.local.settings import LocalSettings, check_suits, has_vision, stated_dtype
from seethink.models.protocol import Backend
from seethink.models.thinking_guard import DEFAULT_ROOM


class TransformersBackend(Backend):
    Settings = LocalSettings
    name = "transformers"
    version = 1
    transient = frozenset({"device_map"})

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        from seethink.models.local.checkpoint import Checkpoint
        from seethink.models.local.generation import Generator
        from seethink.models.local.loading import gpus
        from seethink.models.local.replicas import Replicas

        checked = LocalSettings(**settings)
        if runtime.device == "all" and len(gpus()) > 1 and not checked.device_map:
            self._generator: Generator | Replicas = Replicas(checked, runtime, gpus())
        else:
            self._generator = Generator(Checkpoint(checked, runtime.device), runtime)

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        checked = LocalSettings(**settings)
        revision, config = pin_checkpoint(checked, role)
        check_suits(checked, config, role, needs_pictures=needs_pictures)
        room = checked.thinking_tokens or (DEFAULT_ROOM if checked.thinking else None)
        pins = {
            "revision": revision,
            "dtype": stated_dtype(config) if checked.dtype == "auto" else checked.dtype,
            "thinking_tokens": None if checked.thinking is False else room,
        }
        # A preset that sees pictures may have been pointed at a text model.
        return settings | pins | ({} if has_vision(config) else {"sees_pictures": False})

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return checkpoint_identity(super().identity(settings))

    def generate(self, requests: Sequence[Request]) -> Iterable[tuple[Request, Reply]]:
        return self._generator.generate(requests)

    def objections(self, requests: Sequence[Request]) -> dict[Request, str]:
        """Why the model could never answer each request that it could not, without running it. Needs one device."""
        from seethink.models.local.generation import Generator

        assert isinstance(self._generator, Generator)
        return self._generator.objections(requests)
