"""Hydra's compose API, over configs that are held in memory. Hydra is slow to load, so it is imported on first use."""

import contextlib
import functools
import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from omegaconf import OmegaConf

from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.files.secrets import plain_secrets
from seethink.files.writing import write_json

PRIMARY = "seethink"
HYDRA_LOCK = threading.RLock()  # Hydra's config store and its parser's caches are global

Configs = Mapping[str, Mapping[str, Any]]  # by path, as in `subset/all`


class NotComposed(Exception):
    """Hydra cannot compose the configs. The message is Hydra's."""


@contextmanager
def hydra_session(primary: Mapping[str, Any], options: Configs) -> Iterator[None]:
    """Initialise Hydra with these configs alone. A program that uses Hydra itself gets its own state back."""
    import hydra
    from hydra.core.config_store import ConfigStore
    from hydra.core.global_hydra import GlobalHydra
    from hydra.core.plugins import Plugins

    with HYDRA_LOCK:
        Plugins.instance()  # loading them adds their configs to the store
        store, theirs = ConfigStore.instance(), GlobalHydra.instance().hydra
        their_configs = store.repo
        store.repo = {name: their_configs[name] for name in their_configs if name.startswith(("hydra", "_dummy"))}
        GlobalHydra.instance().clear()
        try:
            store.store(PRIMARY, primary)
            for path, node in options.items():
                group, _, name = path.rpartition("/")
                store.store(name, node, group, package="_global_" if path.startswith("experiment/") else None)
            with hydra.initialize(config_path=None, job_name=PRIMARY, version_base="1.3"):
                yield
        finally:
            store.repo, GlobalHydra.instance().hydra = their_configs, theirs


@functools.lru_cache(maxsize=256)
def _composed_by_hydra(given: str) -> str:
    import hydra
    from hydra.errors import HydraException

    primary, options, overrides = json.loads(given)
    try:
        with hydra_session(primary, options):
            config = hydra.compose(PRIMARY, overrides, return_hydra_config=True)
    except HydraException as error:
        raise NotComposed(str(error)) from error
    tree: Any = OmegaConf.to_container(config)
    return json.dumps([tree.pop("hydra")["runtime"]["choices"], tree])


def composed(primary: Mapping[str, Any], options: Configs, overrides: list[str]) -> tuple[dict[str, Any], Any]:
    """Return the choice that Hydra makes for each group, and the config with its interpolations unresolved.

    The result depends on the arguments alone. So the store keeps it, and a repeated command need not load Hydra.
    """
    given, store = json.dumps([primary, options, overrides], default=str), Workspace.current().store
    kept = store / "configs" / f"{digest(given)[:32]}.json"
    with contextlib.suppress(OSError, ValueError):
        choices, tree = json.loads(kept.read_bytes())
        return choices, tree
    choices, tree = json.loads(_composed_by_hydra(given))
    if (store / "store.json").exists() and not any(plain_secrets(tree)):
        with contextlib.suppress(OSError):  # a read-only store still answers
            write_json(kept, [choices, tree])
    return choices, tree
