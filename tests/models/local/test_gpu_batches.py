"""Batches sized by memory. The GPU's memory is faked, so these run on any device."""

import math
import re

import pytest
from local_models import TEXTS, alone, built, load, request, scoring, texts, together

from seethink.core.schema import RuntimeConfig
from seethink.models.local import TransformersBackend

pytestmark = pytest.mark.slow

START = "An instruction that all rows share. "


class FakeGpu:
    """Each decode step takes `row_bytes` for every row, and fails beyond `size`."""

    def __init__(self, size, row_bytes):
        self.size, self.row_bytes, self.taken_by_others, self.highest = size, row_bytes, 0, 0
        self.batches, self.passes = [], []

    def free(self):
        return self.size

    def reset_peak(self):
        self.highest = 0

    def peak(self):
        return self.highest

    def run(self, module, arguments, options):
        import torch

        rows, width = options["input_ids"].shape
        self.passes.append((rows, width, options.get("pixel_values") is not None))
        if options.get("attention_mask") is not None and width == 1:
            if not self.highest:
                self.batches.append(rows)
            self.highest = max(self.highest, rows * self.row_bytes)
            if self.highest > self.size - self.taken_by_others:
                raise torch.OutOfMemoryError


@pytest.fixture
def on_gpu(tiny, module_workspace, monkeypatch):
    def build(name="llama", size=2**34, row_bytes=1, template=None, **runtime):
        gpu = FakeGpu(size, row_bytes)
        with monkeypatch.context() as patch:
            patch.setattr("seethink.models.local.memory.GpuMemory.of", lambda model: gpu)
            settings = {"model": str(tiny(name)), "template": template}
            backend = TransformersBackend(RuntimeConfig(**runtime), **settings)
        backend._generator.checkpoint.model.register_forward_pre_hook(gpu.run, with_kwargs=True)
        return backend, gpu

    return build


@pytest.fixture(scope="module")
def plain(tiny, module_workspace):
    return built(tiny("llama"), {"shortcuts": False, "batch_size": 16})


def numbered(count, **generation):
    return [request(f"{START}{number:04}", **{"max_new_tokens": 2} | generation) for number in range(count)]


def test_with_no_setting_a_batch_is_as_large_as_fits_and_a_number_is_a_cap(on_gpu, plain):
    requests = numbered(120)
    (free, free_gpu), (capped, capped_gpu) = on_gpu(), on_gpu(batch_size=50)

    assert together(free, requests) == together(capped, requests) == together(plain, requests)
    assert (free_gpu.batches, capped_gpu.batches) == ([120], [40, 40, 40])


def test_batches_grow_to_the_memory_that_they_really_take(on_gpu):
    backend, gpu = on_gpu(size=500_000, row_bytes=5_000)  # the estimate is 40,000 bytes a row

    together(backend, numbered(400))

    assert gpu.batches[0] <= 12 and 70 <= max(gpu.batches) <= 85 and sum(gpu.batches) == 400


def test_a_batch_that_runs_out_of_memory_is_halved_and_later_ones_grow_again(on_gpu, plain, capsys):
    backend, gpu = on_gpu(size=1_500_000, row_bytes=30_000)
    requests, gpu.taken_by_others = numbered(60), 1_100_000

    assert together(backend, requests) == together(plain, requests)
    assert 1 <= len(re.findall("out of memory", capsys.readouterr().err)) <= 3
    gpu.taken_by_others, gpu.batches = 0, []
    together(backend, numbered(400))
    assert max(gpu.batches) >= 25


def test_replies_finished_before_memory_ran_out_are_not_made_again(on_gpu, plain):
    import torch

    backend, _ = on_gpu()
    first = texts(together(plain, [request(TEXTS[0])]))[0]
    requests, steps = [request(text, stop_after="^" + re.escape(first[:2])) for text in TEXTS], iter(range(99))

    def exhaust(module, arguments, options):
        if options.get("attention_mask") is not None and next(steps) == 5:
            raise torch.OutOfMemoryError

    backend._generator.checkpoint.model.register_forward_pre_hook(exhaust, with_kwargs=True)
    pairs = list(backend.generate(requests))

    assert len(pairs) == len(requests) and [dict(pairs)[asked] for asked in requests] == together(plain, requests)


