"""When a request may be sent. Every wait ends early when the run is halted."""

import random
import threading
import time

_LONGEST_BACKOFF = 60


class Halted(Exception):
    """The run is stopping, so this request was not sent."""


class Pacer:
    def __init__(self, requests_per_minute: float | None) -> None:
        self._interval = 60 / requests_per_minute if requests_per_minute else 0
        self._next_turn = time.monotonic()
        self._lock = threading.Lock()
        self.halted = threading.Event()

    def _wait(self, seconds: float) -> None:
        if self.halted.wait(seconds):
            raise Halted

    def await_turn(self) -> None:
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._next_turn)
            self._next_turn = turn + self._interval
        self._wait(turn - now)

    def back_off(self, failures: int, asked: float) -> None:
        doubling = min(2 ** (failures - 1), _LONGEST_BACKOFF)
        # The jitter keeps calls that failed together from coming back together.
        self._wait(max(asked, doubling) + random.uniform(0, doubling / 4))
