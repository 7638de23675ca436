"""A hosted model's settings. No message here repeats a value that may hold a secret."""

import dataclasses
import ipaddress
import os
import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field

from seethink.core.errors import UserError
from seethink.core.messages import Generation
from seethink.core.schema import Count, Integer, Strict

Positive = Annotated[float, Field(gt=0)]
Parameter = Literal["temperature", "top_p", "top_k", "repetition_penalty", "seed", "reasoning_effort", "logprobs"]
ThinkingField = Literal["chat_template_kwargs", "reasoning_effort", "reasoning", "thinking"]

PORT = "{port}"
SAMPLING = ("temperature", "top_p", "top_k", "repetition_penalty", "seed")
_SERVICES = (".openai.com", ".anthropic.com", ".googleapis.com", ".azure.com", "openrouter.ai")
_SET_ELSEWHERE = {"model", "messages", "max_tokens", "max_completion_tokens", "reasoning_effort", *SAMPLING}


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in url
    except ValueError:
        return False


def is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _with_quoted_port(command: Any) -> Any:
    """Return the command with the port's mark as text. Without quotes, YAML reads it as a map."""
    return [PORT if word == {"port": None} else word for word in command] if isinstance(command, list) else command


class HostedSettings(Strict):
    """The keys of conf/backend/openai.yaml, which explains them."""

    base_url: str | None = None
    model: Annotated[str, Field(min_length=1)]
    api_key_env: str | None = None
    token_limit_key: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    thinking: bool | None = None
    thinking_field: ThinkingField = "chat_template_kwargs"
    thinking_tokens: Annotated[Integer, Field(ge=0)] = 0
    reasoning_effort: str | None = None
    extra_body: dict[str, Any] | None = None
    max_picture_side: Count | None = None
    exact_logprobs: bool | Literal["llama_cpp"] = False
    serve: Annotated[list[str] | None, BeforeValidator(_with_quoted_port)] = None
    serve_timeout: Positive = 1_800
    served: str | None = None  # the weights behind `model`; pinning fills it in
    cuts_prompts: bool = False
    unsupported: list[Parameter] = Field(default_factory=list)
    timeout: Annotated[Positive, Field(le=86_400)] = 600
    retries: Annotated[Integer, Field(ge=0)] = 6
    requests_per_minute: Positive | None = None
    give_up_after: Count = 10
    max_concurrency: Count | None = None
    batch: bool = False
    batch_timeout: Annotated[float, Field(ge=0)] = 90_000

    @property
    def key(self) -> str:
        return os.environ.get(self.api_key_env, "").strip() if self.api_key_env else ""

    @property
    def url(self) -> str:
        """The root of the API. A server that we start has its own port, whichever address its preset gives."""
        is_own = self.serve and PORT not in (self.base_url or "")
        return f"http://127.0.0.1:{PORT}/v1" if is_own else (self.base_url or "").rstrip("/")

    @property
    def is_public_service(self) -> bool:
        """Whether the address is that of a well-known service. Those name no weights, so they are not asked."""
        return (urlsplit(self.url).hostname or "").endswith(_SERVICES)

    @property
    def where(self) -> str:
        return f"{self.model} at {self.url}"

    def check(self, role: str, generation: Generation) -> None:
        """Raise UserError for settings that cannot work. These are no validators, since those quote the value."""
        if self.serve and not any(PORT in word for word in self.serve):
            raise UserError(f"{role}.serve must pass the port to its command. Write '{PORT}' where it goes.")
        if self.serve and self.batch:
            raise UserError(f"{role}.batch needs a service, and {role}.serve starts a server. Set `batch` to false.")
        if not self.url:
            raise UserError(f"{role}.base_url is not set. Give the server's address, or its command in {role}.serve.")
        if re.search(r"api-version=|/openai/deployments/|\.openai\.azure\.com(/openai)?/?$", self.url):
            raise UserError(
                f"{role}.base_url is not Azure's plain address. Give https://RESOURCE.openai.azure.com/openai/v1, "
                f"with no api-version, and the deployment's name as {role}.model."
            )
        if any(mark in self.url for mark in "@?#"):
            raise UserError(
                f"{role}.base_url holds credentials or a query, which the run folder would record. "
                f"Give the plain address, and name the variable that holds the key in {role}.api_key_env."
            )
        if not _is_web_address(self.url.replace(PORT, "1")) or self.url.endswith("/chat/completions"):
            raise UserError(f"{role}.base_url is not the root of an API. Give one such as http://127.0.0.1:8000/v1.")
        name = self.api_key_env
        if name and name not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise UserError(
                f"{role}.api_key_env takes the name of an environment variable, such as MY_API_KEY, and not the key."
            )
        for key in self.extra_body or {}:
            if key in _SET_ELSEWHERE:
                raise UserError(f"{role}.extra_body.{key} is sent from the {role}'s own settings. Set it there.")
            if key in ("stream", "n"):
                raise UserError(f"{role}.extra_body.{key} cannot work, as a call gives one whole reply. Remove it.")
        if self.reasoning_effort and self.thinking is (self.reasoning_effort == "none"):
            raise UserError(f"{role}.thinking and {role}.reasoning_effort contradict each other. Set one to null.")
        # A setting that the service ignores would be recorded as if it had applied.
        values = dataclasses.asdict(generation) | {"reasoning_effort": self.reasoning_effort}
        for name in self.unsupported:
            if values.get(name) is not None:
                repeats = " For independent repeats, vary `attempt`." if name == "seed" else ""
                raise UserError(
                    f"{self.where} ignores or rejects `{name}`. "
                    f"Set it to null, or take it out of `unsupported` if the service now applies it.{repeats}"
                )
