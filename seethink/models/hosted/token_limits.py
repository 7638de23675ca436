"""Lowering a default token limit to what a model takes. A service is sent the user's own limit as it is."""

import re

from seethink.core.messages import Request
from seethink.models.hosted.faults import Fault

_LEAST = 256  # tokens; a smaller number in a server's message is not its limit
_LIMIT_WORDS = ("max_tokens", "max_completion_tokens", "max_new_tokens", "maxoutputtokens", "output tokens")
_CONTEXT_WORDS = ("context", "max_model_len", "input", "prompt")
_NUMBER = re.compile(r"(?<![\w-])\d+(?![\w-])")


class TokenLimits:
    """Finds the limit to send by trying. A server rejects one that is too high before it does any billed work."""

    def __init__(self, thinking_tokens: int, lowers_any: bool) -> None:
        self.context: int | None = None  # the model's, where the server states it
        self._thinking_tokens, self._lowers_any = thinking_tokens, lowers_any
        self._most_output: int | None = None
        self._near_the_context: set[Request] = set()

    def _may_lower(self, request: Request) -> bool:
        return self._lowers_any or bool(request.generation.limit_is_default)

    def of(self, request: Request) -> int | None:
        """Return the limit to send. With None, a reply may take all the room that its prompt leaves."""
        asked = request.generation.max_new_tokens
        limit = asked and asked + self._thinking_tokens
        if not (limit and self._may_lower(request)):
            return limit
        limit = min(limit, self._most_output or limit)
        fills_context = self.context is not None and limit >= self.context
        return None if fills_context or (self._near_the_context and request in self._near_the_context) else limit

    def lower(self, request: Request, sent: int | None, outcome: object) -> bool:
        """Learn from a rejection of the limit that was sent. Return whether the request is worth sending again."""
        if not (sent and self._may_lower(request) and isinstance(outcome, Fault) and outcome.is_rejection):
            return False
        message = outcome.message.partition(":")[2].lower()
        names_limit = any(word in message for word in _LIMIT_WORDS)
        if any(word in message for word in (_CONTEXT_WORDS if names_limit else _CONTEXT_WORDS[:2])):
            self._near_the_context.add(request)
            return True
        if not names_limit or sent <= _LEAST:
            return False
        stated = [number for number in map(int, _NUMBER.findall(message)) if _LEAST <= number < sent]
        if not stated:  # a guess could silently cut every later reply, for a fault that has another cause
            return False
        self._most_output = min(max(stated), self._most_output or sent)
        return True
