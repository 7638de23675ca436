"""Which weighed options that releases up to 0.2.0 stored are still right. Nothing here imports torch.

Those releases left out what a chat template writes before a reply, such as a space, and 0.1.0 weighed the options
inside a thought that the template opened. A stored reply does not show either fault, but the template does.
"""

import functools
from pathlib import Path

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
def was_weighed_rightly(model: str, revision: str, template: str | None, sets_thinking: bool) -> bool:
    """Return whether earlier releases certainly put this model's options where they stand today."""
    checkpoint = CheckpointSettings(model=model, revision=revision)
    config = read_mapping(path) if (path := read_file(checkpoint, "config.json")) else {}
    if config.get("is_encoder_decoder"):
        return True
    files = filter(None, (read_file(checkpoint, name) for name in _TEMPLATE_FILES))
    source = template or next(map(_template, files), "")
    has_no_gap = template.endswith((" ", "\n")) if template else any(header in source for header in _REPLY_HEADERS)
    return has_no_gap and (sets_thinking or "think" not in source.lower())
