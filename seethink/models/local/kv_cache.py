"""KV cache layers that copy little, and handle whole runs of rows at once: on a GPU each copy is a kernel launch."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from transformers.cache_utils import Cache, DynamicLayer

KV = list[tuple[Any, Any]]  # one row's keys and values in each layer, by row, head, token and dimension
Keep = Callable[[int, Any, Any], None]  # is shown a layer's number, and its keys and values for a pass

_SPARE_TOKENS = 32  # or an eighth of the length, if that is more


def runs(values: Iterable[Hashable]) -> Iterator[slice]:
    """Yield the slice of each run of equal neighbours."""
    start = 0
    for _, run in groupby(values):
        yield slice(start, start := start + len(list(run)))


class _PrefillLayer(DynamicLayer):  # type: ignore[misc]
    """For one forward pass: it puts each row's prefix before the new tokens, and keeps nothing itself."""

    def __init__(self, number: int, prefixes: Sequence[tuple[slice, KV]], length: int, keep: Keep | None) -> None:
        super().__init__()
        self._number, self._prefixes, self._length, self._keep = number, prefixes, length, keep

    def get_seq_length(self) -> int:
        return self._length

    def _after_prefixes(self, new: Any, part: int) -> Any:
        rows, heads, tokens, size = new.shape
        whole = new.new_empty(rows, heads, self._length + tokens, size)
        whole[:, :, self._length :] = new
        for run, prefix in self._prefixes:
            whole[run, :, : self._length] = prefix[self._number][part][:, :, : self._length]
        return whole

    def update(self, keys: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        if self._length:
            keys, values = self._after_prefixes(keys, 0), self._after_prefixes(values, 1)
        if self._keep:
            self._keep(self._number, keys, values)
        return keys, values


def prefill_cache(prefixes: Sequence[KV], length: int, layers: int, keep: Keep | None) -> Any:
    """Return a cache in which each row starts with the first `length` tokens of its prefix."""
    shared = [(run, prefixes[run.start]) for run in runs(map(id, prefixes))]
    return Cache(layers=[_PrefillLayer(number, shared, length, keep) for number in range(layers)])


class DecodeLayer(DynamicLayer):  # type: ignore[misc]
    """A layer with a little spare room, since transformers' own copies all that it holds for every new token.

    The room grows with the replies, so a high token limit reserves no memory.
    """

    def __init__(self, new_tokens: int) -> None:
        super().__init__()
        self._new_tokens = new_tokens
        self._length = 0
        self._buffers: list[Any] = []

    def get_seq_length(self) -> int:
        return self._length

    def _show(self, length: int) -> None:
        self._length, self.is_initialized = length, True
        self.keys, self.values = (buffer[..., :length, :] for buffer in self._buffers)

    def _allocate(self, rows: int, length: int, like: Sequence[Any]) -> list[Any]:
        spare = min(self._new_tokens, max(_SPARE_TOKENS, length // 8))
        return [part.new_empty(rows, *part.shape[1:-2], length + spare, part.shape[-1]) for part in like]

    def put(self, shape: tuple[int, int], first: int, lengths: Sequence[tuple[slice, int]], *both: Any) -> None:
        """Take in a pass's right-padded rows, from row `first` of a batch that is padded on the left."""
        rows, longest = shape
        if not self._buffers:
            self._buffers = self._allocate(rows, longest, both)
            self._show(longest)
        for buffer, new in zip(self._buffers, both, strict=True):
            own = buffer[first : first + len(new)]
            # A mask does not hide a NaN that fresh memory may hold.
            own[:, :, : longest - min(length for _, length in lengths)] = 0
            for run, length in lengths:
                own[run, :, longest - length : longest] = new[run, :, :length]

    def update(self, keys: Any, values: Any, *arguments: Any, **options: Any) -> Any:
        start, end = self._length, self._length + keys.shape[-2]
        if not self._buffers or end > self._buffers[0].shape[-2]:
            smaller, self._buffers = self._buffers, self._allocate(len(keys), end, (keys, values))
            for buffer, earlier in zip(self._buffers, smaller, strict=False):
                buffer[..., :start, :] = earlier[..., :start, :]
        for buffer, new in zip(self._buffers, (keys, values), strict=True):
            buffer[..., start:end, :] = new
        self._show(end)
        return (self.keys, self.values) if start else (keys, values)

    def shrink(self, rows: int, gaps: Any, movers: Any) -> None:
        """Keep the first `rows` rows, once the rows `movers` have filled the `gaps` among them."""
        if len(gaps):
            gaps, movers = gaps.to(self.keys.device), movers.to(self.keys.device)
            for held in (self.keys, self.values):
                held.index_copy_(0, gaps, held.index_select(0, movers))
        self._buffers = [buffer[:rows] for buffer in self._buffers]
        self._show(self._length)
