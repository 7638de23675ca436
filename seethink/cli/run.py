"""Run the experiment of params.yaml, with overrides, into outputs/runs/.

example:
  seethink run dataset=flip subset=validation subset.limit=50 reasoner=flan_t5_base
"""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a group's choice, or a single value")


def run(arguments: argparse.Namespace) -> None:
    from seethink.pipeline.compose import compose
    from seethink.pipeline.whole_run import run_experiment
    from seethink.workspace import Workspace

    workspace = Workspace.current()
    folder = run_experiment(*compose(workspace, arguments.overrides), workspace)
    print(f"results in {os.path.relpath(folder)}")
