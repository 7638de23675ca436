"""Show which calls are stored and which would be made, a sample prompt and the cost. No model is called.

example:
  seethink plan -m captioner=smolvlm_256m reasoner=smollm2_135m,flan_t5_base --prompts prompts.jsonl
"""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from seethink.cli.run import add_sweep_arguments, listing_failures

if TYPE_CHECKING:
    from seethink.sweeps.planning import Plan, StagePlan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sweep_arguments(parser)
    parser.add_argument("--prompts", type=Path, metavar="FILE", help="write every finished prompt, as JSON Lines")


def _money(amount: float) -> str:
    return f"{amount:.2f}" if amount >= 10 else f"{amount:.4f}"


def _cost(ceiling: float | None, expected: float | None) -> str:
    if ceiling is None:
        return ""
    most = "with no ceiling on their cost" if math.isinf(ceiling) else f"costing about {_money(ceiling)} at most"
    return f", {most}" + (f"; {_money(expected)} expected" if expected is not None else "")


def _line(plan: "StagePlan") -> str:
    shared = f", {plan.shared:,} made by an earlier cell" if plan.shared else ""
    basis = f", going by {plan.basis:,} stored replies" if plan.basis else ""
    pending = f" {plan.pending:,} in a pending batch," if plan.pending else ""
    counts = f"{plan.stored:,} stored,{pending} {plan.to_make:,} to make{shared}"
    return f"  {plan.stage:<10} {plan.config.label}: {counts}{_cost(plan.ceiling, plan.expected)}{basis}"


def _print_total(plan: "Plan") -> None:
    unpriced = dict.fromkeys(stage.role for stage in plan.stages if stage.lacks_prices)
    partly = ", where prices are known" if unpriced and plan.ceiling is not None else ""
    print(f"\n{plan.calls:,} calls to make{_cost(plan.ceiling, plan.expected)}{partly}")
    if plan.pending:
        print(f"{plan.pending:,} more are in pending batches. The run collects them, and does not pay for them again.")
    if plan.ceiling and math.isinf(plan.ceiling):
        print("A model has no token limit. Set its max_new_tokens for a ceiling.")
    elif plan.ceiling:
        print("The ceiling takes every reply at its token limit, which few reach. runtime.max_cost caps a command.")
    if plan.ceiling and plan.expected is None:
        print("For an expected cost, first run a few items with subset.limit=20: their replies are kept.")
    for role in unpriced:
        print(f"For the {role}'s cost, set {role}.price_input and {role}.price_output, for a million tokens.")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.running import preview, raise_failures
    from seethink.files.writing import write_json_lines

    plan = preview(arguments.overrides, arguments.multirun)
    for cell in plan.cells:
        print(f"{cell.name}: {cell.items:,} items")
        print("\n".join(map(_line, cell.stages)) or "  no model is called")
    finished, every_prompt = plan.prompts, [row for cell in plan.cells for row in cell.prompts]
    if sample := next(iter(finished or every_prompt), None):
        print(f"\nThe prompt for {sample['id']}:")
        print("\n".join(f"  | {line}" for line in sample["prompt"].split("\n")))
    if plan.cells:
        _print_total(plan)
    if arguments.prompts and plan.cells:
        write_json_lines(arguments.prompts, finished)
        waiting = f"; {count:,} wait for captions" if (count := len(every_prompt) - len(finished)) else ""
        print(f"{len(finished):,} prompts in {arguments.prompts}{waiting}")
    with listing_failures():
        raise_failures(plan.failures, len(plan.cells))
