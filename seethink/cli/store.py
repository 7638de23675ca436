"""Inspect or prune the response store, or carry its replies to another machine.

examples:
  seethink store
  seethink store prune --unused --yes
  seethink store export replies.tar.gz
  seethink store import replies.tar.gz
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seethink.api.store_upkeep import Contents


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="show the stored models, their replies and sizes (the default)")
    prune = actions.add_parser("prune", help="delete the named models or the caches; without --yes, only list them")
    prune.add_argument("--unused", action="store_true", help="move the models that nothing here uses to the trash")
    prune.add_argument(
        "--caches", action="store_true", help="delete unpacked archives, downloads and copies of pictures"
    )
    prune.add_argument("--yes", action="store_true", help="prune them; without this, they are only listed")
    export = actions.add_parser("export", help="pack replies into a .tar.gz file")
    export.add_argument("file", type=Path, metavar="FILE")
    for action in (prune, export):
        action.add_argument("ids", nargs="*", metavar="ID", help="a model, as `seethink store` lists it")
    merge = actions.add_parser("import", help="add the replies of an exported file, or of another store's folder")
    merge.add_argument("file", type=Path, metavar="FILE")


def _show(contents: "Contents") -> None:
    for model, replies, size in contents.models:
        print(f"{model.id}  {replies:>9,} replies {size / 1e6:>8.1f} MB  {model.description}")
    if contents.cache_bytes is not None:
        print(f"{'caches':<31} {contents.cache_bytes / 1e6:>8.1f} MB")


def _show_trash(contents: "Contents") -> None:
    if trash := contents.trash:
        folder = contents.store / "trash"
        print(f"{len(trash):,} unused models are in {folder}. A run that needs one takes it back.")
        print(f"`seethink store import {folder}` takes back all, and deleting that folder frees the room.")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api import store_upkeep
    from seethink.core.workspace import Workspace

    if arguments.action == "prune":
        chosen = store_upkeep.prune_store(arguments.ids, arguments.unused, arguments.caches, arguments.yes)
        _show(chosen)
        if not chosen.models and not arguments.caches:
            print("Every stored model is in use.")
        elif not arguments.yes:
            print("Nothing was deleted. Add --yes to prune these.")
        else:
            print("Pruned." if arguments.unused else "Deleted.")
            _show_trash(chosen)
    elif arguments.action == "export":
        models = store_upkeep.export_store(arguments.file, arguments.ids)
        print(f"the replies of {len(models)} models are in {arguments.file}")
    elif arguments.action == "import":
        print(f"{store_upkeep.import_store(arguments.file):,} new replies are in {Workspace.current().store}")
    else:
        contents = store_upkeep.store_contents()
        print(f"the store in {contents.store}")
        _show(contents)
        _show_trash(contents)
        if contents.pending_calls:
            print(f"{contents.pending_calls:,} calls are in pending batches. Run their command again to collect them.")
