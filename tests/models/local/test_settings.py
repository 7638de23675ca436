"""The presets, and the settings that decide how a checkpoint is loaded and prompted."""

import importlib.util
import json

import pytest
from local_models import TEXTS, built, composed, edit_json, load, request, texts, together

from seethink import UserError
from seethink.config.catalogue import Catalogue
from seethink.core.schema import ModelConfig
from seethink.core.workspace import Workspace
from seethink.models import registry

pytestmark = pytest.mark.slow

OWN_CODE = """
from transformers import LlamaConfig, LlamaForCausalLM

class OwnConfig(LlamaConfig):
    model_type = "own"

class OwnModel(LlamaForCausalLM):
    config_class = OwnConfig
"""


def identity(folder, **settings):
    return registry.identity(composed("reasoner", "transformers", model=folder, **settings)[0])


def replies(model):
    return texts(together(model, [request(text) for text in TEXTS[:2]]))


def run_with(folder, *more):
    return "run", "reasoner=transformers", f"reasoner.model={folder}", *more


@pytest.fixture
def presets(lab):
    groups = Catalogue(Workspace.current()).groups
    return [
        (role, name, node)
        for role in ("captioner", "summariser", "reasoner")
        for name, node in groups[role].items()
        if node.get("_target_", "").endswith("TransformersBackend") and name != "transformers"
    ]


def test_every_preset_is_valid_greedy_and_trusts_no_code(presets):
    assert len({name for _, name, _ in presets}) > 25
    roles = Catalogue(Workspace.current()).groups["role"]
    for role, name, node in presets:
        models_own = {key: value for key, value in node.items() if key not in roles[role] and "engine" not in key}
        config = ModelConfig.model_validate(models_own | {"choice": name})
        registry.check_settings(config, role)
        assert (config.temperature, config.settings["trust_remote_code"]) == (0, None), name


def test_the_papers_open_models_have_presets(presets, reference):
    protocol = json.loads((reference / "flip/protocol.json").read_bytes())
    for role in ("captioner", "reasoner"):
        wanted = {entry["model_id"] for entry in protocol[f"{role}s"].values() if "/" in entry["model_id"]}
        offered = {node["model"] for each, _, node in presets if each == role}

        assert wanted - offered <= {"microsoft/Phi-3.5-vision-instruct"}


def test_the_bare_preset_asks_for_a_model(lab):
    assert "reasoner.model is not set" in lab.fails("run", "reasoner=transformers")


def test_only_settings_that_can_change_a_reply_are_part_of_the_identity(lab, tiny):
    folder = tiny("llama")
    changing = [{"quantisation": "8bit"}, {"quantisation": "4bit"}, {"template": "Q {prompt}"}]

    identities = [identity(folder, **each) for each in ({}, *changing, {"trust_remote_code": "true"})]

    assert len(set(map(str, identities))) == 5
    assert identity(folder, device_map="auto", trust_remote_code="false") == identities[0]


def test_a_device_map_gives_the_same_replies_and_yields_to_a_named_device(lab, tiny, capsys, monkeypatch):
    import transformers

    expected, maps = replies(built(tiny("llama"))), []
    real = transformers.AutoModelForCausalLM.from_pretrained

    def recording(*arguments, **options):
        maps.append(options.get("device_map"))
        return real(*arguments, **options)

    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", recording)

    assert replies(built(tiny("llama"), device_map="auto")) == expected
    assert replies(built(tiny("llama"), {"device": "cpu"}, device_map="auto")) == expected
    assert maps == ["auto", None] and "its device_map is not used" in capsys.readouterr().err


@pytest.mark.parametrize("bits", [8, 4])
def test_quantised_loading_replaces_the_layers_and_replies(bits, lab, tiny):
    pytest.importorskip("bitsandbytes")

    model = built(tiny("qwen2"), quantisation=f"{bits}bit")

    layers = {type(module).__name__ for module in model._generator.checkpoint.model.modules()}
    assert {8: "Linear8bitLt", 4: "Linear4bit"}[bits] in layers
    assert len(set(replies(model))) == 2


@pytest.mark.parametrize(
    ("setting", "stated", "command"),
    [
        ("reasoner.device_map=auto", None, "pip install accelerate`"),
        ("reasoner.quantisation=4bit", None, "pip install accelerate bitsandbytes`"),
        ("reasoner.dtype=float16", {"quant_method": "gptq", "bits": 8}, "pip install accelerate optimum gptqmodel`"),
    ],
)
def test_a_missing_library_names_its_install_command(setting, stated, command, lab, tiny_copy, monkeypatch):
    folder = tiny_copy("llama")
    if stated:
        edit_json(folder / "config.json", quantization_config=stated)
    real, absent = importlib.util.find_spec, ("accelerate", "bitsandbytes", "optimum", "gptqmodel")
    monkeypatch.setattr("importlib.util.find_spec", lambda name, *rest: None if name in absent else real(name, *rest))

    assert command in lab.fails(*run_with(folder, setting, "subset.limit=1"))


