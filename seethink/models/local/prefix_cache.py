"""Prefilling in passes of a bounded size, with a prefix that rows share read only once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from seethink.core.messages import PictureFile
from seethink.models.local.checkpoint import Checkpoint
from seethink.models.local.kv_cache import KV, DecodeLayer, Keep, prefill_cache, runs
from seethink.models.local.memory import PassLimits
from seethink.models.local.rows import Row, padded, picture_inputs

# In these a picture is just more tokens. Qwen-VL gives them other positions, and Llama 3.2 attends across.
_PLAIN_VISION_TYPES = ("idefics3", "smolvlm", "llava", "llava_next", "vipllava")
_PLAIN_FOR_TEXT_TYPES = ("gemma3",)  # a picture's tokens see each other both ways
_ATTENDED_PER_NEW_TOKEN = 16  # each row of a pass holds one layer's copy of its prefix
_LOGITS_A_PASS = 2**29


def common_length(rows: Sequence[Sequence[int]]) -> int:
    """Return the length of the prefix that all rows share."""
    first, last = min(rows, key=list), max(rows, key=list)  # these two part earliest
    return next((index for index, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))


def supports_prefix_cache(checkpoint: Checkpoint) -> bool:
    """Return whether the model's only state is keys and values. A sliding window is fine: the mask applies it too."""
    model, config = checkpoint.model, checkpoint.model.config
    return (
        not (checkpoint.is_encoder_decoder or checkpoint.settings.trust_remote_code)
        and (config.model_type in (*_PLAIN_VISION_TYPES, *_PLAIN_FOR_TEXT_TYPES) or not checkpoint.sees_pictures)
        and all(map(checkpoint.takes, ("position_ids", "cache", "logits_to_keep")))
        and model.generation_config.cache_implementation in (None, "hybrid")
        and not getattr(config.get_text_config(), "attention_chunk_size", None)
        and bool(layers := {type(layer) for layer in DynamicCache(config=config).layers})
        and layers <= {DynamicLayer, DynamicSlidingWindowLayer}
    )


@dataclass(frozen=True)
class Planned:
    row: Row
    group: int  # the rows of a group share their prefix
    prefix: int  # its length, or 0 for a row that is read whole


