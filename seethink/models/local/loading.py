"""From settings to a model on its device, and the processor or tokenizer that goes with it."""

import ctypes
import importlib.util
import logging
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers.utils.import_utils import is_env_variable_true

from seethink.core.errors import UserError, announce, one_line
from seethink.models.local.adapters import adapted_processor, adapter_folder, with_adapter
from seethink.models.local.settings import CheckpointSettings, LocalSettings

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


def _placement(settings: LocalSettings, config: Any, wanted_device: str) -> dict[str, Any]:
    """Return the options for a model that must be placed while it loads. Any other is moved afterwards."""
    stated = getattr(config, "quantization_config", None) or {}
    method = "bitsandbytes" if settings.quantisation else stated.get("quant_method")
    spread = settings.device_map if wanted_device in ("auto", "all") else None
    if settings.device_map and not spread:
        announce(f"runtime.device={wanted_device} holds all of '{settings.model}'; its device_map is not used")
    if not (method or spread):
        return {}
    _require(["accelerate", *_QUANTISATION_LIBRARIES.get(method or "", [])], settings.model)
    options: dict[str, Any] = {"device_map": spread or pick_device(wanted_device)}
    if settings.quantisation:
        four_bits = {"load_in_4bit": True, "bnb_4bit_quant_type": "nf4", "bnb_4bit_compute_dtype": settings.dtype}
        bits = four_bits if settings.quantisation == "4bit" else {"load_in_8bit": True}
        options["quantization_config"] = transformers.BitsAndBytesConfig(**bits)
    elif method == "mxfp4" and not is_env_variable_true("USE_HUB_KERNELS"):  # its kernels are on the hub alone
        options["quantization_config"] = transformers.Mxfp4Config(dequantize=True)
    return options


def configure_libraries() -> None:
    """Make transformers quiet, and choose the kernels that torch may use."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("bitsandbytes").setLevel(logging.ERROR)  # 8-bit warns of a cast at every matrix product
    # On a GPU, transformers would fetch kernels from the hub and run them, and fail without a network.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    # cuDNN's attention plans afresh for every sequence length, which makes decoding 2 to 4 times slower.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Its convolutions would round float32 to 10 bits, so a picture would read differently on a GPU.
    torch.backends.cudnn.allow_tf32 = False


@contextmanager
def configured_libraries() -> Iterator[None]:
    """Configure the libraries within the block only, so that a training script that evaluates goes on unchanged."""
    notices, backends = transformers.logging, torch.backends
    verbosity, has_bars = notices.get_verbosity(), notices.is_progress_bar_enabled()
    attends, rounds = backends.cuda.cudnn_sdp_enabled(), backends.cudnn.allow_tf32
    configure_libraries()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        notices.set_verbosity(verbosity)
        if has_bars:
            notices.enable_progress_bar()
        backends.cuda.enable_cudnn_sdp(attends)
        backends.cudnn.allow_tf32 = rounds


def _advise_on_dtype(settings: LocalSettings, device: str) -> None:
    if device.startswith("cuda") and settings.dtype == "float32" and not settings.quantisation:
        announce(
            f"'{settings.model}' runs in float32. With dtype=bfloat16 it would take half the memory, and a recent GPU "
            "multiplies 4 to 15 times as fast; those replies are stored apart, and can vary with the batch"
        )


def _keep_freed_memory() -> None:
    """Make glibc keep up to 1 GB of freed memory, since fetching it again costs a tenth of a pass on the CPU."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


def source_of(checkpoint: CheckpointSettings, trusts_code: bool | None = None) -> tuple[str, dict[str, Any]]:
    """Return the name and the options with which transformers finds a checkpoint."""
    folder = checkpoint.folder()
    # Left at None, transformers would ask on the terminal whether to trust the code.
    options = {"revision": None if folder else checkpoint.revision, "trust_remote_code": bool(trusts_code)}
    return str(folder or checkpoint.model), options


def load_encoder(settings: CheckpointSettings, wanted_device: str, dtype: str, of_pictures: bool) -> tuple[Any, Any]:
    """Return an encoder on its device, and its tokenizer or image processor."""
    configure_libraries()
    device, (source, options) = pick_device(wanted_device), source_of(settings)
    preparer = transformers.AutoImageProcessor if of_pictures else transformers.AutoTokenizer
    try:
        prepare = preparer.from_pretrained(source, **options)
        model, report = transformers.AutoModel.from_pretrained(source, **options, dtype=dtype, output_loading_info=True)
    except Exception as error:  # every file format and architecture fails in its own way
        raise UserError(f"cannot load the encoder '{settings.model}' ({one_line(error)}). Choose another.") from error
    # A text's vector is the mean of its tokens, so a text model's pooler is never read.
    if missing := sorted(key for key in report["missing_keys"] if of_pictures or not key.startswith("pooler.")):
        raise UserError(f"the encoder '{settings.model}' lacks weights, such as {missing[0]}. Choose another.")
    return model.to(device).eval(), prepare


def load_processor(settings: LocalSettings) -> tuple[Any, Any]:
    """Return the model's config, and its processor or tokenizer. No weights of a whole model are read."""
    source, options = source_of(settings.base, settings.trust_remote_code)
    config = transformers.AutoConfig.from_pretrained(source, **options)
    preparer = transformers.AutoProcessor if sees_pictures(config) else transformers.AutoTokenizer
    processor = preparer.from_pretrained(source, **options, **settings.processor)
    if settings.base_model:
        own_options = {"trust_remote_code": options["trust_remote_code"], **settings.processor}
        processor = adapted_processor(processor, adapter_folder(settings), config, own_options)
    tokenizer = getattr(processor, "tokenizer", processor)
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder):  # transformers makes up an empty one
        raise UserError(f"the model '{settings.model}' has no tokenizer. Save the tokenizer into its folder.")
    return config, processor


def load(settings: LocalSettings, wanted_device: str) -> tuple[Any, Any]:
    """Return the model on its device, and its processor or tokenizer."""
    device, (source, options) = pick_device(wanted_device), source_of(settings.base, settings.trust_remote_code)
    config, processor = load_processor(settings)
    placement = _placement(settings, config, wanted_device)
    if sees_pictures(config):
        family = transformers.AutoModelForImageTextToText
    else:
        family = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    model, report = family.from_pretrained(
        source, **options, **placement, dtype=settings.dtype, output_loading_info=True
    )
    if missing := sorted(report["missing_keys"]):
        raise UserError(
            f"the model '{settings.base.model}' lacks {len(missing)} weights, such as {missing[0]}, "
            "and would answer at random. Give a complete checkpoint of a model that generates text."
        )
    if settings.base_model:
        model = with_adapter(model, adapter_folder(settings), settings)
    _advise_on_dtype(settings, device)
    if device == "cpu":
        _keep_freed_memory()
    return (model if placement else model.to(device)).eval(), processor
