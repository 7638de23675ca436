"""Show how steady scores are: pass@k and majority vote over repeats, and the spread over wordings and option orders.

Repeats are runs that differ only in a model's seed, or in an imported file's column seed, epoch or repeat. Wordings are
runs that differ only in their prompt's words, as with prompt.wording or dataset.instruction. Option orders come from
runs with prompt.swap=true.

examples:
  seethink run -m reasoner.temperature=0.7 reasoner.seed=0,1,2,3,4
  seethink steadiness --k 3
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run's folder or name; default: every run here")
    parser.add_argument("--k", type=int, help="the k of pass@k and of right in all k; default: the number of repeats")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    from seethink.analysis.display import log_warnings
    from seethink.api.comparing import steadiness

    result = steadiness(arguments.runs, arguments.k)
    log_warnings(result.warnings)
    print(result.as_json() if arguments.json else result)
