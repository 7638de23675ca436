"""A loaded checkpoint: requests become its tensors, and its tokens become text again."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch

from seethink.core.errors import UserError, one_line
from seethink.core.messages import Reply, Request
from seethink.core.thinking import MARKER_TOKENS
from seethink.models.local import loading
from seethink.models.local.prompting import Prompter, special_tokens
from seethink.models.local.rows import Row
from seethink.models.local.settings import ONE_PICTURE_TYPES, LocalSettings

_NO_LIMIT = 10**9  # tokenizers without a limit report a huge one
_ONE_SIZE_TYPES = ("blip", "blip-2", "llava", "vipllava")
_TEXT_INPUTS = {"input_ids", "attention_mask"}

OVERFLOWED = Reply(stop="error", error="the model's probabilities overflowed; set its dtype to bfloat16 or float32")


@dataclass(frozen=True)
class GenerateSetup:
    """What transformers' `generate` would give its decode loop."""

    model: Any  # for BLIP, the text model within
    input_ids: Any
    logits_processor: Any
    model_arguments: dict[str, Any]


class Checkpoint:
    def __init__(self, settings: LocalSettings, device: str, loaded: tuple[Any, Any] | None = None) -> None:
        """Load the model and its processor, unless `loaded` gives them."""
        self.settings = settings
        try:
            with loading.configured_libraries():
                self.model, self.processor = loaded or loading.load(settings, device)
                self._inspect()
        except UserError:
            raise
        except Exception as error:  # every file format and architecture fails in its own way
            fix = "Check its files, the network and the free memory."
            if "trust_remote_code" in str(error):
                fix = "If you trust its code, set its trust_remote_code to true."
            raise UserError(f"cannot load the model '{settings.model}' ({one_line(error)}). {fix}") from error

    def _inspect(self) -> None:
        config = self.model.config
        self.is_encoder_decoder = bool(config.is_encoder_decoder)
        self.sees_pictures = loading.sees_pictures(config)
        self.takes_one_picture = config.model_type in ONE_PICTURE_TYPES
        self._is_blip = config.model_type == "blip"
        self.tokenizer = getattr(self.processor, "tokenizer", self.processor)
        self._picture_token = getattr(config, "image_token_id", None)
        scaler = type(getattr(self.processor, "image_processor", None)).__name__
        self._has_pictures_of_one_size = config.model_type in _ONE_SIZE_TYPES and scaler.startswith(("Blip", "CLIP"))
        self._dtype = self.model.dtype if self.settings.dtype == "auto" else getattr(torch, self.settings.dtype)
        self._arguments = inspect.signature(self.model.forward).parameters
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token
        self.prompter = Prompter(self.settings, config, self.processor)

    @cached_property
    def context_length(self) -> int:
        config = self.model.config.get_text_config()
        stated = [getattr(config, name, None) for name in ("max_position_embeddings", "n_positions")]
        limits = [self.settings.context_length, *stated, self.tokenizer.model_max_length]
        return int(next(filter(None, limits), _NO_LIMIT))

    @cached_property
    def batchable_length(self) -> int:
        """The longest row that can share a batch. Beyond it, LongRoPE (as in Phi-3) rescales every row's positions."""
        rope = getattr(self.model.config.get_text_config(), "rope_parameters", None) or {}
        return int(rope["original_max_position_embeddings"]) if rope.get("rope_type") == "longrope" else _NO_LIMIT

    @cached_property
    def end_tokens(self) -> list[int]:
        if self._is_blip:
            return [self.model.config.text_config.sep_token_id]
        stated = self.model.generation_config.eos_token_id
        tokens = [*(stated if isinstance(stated, list) else [stated]), self.tokenizer.eos_token_id]
        return sorted({token for token in tokens if token is not None})

    @cached_property
    def _hidden_tokens(self) -> set[int]:
        """The special tokens that are left out of a reply. Markers of thinking stay, since the parser needs them."""
        return {index for index, text in special_tokens(self.tokenizer).items() if text not in MARKER_TOKENS}

    def check(self, request: Request) -> None:
        """Raise ValueError if this model can never answer the request."""
        if request.pictures and not self.sees_pictures:
            raise ValueError("it cannot see pictures; choose one that can")
        if self.takes_one_picture and len(request.pictures) != 1:
            raise ValueError(f"it takes exactly one picture, not {len(request.pictures)}; use it as a captioner")
        if self._is_blip and (request.text.strip() or request.options):  # it would take words for its caption's start
            raise ValueError("BLIP takes no instruction; set captioner.instruction=null, or choose a BLIP-2 model")

    def can_continue(self, request: Request, tokens: Sequence[int]) -> bool:
        """Return whether the start of a reply can be read as part of the prompt, so that another batch can finish it.

        The model would take a picture's token in the reply for the place of another picture.
        """
        has_control_token = bool(request.pictures) and not self._hidden_tokens.isdisjoint(tokens)
        return not (self.is_encoder_decoder or self._is_blip or has_control_token)

    def takes(self, argument: str) -> bool:
        return argument in self._arguments

    def encode(self, requests: Sequence[Request], texts: list[str]) -> list[Row]:
        """Return a row for each text, with its request's pictures. The requests are of one kind. It is thread-safe."""
        adds_special = self.prompter.lacks_special_tokens(texts[0], requests[0])
        options = {"padding": False, "truncation": False, "add_special_tokens": adds_special}
        if requests[0].pictures and self._has_pictures_of_one_size:
            return self._with_pictures_of_one_size(requests, texts, options)
        if requests[0].pictures:
            return [self._with_pictures(request, text, options) for request, text in zip(requests, texts, strict=True)]
        encoded = self.processor(text=texts, **options)
        others = encoded.keys() - _TEXT_INPUTS
        return [
            Row(request, tokens, per_token={name: torch.tensor([encoded[name][index]]) for name in others})
            for index, (request, tokens) in enumerate(zip(requests, encoded["input_ids"], strict=True))
        ]

    def _row_with_pictures(self, request: Request, tokens: list[int]) -> Row:
        # With a processor from before its picture tokens, BLIP-2 would write captions without looking.
        if self._picture_token is not None and self._picture_token not in tokens:
            raise UserError(
                f"the processor of '{self.settings.model}' leaves the picture out of the prompt. "
                "Choose a revision whose processor matches its model."
            )
        return Row(request, tokens)

    def _with_pictures_of_one_size(
        self, requests: Sequence[Request], texts: list[str], options: dict[str, Any]
    ) -> list[Row]:
        """Prepare all pictures in one call, since each call holds the GIL for nearly as long as a GPU needs for one."""
        pictures = [[picture.open() for picture in request.pictures] for request in requests]
        encoded = self.processor(text=texts, images=pictures, **options)
        rows, pixels = list(map(self._row_with_pictures, requests, encoded["input_ids"])), iter(encoded["pixel_values"])
        for row, own in zip(rows, pictures, strict=True):
            row.pictures["pixel_values"] = torch.stack([torch.as_tensor(next(pixels)) for _ in own]).to(self._dtype)
        return rows

    def _with_pictures(self, request: Request, text: str, options: dict[str, Any]) -> Row:
        pictures = [picture.open() for picture in request.pictures]
        encoded = self.processor(text=[text], images=[pictures], return_tensors="pt", **options)
        row = self._row_with_pictures(request, encoded["input_ids"][0].tolist())
        for name in encoded.keys() - _TEXT_INPUTS:
            part = encoded[name]
            is_tensor = torch.is_tensor(part)
            if is_tensor and part.shape[:2] == (1, len(row.tokens)) and not name.startswith("pixel_"):
                row.per_token[name] = part
            else:
                row.pictures[name] = part.to(self._dtype) if is_tensor and part.is_floating_point() else part
        return row

    def set_up_generate(self, inputs: dict[str, Any], new_tokens: int, penalty: float | None) -> GenerateSetup:
        """Let `generate` run any encoder and apply the checkpoint's generation config, and stop before it decodes."""
        setups = []

        def hand_over(
            model: Any,
            input_ids: Any,
            logits_processor: Any,
            stopping_criteria: Any,
            generation_config: Any,
            **rest: Any,
        ) -> Any:
            setups.append(GenerateSetup(model, input_ids, logits_processor, rest))
            return input_ids

        options: dict[str, Any] = {"repetition_penalty": penalty} if penalty else {}
        if not self._is_blip:  # it names its own end and padding
            options |= {"eos_token_id": self.end_tokens or None, "pad_token_id": self.tokenizer.pad_token_id}
        self.model.generate(
            **inputs, **options, max_new_tokens=new_tokens, do_sample=False, num_beams=1, custom_generate=hand_over
        )
        return setups.pop()

    def visible_text(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode([token for token in tokens if token not in self._hidden_tokens]))