def test_a_quantised_checkpoint_is_not_quantised_again(lab, tiny_copy):
    folder = tiny_copy("llama")
    edit_json(folder / "config.json", quantization_config={"quant_method": "gptq", "bits": 8})

    assert "Set reasoner.quantisation=null" in lab.fails(*run_with(folder, "reasoner.quantisation=4bit"))


@pytest.fixture
def with_own_code(tiny_copy, lab, monkeypatch):
    """A checkpoint whose code leaves the file `ran` behind."""
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(lab.root / "modules"))
    folder = tiny_copy("llama")
    (folder / "own.py").write_text(f"{OWN_CODE}\nopen('ran', 'w').close()\n")
    edit_json(folder / "config.json", auto_map={"AutoConfig": "own.OwnConfig", "AutoModelForCausalLM": "own.OwnModel"})
    return folder


def test_a_checkpoints_own_code_runs_only_when_the_user_says_so(lab, tiny, with_own_code):
    expected = replies(built(tiny("llama")))
    assert replies(built(with_own_code)) == expected  # transformers knows this architecture itself
    edit_json(with_own_code / "config.json", model_type="own")

    assert "add reasoner.trust_remote_code=true" in lab.fails(*run_with(with_own_code))
    assert not lab.calls() and not (lab.root / "ran").exists()

    assert replies(built(with_own_code, trust_remote_code=True)) == expected
    assert (lab.root / "ran").exists()


def test_compose_looks_for_own_code_without_importing_torch(lab, with_own_code):
    arguments = list(run_with(with_own_code)[1:])
    script = f"""
import sys
from seethink.stages.compose import Workspace
from seethink.config.experiment import compose
compose(Workspace.current(), {arguments!r})
print(sorted(sys.modules.keys() & {{"torch", "transformers"}}))"""

    assert lab.shell("python", "-c", script).stdout.strip() == "['transformers']"


def test_a_plain_template_wraps_the_text_in_place_of_any_chat_template(lab, tiny):
    for architecture, specials in (("gpt2", 0), ("llama", 1)):
        model = built(tiny(architecture), template="Q: {prompt} {A}:")

        (reply,) = together(model, [request("a {prompt}")])

        assert reply.prompt_tokens == specials + len("Q: a {prompt} {A}:")


def test_a_template_without_a_place_for_the_text_is_refused(lab, tiny):
    assert "reasoner.template: write {prompt}" in lab.fails(*run_with(tiny("gpt2"), "reasoner.template='Q: {}'"))


def test_blip2_without_an_instruction_gets_no_empty_question(lab, tiny, pictures):
    (reply,) = together(load("captioner", "blip2_opt_2_7b", model=tiny("blip2_opt")), [request(pictures[0])])

    assert reply.prompt_tokens == 8 + 1  # the picture and the start


def test_blip_refuses_an_instruction_and_cannot_reason_on_text(lab, tiny):
    as_captioner = lab.fails("run", "captioner=transformers", f"captioner.model={tiny('blip')}", "subset.limit=1")

    assert "set captioner.instruction=null" in as_captioner
    assert "takes exactly one picture" in lab.fails(*run_with(tiny("blip")))


def test_a_processor_that_would_leave_the_picture_out_is_refused(lab, tiny_copy, pictures):
    folder = tiny_copy("blip2_opt")
    edit_json(folder / "processor_config.json", num_query_tokens=None)

    with pytest.raises(UserError, match="leaves the picture out"):
        together(load("captioner", "blip2_opt_2_7b", model=folder), [request(pictures[0], "Say it.")])


@pytest.mark.parametrize(("architecture", "modality"), [("gpt2", "text"), ("llava", "image_stacked")])
def test_check_shows_pictures_only_to_a_checkpoint_that_needs_them(architecture, modality, lab, tiny, caplog):
    printed = lab.seethink(
        "check", f"modality={modality}", "reasoner=llava_1_5_7b", f"reasoner.model={tiny(architecture)}"
    )

    counts = {line[2] for line in printed.splitlines() if " tokens, " in line}
    assert (counts == {"0"}) == (modality == "text") and counts
    assert not [record for record in caplog.records if record.name.startswith("transformers")]


def test_8_bits_in_bfloat16_log_no_warning(lab, tiny, caplog):
    pytest.importorskip("bitsandbytes")

    replies(built(tiny("qwen2"), quantisation="8bit", dtype="bfloat16"))

    assert not caplog.records
