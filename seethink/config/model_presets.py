"""The values of a model's preset that depend on which model it is given, and on which engine."""

from collections.abc import Sequence

from seethink.config.catalogue import Node
from seethink.models.hosted import claude

_LOCAL, _ENGINES = "seethink.models.local.TransformersBackend", "seethink.models.engines.EngineBackend"
_PRICES = ("price_input", "price_output", "price_cache_read", "price_cache_write")


def _drop_other_models_prices(node: Node, layers: Sequence[Node]) -> None:
    """Unset each price that was given for another model than the one in use, so that a cap asks for the right one."""
    for price in _PRICES:
        giver = next((index for index, layer in enumerate(layers) if price in layer), len(layers))
        namer = next((index for index, layer in enumerate(layers) if layer.get("model")), len(layers))
        priced_model = next((layer["model"] for layer in layers[giver:] if layer.get("model")), None)
        if namer < giver and priced_model and priced_model != node["model"]:
            node[price] = None


def _choose_engine(node: Node) -> None:
    """Hand a local model to the engines' back end if it asks for one, and otherwise take the engine's keys away."""
    if not node.get("engine") and str(node.get("model")).endswith(".gguf"):
        node["engine"] = "llama_cpp"
    if node.get("engine"):
        node["_target_"] = _ENGINES
    else:
        for key in ("engine", "engine_args", "engine_program"):
            node.pop(key, None)


def fit_to_model(node: Node, layers: Sequence[Node]) -> None:
    """Change a role's settings in place. `layers` holds the overrides, then the preset, then its bases."""
    _drop_other_models_prices(node, layers)
    if "engine" in node and node.get("_target_") == _LOCAL:
        _choose_engine(node)
    if node.get("temperature") == "auto":
        node["temperature"] = claude.temperature(node)
