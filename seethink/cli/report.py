"""Write a report on some runs: one HTML file that opens offline, a table of scores, or a figure for a paper.

The suffix of each -o file says which. Runs on different items get separate sections and tables, and a figure shows the
largest set of items. Thumbnails come from the store or a local copy of the dataset, and are never downloaded.

examples:
  seethink report
  seethink report outputs/runs/flip-* -o report.html -o grid.tex -o grid.pdf
  seethink report --figure breakdown --by subject -o subjects.svg
"""

import argparse
import os
from pathlib import Path

from seethink.reports import FIGURE_SUFFIXES, FIGURES, PICTURE_BUDGET_MB, SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's folder or name; default: every run here")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        metavar="FILE",
        help=f"{', '.join(SUFFIXES)}; can be repeated; default: outputs/exports/report.html",
    )
    parser.add_argument(
        "--picture-budget",
        type=float,
        default=PICTURE_BUDGET_MB,
        metavar="MB",
        help="the most that thumbnails may add to the page; 0 leaves them out; default: %(default)g",
    )
    parser.add_argument(
        "--figure", choices=FIGURES, help=f"what a {', '.join(FIGURE_SUFFIXES)} file shows; default: grid"
    )
    parser.add_argument("--by", metavar="NAME", help="the breakdown's group, the ladder's reasoner, or cost or tokens")
    parser.add_argument("--width", type=float, metavar="INCHES", help="a figure's width; default: 3.3, one column")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.reporting import write_report

    options = {"figure": arguments.figure, "by": arguments.by, "width": arguments.width}
    kinds = {".html": "report", **dict.fromkeys(FIGURE_SUFFIXES, "figure")}
    for path in write_report(arguments.runs, arguments.output or (), arguments.picture_budget, **options):
        print(f"{kinds.get(path.suffix.lower(), 'grid')} in {os.path.relpath(path)}")
