"""What a call has cost, and what a request can cost before it is sent."""

import math
from dataclasses import dataclass

from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig
from seethink.models import registry

_USUAL_PICTURE_TOKENS = 800
_MOST_PICTURE_TOKENS = 3_000  # until a bill shows more
_TEMPLATE_TOKENS = 32  # what a chat template puts around a message
_CACHE_WRITE_FACTOR = 1.25  # OpenAI and Anthropic bill this multiple of the input price
_ON_THIS_MACHINE = tuple(f"seethink.models.{module}." for module in ("local", "ocr", "encoders", "engines"))


def prompt_tokens(request: Request) -> int:
    """Return the usual token count of a prompt. Four Latin letters, or one other character, make about a token."""
    latin = len(request.text.encode("ascii", "ignore"))
    return math.ceil(latin / 4) + len(request.text) - latin + _USUAL_PICTURE_TOKENS * len(request.pictures)


def _most_text_tokens(request: Request) -> int:
    """Return an upper bound on the tokens of a prompt's text. No token is shorter than a byte."""
    text = request.text + request.lead + max(request.options, key=len, default="")
    return len(text.encode(errors="replace")) + _TEMPLATE_TOKENS * len(request.messages)


def most_reply_tokens(config: ModelConfig, request: Request) -> float:
    """Return the token limit of a reply with its thinking, or infinity where no limit is sent."""
    limit = request.generation.max_new_tokens
    return limit + (config.settings.get("thinking_tokens") or 0) if limit else math.inf


def may_cost_money(config: ModelConfig) -> bool:
    """Return whether the model may be a paid service, so that a cap needs its prices."""
    return not (config.target.startswith(_ON_THIS_MACHINE) or config.settings.get("serve"))


@dataclass(frozen=True)
class Prices:
    """The price of one token of each kind, with any discount for batches."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    @classmethod
    def of(cls, config: ModelConfig) -> "Prices":
        plain = config.price_input or 0
        read = plain if config.price_cache_read is None else config.price_cache_read
        write = _CACHE_WRITE_FACTOR * plain if config.price_cache_write is None else config.price_cache_write
        factor = registry.price_factor(config) / 1_000_000
        return cls(*(price * factor for price in (plain, config.price_output or 0, read, write)))

    def billed(self, reply: Reply) -> float:
        """Return what a reply has cost. Its cached tokens are a part of its prompt tokens."""
        read, written = reply.cache_read_tokens or 0, reply.cache_write_tokens or 0
        plain = max(0, reply.prompt_tokens - read - written)
        return self.cost(plain, reply.completion_tokens) + read * self.cache_read + written * self.cache_write

    def cost(self, prompt: float, reply: float) -> float:
        """Return the cost of so many tokens without caching. A count may be infinite."""
        return sum(tokens * price for tokens, price in ((prompt, self.input), (reply, self.output)) if price)

    def most(self, prompt: float, reply: float) -> float:
        """Return the cost of so many tokens if the whole prompt is written to the service's cache."""
        return self.cost(prompt, reply) + (prompt * dearer if (dearer := max(0, self.cache_write - self.input)) else 0)


class Ceilings:
    """The most that a request can cost. The bound rises whenever a bill shows that the service counts more."""

    def __init__(self, config: ModelConfig) -> None:
        self._config, self.prices = config, Prices.of(config)
        self._picture_tokens, self._unseen_tokens, self._reply_tokens = _MOST_PICTURE_TOKENS, 0, 0
        self._billed_kinds: set[bool] = set()  # whether the billed requests had pictures

    def learn(self, request: Request, reply: Reply) -> None:
        """Raise the bounds to what this reply was billed."""
        if not reply.prompt_tokens:
            return
        self._billed_kinds.add(bool(request.pictures))
        if request.pictures:  # a bill does not say how the pictures share the tokens, so one may have taken them all
            self._picture_tokens = max(self._picture_tokens, reply.prompt_tokens)
        elif reply.prompt_tokens > _most_text_tokens(request):  # a service may add a system prompt of its own
            self._unseen_tokens = max(self._unseen_tokens, reply.prompt_tokens)
        self._reply_tokens = max(self._reply_tokens, reply.completion_tokens)  # some bill thinking beyond the limit

    def is_measured(self, request: Request) -> bool:
        """Return whether a bill has shown what a request of this kind, with or without pictures, costs."""
        return bool(request.pictures) in self._billed_kinds

    def prompt_tokens(self, request: Request) -> int:
        return _most_text_tokens(request) + self._unseen_tokens + self._picture_tokens * len(request.pictures)

    def of(self, request: Request) -> float:
        reply = max(most_reply_tokens(self._config, request), self._reply_tokens)
        return self.prices.most(self.prompt_tokens(request), reply)
