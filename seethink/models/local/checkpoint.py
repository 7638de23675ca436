"""Loading a checkpoint, and turning requests into its tensors and its tokens back into text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
import transformers

from seethink.errors import UserError, one_line
from seethink.models import thinking
from seethink.models.local import LocalSettings
from seethink.models.local.prompting import Prompter
from seethink.models.protocol import Request

_NO_LIMIT = 10**9  # tokenizers without a limit report a huge one


def pick_device(wanted: str) -> str:
    available = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    available += [*(["mps"] if torch.backends.mps.is_available() else []), "cpu"]
    device = {"auto": available[0], "cuda": "cuda:0"}.get(wanted, wanted)
    if device not in available:
        raise UserError(f"runtime.device: there is no {wanted} here. Valid choices: auto, {', '.join(available)}.")
    return device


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
        self._prompter = Prompter(self.processor, self._special_tokens.values(), sees_pictures=self.sees_pictures)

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
    def _special_tokens(self) -> dict[int, str]:
        added = (index for index, token in self.tokenizer.added_tokens_decoder.items() if token.special)
        special = sorted({*self.tokenizer.all_special_ids, *added})
        return dict(zip(special, self.tokenizer.convert_ids_to_tokens(special), strict=True))

    @cached_property
    def _hidden_tokens(self) -> set[int]:
        """Think tags stay in a reply even where they are special tokens: the parser needs them."""
        return {index for index, text in self._special_tokens.items() if text not in (thinking.OPEN, thinking.CLOSE)}

    def encode(self, requests: Sequence[Request]) -> Any:
        """All rows have the same number of pictures."""
        if requests[0].pictures and not self.sees_pictures:
            raise UserError(f"the model '{self.settings.model}' cannot see pictures. Choose one that can.")
        texts = [self._prompter.render(request) for request in requests]
        # A chat template writes its own special tokens, except that a processor's may leave out the first.
        starts_itself = bool(self.tokenizer.bos_token) and texts[0].startswith(self.tokenizer.bos_token)
        is_complete = starts_itself or (self._prompter.uses_chat and not self.sees_pictures)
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
        text = str(self.tokenizer.decode([token for token in tokens if token not in self._hidden_tokens]))
        # Without its opening tag, a thought that is cut off would pass for an answer.
        return thinking.OPEN + text if self._prompter.render(request).rstrip().endswith(thinking.OPEN) else text
