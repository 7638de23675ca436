"""From settings to an encoder on its device, and the tokenizer or image processor that goes with it."""

from typing import Any

import transformers

from seethink.core.errors import UserError, one_line
from seethink.models.local.loading import configure_libraries, pick_device
from seethink.models.local.settings import CheckpointSettings


def load_encoder(settings: CheckpointSettings, wanted_device: str, dtype: str, of_pictures: bool) -> tuple[Any, Any]:
    configure_libraries()
    device, folder = pick_device(wanted_device), settings.folder()
    source = str(folder or settings.model)
    common = {"revision": None if folder else settings.revision, "trust_remote_code": False}
    preparer = transformers.AutoImageProcessor if of_pictures else transformers.AutoTokenizer
    try:
        prepare = preparer.from_pretrained(source, **common)
        model, report = transformers.AutoModel.from_pretrained(source, **common, dtype=dtype, output_loading_info=True)
    except Exception as error:  # every file format and architecture fails in its own way
        raise UserError(f"cannot load the encoder '{settings.model}' ({one_line(error)}). Choose another.") from error
    # A text's vector is the mean of its tokens, so a text model's pooler is never read.
    if missing := sorted(key for key in report["missing_keys"] if of_pictures or not key.startswith("pooler.")):
        raise UserError(f"the encoder '{settings.model}' lacks weights, such as {missing[0]}. Choose another.")
    return model.to(device).eval(), prepare
