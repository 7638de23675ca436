"""How many tokens a request takes, and what they cost, before it is sent."""

import math

from seethink.core.messages import Request
from seethink.core.schema import ModelConfig
from seethink.models import registry

_USUAL_PICTURE_TOKENS = 800
_MOST_PICTURE_TOKENS = 3_000
_TEMPLATE_TOKENS = 32  # what a chat template puts around a message
_IN_PROCESS = ("seethink.models.local.", "seethink.models.ocr.", "seethink.models.encoders.")


def prompt_tokens(request: Request) -> int:
    """Four Latin letters, or one other character, make about a token."""
    latin = len(request.text.encode("ascii", "ignore"))
    return math.ceil(latin / 4) + len(request.text) - latin + _USUAL_PICTURE_TOKENS * len(request.pictures)


def most_prompt_tokens(request: Request) -> int:
    """No token is shorter than a byte."""
    text = len(request.text.encode(errors="replace")) + _TEMPLATE_TOKENS * len(request.messages)
    return text + _MOST_PICTURE_TOKENS * len(request.pictures)


def most_reply_tokens(config: ModelConfig, request: Request) -> float:
    """Thinking is billed as part of the reply. Infinite where no limit is sent."""
    limit = request.generation.max_new_tokens
    return limit + (config.settings.get("thinking_tokens") or 0) if limit else math.inf


def may_cost_money(config: ModelConfig) -> bool:
    return not config.target.startswith(_IN_PROCESS)


def cost(config: ModelConfig, prompt: float, reply: float) -> float:
    priced = ((prompt, config.price_input), (reply, config.price_output))
    return sum(tokens * price for tokens, price in priced if price) / 1_000_000 * registry.price_factor(config)


def ceiling(config: ModelConfig, request: Request) -> float:
    return cost(config, most_prompt_tokens(request), most_reply_tokens(config, request))
