"""Write one methods paragraph for a run or a whole study, with an example prompt and each benchmark's BibTeX.

A RUN is a run's folder or name, a git revision (its outputs/current), or REV:name.

examples:
  seethink methods > methods.txt
  seethink methods my-run --json
"""

import argparse
import dataclasses
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", metavar="RUN", help="the runs to describe; default: every run here")
    parser.add_argument("--json", action="store_true", help="print JSON, with every template of the wording")


def run(arguments: argparse.Namespace) -> None:
    from seethink.analysis.grid_formats import printable
    from seethink.api.methods import methods

    written = methods(arguments.runs)
    as_json = json.dumps(dataclasses.asdict(written), indent=2, ensure_ascii=False)
    print(as_json if arguments.json else "\n".join(map(printable, str(written).split("\n"))))
