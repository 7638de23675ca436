"""Spending caps: a role's in one run, and one for a whole command."""

import bisect
import itertools
import time
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from seethink.core.errors import UserError
from seethink.core.schema import DEFAULT_CONCURRENCY, ModelConfig, RuntimeConfig
from seethink.files.json_yaml import read_mapping
from seethink.files.locks import exclusive
from seethink.files.writing import write_json
from seethink.models.estimates import may_cost_money

LEDGER = "spending.json"
_PATIENCE_SECONDS = 60.0  # in all, since a killed job or a batch can hold its money for long
_POLL_SECONDS = 0.1


def check_prices(config: ModelConfig, role: str, runtime: RuntimeConfig) -> None:
    """A missing price would count as zero, and a cap would then never be reached."""
    unset = [f"{role}.{name}" for name in ("price_input", "price_output") if getattr(config, name) is None]
    caps = [f"{role}.max_cost"] if config.max_cost else []
    caps += ["runtime.max_cost"] if runtime.max_cost and may_cost_money(config) else []
    if len(unset) == 1 or (unset and caps):
        needs = caps[0] if caps else "counting the cost"
        raise UserError(f"{needs} needs {' and '.join(unset)}. Give the price of a million tokens, even if it is 0.")


@dataclass(frozen=True)
class Ledger:
    """The file in which all stages, cells and shards of one command add up their spending."""

    path: Path
    run: str


@dataclass
class _Entry:
    run: str
    role: str
    calls: int = 0
    cost: float = 0.0
    reserved: float = 0.0  # the most that its calls in flight can cost


@dataclass(frozen=True)
class Cap:
    setting: str
    limit: float
    calls: int
    spent: float
    reserved_by_others: float

    @property
    def is_reached(self) -> bool:
        return self.spent >= self.limit

    @property
    def available(self) -> float:
        return max(0.0, self.limit - self.spent - self.reserved_by_others)


class Budget:
    """One Caller's view of the caps. Without a ledger it counts only its own calls."""

    def __init__(self, config: ModelConfig, role: str, runtime: RuntimeConfig, ledger: Ledger | None) -> None:
        is_free = not (config.price_input or config.price_output)
        self._role_limit = config.max_cost
        self._command_limit = None if is_free and runtime.max_cost else runtime.max_cost
        self._ledger, self._id = ledger, uuid.uuid4().hex
        self._entry = _Entry(ledger.run if ledger else "", role)
        self.limits_calls_in_flight = bool(self._command_limit)
        self._concurrency, self._patience = runtime.concurrency or DEFAULT_CONCURRENCY, _PATIENCE_SECONDS
        self.tightest: Cap | None = None
        self.calls_in_flight = self._concurrency  # as many as the money left is sure to cover, and at least one

    def update(self, calls: int, cost: float, next_call: float = 0.0) -> None:
        """Records what is spent so far, and reserves for further calls that cost at most `next_call` each."""
        self._entry.calls, self._entry.cost = calls, cost
        self.calls_in_flight = self.reserve([next_call] * self._concurrency)
        while self._patience > 0 and self._is_held_by_others(next_call):
            self.reserve([0.0])  # holding nothing, so that two jobs never wait for each other
            time.sleep(_POLL_SECONDS)
            self._patience -= _POLL_SECONDS
            self.calls_in_flight = self.reserve([next_call] * self._concurrency)

    def _is_held_by_others(self, cost: float) -> bool:
        """Whether the money for one more call is set aside for other jobs' calls in flight."""
        cap = self.tightest
        return cap is not None and not cap.is_reached and cap.reserved_by_others > 0 and cap.available < cost

    def reserve(self, ceilings: Sequence[float]) -> int:
        """Sets money aside for as many of these calls as it is sure to cover, and at least one. Returns how many."""
        if self._role_limit is None and self._command_limit is None:
            return len(ceilings)
        if self._ledger is None:
            return self._reserve([], ceilings)
        path = self._ledger.path
        with exclusive(path.with_suffix(".lock"), "adding up what is spent"):
            entries = read_mapping(path) if path.exists() else {}
            covered = self._reserve([_Entry(**entry) for name, entry in entries.items() if name != self._id], ceilings)
            write_json(path, entries | {self._id: asdict(self._entry)})
        return covered

    def _reserve(self, others: list[_Entry], ceilings: Sequence[float]) -> int:
        own = self._entry
        same_role = [entry for entry in others if (entry.run, entry.role) == (own.run, own.role)]
        limits = [
            (f"{own.role}.max_cost", self._role_limit, same_role),
            ("runtime.max_cost", self._command_limit, others),
        ]
        caps = [
            Cap(
                setting,
                limit,
                sum(entry.calls for entry in (own, *entries)),
                sum(entry.cost for entry in (own, *entries)),
                sum(entry.reserved for entry in entries),
            )
            for setting, limit, entries in limits
            if limit is not None
        ]
        self.tightest = min(caps, key=lambda cap: (not cap.is_reached, cap.available))
        totals = list(itertools.accumulate(ceilings))
        covered = max(1, bisect.bisect_right(totals, self.tightest.available))
        own.reserved = min(totals[covered - 1], self.tightest.limit)
        return covered
