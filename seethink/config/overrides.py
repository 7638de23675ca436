"""What the user asked for: params.yaml, an experiment file, then the command line in Hydra's override grammar."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from seethink.config.catalogue import GROUPS, Catalogue
from seethink.config.experiment_files import ExperimentFile, read_experiment
from seethink.config.hydra_session import HYDRA_LOCK
from seethink.core.errors import UserError, announce, one_line, unknown
from seethink.core.keys import flattened
from seethink.core.migrations import without_choices_of_init
from seethink.core.workspace import Workspace
from seethink.files.json_yaml import read_mapping

if TYPE_CHECKING:
    from hydra.core.override_parser.types import Override

DELETED = object()  # the value that `~key` gives
# Hydra's grammar reads such a value as it stands, so there is no need to load its parser.
PLAIN_TEXT = re.compile(r"(?!(?i:null|true|false|inf|nan)$)[A-Za-z_/][\w./:-]*", re.ASCII)


@dataclass
class Overrides:
    """A choice for each group, and single values by dotted key."""

    choices: dict[str, str] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)  # keys that the chosen preset need not have: `+key`
    optional: set[str] = field(default_factory=set)  # keys meant for another choice, skipped if this one lacks them
    experiment: ExperimentFile = field(default_factory=ExperimentFile)

    def make_optional(self, keys: Iterable[str]) -> None:
        """Make keys optional, except those that the user added with a `+`."""
        self.optional |= {key for key in keys if key not in self.added or f"+{key}" in self.experiment.overrides}

    def forget_dataset(self, keys: Iterable[str]) -> None:
        """Drop the `dataset.*` values among these keys, so that a table is never scored under a benchmark's name."""
        for key in [key for key in keys if key.startswith("dataset.")]:
            del self.values[key]

    def apply(self, layer: Mapping[str, Any]) -> None:
        """Lay choices and values over those so far. If a choice is replaced, its earlier values become optional."""
        earlier = set(self.values) - {key.lstrip("+") for key in layer}
        for written, value in layer.items():
            key = written.lstrip("+")
            if key not in GROUPS:
                self.values.pop(key, None)  # values apply in order
                self.values[key] = value
                self.optional.discard(key)
                self.added |= {key} if key != written else set()
                continue
            if isinstance(value, dict | list):
                raise UserError(f"{key} takes one choice. Single values go under `set:`, as in `subset.limit: 50`.")
            choice = "none" if value is None or value is DELETED else str(value)
            if key == "dataset" and self.choices.get(key) == "table" != choice:
                self.forget_dataset(earlier)
            if self.choices.get(key, choice) != choice:
                self.make_optional(name for name in earlier if name.partition(".")[0] == key)
            self.choices[key] = choice


def _read_params(workspace: Workspace) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the choices of params.yaml, with the experiment among them, and its single values."""
    path = workspace.root / "params.yaml"
    params = read_mapping(path) if path.exists() else {}
    nested = params.pop("set", None) or {}
    if not isinstance(nested, dict):
        raise UserError(f"{path}: `set` must be a map, as in `set: {{subset.limit: 50}}`.")
    for key in params:
        if "." in key or key == "name":
            raise UserError(f"{path}: '{key}' is a single value. Move it under `set:`.")
        if key not in (*GROUPS, "experiment"):
            raise unknown("group", key, (*GROUPS, "experiment", "set"), str(path))
    # A nested key comes from `dvc exp run -S`, so it wins over the same key written with dots.
    values = dict(flattened(dict(sorted(nested.items(), key=lambda entry: isinstance(entry[1], dict)))))
    if misplaced := sorted(values.keys() & {*GROUPS, "experiment"}):
        raise UserError(f"{path}: '{misplaced[0]}' is a choice. Move it out of `set:`.")
    return {group: choice for group, choice in params.items() if choice is not None}, values


@functools.lru_cache(maxsize=1024)
def _parse(text: str) -> "Override":
    """Parse a value in Hydra's grammar, or raise ValueError."""
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    try:
        with HYDRA_LOCK:
            return OverridesParser.create().parse_override(f"key={text}")
    except HydraException as error:
        raise ValueError(str(error)) from error


