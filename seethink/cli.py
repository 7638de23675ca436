"""The `seethink` command. Each command imports what it needs, so that `--help` is immediate."""

import argparse
import importlib.metadata
import os
from collections.abc import Sequence
from pathlib import Path

from seethink.errors import exit_on_fault
from seethink.workspace import BUNDLED, Workspace


def _init(arguments: argparse.Namespace) -> None:
    from seethink.scaffold import init_workspace

    init_workspace(arguments.dir)
    print(f"Made a workspace in {arguments.dir}. Go there and run `dvc repro`.")


def _run(arguments: argparse.Namespace) -> None:
    from seethink.pipeline.compose import compose
    from seethink.pipeline.whole_run import run_experiment

    workspace = Workspace.current()
    folder = run_experiment(*compose(workspace, arguments.overrides), workspace)
    print(f"results in {os.path.relpath(folder)}")


def _list(arguments: argparse.Namespace) -> None:
    from seethink.config.catalogue import GROUPS, Catalogue

    catalogue = Catalogue(Workspace.current())
    for group in GROUPS:
        print(f"{group:<11} {', '.join(catalogue.choices(group))}")
    print(f"\nThe default comes first. The packaged choices are defined in {BUNDLED / 'conf'}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="seethink",
        description="Measure multimodal reasoning: pictures to text, text to answers, and a score.",
    )
    parser.add_argument("--version", action="version", version=importlib.metadata.version("seethink"))
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="make a workspace, with git and DVC ready")
    init.add_argument("dir", type=Path, metavar="DIR")
    init.set_defaults(command=_init)

    run = commands.add_parser(
        "run",
        help="run the experiment of params.yaml, with overrides, into outputs/runs/",
        epilog="example: seethink run dataset=flip subset=validation subset.limit=50 reasoner=flan_t5_base",
    )
    run.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a group's choice, or a single value")
    run.set_defaults(command=_run)

    commands.add_parser("list", help="show the choices of every group").set_defaults(command=_list)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    with exit_on_fault():
        arguments.command(arguments)
