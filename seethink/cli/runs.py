"""List the runs with their choices, score, warnings and cost; or rename or remove some.

A condition names a column or any key of config.yaml. Stored replies are never touched.

examples:
  seethink runs --sort score
  seethink runs --where dataset=flip --where 'reasoner=qwen*,gpt*' --where 'score>60'
  seethink runs rename flip-validation-caption-blip_base-openai-direct-1a2b3c4d baseline
  seethink runs remove trial-1 trial-2
"""

import argparse
import json
from collections.abc import Iterator
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--where", action="append", default=[], metavar="CONDITION", help="KEY=A,B (with * for any text), !=, > or <"
    )
    parser.add_argument("--sort", metavar="KEY", help="numbers from the highest, text from A")
    parser.add_argument("--reverse", action="store_true", help="list in the opposite order")
    parser.add_argument("--json", action="store_true", help="print JSON, with every column")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    rename = actions.add_parser("rename", help="give a run another name")
    rename.add_argument("run", metavar="RUN")
    rename.add_argument("name", metavar="NAME")
    remove = actions.add_parser("remove", help="delete run folders; making a run again costs no call")
    remove.add_argument("runs", nargs="+", metavar="RUN")


def _score(row: dict[str, Any]) -> str:
    if row["score"] is None:
        return "no score"
    mark = " supervised" if row["supervised"] else ""
    return f"{row['score']:.1f} [{row['ci_low']:.1f}, {row['ci_high']:.1f}]{mark}"


def _lines(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Yield the lines of the list. The choices that all runs share stand once, above the table."""
    from seethink.analysis.display import counted
    from seethink.analysis.grid_formats import aligned, printable
    from seethink.api.run_list import COLUMNS
    from seethink.config.catalogue import GROUPS

    varying = [group for group in GROUPS if len({row[group] for row in rows}) > 1]
    if shared := [f"{group}={rows[0][group]}" for group in GROUPS if group not in varying and rows[0][group]]:
        yield printable(f"{counted(len(rows), 'run')} with {' '.join(shared)}")
    keys = ["name", *varying, *(key for key in rows[0] if key not in COLUMNS)]
    table = [
        [
            *("-" if row[key] is None else str(row[key]) for key in keys),
            f"{row['n']:,}",
            _score(row),
            "-" if row["cost"] is None else f"{row['cost']:,.4f}" if row["cost"] < 1 else f"{row['cost']:,.2f}",
            ", ".join(row["warnings"]),
        ]
        for row in rows
    ]
    yield from aligned([[*keys, "n", "score", "cost", "warnings"], *table])


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.run_list import list_runs, remove_runs, rename_run

    if arguments.action == "rename":
        print(f"renamed to {rename_run(arguments.run, arguments.name).name}")
    elif arguments.action == "remove":
        print(f"removed {', '.join(folder.name for folder in remove_runs(arguments.runs))}; stored replies stay")
    else:
        rows = list_runs(arguments.where, arguments.sort, arguments.reverse)
        none = "no run meets those conditions" if arguments.where else "no runs yet; make one with `seethink run`"
        print(json.dumps(rows, indent=2) if arguments.json else "\n".join(_lines(rows)) if rows else none)
