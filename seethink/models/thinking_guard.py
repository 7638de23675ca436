"""Stopping early when a model spends its whole token limit on thinking, and so never answers."""

from collections.abc import Mapping
from typing import Any

from seethink.core.errors import UserError
from seethink.core.messages import Reply
from seethink.core.schema import ModelConfig
from seethink.core.thinking import split_thinking

_DEFAULT_ROOM = 8192  # tokens, for a model that is told to think and given no `thinking_tokens`
_NEARLY_ALL = 0.9
_ENOUGH_REPLIES = 24
_ENOUGH_VISIBLE_THOUGHTS = 8  # a shorter run is judged when it ends, and only by thinking that can be seen


def room_to_think(settings: Mapping[str, Any]) -> int:
    """Return the tokens that are added to a model's token limit for its thinking."""
    return int(settings.get("thinking_tokens") or (_DEFAULT_ROOM if settings.get("thinking") else 0))


def is_cut_off_thinking(reply: Reply) -> bool:
    """Return whether the token limit came before any answer. A service that hides the thinking then gives no text."""
    if reply.stop != "length" or reply.vector is not None or reply.logprobs is not None:
        return False
    return not (split_thinking(reply.text)[1] or "").strip()


def how_to_give_room(config: ModelConfig, role: str) -> str:
    if "thinking_tokens" not in config.settings:
        return f"Raise {role}.max_new_tokens"
    room = max(_DEFAULT_ROOM, 2 * (config.settings["thinking_tokens"] or 0))
    return f"Give it room with {role}.thinking_tokens={room}, or set {role}.thinking=false"


class ThinkingGuard:
    """Counts the cut-off thoughts. Stored ones count too, so that a rerun neither pays for more nor scores 0."""

    def __init__(self, config: ModelConfig, role: str) -> None:
        self._config, self._role = config, role
        self._replies = self._cut_off = self._visible = 0

    @property
    def is_untried(self) -> bool:
        """Whether nothing yet shows that the model answers within its limit."""
        settings = self._config.settings
        return not (
            self._replies > self._cut_off or settings.get("thinking_tokens") or settings.get("thinking") is False
        )

    def note(self, reply: Reply) -> None:
        self._replies += not reply.failed
        if is_cut_off_thinking(reply):
            self._cut_off += 1
            self._visible += bool(reply.reasoning or reply.text.strip())

    def _is_nearly_all(self, count: int, least: int) -> bool:
        is_accepted = count <= self._config.accept_errors * self._replies
        return self._replies >= least and count >= _NEARLY_ALL * self._replies and not is_accepted

    @property
    def is_tripped(self) -> bool:
        return self._is_nearly_all(self._cut_off, _ENOUGH_REPLIES)

    def check(self, *, finished: bool = False) -> None:
        if not (self.is_tripped or (finished and self._is_nearly_all(self._visible, _ENOUGH_VISIBLE_THOUGHTS))):
            return
        role, fix = self._role, how_to_give_room(self._config, self._role)
        raise UserError(
            f"{self._cut_off:,} of the {role}'s first {self._replies:,} replies were cut off while it was thinking, "
            f"before any answer. {fix}. Finished calls are kept; {role}.accept_errors=1 scores them as they are."
        )
