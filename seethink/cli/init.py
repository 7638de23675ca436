"""Make a workspace, with git and DVC ready."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dir", type=Path, metavar="DIR", help="a new or empty folder")


def run(arguments: argparse.Namespace) -> None:
    from seethink.scaffold import init_workspace

    init_workspace(arguments.dir)
    print(f"Made a workspace in {arguments.dir}. Go there and run `dvc repro`.")