def test_slow_batches_shrink_so_that_a_kill_loses_under_a_minute(on_gpu, monkeypatch):
    backend, gpu = on_gpu()
    monkeypatch.setattr("seethink.models.local.batching._LEAST_TOKENS", 1)
    monkeypatch.setattr("seethink.models.local.generation.time.monotonic", lambda: 3.0 * sum(gpu.batches))

    together(backend, numbered(40))
    together(backend, numbered(45))

    assert gpu.batches == [40, 15, 15, 15]


@pytest.mark.parametrize("shortcuts", [True, False])
def test_a_reply_is_handed_over_while_the_rest_of_its_batch_goes_on(shortcuts, on_gpu, plain):
    backend, gpu = on_gpu(shortcuts=shortcuts)
    pattern = "^" + re.escape(texts(together(plain, [request(TEXTS[0])]))[0][:2])
    replies = iter(backend.generate([request(text, stop_after=pattern) for text in TEXTS]))

    next(replies)
    passes_before = len(gpu.passes)

    assert len(list(replies)) == len(TEXTS) - 1 and len(gpu.passes) > passes_before + 5


def test_rows_that_end_at_different_steps_and_outgrow_their_cache_keep_their_replies(on_gpu, plain, monkeypatch):
    monkeypatch.setattr("seethink.models.local.kv_cache._SPARE_TOKENS", 4)
    generation = {"temperature": 1.5, "seed": 0, "top_p": 0.95, "stop_after": "[a-h]", "max_new_tokens": 30}
    requests = [request(START + "x" * (number % 7) + str(number), **generation) for number in range(40)]

    replies = together(on_gpu()[0], requests)

    assert replies == together(plain, requests) and len({reply.completion_tokens for reply in replies}) > 8


def test_pictures_that_no_rows_share_are_read_in_one_pass_and_shared_ones_once(on_gpu, pictures):
    backend, gpu = on_gpu(name="llava_next")
    requests = [request(picture, text) for picture in pictures[:2] for text in TEXTS]
    requests += [request(picture, "Hm") for picture in pictures[2:]]

    replies = together(backend, requests)

    assert sorted(rows for rows, _, has_pictures in gpu.passes if has_pictures) == [1, 1, 1, 5]
    assert replies == alone(on_gpu(shortcuts=False, name="llava_next")[0], requests)


def test_a_prefix_too_short_to_pay_is_not_read_apart(on_gpu):
    backend, gpu = on_gpu()

    together(backend, [scoring(letter * 300, options="AB") for letter in "abc"])

    assert [rows for rows, _, _ in gpu.passes] == [3]


def test_a_model_that_may_think_starts_with_a_small_batch(on_gpu):
    backend, gpu = on_gpu(template="{prompt}<think>")

    together(backend, numbered(120))

    assert gpu.batches == [30, 90]


@pytest.mark.parametrize("generation", [{}, {"temperature": 0.7, "seed": 1, "top_k": 20, "top_p": 0.9}])
def test_neither_the_operations_nor_the_waits_for_the_device_grow_with_the_rows(generation, on_gpu, monkeypatch):
    """On a GPU each operation is a kernel launch, and each read of a value a wait."""
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    def counts(rows, steps):
        backend, calls, to_list = on_gpu()[0], [], torch.Tensor.tolist

        class Counting(TorchDispatchMode):
            def __torch_dispatch__(self, operation, types, arguments=(), options=None):
                calls.append(str(operation))
                return operation(*arguments, **options or {})

        backend._generator.checkpoint.end_tokens = []
        with monkeypatch.context() as patch, Counting():
            patch.setattr(torch.Tensor, "tolist", lambda tensor: calls.append("tolist") or to_list(tensor))
            together(backend, numbered(rows, max_new_tokens=steps, **generation))
        return len(calls), sum(bool(re.search("tolist|item|nonzero|local_scalar", call)) for call in calls)

    few, many, longer = counts(3, 2), counts(9, 2), counts(3, 6)

    assert few == many
    assert longer[1] - few[1] <= 4 * 2  # the new tokens, and transformers' look at the mask


