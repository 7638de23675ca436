"""Write a run's undecided replies to a CSV file for people to mark, and take their verdicts back.

  seethink review RUN                       write the file
  seethink review RUN --verdicts FILE.csv   store its verdicts, and mark the run with them

In the column `verdict`, write yes if the reply gives the reference and no if it does not. Empty rows are passed over.
"""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run's folder or name")
    file = parser.add_mutually_exclusive_group()
    file.add_argument("--verdicts", metavar="FILE", help="the filled-in file, as CSV or xlsx")
    file.add_argument("--out", metavar="FILE", help="the CSV file to write (default: in outputs/exports/)")
    parser.add_argument("--sample", type=int, default=50, metavar="N", help="decided replies to add (default: 50)")
    parser.add_argument("--seed", type=int, default=0, help="the seed of that sample (default: 0)")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.reviewing import review
    from seethink.runs.summary import show_result
    from seethink.stages.shared.people import VERDICTS

    done = review(arguments.run, arguments.verdicts, out=arguments.out, sample=arguments.sample, seed=arguments.seed)
    replies, path = f"{done.undecided:,} undecided and {done.sampled:,} sampled replies", os.path.relpath(done.path)
    if arguments.verdicts:
        print(f"stored the verdicts on {replies} in {VERDICTS}; commit that file to share them")
        show_result(done.metrics)
    else:
        print(f"wrote {replies} to {path}")
        print(f"write yes or no in its column `verdict`, then run: seethink review {arguments.run} --verdicts {path}")
