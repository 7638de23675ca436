"""Combine runs by voting and by learning, and score each method on items that it was not fitted on.

methods: majority_vote, best_subset_3, best_subset_5, random_forest, logistic_regression,
logistic_best_of_1000_subsets_15

In a vote, a member with no answer abstains, and a tie goes to the answer of the earliest RUN.
ITEMS is a split, such as train, or a file of ids.

examples:
  seethink ensemble outputs/runs/flip-*
  seethink ensemble outputs/runs/flip-* --fit train --apply test --save logistic_regression
"""

import argparse
import dataclasses
import json
import os

from seethink.core.errors import announce


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="the members: each a run's folder or name")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--method", action="append", default=[], metavar="METHOD", help="only this one; can be repeated"
    )
    parser.add_argument("--fit", metavar="ITEMS", help="fit on these items; default: all that --apply leaves")
    parser.add_argument("--apply", metavar="ITEMS", help="score on these items; default: all that --fit leaves")
    parser.add_argument("--encoding", metavar="NAME", help="of those files of ids; by default detected")
    parser.add_argument("--optimistic", action="store_true", help="pick subsets on the scored items")
    parser.add_argument("--strict-majority", action="store_true", help="a vote needs over half of all its members")
    parser.add_argument("--seed", type=int, default=0, help="for folds, subsets and forests; default: 0")
    parser.add_argument("--save", metavar="METHOD", help="write this method's answers as a run")
    parser.add_argument("--name", help="the saved run's name")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.ensembling import ensemble
    from seethink.runs.folder import Run
    from seethink.runs.summary import headline, show_warnings

    names = ("fit", "apply", "optimistic", "strict_majority", "seed", "save", "name", "encoding")
    result = ensemble(arguments.runs, methods=arguments.method, **{name: getattr(arguments, name) for name in names})
    text = str(result)
    if result.saved:
        metrics = Run(result.saved).metrics
        text += f"\n{arguments.save}: {headline(metrics)}\nresults in {os.path.relpath(result.saved)}"
        show_warnings(metrics["warnings"], result.saved.name)
        if metrics["score"] != result.methods[arguments.save]["score"]:
            announce("the saved run holds the first round of cross-validation; the table gives the mean of both")
    print(json.dumps(dataclasses.asdict(result), indent=2, default=os.path.relpath) if arguments.json else text)