@pytest.mark.parametrize("name", ["llama", "llava", "qwen2_vl", "t5", "blip2_opt"])
def test_no_tensor_relies_on_the_default_device(name, on_gpu, pictures):
    """The default is not where the model is, as on a GPU. A tensor that is left there holds no values, and fails."""
    import torch

    shown = [] if name in ("llama", "t5") else [pictures[0]]
    backend, _ = on_gpu(name=name)
    backend._generator.checkpoint.model._forward_pre_hooks.clear()
    generation = {"temperature": 1, "seed": 0, "top_p": 0.9, "repetition_penalty": 1.2, "stop_after": "[a-m]"}
    requests = [request(*shown, text, **generation) for text in TEXTS] + [scoring(*shown, "Hi", options=["ab", "c"])]
    expected = together(backend, requests)
    checkpoint, encode = backend._generator.checkpoint, backend._generator.checkpoint.encode

    def on_host(*arguments):
        with torch.device("cpu"):
            return encode(*arguments)

    checkpoint.encode = on_host
    with torch.device("meta"):
        replies = together(backend, requests)

    assert replies[:-1] == expected[:-1] and replies[-1].logprobs == pytest.approx(expected[-1].logprobs, abs=1e-3)


def test_free_memory_is_that_of_the_fullest_gpu_with_what_torch_has_in_reserve(monkeypatch):
    from seethink.models.local.memory import GpuMemory

    for name, values in {
        "mem_get_info": [(50, 80), (10, 80)],
        "memory_reserved": [30, 70],
        "memory_allocated": [25, 50],
        "max_memory_allocated": [45, 60],
        "reset_peak_memory_stats": [None, None],
    }.items():
        monkeypatch.setattr(f"torch.cuda.{name}", values.__getitem__)
    memory = GpuMemory([0, 1])
    memory.reset_peak()

    assert (memory.free(), memory.peak()) == (2 * 30, 2 * 20)


@pytest.mark.parametrize(
    ("cut", "kept"),
    [({}, 600), ({"top_k": 5}, 5), ({"top_p": 0.3}, None), ({"top_p": 0.99}, None), ({"top_k": 9, "top_p": 0.5}, None)],
)
def test_draws_follow_the_distribution_that_transformers_samples_from(cut, kept):
    import torch
    import transformers as hf

    from seethink.models.local.sampling import SeededSampler

    scores, rows, steps = torch.randn(1, 600, generator=torch.Generator().manual_seed(0)), 500, 16
    warpers = [
        hf.TemperatureLogitsWarper(0.8),
        hf.TopKLogitsWarper(cut.get("top_k", 600)),
        hf.TopPLogitsWarper(cut.get("top_p", 1)),
    ]
    expected = hf.LogitsProcessorList(warpers)(None, scores).softmax(-1)[0] * rows * steps
    requests = [request("Hi", temperature=0.8, seed=seed, **cut) for seed in range(rows)]
    sampler = SeededSampler(requests, [0] * rows, requests[0].generation, "cpu")

    draws = torch.cat([sampler(scores.repeat(rows, 1), torch.arange(rows), step) for step in range(steps)])

    counts, is_possible = draws.bincount(minlength=600), expected > 0
    cells = int(is_possible.sum())
    assert not counts[~is_possible].any() and cells == (kept or cells)
    assert ((counts - expected)[is_possible] ** 2 / expected[is_possible]).sum() < cells + 4 * math.sqrt(2 * cells)


def test_scores_that_overflow_give_an_error_and_no_text(on_gpu):
    backend, _ = on_gpu()
    backend._generator.checkpoint.model.lm_head.weight.data[40] = float("nan")

    replies = together(backend, [request("Hi"), request("Hi", temperature=1, top_p=0.9), scoring("Hi", options="AB")])

    assert all(reply.stop == "error" and "overflowed" in reply.error for reply in replies)


def test_pictures_are_prepared_in_other_threads_ahead_of_the_model(on_gpu, pictures, monkeypatch):
    import threading

    from seethink import PictureFile

    backend, _ = on_gpu(batch_size=4, name="llava")
    openers, all_open, open_picture = [], threading.Event(), PictureFile.open

    def noted(picture):
        openers.append(threading.current_thread())
        if len(openers) == len(pictures):
            all_open.set()
        return open_picture(picture)

    monkeypatch.setattr(PictureFile, "open", noted)
    replies = iter(backend.generate([request(picture, "Hi") for picture in pictures]))

    next(replies)

    assert all_open.wait(30) and threading.main_thread() not in openers[1:]
    assert len(list(replies)) == len(pictures) - 1


