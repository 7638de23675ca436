"""Find where one model loses its points: in seeing the pictures, or in thinking about them.

It takes the overrides that `run` takes, and asks each item again with one thing changed. It says how many calls that
takes before it starts, and stored replies are never asked for again.

examples:
  seethink diagnose dataset=quiz reasoner=smolvlm_256m modality=image
  seethink diagnose dataset=quiz captioner=smolvlm_256m reasoner=flan_t5_base --by skill
  seethink diagnose dataset=mmmu reasoner=qwen3_vl_2b modality=image --helper openai helper.model=gpt-4o
"""

import argparse
import contextlib
import os
from pathlib import Path

from seethink.core.errors import announce


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a group's choice, or a single value")
    parser.add_argument(
        "--helper",
        metavar="PRESET",
        help="a stronger model, for a dataset without reference descriptions; its settings are helper.KEY=VALUE",
    )
    parser.add_argument("--by", metavar="GROUP", help="the group whose categories are shown; default: the first")
    parser.add_argument("--items", action="store_true", help="list every item behind each part, not only the first few")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    parser.add_argument(
        "--figure", type=Path, metavar="FILE", help="a PNG, PDF or SVG file; default: a PNG in outputs/exports/"
    )


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.diagnosing import check_figure_path, diagnose, save_figure
    from seethink.cli.run import listing_failures
    from seethink.core.workspace import Workspace

    check_figure_path(arguments.figure)
    workspace = Workspace.current()
    # As under DVC, for a user's back end that opens relative paths.
    with contextlib.chdir(workspace.root), listing_failures():
        diagnosis = diagnose(*arguments.overrides, helper=arguments.helper, workspace=workspace)
    print(diagnosis.as_json() if arguments.json else diagnosis.as_text(arguments.by, arguments.items))
    if arguments.figure or not arguments.json:
        figure = arguments.figure or workspace.root / "outputs/exports" / f"{diagnosis.name}.png"
        save_figure(diagnosis, figure)
        announce(f"the figure is in {os.path.relpath(figure)}. `seethink report` shows each item's replies.")