class PrefixCache:
    def __init__(self, checkpoint: Checkpoint, limits: PassLimits) -> None:
        self._model, self.limits = checkpoint.model, limits
        self._picture_token: Any = getattr(self._model.config, "image_token_id", None)
        self._vocabulary = self._model.config.get_text_config().vocab_size
        self.layers = len(DynamicCache(config=self._model.config).layers)
        self.forget()

    def forget(self) -> None:
        self._last: tuple[list[PictureFile], list[int], KV] = ([], [], [])

    def _pictures_end(self, row: Row) -> int:
        tokens = row.tokens
        return len(tokens) - tokens[::-1].index(self._picture_token) if row.pictures else 0

    def fits(self, row: Row) -> bool:
        """Return whether the row can be prefilled in passes."""
        if row.pictures and self._model.config.model_type not in _PLAIN_VISION_TYPES:
            return False
        return self._pictures_end(row) <= len(row.tokens) - row.wanted

    def _reusable(self, row: Row, length: int) -> int:
        """Return how many of a row's first tokens the last prefix serves. It must cover the row's images."""
        pictures, tokens, _ = self._last
        known = common_length([tokens, row.tokens[:length]])
        return known if pictures == row.request.pictures and known >= self._pictures_end(row) else 0

    def _paying_prefix(self, rows: Sequence[Row], may_recur: bool) -> int:
        """Return the length of the prefix that is worth reading once for these rows, or 0.

        A picture that only one row shows is best read together with other rows, unless the next batch may show it too.
        """
        length = common_length([row.tokens[: -row.wanted] for row in rows])
        if len(rows) == 1 and not (may_recur or self._reusable(rows[0], length)):
            return 0
        return length if length * len(rows) >= self.limits.least_prefix * sum(len(row.tokens) for row in rows) else 0

    def plan(self, rows: Sequence[Row]) -> list[Planned]:
        """Return the rows in the order of their passes: by the length of the prefix, by prefix, and longest first."""
        groups = defaultdict(list)
        for row in rows:
            groups[tuple(row.request.pictures), tuple(row.tokens[: self._pictures_end(row)])].append(row)
        by_length: dict[int, list[Planned]] = defaultdict(list)
        pictures_recur = len(groups) < len(rows) or len(rows) == 1
        for number, group in enumerate(groups.values(), 1):
            length = self._paying_prefix(group, pictures_recur and number == len(groups))
            by_length[length] += [Planned(row, number if length else 0, length) for row in group]
        return [
            planned
            for alike in by_length.values()
            for planned in sorted(alike, key=lambda planned: (planned.group, -len(planned.row.tokens)))
        ]

    def _passes(self, plan: Sequence[Planned]) -> Iterator[slice]:
        """Cut the plan into passes. The prefixes in one have the same length, so that no padding comes first."""
        limits, start = self.limits, 0
        while start < len(plan):
            prefix, end = plan[start].prefix, start
            longest, earliest, picture_bytes, groups = 0, len(plan[start].row.tokens), 0, set()
            for planned in plan[start:]:
                row, count = planned.row, end - start + 1
                longest, earliest = max(longest, len(row.tokens)), min(earliest, len(row.tokens) - row.wanted)
                picture_bytes += 0 if prefix else row.picture_bytes
                groups.add(planned.group)
                if count > 1 and (
                    planned.prefix != prefix
                    or count * (longest - prefix) > limits.tokens
                    or count * longest > limits.tokens * _ATTENDED_PER_NEW_TOKEN
                    or (len(groups) - 1) * prefix > limits.tokens
                    or count * (longest - earliest) * self._vocabulary > _LOGITS_A_PASS
                    or picture_bytes > limits.picture_bytes
                ):
                    break
                end += 1
            yield slice(start, end)
            start = end

    def _forward(self, rows: Sequence[Row], prefixes: Sequence[KV], known: int, keep: Keep | None) -> Any:
        """Return the wanted logits of the rows, one after another.

        Padding stands on the right, where it changes nothing before it, so the pass needs no mask of its own.
        """
        device = self._model.device
        ids = padded([row.tokens[known:] for row in rows], device, left=False)
        wanted = [range(len(row.tokens) - known - row.wanted, len(row.tokens) - known) for row in rows]
        columns = {position: column for column, position in enumerate(sorted(set().union(*wanted)))}
        logits = self._model(
            input_ids=ids,
            position_ids=torch.arange(known, known + ids.shape[1], device=device).repeat(len(rows), 1),
            cache=prefill_cache(prefixes, known, self.layers, keep),
            use_cache=True,
            logits_to_keep=list(columns),  # a tensor would be on the wrong GPU of a model that spans several
            **({} if known else picture_inputs(rows, device)),
        ).logits
        places = [index * len(columns) + columns[position] for index, own in enumerate(wanted) for position in own]
        return logits.flatten(0, 1)[places]

    def _prefix_kv(self, planned: Planned) -> KV:
        """Return the keys and values of a row's prefix, perhaps with more after it. The last prefix is reused."""
        row, length = planned.row, planned.prefix
        known = self._reusable(row, length)
        if known < length:
            start, whole = replace(row, tokens=row.tokens[:length], wanted=1), []
            self._forward([start], [self._last[2]], known, lambda _, keys, values: whole.append((keys, values)))
            self._last = row.request.pictures, start.tokens, whole
        return self._last[2]

    def prefill(self, plan: Sequence[Planned], into: Sequence[DecodeLayer] = ()) -> Iterator[tuple[list[Row], Any]]:
        """Yield each pass's rows with their wanted logits, and write their keys and values `into` a cache."""
        shape = len(plan), max(len(planned.row.tokens) for planned in plan)
        for span in self._passes(plan):
            part, prefixes = plan[span], []
            for run in runs(planned.group for planned in part):
                prefixes += [self._prefix_kv(part[run.start]) if part[0].prefix else []] * (run.stop - run.start)
            rows = [planned.row for planned in part]
            lengths = [(run, len(rows[run.start].tokens)) for run in runs(len(row.tokens) for row in rows)]

            def keep(layer: int, keys: Any, values: Any, first: int = span.start, lengths: Any = lengths) -> None:
                into[layer].put(shape, first, lengths, keys, values)

            yield rows, self._forward(rows, prefixes, part[0].prefix, keep if into else None)
