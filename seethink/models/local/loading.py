"""From settings to a model on its device, and the processor or tokenizer that goes with it."""

import ctypes
import importlib.util
import logging
import os
import platform
from typing import Any

import torch
import transformers
from transformers.utils.import_utils import is_env_variable_true

from seethink.core.errors import UserError, announce
from seethink.models.local.settings import LocalSettings

_QUANTISATION_LIBRARIES = {"bitsandbytes": ["bitsandbytes"], "gptq": ["optimum", "gptqmodel"], "awq": ["gptqmodel"]}


def gpus() -> list[str]:
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


def pick_device(wanted: str) -> str:
    available = [*gpus(), *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]
    device = {"auto": available[0], "all": available[0], "cuda": "cuda:0"}.get(wanted, wanted)
    if device not in available:
        raise UserError(f"runtime.device: there is no {wanted} here. Valid choices: auto, {', '.join(available)}.")
    return device


def sees_pictures(config: Any) -> bool:
    own_code = getattr(config, "auto_map", None) or {}
    return (
        type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING or "AutoModelForImageTextToText" in own_code
    )


def _require(libraries: list[str], model: str) -> None:
    if missing := [name for name in libraries if importlib.util.find_spec(name) is None]:
        raise UserError(
            f"the model '{model}' needs {' and '.join(missing)} for its quantisation or device_map. "
            f"Run `pip install {' '.join(missing)}`."
        )


def _bitsandbytes(settings: LocalSettings) -> Any:
    if settings.quantisation == "8bit":
        return transformers.BitsAndBytesConfig(load_in_8bit=True)
    return transformers.BitsAndBytesConfig(
        load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=settings.dtype
    )


def _placement(settings: LocalSettings, config: Any, wanted_device: str) -> dict[str, Any]:
    """Options for a model that must be placed while it loads. Any other is moved afterwards."""
    stated = getattr(config, "quantization_config", None) or {}
    method = "bitsandbytes" if settings.quantisation else stated.get("quant_method")
    spread = settings.device_map if wanted_device in ("auto", "all") else None
    if settings.device_map and not spread:
        announce(f"runtime.device={wanted_device} holds all of '{settings.model}'; its device_map is not used")
    if not (method or spread):
        return {}
    _require(["accelerate", *_QUANTISATION_LIBRARIES.get(method or "", [])], settings.model)
    quantisation = {"quantization_config": _bitsandbytes(settings)} if settings.quantisation else {}
    if method == "mxfp4" and not is_env_variable_true("USE_HUB_KERNELS"):  # its kernels are on the hub alone
        quantisation = {"quantization_config": transformers.Mxfp4Config(dequantize=True)}
    return {"device_map": spread or pick_device(wanted_device), **quantisation}


def configure_libraries() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("bitsandbytes").setLevel(logging.ERROR)  # 8-bit warns of a cast at every matrix product
    # On a GPU, transformers would fetch kernels from the hub and run them, and fail without a network.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    # cuDNN's attention plans afresh for every sequence length, which makes decoding 2 to 4 times slower.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Its convolutions would round float32 to 10 bits, so a picture would read differently on a GPU.
    torch.backends.cudnn.allow_tf32 = False


def _advise_on_dtype(settings: LocalSettings, device: str) -> None:
    if device.startswith("cuda") and settings.dtype == "float32" and not settings.quantisation:
        announce(
            f"'{settings.model}' runs in float32. With dtype=bfloat16 it would take half the memory, and a recent GPU "
            "multiplies 4 to 15 times as fast; those replies are stored apart, and can vary with the batch"
        )


def _keep_freed_memory() -> None:
    """glibc hands each pass's memory back to the system, and fetching it again costs a tenth of a pass on the CPU."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def load(settings: LocalSettings, wanted_device: str) -> tuple[Any, Any]:
    configure_libraries()
    device = pick_device(wanted_device)
    folder = settings.folder()
    source = str(folder or settings.model)
    # Left at None, transformers would ask on the terminal whether to trust the code.
    common = {"revision": None if folder else settings.revision, "trust_remote_code": bool(settings.trust_remote_code)}
    config = transformers.AutoConfig.from_pretrained(source, **common)
    placement = _placement(settings, config, wanted_device)
    if sees_pictures(config):
        family, preparer = transformers.AutoModelForImageTextToText, transformers.AutoProcessor
    elif config.is_encoder_decoder:
        family, preparer = transformers.AutoModelForSeq2SeqLM, transformers.AutoTokenizer
    else:
        family, preparer = transformers.AutoModelForCausalLM, transformers.AutoTokenizer
    processor = preparer.from_pretrained(source, **common, **settings.processor)
    model, report = family.from_pretrained(
        source, **common, **placement, dtype=settings.dtype, output_loading_info=True
    )
    if missing := sorted(report["missing_keys"]):
        raise UserError(
            f"the model '{settings.model}' lacks {len(missing)} weights, such as {missing[0]}, "
            "and would answer at random. Give a complete checkpoint of a model that generates text."
        )
    _advise_on_dtype(settings, device)
    if device == "cpu":
        _keep_freed_memory()
    return (model if placement else model.to(device)).eval(), processor
