"""The decode loop. It waits for the device once a step, and hands over each reply as soon as it ends."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
from transformers.cache_utils import Cache, DynamicLayer

from seethink.models.local.checkpoint import Checkpoint, GenerateSetup
from seethink.models.local.jobs import Job
from seethink.models.local.kv_cache import DecodeLayer
from seethink.models.local.prefix_cache import Planned, PrefixCache
from seethink.models.local.rows import model_inputs, padding_mask, text_inputs
from seethink.models.local.sampling import SeededSampler, with_defaults

_NOT_A_NUMBER = -1
_FEW_ROWS = 1 / 8  # of a batch
_LEAST_WAIT = 64  # steps, for the last few rows


class _PlainStepper:
    """Lets the model prepare each step itself, which suits any architecture. Finished rows stay to the end."""

    def __init__(self, setup: GenerateSetup, new_tokens: int, last_position: int) -> None:
        self._model, self._ids, self._arguments = setup.model, setup.input_ids, setup.model_arguments
        self._last_position = last_position
        cache = self._arguments.get("cache")
        if isinstance(cache, Cache) and not self._model.is_remote_code():
            for number, layer in enumerate(getattr(cache, "layers", ())):
                if type(layer) is DynamicLayer:
                    cache.layers[number] = DecodeLayer(new_tokens)

    def _forward(self, input_ids: Any, **stage: Any) -> Any:
        model = self._model
        output = model(**model.prepare_inputs_for_generation(input_ids, **stage, **self._arguments), return_dict=True)
        self._arguments = model._update_model_kwargs_for_generation(
            output, self._arguments, is_encoder_decoder=model.config.is_encoder_decoder
        )
        return output.logits[:, -1]

    def prefill(self) -> Any:
        """Return each row's first logits."""
        return self._forward(self._ids, is_first_iteration=True).clone()  # a view would keep every position's logits

    def step(self, input_ids: Any, chosen: Any) -> Any:
        """Return the next logits. `input_ids` has every row's tokens, and `chosen` the last of those still held."""
        if (positions := self._arguments.get("position_ids")) is not None:
            self._arguments["position_ids"] = positions.clamp(max=self._last_position)
        return self._forward(input_ids, next_sequence_length=1 if self._arguments["use_cache"] else None)


class _PrefixStepper:
    """Prefills through the prefix cache, and lets finished rows leave the batch."""

    def __init__(
        self, model: Any, prefix_cache: PrefixCache, plan: list[Planned], new_tokens: int, last_position: int
    ) -> None:
        self._model, self._prefix_cache, self._plan, self._last_position = model, prefix_cache, plan, last_position
        self._cache = Cache(layers=[DecodeLayer(new_tokens) for _ in range(prefix_cache.layers)])
        self._mask = padding_mask([len(planned.row.tokens) for planned in plan], self._model.device, left=True)

    def prefill(self) -> Any:
        return torch.cat([logits for _, logits in self._prefix_cache.prefill(self._plan, self._cache.layers)])

    def step(self, input_ids: Any, chosen: Any) -> Any:
        positions = self._mask.sum(dim=1, keepdim=True).clamp(max=self._last_position)
        self._mask = torch.nn.functional.pad(self._mask, (0, 1), value=1)
        inputs = {"input_ids": chosen[:, None], "attention_mask": self._mask, "position_ids": positions}
        return self._model(**inputs, cache=self._cache, use_cache=True).logits[:, -1]

    def drop(self, is_finished: Sequence[bool]) -> list[int] | None:
        """Let finished rows go, and return where each remaining row stood before, or None if all stay."""
        if sum(is_finished) <= self._prefix_cache.limits.most_finished * len(is_finished):
            return None
        rows = is_finished.count(False)  # the last rows move into the gaps, so that the others are not copied
        gaps = [place for place in range(rows) if is_finished[place]]
        movers = [place for place in range(rows, len(is_finished)) if not is_finished[place]]
        moves = torch.tensor([gaps, movers], dtype=torch.long, device=self._mask.device)
        for layer in self._cache.layers:
            layer.shrink(rows, *moves)
        moved = dict(zip(gaps, movers, strict=True))
        places = [moved.get(place, place) for place in range(rows)]
        self._mask = self._mask[places]
        return places


@dataclass(frozen=True)
class Decoded:
    job: Job
    tokens: list[int]  # the whole reply
    end: Literal["end token", "condition", "length", "overflow"]


