"""Keeping one model loaded from one stage or cell of a sweep to the next."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.files.digests import digest
from seethink.models import registry
from seethink.models.protocol import Backend


def loading_key(config: ModelConfig) -> str | None:
    """Return a key that is equal for models that load the same, or None for one that runs somewhere else."""
    is_served_here = config.settings.get("serve") or config.settings.get("engine")
    is_remote = config.target.startswith("seethink.models.hosted.") or config.price_input or config.price_output
    return digest([config.target, repr(sorted(config.settings.items()))]) if is_served_here or not is_remote else None


@dataclass
class _Resident:
    key: object = None
    backend: Backend | None = None
    is_kept: bool = False


_resident = _Resident()


def backend(config: ModelConfig, runtime: RuntimeConfig) -> Backend:
    """Return the back end of a model that runs on this machine. Any other is freed first, to leave it the memory."""
    key = (loading_key(config), runtime)
    if _resident.backend is None or _resident.key != key:
        _free()
        _resident.backend, _resident.key = registry.build(config, runtime), key
    return _resident.backend


def _free() -> None:
    if _resident.backend is not None:
        try:
            if callable(close := getattr(_resident.backend, "close", None)):
                close()
        finally:
            _resident.backend = close = None
            gc.collect()


def release(has_failed: bool) -> None:
    """Free the loaded model, unless a sweep is keeping it and it is still sound."""
    if has_failed or not _resident.is_kept:
        _free()


@contextmanager
def keeping_models() -> Iterator[None]:
    """Keep each model loaded until another is needed or the block ends."""
    was_kept, _resident.is_kept = _resident.is_kept, True
    try:
        yield
    finally:
        _resident.is_kept = was_kept
        release(has_failed=False)
