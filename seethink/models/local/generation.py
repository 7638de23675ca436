"""Batched generation that gives each request the reply it would get alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from seethink.errors import UserError, announce, one_line
from seethink.models.local.checkpoint import Checkpoint
from seethink.models.local.options import Weighing
from seethink.models.local.sampling import SeededSampler, is_greedy_by_default_top_k, temperature
from seethink.models.protocol import Reply, Request

Replies = Iterator[tuple[Request, Reply]]


def _batches(requests: Sequence[Request], size: int) -> Iterator[list[Request]]:
    """Rows of like length waste the least padding; the longest go first, so that memory fails early."""
    alike = defaultdict(list)
    for request in requests:
        alike[request.generation, len(request.pictures), bool(request.options), bool(request.messages)].append(request)
    for group in alike.values():
        group.sort(key=lambda request: -len(request.text))
        for start in range(0, len(group), size):
            yield group[start : start + size]


def _room(checkpoint: Checkpoint, request: Request, prompt_tokens: int) -> int:
    """How many tokens the reply may have. None at all means that the prompt is too long."""
    limit = checkpoint.context_length
    if prompt_tokens > limit:
        return 0
    free = limit if checkpoint.is_encoder_decoder else limit - prompt_tokens
    return min(free, request.generation.max_new_tokens or free)


def _decode_batch(checkpoint: Checkpoint, batch: list[Request], inputs: Any, room: int) -> list[list[int]]:
    defaults, generation = checkpoint.model.generation_config, batch[0].generation
    options: dict[str, Any] = {}
    if temperature(batch[0], defaults):
        options["logits_processor"] = [SeededSampler(batch, defaults)]
    if generation.repetition_penalty:
        options["repetition_penalty"] = generation.repetition_penalty
    return checkpoint.continuations(inputs, max_new_tokens=room, **options)


def _reply(checkpoint: Checkpoint, request: Request, tokens: list[int], prompt_tokens: int) -> Reply:
    end = next((index for index, token in enumerate(tokens) if token in checkpoint.end_tokens), None)
    return Reply(
        checkpoint.decode(request, tokens[:end]),
        "length" if end is None else "stop",
        prompt_tokens=prompt_tokens,
        completion_tokens=len(tokens) if end is None else end + 1,
    )


def _too_long(checkpoint: Checkpoint, length: int) -> Reply:
    reason = (
        f"the prompt has {length:,} tokens, too many for the model's context of "
        f"{checkpoint.context_length:,}; shorten it, or choose a model with a longer context"
    )
    return Reply(stop="error", error=reason)


def _weigh(checkpoint: Checkpoint, batch: list[Request], weighing: Weighing) -> Replies:
    longest = max(weighing.lengths)
    if len(batch) > 1 and longest > min(checkpoint.context_length, checkpoint.batchable_length):
        for request in batch:
            yield from _answer(checkpoint, [request])
    elif longest > checkpoint.context_length:
        yield batch[0], _too_long(checkpoint, longest)
    else:
        yield from zip(batch, weighing.replies(), strict=True)


def _answer(checkpoint: Checkpoint, batch: list[Request]) -> Replies:
    try:
        inputs = Weighing(checkpoint, batch) if batch[0].options else checkpoint.encode(batch)
    except ValueError as error:  # one unfit row, such as a very narrow picture, must not cost the others
        if len(batch) == 1:
            yield batch[0], Reply(stop="error", error=f"the model cannot take this request ({one_line(error)})")
        else:
            for request in batch:
                yield from _answer(checkpoint, [request])
        return
    if isinstance(inputs, Weighing):
        yield from _weigh(checkpoint, batch, inputs)
        return
    lengths = inputs["attention_mask"].sum(dim=1).tolist()
    by_room = defaultdict(list)
    for request, length in zip(batch, lengths, strict=True):
        by_room[_room(checkpoint, request, length)].append(request)
    if len(by_room) > 1:  # rows near the end of the context cannot keep step with the others
        for alike in by_room.values():
            yield from _answer(checkpoint, alike)
    elif 0 in by_room:
        for request, length in zip(batch, lengths, strict=True):
            yield request, _too_long(checkpoint, length)
    elif len(batch) > 1 and max(lengths) + max(by_room) > checkpoint.batchable_length:
        for request in batch:
            yield from _answer(checkpoint, [request])
    else:
        rows = _decode_batch(checkpoint, batch, inputs, next(iter(by_room)))
        for request, tokens, length in zip(batch, rows, lengths, strict=True):
            yield request, _reply(checkpoint, request, tokens, length)


def generate(checkpoint: Checkpoint, requests: Sequence[Request], batch_size: int) -> Replies:
    name = checkpoint.settings.model
    if any(is_greedy_by_default_top_k(request, checkpoint.model.generation_config) for request in requests):
        announce(f"'{name}' sets top_k to 1, so every seed gives the same reply; set top_k to sample")
    answerable = []
    for request in requests:
        if objection := checkpoint.objection(request):
            yield request, Reply(stop="error", error=objection)
        else:
            answerable.append(request)
    for batch in _batches(answerable, batch_size):
        try:
            yield from _answer(checkpoint, batch)
        except torch.OutOfMemoryError as error:
            raise UserError(f"out of memory with {len(batch)} requests at once. Lower runtime.batch_size.") from error
        except UserError:
            raise
        except Exception as error:  # every architecture fails in its own way
            raise UserError(
                f"the model '{name}' failed to reply ({type(error).__name__}: {one_line(error)}). "
                "Check its settings and the free memory; finished calls are kept."
            ) from error
