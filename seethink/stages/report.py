"""The report stage, which writes one HTML file about the run, beside its folder."""

import os
from dataclasses import dataclass

from seethink.core.errors import announce, notify
from seethink.core.schema import Experiment
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_bytes
from seethink.stages.shared.context import Context

_PAGE = "outputs/report.html"


@dataclass(frozen=True)
class Section:
    benchmark: str


def configure(experiment: Experiment) -> Section:
    return Section(experiment.dataset.benchmark)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.load"]


def _stays_here(context: Context) -> bool:
    """Return whether dvc.yaml keeps the page out of `dvc push`. That of an older workspace does not."""
    stages = read_mapping(context.workspace.root / "dvc.yaml").get("stages", {})
    outs = (out for out in stages.get("report", {}).get("outs", ()) if isinstance(out, dict))
    return any((out.get(_PAGE) or {}).get("cache") is False for out in outs)


def run(section: Section, context: Context) -> None:
    # Here, because compose imports this module and must stay quick.
    from seethink.analysis.grid import build_grids
    from seethink.reports.page import report_page
    from seethink.runs.folder import Run
    from seethink.runs.summary import headline, show_warnings

    scored, page = Run(context.out), context.out.with_name("report.html")
    grids = build_grids([scored])
    if (scored.config["dataset"].get("bundled") and not scored.config["dataset"]["source"]) or _stays_here(context):
        write_bytes(page, report_page(grids, context.workspace))
    else:
        write_bytes(page, report_page(grids, context.workspace, picture_budget_mb=0))
        announce(
            f"{_PAGE} is written without the dataset's pictures, since `dvc push` would upload them. For a page "
            f"with them run `seethink report current`, or list it in dvc.yaml as `{_PAGE}: {{cache: false}}`"
        )
    notify("result", headline(scored.metrics))
    notify("result", f"results in {os.path.relpath(context.out)}; open {os.path.relpath(page)}")
    show_warnings(scored.warnings)
