"""Score each checkpoint-N folder of a training run, and show score against step. A rerun loads only new ones.

examples:
  seethink checkpoints training dataset=table dataset.source=held_out.csv -o curve.png
  seethink checkpoints training suite=general reasoner.dtype=bfloat16 -o curve.pdf -o curve.csv
  seethink checkpoints training --role captioner captioner=smolvlm_256m
"""

import argparse
import contextlib
from pathlib import Path

from seethink.cli.run import listing_failures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the folder that the training writes its checkpoints into")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="as for `seethink run -m`")
    parser.add_argument("--role", default="reasoner", help="the checkpoints' role: reasoner, captioner or summariser")
    parser.add_argument(
        "-o", "--output", type=Path, action="append", default=[], help="write a figure (.pdf, .svg, .png) or a .csv"
    )
    parser.add_argument("--strict", action="store_true", help="exit with an error if a run has a warning")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.checkpoints import output_suffix, score_checkpoints
    from seethink.core.workspace import Workspace

    for path in arguments.output:
        output_suffix(path)
    workspace = Workspace.current()
    folder = arguments.folder.absolute() if arguments.folder.is_dir() else arguments.folder
    with contextlib.chdir(workspace.root):  # as under DVC, for a user's back end that opens relative paths
        result, outcome = score_checkpoints(folder, arguments.overrides, arguments.role, workspace)
    if result.curves:
        print(f"\n{result}")
        for path in arguments.output:
            result.save(path)
            print(f"wrote {path}")
    with listing_failures():
        outcome.check(arguments.strict)
