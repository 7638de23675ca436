"""Finding the stored reply that a model would give now, which may have been made under another token limit."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seethink.core import migrations
from seethink.core.messages import Generation, Reply, Request
from seethink.core.schema import ModelConfig
from seethink.models import registry
from seethink.store.replies import ReplyStore, request_key
from seethink.store.upkeep import stored_models

Requests = Mapping[str, Request]  # by key


@dataclass(frozen=True)
class _Source:
    """The replies that were asked for under one token limit."""

    store: ReplyStore
    limit: int | None
    room: float  # the limit and the tokens for thinking
    is_earlier: bool = False  # whether an earlier release may have made them


def _room(limit: int | None, identity: Mapping[str, Any]) -> float:
    return limit + (identity["settings"].get("thinking_tokens") or 0) if limit else math.inf


def without_thinking_tokens(identity: Mapping[str, Any]) -> dict[str, Any]:
    return {**identity, "settings": {**identity["settings"], "thinking_tokens": None}}


def _is_whole(reply: Reply, made_in: float, room: float) -> bool:
    """Return whether a reply ended by itself, and would also have done so within `room` tokens."""
    has_ended = reply.stop != "length" or any(logprob is not None for logprob in reply.logprobs or ())
    return has_ended and (made_in <= room or 0 < reply.completion_tokens < room)


class Lookup:
    """One model's stored replies.

    A reply that ended by itself serves any limit that it fits in. With sampling, keeping the short draws and drawing
    the long ones again would favour short replies. So the draws of another limit are used only if all of them fit,
    unless the back end repeats its draws, which makes asking again a continuation.
    """

    def __init__(self, config: ModelConfig, store: Path) -> None:
        self._config, self._settings, self._folder = config, config.settings, store
        self._identity = registry.identity(config)
        self._backend_key = registry.key_function(config)
        self.store = ReplyStore(store, self._identity)

    def key(self, request: Request) -> str:
        return migrations.key_apart_from_earlier(self._backend_key(request), self._identity, self._settings, request)

    def find(self, requests: Requests) -> dict[str, Reply]:
        """Return the replies that are stored. Give all the requests of a run, since sampled ones count together."""
        found = self._read(self.store, requests, by_own_keys=True)
        for generation, alike in self._by_generation(requests).items():
            room = _room(generation.max_new_tokens, self._identity)
            for source in self._other_sources(generation) if alike.keys() - found.keys() else ():
                repeats = registry.repeats_draws(self._config) and not source.is_earlier
                is_all_or_none = not generation.is_greedy and not repeats
                wanted = {key: request for key, request in alike.items() if is_all_or_none or key not in found}
                if source.store is not self.store:  # room to think changes how options are weighed
                    wanted = {key: request for key, request in wanted.items() if not request.options}
                asked = self._under(source, wanted)
                replies = self._read(source.store, asked)
                whole = {key: reply for key, reply in replies.items() if _is_whole(reply, source.room, room)}
                if not is_all_or_none or (len(whole) == len(replies) and not self._pending(source, asked)):
                    found = whole | found
        return found

    def in_batches(self, requests: Requests) -> dict[str, tuple[str, Request]]:
        """Return the requests that a pending batch holds under any limit, each with its key and form in the batch."""
        pending: dict[str, tuple[str, Request]] = {}
        for generation, alike in self._by_generation(requests).items() if self.store.pending_keys() else ():
            own = _Source(self.store, generation.max_new_tokens, 0)
            for source in (own, *(other for other in self._other_sources(generation) if other.store is self.store)):
                asked = self._under(source, alike)
                pending = {name: (key, asked[name]) for name, key in self._pending(source, asked).items()} | pending
        return pending

    @staticmethod
    def _by_generation(requests: Requests) -> dict[Generation, dict[str, Request]]:
        groups: dict[Generation, dict[str, Request]] = defaultdict(dict)
        for key, request in requests.items():
            groups[request.generation][key] = request
        return groups

    @staticmethod
    def _under(source: _Source, requests: Requests) -> dict[str, Request]:
        return {
            key: replace(request, generation=replace(request.generation, max_new_tokens=source.limit))
            for key, request in requests.items()
        }

    def _keys(self, request: Request, own: str | None = None) -> dict[str, bool]:
        """Return the keys that a reply may have, best first, each with whether it is an earlier release's."""
        own = own or self.key(request)
        if not migrations.has_plain_key(self._identity, request):
            return {own: False}
        unstopped = replace(request, generation=replace(request.generation, stop_after=None))
        plain = (request_key(asked, self._config.attempt) for asked in (request, unstopped))
        return dict.fromkeys(plain, True) | {own: False}

    def _read(self, store: ReplyStore, requests: Requests, by_own_keys: bool = False) -> dict[str, Reply]:
        if not store.has_replies:
            return {}
        keys = {name: self._keys(request, name if by_own_keys else None) for name, request in requests.items()}
        stored, found = store.find({key for own in keys.values() for key in own}), dict[str, Reply]()
        for name, own in keys.items():
            for key in (key for key in own if key in stored):
                if not own[key] or migrations.is_still_right(self._settings, requests[name], stored[key]):
                    found.setdefault(name, stored[key])
        return found

    def _pending(self, source: _Source, requests: Requests) -> dict[str, str]:
        if not (pending := source.store.pending_keys()):
            return {}
        return {name: key for name, request in requests.items() for key in self._keys(request) if key in pending}

    def _stores(self) -> Iterator[ReplyStore]:
        """Yield the model's store, and those that differ from it only in the tokens for thinking."""
        yield self.store
        # Under `thinking_field: thinking` the model is told that number, so it can change a reply.
        is_told = self._settings.get("thinking") and self._settings.get("thinking_field") == "thinking"
        if "thinking_tokens" in self._settings and not is_told and not registry.is_users_own(self._config):
            wanted = without_thinking_tokens(self._identity)
            for model in stored_models(self._folder, quietly=True):
                if model.identity != self._identity and without_thinking_tokens(model.identity) == wanted:
                    yield model.replies

    def _other_sources(self, generation: Generation) -> list[_Source]:
        """Return the other limits, the one that the same command is likeliest to have had before coming first."""
        room = _room(generation.max_new_tokens, self._identity)
        sources = [
            _Source(store, limit, _room(limit, store.identity), is_earlier)
            for store in self._stores()
            for limit, is_earlier in store.limits().items()
            if store is not self.store or limit != generation.max_new_tokens
        ]

        def rank(source: _Source) -> tuple[int, float]:
            if generation.limit_is_default and source.limit in migrations.FORMER_DEFAULT_LIMITS:
                return 0, source.room
            return (1, -source.room) if source.room <= room else (2, source.room)

        return sorted(sources, key=rank)
