"""Keeping a bounded number of calls in flight, and losing none of them when the run stops."""

import queue
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, as_completed

from seethink.core.errors import UserError, announce
from seethink.core.messages import Reply, Request
from seethink.models.budget import Budget
from seethink.models.hosted.concurrency import ConcurrencyLimit
from seethink.models.hosted.faults import is_about_the_item
from seethink.models.hosted.pacing import Halted, Pacer
from seethink.models.hosted.server import Server
from seethink.models.thinking_guard import is_cut_off_thinking

Replies = Iterator[tuple[Request, Reply]]

_MOST_BEFORE_AN_ANSWER = 32  # calls in flight, so that a model which never answers is stopped cheaply


class Dispatcher:
    """Starts a call only once an earlier reply has been taken, so that the taker can stop the spending there."""

    def __init__(self, server: Server, concurrency: ConcurrencyLimit) -> None:
        self._server, self._settings, self._concurrency = server, server.settings, concurrency
        self._pacer = Pacer(self._settings)
        self._calls: dict[Future[Reply | None], Request] = {}
        self._finished: queue.SimpleQueue[Future[Reply | None]] = queue.SimpleQueue()
        self._failures_in_a_row: list[Reply] = []
        self._has_answered = False

    def dispatch(self, requests: Sequence[Request], budget: Budget | None = None) -> Replies:
        """Yield each request with its reply, and end early if the budget runs out."""
        self._pacer.resume(budget)
        self._finished = queue.SimpleQueue()
        self._failures_in_a_row.clear()
        # Shuffled, so that a row of failures speaks of the server and not of one corner of the dataset.
        for request in random.Random(0).sample(requests, len(requests)):
            # Rejections come back sooner than replies, so the calls in flight are heard before giving up.
            while self._calls and (self._is_full or self._is_failing):
                yield from self._take(self._finished.get())
            if self._is_failing:
                raise UserError(
                    f"{self._settings.where} failed {len(self._failures_in_a_row)} calls in a row, the last with "
                    f"{self._failures_in_a_row[-1].error}. Fix that and run again, or raise `give_up_after` "
                    "if only these items are at fault. Finished calls are kept."
                )
            if self._pacer.is_halted:
                break
            call = self._server.connection.start(self._call(request))
            self._calls[call] = request
            call.add_done_callback(self._finished.put)
        while self._calls:
            yield from self._take(self._finished.get())

    def drain(self) -> Replies:
        """Send no further attempt, and yield the replies of those in flight."""
        if not self._calls:
            return
        self._server.connection.loop.call_soon_threadsafe(self._pacer.halt)
        if in_flight := sum(not call.done() for call in self._calls):
            announce(f"stopping once the {in_flight} calls in flight are stored; Ctrl-C abandons them")
        try:
            for call in as_completed(list(self._calls)):
                if not call.exception():
                    yield from self._take(call)
        finally:
            while self._calls:
                self._calls.popitem()[0].cancel()

    async def _call(self, request: Request) -> Reply | None:
        try:
            return await self._server.answer(request, self._pacer)
        except Halted:
            return None
        except Exception:
            self._pacer.halt()
            raise

    @property
    def _is_full(self) -> bool:
        level = self._concurrency.level
        return len(self._calls) >= (level if self._has_answered else min(level, _MOST_BEFORE_AN_ANSWER))

    @property
    def _is_failing(self) -> bool:
        return len(self._failures_in_a_row) >= self._settings.give_up_after

    def _take(self, call: Future[Reply | None]) -> Replies:
        if reply := call.result():
            self._note(reply)
            yield self._calls[call], reply
        del self._calls[call]  # only now, so that `drain` offers a reply again if Ctrl-C interrupted its storing

    def _note(self, reply: Reply) -> None:
        self._concurrency.note_finished(self._pacer.retries)
        if not reply.failed:
            self._has_answered |= not is_cut_off_thinking(reply)
            self._failures_in_a_row.clear()
        elif reply.stop == "unavailable" or not is_about_the_item(reply.error or ""):
            self._failures_in_a_row.append(reply)
