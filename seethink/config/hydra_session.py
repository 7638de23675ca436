"""Hydra's compose API, over configs that are held in memory."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins

PRIMARY = "seethink"
HYDRA_LOCK = threading.RLock()  # Hydra's config store and its parser's caches are global


@contextmanager
def hydra_session(primary: Mapping[str, Any], options: Mapping[str, Mapping[str, Any]]) -> Iterator[None]:
    """Initialise Hydra with these configs alone. `options` are by path, as in `subset/all`.

    A program that uses Hydra itself gets its own state back afterwards.
    """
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
