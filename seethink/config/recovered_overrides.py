"""From a run's config.yaml back to a command line."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from seethink.config.catalogue import GROUPS, Catalogue
from seethink.config.composing import compose_settings
from seethink.config.experiment import compose_unpinned
from seethink.config.overrides import PLAIN_TEXT, override_key, read_overrides
from seethink.core.errors import UserError, holding_notices
from seethink.core.keys import flattened
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files.secrets import plain_secrets

_FILLED_IN = ("revision", "repo", "sees_pictures")  # by pinning
_ALWAYS_SHOWN = ("dataset", "modality", "reasoner")


def _in_hydras_grammar(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_in_hydras_grammar, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}:{_in_hydras_grammar(entry)}' for key, entry in value.items())}}}"
    if not isinstance(value, str):
        return json.dumps(value)
    escaped = re.sub(r'(\\*)("|\Z)', lambda match: match[1] * 2 + (match[2] and '\\"'), value)
    return value if PLAIN_TEXT.fullmatch(value) else f'"{escaped}"'


def _values(recorded: Mapping[str, Any], composed: Mapping[str, Any]) -> list[str]:
    """Return an override for each value of the run that differs from its preset's. A secret is never among them."""
    wanted, overrides = dict(flattened(recorded)), []
    secret = set(plain_secrets(dict(recorded)))
    for key, preset in flattened(composed):
        value = wanted.get(key, preset)
        if isinstance(value, list) and len(value) < 2 and not isinstance(preset, list):
            value = next(iter(value), None)
        is_filled_in = key.rpartition(".")[2] in _FILLED_IN and not (preset is False and value)
        if value != preset and not is_filled_in and key not in secret:
            overrides.append(f"{key}={_in_hydras_grammar(value)}")
    return overrides


def recovered_overrides(
    sections: Mapping[str, Any], changes: Sequence[str], workspace: Workspace
) -> tuple[list[str], str | None]:
    """Return the fewest overrides that give these sections of a run's config, followed by `changes`.

    The second value says what would stop them, if anything: a missing preset, or a change that cannot work.
    """
    choices = [f"{group}={section['choice']}" for group, section in sections.items() if group in GROUPS]
    overrides = [*choices, *changes]

    def experiment(arguments: Sequence[str]) -> Experiment:
        return compose_unpinned(workspace, catalogue, read_overrides(workspace, arguments))[0]

    with holding_notices():  # composing has notes for those who are about to run
        try:
            catalogue = Catalogue(workspace)
            composed = compose_settings(catalogue, read_overrides(workspace, overrides))
            values = _values(sections, composed) + ["name=null"] * bool(composed["name"])
            overrides = [*choices, *values, *changes]
            wanted = experiment(overrides)
        except UserError as error:
            return overrides, str(error)
        for override in (*values, *choices):
            without = [other for other in overrides if other != override]
            with suppress(UserError):
                if override_key(override) not in _ALWAYS_SHOWN and experiment(without) == wanted:
                    overrides = without
    return overrides, None
