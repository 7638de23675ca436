"""Test the difference between two runs, second minus first, on the items that they share.

A RUN is a run's folder or name, a git revision (its outputs/current), or REV:name.

examples:
  seethink compare my-baseline my-variant
  seethink compare HEAD~1 current --json
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="RUN", help="the baseline")
    parser.add_argument("second", metavar="RUN", help="the run that is better if the difference is positive")
    parser.add_argument("--json", action="store_true", help="print JSON, with every item gained and lost")


def run(arguments: argparse.Namespace) -> None:
    from seethink.analysis.display import log_warnings
    from seethink.api.comparing import compare

    comparison = compare(arguments.first, arguments.second)
    log_warnings(comparison.warnings)
    print(comparison.as_json() if arguments.json else comparison)
