"""Batched generation that gives each request the reply it would get alone."""

import gc
import statistics
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import torch

from seethink.core.errors import UserError, announce, one_line
from seethink.core.messages import Reply, Request
from seethink.core.schema import DEFAULT_BATCH_SIZE, RuntimeConfig
from seethink.core.thinking import answer_bounds, split_thinking
from seethink.models.local.batching import SHORT_REPLY, FixedSizer, GpuSizer
from seethink.models.local.checkpoint import OVERFLOWED, Checkpoint
from seethink.models.local.decoding import Decoded, decode
from seethink.models.local.jobs import Job, prepare
from seethink.models.local.loading import configured_libraries
from seethink.models.local.loglikelihood import weigh
from seethink.models.local.memory import Footprint, GpuMemory, PassLimits
from seethink.models.local.prefetching import prefetched
from seethink.models.local.prefix_cache import PrefixCache, supports_prefix_cache
from seethink.models.local.stopping import StopWhen, has_finished_thinking, matches

Replies = Iterator[tuple[Request, Reply]]

_MOST_PADDING = 0.5  # of the real tokens of a batch
_ROWS_WORTH_PADDING = 64


def _is_out_of_memory(error: Exception) -> bool:
    words = ("out of memory", "can't allocate memory", "ALLOC_FAILED")  # of MPS, of the CPU, and of cuBLAS and cuDNN
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(word in str(error) for word in words)


def _by_kind(requests: Sequence[Request]) -> list[list[Request]]:
    """Group the requests into kinds. Those of one kind can share a batch."""
    kinds = defaultdict(list)
    for request in requests:
        generation = replace(request.generation, seed=None)
        kinds[generation, len(request.pictures), bool(request.options), bool(request.messages)].append(request)
    return list(kinds.values())


