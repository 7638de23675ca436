"""Show how a table would be read: its spec, its first items as a model would see them, and its unused columns.

No model is called. Lines marked CHECK are guesses, which a run asks you to confirm. To keep a spec, save it as
conf/dataset/NAME.yaml and run with dataset=NAME.

examples:
  seethink inspect questions.csv
  seethink inspect questions.csv dataset.columns.answer=gold --items 10
"""

import argparse

from seethink.core.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a table, a folder or archive of tables, or hf://datasets/OWNER/NAME"
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a part of the spec, or dataset=PRESET")
    parser.add_argument("--items", type=int, default=3, metavar="N", help="how many items to show; default: 3")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.inspecting import inspect

    inspection = inspect(arguments.file, *arguments.overrides, items=max(arguments.items, 0))
    print(inspection)
    if inspection.error:
        raise UserError(inspection.error)