def test_device_all_gives_each_gpu_a_process_and_the_same_replies(plain, tiny, monkeypatch):
    monkeypatch.setattr("seethink.models.local.loading.gpus", lambda: ["cpu", "cpu"])
    backend, requests = load("reasoner", "transformers", "runtime.device=all", model=tiny("llama")), numbered(9)

    assert together(backend, requests) == together(plain, requests)
    processes = list(backend._generator._processes.values())
    next(iter(backend.generate(requests)))  # a run that stops early
    assert len(processes) == 2 and all(process.poll() is not None for process in processes)


@pytest.mark.parametrize("shortcuts", [True, False])
def test_a_batchs_cache_is_freed_without_the_garbage_collector(shortcuts, on_gpu):
    import gc
    import weakref

    backend, caches = on_gpu(shortcuts=shortcuts)[0], []
    backend._generator.checkpoint.model.register_forward_pre_hook(
        lambda module, arguments, options: caches.append(weakref.ref(options["cache"].layers[0])), with_kwargs=True
    )
    gc.disable()
    try:
        together(backend, numbered(4))
        assert caches and all(cache() is None for cache in caches)
    finally:
        gc.enable()


def test_a_high_token_limit_neither_shrinks_batches_nor_reserves_memory(on_gpu):
    def sizes(limit):
        backend, gpu = on_gpu(size=3_000_000)
        checkpoint, reserved = backend._generator.checkpoint, []
        checkpoint.model.register_forward_pre_hook(
            lambda module, arguments, options: reserved.extend(getattr(options["cache"].layers[0], "_buffers", [])),
            with_kwargs=True,
        )
        together(backend, numbered(60, max_new_tokens=limit, stop_after=".."))
        return gpu.batches, max(buffer.shape[2] for buffer in reserved)

    assert sizes(4096) == sizes(32)


@pytest.mark.parametrize("shortcuts", [True, False])
def test_rows_that_run_to_the_end_of_the_context_share_a_batch_whatever_their_lengths(shortcuts, on_gpu, tiny):
    backend, gpu = on_gpu(shortcuts=shortcuts, name="gpt2")
    backend._generator.checkpoint.end_tokens = []
    requests = [request("a" * length, max_new_tokens=4096) for length in (1010, 1015, 1022)]

    replies = together(backend, requests)

    assert [(reply.stop, reply.completion_tokens) for reply in replies] == [("length", n) for n in (14, 9, 2)]
    assert gpu.batches == [3] and replies == alone(backend, requests)


@pytest.mark.parametrize(("name", "shortcuts"), [("llama", True), ("llama", False), ("qwen2_vl", True)])
def test_the_last_few_rows_of_a_batch_go_on_later_with_the_same_replies(name, shortcuts, on_gpu, pictures, monkeypatch):
    shown = pictures[:1] if name == "qwen2_vl" else []
    generation = {"temperature": 1.5, "seed": 0, "repetition_penalty": 1.1, "stop_after": "[a-h]", "max_new_tokens": 40}
    requests = [request(*shown, f"{number}", **generation) for number in range(32)]
    backend, started = on_gpu(shortcuts=shortcuts, batch_size=16, name=name)[0], []
    checkpoint = backend._generator.checkpoint
    checkpoint.model.generation_config.suppress_tokens = sorted(checkpoint._hidden_tokens)
    expected, set_up = together(backend, requests), checkpoint.set_up_generate
    checkpoint.set_up_generate = lambda inputs, *rest: started.append(len(inputs["input_ids"])) or set_up(inputs, *rest)
    monkeypatch.setattr("seethink.models.local.decoding._LEAST_WAIT", 1)

    assert together(backend, requests) == expected
    assert started[:2] == [16, 16] and 0 < started[2] <= 4


def test_a_sampled_reply_begins_the_same_under_a_higher_limit(plain):
    short, long = texts(together(plain, [request("Hi", temperature=2, seed=0, max_new_tokens=n) for n in (5, 20)]))

    assert long.startswith(short) and len(long) > len(short) > 2
