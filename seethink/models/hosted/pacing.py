"""When an attempt may be sent: under the rate limit, within the cost cap, and after a retry's wait."""

import asyncio
import contextlib
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any

from seethink.core.messages import Reply, Request
from seethink.models.budget import POLL_SECONDS, Budget
from seethink.models.hosted.faults import Fault
from seethink.models.hosted.settings import HostedSettings

_LONGEST_BACKOFF = 60  # seconds


class Halted(Exception):
    """The run is stopping, so this attempt was not sent."""


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)


class Pacer:
    """Makes attempts wait. Every wait ends early on `halt`. It lives on the connection's event loop."""

    def __init__(self, settings: HostedSettings) -> None:
        self._settings, self.retries = settings, 0
        self.budget: Budget | None = None
        self._interval = 60 / settings.requests_per_minute if settings.requests_per_minute else 0
        self._next_turn = time.monotonic()
        self._halted, self._settled, self._queue_for_money = asyncio.Event(), asyncio.Event(), asyncio.Lock()

    def resume(self, budget: Budget | None) -> None:
        """Begin another series of calls, once none is in flight."""
        self.budget = budget
        self._halted.clear()

    @property
    def is_halted(self) -> bool:
        return self._halted.is_set()

    def halt(self) -> None:
        self._halted.set()

    async def sleep(self, seconds: float) -> None:
        """Wait so long, and raise Halted if the run is stopping."""
        if seconds > 0:
            await _wait(self._halted, seconds)
        if self.is_halted:
            raise Halted

    async def retrying(self, attempt: Callable[[], Awaitable[Any]]) -> Any:
        """Return the first outcome that is not a retryable Fault, or the last one."""
        for retry in range(self._settings.retries):
            if not (isinstance(outcome := await attempt(), Fault) and outcome.retryable):
                return outcome
            self.retries += 1
            backoff = min(2**retry, _LONGEST_BACKOFF)
            # The random part keeps calls that failed together from coming back together.
            await self.sleep(max(outcome.wait, backoff) + random.uniform(0, backoff / 4))
        return await attempt()

    async def admit(self, request: Request) -> None:
        """Wait until an attempt may be sent, and set its ceiling aside. Raise Halted if a cap is reached."""
        now = time.monotonic()
        turn = max(now, self._next_turn)
        self._next_turn = turn + self._interval
        await self.sleep(turn - now)
        if self.budget is None:
            return
        async with self._queue_for_money:
            while not self.is_halted and not self.budget.reserve([request]):
                if self.budget.is_exhausted:
                    self.halt()
                else:
                    self._settled.clear()
                    await _wait(self._settled, POLL_SECONDS)  # money that other jobs give back comes without a signal
        await self.sleep(0)

    def settle(self, request: Request, bill: Reply | None) -> None:
        """Tell the cap what an admitted attempt cost. None stands for one that went unanswered."""
        assert self.budget
        self.budget.settle(request, bill)
        self._settled.set()
