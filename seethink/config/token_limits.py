"""The token limits that `max_new_tokens: auto` and `max_new_tokens: short` stand for."""

from typing import Any

from seethink.benchmarks.protocol import Benchmark
from seethink.core.schema import PromptConfig

_DIRECT, _REASONING, _OTHER_ROLES = 4096, 8192, 1024  # real models rarely reach these
_SHORT = {"captioner": 512, "summariser": 96, "judge": 16}  # a captioner may be asked for details


def short_limit(role: str, prompt: PromptConfig, benchmark: Benchmark) -> int | None:
    """Return the tokens that a reply needs if it holds only what was asked for."""
    return (benchmark.reply_tokens or benchmark.short_reply_tokens)(prompt) if role == "reasoner" else _SHORT.get(role)


def with_token_limit(node: dict[str, Any], role: str, prompt: PromptConfig, benchmark: Benchmark) -> dict[str, Any]:
    """Return a role's settings with a number in place of `auto` or `short`.

    `short` is for tiny models, which often repeat themselves up to any limit.
    """
    given = node.get("max_new_tokens")
    if given not in ("auto", "short"):
        return node
    limit: int | None = _OTHER_ROLES
    if role == "reasoner":
        limit = _REASONING if prompt.reasoning else _DIRECT
    # Where options are weighed, only the first tokens are read.
    needs_few = role == "reasoner" and (prompt.decide != "generate" or benchmark.reply_tokens is not None)
    if needs_few or given == "short":
        limit = short_limit(role, prompt, benchmark) or limit
    return node | {"max_new_tokens": limit, "limit_is_default": True}
