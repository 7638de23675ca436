"""Encoders as back ends: a request holds one text or one picture, and its reply is a vector."""

import base64
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from seethink.core.errors import UserError, one_line
from seethink.core.messages import Reply, Request
from seethink.core.schema import DEFAULT_BATCH_SIZE, Count, RuntimeConfig
from seethink.models.local.identity import checkpoint_identity, pin_checkpoint
from seethink.models.local.settings import CheckpointSettings
from seethink.models.protocol import Backend

if TYPE_CHECKING:
    from numpy.typing import NDArray

_BATCHES_AT_ONCE = 4  # an encoder's row takes far less memory than a language model's


def packed(vector: "NDArray[Any]") -> str:
    """Return a vector as `Reply.vector` holds it."""
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def unpacked(text: str) -> "NDArray[Any]":
    import numpy as np

    return np.frombuffer(base64.b64decode(text), dtype="<f4")


class EncoderSettings(CheckpointSettings):
    dtype: Literal["bfloat16", "float16"] | None = None  # float32 unless set, and then absent from keys


class _Encoder(Backend):
    Settings: ClassVar[type[EncoderSettings]]

    @classmethod
    def pin(cls, settings: dict[str, Any], *, role: str, needs_pictures: bool) -> dict[str, Any]:
        revision, _ = pin_checkpoint(cls.Settings(**settings), f"reasoner.{role}")
        return settings | {"revision": revision}

    @classmethod
    def identity(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return checkpoint_identity(settings)

    def __init__(self, runtime: RuntimeConfig, **settings: Any) -> None:
        from seethink.models.local.loading import load_encoder

        self._settings = self.Settings(**settings)
        self._batch_size = (runtime.batch_size or DEFAULT_BATCH_SIZE) * _BATCHES_AT_ONCE
        self._model, self._preparer = load_encoder(
            self._settings, runtime.device, self._settings.dtype or "float32", self.name == PictureEncoder.name
        )

    def _encode(self, batch: Sequence[Request]) -> Iterator[Reply]:
        raise NotImplementedError

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        import torch

        by_length = sorted(requests, key=lambda request: -len(request.text))
        for start in range(0, len(by_length), self._batch_size):
            batch = by_length[start : start + self._batch_size]
            try:
                with torch.inference_mode():
                    replies = list(self._encode(batch))
            except (RuntimeError, ValueError, TypeError, AttributeError) as error:
                raise UserError(
                    f"'{self._settings.model}' failed as a {self.name.replace('_', ' ')} ({one_line(error)}). "
                    "Choose another, or lower runtime.batch_size if memory ran out."
                ) from error
            yield from zip(batch, replies, strict=True)


class TextEncoder(_Encoder):
    """Encodes a text as the mean of its tokens. One beyond the context is cut, and its reply says `length`."""

    Settings = EncoderSettings
    name = "text_encoder"
    version = 1

    def _encode(self, batch: Sequence[Request]) -> Iterator[Reply]:
        limit = min(self._preparer.model_max_length, getattr(self._model.config, "max_position_embeddings", 512))
        texts = [request.text for request in batch]
        lengths = [len(row) for row in self._preparer(texts, verbose=False)["input_ids"]]
        inputs = self._preparer(texts, padding=True, truncation=True, max_length=limit, return_tensors="pt")
        inputs = inputs.to(self._model.device)
        mask = inputs["attention_mask"].unsqueeze(-1)
        means = (self._model(**inputs).last_hidden_state.float() * mask).sum(dim=1) / mask.sum(dim=1)
        for mean, length in zip(means.cpu().numpy(), lengths, strict=True):
            yield Reply(stop="length" if length > limit else "stop", prompt_tokens=length, vector=packed(mean))


class PictureEncoderSettings(EncoderSettings):
    size: Count


class PictureEncoder(_Encoder):
    """Encodes a picture as the model's pooled output. It is squeezed into a square, so that no edge is lost."""

    Settings = PictureEncoderSettings
    name = "picture_encoder"
    version = 1
    _settings: PictureEncoderSettings

    def _forward(self, inputs: Any) -> Any:
        """Run the model, or only the vision tower of a dual encoder such as CLIP or SigLIP."""
        if not hasattr(self._model, "get_image_features"):
            return self._model(inputs["pixel_values"])
        own_size = getattr(self._model.config.vision_config, "image_size", self._settings.size)
        resized = {} if own_size == self._settings.size else {"interpolate_pos_encoding": True}
        return self._model.get_image_features(**inputs, **resized)

    def _encode(self, batch: Sequence[Request]) -> Iterator[Reply]:
        from PIL.Image import Resampling

        square = (self._settings.size,) * 2
        pictures = [request.pictures[0].open().resize(square, Resampling.BICUBIC) for request in batch]
        inputs = self._preparer(images=pictures, do_resize=False, do_center_crop=False, return_tensors="pt")
        pooled = self._forward(inputs.to(self._model.device, self._model.dtype)).pooler_output
        return (Reply(vector=packed(row)) for row in pooled.flatten(1).float().cpu().numpy())
