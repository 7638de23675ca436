"""The report: the leaderboard, the diagnoses, the checkpoints, a section for each grid, and the item browser."""

import base64
import functools
import hashlib
import importlib.metadata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from seethink.analysis.curves import build_curves
from seethink.analysis.diagnosis_text import part_texts, segments
from seethink.analysis.display import with_interval
from seethink.analysis.explanation import explain_grid
from seethink.analysis.grid import Cell, Grid
from seethink.analysis.leaderboard import build_leaderboard, has_several_benchmarks
from seethink.core.workspace import Workspace
from seethink.reports import LEAST_RANGE, PICTURE_BUDGET_MB, run_tables
from seethink.reports.agreement import agreement
from seethink.reports.axes import linear_axis, score_axis, short_number
from seethink.reports.breakdowns import breakdown_tables
from seethink.reports.browser import STATUSES, VERDICTS, browser_data, upper_score
from seethink.reports.costs import cost_plots, costs
from seethink.reports.diagnoses import diagnosis_section
from seethink.reports.entries import address, entries, with_copies
from seethink.reports.groups import group_title, value_titles
from seethink.reports.item_set import ItemSet, Tag
from seethink.reports.pairs import pair_data
from seethink.reports.thumbnails import thumbnails
from seethink.runs.folder import Run
from seethink.runs.summary import is_wide_range

ASSETS = Path(__file__).with_name("assets")
# The scripts share one scope, in this order. Later styles win.
_SCRIPTS = (
    *("dom", "data", "search", "filters", "view", "controls"),
    *("diff", "question", "card", "paired", "summary", "tables", "browser"),
)
_STYLES = ("theme", "tables", "plots", "browser", "item", "narrow", "print")


def _shading(
    cells: Mapping[tuple[str, str], Cell], maximum: float, column: str | None = None
) -> Callable[[float], str]:
    """Return a function that gives a score's shade, from 0 at the lowest score to 1 at the highest, or a column's."""
    known = [cell.score or 0 for place, cell in cells.items() if column in (None, place[1])]
    low, high = min(*known, max(known) - LEAST_RANGE * maximum / 100), max(known)
    return lambda score: f"{(score - low) / (high - low):.2f}"


def _findings(grid: Grid, item_set: ItemSet) -> tuple[list[str], list[Tag]]:
    """Return the sentences and the lists of items of `seethink explain`, which needs two scored runs."""
    if len(item_set.entries) < 2 or not grid.runs[0].is_scored:
        return [], []
    found = explain_grid(grid)
    lists = (
        ("blind", "solved blind: the best run without pictures gets it right", found.solved_blind.ids),
        ("suspect", "suspect label: the strongest runs agree on another answer", found.suspect_labels.ids),
    )
    return found.sentences, item_set.tags(lists)


def _section(grid: Grid, item_set: ItemSet) -> dict[str, Any]:
    sentences, item_lists = _findings(grid, item_set)
    return {
        "grid": grid,
        "benchmark": item_set.benchmark,
        "entries": item_set.entries,
        "key": item_set.key,
        "paper": next(filter(None, (run.config["dataset"].get("paper") for run in grid.runs)), None),
        "flags": {results.entry: dict(results.flags) for results in item_set.results},
        "is_scored": item_set.entries[0].run.is_scored,
        "sentences": sentences,
        "item_lists": item_lists,
        "breakdowns": breakdown_tables(item_set),
        "position_bias": run_tables.position_bias(item_set),
        "text_lengths": run_tables.text_lengths(item_set),
        "agreement": agreement(item_set),
        "costs": costs(item_set.entries),
        "cost_plots": cost_plots(item_set.entries),
    }


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda value, digits=0: "–" if value is None else f"{value:z,.{digits}f}"
    environment.filters.update(short_number=short_number, part_texts=part_texts)
    environment.tests["wide"] = lambda run: is_wide_range(run.metrics)
    environment.globals.update(shading=_shading, address=address, upper_score=upper_score, segments=segments)
    environment.globals.update(linear_axis=linear_axis, score_axis=score_axis, with_interval=with_interval)
    environment.globals.update(group_title=group_title, value_titles=value_titles)
    return environment.get_template("page.html")


def _joined(names: Sequence[str], suffix: str) -> str:
    return "\n".join((ASSETS / f"{name}{suffix}").read_text(encoding="utf-8") for name in names)


def report_page(
    grids: Sequence[Grid],
    workspace: Workspace,
    picture_budget_mb: float = PICTURE_BUDGET_MB,
    runs: Sequence[Run] = (),
    diagnoses: Mapping[str, Mapping[str, Run]] | None = None,
) -> bytes:
    """Return the page. The same runs and pictures give the same bytes.

    `runs` are those that the grids were built from, copies included. `diagnoses` has each one's runs by condition.
    """
    item_sets = list(map(ItemSet, entries(grids, runs)))
    shown = [entry for item_set in item_sets for entry in item_set.entries]
    entry_of, aliases = with_copies(shown, runs), defaultdict(set)
    for run, entry in entry_of.items():
        aliases[entry].add(run.name)
    sections = [_section(grid, item_set) for grid, item_set in zip(grids, item_sets, strict=True)]
    diagnosed = [diagnosis_section(name, own) for name, own in (diagnoses or {}).items()]
    pictures, notes = thumbnails(
        [*item_sets, *(own.item_set for own in diagnosed)], int(picture_budget_mb * 1e6), workspace
    )
    sets = [
        browser_data(item_set, section["item_lists"], aliases) | {"title": section["grid"].title}
        for section, item_set in zip(sections, item_sets, strict=True)
    ] + [
        browser_data(own.item_set, own.item_lists, {}) | {"title": f"Diagnosis: {own.found.title}", "isDiagnosis": True}
        for own in diagnosed
    ]
    sets = [own | {"pictureNote": note} for own, note in zip(sets, notes, strict=True)]
    data = {"sets": sets, "pictures": pictures, "pairs": pair_data(item_sets)}
    distinct = [entry.run for entry in shown]
    script = f'"use strict";\n{_joined(_SCRIPTS, ".js")}'
    page = _template().render(
        leaderboard=build_leaderboard(distinct) if has_several_benchmarks(distinct) else None,
        diagnoses=diagnosed,
        curves=[curve for curve in build_curves([run for run in distinct if run.is_scored]) if len(curve.points) > 1],
        sections=sections,
        entries_of=lambda cell: sorted(map(entry_of.__getitem__, cell.runs), key=lambda entry: entry.label),
        data=data | {"statuses": STATUSES, "verdicts": VERDICTS},
        style=_joined(_STYLES, ".css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=importlib.metadata.version("seethink"),
    )
    return page.encode("utf-8", "backslashreplace")
