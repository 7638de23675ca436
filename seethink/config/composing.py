"""Hydra composes the choices, and OmegaConf applies the values and resolves the interpolations."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from seethink.config.catalogue import GROUPS, ROLES, Catalogue, Node
from seethink.config.environment import resolved_without_secrets
from seethink.config.hydra_session import NotComposed, composed
from seethink.config.model_presets import fit_to_model
from seethink.config.overrides import DELETED, Overrides
from seethink.core.errors import UserError, first_few, one_line, unknown
from seethink.core.schema import as_list

# These need no line in a preset, so a user's own benchmark has them too.
_IN_EVERY_CHOICE = ("dataset.encoding", "subset.encoding", "support.encoding")


@contextmanager
def _composing() -> Iterator[None]:
    try:
        yield
    except (NotComposed, OmegaConfBaseException) as error:
        raise UserError(f"the config cannot be composed ({one_line(error)}). Check conf/ and `set:`.") from error


def _with_bases(choice: str, nodes: dict[str, Node]) -> list[str]:
    """Return a choice and those that it builds on. Storing every choice would take Hydra a quarter of a second."""
    names = [choice]
    for name in names:
        bases = (base for base in nodes[name].get("defaults") or () if isinstance(base, str) and base in nodes)
        names += [base for base in bases if base not in names]
    return names


def _compose_choices(catalogue: Catalogue, choices: dict[str, str]) -> Any:
    """Compose the choices with Hydra. Values are applied afterwards, so cells with the same choices share this."""
    options: dict[str, Node] = {}
    for group in GROUPS:
        nodes = catalogue.groups[group]
        if choices[group] not in nodes:
            raise unknown(group, choices[group], nodes)
        options |= {f"{group}/{name}": nodes[name] for name in _with_bases(choices[group], nodes)}
    with _composing():
        return composed(catalogue.primary, options, [f"{group}='{choices[group]}'" for group in GROUPS])[1]


def _owners(key: str, catalogue: Catalogue) -> list[str]:
    """Return the choices that have the key, as in `captioner=file`."""
    group, name, *_ = *key.split("."), None
    return [f"{group}={choice}" for choice, node in catalogue.groups.get(group, {}).items() if name in node]


def _fits(tree: Node, key: str) -> bool:
    group, name, *_ = *key.split("."), None
    if key in _IN_EVERY_CHOICE:
        return True
    return group in tree and (name is None or not isinstance(tree[group], dict) or name in tree[group])


def fitting_keys(catalogue: Catalogue, overrides: Overrides) -> set[str]:
    """Return the overridden keys that the chosen presets have. A model, for example, has no `captioner.path`."""
    tree = _compose_choices(catalogue, catalogue.defaults | overrides.choices)
    return {key for key in overrides.values if _fits(tree, key)}


def _check_key(tree: Node, key: str, is_added: bool, catalogue: Catalogue, choices: dict[str, str]) -> None:
    """Raise if the chosen presets lack a key. Maps further down, such as a processor's options, take any key."""
    group, name, *_ = *key.split("."), None
    if group not in tree:
        raise unknown("key", group, [*tree, "experiment"])
    if name is None and isinstance(tree[group], dict):
        raise UserError(f"{key} is a group of values. Set one of them, as in {key}.{next(iter(tree[group]))}=...")
    # A benchmark adds keys to these two groups, and they are checked against it later.
    if not _fits(tree, key) and not is_added and (group not in ("subset", "prompt") or _owners(key, catalogue)):
        error = unknown("key", f"{group}.{name}", (f"{group}.{known}" for known in tree[group]))
        if owners := _owners(key, catalogue):
            raise UserError(f"{group}.{name} belongs to {first_few(owners)}, not to {group}={choices[group]}; {error}")
        raise error


def compose_config(catalogue: Catalogue, overrides: Overrides) -> DictConfig:
    """Return the chosen presets with the overridden values applied. Interpolations are left as they are."""
    choices = catalogue.defaults | overrides.choices
    tree = _compose_choices(catalogue, choices)
    with _composing():
        config: DictConfig = OmegaConf.create(tree)
        for key, value in overrides.values.items():
            if key in overrides.optional and not _fits(tree, key) and _owners(key, catalogue):
                continue
            _check_key(tree, key, key in overrides.added, catalogue, choices)
            if value is not DELETED:
                OmegaConf.update(config, key, value, merge=False)
            elif "." in key and isinstance(parent := OmegaConf.select(config, key.rpartition(".")[0]), DictConfig):
                parent.pop(key.rpartition(".")[2], None)
            else:
                OmegaConf.update(config, key, None)
    return config


def resolved(config: DictConfig) -> Node:
    tree: Any = OmegaConf.to_container(config)
    with _composing():
        return resolved_without_secrets(tree)


def config_as_yaml(catalogue: Catalogue, overrides: Overrides, resolve: bool, package: str | None) -> str:
    """Return the composed config as `--cfg job` shows it."""
    config = compose_config(catalogue, overrides)
    shown: Any = resolved(config) if resolve else OmegaConf.to_container(config)
    for step in package.split(".") if package else ():
        if not isinstance(shown, dict) or step not in shown:
            raise unknown("key", step, shown if isinstance(shown, dict) else (), "--package")
        shown = shown[step]
    return OmegaConf.to_yaml(shown) if isinstance(shown, dict | list) else f"{shown}\n"


def _caption_set(entry: Any, catalogue: Catalogue, choices: dict[str, str]) -> Node:
    """Return the settings for an entry of `reasoner.more_captions`: a map, a preset of published texts, or a file."""
    if isinstance(entry, dict):
        return entry
    for role in ("captioner", "summariser"):
        if catalogue.groups[role].get(str(entry), {}).get("published"):
            return dict(_compose_choices(catalogue, choices | {role: entry})[role], choice=entry)
    return {"path": str(entry)}


def compose_settings(catalogue: Catalogue, overrides: Overrides) -> Node:
    """Return the resolved settings of every group, with each role's label and its model's own values filled in."""
    choices = catalogue.defaults | overrides.choices
    settings = resolved(compose_config(catalogue, overrides))
    if "more_captions" in settings["reasoner"]:
        entries = as_list(settings["reasoner"]["more_captions"])
        settings["reasoner"]["more_captions"] = [_caption_set(entry, catalogue, choices) for entry in entries]
    for group in GROUPS:
        settings[group]["choice"] = choices[group]
    for role in ROLES:
        # A preset must not lend its name to another model, or to a preset that builds on it.
        node, preset = settings[role], catalogue.groups[role][choices[role]]
        is_other_model = overrides.values.get(f"{role}.model") and f"{role}.max_new_tokens" not in overrides.values
        if is_other_model and node.get("max_new_tokens") == "short":  # nor the low limit that suits a tiny model
            node["max_new_tokens"] = "auto"
        typed = {name: value for name in node if (value := overrides.values.get(f"{role}.{name}")) is not None}
        presets = catalogue.groups[role]
        fit_to_model(node, [typed, *(presets[name] for name in _with_bases(choices[role], presets))])
        if overrides.values.get(f"{role}.label", DELETED) is not DELETED:
            continue
        if overrides.values.get(f"{role}.model") and "model" in node:
            node["label"] = str(node["model"]).rstrip("/").rpartition("/")[2]
        elif node.keys() & {"_target_", "predictor"}:
            node["label"] = preset.get("label", choices[role])
    return settings
