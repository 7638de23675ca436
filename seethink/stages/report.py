"""report: the run folder becomes one HTML file, beside it."""

import os
from dataclasses import dataclass

from seethink.core.errors import notify
from seethink.core.schema import Experiment
from seethink.files.writing import write_bytes
from seethink.stages.shared.context import Context


@dataclass(frozen=True)
class Section:
    benchmark: str


def configure(experiment: Experiment) -> Section:
    return Section(experiment.dataset.benchmark)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.load"]


def run(section: Section, context: Context) -> None:
    # Here, because compose imports this module and must stay quick.
    from seethink.analysis.grid import build_grids
    from seethink.reports.page import report_page
    from seethink.runs.folder import Run
    from seethink.runs.summary import headline, show_warnings

    scored, page = Run(context.out), context.out.with_name("report.html")
    write_bytes(page, report_page(build_grids([scored]), context.workspace))
    notify("result", headline(scored.metrics))
    notify("result", f"results in {os.path.relpath(context.out)}; open {os.path.relpath(page)}")
    show_warnings(scored.warnings)
