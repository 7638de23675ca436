"""The keys and values of rows that were read apart, as one cache. Fresh memory is slow, so little is copied."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

Past = list[tuple[Any, Any]]  # one row's keys and values in each layer, by head, token and dimension
Keep = Callable[[int, Any, Any], None]  # is shown a layer's number, and its keys and values for a batch

_SPARE_TOKENS = 32


def length_of(past: Past) -> int:
    return int(past[0][0].shape[1]) if past else 0


def left_padding_mask(lengths: Sequence[int], device: Any) -> Any:
    longest = max(lengths)
    return (torch.arange(longest, device=device) >= longest - torch.tensor(lengths, device=device)[:, None]).long()


class _PassingLayer(DynamicLayer):  # type: ignore[misc]
    """For one pass: it puts each row's past before the new tokens, and keeps nothing itself."""

    def __init__(self, number: int, pasts: Sequence[Past], keep: Keep) -> None:
        super().__init__()
        self._number, self._pasts, self._keep = number, pasts, keep
        self._length = max(map(length_of, pasts))

    def get_seq_length(self) -> int:
        return self._length

    def update(self, keys: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        both = [torch.nn.functional.pad(new, (0, 0, self._length, 0)) for new in (keys, values)]
        for row, past in enumerate(self._pasts):
            for whole, earlier in zip(both, past[self._number] if past else (), strict=False):
                whole[row, :, self._length - earlier.shape[1] : self._length] = earlier
        self._keep(self._number, *both)
        return both


def passing_cache(pasts: Sequence[Past], layers: int, keep: Keep) -> Any:
    return Cache(layers=[_PassingLayer(number, pasts, keep) for number in range(layers)])


class GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """For writing. Rows are padded on the left. transformers' own layer copies all it holds for every new token."""

    def __init__(self, rows: int, length: int) -> None:
        super().__init__()
        self._rows, self._length = rows, length
        self._room: list[Any] = []

    def get_seq_length(self) -> int:
        return self._length

    def put(self, row: int, keys: Any, values: Any) -> None:
        size = self._length + _SPARE_TOKENS
        self._room = self._room or [
            each.new_empty(self._rows, len(each), size, each.shape[2]) for each in (keys, values)
        ]
        for room, each in zip(self._room, (keys, values), strict=True):
            start = self._length - each.shape[1]
            room[row, :, :start], room[row, :, start : self._length] = 0, each

    def update(self, keys: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        if self._length == self._room[0].shape[2]:
            self._room = [torch.nn.functional.pad(room, (0, 0, 0, _SPARE_TOKENS)) for room in self._room]
        for room, new in zip(self._room, (keys, values), strict=True):
            room[:, :, self._length] = new[:, :, 0]
        self._length += 1
        return [room[:, :, : self._length] for room in self._room]

    def batch_select_indices(self, indices: Any) -> None:
        """In place, for indices that rise."""
        for room in self._room:
            for place, row in enumerate(indices.tolist()):
                if place != row:
                    room[place, :, : self._length] = room[row, :, : self._length]
        self._room = [room[: len(indices)] for room in self._room]
