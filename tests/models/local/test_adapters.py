"""A PEFT adapter as a model, on the base model that its config names."""

import shutil

import pytest
from local_models import TEXTS, built, composed, edit_json, request, save_adapter, scoring, texts, together

from seethink import UserError
from seethink.models import registry

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("module_workspace")]
ASKED = [request(text) for text in TEXTS]


def replies(folder, asked=ASKED, **settings):
    return together(built(folder, **settings), asked)


def identity(folder, **settings):
    return registry.identity(composed("reasoner", "transformers", model=folder, **settings)[0])


@pytest.fixture(scope="module")
def adapter(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapters") / "lora"
    save_adapter(tiny("llama"), folder)
    return folder


@pytest.mark.parametrize("name", ["llama", "t5", "idefics3", "qwen2_5_vl"])
def test_an_adapter_gives_its_merged_checkpoints_replies(name, tiny, tmp_path, pictures):
    merged = shutil.copytree(tiny(name), tmp_path / "merged")
    save_adapter(tiny(name), tmp_path / "lora").merge_and_unload().save_pretrained(merged)
    shown = [] if name in ("llama", "t5") else pictures[:1]
    asked = [*(request(*shown, text) for text in TEXTS), scoring(*shown, "Hi", options="AB")]

    adapted = replies(tmp_path / "lora", asked)

    assert adapted == replies(merged, asked)
    assert texts(adapted) != texts(replies(tiny(name), asked))


def test_in_half_precision_it_is_not_merged_and_still_counts(adapter, tiny):
    asked = [scoring(text, options="AB") for text in TEXTS]

    half, exact, base = (
        [reply.logprobs[0] for reply in replies(folder, asked, dtype=dtype)]
        for folder, dtype in ((adapter, "float16"), (adapter, "float32"), (tiny("llama"), "float32"))
    )

    assert half == pytest.approx(exact, abs=0.05) and half != pytest.approx(base, abs=0.05)


def test_a_hub_adapter_on_a_hub_model_is_pinned_with_it(adapter, tiny, tmp_path, hub_cache, monkeypatch):
    hub_cache(tiny("llama"), "lab/base", "a" * 40)
    published = hub_cache(adapter, "lab/lora", "b" * 40)
    edit_json(published / "adapter_config.json", base_model_name_or_path="lab/base")
    shutil.copy(tiny("llama") / "config.json", published)  # as many published adapters have it
    monkeypatch.setattr("seethink.files.hub.model_listing", lambda *_: [path.name for path in published.iterdir()])
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *arguments, **options: published)
    before = identity("lab/lora")

    assert replies("lab/lora") == replies(adapter)
    hub_cache(tiny("llama"), "lab/base", "c" * 40).joinpath("model.safetensors").write_bytes(b"other weights")
    assert identity("lab/lora") != before == identity("lab/lora", base_revision="a" * 40)


def test_its_key_holds_both_sets_of_weights_and_neither_path(adapter, tiny, tmp_path):
    own, base = shutil.copytree(adapter, tmp_path / "lora"), shutil.copytree(tiny("llama"), tmp_path / "base")
    keys = [identity(adapter)]
    assert identity(own, base_model=base) == keys[0]

    shutil.copy(tiny("qwen2") / "model.safetensors", base)
    keys.append(identity(own, base_model=base))
    (own / "adapter_model.safetensors").write_bytes(b"other weights")
    keys.append(identity(own, base_model=base))

    assert keys[0] != keys[1] != keys[2]


def test_the_adapters_own_chat_template_is_used(adapter, tmp_path):
    own = shutil.copytree(adapter, tmp_path / "lora")
    (own / "chat_template.jinja").write_text("{{ messages[0].content }}!")

    assert replies(own)[0].prompt_tokens == len("Hi!") < replies(adapter)[0].prompt_tokens


@pytest.mark.parametrize("name", ["llama", "idefics3"])
def test_tokens_that_were_added_for_training_are_read_with_the_base_models_template(name, tiny, tmp_path, pictures):
    save_adapter(tiny(name), tmp_path, added_token="Hello")
    (tmp_path / "chat_template.jinja").unlink(missing_ok=True)
    shown = pictures[:1] if name == "idefics3" else []

    (adapted,), (base,) = (replies(folder, [request(*shown, "Hello")]) for folder in (tmp_path, tiny(name)))

    assert adapted.prompt_tokens == base.prompt_tokens - len("Hello") + 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target_modules": ["k_proj"]}, "does not fit its base model"),
        ({"r": 3}, "does not fit its base model"),
        ({"base_model_name_or_path": None}, "names no base model. Set reasoner.base_model"),
        ({"base_model_name_or_path": "/gone/base"}, "reasoner.base_model, as the adapter .* there is no folder"),
        ({"alora_invocation_tokens": [1]}, "works through the prompt"),
    ],
)
def test_an_adapter_that_cannot_be_applied_never_passes_for_its_base_model(changes, message, adapter, tmp_path):
    own = shutil.copytree(adapter, tmp_path / "lora")
    edit_json(own / "adapter_config.json", **changes)

    with pytest.raises(UserError, match=message):
        replies(own)


def test_a_checkpoint_that_was_saved_without_its_tokenizer_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny("qwen2"), tmp_path / "model", ignore=shutil.ignore_patterns("tokenizer*"))

    with pytest.raises(UserError, match="tokenizer"):
        replies(folder)
