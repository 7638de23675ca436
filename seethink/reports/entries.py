"""Runs and item sets as the page names them, for its readers and in its links."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from seethink.analysis.grid import Grid
from seethink.analysis.settings import frozen, settings_of
from seethink.runs.folder import Run


@dataclass(frozen=True)
class Entry:
    """A run as the page shows it."""

    number: int  # its rank in its item set
    key: str  # what links call it, which stays the same when runs are added
    label: str
    detail: str  # its place in the grid, where the label does not tell
    run: Run


def entries(grids: Sequence[Grid], runs: Sequence[Run] = ()) -> list[list[Entry]]:
    """Return each grid's entries, from the best run down. Copies among `runs` keep their names from other runs."""
    keys: dict[Run, str] = {}
    every_run = dict.fromkeys([*(run for grid in grids for run in grid.runs), *runs])
    for run in sorted(every_run, key=lambda run: run.folder.name != run.name):
        candidates = (run.name, f"{run.name}~{run.folder.name}", f"{run.name}~{len(keys)}")
        keys[run] = next(key for key in candidates if key not in keys.values())
    return [_entries(grid, keys) for grid in grids]


def _entries(grid: Grid, keys: dict[Run, str]) -> list[Entry]:
    places = [
        (run, f"{row} × {column}" + (f", repeat {repeat}" if len(cell.runs) > 1 else ""))
        for (row, column), cell in grid.cells.items()
        for repeat, run in enumerate(cell.runs, 1)
    ]
    places.sort(key=lambda pair: -(pair[0].metrics["score"] or 0))
    found = []
    for number, (run, place) in enumerate(places, 1):
        name = run.given_name
        detail = place if name and not place.endswith(f"recorded × {name}") else ""
        found.append(Entry(number, keys[run], name or place, detail, run))
    return found


def with_copies(shown: Sequence[Entry], runs: Sequence[Run]) -> dict[Run, Entry]:
    """Return the entry of each run. A grid shows a run's copies once, so a copy gets the entry that stands for it."""

    def content(run: Run) -> Hashable:
        rows = tuple((item_id, row.label, row.score, str(row.aggregate)) for item_id, row in run.results.items())
        return *map(frozen, settings_of(run)), rows

    found = {entry.run: entry for entry in shown}
    copies = [run for run in runs if run not in found]
    by_content = {content(entry.run): entry for entry in shown} if copies else {}
    return found | {run: entry for run in copies if (entry := by_content.get(content(run)))}


def address(more: Mapping[str, object] | None = None, **filters: object) -> str:
    """Return a link to the item browser with these filters. A list of values gives its filter several times."""
    merged = {**filters, **(more or {})}
    return f"#items&{urlencode(merged, doseq=True, quote_via=quote, errors='replace')}"
