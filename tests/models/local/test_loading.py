"""Finding, identifying and placing a local model, and failing in one line."""

import re
import shutil

import pytest
from local_models import composed, edit_json, load, request, texts, together

from seethink import UserError
from seethink.models import registry

pytestmark = pytest.mark.slow

PRESET = "smollm2_135m"


def run_with(folder, *more):
    return "run", f"reasoner={PRESET}", f"reasoner.model={folder}", "reasoner.max_new_tokens=2", "subset.limit=2", *more


def identity(folder, *overrides, **settings):
    return registry.identity(composed("reasoner", PRESET, *overrides, model=folder, **settings)[0])


def test_the_identity_of_a_hub_model_is_the_one_under_which_replies_are_stored(lab, tiny, hub_cache):
    hub_cache(tiny("llama"), "lab/tiny", "a" * 40)

    assert identity("lab/tiny") == {
        "backend": "transformers",
        "version": 1,
        "settings": {"model": "lab/tiny", "revision": "a" * 40, "dtype": "float32", "processor": {}},
    }


def test_a_branch_is_resolved_afresh_and_a_commit_stays(lab, tiny, hub_cache):
    hub_cache(tiny("llama"), "lab/tiny", "a" * 40)
    before = identity("lab/tiny")
    hub_cache(tiny("llama"), "lab/tiny", "b" * 40)

    assert identity("lab/tiny") != before == identity("lab/tiny", revision="a" * 40)


def test_a_folder_is_known_by_its_content_wherever_it_lies(tiny, tiny_copy):
    original, folder = identity(tiny("llama")), tiny_copy("llama")
    assert identity(folder, "runtime.batch_size=1", "runtime.device=cpu") == original
    assert identity(folder, dtype="bfloat16") != original

    shutil.copy(tiny("qwen2") / "model.safetensors", folder)

    assert identity(folder) != original


def test_weights_that_are_saved_over_before_they_are_loaded_stop_the_run(tiny, tiny_copy):
    config, runtime = composed("reasoner", PRESET, model=(folder := tiny_copy("llama")))
    shutil.copy(tiny("qwen2") / "model.safetensors", folder)

    with pytest.raises(UserError, match="changed after the run began"):
        registry.build(config, runtime)


def test_a_run_records_its_dtype_and_a_stored_run_loads_no_model(lab, tiny, monkeypatch):
    arguments = run_with(tiny("llama"), "reasoner.dtype=bfloat16")[1:]
    first = lab.run(*arguments)
    results = first.results
    assert (first.config["reasoner"]["dtype"], first.usage["reason"]["computed"]) == ("bfloat16", 2)
    monkeypatch.delattr("seethink.models.local.checkpoint.Checkpoint")

    assert lab.run(*arguments, "runtime.batch_size=1").results == results


def test_a_model_that_cannot_be_found_fails_before_anything_runs(lab, hub_cache):
    (lab.root / "empty").mkdir()

    assert "cannot fetch the model 'lab/absent'" in lab.fails(*run_with("lab/absent"))
    assert "there is no folder './absent'" in lab.fails(*run_with("./absent"))
    assert "has no config.json" in lab.fails(*run_with("empty"))
    assert not lab.calls()


def test_a_text_model_cannot_be_a_captioner(lab, tiny_copy):
    folder = tiny_copy("llama")
    edit_json(folder / "config.json", vocab_size_divisor=1)

    assert "cannot see pictures" in lab.fails("run", "captioner=smolvlm_256m", f"captioner.model={folder}")


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "cannot load the model"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"half"), "cannot load the model"),
        (lambda folder: edit_json(folder / "config.json", model_type="unheard_of"), "cannot load the model"),
        (lambda folder: edit_json(folder / "config.json", num_hidden_layers=3), "would answer at random"),
        (lambda folder: (folder / "chat_template.jinja").write_text("{% if"), "failed to reply"),
    ],
    ids=["no weights", "damaged weights", "unknown architecture", "missing layer", "broken template"],
)
def test_a_damaged_checkpoint_gives_one_line(damage, expected, lab, tiny_copy):
    folder = tiny_copy("llama")
    damage(folder)

    message = lab.fails(*run_with(folder))

    assert expected in message and str(folder) in message


def test_running_out_of_memory_with_a_single_request_says_so(lab, tiny, monkeypatch):
    import torch

    def exhausted(*arguments, **options):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("transformers.LlamaForCausalLM.generate", exhausted)

    assert "out of memory with a single request" in lab.fails(*run_with(tiny("llama")))


