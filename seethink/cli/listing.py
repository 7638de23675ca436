"""Show the choices of every group."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since the command takes no arguments."""


def run(arguments: argparse.Namespace) -> None:
    from seethink.config.catalogue import GROUPS, Catalogue
    from seethink.core.workspace import BUNDLED, Workspace

    catalogue = Catalogue(Workspace.current())
    for group in (*GROUPS, "experiment", "suite"):
        print(f"{group:<11} {', '.join(catalogue.choices(group))}")
    print(
        f"\nEach group's default comes first. Choose an experiment as +experiment=NAME, a suite as suite=NAME.\n"
        f"The packaged choices are defined in {BUNDLED / 'conf'}"
    )
