"""Keeping a bounded number of calls in flight, and losing none of them when the run stops."""

import contextlib
import math
import queue
import random
import threading
from collections.abc import Callable, Iterator, Sequence

from seethink.core.errors import UserError, announce
from seethink.core.messages import Reply, Request
from seethink.models.hosted.concurrency import ConcurrencyLimit
from seethink.models.hosted.faults import is_about_the_item
from seethink.models.hosted.rate_limit import Halted, RateLimiter
from seethink.models.hosted.settings import HostedSettings
from seethink.models.thinking_guard import is_cut_off_thinking

Answer = Callable[[Request, RateLimiter], Reply]
Replies = Iterator[tuple[Request, Reply]]

_MOST_BEFORE_AN_ANSWER = 32  # calls in flight, so that a model which never answers is stopped cheaply


class _Call(threading.Thread):
    """A daemon and not a pool's worker, so that a second Ctrl-C need not wait for it."""

    def __init__(self, request: Request, answer: Answer, limiter: RateLimiter, on_end: Callable[[None], None]) -> None:
        super().__init__(daemon=True)
        self.request = request
        self.reply: Reply | None = None
        self.error: Exception | None = None
        self._answer, self._limiter, self._on_end = answer, limiter, on_end
        self._ended = False

    @property
    def is_finished(self) -> bool:
        return self._ended or self.ident is None  # Ctrl-C can come before it starts

    def run(self) -> None:
        try:
            self.reply = self._answer(self.request, self._limiter)
        except Halted:
            pass
        except Exception as error:
            self.error = error
            self._limiter.halted.set()
        self._ended = True
        self._on_end(None)


class Dispatcher:
    """A call starts only once an earlier reply has been taken, so the taker can stop the spending at any reply."""

    def __init__(self, answer: Answer, settings: HostedSettings, concurrency: ConcurrencyLimit) -> None:
        self._answer, self._settings, self._concurrency = answer, settings, concurrency
        self._limiter = RateLimiter(settings.requests_per_minute)
        self._calls: list[_Call] = []
        self._endings: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._failures_in_a_row: list[Reply] = []
        self._has_answered = False
        self.affordable = math.inf  # the calls in flight that a spending cap covers

    def dispatch(self, requests: Sequence[Request]) -> Replies:
        self._limiter.halted.clear()
        self._failures_in_a_row.clear()
        # Shuffled, so that a row of failures speaks of the server and not of one corner of the dataset.
        for request in random.Random(0).sample(requests, len(requests)):
            # Rejections come back sooner than replies, so the calls in flight are heard before giving up.
            while self._calls and (self._is_full or self._is_failing):
                yield from self._take_finished()
            if self._is_failing:
                raise UserError(
                    f"{self._settings.where} failed {len(self._failures_in_a_row)} calls in a row, the last with "
                    f"{self._failures_in_a_row[-1].error}. Fix that and run again, or raise `give_up_after` "
                    "if only these items are at fault. Finished calls are kept."
                )
            self._calls.append(_Call(request, self._answer, self._limiter, self._endings.put))
            self._calls[-1].start()
        while self._calls:
            yield from self._take_finished()

    def drain(self) -> Replies:
        if not self._calls:
            return
        self._limiter.halted.set()
        if in_flight := sum(not call.is_finished for call in self._calls):
            announce(f"stopping once the {in_flight} calls in flight are stored; Ctrl-C abandons them")
        while self._calls:
            yield from self._take_finished(draining=True)

    @property
    def _is_full(self) -> bool:
        level = min(self._concurrency.level, self.affordable)
        return len(self._calls) >= (level if self._has_answered else min(level, _MOST_BEFORE_AN_ANSWER))

    @property
    def _is_failing(self) -> bool:
        return len(self._failures_in_a_row) >= self._settings.give_up_after

    def _take_finished(self, *, draining: bool = False) -> Replies:
        finished = [call for call in self._calls if call.is_finished]
        if not finished:
            with contextlib.suppress(queue.Empty):
                self._endings.get(timeout=0.5)
        for call in finished:
            if call.error and not draining:
                raise call.error
            if call.reply:
                self._note(call.reply)
                yield call.request, call.reply
            # Only now, so that a reply whose storing was interrupted is offered again.
            self._calls.remove(call)

    def _note(self, reply: Reply) -> None:
        self._concurrency.note_finished(self._limiter.retries)
        if not reply.failed:
            self._has_answered |= not is_cut_off_thinking(reply)
            self._failures_in_a_row.clear()
        elif reply.stop == "unavailable" or not is_about_the_item(reply.error or ""):
            self._failures_in_a_row.append(reply)
