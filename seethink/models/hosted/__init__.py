"""Models behind an OpenAI-compatible server. The SDK is imported only when a call must be made."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, announce
from seethink.core.messages import Reply, Request
from seethink.core.schema import DEFAULT_CONCURRENCY, ModelConfig, RuntimeConfig
from seethink.files.digests import digest
from seethink.models.hosted.concurrency import ConcurrencyLimit
from seethink.models.hosted.dispatch import Dispatcher
from seethink.models.hosted.settings import HostedSettings
from seethink.models.protocol import Backend
from seethink.models.thinking_guard import DEFAULT_ROOM


class OpenAIBackend(Backend):
    Settings = HostedSettings
    name = "openai"
    version = 1
    transient = frozenset(
        {"api_key_env", "unsupported", "timeout", "retries", "requests_per_minute", "give_up_after", "max_concurrency"}
        | {"batch", "batch_timeout"}
        | {"exact_logprobs"}  # it changes only some replies, which `store_key` tells apart
    )

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        from seethink.models.hosted.batches import Batches
        from seethink.models.hosted.server import Server

        self._settings = HostedSettings(**settings)
        server = Server(self._settings)
        self._batches = Batches(server, self._settings)
        most = runtime.concurrency or self._settings.max_concurrency or DEFAULT_CONCURRENCY
        concurrency = ConcurrencyLimit(min(runtime.concurrency or DEFAULT_CONCURRENCY, most), most)
        self._dispatcher = Dispatcher(server.answer, self._settings, concurrency)

    @classmethod
    def check(cls, config: ModelConfig, role: str) -> None:
        settings = HostedSettings(**config.settings)
        settings.check(role)
        settings.check_generation(config.generation)

    @classmethod
    def check_decides(cls, config: ModelConfig, way: str) -> None:
        settings = HostedSettings(**config.settings)
        if way == "likelihood" and not settings.exact_logprobs:
            raise UserError("prompt.decide=likelihood needs more than a chat API. Choose vllm or a local reasoner.")
        if settings.exact_logprobs and settings.batch:
            raise UserError(f"prompt.decide={way} with `exact_logprobs` cannot go in a batch. Set `batch` to false.")
        if "logprobs" in settings.unsupported:
            raise UserError(f"{settings.where} gives no logprobs for prompt.decide={way}. Use prompt.decide=generate.")

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        checked = HostedSettings(**settings)
        if checked.api_key_env and not checked.key:
            # Only a note: a run whose replies are all stored needs no key.
            announce(f"{checked.api_key_env} is not set, so the run will stop at the first {role} call not stored")
        room = checked.thinking_tokens or (DEFAULT_ROOM if checked.thinking else 0)
        return settings | {"base_url": checked.base_url.rstrip("/"), "thinking_tokens": room}

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        given = {key: value for key, value in super().identity(settings).items() if value}
        if settings.get("thinking") is None:
            return {key: value for key, value in given.items() if key != "thinking_field"}
        return given | {"thinking": settings["thinking"]}

    @classmethod
    def store_key(cls, config: ModelConfig, request: Request) -> str:
        if request.generation.stop_after:  # it is never sent
            request = replace(request, generation=replace(request.generation, stop_after=None))
        key = super().store_key(config, request)
        return digest([key, "exact"]) if request.options and config.settings.get("exact_logprobs") else key

    @classmethod
    def price_factor(cls, config: ModelConfig) -> float:
        return 0.5 if config.settings.get("batch") else 1.0

    def submit_batches(self, folder: Path, requests: Mapping[str, Request]) -> None:
        self._batches.submit(folder, requests)

    def collect_batches(
        self, folder: Path, requests: Mapping[str, Request], keep: Callable[[dict[str, Reply]], None]
    ) -> None:
        self._batches.collect(folder, requests, keep)

    def generate(self, requests: Sequence[Request]) -> Iterable[tuple[Request, Reply]]:
        return self._dispatcher.dispatch(requests)

    def drain(self) -> Iterable[tuple[Request, Reply]]:
        return self._dispatcher.drain()
