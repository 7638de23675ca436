"""List the items of a run whose official and careful scores differ."""

import argparse
import json

_LONGEST = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run's folder or name")
    parser.add_argument("--json", action="store_true", help="print a JSON list, with whole replies")


def _short(text: str | None) -> str:
    """Return the start of a text in quotes, so that a reply can neither break the line nor steer the terminal."""
    return "nothing" if text is None else repr(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}...")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.comparing import disagreements

    found = disagreements(arguments.run)
    if arguments.json:
        print(json.dumps(found.items, indent=2))
        return
    for row in found.items:
        print(f"{row['id']}  label {_short(row['label'])}, worth {row['total']}")
        print(f"  reply     {_short(row['response'])}")
        print(f"  official  {row['score']:.2f} for {_short(row['answer'])}")
        print(f"  careful   {row['careful_score']:.2f} for {_short(row['careful_answer'])}")
    scores = f"official {found.score:.1f}%, careful {found.careful_score:.1f}%"
    print(f"{len(found.items):,} of {found.n:,} items differ: {scores}")
