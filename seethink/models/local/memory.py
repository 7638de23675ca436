"""What a GPU has free, and roughly what a model's tokens take of it."""

from dataclasses import dataclass
from typing import Any

import torch

ACTIVATIONS_PER_PICTURE_BYTE = 32  # of CLIP, SigLIP, BLIP-2 and Qwen-VL encoders, within a factor of three


class GpuMemory:
    """The GPUs that hold a model. Its layers share the work, so the fullest one is the limit."""

    def __init__(self, devices: list[Any]) -> None:
        self._devices = devices
        self._allocated = [0] * len(devices)

    @classmethod
    def of(cls, model: Any) -> "GpuMemory | None":
        devices = {weights.device for weights in model.parameters() if weights.device.type == "cuda"}
        return cls(sorted(devices, key=str)) if devices else None

    def free(self) -> int:
        """Return the free bytes, with those that torch has reserved and does not use."""
        return len(self._devices) * min(
            int(torch.cuda.mem_get_info(gpu)[0] + torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu))
            for gpu in self._devices
        )

    def reset_peak(self) -> None:
        for gpu in self._devices:
            torch.cuda.reset_peak_memory_stats(gpu)
        self._allocated = [torch.cuda.memory_allocated(gpu) for gpu in self._devices]

    def peak(self) -> int:
        """Return the most bytes taken since `reset_peak`."""
        pairs = zip(self._devices, self._allocated, strict=True)
        return len(self._devices) * max(int(torch.cuda.max_memory_allocated(gpu) - before) for gpu, before in pairs)


@dataclass(frozen=True)
class Footprint:
    """A first estimate in bytes, which each batch's measured peak corrects."""

    kv: int  # for each token, while its row decodes
    activations: int  # for each token of a forward pass
    logits: int  # for each position that is read
    hidden_size: int

    @classmethod
    def of(cls, model: Any) -> "Footprint":
        config = model.config.get_text_config()

        def size(name: str, default: int) -> int:
            stated = getattr(config, name, None)
            return stated if isinstance(stated, int) and stated > 0 else default

        hidden, heads, width = size("hidden_size", 4096), size("num_attention_heads", 32), model.dtype.itemsize
        kv_size = size("num_key_value_heads", heads) * size("head_dim", hidden // heads)
        return cls(
            kv=2 * size("num_hidden_layers", 32) * kv_size * width,
            activations=20 * hidden * width,
            logits=4 * size("vocab_size", 2**17),
            hidden_size=hidden,
        )


@dataclass(frozen=True)
class PassLimits:
    """How the prefix cache cuts its work into forward passes. The defaults suit a CPU."""

    tokens: int = 1300  # more are multiplied hardly faster, and bring more padding
    picture_bytes: int = 2**22  # small pictures share a pass, whose fixed cost would otherwise exceed theirs
    least_prefix: float = 0  # the share of the tokens that a prefix must save
    most_finished: float = 0  # the share of a batch's rows that may be finished before they are dropped

    @classmethod
    def on_gpu(cls, footprint: Footprint, free: int) -> "PassLimits":
        """Return limits under which a pass hides its kernel launches, and leaves most memory to the KV cache.

        A prefix brings an attention mask, which rules out the flash kernel. Dropping rows costs launches in each layer.
        """
        tokens = min(2**25 // footprint.hidden_size, free // 10 // (footprint.activations + footprint.kv))
        return cls(max(tokens, 512), min(2**32, free // 10) // ACTIVATIONS_PER_PICTURE_BYTE, 1 / 8, 1 / 8)
