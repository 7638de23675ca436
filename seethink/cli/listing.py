"""Show the choices of every group."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    from seethink.config.catalogue import GROUPS, Catalogue
    from seethink.workspace import BUNDLED, Workspace

    catalogue = Catalogue(Workspace.current())
    for group in GROUPS:
        print(f"{group:<11} {', '.join(catalogue.choices(group))}")
    print(f"\nThe default comes first. The packaged choices are defined in {BUNDLED / 'conf'}")
