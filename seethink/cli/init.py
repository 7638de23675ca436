"""Make a workspace, with git and DVC ready.

example:
  seethink init my_study --experiment quiz
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--experiment", metavar="NAME", help="start from this experiment; `seethink list` has them")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.scaffold import init_workspace

    experiment = init_workspace(arguments.dir, arguments.experiment)
    command = "`seethink plan`, then `seethink run -m`" if experiment.sweep else "`dvc repro`"
    print(f"Made a workspace in {arguments.dir}. Go there and run {command}.")
    if not experiment.name:
        print("For a first result that tells seeing from thinking, try `seethink diagnose +experiment=quiz`.")
