"""report: the run folder becomes one HTML file, beside it."""

from dataclasses import dataclass

from seethink.config.schema import Experiment
from seethink.files.writing import write_bytes
from seethink.pipeline.context import Context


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
    from seethink.analysis.runs import Run
    from seethink.report.page import report_page

    write_bytes(context.out.with_name("report.html"), report_page(build_grids([Run(context.out)]), context.workspace))
