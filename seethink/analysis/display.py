"""How a result is shown: the same sentences and tables as text, in a notebook, as a DataFrame and as JSON."""

import dataclasses
import html
import json
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from seethink.analysis.grid_formats import aligned, printable
from seethink.core.errors import warn

if TYPE_CHECKING:
    import pandas as pd

_LINE = 100


@dataclasses.dataclass(frozen=True)
class Table:
    """Rows of text, of which the first is the heading unless `has_heading` is false."""

    title: str
    rows: list[list[str]]
    has_heading: bool = True


Block = Sequence[str | Table]  # lines and tables that stand together. A line that starts with "- " is wrapped


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(parts: Sequence[str]) -> str:
    """Return the parts as in `a, b and c`."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def with_interval(value: float | None, interval: Sequence[float | None] | None, form: str = ".1f") -> str:
    """Return a figure as in `12.5 [4.1, 20.3]`, or `-` if there is none."""
    if value is None:
        return "-"
    return f"{value:{form}}" + (f" [{interval[0]:{form}}, {interval[1]:{form}}]" if interval else "")


def log_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        warn(printable(warning))


def _text(part: str | Table) -> str:
    if isinstance(part, Table):
        return "\n".join(filter(None, [printable(part.title), *aligned(part.rows)]))
    if part.startswith("- "):
        return textwrap.fill(printable(part), _LINE, subsequent_indent="  ", break_on_hyphens=False)
    return printable(part)


def text_of(blocks: Iterable[Block]) -> str:
    """Return the blocks for a terminal, with an empty line between them."""
    return "\n\n".join("\n".join(map(_text, block)) for block in blocks if block)


def _html(part: str | Table) -> str:
    if isinstance(part, str):
        return f"<p>{html.escape(part)}</p>" if part else ""
    heading = "firstrow" if part.has_heading else ()
    return _html(part.title) + tabulate(part.rows, heading, "html", disable_numparse=True)


class Shown(ABC):
    """A dataclass that a command prints and a notebook shows. A command logs its `warnings` apart from the text."""

    @abstractmethod
    def _blocks(self) -> Sequence[Block]: ...

    @abstractmethod
    def _records(self) -> list[dict[str, Any]]: ...

    @property
    def table(self) -> "pd.DataFrame":
        """The main figures as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(self._records())

    def as_json(self) -> str:
        """Return what the command prints with --json."""
        return json.dumps(dataclasses.asdict(self), indent=2, default=str)  # type: ignore[call-overload]

    def _with_warnings(self) -> list[Block]:
        return [*self._blocks(), [f"warning: {line}" for line in getattr(self, "warnings", ())]]

    def __str__(self) -> str:
        return text_of(self._blocks())

    def __repr__(self) -> str:
        return text_of(self._with_warnings())

    def _repr_html_(self) -> str:
        return "".join(_html(part) for block in self._with_warnings() for part in block)
