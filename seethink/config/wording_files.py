"""Prompt wording: named templates with `{placeholders}`, from conf/ or from the user's own file."""

import difflib
from collections.abc import Mapping

from seethink.benchmarks.templates import placeholders
from seethink.core.errors import UserError, announce, first_few, unknown
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping


def _replace(wording: dict[str, str], given: Mapping[str, object], where: str, optional: frozenset[str]) -> None:
    unused = [name for name in given if name not in wording]
    for name in unused:
        misspelt = difflib.get_close_matches(name, wording.keys() - given.keys(), n=1, cutoff=0.85)
        if misspelt or len(unused) == len(given):
            raise unknown("template", name, wording, where)
    if unused:
        announce(f"{where}: {first_few(unused)} are not templates of this benchmark and are not used")
    for name in (name for name in given if name in wording):
        template = given[name]
        if not isinstance(template, str):
            raise UserError(f"{where}: the template '{name}' must be text. Put it in quotes.")
        offered, used = placeholders(wording[name]), placeholders(template)
        if stray := sorted(used - offered - optional):
            raise UserError(
                f"{where}: '{name}' has the unknown placeholder {{{stray[0]}}}. It can use: "
                f"{', '.join(sorted(offered)) or 'none'}. Write {{{{{stray[0]}}}}} for the braces themselves."
            )
        if dropped := sorted(offered - used - optional):
            raise UserError(f"{where}: '{name}' lacks {{{dropped[0]}}}, so the model would not see it. Add it.")
        wording[name] = template


def load_wording(workspace: Workspace, name: str, own_file: str | None, optional: frozenset[str]) -> dict[str, str]:
    """Return the packaged templates, replaced by those of the workspace's conf/ and then of `own_file`."""
    base, *others = workspace.overlays(f"conf/wording/{name}.yaml")
    wording = read_mapping(base)
    if parent := wording.pop("extends", None):
        wording = load_wording(workspace, parent, None, optional) | wording
    for path in [*others, *([workspace.locate(own_file, "prompt.wording")] if own_file else [])]:
        _replace(wording, read_mapping(path), str(path), optional)
    return wording
