"""Show which calls are stored and which would be made, a sample prompt and the cost. No model is called.

example:
  seethink plan -m captioner=smolvlm_256m reasoner=smollm2_135m,flan_t5_base --prompts prompts.jsonl
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from seethink.cli.run import add_arguments as add_sweep_arguments
from seethink.cli.run import fail_if_any

if TYPE_CHECKING:
    from seethink.sweeps.planning import RolePlan

_STAGES = {"captioner": "caption", "summariser": "summarise", "ocr": "ocr", "reasoner": "reason"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sweep_arguments(parser)
    parser.add_argument("--prompts", type=Path, metavar="FILE", help="write every finished prompt, as JSON Lines")


def _line(role: str, plan: "RolePlan") -> str:
    shared = f", {len(plan.shared):,} made by an earlier cell" if plan.shared else ""
    cost = f", costing about {plan.cost:.4f}" if plan.cost is not None and plan.to_make else ""
    counts = f"{len(plan.stored):,} stored, {len(plan.to_make):,} to make{shared}{cost}"
    return f"  {_STAGES.get(role, 'embed'):<10} {plan.config.label}: {counts}"


def run(arguments: argparse.Namespace) -> None:
    from seethink.errors import UserError
    from seethink.files.writing import write_json_lines
    from seethink.sweeps.cells import expand
    from seethink.sweeps.launchers import split_launcher
    from seethink.sweeps.planning import plan_cell
    from seethink.workspace import Workspace

    workspace = Workspace.current()
    sweep = expand(split_launcher(arguments.overrides, workspace)[1], workspace, arguments.multirun)
    planned: set[str] = set()
    plans = []
    for cell in sweep.cells:
        try:
            plans.append(plan_cell(cell, workspace, planned))
        except UserError as error:
            sweep.failures.append((cell.title, str(error)))
            continue
        print(f"{cell.experiment.name}: {plans[-1].items:,} items")
        print("\n".join(_line(role, plan) for role, plan in plans[-1].roles.items()) or "  no model is called")

    prompts = [row for plan in plans for row in plan.finished_prompts()]
    if sample := next(iter(prompts or [row for plan in plans for row in plan.prompts[:1]]), None):
        print(f"\nThe prompt for {sample['id']}:")
        print("\n".join(f"  | {line}" for line in sample["prompt"].split("\n")))
    roles = [role for plan in plans for role in plan.roles.values() if role.to_make]
    costs = [role.cost for role in roles if role.cost is not None]
    if plans:
        priced = " where prices are known" if len(costs) < len(roles) else ""
        cost = f", costing about {sum(costs):.4f}{priced} (every reply taken at its token limit)" if costs else ""
        print(f"\n{len(planned):,} calls to make{cost}")
    if arguments.prompts and plans:
        write_json_lines(arguments.prompts, prompts)
        waiting = sum(len(plan.prompts) for plan in plans) - len(prompts)
        print(f"{len(prompts):,} prompts in {arguments.prompts}" + f"; {waiting:,} wait for captions" * bool(waiting))
    fail_if_any(sweep.failures, len(plans))
