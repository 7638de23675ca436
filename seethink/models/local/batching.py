"""How many jobs go through the model together: a fixed number on a CPU, and what fits on a GPU."""

import math
import statistics
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from seethink.models.local.checkpoint import Checkpoint
from seethink.models.local.jobs import Job
from seethink.models.local.memory import ACTIVATIONS_PER_PICTURE_BYTE, Footprint, GpuMemory
from seethink.models.local.prefetching import HOST_BYTES

Written = Mapping[Job, Sequence[int]]  # a batch's jobs, each with its reply's tokens so far

SHORT_REPLY = 32  # the tokens that a batch is planned for until replies prove longer, whatever the token limit
_TOKENS_A_ROW = 1024  # longer prompts make smaller fixed batches

_MOST_ROWS = 1024  # a decode step is bound by arithmetic well before
_FIRST_ROWS_OF_PICTURES = 256  # the GPU idles while these are prepared
_FIRST_ROWS_OF_THINKING = 32  # enough to tell that thoughts are cut off
_MEMORY_SHARE = 0.85  # the rest is lost to fragmentation
_LOGITS_COPIES = 6
_SECONDS_TO_A_REPLY = 45
_FIRST_OPERATIONS = 6e15  # to prefill the first batch in half precision: 15 s on an H100
_LEAST_TOKENS = 2**15  # a smaller batch decodes no sooner, since each step reads all the weights
_MOST_TOKENS_IN_ONE_PASS = 2**17


class FixedSizer:
    """For a device whose free memory is not known. A batch that does not fit is halved, and so are all that follow."""

    def __init__(self, rows: int) -> None:
        self.most_rows = rows

    def start(self, waiting: int) -> None:
        """Note that a batch is about to be filled from this many jobs."""

    def capacity(self, job: Job, in_passes: bool) -> int:
        """Return how many jobs a batch with this job may have. `in_passes` says that the prefix cache prefills it."""
        return min(self.most_rows, self.most_rows * _TOKENS_A_ROW // job.length)

    def succeeded(self, batch: Written, in_passes: bool, seconds_to_reply: float) -> None:
        """Learn from a batch that ended. The seconds are its replies' mean wait, which is what a kill would lose."""

    def failed(self, batch: Written, in_passes: bool) -> None:
        """Learn from a batch that ran out of memory."""
        self.most_rows = len(batch) // 2


@dataclass
class _Learned:
    """What the earlier batches of one kind have shown."""

    rows: int
    tokens: float
    reply_tokens: int = SHORT_REPLY
    share: float = 0.8  # of the free memory that a batch's estimate may fill
    ceiling: float = 8.0  # on the share


class GpuSizer(FixedSizer):
    """Fills the free memory. A first estimate comes from the model's sizes, and each batch's peak corrects it."""

    def __init__(self, checkpoint: Checkpoint, memory: GpuMemory, cap: int | None) -> None:
        super().__init__(cap or _MOST_ROWS)
        self._checkpoint, self._memory, self._footprint = checkpoint, memory, Footprint.of(checkpoint.model)
        self._keeps_all_logits = not (checkpoint.takes("logits_to_keep") or checkpoint.takes_one_picture)
        operations = _FIRST_OPERATIONS / (8 if checkpoint.model.dtype.itemsize == 4 else 1)
        self._first_tokens = max(_LEAST_TOKENS, operations / (2 * checkpoint.model.num_parameters()))
        self._learned: dict[Hashable, _Learned] = {}
        self._free = self._waiting = 1

    def _learned_for(self, job: Job, in_passes: bool) -> _Learned:
        request = job.request
        kind = request.generation.max_new_tokens, len(request.pictures), job.question is None, in_passes
        if kind not in self._learned:
            rows = _FIRST_ROWS_OF_PICTURES if request.pictures else self.most_rows
            may_think = self._checkpoint.prompter.may_think and job.question is None
            self._learned[kind] = _Learned(_FIRST_ROWS_OF_THINKING if may_think else rows, self._first_tokens)
        return self._learned[kind]

    def _bytes(self, job: Job, in_passes: bool) -> int:
        footprint, length = self._footprint, job.length
        new = min(job.room, max(self._learned_for(job, in_passes).reply_tokens, len(job.written)))
        decoding = 0 if job.question else (length + new) * footprint.kv + footprint.logits * _LOGITS_COPIES
        if in_passes:  # weighing holds nothing between passes, but a share that falls must shrink them too
            return decoding or length * footprint.activations * len(job.rows)
        reads_all = job.question is not None or self._keeps_all_logits
        one_pass = length * (footprint.activations + footprint.logits * reads_all)
        return decoding + one_pass * len(job.rows) + job.picture_bytes * ACTIVATIONS_PER_PICTURE_BYTE

    def _estimate(self, batch: Written, in_passes: bool) -> int:
        return len(batch) * max(self._bytes(job, in_passes) for job in batch)

    def _note_replies(self, batch: Written, in_passes: bool) -> _Learned:
        """Plan for replies as long as this batch's. Continued ones are left out, since they are the unusual ones."""
        learned = self._learned_for(next(iter(batch)), in_passes)
        if lengths := [len(tokens) for job, tokens in batch.items() if tokens and not job.written]:
            learned.reply_tokens = max(SHORT_REPLY, round(statistics.fmean(lengths)))
        return learned

    def start(self, waiting: int) -> None:
        self._free, self._waiting = max(1, self._memory.free()), waiting
        self._memory.reset_peak()

    def capacity(self, job: Job, in_passes: bool) -> int:
        learned = self._learned_for(job, in_passes)
        tokens = learned.tokens if in_passes else min(learned.tokens, _MOST_TOKENS_IN_ONE_PASS)
        rows = min(
            self.most_rows,
            learned.rows,
            tokens // (job.length * len(job.rows)),
            learned.share * self._free // self._bytes(job, in_passes),
            HOST_BYTES // max(1, job.picture_bytes),
        )
        # Batches of one size, since a few rows left over would take nearly as long as a full batch.
        return math.ceil(self._waiting / math.ceil(self._waiting / max(1, rows)))

    def succeeded(self, batch: Written, in_passes: bool, seconds_to_reply: float) -> None:
        learned, peak = self._note_replies(batch, in_passes), max(1, self._memory.peak())
        share = _MEMORY_SHARE * self._estimate(batch, in_passes) / peak
        # A small batch's peak is mostly fixed cost, so only a full memory is a reason to shrink.
        if share > learned.share or peak > _MEMORY_SHARE * self._free:
            learned.share = min(share, 2 * learned.share, learned.ceiling)
        learned.ceiling = min(1.05 * learned.ceiling, _Learned.ceiling)  # what took the memory may have gone
        tokens = sum(job.length * len(job.rows) for job in batch) * _SECONDS_TO_A_REPLY / max(seconds_to_reply, 1e-3)
        if tokens > learned.tokens or seconds_to_reply > _SECONDS_TO_A_REPLY:
            learned.tokens = max(tokens, _LEAST_TOKENS)
        learned.rows = self.most_rows

    def failed(self, batch: Written, in_passes: bool) -> None:
        learned = self._note_replies(batch, in_passes)
        share = min(learned.share, self._estimate(batch, in_passes) / self._free)
        learned.rows, learned.share, learned.ceiling = len(batch) // 2, share / 2, 0.75 * share
