"""Reading what rows have in common once, and writing on only for the rows that are not finished.

It is the arithmetic of the plain path, less what that repeats. A model whose state is more than the keys and
values of its tokens takes the plain path.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from seethink.models.local.checkpoint import Checkpoint
from seethink.models.local.pasts import Past, cropped, joined, length_of, row_of
from seethink.models.protocol import PictureFile, Request

# In these a picture is just more tokens. Qwen2-VL gives them other positions, and Llama 3.2 attends across.
_PLAIN_VISION_TYPES = ("idefics3", "smolvlm", "llava", "llava_next", "vipllava")
_TOKENS_A_PASS_ON_CPU = 1200  # more only spill out of the processor's caches


def common_length(rows: Sequence[Sequence[int]]) -> int:
    """How many tokens all rows start with."""
    differing = (index for index, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, rows)))


def can_take_shortcuts(checkpoint: Checkpoint) -> bool:
    model, config = checkpoint.model, checkpoint.model.config
    return (
        not (checkpoint.is_encoder_decoder or checkpoint.settings.trust_remote_code)
        and (config.model_type in _PLAIN_VISION_TYPES or not checkpoint.sees_pictures)
        and all(map(checkpoint.takes, ("position_ids", "cache", "logits_to_keep")))
        and not model.generation_config.cache_implementation
        and {type(layer) for layer in DynamicCache(config=config).layers} == {DynamicLayer}
    )


@dataclass(frozen=True)
class Row:
    request: Request
    tokens: list[int]
    wanted: int = 1  # how many of its last positions need logits


class Shortcuts:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._model = checkpoint, checkpoint.model
        self._picture_token = getattr(self._model.config, "image_token_id", None)
        self._last: tuple[list[PictureFile], list[int], Past] = ([], [], [])

    def _pictures_end(self, tokens: list[int]) -> int:
        return len(tokens) - tokens[::-1].index(self._picture_token) if self._picture_token in tokens else 0

    def fit(self, rows: Sequence[Row], room: int = 0) -> bool:
        return all(
            self._pictures_end(row.tokens) <= len(row.tokens) - row.wanted
            and len(row.tokens) + room <= self._checkpoint.batchable_length
            for row in rows
        )

    def _go_on(self, pasts: Sequence[Past], rows: Sequence[Row], **pictures: Any) -> Iterator[tuple[Any, Past]]:
        """Reads the tokens after each past. Padding follows them, where it changes nothing before it."""
        device = self._model.device
        rests = [row.tokens[length_of(past) :] for past, row in zip(pasts, rows, strict=True)]
        width, (cache, mask) = max(map(len, rests)), joined(pasts, device)
        steps = [[min(step, len(rest) - 1) for step in range(width)] for rest in rests]
        ids = torch.tensor(
            [[rest[step] for step in own] for rest, own in zip(rests, steps, strict=True)], device=device
        )
        wanted = [range(len(rest) - row.wanted, len(rest)) for rest, row in zip(rests, rows, strict=True)]
        kept = sorted(set().union(*wanted))
        logits = self._model(
            input_ids=ids,
            attention_mask=torch.cat([mask, torch.ones_like(ids)], dim=1),
            position_ids=mask.sum(dim=1, keepdim=True) + torch.tensor(steps, device=device),
            cache=cache,
            use_cache=True,
            logits_to_keep=torch.tensor(kept),
            **pictures,
        ).logits
        for index, (past, own) in enumerate(zip(pasts, wanted, strict=True)):
            whole = cropped(row_of(cache, index), mask.shape[1] - length_of(past), mask.shape[1] + own.stop)
            yield logits[index, kept.index(own.start) :][: len(own)], whole

    def _stem(self, request: Request, tokens: list[int]) -> Past:
        """The past of a start that holds all of the request's pictures, from the last one as far as they agree."""
        last_pictures, last_tokens, past = self._last
        known, pictures = common_length([last_tokens, tokens]), {}
        if last_pictures != request.pictures or known < self._pictures_end(tokens):
            known, pictures = 0, self._checkpoint.picture_inputs(request)
        past = cropped(past, 0, known) if known else []
        if known < len(tokens):
            ((_, past),) = self._go_on([past], [Row(request, tokens)], **pictures)
            self._last = request.pictures, tokens, past
        return past

    def _stems(self, rows: Sequence[Row]) -> list[Past]:
        alike = defaultdict(list)
        for index, row in enumerate(rows):
            alike[tuple(row.request.pictures), tuple(row.tokens[: self._pictures_end(row.tokens)])].append(index)
        stems: dict[int, Past] = {}
        for indices in alike.values():
            starts = [rows[index].tokens[: -rows[index].wanted] for index in indices]
            stems |= dict.fromkeys(indices, self._stem(rows[indices[0]].request, starts[0][: common_length(starts)]))
        return [stems[index] for index in range(len(rows))]

    def read(self, rows: Sequence[Row]) -> Iterator[tuple[Any, Past]]:
        """Each row's wanted logits, and its past."""
        stems, at_once = self._stems(rows), len(rows)
        if self._model.device.type == "cpu":
            longest = max(len(row.tokens) - length_of(stem) for row, stem in zip(rows, stems, strict=True))
            at_once = max(1, _TOKENS_A_PASS_ON_CPU // longest)
        for start in range(0, len(rows), at_once):
            yield from self._go_on(stems[start : start + at_once], rows[start : start + at_once])

    def write(self, rows: Sequence[Row], input_ids: Any, logits_processor: Any, stopping_criteria: Any) -> Any:
        """Greedy decoding for `generate`, which has prepared the arguments. They keep seeing every row."""
        device = input_ids.device
        firsts, pasts = zip(*self.read(rows), strict=True)
        logits, (cache, mask) = torch.cat(firsts).to(device, torch.float32), joined(pasts, device)
        del firsts, pasts
        going = torch.arange(len(rows), device=device)
        while True:
            chosen = logits_processor(input_ids, logits.clone()).argmax(dim=-1, keepdim=True)
            input_ids = torch.cat([input_ids, chosen], dim=1)
            unfinished = (~stopping_criteria(input_ids, None)[going]).nonzero()[:, 0]
            if not len(unfinished):
                return input_ids
            if len(unfinished) < len(going):
                going, mask = going[unfinished], mask[unfinished]
                cache.batch_select_indices(unfinished)
            mask = torch.nn.functional.pad(mask, (0, 1), value=1)
            positions = mask.sum(dim=1, keepdim=True) - 1
            output = self._model(
                input_ids=chosen[going],
                attention_mask=mask,
                position_ids=positions,
                cache=cache,
                use_cache=True,
            )
            logits[going] = output.logits[:, -1].to(logits)
