"""Preparing requests in threads, ahead of the model. Decoding, resizing and tokenising all release the GIL."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain

import torch

from seethink.core.messages import Request
from seethink.models.local.jobs import Job

HOST_BYTES = 2**31  # of prepared pictures: as much for the batch that runs as for those that wait
_TEXTS_A_TASK = 512
_PICTURES_A_TASK = 8
_MOST_WORKERS = 8


def _tasks(requests: Sequence[Request]) -> list[list[Request]]:
    """Split the requests into tasks, longest first: rows of like length waste little padding, and memory fails early.

    Questions about the same pictures stay together, so that the model reads the pictures once.
    """
    ordered = sorted(requests, key=lambda request: -len(request.text + request.lead + "".join(request.options)))
    if not ordered[0].pictures:
        return [ordered[start : start + _TEXTS_A_TASK] for start in range(0, len(ordered), _TEXTS_A_TASK)]
    by_pictures = defaultdict(list)
    for request in ordered:
        by_pictures[tuple(request.pictures)].append(request)
    ordered = list(chain.from_iterable(by_pictures.values()))
    size = max(1, _PICTURES_A_TASK // len(ordered[0].pictures))
    # The first task is prepared before the workers start.
    return [ordered[:1], *(ordered[start : start + size] for start in range(1, len(ordered), size))]


@contextmanager
def prefetched(
    requests: Sequence[Request], prepare: Callable[[list[Request]], list[Job]], rows_ahead: int
) -> Iterator[Iterator[Job]]:
    """Give the jobs of requests with equally many pictures, in an order that the threads do not affect."""
    tasks, threads = deque(_tasks(requests)), torch.get_num_threads()
    # A tokenizer spreads its texts over the cores itself.
    workers = min(_MOST_WORKERS, max(1, (os.cpu_count() or 1) // 2)) if requests[0].pictures else 1

    def jobs(pool: ThreadPoolExecutor) -> Iterator[Job]:
        # The first call settles the tokenizer's options, which must not change while another thread uses it.
        ready, largest = prepare(tasks.popleft()), 1
        pending: deque[Future[list[Job]]] = deque()
        while True:
            largest = max(largest, *(job.picture_bytes for job in ready))
            while tasks and (not pending or len(pending) * len(tasks[0]) < min(rows_ahead, HOST_BYTES // largest)):
                pending.append(pool.submit(prepare, tasks.popleft()))
            yield from ready
            if not pending:
                return
            ready = pending.popleft().result()

    # Each worker would otherwise start a team of threads as large as the machine.
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield jobs(pool)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
