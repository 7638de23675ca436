"""The report: a section for each grid, then the item browser."""

import base64
import hashlib
import importlib.metadata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from seethink.analysis.grid import Grid
from seethink.core.workspace import Workspace
from seethink.reports import LEAST_RANGE, PICTURE_BUDGET_MB, run_tables
from seethink.reports.agreement import agreement
from seethink.reports.breakdowns import breakdown_tables
from seethink.reports.browser import STATUSES, VERDICTS, browser_data, packed
from seethink.reports.costs import cost_plots, costs, short_number
from seethink.reports.entries import address, entries
from seethink.reports.findings import findings
from seethink.reports.item_set import ItemSet
from seethink.reports.pairs import paired_differences, shared_ids
from seethink.reports.thumbnails import PictureCount, thumbnails

ASSETS = Path(__file__).with_name("assets")
# The scripts share one scope, in this order. Later styles win.
_SCRIPTS = (
    *("dom", "data", "search", "filters", "view", "controls"),
    *("diff", "question", "card", "summary", "tables", "browser"),
)
_STYLES = ("theme", "tables", "plots", "browser", "item", "narrow", "print")


def _shading(scores: Iterable[float | None]) -> Callable[[float], str]:
    """From 0 at the lowest score to 1 at the highest."""
    known = [score for score in scores if score is not None] or [0]
    low, high = min(*known, max(known) - LEAST_RANGE), max(known)
    return lambda score: f"{(score - low) / (high - low):.2f}"


def _picture_note(count: PictureCount, budget_mb: float) -> str:
    if count.shown == count.wanted:
        return ""
    shown = f"{count.shown:,} of {count.wanted:,} pictures are included"
    if count.budget_is_spent:
        return f"{shown}: the budget of {budget_mb:g} MB was reached. seethink report --picture-budget raises it."
    return f"{shown}: the others were damaged, or neither in the store nor in the dataset's source."


def _section(grid: Grid, item_set: ItemSet) -> dict[str, Any]:
    return {
        "grid": grid,
        "benchmark": item_set.benchmark,
        "entries": item_set.entries,
        "key": item_set.key,
        "paper": next(filter(None, (run.config["dataset"].get("paper") for run in grid.runs)), None),
        "judged": {results.entry: len(results.flags.get("judged", ())) for results in item_set.results},
        "is_scored": item_set.entries[0].run.is_scored,
        "findings": findings(grid, item_set),
        "breakdowns": breakdown_tables(item_set),
        "position_bias": run_tables.position_bias(item_set),
        "text_lengths": run_tables.text_lengths(item_set),
        "agreement": agreement(item_set),
        "costs": costs(item_set.entries),
        "cost_plots": cost_plots(item_set.entries),
    }


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda value, digits=0: "–" if value is None else f"{value:,.{digits}f}"
    environment.filters["short_number"] = short_number
    environment.globals.update(shading=_shading, address=address)
    return environment.get_template("page.html")


def _joined(names: Sequence[str], suffix: str) -> str:
    return "\n".join((ASSETS / f"{name}{suffix}").read_text(encoding="utf-8") for name in names)


def report_page(grids: Sequence[Grid], workspace: Workspace, picture_budget_mb: float = PICTURE_BUDGET_MB) -> bytes:
    """The same runs and pictures give the same bytes."""
    item_sets = list(map(ItemSet, entries(grids)))
    sections = [_section(grid, item_set) for grid, item_set in zip(grids, item_sets, strict=True)]
    pictures, counts = thumbnails(item_sets, int(picture_budget_mb * 1e6), workspace)
    sets = [
        browser_data(item_set, section["findings"].item_lists)
        | {"title": section["grid"].title, "pictureNote": _picture_note(count, picture_budget_mb)}
        | {"comparable": [other.key for other in item_sets if other is not item_set and shared_ids(item_set, other)]}
        for section, item_set, count in zip(sections, item_sets, counts, strict=True)
    ]
    pairs = packed(paired_differences(item_sets))
    script = f'"use strict";\n{_joined(_SCRIPTS, ".js")}'
    page = _template().render(
        sections=sections,
        data={"sets": sets, "pictures": pictures, "pairs": pairs, "statuses": STATUSES, "verdicts": VERDICTS},
        style=_joined(_STYLES, ".css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=importlib.metadata.version("seethink"),
    )
    return page.encode("utf-8", "backslashreplace")
