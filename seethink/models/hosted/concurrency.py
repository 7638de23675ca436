"""How many calls to keep in flight to a server whose capacity is not known."""

import time
from collections.abc import Callable

_WORTHWHILE_GAIN = 1.15
_SHORTEST_WINDOW = 24  # calls; the rate of fewer is mostly noise
_WINDOWS_BETWEEN_TRIALS = 4


class ConcurrencyLimit:
    """Doubles while that raises the calls finished a second, and halves when the server pushes back.

    A window is measured only after the calls that started under the previous level have finished.
    """

    def __init__(self, start: int, most: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.level = start
        self._most, self._is_fixed, self._clock = most, most <= start, clock
        self._before_trial: tuple[int, float] | None = None  # the level and its rate
        self._windows_to_rest = 0
        self._retries = 0
        self._change(start, unsettled=0)

    def _change(self, level: int, unsettled: int) -> None:
        self.level, self._unsettled = level, unsettled
        self._finished, self._started = 0, self._clock()

    def note_finished(self, retries: int) -> None:
        """Count a finished call, and change the level if that is due. `retries` counts those of all calls so far."""
        if self._is_fixed:
            return
        new_retries, self._retries = retries - self._retries, retries
        if self._unsettled:
            self._change(self.level, self._unsettled - 1)
        elif new_retries:
            self._step_back(max(1, self.level // 2))
        else:
            self._finished += 1
            if self._finished >= max(self.level, _SHORTEST_WINDOW):
                self._end_window(self._finished / max(self._clock() - self._started, 1e-9))

    def _step_back(self, level: int) -> None:
        self._before_trial, self._windows_to_rest = None, _WINDOWS_BETWEEN_TRIALS
        self._change(level, unsettled=self.level)

    def _end_window(self, rate: float) -> None:
        if self._before_trial and rate < _WORTHWHILE_GAIN * self._before_trial[1]:
            self._step_back(self._before_trial[0])
        elif self._windows_to_rest or self.level == self._most:
            self._before_trial, self._windows_to_rest = None, max(0, self._windows_to_rest - 1)
            self._change(self.level, unsettled=0)
        else:
            self._before_trial = (self.level, rate)
            level = min(2 * self.level, self._most)
            self._change(level, unsettled=level)
