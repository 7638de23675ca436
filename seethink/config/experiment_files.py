"""conf/experiment/NAME.yaml: choices, values and a sweep under one name, in Hydra's usual form."""

import json
from dataclasses import dataclass, field
from typing import Any

from omegaconf.errors import OmegaConfBaseException

from seethink.config.catalogue import GROUPS, Node, experiment_nodes
from seethink.config.hydra_session import NotComposed, composed
from seethink.core.errors import UserError, announce, one_line, unknown
from seethink.core.keys import flattened
from seethink.core.workspace import Workspace

_GROUPS = (*GROUPS, "launcher")
_UNSET = "_unset_"


@dataclass(frozen=True)
class ExperimentFile:
    name: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)  # its choices, then its values as `+key`
    sweep: list[str] = field(default_factory=list)  # hydra.sweeper.params, as command-line arguments
    launcher: list[str] = field(default_factory=list)  # likewise
    multirun: bool = False  # hydra.mode


def _for_hydra(node: Node) -> Node:
    """Return an experiment with its `hydra` node renamed, so that what it sets stays apart from Hydra's defaults."""
    renamed = {"_hydra" if key == "hydra" else key: value for key, value in node.items()}
    defaults = json.dumps(node.get("defaults") or []).replace("/hydra/launcher", "/launcher")
    entries = json.loads(defaults.replace("override hydra/launcher", "override /launcher"))
    return renamed | {"defaults": entries}


def _composed(name: str, nodes: dict[str, Node]) -> tuple[dict[str, str | None], Node]:
    """Return the choices and the values that an experiment sets, by composing it over empty choices."""
    options = {f"experiment/{path}": _for_hydra(node) for path, node in nodes.items()}
    entries = [entry for node in options.values() for entry in node["defaults"] if isinstance(entry, dict)]
    named = {(key.rpartition("/")[2], choice) for entry in entries for key, choice in entry.items() if choice}
    named |= {(group, _UNSET) for group in _GROUPS}
    options |= {f"{group}/{choice}": {} for group, choice in named if group in _GROUPS}
    primary = {"defaults": [*({group: _UNSET} for group in _GROUPS), {"experiment": name}]}
    choices, tree = composed(primary, options, [])
    chosen = {group: choices[group] for group in _GROUPS if choices[group] != _UNSET}
    return chosen, {key: value for key, value in tree.items() if value != {}}


def _with_bases(name: str, nodes: dict[str, Node]) -> dict[str, Node]:
    """Return the experiment and those that its defaults may name. Hydra is slow to take in all of them."""
    names = [name]
    for known in names:
        defaults = str(nodes[known].get("defaults"))
        names += [other for other in nodes if other not in names and other.rpartition("/")[2] in defaults]
    return {known: nodes[known] for known in names}


def read_experiment(workspace: Workspace, name: str) -> ExperimentFile:
    """Return what conf/experiment/NAME.yaml sets, with the experiments that it builds on."""
    nodes = experiment_nodes(workspace)
    name = name.removesuffix(".yaml")
    if name not in nodes:
        raise unknown("experiment", name, nodes)
    where = f"conf/experiment/{name}.yaml"
    try:
        choices, tree = _composed(name, _with_bases(name, nodes))
    except (NotComposed, OmegaConfBaseException, TypeError, ValueError) as error:
        raise UserError(
            f"{where}: Hydra cannot compose it ({one_line(error)}). Write a choice under `defaults:` as "
            f"`- override /reasoner: NAME`; the groups are {', '.join(GROUPS)}."
        ) from error
    launcher = [f"hydra/launcher={choice}"] if (choice := choices.pop("launcher", None)) else []
    overrides: dict[str, Any] = dict(choices)
    sweep, multirun = [], False
    for key, value in flattened(tree):
        if key.startswith("_hydra.sweeper.params."):
            sweep.append(f"{key.removeprefix('_hydra.sweeper.params.')}={'null' if value is None else value}")
        elif key.startswith("_hydra.launcher."):
            launcher.append(f"++{key[1:]}={json.dumps(value)}")
        elif key == "_hydra.mode":
            multirun = value == "MULTIRUN"
        elif key.startswith("_hydra"):
            announce(f"{where}: {key[1:]} is not used. seethink reads hydra.sweeper.params, .launcher and .mode")
        else:
            overrides[key if key in GROUPS else f"+{key}"] = value
    return ExperimentFile(name, overrides, sweep, launcher, multirun)
