"""Try each of the experiment's models on a few small requests, before a long run.

It fails on a model that is cut off while thinking, and on a prompt that cannot fit the model's context. It downloads
no dataset, and neither reads nor stores replies. A hosted model is really called, a few times.

example:
  seethink check captioner=llava_1_5_7b reasoner=flan_t5_base
"""

import argparse

from seethink.core.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="a group's choice, or a single value")


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.model_check import check_models

    checks = []
    for check in check_models(arguments.overrides):
        checks.append(check)
        title = f"{check.role} {check.label}{': failed' if check.fault else ''}"
        print(title, *check.replies, sep="\n  ", flush=True)
    if failures := [f"{check.role} {check.label} failed: {check.fault}." for check in checks if check.fault]:
        raise UserError(" ".join(failures))
    print("Every model replied." if checks else "This experiment calls no model.")
