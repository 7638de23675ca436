"""Loading a local model as a run does, and asking it things."""

import json
import random

from PIL import Image

from seethink import Generation, Message, PictureFile, Request
from seethink.config.experiment import compose
from seethink.core.schema import RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.files.digests import file_digest
from seethink.models import registry
from seethink.models.local import TransformersBackend

NEW_TOKENS = 12
TEXTS = ["Hi", "Which of the two stories is the real one, and why?", "Name a colour.", "What is in it? Be brief."]


def composed(role, preset, *overrides, **settings):
    """The role's pinned config and the runtime. The other model is one that needs no hub."""
    other = "captioner" if role == "reasoner" else "reasoner"
    values = [f"{role}.{key}={'null' if value is None else value}" for key, value in settings.items()]
    experiment, runtime = compose(Workspace.current(), [f"{other}=fake", f"{role}={preset}", *overrides, *values])
    return experiment.models[role], runtime


def load(role, preset, *overrides, **settings):
    return registry.build(*composed(role, preset, *overrides, **settings))


def built(folder, runtime=None, **settings):
    """Return the back end for a folder without composing an experiment, which takes longer than loading it."""
    settings = TransformersBackend.pin({"model": str(folder)} | settings, role="reasoner", needs_pictures=False)
    settings.pop("sees_pictures", None)
    return TransformersBackend(RuntimeConfig(**runtime or {}), **settings)


def request(*parts, system=None, **generation):
    messages = (*([Message("system", (system,))] if system else []), Message("user", parts))
    return Request(messages, Generation(**{"max_new_tokens": NEW_TOKENS, "temperature": 0} | generation))


def scoring(*parts, lead="", options):
    return Request((Message("user", parts),) if parts else (), lead=lead, options=tuple(options))


def together(backend, requests):
    replies = dict(backend.generate(requests))
    return [replies[each] for each in requests]


def alone(backend, requests):
    return [together(backend, [each])[0] for each in requests]


def texts(replies):
    assert not any(reply.failed for reply in replies), replies
    return [reply.text for reply in replies]


def picture_file(image, path):
    image.save(path)
    return PictureFile(file_digest(path), path, path.name)


def blotches(seed, size):
    return Image.frombytes("RGB", (2, 2), random.Random(seed).randbytes(12)).resize(size)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def save_adapter(base, folder, seed=0, added_token=None):
    """Save a random LoRA adapter of the checkpoint in `base`, and return the model with it."""
    import peft
    import torch
    import transformers as hf

    model = getattr(hf, hf.AutoConfig.from_pretrained(base).architectures[0]).from_pretrained(base)
    torch.manual_seed(seed)
    if added_token:
        tokenizer = hf.AutoTokenizer.from_pretrained(base)
        tokenizer.add_tokens([added_token])
        tokenizer.save_pretrained(folder)
        model.resize_token_embeddings(len(tokenizer) + 5, mean_resizing=False)
    config = peft.LoraConfig(r=2, target_modules=r".*\.(q|v)(_proj)?", init_lora_weights=False)
    adapted = peft.get_peft_model(model, config)
    adapted.save_pretrained(folder, save_embedding_layers=bool(added_token))
    return adapted
