"""How faults and notices reach the user."""

import difflib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the fix, and needs no traceback."""


def announce(message: str) -> None:
    print(f"note: {message}", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr, flush=True)


def unknown(what: str, given: object, valid: Iterable[str], where: str = "") -> UserError:
    choices = sorted(valid)
    closest = difflib.get_close_matches(str(given), choices, n=1)
    hint = f" Did you mean '{closest[0]}'?" if closest else ""
    prefix = f"{where}: " if where else ""
    return UserError(f"{prefix}unknown {what} '{given}'.{hint} Valid choices: {', '.join(choices) or 'none'}.")


def first_few(names: Sequence[str], shown: int = 3) -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def one_line(error: BaseException, limit: int = 300) -> str:
    """A library's message, made fit to quote inside ours."""
    text = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return text if len(text) <= limit else text[:limit] + "..."


@contextmanager
def exit_on_fault() -> Iterator[None]:
    """The boundary of every command: expected faults become one message and a non-zero exit."""
    try:
        yield
    except UserError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {one_line(error)}. Mend that and run again: finished model calls are kept.")
    except KeyboardInterrupt:
        print("Interrupted. Finished model calls are kept; run again to go on.", file=sys.stderr)
        sys.exit(130)
