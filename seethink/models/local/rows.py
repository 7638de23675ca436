"""A prompt as the model reads it, and a batch of them as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from seethink.core.messages import Request


@dataclass(frozen=True, eq=False)
class Row:
    """One tokenised prompt. Its tensors stay on the host until the model needs them."""

    request: Request
    tokens: list[int]
    wanted: int = 1  # how many of its last positions need logits
    per_token: dict[str, Any] = field(default_factory=dict)  # the processor's other outputs that run along the tokens
    pictures: dict[str, Any] = field(default_factory=dict)  # and those that describe the pictures

    @cached_property
    def picture_bytes(self) -> int:
        return sum(part.nbytes for part in self.pictures.values() if torch.is_tensor(part))

    def extended(self, tokens: list[int]) -> "Row":
        """Return the row with more text at its end, whose other inputs repeat those of the last token."""
        per_token = {
            name: torch.cat([part, part[:, -1:].repeat_interleave(len(tokens), dim=1)], dim=1)
            for name, part in self.per_token.items()
        }
        return replace(self, tokens=self.tokens + tokens, per_token=per_token)


def padded(rows: Sequence[Sequence[int]], device: Any, *, left: bool, fill: int | None = None) -> Any:
    """Return the rows as one tensor.

    By default a row is padded with its own last token, which a repetition penalty counts anyway.
    """
    width = max(map(len, rows))
    table = np.empty((len(rows), width), dtype=np.int64)
    for line, row in zip(table, rows, strict=True):
        start = width - len(row) if left else 0
        line[:] = row[-1] if fill is None else fill
        line[start : start + len(row)] = row
    return torch.from_numpy(table).to(device)


def padding_mask(lengths: Sequence[int], device: Any, *, left: bool) -> Any:
    mask = torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]
    return (mask.flip(1) if left else mask).long()


def _concatenated(parts: Sequence[Any], device: Any, *, left: bool = False) -> Any:
    """Join the parts along their first dimension, and pad the others with zeros, as processors pad a batch's tiles."""
    if not torch.is_tensor(parts[0]):
        return [entry for part in parts for entry in part] if isinstance(parts[0], list) else parts[0]
    sizes = [max(column) for column in zip(*(part.shape[1:] for part in parts), strict=True)]

    def fitted(part: Any) -> Any:
        gaps = [size - own for size, own in zip(sizes, part.shape[1:], strict=True)]
        sides = [(gap, 0) if left and dimension == 0 else (0, gap) for dimension, gap in enumerate(gaps)]
        return torch.nn.functional.pad(part, [gap for pair in sides[::-1] for gap in pair]) if any(gaps) else part

    return torch.cat([fitted(part.to(device)) for part in parts])


def picture_inputs(rows: Sequence[Row], device: Any) -> dict[str, Any]:
    return {name: _concatenated([row.pictures[name] for row in rows], device) for name in rows[0].pictures}


def text_inputs(rows: Sequence[Row], device: Any, *, left: bool, fill: int | None = None) -> dict[str, Any]:
    return {
        "input_ids": padded([row.tokens for row in rows], device, left=left, fill=fill),
        "attention_mask": padding_mask([len(row.tokens) for row in rows], device, left=left),
    }


def model_inputs(rows: Sequence[Row], device: Any, *, left: bool, fill: int | None = None) -> dict[str, Any]:
    """Return the model's inputs for rows that have the same number of pictures."""
    per_token = {
        name: _concatenated([row.per_token[name][:, : len(row.tokens)] for row in rows], "cpu", left=left).to(device)
        for name in rows[0].per_token
    }
    return text_inputs(rows, device, left=left, fill=fill) | per_token | picture_inputs(rows, device)
