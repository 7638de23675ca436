"""seethink with no setting, beside plain `generate` at its best batch size, on the same model and requests.

The models are full-size architectures with random weights, in bfloat16, so nothing is downloaded. Without a GPU they
are small, in float32, and timed in CPU seconds; the script then fails if the replies differ. Both sides start from text
and picture files, end with text, and have cuDNN's attention off.
"""

import argparse
import contextlib
import dataclasses
import functools
import gc
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import random_models
import torch

from seethink import Generation, Message, Reply, Request
from seethink.core.schema import RuntimeConfig
from seethink.models.local.checkpoint import Checkpoint
from seethink.models.local.generation import Generator
from seethink.models.local.loading import configure_libraries
from seethink.models.local.prefix_cache import common_length
from seethink.models.local.settings import LocalSettings

Result = TypeVar("Result")

ON_GPU = torch.cuda.is_available()
DEVICE, DTYPE = ("cuda:0", "bfloat16") if ON_GPU else ("cpu", "float32")
# The largest batches that may fit in 80 GB. Smaller ones are slower.
_PLAIN_BATCHES = {"reasoner": [256, 512, 1024], "blip2": [256, 512, 1024], "llava": [64, 96, 128]}


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """Return the work's result and its seconds. On the CPU, whose speed drifts, it is the quickest of three tries."""
    clock, seconds = time.perf_counter if ON_GPU else time.process_time, []
    gc.collect()
    torch.cuda.empty_cache()
    for _ in range(1 if ON_GPU else 3):
        started, result = clock(), work()
        if ON_GPU:
            torch.cuda.synchronize()
        seconds.append(clock() - started)
    return result, min(seconds)


def _matrix_rate() -> float:
    """Return the operations a second that the device reaches in a large matrix product."""
    side, repeats = (8192, 200) if ON_GPU else (1024, 20)
    matrix = torch.randn(side, side, device=DEVICE, dtype=getattr(torch, DTYPE))
    product = matrix @ matrix
    _, seconds = _timed(lambda: [torch.matmul(matrix, matrix, out=product) for _ in range(repeats)])
    return float(2 * side**3 * repeats / seconds)


