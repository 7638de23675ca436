"""Getting replies: from the store where it has them, and from the model for the rest."""

import gc
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType

from seethink.config.schema import ModelConfig, RuntimeConfig
from seethink.errors import UserError, announce
from seethink.models import registry
from seethink.models.protocol import Backend, PictureFile, Reply, Request
from seethink.store.replies import ReplyStore, request_key


@dataclass
class Spent:
    """What the calls made in this run took. Stored replies take nothing."""

    computed: int = 0
    seconds: float = 0.0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0


class Caller:
    """One model in one role. The model is loaded on the first miss, and freed when the block ends."""

    def __init__(
        self,
        config: ModelConfig,
        role: str,
        store: Path,
        runtime: RuntimeConfig,
        fetch_pictures: Callable[[Collection[PictureFile]], None],
    ) -> None:
        self.config = config
        self.spent = Spent()
        self._role = role
        self._runtime = runtime
        self._fetch_pictures = fetch_pictures
        self._store = ReplyStore(store, registry.identity(config))
        self._backend: Backend | None = None
        self._replies: dict[str, Reply] = {}

    @property
    def calls(self) -> int:
        """The distinct requests so far, stored or not."""
        return len(self._replies)

    def __enter__(self) -> "Caller":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._backend is not None:
            self._backend = None
            gc.collect()
        if error is None:
            self._report_failures()

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        keys = [request_key(request, self.config.attempt) for request in requests]
        missing = self._not_stored(dict(zip(keys, requests, strict=True)))
        if missing:
            with self._store.locked():
                # Whoever held the lock may have made these very calls.
                if missing := self._not_stored(missing):
                    self._compute(missing)
        return [self._replies[key] for key in keys]

    def _not_stored(self, requests: dict[str, Request]) -> dict[str, Request]:
        self._replies |= self._store.find(requests.keys() - self._replies.keys())
        return {key: request for key, request in requests.items() if key not in self._replies}

    def _compute(self, missing: dict[str, Request]) -> None:
        from tqdm import tqdm

        # A damaged picture should stop the run before a model is loaded, not hours into it.
        self._fetch_pictures({picture for request in missing.values() for picture in request.pictures})
        waiting = {request: key for key, request in missing.items()}
        started = time.monotonic()
        if self._backend is None:
            self._backend = registry.build(self.config, self._runtime)
        progress = tqdm(total=len(waiting), desc=f"{self._role} {self.config.label}", unit="call", smoothing=0)
        with self._store.writer() as append, progress:
            for request, reply in self._backend.generate(list(waiting)):
                key = waiting.pop(request, None)
                if key is None or not isinstance(reply, Reply) or not isinstance(reply.text, str):
                    raise UserError(f"{self.config.target} must yield each request once, with a Reply of text.")
                if not reply.failed:
                    append(key, reply)
                self._replies[key] = reply
                self._count(reply)
                progress.update()
        self.spent.seconds += time.monotonic() - started
        if waiting:
            raise UserError(f"{self.config.target} gave no reply to {len(waiting):,} of its requests.")

    def _count(self, reply: Reply) -> None:
        self.spent.computed += 1
        self.spent.prompt_tokens += reply.prompt_tokens
        self.spent.completion_tokens += reply.completion_tokens

    def _report_failures(self) -> None:
        failed = [reply for reply in self._replies.values() if reply.failed]
        if not failed:
            return
        passing = [reply for reply in failed if reply.stop == "unavailable"]
        summary = f"{len(failed):,} of {self.calls:,} calls to the {self._role} failed"
        if len(passing) > self.config.accept_errors * self.calls:
            raise UserError(
                f"{summary}, the first with: {passing[0].error}. Run again to make only those calls, "
                f"or count them as errors with {self._role}.accept_errors (a share, such as 0.05)."
            )
        if len(failed) == self.calls:
            raise UserError(f"{summary}, the first with: {failed[0].error}.")
        announce(f"{summary}, and their items count as `error`. The first: {failed[0].error}.")
