"""Say whether the captioner or the reasoner moves the scores of several runs, and which items are doubtful.

With no RUN, it reads every run of the workspace. It calls no model. For one model's causes, see `seethink diagnose`.

examples:
  seethink explain outputs/runs/quiz-*
  seethink explain --reasoner flan_t5_base --items
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's folder or name")
    parser.add_argument("--reasoner", metavar="LABEL", help="whose ladder to show; default: the one with most runs")
    parser.add_argument("--items", action="store_true", help="also list every item, not only the first few")
    parser.add_argument("--json", action="store_true", help="print JSON, with every reasoner's ladder")


def run(arguments: argparse.Namespace) -> None:
    from seethink.analysis.display import log_warnings
    from seethink.api.explaining import explain

    explanation = explain(arguments.runs, reasoner=arguments.reasoner)
    log_warnings(explanation.warnings)
    print(explanation.as_json() if arguments.json else explanation.as_text(arguments.items))