class Bench:
    def __init__(self, name: str, is_small: bool, is_profiled: bool) -> None:
        self.model, self.processor = loaded = random_models.build(name, is_small, DEVICE, DTYPE)
        self._checkpoint = Checkpoint(LocalSettings.model_validate({"model": name, "dtype": DTYPE}), DEVICE, loaded)
        self._plain_batches, self._is_profiled = _PLAIN_BATCHES[name] if ON_GPU else [8, 16], is_profiled
        self._picture_mark = "<image>\n" if name == "llava" else ""
        self.agrees = True

    def _ask(self, requests: list[Request]) -> list[Reply]:
        replies = dict(Generator(self._checkpoint, RuntimeConfig()).generate(requests))
        assert not any(reply.failed for reply in replies.values()), "a request failed"
        return [replies[request] for request in requests]

    def ours(self, requests: list[Request]) -> tuple[list[Reply], float]:
        """Return the replies, and how many came in a second. Each run starts with nothing learned or cached."""
        self._ask(requests[:4])
        replies, seconds = _timed(lambda: self._ask(requests))
        if self._is_profiled:
            with torch.profiler.profile() as profile:
                self._ask(requests[:256])
            order = "self_device_time_total" if ON_GPU else "self_cpu_time_total"
            print(profile.key_averages().table(sort_by=order, row_limit=15))
        return replies, len(requests) / seconds

    def _generate(self, requests: list[Request], size: int) -> list[str]:
        texts, generation = [], requests[0].generation
        for start in range(0, len(requests), size):
            batch = requests[start : start + size]
            shown = {"images": [request.pictures[0].open() for request in batch]} if batch[0].pictures else {}
            prompts = [self._picture_mark + request.text for request in batch]
            inputs = self.processor(text=prompts, **shown, padding=True, return_tensors="pt").to(DEVICE)
            if shown:
                inputs["pixel_values"] = inputs["pixel_values"].to(self.model.dtype)
            output = self.model.generate(**inputs, max_new_tokens=generation.max_new_tokens, do_sample=False)
            texts += self.processor.batch_decode(output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        return texts

    def against_plain(self, title: str, requests: list[Request], target: float) -> None:
        replies, rate = self.ours(requests)
        self._generate(requests[:4], 4)
        rates = {}
        for size in (size for size in self._plain_batches if size <= len(requests)):
            with contextlib.suppress(torch.OutOfMemoryError):
                # Whole batches (on a GPU, one) of middling length, as a loop over sorted prompts has on average.
                count = size if ON_GPU else len(requests) // size * size
                by_length = sorted(range(len(requests)), key=lambda index: len(requests[index].text.split()))
                tried = by_length[(len(requests) - count) // 2 :][:count]
                texts, seconds = _timed(functools.partial(self._generate, [requests[index] for index in tried], size))
                rates[size] = count / seconds
                self.agrees &= ON_GPU or texts == [replies[index].text for index in tried]
        best = max(rates, key=rates.__getitem__)
        _report(title, rate, f"plain generate, batch {best}", rates[best], target)
        print(
            f"{'':<22}plain, by batch:", *(f"{size}: {rate:.1f}" for size, rate in rates.items()), sep="  ", flush=True
        )


def _report(title: str, rate: float, other: str, other_rate: float, target: float) -> None:
    aim = f" (target {target})" if ON_GPU else ""
    print(f"{title:<22}{rate:7.1f} a second, {rate / other_rate:.2f} x{aim} {other}: {other_rate:.1f}", flush=True)


def _reasoning(bench: Bench, count: int, long_reply: int) -> None:
    prompts = random_models.prompts(count)

    def asking(tokens: int, temperature: float = 0, **sampling: Any) -> list[Request]:
        generation = Generation(max_new_tokens=tokens, temperature=temperature, **sampling)
        return [Request((Message("user", (prompt,)),), generation) for prompt in prompts]

    bench.against_plain("6 tokens", asking(6), 1.5)
    bench.against_plain(f"{long_reply} tokens", asking(long_reply), 1.5)
    _, greedy = bench.ours(asking(long_reply // 4)[: count // 2])
    for title, cut in (("sampling", {}), ("sampling, top_p 0.9", {"top_p": 0.9})):
        _, rate = bench.ours(asking(long_reply // 4, temperature=0.2, seed=0, **cut)[: count // 2])
        _report(title, rate, "our greedy rate", greedy, 0.9)
    _, rate = bench.ours([dataclasses.replace(request, options=(" w4", " w5")) for request in asking(1)])
    rows = bench.processor(prompts)["input_ids"]
    tokens = sum(map(len, rows)) / count - common_length(rows)
    weights = sum(part.numel() for part in bench.model.model.layers.parameters())
    useful, peak = 2 * weights * tokens * rate, _matrix_rate()
    print(f"{'choice':<22}{rate:7.1f} a second, {useful / peak:.0%} of the matrix rate of {peak / 1e12:.3g} TFLOP/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=random_models.ARCHITECTURES, help="time one model")
    parser.add_argument(
        "--items", type=int, default=2048 if ON_GPU else 32, help="on a GPU, a quarter as many for LLaVA"
    )
    parser.add_argument("--small", action="store_true", default=not ON_GPU, help="models of a few million weights")
    parser.add_argument("--profile", action="store_true", help="also list the operations that take the most time")
    arguments = parser.parse_args()
    configure_libraries()
    print(f"{DTYPE} on {torch.cuda.get_device_name() if ON_GPU else 'the CPU'}, torch {torch.__version__}")
    agrees = True
    for name in [arguments.only] if arguments.only else random_models.ARCHITECTURES:
        gc.collect()
        bench = Bench(name, arguments.small, arguments.profile)
        if name == "reasoner":
            _reasoning(bench, arguments.items, 200 if ON_GPU else 48)
        else:
            count, target = (
                (arguments.items // (4 if ON_GPU else 1), 1.1) if name == "llava" else (arguments.items, 1.2)
            )
            instruction, generation = random_models.words(14, 0), Generation(max_new_tokens=24, temperature=0)
            with tempfile.TemporaryDirectory() as folder:
                shown = random_models.pictures(count, Path(folder))
                requests = [Request((Message("user", (picture, instruction)),), generation) for picture in shown]
                bench.against_plain(f"{name} captions", requests, target)
        agrees &= bench.agrees
        del bench
    sys.exit(None if agrees else "error: seethink's replies differ from those of plain generate")


if __name__ == "__main__":
    main()