class Generator:
    def __init__(self, checkpoint: Checkpoint, runtime: RuntimeConfig) -> None:
        self.checkpoint = checkpoint
        if memory := GpuMemory.of(checkpoint.model):
            limits = PassLimits.on_gpu(Footprint.of(checkpoint.model), memory.free())
            self._sizer: FixedSizer = GpuSizer(checkpoint, memory, runtime.batch_size)
        else:
            limits, self._sizer = PassLimits(), FixedSizer(runtime.batch_size or DEFAULT_BATCH_SIZE)
        uses_prefixes = runtime.shortcuts and supports_prefix_cache(checkpoint)
        self.prefix_cache = PrefixCache(checkpoint, limits) if uses_prefixes else None

    def _goes_alone(self, job: Job) -> bool:
        """Return whether the job is too long to share a batch. One with pictures may not be able to leave it later."""
        return job.length + (job.room if job.request.pictures else 0) > self.checkpoint.batchable_length

    def _in_passes(self, job: Job) -> bool:
        """Return whether the prefix cache prefills the job."""
        cache = self.prefix_cache
        return cache is not None and not self._goes_alone(job) and all(map(cache.fits, job.rows))

    def _fill(self, waiting: deque[Job], coming: Iterator[Job]) -> list[Job]:
        """Return the next batch, or a single job that has an error. What does not fit is left waiting."""
        batch: list[Job] = []
        capacity, company, longest, tokens = self._sizer.most_rows, None, 0, 0
        while len(batch) < max(1, capacity) and (job := waiting.popleft() if waiting else next(coming, None)):
            if job.error:
                waiting.extendleft(reversed(batch))
                return [job]
            in_passes, length = self._in_passes(job), job.length + min(job.room, SHORT_REPLY)
            capacity = min(capacity, self._sizer.capacity(job, in_passes))
            longest, tokens, own = max(longest, length), tokens + length, job if self._goes_alone(job) else in_passes
            is_ragged = len(batch) >= _ROWS_WORTH_PADDING and (len(batch) + 1) * longest > (1 + _MOST_PADDING) * tokens
            if batch and (len(batch) >= capacity or is_ragged or own != company):
                waiting.appendleft(job)
                break
            company = own
            batch.append(job)
        return batch

    def _reply(self, decoded: Decoded) -> Reply:
        job, tokens = decoded.job, decoded.tokens
        if decoded.end == "overflow":
            return OVERFLOWED
        text = self.checkpoint.visible_text(tokens[:-1] if decoded.end == "end token" else tokens)
        return Reply(
            job.opening + text,  # without its opening marker, a thought that is cut off would pass for an answer
            "length" if decoded.end == "length" else "stop",
            prompt_tokens=job.length - len(job.written),
            completion_tokens=len(tokens),
        )

    def _answer(self, written: dict[Job, list[int]], in_passes: bool) -> Iterator[tuple[Job, Reply]]:
        checkpoint, request = self.checkpoint, next(iter(written)).request
        prefix_cache = self.prefix_cache if in_passes else None
        if asked := [job.question for job in written if job.question]:
            yield from zip(written, weigh(checkpoint, prefix_cache, asked), strict=True)
            return
        pattern = request.generation.stop_after
        condition = has_finished_thinking if request.options else matches(pattern) if pattern else None
        conditions = {job: StopWhen(condition, job.opening, checkpoint.visible_text) for job in written if condition}
        for decoded in decode(checkpoint, prefix_cache, written, conditions):
            yield decoded.job, self._reply(decoded)

    def _run_batch(self, batch: list[Job], waiting: deque[Job], paused: list[Job]) -> Iterator[tuple[Job, Reply]]:
        """Yield the replies that the batch finishes. Its other jobs keep what they wrote, and go on in a later batch.

        They go to the front of `waiting` if memory ran out, and otherwise to `paused`.
        """
        in_passes, started = self._in_passes(batch[0]), time.monotonic()
        written, seconds = {job: list(job.written) for job in batch}, dict[Job, float]()

        def unfinished() -> list[Job]:
            new = {job: tokens[len(job.written) :] for job, tokens in written.items() if job not in seconds}
            can_continue = self.checkpoint.can_continue
            return [job.continued(tokens) if can_continue(job.request, tokens) else job for job, tokens in new.items()]

        try:
            for job, reply in self._answer(written, in_passes):
                seconds[job] = time.monotonic() - started
                yield job, reply
            self._sizer.succeeded(written, in_passes, statistics.fmean(seconds.values() or [0]))
            paused += unfinished()
            return
        except Exception as error:
            if not _is_out_of_memory(error):
                raise
            if len(batch) == 1:
                raise UserError(
                    f"'{self.checkpoint.settings.model}' is out of memory with a single request. Choose a smaller "
                    "dtype, a quantisation or a larger device; finished calls are kept."
                ) from error
        if self.prefix_cache:
            self.prefix_cache.forget()
        gc.collect()  # only now, since the error held on to the batch's tensors
        torch.cuda.empty_cache()
        self._sizer.failed(written, in_passes)
        waiting.extendleft(reversed(unfinished()))
        announce(f"out of memory with {len(batch)} requests at once; going on with {len(batch) // 2}")

    def _after_thoughts(self, thinking: Iterator[tuple[Job, Reply]]) -> Replies:
        """Weigh each request's options after its thought. A thought that never ended gets no answer."""
        thoughts, spent = {}, {}
        for job, reply in thinking:
            if reply.failed:
                yield job.request, reply
            elif bounds := answer_bounds(reply.text):
                thoughts[job.request], spent[job.request] = reply.text[len(job.opening) : bounds[0]], reply
            else:
                yield job.request, replace(reply, stop="length")
        for request, reply in self._run(list(thoughts), thoughts) if thoughts else ():
            thought = spent[request]
            tokens = thought.completion_tokens + reply.completion_tokens
            reasoning = split_thinking(thought.text)[0] or None
            yield (
                request,
                replace(reply, reasoning=reasoning, prompt_tokens=thought.prompt_tokens, completion_tokens=tokens),
            )

    def _run(self, requests: Sequence[Request], thoughts: Mapping[Request, str]) -> Replies:
        """Yield the replies to requests of one kind."""
        preparing = partial(prepare, self.checkpoint, thoughts=thoughts)
        left, waiting, paused, batch = len(requests), deque[Job](), list[Job](), list[Job]()
        with prefetched(requests, preparing, self._sizer.most_rows) as coming:
            while left:
                if len(paused) >= min(left, len(batch)):  # they fill a batch, or nothing else is left
                    waiting.extend(sorted(paused, key=lambda job: -job.length))
                    paused.clear()
                self._sizer.start(left - len(paused))
                batch = self._fill(waiting, coming)
                if batch[0].error:
                    replies: Replies = iter([(batch[0].request, Reply(stop="error", error=batch[0].error))])
                elif batch[0].request.options and not batch[0].question:
                    replies = self._after_thoughts(self._run_batch(batch, waiting, paused))
                else:
                    replies = ((job.request, reply) for job, reply in self._run_batch(batch, waiting, paused))
                for request, reply in replies:
                    left -= 1
                    yield request, reply

    def objections(self, requests: Sequence[Request]) -> dict[Request, str]:
        """Return the requests that the model could never answer, each with the reason. The model is not run."""
        found, preparing = dict[Request, str](), partial(prepare, self.checkpoint, thoughts={})
        for alike in _by_kind(requests):
            with configured_libraries(), prefetched(alike, preparing, self._sizer.most_rows) as jobs:
                found |= {job.request: job.error for job in jobs if job.error}
        return found

    def generate(self, requests: Sequence[Request]) -> Replies:
        name = self.checkpoint.settings.model
        try:
            with configured_libraries():
                for alike in _by_kind(requests):
                    yield from self._run(alike, {})
        except UserError:
            raise
        except Exception as error:  # every architecture fails in its own way
            raise UserError(
                f"the model '{name}' failed to reply ({type(error).__name__}: {one_line(error)}). "
                "Check its settings and the free memory; finished calls are kept."
            ) from error
