"""Say whether runs fail at seeing or at thinking: by stage, by step and item by item.

With no RUN, it reads every run of the workspace. It calls no model.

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
    parser.add_argument("--json", action="store_true", help="print JSON, with every ladder and every run's items")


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
