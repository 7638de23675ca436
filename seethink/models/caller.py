"""Getting replies: from the store where it has them, and from the model for the rest."""

import functools
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType

from seethink.core.errors import UserError, announce, is_quiet
from seethink.core.messages import PictureFile, Reply, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.files import secrets
from seethink.models import registry, residence
from seethink.models.budget import Budget, Ledger, check_prices, lacks_usage
from seethink.models.estimates import Prices
from seethink.models.lookup import Lookup
from seethink.models.protocol import Backend, Batching
from seethink.models.thinking_guard import ThinkingGuard

# A model that thinks without room would waste a whole batch, so a large job starts with a small one.
_LARGE_JOB, _TRIAL_BATCH = 200, 32


@dataclass
class Spent:
    """What the calls made in this run took. Stored replies take nothing."""

    computed: int = 0
    seconds: float = 0.0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0


def _shard_of(key: str, shards: int) -> int:
    return int(key[:8], 16) % shards


class Caller:
    """One model in one role. The model is loaded on the first miss, and freed when the block ends."""

    def __init__(
        self,
        config: ModelConfig,
        role: str,
        store: Path,
        runtime: RuntimeConfig,
        fetch_pictures: Callable[[Collection[PictureFile]], None],
        ledger: Ledger | None = None,
    ) -> None:
        check_prices(config, role, runtime)
        self.config = config
        self.spent = Spent()
        self.lookup = Lookup(config, store)
        self.key = self.lookup.key
        self._role = role
        self._runtime = runtime
        self._fetch_pictures = fetch_pictures
        self._store = self.lookup.store
        self._asked: dict[str, Request] = {}  # by the latest `ask`
        self._backend: Backend | None = None
        self._replies: dict[str, Reply] = {}
        self._unmetered = 0
        self._prices = Prices.of(config)
        self._secrets = secrets.known(config.settings)
        self._budget = Budget(config, role, runtime, ledger)
        self._guard = ThinkingGuard(config, role)

    @property
    def calls(self) -> int:
        """The distinct requests so far, stored or not."""
        return len(self._replies)

    @property
    def has_failures(self) -> bool:
        return any(reply.failed for reply in self._replies.values())

    @property
    def served_models(self) -> list[str]:
        """The ids that a server answered with, over all replies so far, stored or not."""
        return sorted({reply.served_model for reply in self._replies.values() if reply.served_model})

    @property
    def worth(self) -> Spent:
        """The tokens of all replies so far, stored or not, and their cost at the configured prices."""
        worth = Spent()
        for reply in self._replies.values():
            self._add(worth, reply)
        return worth

    def __enter__(self) -> "Caller":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if residence.loading_key(self.config):
            residence.release(has_failed=error is not None)
        if error is None:
            self._report_failures()
            if self._unmetered and (self.config.price_input or self.config.price_output):
                announce(f"the {self._role}'s cost leaves out {self._unmetered:,} replies that had no token counts")

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """Return a reply for each request, calling the model only for those that are not stored."""
        keys = [self.key(request) for request in requests]
        self._asked = dict(zip(keys, requests, strict=True))
        missing = self._not_stored(self._asked)
        shards, own = (1, 0) if self._runtime.shard is None else (self._runtime.shards, self._runtime.shard)
        # A shard makes its own share first. It waits for the others' shares, and makes any that nobody has.
        for shard in (*range(own, shards), *range(own)):
            if share := {key: request for key, request in missing.items() if _shard_of(key, shards) == shard}:
                with self._store.locked(f"{shard}-of-{shards}"):
                    # Whoever held the lock may have made these very calls.
                    if share := self._not_stored(share):
                        self._compute(share)
        self._guard.check(finished=True)
        return [self._replies[key] for key in keys]

    def is_ours(self, request: Request) -> bool:
        """Return whether a request is in the share of this process's shard."""
        return _shard_of(self.key(request), self._runtime.shards) == self._runtime.shard

    def stored(self, requests: Sequence[Request]) -> list[Reply | None]:
        """Return the stored reply of each request, or None. Nothing is called or counted."""
        keys = [self.key(request) for request in requests]
        found = self.lookup.find(dict(zip(keys, requests, strict=True)))
        return [found.get(key) for key in keys]

    def _not_stored(self, requests: dict[str, Request]) -> dict[str, Request]:
        """Take in what the store holds by now, and return the requests that are still without a reply."""
        for key, reply in self.lookup.find(self._asked).items():
            if key not in self._replies:
                self._replies[key] = reply
                self._guard.note(reply)
        return {key: request for key, request in requests.items() if key not in self._replies}

    def _built(self) -> Backend:
        if residence.loading_key(self.config):
            return residence.backend(self.config, self._runtime)
        if self._backend is None:
            self._backend = registry.build(self.config, self._runtime)
        return self._backend

    def _compute(self, missing: dict[str, Request]) -> None:
        started = time.monotonic()
        self._store.note_limits({request.generation.max_new_tokens for request in missing.values()})
        try:
            while missing := self._not_in_batches(missing):
                self._guard.check()
                self._budget.release()
                self._budget.check(len(missing))
                # A damaged picture should stop the run before a model is loaded, not hours into it.
                self._fetch_pictures({picture for request in missing.values() for picture in request.pictures})
                backend = self._built()
                if not (self.config.settings.get("batch") and isinstance(backend, Batching)):
                    self._call(backend, missing)
                    break
                if batch := self._next_batch(missing):
                    backend.submit_batches(self._store.pending_batches, batch)
        finally:
            self._budget.release(still_running=any(self._store.pending_batches.glob("*.json")))
        self.spent.seconds += time.monotonic() - started

    def _not_in_batches(self, missing: dict[str, Request]) -> dict[str, Request]:
        """Return what is still missing once the batches that this or an earlier run submitted are in."""
        folder = self._store.pending_batches
        if not folder.exists():
            return missing
        if any(folder.glob("*.json")) and isinstance(backend := self._built(), Batching):
            awaited = missing | dict(self.lookup.in_batches(missing).values())
            backend.collect_batches(folder, awaited, functools.partial(self._keep_batch, missing))
        return self._not_stored(missing)  # another shard may have collected a batch

    def _next_batch(self, missing: dict[str, Request]) -> dict[str, Request]:
        is_trial = len(missing) > _LARGE_JOB and self._guard.is_untried
        wanted = list(missing.values())[: _TRIAL_BATCH if is_trial else None]
        covered = self._budget.await_cover(wanted)
        if 0 < len(covered) < len(wanted):
            announce(f"{len(covered):,} of {len(missing):,} calls go first, so that the cost cap is sure to hold")
        elif covered and is_trial:
            announce(f"{len(covered)} of {len(missing):,} calls go first, to see that the token limit is enough")
        return dict(zip(missing, covered, strict=False))

    def _keep_batch(self, missing: dict[str, Request], replies: dict[str, Reply]) -> None:
        """Store a batch's replies, also those that another run asked for."""
        with self._store.writer() as append:
            for key, reply in replies.items():
                reply = self._stored(append, key, reply)
                if key in missing and key not in self._replies:
                    self._note(key, reply)
                    self._budget.settle(missing[key], reply)

    def _stored(self, append: Callable[[str, Reply], None], key: str, reply: Reply) -> Reply:
        """Return a reply without any secret that it echoes, and store it unless it failed."""
        reply = secrets.redacted_fields(reply, self._secrets)
        if not reply.failed:
            append(key, reply)
        return reply

    def _note(self, key: str, reply: Reply) -> None:
        self._replies[key] = reply
        self.spent.computed += 1
        self._unmetered += lacks_usage(reply)
        self._add(self.spent, reply)
        self._guard.note(reply)

    def _call(self, backend: Backend, missing: dict[str, Request]) -> None:
        from tqdm import tqdm

        waiting = {request: key for key, request in missing.items()}
        title, stops = f"{self._role} {self.config.label}", Counter[str]()
        progress = tqdm(total=len(waiting), desc=title, unit="call", smoothing=0, disable=is_quiet())
        with self._store.writer() as append, progress:

            def keep(request: Request, reply: Reply) -> None:
                self._note(waiting[request], self._stored(append, waiting[request], reply))
                del waiting[request]
                stops["error" if reply.failed else "" if reply.logprobs or reply.vector else reply.stop] += 1
                spent = f"spent {self.spent.cost:.4f}, " if self.config.price_input or self.config.price_output else ""
                progress.set_postfix_str(f"{spent}{stops['error']:,} errors, {stops['length']:,} cut off", False)
                progress.update()

            try:
                for request, reply in self._budget.spend(backend, waiting):
                    if request not in waiting or not isinstance(reply, Reply) or not isinstance(reply.text, str):
                        raise UserError(f"{self.config.target} must yield each request once, with a Reply of text.")
                    keep(request, reply)
                    if self._guard.is_tripped:
                        break
            finally:
                # Whether a fault or Ctrl-C ended the loop, the calls in flight are paid for.
                for request, reply in backend.drain() if hasattr(backend, "drain") else ():
                    if request in waiting:
                        keep(request, reply)
        if waiting:
            self._guard.check()
            self._budget.check(len(waiting))
            raise UserError(f"{self.config.target} gave no reply to {len(waiting):,} of its requests.")

    def _add(self, total: Spent, reply: Reply) -> None:
        total.prompt_tokens += reply.prompt_tokens
        total.completion_tokens += reply.completion_tokens
        total.cost = round(total.cost + self._prices.billed(reply), 12)

    def _report_failures(self) -> None:
        failed = [reply for reply in self._replies.values() if reply.failed]
        if not failed:
            return
        transient = [reply for reply in failed if reply.stop == "unavailable"]
        summary = f"{len(failed):,} of {self.calls:,} calls to the {self._role} failed"
        if len(transient) > self.config.accept_errors * self.calls:
            raise UserError(
                f"{summary}, the first with: {transient[0].error}. Run again to make only those calls, "
                f"or count them as errors with {self._role}.accept_errors (a share, such as 0.05)."
            )
        if len(failed) == self.calls and self.config.accept_errors < 1:
            raise UserError(f"{summary}, the first with: {failed[0].error}.")
        effect = "keep the rules' score" if self._role == "judge" else "count as `error`"
        announce(f"{summary}, and their items {effect}. The first: {failed[0].error}.")
