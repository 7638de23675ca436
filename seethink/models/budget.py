"""The cost caps: a role's `max_cost` for one run, and `runtime.max_cost` for a whole command.

Both follow one rule. A call starts only if its ceiling fits beside what is spent and what is set aside for the calls
in flight, or if no call is in flight and the cap is not yet reached. So only the last call can pass the cap.
"""

import time
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from seethink.core.errors import UserError, announce
from seethink.core.messages import Reply, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.files.json_yaml import read_mapping
from seethink.files.locks import exclusive
from seethink.files.writing import write_json
from seethink.models.estimates import Ceilings, may_cost_money
from seethink.models.protocol import Backend, Metered

LEDGER = "spending.json"
POLL_SECONDS = 0.2  # between looks at the money that other jobs have set aside
_SILENT_WAIT_SECONDS = 30
_DIGITS = 9  # sums are rounded, so that ten calls at 0.1 reach a cap of 1


def check_prices(config: ModelConfig, role: str, runtime: RuntimeConfig) -> None:
    """Raise UserError if a price is missing. It would count as zero, and a cap would then never be reached."""
    unset = [f"{role}.{name}" for name in ("price_input", "price_output") if getattr(config, name) is None]
    caps = [f"{role}.max_cost"] if config.max_cost else []
    caps += ["runtime.max_cost"] if runtime.max_cost and may_cost_money(config) else []
    if len(unset) == 1 or (unset and caps):
        needs = caps[0] if caps else "counting the cost"
        raise UserError(
            f"{needs} needs {' and '.join(unset)}. "
            f"Give the price of a million tokens of {config.label}, even if it is 0."
        )


def lacks_usage(reply: Reply) -> bool:
    """Return whether a reply was billed, but does not say for how many tokens."""
    was_billed = reply.stop in ("stop", "length")
    return was_billed and (not reply.prompt_tokens or (bool(reply.text) and not reply.completion_tokens))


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
    unbilled: float = 0.0  # the ceilings of attempts that ended without a bill, and may have been charged
    held: float = 0.0  # the ceilings of the calls in flight


@dataclass(frozen=True)
class _Cap:
    setting: str
    limit: float
    entries: list[_Entry]

    def total(self, name: str) -> float:
        return float(round(sum(getattr(entry, name) for entry in self.entries), _DIGITS))

    @property
    def left(self) -> float:
        return round(self.limit - self.total("cost") - self.total("unbilled"), _DIGITS)

    def covers(self, ceiling: float) -> bool:
        held = self.total("held")
        return self.left > 0 and (not held or round(held + ceiling, _DIGITS) <= self.left)


