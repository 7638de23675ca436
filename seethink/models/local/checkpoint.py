"""Loading a checkpoint, and turning requests into its tensors and its tokens back into text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
import transformers
from jinja2 import TemplateError

from seethink.errors import UserError, one_line
from seethink.models import thinking
from seethink.models.local import LocalSettings
from seethink.models.protocol import Message, Request

_NO_LIMIT = 10**9  # tokenizers without a limit report a huge one


def pick_device(wanted: str) -> str:
    available = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    available += [*(["mps"] if torch.backends.mps.is_available() else []), "cpu"]
    device = {"auto": available[0], "cuda": "cuda:0"}.get(wanted, wanted)
    if device not in available:
        raise UserError(f"runtime.device: there is no {wanted} here. Valid choices: auto, {', '.join(available)}.")
    return device


def _system_as_user(messages: Sequence[Message]) -> list[Message]:
    system, first, *rest = messages
    return [Message("user", (system.text, "\n", *first.parts)), *rest]


class Checkpoint:
    def __init__(self, settings: LocalSettings, device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.settings = settings
        device = pick_device(device)
        try:
            self._load()
            self.model.to(device).eval()
        except UserError:
            raise
        except Exception as error:  # every file format and architecture fails in its own way
            raise UserError(
                f"cannot load the model '{settings.model}' ({one_line(error)}). "
                "Check its files, the network and the free memory."
            ) from error

    def _load(self) -> None:
        folder = self.settings.folder()
        source = str(folder or self.settings.model)
        common = {"revision": None if folder else self.settings.revision, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(source, **common)
        self.sees_pictures = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        if self.sees_pictures:
            family, preparer = transformers.AutoModelForImageTextToText, transformers.AutoProcessor
        elif config.is_encoder_decoder:
            family, preparer = transformers.AutoModelForSeq2SeqLM, transformers.AutoTokenizer
        else:
            family, preparer = transformers.AutoModelForCausalLM, transformers.AutoTokenizer
        self.processor = preparer.from_pretrained(source, **common, **self.settings.processor)
        self.model, loading = family.from_pretrained(
            source, **common, dtype=self.settings.dtype, output_loading_info=True
        )
        if missing := sorted(loading["missing_keys"]):
            raise UserError(
                f"the model '{self.settings.model}' lacks {len(missing)} weights, such as {missing[0]}, "
                "and would answer at random. Give a complete checkpoint of a model that generates text."
            )
        self.is_encoder_decoder = bool(config.is_encoder_decoder)
        self.tokenizer = getattr(self.processor, "tokenizer", self.processor)
        # A decoder continues from the last position, so its padding must come first.
        self.tokenizer.padding_side = "right" if self.is_encoder_decoder else "left"
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token

    @cached_property
    def context_length(self) -> int:
        config = self.model.config.get_text_config()
        stated = [getattr(config, name, None) for name in ("max_position_embeddings", "n_positions")]
        limits = [self.settings.context_length, *stated, self.tokenizer.model_max_length]
        return int(next(filter(None, limits), _NO_LIMIT))

    @cached_property
    def end_tokens(self) -> list[int]:
        stated = self.model.generation_config.eos_token_id
        tokens = [*(stated if isinstance(stated, list) else [stated]), self.tokenizer.eos_token_id]
        return sorted({token for token in tokens if token is not None})

    @cached_property
    def _control_tokens(self) -> set[int]:
        """Think tags stay in the text even where they are special tokens: the parser needs them."""
        added = self.tokenizer.added_tokens_decoder
        special = {
            *self.tokenizer.all_special_ids,
            *(index for index, token in added.items() if token.special),
        }
        return special - {index for index, token in added.items() if str(token) in (thinking.OPEN, thinking.CLOSE)}

    def _chat(self, messages: Sequence[Message]) -> list[dict[str, Any]]:
        if not self.sees_pictures:
            return [{"role": message.role, "content": self._inert(message.text)} for message in messages]
        return [
            {
                "role": message.role,
                "content": [
                    {"type": "text", "text": self._inert(part)} if isinstance(part, str) else {"type": "image"}
                    for part in message.parts
                ],
            }
            for message in messages
        ]

    @cached_property
    def _control_strings(self) -> list[str]:
        return [self.tokenizer.convert_ids_to_tokens(index) for index in sorted(self._control_tokens)]

    def _inert(self, text: str) -> str:
        """A caption that spells `<image>` or `</s>` must stay text; a space inside keeps it so."""
        for token in self._control_strings:
            if len(token) > 1 and token in text:
                text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def _templated(self, messages: Sequence[Message]) -> str:
        return str(self.processor.apply_chat_template(self._chat(messages), tokenize=False, add_generation_prompt=True))

    def render(self, request: Request) -> str:
        if request.pictures and not self.sees_pictures:
            raise UserError(f"the model '{self.settings.model}' cannot see pictures. Choose one that can.")
        if not self.processor.chat_template:
            return self._inert(request.text)
        messages = request.messages
        if messages[0].role != "system":
            return self._templated(messages)
        # Some templates reject a system message, and some drop it without a word.
        try:
            text = self._templated(messages)
        except TemplateError:
            text = ""
        return text if self._inert(messages[0].text).strip() in text else self._templated(_system_as_user(messages))

    def encode(self, requests: Sequence[Request]) -> Any:
        """All rows have the same number of pictures."""
        texts = [self.render(request) for request in requests]
        # A chat template writes its own special tokens, except that a processor's may leave out the first.
        starts_itself = bool(self.tokenizer.bos_token) and texts[0].startswith(self.tokenizer.bos_token)
        is_complete = starts_itself or (self.processor.chat_template and not self.sees_pictures)
        options = {
            "padding": True,
            "truncation": False,
            "return_tensors": "pt",
            "add_special_tokens": not is_complete,
        }
        if requests[0].pictures:
            options["images"] = [[picture.open() for picture in request.pictures] for request in requests]
        return self.processor(text=texts, **options)

    def decode(self, request: Request, tokens: Sequence[int]) -> str:
        text = str(self.tokenizer.decode([token for token in tokens if token not in self._control_tokens]))
        # Without its opening tag, a thought that is cut off would pass for an answer.
        return thinking.OPEN + text if self.render(request).rstrip().endswith(thinking.OPEN) else text