@pytest.mark.parametrize(
    ("gpus", "mps", "wanted", "expected"),
    [
        (2, False, "auto", "cuda:0"),
        (2, False, "cuda", "cuda:0"),
        (2, False, "cuda:1", "cuda:1"),
        (2, False, "cpu", "cpu"),
        (0, True, "auto", "mps"),
        (0, False, "auto", "cpu"),
        (2, False, "cuda:2", None),
        (0, True, "cuda", None),
        (0, False, "mps", None),
    ],
)
def test_the_device_is_the_best_one_found_or_the_one_asked_for(gpus, mps, wanted, expected, monkeypatch):
    from seethink.models.local.loading import pick_device

    monkeypatch.setattr("torch.cuda.device_count", lambda: gpus)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: mps)

    if expected:
        assert pick_device(wanted) == expected
    else:
        with pytest.raises(UserError, match=f"there is no {wanted} here. Valid choices: auto, .*cpu"):
            pick_device(wanted)


def test_a_run_on_a_device_that_is_not_there_fails_in_one_line(lab, tiny):
    assert "there is no cuda:99 here" in lab.fails(*run_with(tiny("llama"), "runtime.device=cuda:99"))


@pytest.mark.parametrize("allowed", [None, "YES"])
def test_no_kernel_comes_from_the_hub_unless_the_user_allows_it(allowed, lab, tiny, monkeypatch):
    from seethink.models.local.loading import load_encoder
    from seethink.models.local.settings import CheckpointSettings

    kernelised = []
    monkeypatch.setattr("transformers.modeling_utils.kernelize", lambda model, **options: kernelised.append(model))
    for loading in (
        lambda: load("reasoner", PRESET, model=tiny("llama")),
        lambda: load_encoder(CheckpointSettings(model=str(tiny("llama"))), "auto", "float32", of_pictures=False),
    ):
        monkeypatch.setenv("USE_HUB_KERNELS", "YES")
        if not allowed:
            monkeypatch.delenv("USE_HUB_KERNELS")
        loading()

    assert len(kernelised) == (2 if allowed else 0)


def test_a_gpu_run_in_float32_is_told_so(lab, tiny, monkeypatch, capsys):
    monkeypatch.setattr("seethink.models.local.loading.pick_device", lambda wanted: "cuda:0")
    monkeypatch.setattr("transformers.LlamaForCausalLM.to", lambda model, device: model)

    load("reasoner", PRESET, model=tiny("llama"), dtype="bfloat16")
    assert not capsys.readouterr().err
    load("reasoner", PRESET, model=tiny("llama"))

    assert "runs in float32. With dtype=bfloat16" in capsys.readouterr().err


def test_cudnn_neither_attends_nor_rounds_float32_and_the_callers_own_settings_come_back(lab, tiny, monkeypatch):
    import torch

    def switches():
        return torch.backends.cuda.cudnn_sdp_enabled(), torch.backends.cudnn.allow_tf32

    torch.backends.cuda.enable_cudnn_sdp(True)
    monkeypatch.setattr("torch.backends.cudnn.allow_tf32", True)
    backend, seen = load("reasoner", PRESET, model=tiny("llama")), set()
    backend._generator.checkpoint.model.register_forward_pre_hook(lambda *_: seen.add(switches()))

    together(backend, [request("Hi")])

    assert seen == {(False, False)} and switches() == (True, True)


@pytest.mark.parametrize("dataset", ["sample", "flip"])
def test_check_finds_that_eight_pictures_do_not_fit_and_suggests_stacking_them(dataset, lab, tiny):
    model = "reasoner=llava_1_5_7b", f"reasoner.model={tiny('llava')}", f"dataset={dataset}"
    message = lab.fails("check", *model, "modality=image", "reasoner.context_length=200")
    assert "cannot take 12 of the 12 longest prompts" in message and "modality=image_stacked" in message
    length = int(re.search(r"has ([\d,]+) tokens", message)[1].replace(",", ""))

    assert "Every model" in lab.seethink("check", *model, "modality=image_stacked", f"reasoner.context_length={length}")


def test_gpt_oss_is_unpacked_from_mxfp4_and_needs_no_kernel_from_the_hub(lab, tiny_copy, monkeypatch):
    import torch
    from safetensors.torch import load_file, save_file

    folder = tiny_copy("gpt_oss")
    weights = load_file(folder / "model.safetensors")
    for name in [name for name in weights if name.endswith(("gate_up_proj", "down_proj"))]:
        experts, inputs, outputs = weights.pop(name).shape
        weights[f"{name}_blocks"] = torch.full((experts, outputs, inputs // 32, 16), 0x21, dtype=torch.uint8)
        weights[f"{name}_scales"] = torch.full((experts, outputs, inputs // 32), 120, dtype=torch.uint8)
    save_file(weights, folder / "model.safetensors")
    edit_json(folder / "config.json", dtype=None, quantization_config={"quant_method": "mxfp4"})
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)

    backend = load("reasoner", "gpt_oss_20b", model=folder, thinking_tokens=2)

    assert texts(together(backend, [request("Hi")])) and backend._generator.checkpoint.model.dtype == torch.bfloat16
