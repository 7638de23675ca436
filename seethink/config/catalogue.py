"""The choices under conf/: the packaged ones, with the workspace's laid over them key by key."""

import functools
from pathlib import Path
from typing import Any

import yaml

from seethink.core.errors import UserError, unknown
from seethink.core.workspace import BUNDLED, Workspace
from seethink.files.json_yaml import read_mapping

ROLES = ("captioner", "ocr", "summariser", "reasoner", "judge")
GROUPS = ("dataset", "subset", "questions", "modality", *ROLES, "prompt", "perturb")
_BUILDING_BLOCKS = ("model", "backend", "role", "launcher", "suite")
_READ_APART = ("wording", "experiment")

Node = dict[str, Any]


def merged(base: Node, overlay: Node) -> Node:
    """Return a copy of `base` with the values of `overlay`. Maps inside them are merged too."""
    result = dict(base)
    for key, value in overlay.items():
        both_maps = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_maps else value
    return result


@functools.cache
def _packaged(path: Path) -> Node:
    return dict(yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {})


def _node(path: Path, workspace: Workspace) -> Node:
    """Return a file of conf/. The packaged ones are many, so they skip the checks that a user's file gets."""
    is_packaged = path.is_relative_to(BUNDLED / "conf") and workspace.root != BUNDLED
    return _packaged(path) if is_packaged else read_mapping(path)


def experiment_nodes(workspace: Workspace) -> dict[str, Node]:
    """Return the experiment files by name. One in a subfolder is named by its path, as in `paper/table_1`."""
    nodes: dict[str, Node] = {}
    for folder in workspace.overlays("conf/experiment"):
        for path in sorted(folder.rglob("*.y*ml")):
            name = path.relative_to(folder).with_suffix("")
            if not any(part.startswith(".") for part in name.parts):
                nodes[name.as_posix()] = merged(nodes.get(name.as_posix(), {}), _node(path, workspace))
    return nodes


class Catalogue:
    """Every choice that a workspace offers, by group and name."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.primary: Node = {}
        self.groups: dict[str, dict[str, Node]] = {group: {} for group in (*GROUPS, *_BUILDING_BLOCKS)}
        self._files: dict[tuple[str, str], Path] = {}
        for conf in workspace.overlays("conf"):
            self._read(conf)
        for (group, name), node in workspace.presets.items():
            self.groups[group][name] = dict(node)
        self._offer_models()

    def _read(self, conf: Path) -> None:
        if (conf / "config.yaml").is_file():
            packaged = self.defaults if self.primary else {}
            self.primary = merged(self.primary, _node(conf / "config.yaml", self._workspace))
            # A workspace's copy lacks the groups that were added after it was made.
            added = [{group: choice} for group, choice in packaged.items() if group not in self.defaults]
            self.primary["defaults"] = [*added, *self.primary["defaults"]]
        for path in sorted(conf.glob("*/[!.]*.y*ml")):
            group = path.parent.name
            if group in _READ_APART or group.startswith("."):
                continue
            if group not in self.groups:
                raise unknown("folder", group, [*self.groups, *_READ_APART], str(path))
            choices = self.groups[group]
            choices[path.stem] = merged(choices.get(path.stem, {}), _node(path, self._workspace))
            self._files[group, path.stem] = path

    def _offer_models(self) -> None:
        """Make each model a choice of every role that it lists, with its `as_<role>` keys.

        A model that can be a reasoner can be a judge too.
        """
        for name, model in self.groups.pop("model").items():
            roles = model.pop("roles", None)
            if not roles or not isinstance(roles, list):
                raise UserError(f"{self._files['model', name]}: list what it can do, as in `roles: [reasoner]`.")
            model.setdefault("sees_pictures", "captioner" in roles)
            in_role = {role: model.pop(f"as_{role}", None) or {} for role in ROLES}
            for role in [*roles, "judge"] if "reasoner" in roles else roles:
                if role not in ROLES:
                    raise unknown("role", role, ROLES, str(self._files["model", name]))
                self.groups[role][name] = merged(merged(model, in_role[role]), self.groups[role].get(name, {}))
                self._files.setdefault((role, name), self._files["model", name])
        for role in ROLES:
            for name, node in self.groups[role].items():
                if "backend" in node or "_target_" in node:
                    self.groups[role][name] = self._in_role(role, name, node)
                elif "predictor" in node:
                    node.setdefault("label", name)

    def _in_role(self, role: str, name: str, node: Node) -> Node:
        backend = node.pop("backend", None)
        if backend is not None and backend not in self.groups["backend"]:
            raise unknown("backend", backend, self.groups["backend"], str(self._files[role, name]))
        defaults = self.groups["role"]["any"] | self.groups["role"][role] | self.groups["backend"].get(backend, {})
        return merged({"label": name, "sees_pictures": role in ("captioner", "ocr")} | defaults, node)

    @property
    def defaults(self) -> dict[str, str]:
        entries = (entry for entry in self.primary["defaults"] if isinstance(entry, dict))
        return {group: choice for entry in entries for group, choice in entry.items()}

    def choices(self, group: str) -> list[str]:
        """Return the names of a group's choices, with the default first."""
        if group == "experiment":
            return sorted(experiment_nodes(self._workspace))
        return sorted(self.groups[group], key=lambda choice: (choice != self.defaults.get(group), choice))
