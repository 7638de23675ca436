"""The `seethink` command. Each module here is one subcommand, and imports the library only when it runs."""

import argparse
import importlib
import importlib.metadata
from collections.abc import Sequence

from seethink.core.errors import exit_on_fault

_COMMANDS = {
    "init": "init",
    "list": "listing",
    "inspect": "inspecting",
    "run": "run",
    "plan": "plan",
    "checkpoints": "checkpoints",
    "runs": "runs",
    "check": "check",
    "store": "store",
    "share": "share",
    "import": "importing",
    "export": "export",
    "review": "review",
    "compare": "compare",
    "leaderboard": "leaderboard",
    "steadiness": "steadiness",
    "diagnose": "diagnose",
    "explain": "explain",
    "ensemble": "ensemble",
    "report": "report",
    "methods": "methods",
    "disagreements": "disagreements",
    "wording": "wording",
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="seethink", description="Measure multimodal reasoning: pictures to text, text to answers, and a score."
    )
    parser.add_argument("--version", action="version", version=importlib.metadata.version("seethink"))
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, module_name in _COMMANDS.items():
        module = importlib.import_module(f"{__name__}.{module_name}")
        summary, _, more = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            name, help=summary, description=summary, epilog=more, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        module.add_arguments(command)
        command.set_defaults(command=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    parser = build_parser()
    arguments, rest = parser.parse_known_args(argv)
    # argparse takes positional arguments only up to the first option.
    if rest and (not hasattr(arguments, "overrides") or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.overrides += rest
    with exit_on_fault():
        arguments.command(arguments)
