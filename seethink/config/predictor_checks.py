"""Checking an experiment whose reasoner is a predictor."""

from typing import Any

from seethink.config.catalogue import Node
from seethink.core.errors import UserError
from seethink.core.schema import ModalityConfig, ModelConfig, PredictorConfig, PromptConfig, TextFileConfig, validated
from seethink.models import registry
from seethink.models.predictors import Kind, Predictor, build_predictor

_ENCODERS: dict[Kind, tuple[str, str]] = {
    "captions": ("text_encoder", "seethink.models.encoders.TextEncoder"),
    "pictures": ("picture_encoder", "seethink.models.encoders.PictureEncoder"),
}
_MODALITIES = {"caption": ("captions",), "image": ("pictures",), "caption_image": ("captions", "pictures")}


def _inputs(predictor: Predictor, choice: str, modality: ModalityConfig) -> list[Kind]:
    given: dict[Kind, bool] = {"captions": modality.captions, "pictures": modality.pictures == "separate"}
    kinds = [kind for kind, is_given in given.items() if is_given]
    if not kinds or modality.ocr or not set(kinds) <= set(predictor.reads):
        valid = [name for name, read in _MODALITIES.items() if set(read) <= set(predictor.reads)]
        raise UserError(
            f"reasoner={choice} cannot work with modality={modality.choice}. Valid choices: {', '.join(valid)}."
        )
    return kinds


def _encoder(node: Any, role: str, target: str) -> ModelConfig:
    key = f"reasoner.{role}"
    if not isinstance(node, dict):
        raise UserError(f"{key} is a group of values. Name the model as {key}.model=...")
    label = str(node.get("model")).rstrip("/").rpartition("/")[2]
    fixed = {"choice": role, "label": label, "_target_": target, "sees_pictures": role == "picture_encoder"}
    config = validated(ModelConfig, node | fixed, key)
    registry.check_settings(config, key)
    return config


def _caption_set(node: Node) -> TextFileConfig:
    key = "reasoner.more_captions"
    source = validated(TextFileConfig, {"choice": "file"} | node | {"label": ""}, key)
    if source.in_dataset:
        raise UserError(f"{key}: an entry names no file. Give a preset's name, or {{path: ..., key: ...}}.")
    return source.model_copy(update={"label": node.get("label") or source.key or source.choice})


def predictor_parts(reasoner: Node, parts: dict[str, Any]) -> dict[str, Any]:
    """Return the sections of an experiment that a predictor changes. It has no prompt, and a blind one no modality."""
    encoders = {kind: reasoner.pop(role, None) for kind, (role, _) in _ENCODERS.items()}
    more_captions = reasoner.pop("more_captions", [])
    config = validated(PredictorConfig, reasoner, "reasoner")
    predictor = build_predictor(config)
    if predictor.benchmark != parts["dataset"].benchmark:
        raise UserError(f"reasoner={config.choice} cannot work with dataset={parts['dataset'].choice}. Choose a model.")
    kinds = _inputs(predictor, config.choice, parts["modality"]) if predictor.reads else []
    caption_sets = [_caption_set(node) for node in more_captions] if "captions" in kinds else []
    changed: dict[str, Any] = {
        "reasoner": config.model_copy(update={"supervised": predictor.learns, "more_captions": caption_sets}),
        "prompt": PromptConfig(choice="direct", swap=parts["prompt"].swap),
        **{_ENCODERS[kind][0]: _encoder(encoders[kind], *_ENCODERS[kind]) for kind in kinds},
    }
    if not kinds:
        changed["modality"] = ModalityConfig(choice="text")
    support = parts["support"]
    if not predictor.learns or config.trained:
        changed["support"] = type(support)()
    elif not support.names_items:
        changed["support"] = support.model_copy(update={"split": "train"})
    return changed
