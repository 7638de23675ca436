"""A PEFT adapter on its base model: its weights, and its tokenizer and chat template if it brings them."""

import warnings
from pathlib import Path
from typing import Any

import transformers

from seethink.core.errors import UserError, one_line
from seethink.files import hub
from seethink.models.local.settings import LocalSettings

_FILES = ("*.json", "*.jinja", "*.model", "*.txt", "adapter_model.*")


def adapter_folder(settings: LocalSettings) -> Path:
    """Return the folder with the adapter's files. Those of a hub repository are downloaded."""
    return settings.folder() or hub.download_files(settings.model, "model", str(settings.revision), _FILES)[0].parent


def adapted_processor(base: Any, folder: Path, config: Any, options: dict[str, Any]) -> Any:
    """Return the base model's processor or tokenizer, with each part replaced that the adapter's folder has."""
    has_pictures, processor, template = hasattr(base, "tokenizer"), base, base.chat_template
    if has_pictures and any(folder.glob("*processor_config.json")) and any(folder.glob("tokenizer*")):
        processor = type(base).from_pretrained(folder, **options)
        template = processor.chat_template or template
    elif any(folder.glob("tokenizer*")):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, config=config, **options)
        if has_pictures:  # its own template is written for a list of parts, and a tokenizer's may not be
            processor.tokenizer = tokenizer
        else:
            processor, template = tokenizer, tokenizer.chat_template or template
    own = folder / "chat_template.jinja"
    processor.chat_template = own.read_text("utf-8") if own.is_file() else template
    return processor


def _fit_vocabulary(model: Any, weights: dict[str, Any]) -> None:
    """Resize the model's embeddings to the adapter's, which it holds if tokens were added for training."""
    embeddings = model.get_input_embeddings()
    name = next(name for name, module in model.named_modules() if module is embeddings)
    for key, own in weights.items():
        if key.endswith((f"{name}.weight", f"{name}.base_layer.weight")) and len(own) != len(embeddings.weight):
            model.resize_token_embeddings(len(own), mean_resizing=False)


def with_adapter(model: Any, folder: Path, settings: LocalSettings) -> Any:
    """Return the base model with the adapter applied.

    In float32 it is merged into the weights. In fewer bits it stays beside them, since merging would round it away.
    """
    import peft

    config = peft.PeftConfig.from_pretrained(str(folder))
    if config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None):
        raise UserError(
            f"the adapter '{settings.model}' works through the prompt, and only adapters that change weights, such "
            "as LoRA, can be loaded. Wrap its own `generate` with seethink.as_model."
        )
    _fit_vocabulary(model, peft.load_peft_weights(str(folder), device="cpu"))
    with warnings.catch_warnings(action="ignore"):
        try:
            # By default peft only warns of weights that find no place, and the base model would answer.
            adapted = peft.PeftModel.from_pretrained(
                model, str(folder), config=config, torch_device="cpu", strict_adapter_check="error"
            )
        except (RuntimeError, ValueError) as error:
            raise UserError(
                f"the adapter '{settings.model}' does not fit its base model '{settings.base_model}' "
                f"({one_line(error)}). Set base_model to the model that it was trained on."
            ) from error
        is_exact = settings.dtype == "float32" and not getattr(model, "is_quantized", False)
        model = adapted.merge_and_unload() if is_exact else adapted.get_base_model()
    if (folder / "generation_config.json").is_file():
        model.generation_config = transformers.GenerationConfig.from_pretrained(folder)
    return model
