"""Run the experiment of params.yaml, with overrides, into outputs/runs/. With -m, sweep over many.

examples:
  seethink run subset.limit=50 reasoner=flan_t5_base
  seethink run -m reasoner=smollm2_135m,flan_t5_base prompt=direct,cot
  seethink run -m 'reasoner.seed=range(3)' reasoner.temperature=0.7 hydra/launcher=joblib
  seethink run -m +experiment=NAME runtime.max_cost=20 --strict
  seethink run subset.limit=50 reasoner=flan_t5_base --so-far
  seethink run reasoner=flan_t5_base --cfg job --resolve
"""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from seethink.core.errors import UserError

if TYPE_CHECKING:
    from seethink.sweeps.so_far import SoFar


def add_sweep_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep: a,b or range(3) gives a cell each")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a group's choice, or a single value")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sweep_arguments(parser)
    parser.add_argument("--strict", action="store_true", help="exit with an error if a run has a warning")
    parser.add_argument("--so-far", action="store_true", help="score the replies stored up to now, and call nothing")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the composed config, and run nothing")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: fill in ${...}, except secrets")
    parser.add_argument("-p", "--package", metavar="KEY", help="with --cfg: only this part, such as reasoner")


@contextlib.contextmanager
def listing_failures() -> Iterator[None]:
    from seethink.api.running import CellsFailed

    try:
        yield
    except CellsFailed as error:
        for failure in error.failures:
            print(f"failed: {failure.cell}: {failure.message}", file=sys.stderr)
        raise UserError(error.summary) from error


def _excerpt(text: str, length: int = 200) -> str:
    """Return a text on one line, with its start and its end, where the answer usually is."""
    return repr(text if len(text) <= length else f"{text[: length // 2]} ... {text[-length // 2 :]}")


def _show_so_far(look: "SoFar") -> None:
    from seethink.runs.summary import headline, show_warnings

    calls = ", ".join(f"{role} {stored:,} of {known:,}" for role, (stored, known) in look.calls.items() if known)
    print(f"{look.name}: {look.answered:,} of {look.items:,} items have a reply so far (stored calls: {calls})")
    if not look.metrics:
        return
    print(f"so far: {headline(look.metrics)}")
    for row in look.examples:
        print(f"  {row['id']}: {row['status']}, read as {row['answer']!r}, label {row['label']!r}")
        print(f"    {_excerpt(row['response'] or row.get('error') or '')}")
    if look.answered < look.items:
        print("Early replies are not a fair sample: calls go by the file's order or by length. The score may move.")
    print("This is no finished run: nothing was written, no judge was asked, and failed calls count as not made.")
    sys.stdout.flush()
    show_warnings(look.metrics["warnings"])


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.running import composed_config, execute, prepare, so_far

    if arguments.cfg:
        print(composed_config(arguments.overrides, arguments.multirun, arguments.resolve, arguments.package), end="")
        return
    if arguments.resolve or arguments.package:
        raise UserError("--resolve and --package only change what --cfg prints. Add --cfg job.")
    if arguments.so_far:
        for look in so_far(arguments.overrides, arguments.multirun):
            _show_so_far(look)
        return
    launch = prepare(arguments.overrides, arguments.multirun)
    with contextlib.chdir(launch.workspace.root):  # as under DVC, for a user's back end that opens relative paths
        outcome = execute(launch)
    for finished in outcome.runs:
        print(f"results in {os.path.relpath(finished.folder)}")
    if outcome.shards:
        print("The shard's replies are stored. When all shards are, run again without runtime.shard to score.")
    if outcome.runs and (arguments.multirun or len(outcome.runs) > 1):
        from seethink.api.leaderboard import sweep_tables

        for table in sweep_tables(outcome.runs):
            print(f"\n{table}")
        print("`seethink report` shows every item, and `seethink explain` says which stage moves these scores.")
    with listing_failures():
        outcome.check(arguments.strict)
