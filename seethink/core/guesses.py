"""The one rule for a guess that can change a score: it is made only where one reading fits, and never in silence."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from seethink.core.errors import UserError, announce, first_few, warn

LEFT_OUT = "rows left out"  # under this name a loader records how many bad rows it skipped
_DOUBT = "doubt: "

_inferred: ContextVar[dict[str, str] | None] = ContextVar("inferred", default=None)


class Ambiguous(UserError):
    """Several readings fit, and the message names the key that chooses one."""


def doubts(inferred: Mapping[str, str]) -> dict[str, str]:
    """Return the warnings among what was recorded, by name."""
    return {what.removeprefix(_DOUBT): sentence for what, sentence in inferred.items() if what.startswith(_DOUBT)}


def guesses(inferred: Mapping[str, str]) -> dict[str, str]:
    """Return what was recorded, without the warnings."""
    return {what: value for what, value in inferred.items() if not what.startswith(_DOUBT)}


def announce_inferred(inferred: Mapping[str, str]) -> None:
    """Print what was inferred in one line, and then each warning."""
    if made := guesses(inferred):
        announce("inferred " + first_few([f"{what}: {value}" for what, value in made.items()], 16, "; "))
    for sentence in doubts(inferred).values():
        warn(sentence)


def record(what: str, value: str) -> None:
    """Note what was inferred, for the printed line and the run's config.yaml. Outside a recording, print it."""
    if (inferred := _inferred.get()) is None:
        announce_inferred({what: value})
    else:
        inferred[what] = value


def doubt(name: str, where: object, sentence: str) -> None:
    """Note that a file loads, but may not mean what was read. The run's score then carries a warning of this name."""
    place = Path(str(where))  # the sentence is committed with the run, so it names no folder of this machine
    record(_DOUBT + name, f"{place.name if place.is_absolute() else where}: {sentence}")


def recorded() -> dict[str, str]:
    """Return what the current recording holds so far."""
    return dict(_inferred.get() or {})


def settle(what: str, candidates: Iterable[str], *, key: str, where: object) -> str | None:
    """Return the only candidate, or None if there is none. With several, stop and name the `key` that chooses."""
    distinct = list(dict.fromkeys(candidates))
    if len(distinct) > 1:
        names = first_few([f"'{candidate}'" for candidate in distinct], shown=8)
        raise Ambiguous(f"{where}: the {what} could be any of {names}. Choose with {key}.")
    if distinct:
        record(what, distinct[0])
    return next(iter(distinct), None)


@contextmanager
def recording() -> Iterator[dict[str, str]]:
    """Collect all that is inferred inside the block. Printing it is left to the caller."""
    inferred: dict[str, str] = {}
    token = _inferred.set(inferred)
    try:
        yield inferred
    finally:
        _inferred.reset(token)