def _start(
    checkpoint: Checkpoint, prefix_cache: PrefixCache | None, jobs: list[Job]
) -> tuple[list[Job], GenerateSetup, _PlainStepper | _PrefixStepper]:
    """Return the jobs in the order of the batch's rows, and what steps through the batch."""
    device, rows = checkpoint.model.device, [job.rows[0] for job in jobs]
    room, penalty = max(job.room for job in jobs), jobs[0].request.generation.repetition_penalty
    context = checkpoint.context_length
    # A finished row that is still in the batch must not run past the positions that the model has.
    last = (min(context, checkpoint.batchable_length) if len(jobs) > 1 else context) - 1
    if prefix_cache:
        plan, by_row = prefix_cache.plan(rows), dict(zip(rows, jobs, strict=True))
        rows = [planned.row for planned in plan]
        setup = checkpoint.set_up_generate(text_inputs(rows, device, left=True), room, penalty)
        return [by_row[row] for row in rows], setup, _PrefixStepper(checkpoint.model, prefix_cache, plan, room, last)
    # A decoder continues from the last position, so its padding must come first.
    fill = checkpoint.tokenizer.pad_token_id if checkpoint.is_encoder_decoder else None
    inputs = model_inputs(rows, device, left=not checkpoint.is_encoder_decoder, fill=fill)
    setup = checkpoint.set_up_generate(inputs, room, penalty)
    return jobs, setup, _PlainStepper(setup, room, last)


@torch.inference_mode()  # type: ignore[untyped-decorator]
def decode(
    checkpoint: Checkpoint,
    prefix_cache: PrefixCache | None,
    replies: dict[Job, list[int]],
    conditions: dict[Job, Callable[[Sequence[int]], bool]],
) -> Iterator[Decoded]:
    """Write the jobs' replies into `replies`, and yield each one that ends. Only their seeds may differ.

    Some jobs may be left unfinished, for the caller to continue in a later batch: the last few, which would keep the
    device nearly idle up to the token limit, and one that has grown too long to share a batch.
    """
    jobs, setup, stepper = _start(checkpoint, prefix_cache, list(replies))
    input_ids, device = setup.input_ids, setup.input_ids.device
    requests, end_tokens = [job.request for job in jobs], set(checkpoint.end_tokens)
    first_steps, last_step = [len(job.written) for job in jobs], math.inf
    how = with_defaults(requests[0].generation, checkpoint.model.generation_config)
    sampler = SeededSampler(requests, first_steps, how, device) if how.temperature else None
    unfinished, held = set(range(len(jobs))), list(range(len(jobs)))
    held_on_device = torch.arange(len(jobs), device=device)
    scores = stepper.prefill()
    for step in itertools.count():
        scores = scores.to(device)
        if setup.logits_processor:  # they may keep state by row, so they go on seeing every row
            every_row = scores.new_zeros(len(jobs), scores.shape[1], dtype=torch.float32)
            scores = setup.logits_processor(input_ids, every_row.index_copy_(0, held_on_device, scores.float()))
            scores = scores[held_on_device]
        chosen = sampler(scores, held_on_device, step) if sampler else scores.argmax(dim=-1)
        input_ids = torch.cat([input_ids, input_ids[:, -1].index_copy(0, held_on_device, chosen)[:, None]], dim=1)
        checked = chosen.masked_fill(scores.gather(1, chosen[:, None])[:, 0].isnan(), _NOT_A_NUMBER)
        for row, token in zip(held, checked.tolist(), strict=True):
            if row not in unfinished:
                continue
            job, tokens = jobs[row], replies[jobs[row]]
            tokens.append(token)
            if token == _NOT_A_NUMBER:
                yield Decoded(job, tokens, "overflow")
            elif token in end_tokens:
                yield Decoded(job, tokens, "end token")
            elif job in conditions and conditions[job](tokens):
                yield Decoded(job, tokens, "condition")
            elif step + 1 == job.room:
                yield Decoded(job, tokens, "length")
            elif not (
                (step == last_step or job.length + step == checkpoint.batchable_length)
                and checkpoint.can_continue(job.request, tokens)
            ):
                continue
            unfinished.remove(row)
        if not unfinished:
            return
        if len(unfinished) <= _FEW_ROWS * len(jobs):
            last_step = min(last_step, step + max(_LEAST_WAIT, step // 4))
        if isinstance(stepper, _PrefixStepper) and (places := stepper.drop([row not in unfinished for row in held])):
            held = [held[place] for place in places]
            held_on_device, chosen = held_on_device[places], chosen[places]
        scores = stepper.step(input_ids, chosen)