class Budget:
    """One Caller's part in the caps. Without a ledger it counts only its own calls."""

    def __init__(self, config: ModelConfig, role: str, runtime: RuntimeConfig, ledger: Ledger | None = None) -> None:
        is_free = not (config.price_input or config.price_output)
        self._role_limit = config.max_cost
        self._command_limit = None if is_free and runtime.max_cost else runtime.max_cost
        self.is_capped = self._role_limit is not None or self._command_limit is not None
        self._ceilings = Ceilings(config)
        self._ledger, self._id = ledger if self.is_capped else None, uuid.uuid4().hex
        self._entry = _Entry(ledger.run if ledger else "", role)
        self._others: dict[str, _Entry] = {}
        self._in_flight: dict[Request, float] = {}
        self._unbilled: list[Request] = []
        self._is_unmetered = False
        self._presence = ExitStack()
        self._is_present = False

    @property
    def is_exhausted(self) -> bool:
        """Whether no further call may start, however long one waits."""
        return self._is_unmetered or any(cap.left <= 0 for cap in self._caps())

    def reserve(self, requests: Iterable[Request]) -> list[Request]:
        """Set money aside for as many of these requests as may start now, in their order, and return those."""
        if not self.is_capped:
            return list(requests)
        covered = []
        with self._in_ledger():
            caps = self._caps()
            for request in requests if not self._is_unmetered else ():
                ceiling, is_measured = self._ceilings.of(request), self._ceilings.is_measured(request)
                if not all(cap.covers(ceiling) for cap in caps) or not self._may_join(is_measured):
                    self._write_off_dead_jobs()
                    break
                self._in_flight[request] = min(ceiling, max(cap.limit for cap in caps))
                self._entry.held += self._in_flight[request]
                covered.append(request)
        return covered

    def await_cover(self, requests: Iterable[Request]) -> list[Request]:
        """Reserve as `reserve` does, but wait while other jobs hold the money. Return nothing once a cap is reached."""
        polls = 0
        while not (covered := self.reserve(requests)) and not self.is_exhausted:
            time.sleep(POLL_SECONDS)
            if (polls := polls + 1) == _SILENT_WAIT_SECONDS // POLL_SECONDS:
                announce(
                    "waiting for other jobs' calls to end, since the money left under the cap is set aside for them"
                )
        return covered

    def spend(self, backend: Backend, waiting: Collection[Request]) -> Iterator[tuple[Request, Reply]]:
        """Yield the back end's replies until a cap is reached. Whoever takes a reply removes it from `waiting`.

        A back end that cannot ask before each attempt is handed only as many requests at a time as the money covers.
        """
        if not self.is_capped:
            yield from backend.generate(list(waiting))
        elif isinstance(backend, Metered):
            yield from backend.generate_within(list(waiting), self)
        else:
            while waiting and not self._in_flight and (covered := self.await_cover(waiting)):
                for request, reply in backend.generate(covered):
                    yield request, reply
                    self.settle(request, reply)
                    if self.is_exhausted:
                        return

    def settle(self, request: Request, reply: Reply | None) -> None:
        """Replace a call's ceiling by its bill. None stands for an attempt that went unanswered."""
        if not self.is_capped:
            return
        self._entry.held -= self._in_flight.pop(request, 0)
        if reply is None or lacks_usage(reply):
            self._unbilled.append(request)
            self._is_unmetered |= bool(reply and reply.text)
        else:
            self._ceilings.learn(request, reply)
            self._entry.calls += not reply.failed
            self._entry.cost += self._ceilings.prices.billed(reply)
        self._entry.held = self._entry.held if self._in_flight else 0  # no rounding error may stay behind
        # They are priced anew, since this bill may have raised their ceilings.
        most = max(cap.limit for cap in self._caps())
        self._entry.unbilled = sum(min(self._ceilings.of(unbilled), most) for unbilled in self._unbilled)

    def release(self, *, still_running: bool = False) -> None:
        """Give back what is set aside, or count it as spent if the calls go on without this job, as a batch does."""
        for request in list(self._in_flight):
            self.settle(request, None if still_running else Reply(stop="unavailable"))
        with self._in_ledger():
            self._presence.close()
            self._is_present = False

    def check(self, missing: int) -> None:
        """Raise UserError if a cap allows no further call. `missing` counts the replies that are still needed."""
        if not self.is_exhausted:
            return
        cap = min(self._caps(), key=lambda cap: cap.left)
        named, kept = f"{cap.setting}={cap.limit:g}", f"Finished calls are kept, and {missing:,} are left."
        if self._is_unmetered:
            raise UserError(f"{named} cannot be enforced, as the model reports no token counts. {kept} Unset it.")
        if not cap.limit:
            raise UserError(f"{missing:,} replies are not stored, and {named} allows no new call.")
        spent = f"{cap.total('calls'):,.0f} calls cost {cap.total('cost'):g}"
        if unbilled := cap.total("unbilled"):
            spent += f", and calls that are not answered may cost {unbilled:g}"
        raise UserError(f"{named} is reached: {spent}. {kept} Raise it, or run again to spend as much again.")

    def _may_join(self, is_measured: bool) -> bool:
        """Return whether a call may start beside this job's others. One whose cost is only a guess goes alone."""
        first = next(iter(self._in_flight), None)
        return first is None or (is_measured and self._ceilings.is_measured(first))

    def _caps(self) -> list[_Cap]:
        own = self._entry
        everyone = [own, *self._others.values()]
        same_role = [entry for entry in everyone if (entry.run, entry.role) == (own.run, own.role)]
        caps = [
            (f"{own.role}.max_cost", self._role_limit, same_role),
            ("runtime.max_cost", self._command_limit, everyone),
        ]
        return [_Cap(setting, limit, entries) for setting, limit, entries in caps if limit is not None]

    @contextmanager
    def _in_ledger(self) -> Iterator[None]:
        """Read the other jobs' entries, and write this job's when the block ends."""
        if self._ledger is None:
            yield
            return
        path = self._ledger.path
        with exclusive(path.with_suffix(".lock"), "adding up what is spent"):
            if not self._is_present:
                self._presence.enter_context(self._presence_lock(self._id))
                self._is_present = True
            entries = read_mapping(path) if path.exists() else {}
            self._others = {name: _Entry(**entry) for name, entry in entries.items() if name != self._id}
            yield
            entries = {**self._others, self._id: self._entry}
            write_json(path, {name: asdict(entry) for name, entry in entries.items()})

    @contextmanager
    def _presence_lock(self, job: str) -> Iterator[None]:
        """Hold the lock that a job has while it holds money. Raise TimeoutError if that job is alive."""
        from filelock import FileLock

        assert self._ledger
        path = self._ledger.path.with_suffix(f".{job}.lock")
        with FileLock(path, timeout=0, thread_local=False):
            yield
        path.unlink(missing_ok=True)

    def _write_off_dead_jobs(self) -> None:
        """Count as spent what a killed job had set aside, so that nobody waits for it."""
        for name, entry in self._others.items():
            if entry.held:
                with suppress(TimeoutError), self._presence_lock(name):
                    entry.unbilled, entry.held = entry.unbilled + entry.held, 0
