"""Which requests releases up to 0.2.0 answered wrongly, so that they get new keys. Nothing here imports torch.

They weighed options without what a chat template writes before a reply, such as a space, or inside a thought that the
template opened. And they were greedy at any temperature where a checkpoint sets `top_k` to 1. A stored reply does not
show these faults, but the checkpoint's files do.
"""

import functools
from pathlib import Path
from typing import Any

from seethink.core.messages import Request
from seethink.files.json_yaml import read_mapping
from seethink.models.local.identity import read_file
from seethink.models.local.settings import CheckpointSettings

_TEMPLATE_FILES = ("chat_template.jinja", "chat_template.json", "tokenizer_config.json")
# A reply follows each of these directly.
_REPLY_HEADERS = ("<|im_start|>assistant\n", "<start_of_turn>model\n", "assistant<|end_header_id|>\n")


def _template(path: Path) -> str:
    source = path.read_text("utf-8") if path.suffix == ".jinja" else read_mapping(path).get("chat_template")
    return str(source).replace("\\n", "\n")


@functools.cache
def _config(model: str, revision: str, name: str) -> dict[str, Any]:
    path = read_file(CheckpointSettings(model=model, revision=revision), name)
    return read_mapping(path) if path else {}


@functools.cache
def _was_weighed_rightly(model: str, revision: str, template: str | None, sets_thinking: bool) -> bool:
    """Return whether earlier releases certainly put this model's options where they stand today."""
    checkpoint = CheckpointSettings(model=model, revision=revision)
    if _config(model, revision, "config.json").get("is_encoder_decoder"):
        return True
    files = filter(None, (read_file(checkpoint, name) for name in _TEMPLATE_FILES))
    source = template or next(map(_template, files), "")
    has_no_gap = template.endswith((" ", "\n")) if template else any(header in source for header in _REPLY_HEADERS)
    return has_no_gap and (sets_thinking or "think" not in source.lower())


def is_corrected(settings: dict[str, Any], request: Request) -> bool:
    """Return whether a reply that an earlier release stored for this request may be wrong."""
    model, revision = settings["model"], settings["revision"]
    if request.options and request.messages:
        sets_thinking = settings.get("thinking") is not None or bool(settings.get("thinking_tokens"))
        return not _was_weighed_rightly(model, revision, settings.get("template"), sets_thinking)
    return bool(request.generation.temperature) and _config(model, revision, "generation_config.json").get("top_k") == 1
