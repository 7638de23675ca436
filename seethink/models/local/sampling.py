"""Sampling on the device that depends on the seed and the request alone, never on the rest of the batch.

A generator's stream would be shared by the rows, so the noise is a hash of request, step and candidate instead.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from seethink.core.messages import Generation, Request
from seethink.store.replies import request_key

_BLOCK = 256
_NUCLEUS_CANDIDATES = 256  # nearly every nucleus is among them, and sorting a whole vocabulary costs as much as a step
_DRAWS_A_STEP = 2**20
# SplitMix64's constants, as signed numbers.
_INCREMENT, _FIRST, _SECOND = (value - 2**64 for value in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


def _seed(request: Request) -> int:
    """Return a number that differs between items and between seeds, and stays the same under another token limit."""
    unlimited = replace(request, generation=replace(request.generation, max_new_tokens=None))
    return int(request_key(unlimited)[:15], 16)


def _gumbel_noise(seeds: Any, counters: Any) -> Any:
    """Return noise by seed and counter. Integer arithmetic gives the same bits on any device."""
    bits = seeds[:, None] + counters * _INCREMENT
    for shift, factor in ((30, _FIRST), (27, _SECOND)):
        bits = (bits ^ ((bits >> shift) & (2 ** (64 - shift) - 1))) * factor
    uniform = (((bits >> 41) & (2**23 - 1)).float() + 0.5) / 2**23
    return -(-uniform.log()).log()


def _nucleus_floor(best: Any, log_total: Any, top_p: float) -> tuple[Any, Any]:
    """Return the lowest of these descending scores that is within `top_p`, and whether all of them are."""
    probabilities = (best - log_total).exp()
    is_inside = probabilities.cumsum(dim=-1) - probabilities < top_p
    return best.masked_fill(~is_inside, torch.inf).amin(dim=-1, keepdim=True), is_inside[:, -1]


def with_defaults(generation: Generation, defaults: Any) -> Generation:
    """Return the settings with each one that is unset taken from the checkpoint's generation config."""
    # Qwen2-VL makes itself greedy with a top_k of 1 and a tiny top_p. A temperature that the user sets wins.
    top_k, top_p = (None, None) if generation.temperature and defaults.top_k == 1 else (defaults.top_k, defaults.top_p)
    own_temperature = float(defaults.temperature or 1) if defaults.do_sample else 0
    return replace(
        generation,
        temperature=own_temperature if generation.temperature is None else generation.temperature,
        top_k=generation.top_k or top_k,
        top_p=generation.top_p or top_p,
        repetition_penalty=generation.repetition_penalty or defaults.repetition_penalty,
    )


class SeededSampler:
    def __init__(self, requests: Sequence[Request], first_steps: Sequence[int], how: Generation, device: Any) -> None:
        """Prepare the draws. `first_steps` says how many tokens of each reply an earlier batch drew."""
        self._temperature, self._top_k, self._top_p = how.temperature, how.top_k, how.top_p or 1
        self._seeds = torch.tensor(list(map(_seed, requests)), device=device)
        self._seeds += torch.tensor(first_steps, device=device) * _DRAWS_A_STEP * _INCREMENT

    def _floor(self, scores: Any) -> Any:
        """Return the lowest score that top-k and top-p leave in each row."""
        best = scores.topk(min(self._top_k or _NUCLEUS_CANDIDATES, scores.shape[1])).values
        if self._top_p == 1:
            return best[:, -1:]
        log_total = (best if self._top_k else scores).logsumexp(dim=-1, keepdim=True)
        floor, is_wider = _nucleus_floor(best, log_total, self._top_p)
        if not self._top_k and len(wider := is_wider.nonzero()[:, 0]):
            for rows in wider.split(128):  # a sort takes several times the memory of its input
                ranked = scores[rows].sort(descending=True).values
                floor[rows] = _nucleus_floor(ranked, log_total[rows], self._top_p)[0]
        return floor

    def __call__(self, scores: Any, rows: Any, step: int) -> Any:
        """Return a token for each of the batch's `rows`.

        It draws a block of the vocabulary and then a token within it, so a row needs hundreds of random numbers and
        not one for every token. The Gumbel-max trick makes each draw, since rounding hardly ever changes its winner.
        """
        scores = scores.float() / self._temperature
        if self._top_k or self._top_p < 1:
            scores.masked_fill_(scores < self._floor(scores), -torch.inf)
        blocks = torch.nn.functional.pad(scores, (0, -scores.shape[1] % _BLOCK), value=-torch.inf)
        blocks = blocks.view(len(scores), -1, _BLOCK)
        counters = torch.arange(_BLOCK + blocks.shape[1], device=scores.device) + step * _DRAWS_A_STEP
        noise = _gumbel_noise(self._seeds[rows], counters)
        block = (blocks.logsumexp(dim=-1) + noise[:, _BLOCK:]).argmax(dim=-1)
        within = blocks.take_along_dim(block[:, None, None], dim=1)[:, 0]
        return block * _BLOCK + (within + noise[:, :_BLOCK]).argmax(dim=-1)