def parsed(argument: str, workspace: Workspace) -> tuple[str, Any]:
    """Return the key and the value of one override from the command line."""
    key, equals, text = argument.partition("=")
    if key.startswith("~"):
        return key[1:], DELETED
    if not equals or not key:
        raise UserError(f"'{argument}' is not an override. Write key=value, as in reasoner=flan_t5_base.")
    if PLAIN_TEXT.fullmatch(text) or ("," in text and workspace.find(text)):  # a file can have commas in its name
        return key, text
    try:
        override = _parse(text)
    except ValueError as error:
        if not text.startswith(("[", "{", "'", '"')):  # Hydra's grammar has no place for Chinese or a question mark
            return key, text
        raise UserError(f"{key}: cannot read the value ({one_line(error, 120)}). Check its quotes.") from error
    if override.is_sweep_override():
        raise UserError(
            f"{key} is given several values. Add -m to sweep, write a list as [a,b], or quote text with commas."
        )
    value = override.value()
    # `007` is a name or a folder, not the number 7.
    return key, text if type(value) is int and str(value) != text else value


def _announce_replaced(choices: dict[str, Any], experiment: ExperimentFile) -> None:
    for group, choice in choices.items():
        if experiment.overrides.get(group, choice) != choice:
            announce(
                f"params.yaml's `{group}: {choice}` replaces {experiment.overrides[group]}, "
                f"the {group} of experiment={experiment.name}. Set that line to null to use the experiment's."
            )


def chosen_experiment(workspace: Workspace, arguments: Sequence[str]) -> ExperimentFile:
    """Return the experiment file that the arguments name, or else the one that params.yaml names."""
    naming = (argument for argument in arguments if override_key(argument) == "experiment")
    names = [_read_params(workspace)[0].get("experiment"), *(parsed(argument, workspace)[1] for argument in naming)]
    return ExperimentFile() if names[-1] in (None, DELETED, "none") else read_experiment(workspace, str(names[-1]))


def override_key(argument: str) -> str:
    return argument.partition("=")[0].lstrip("+~")


def read_overrides(
    workspace: Workspace, arguments: Sequence[str] = (), benchmark: Mapping[str, Any] | None = None
) -> Overrides:
    """Return what params.yaml, the experiment, a suite's benchmark and the arguments ask for. The later one wins."""
    choices, values = _read_params(workspace)
    in_params = choices.pop("experiment", None)
    overrides = Overrides(experiment=chosen_experiment(workspace, arguments))
    layers = [choices, values, overrides.experiment.overrides]
    if in_params and overrides.experiment.name == str(in_params):
        chosen = without_choices_of_init(workspace.root / "params.yaml", choices)
        _announce_replaced(chosen, overrides.experiment)
        layers = [choices, overrides.experiment.overrides, chosen | values]
    typed = (parsed(argument, workspace) for argument in arguments if override_key(argument) != "experiment")
    for layer in layers:
        overrides.apply(layer)
    if benchmark:
        overrides.forget_dataset(overrides.values)
        overrides.apply(benchmark)
    overrides.apply(dict(typed))
    return overrides


def swept_values(argument: str, workspace: Workspace, catalogue: Catalogue) -> list[str]:
    """Return one override for each value of a sweep in Hydra's syntax, such as `a,b`, `range(3)` or `glob(smol*)`."""
    from hydra.core.override_parser.types import Glob

    key, _, text = argument.partition("=")
    if workspace.find(text):
        return [argument]
    try:
        override = _parse(text)
    except ValueError:
        is_plain_list = "," in text and not set(text) & set("[]{}()'\"")
        return [f"{key}={value.strip()}" for value in text.split(",")] if is_plain_list else [argument]
    if not override.is_sweep_override():
        return [argument]
    if not override.is_discrete_sweep():
        raise UserError(f"{argument}: a sweep needs a list of values. Write a,b,c or range(start,stop).")
    if isinstance(pattern := override.value(), Glob):
        if override_key(key) not in (*GROUPS, "experiment", "suite"):
            raise UserError(f"{argument}: glob() chooses among the choices of a group: {', '.join(GROUPS)}.")
        values = pattern.filter(catalogue.choices(override_key(key)))
    else:
        values = list(override.sweep_string_iterator())
    if not values:
        raise UserError(f"{argument} gives no values. See `seethink list`.")
    return [f"{key}={value}" for value in values]
