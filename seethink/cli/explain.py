"""Say whether the captioner or the reasoner moves the scores of several runs, and which items are doubtful.

With no RUN, it reads every run of the workspace. It calls no model. For one model's causes, see `seethink diagnose`.

examples:
  seethink explain outputs/runs/quiz-*
  seethink explain --reasoner flan_t5_base --items
"""

import argparse
import dataclasses
import json

from seethink.core.errors import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's folder or name")
    parser.add_argument("--reasoner", metavar="LABEL", help="whose ladder to show; default: the one with most runs")
    parser.add_argument("--items", action="store_true", help="also list every item, not only the first few")
    parser.add_argument("--json", action="store_true", help="print JSON, with every reasoner's ladder")


def run(arguments: argparse.Namespace) -> None:
    from seethink.analysis.grid_formats import printable
    from seethink.api.explaining import explain

    explanation = explain(arguments.runs, reasoner=arguments.reasoner)
    for warning in explanation.warnings:
        warn(printable(warning))
    if arguments.json:
        print(json.dumps(dataclasses.asdict(explanation), indent=2))
    else:
        print(explanation.as_text(every_item=arguments.items))
