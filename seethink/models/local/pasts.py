"""The keys and values of rows that were read apart, joined into one cache that grows without being copied."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

Past = list[tuple[Any, Any]]  # one row's keys and values in each layer, by head, token and dimension

_SPARE_TOKENS = 32


def length_of(past: Past) -> int:
    return int(past[0][0].shape[1]) if past else 0


def cropped(past: Past, start: int, end: int) -> Past:
    return [(keys[:, start:end], values[:, start:end]) for keys, values in past]


def row_of(cache: Any, row: int) -> Past:
    return [(layer.keys[row], layer.values[row]) for layer in cache.layers]


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """transformers' own layer copies all that it holds for every new token."""

    keys: Any
    values: Any
    _room: list[Any] | None = None

    def update(self, keys: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self.keys, self.values = keys, values
            return keys, values
        held, needed = self.keys.shape[2], self.keys.shape[2] + keys.shape[2]
        if self._room is None or self._room[0].shape[2] < needed:
            self._room = [new.new_empty(*new.shape[:2], needed + _SPARE_TOKENS, new.shape[3]) for new in (keys, values)]
            self._room[0][:, :, :held], self._room[1][:, :, :held] = self.keys, self.values
        self._room[0][:, :, held:needed], self._room[1][:, :, held:needed] = keys, values
        self.keys, self.values = (room[:, :, :needed] for room in self._room)
        return self.keys, self.values

    def batch_select_indices(self, indices: Any) -> None:
        if self._room is None:
            super().batch_select_indices(indices)
        else:
            self._room = [room[indices.to(room.device)] for room in self._room]
            self.keys, self.values = (room[:, :, : self.keys.shape[2]] for room in self._room)


def _padded(rows: Sequence[Any], length: int) -> Any:
    if all(row is rows[0] for row in rows):
        return rows[0].expand(len(rows), -1, -1, -1)
    padded = rows[0].new_zeros(len(rows), rows[0].shape[0], length, rows[0].shape[2])
    for into, row in zip(padded, rows, strict=True):
        into[:, length - row.shape[1] :] = row
    return padded


def joined(pasts: Sequence[Past], device: Any) -> tuple[Any, Any]:
    """A cache padded on the left, as for ordinary generation, and its attention mask."""
    lengths = torch.tensor([length_of(past) for past in pasts], device=device)
    longest, cache = int(lengths.max()), Cache(layer_class_to_replicate=_RoomyLayer)
    for index, layers in enumerate(zip(*pasts, strict=True) if longest else ()):
        cache.update(*(_padded(rows, longest) for rows in zip(*layers, strict=True)), index)
    return cache, (torch.arange(longest, device=device) >= longest - lengths[:, None]).long()
