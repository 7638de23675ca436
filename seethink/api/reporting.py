"""Writing the report, the grid and the figures of some runs."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from seethink.analysis.grid import Grid, build_grids
from seethink.analysis.grid_formats import as_csv, as_latex, as_markdown
from seethink.api.comparing import named_or_all
from seethink.core.errors import UserError, announce, first_few
from seethink.core.workspace import Workspace
from seethink.files.writing import write_bytes
from seethink.reports import FIGURE_SUFFIXES, PICTURE_BUDGET_MB, SUFFIXES
from seethink.reports.page import report_page
from seethink.runs.diagnoses import all_records, read_record
from seethink.runs.folder import Run
from seethink.stages.shared.remarking import marked_now

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from seethink.reports.figures.sheet import PaperFigure


def _table(grids: Sequence[Grid], suffix: str) -> bytes:
    if suffix == ".csv":
        return as_csv(*grids).encode()
    return "\n".join(map(as_markdown if suffix == ".md" else as_latex, grids)).encode()


def _diagnoses(runs: Sequence[Run], workspace: Workspace) -> dict[str, dict[str, Run]]:
    """Return the workspace's diagnoses of these runs, each with its own runs by condition."""
    wanted, found = {run.config.get("experiment_id") for run in runs}, {}
    for path in all_records(workspace):
        try:
            own = read_record(path, workspace)
            if own["pictures"].config["experiment_id"] in wanted:
                for run in own.values():
                    _ = run.results, run.items()  # these raise if a file is missing or of another run
                found[path.stem] = {condition: marked_now(run, workspace) for condition, run in own.items()}
        except UserError as error:
            announce(f"a diagnosis is left out of the report: {error}")
    return found


def _figure(grids: Sequence[Grid], name: str, by: str | None, width: float | None) -> "PaperFigure":
    from seethink.reports.figures import draw

    first = next((grid for grid in grids if grid.runs[0].is_scored), grids[0])
    figure = draw(first, name, by, width)
    if others := [f"'{grid.title}'" for grid in grids if grid is not first]:
        announce(f"the figure shows '{first.title}'. For {first_few(others)}, name those runs.")
    return figure


def draw_figure(
    runs: Sequence[str | Path] = (),
    figure: str = "grid",
    *,
    by: str | None = None,
    width: float | None = None,
    workspace: Workspace | None = None,
) -> "Figure":
    """Draw the figure `grid`, `scores`, `breakdown`, `ladder` or `cost` of the runs on the largest set of items.

    `by` is a breakdown's group, a ladder's reasoner, or `cost` or `tokens`. `width` is in inches.
    """
    from seethink.reports.figures import check_options

    check_options(figure, by, width)
    return _figure(build_grids(named_or_all(runs, workspace)), figure, by, width)


def write_report(
    runs: Sequence[str | Path] = (),
    outputs: Sequence[Path] = (),
    picture_budget_mb: float = PICTURE_BUDGET_MB,
    workspace: Workspace | None = None,
    *,
    figure: str | None = None,
    by: str | None = None,
    width: float | None = None,
) -> list[Path]:
    """Write each of `outputs` and return their paths. With no runs named, they show every run of the workspace."""
    workspace = workspace or Workspace.current()
    paths = list(outputs) or [workspace.root / "outputs/exports" / (f"{figure}.pdf" if figure else "report.html")]
    for path in paths:
        if path.suffix.lower() not in SUFFIXES or path.is_dir():
            raise UserError(f"{path}: cannot tell what to write. Give a file that ends in {', '.join(SUFFIXES)}.")
    if not 0 <= picture_budget_mb < math.inf:
        raise UserError(f"--picture-budget is {picture_budget_mb:g}. Give a number of megabytes, 0 or more.")
    suffixes = {path.suffix.lower() for path in paths}
    if figure_suffixes := suffixes.intersection(FIGURE_SUFFIXES):
        from seethink.reports.figures import check_options

        check_options(figure or "grid", by, width)
    elif (figure, by, width) != (None, None, None):
        raise UserError(f"--figure, --by and --width are for figures. Add -o with a {', '.join(FIGURE_SUFFIXES)} file.")

    opened = named_or_all(runs, workspace)
    grids = build_grids(opened)
    contents = {}
    if figure_suffixes:
        drawn = _figure(grids, figure or "grid", by, width)
        contents = {suffix: drawn.as_bytes(suffix[1:]) for suffix in sorted(figure_suffixes)}
    if ".html" in suffixes:
        contents[".html"] = report_page(grids, workspace, picture_budget_mb, opened, _diagnoses(opened, workspace))
    contents |= {suffix: _table(grids, suffix) for suffix in suffixes - contents.keys()}
    for path in paths:
        write_bytes(path, contents[path.suffix.lower()])
    return paths
