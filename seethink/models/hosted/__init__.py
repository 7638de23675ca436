"""Models behind an OpenAI-compatible server. The HTTP client is imported only when a server must be asked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seethink.core.errors import UserError, announce
from seethink.core.messages import Reply, Request
from seethink.core.schema import DEFAULT_CONCURRENCY, ModelConfig, RuntimeConfig
from seethink.files.digests import digest
from seethink.models.hosted import served
from seethink.models.hosted.concurrency import ConcurrencyLimit
from seethink.models.hosted.settings import PORT, HostedSettings
from seethink.models.protocol import Backend
from seethink.models.thinking_guard import room_to_think

if TYPE_CHECKING:
    from seethink.models.budget import Budget
    from seethink.models.hosted.payload import Payloads


class ServedBackend(Backend):
    """A model that is called over HTTP, on a server that is started here if the settings have a `serve` command."""

    def __init__(self, runtime: RuntimeConfig, payloads: "Payloads", environment: Mapping[str, str]) -> None:
        from seethink.models.hosted import serving
        from seethink.models.hosted.connection import Connection
        from seethink.models.hosted.dispatch import Dispatcher
        from seethink.models.hosted.server import Server

        settings, process = payloads.settings, None
        if (command := settings.serve) and settings.served and served.named_weights(command) != settings.served:
            raise UserError(f"the weights of {settings.model} changed after the run began. Run again.")
        if command:
            port = serving.free_port()
            started = {"base_url": settings.url.replace(PORT, str(port)), "serve": None}
            payloads.settings = settings = settings.model_copy(update=started)
        with ExitStack() as stack:
            connection = Connection(settings)
            stack.callback(connection.close)
            if command:
                variables = serving.environment_for(runtime.device) | dict(environment)
                process = serving.ServerProcess(command, port, variables, settings.model)
                stack.callback(process.stop)
                process.await_answer(connection, settings.serve_timeout)
            self._open = stack.pop_all()
        self._server = Server(payloads, connection, process)
        most = runtime.concurrency or settings.max_concurrency or DEFAULT_CONCURRENCY
        first = min(runtime.concurrency or DEFAULT_CONCURRENCY, most)
        self._dispatcher = Dispatcher(self._server, ConcurrencyLimit(first, most))

    def generate(self, requests: Sequence[Request]) -> Iterable[tuple[Request, Reply]]:
        return self._dispatcher.dispatch(requests)

    def generate_within(self, requests: Sequence[Request], budget: "Budget") -> Iterable[tuple[Request, Reply]]:
        return self._dispatcher.dispatch(requests, budget)

    def drain(self) -> Iterable[tuple[Request, Reply]]:
        return self._dispatcher.drain()

    def close(self) -> None:
        """Stop the server, if it was started here."""
        self._open.close()


class OpenAIBackend(ServedBackend):
    """Calls any server that has OpenAI's chat API."""

    Settings = HostedSettings
    name = "openai"
    version = 1
    transient = frozenset(
        {"api_key_env", "unsupported", "timeout", "retries", "requests_per_minute", "give_up_after", "max_concurrency"}
        | {"batch", "batch_timeout", "serve_timeout", "cuts_prompts"}
        | {"exact_logprobs"}  # it changes only some replies, which `store_key` tells apart
    )

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        from seethink.models.hosted.batches import Batches
        from seethink.models.hosted.payload import Payloads

        super().__init__(runtime, Payloads(HostedSettings(**settings)), {})
        self._batches = Batches(self._server)

    @classmethod
    def check(cls, config: ModelConfig, role: str) -> None:
        HostedSettings(**config.settings).check(role, config.generation)

    @classmethod
    def check_decides(cls, config: ModelConfig, way: str) -> None:
        settings = HostedSettings(**config.settings)
        if way == "likelihood" and settings.exact_logprobs is not True:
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
        weights = served.named_weights(checked.serve) if checked.serve else served.served_weights(checked)
        return settings | {"base_url": checked.url, "thinking_tokens": room_to_think(settings), "served": weights}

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
