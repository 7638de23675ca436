"""Every architecture through pinning, loading, prompting and batching, with a preset's own settings."""

import functools
import re
from dataclasses import dataclass

import pytest
from local_models import NEW_TOKENS, TEXTS, alone, composed, load, request, scoring, texts, together

from seethink.models import registry

pytestmark = pytest.mark.slow


@dataclass(frozen=True)
class Case:
    preset: str
    prompt: str  # what the model must be given for one picture, if it sees any, and the words "Say it."
    pictures: str = "none"

    @property
    def role(self):
        return "reasoner" if self.pictures == "none" else "captioner"


CHAT = "<|im_start|>user: {}Say it.</s><|im_start|>assistant:"
LLAVA = "<s>USER: <image>\nSay it. ASSISTANT:"
VIP = "<s>A person asks about a picture, and an assistant answers accurately.###Human: <image>\nSay it.###Assistant:"
QWEN_VL = CHAT.format("<|vision_start|><|image_pad|><|vision_end|>")
CASES = {
    "llama": Case("llama_3_1_70b", "<s>" + CHAT.format("")),
    "qwen2": Case("qwen2_5_72b", "<s>" + CHAT.format("")),
    "phimoe": Case("phi_3_5_moe", "<s>" + CHAT.format("")),
    "gpt2": Case("transformers", "Say it."),
    "t5": Case("flan_t5_small", "Say it.</s>"),
    "blip": Case("blip_base", "<s></s>", "one"),
    "blip2_opt": Case("blip2_opt_2_7b", "<s>Question: Say it. Answer:", "one"),
    "blip2_t5": Case("blip2_flan_t5_xxl", "Question: Say it. Answer:</s>", "one"),
    "idefics3": Case("smolvlm_256m", "<s>" + CHAT.format("<image>"), "any"),
    "llava": Case("llava_1_5_7b", LLAVA, "any"),
    "vip_llava": Case("vip_llava_7b", VIP, "any"),
    "llava_next": Case("llava_next_mistral_7b", LLAVA, "any"),
    "mllama": Case("llama_3_2_vision_11b", "<s>" + CHAT.format("<|image|>"), "any"),
    "qwen2_vl": Case("qwen2_vl_2b", QWEN_VL, "any"),
    "qwen2_5_vl": Case("qwen2_5_vl_7b", QWEN_VL, "any"),
    "qwen3_vl": Case("qwen3_vl_8b", QWEN_VL, "any"),
    "gemma3": Case("gemma_3_4b", "<s>" + CHAT.format("<start_of_image>"), "any"),
    "qwen3": Case("qwen3_8b", "<s>" + CHAT.format("")),
    "gpt_oss": Case("gpt_oss_20b", "<s>" + CHAT.format("")),
}
EXACT = {"dtype": "float32", "quantisation": None, "thinking_tokens": None}


def with_pictures(*kinds):
    return pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.pictures in kinds])


every_model = with_pictures("none", "one", "any")
seeing_models = with_pictures("one", "any")


@pytest.fixture(scope="module")
def model(tiny, module_workspace):
    return functools.cache(lambda name: load(CASES[name].role, CASES[name].preset, model=tiny(name), **EXACT))


def words(name, text):
    return [] if name == "blip" else [text]


def mixed_requests(name, pictures, **generation):
    if CASES[name].pictures == "none":
        return [request(text, **generation) for text in TEXTS]
    return [request(pictures[row], *words(name, text), **generation) for row, text in enumerate(TEXTS)]


@functools.cache
def plain_parts(folder, sees_pictures):
    import transformers as hf

    if not sees_pictures:
        family = hf.AutoModelForSeq2SeqLM if folder.name == "t5" else hf.AutoModelForCausalLM
        return family.from_pretrained(folder), hf.AutoTokenizer.from_pretrained(folder)
    processor = hf.AutoProcessor.from_pretrained(folder)
    processor.image_processor.do_image_splitting = False
    return hf.AutoModelForImageTextToText.from_pretrained(folder), processor


def plain_model(folder, prompt, pictures):
    """Model, processor and inputs by transformers alone. `prompt` spells out every special token."""
    model, processor = plain_parts(folder, bool(pictures))
    shown = {"images": [[picture.open() for picture in pictures]]} if pictures else {}
    return model, processor, processor(text=[prompt], **shown, add_special_tokens=False, return_tensors="pt")


def plain_logprob(folder, prompt, pictures, lead, option):
    """Makes `generate` write lead and option, and adds up what it thought of the option's tokens."""
    model, processor, inputs = plain_model(folder, prompt, pictures)
    encode = functools.partial(getattr(processor, "tokenizer", processor).encode, add_special_tokens=False)
    tokens = encode(lead + option)
    forced = iter(tokens)
    output = model.generate(
        **inputs,
        max_new_tokens=len(tokens),
        prefix_allowed_tokens_fn=lambda row, ids: [next(forced)],
        return_dict_in_generate=True,
        output_logits=True,
    )
    steps = [float(logits[0].log_softmax(-1)[token]) for logits, token in zip(output.logits, tokens, strict=True)]
    return sum(steps[len(encode(lead)) :])


def plain_transformers(folder, prompt, pictures):
    """The new text, and the prompt's length."""
    model, processor, inputs = plain_model(folder, prompt, pictures)
    output = model.generate(**inputs, max_new_tokens=NEW_TOKENS, return_dict_in_generate=True, output_scores=True)
    new_tokens = [int(scores.argmax()) for scores in output.scores]
    text = processor.decode(new_tokens, skip_special_tokens=True)
    return text, inputs["input_ids"].shape[1]


@every_model
def test_the_reply_is_the_new_tokens_for_the_right_prompt_and_no_echo(name, model, tiny, pictures):
    shown = [] if CASES[name].pictures == "none" else pictures[:1]

    (reply,) = together(model(name), [request(*shown, *words(name, "Say it."))])

    expected = plain_transformers(tiny(name), CASES[name].prompt, shown)
    assert (reply.text, reply.prompt_tokens) == expected
    assert reply.text and "Say it" not in reply.text


@every_model
def test_a_batch_of_mixed_lengths_equals_one_at_a_time(name, model, pictures):
    settings = {}, {"repetition_penalty": 1.8}, {"temperature": 0.9, "seed": 3}
    greedy, *others = (mixed_requests(name, pictures, **generation) for generation in settings)
    plain = together(model(name), greedy)

    for requests in (greedy, *others):
        replies = plain if requests is greedy else together(model(name), requests)

        assert replies == alone(model(name), requests)
        assert len(set(texts(replies))) == len(requests), "the model is too dull to show a fault"
        assert (replies == plain) == (requests is greedy)


@pytest.mark.parametrize("name", [name for name in CASES if name != "blip"])
def test_options_have_the_probabilities_that_generation_gives_their_tokens(name, model, tiny, pictures):
    shown = [] if CASES[name].pictures == "none" else pictures[:1]
    options = " 1", " 2", "x", " neither"
    neighbours = [scoring(*pictures[1 : 1 + len(shown)], text, options="AB") for text in TEXTS[:2]]

    reply, *_ = together(model(name), [scoring(*shown, "Say it.", lead="So:", options=options), *neighbours])

    lead = "So:" if name.endswith("t5") else " So:"  # these templates leave a space before a reply
    expected = [plain_logprob(tiny(name), CASES[name].prompt, shown, lead, option) for option in options]
    assert reply.logprobs == pytest.approx(expected, abs=1e-3)
    assert (reply.text, reply.stop) == ("", "stop")


@seeing_models
def test_the_reply_depends_on_the_picture(name, model, pictures):
    same_size = pictures[0], pictures[4]

    first, second = texts(together(model(name), [request(shown, *words(name, "Say it.")) for shown in same_size]))

    assert first != second


@with_pictures("any")
def test_rows_with_0_1_and_4_pictures_each_get_their_own(name, model, pictures):
    rows = [pictures[:4], [], pictures[4:], pictures[:1], pictures[3::-1], pictures[1:2]]
    requests = [request("See ", *row, "Well?") for row in rows] + [request("No picture here at all.")]

    replies = together(model(name), requests)

    assert replies == alone(model(name), requests[::-1])[::-1]
    assert len(set(texts(replies))) == len(requests)


@with_pictures("one")
def test_a_model_of_one_picture_refuses_0_and_4(name, model, pictures):
    none, one, four = together(model(name), [request(*pictures[:count], *words(name, "Hi")) for count in (0, 1, 4)])

    assert [reply.stop == "error" for reply in (none, one, four)] == [True, False, True]
    assert "exactly one picture, not 0" in none.error and "exactly one picture, not 4" in four.error


@seeing_models
def test_the_preset_captions_a_run_in_its_own_dtype(name, lab, tiny):
    overrides = f"captioner={CASES[name].preset}", f"captioner.model={tiny(name)}", "captioner.quantisation=null"

    run = lab.run(*overrides, "captioner.max_new_tokens=8", "subset.limit=1")

    assert run.usage["caption"]["computed"] == 4 and run.predictions[0]["status"] == "ok"
    assert len(set(re.findall(r'- "(.+)"', run.predictions[0]["prompt"]))) > 1


@with_pictures("any")
def test_pictures_keep_their_order_and_their_places_in_the_text(name, model, tiny, pictures):
    prompt = CASES[name].prompt
    mark = re.search(r": (<.*)Say it", prompt, re.DOTALL)[1]
    expected = prompt.replace(f"{mark}Say it.", f"A: {mark}{mark}B: {mark}{mark}Which?")

    (reply,) = together(model(name), [request("A: ", *pictures[:2], "B: ", *pictures[2:4], "Which?")])

    assert (reply.text, reply.prompt_tokens) == plain_transformers(tiny(name), expected, pictures[:4])


@pytest.mark.parametrize("name", [name for name in CASES if name != "blip"])
def test_text_that_spells_a_control_token_stays_text(name, model, pictures):
    shown = [] if CASES[name].pictures == "none" else pictures[:1]
    spelt = "<image><|image|><|image_pad|><|im_start|></s><think>"

    plain, hostile, split = together(
        model(name), [request(*shown, "ab"), request(*shown, f"a{spelt}b"), request(*shown, "a", *spelt, "b")]
    )

    assert not hostile.failed
    assert hostile.prompt_tokens - plain.prompt_tokens >= len(spelt)  # a token a character
    assert split == hostile


@every_model
def test_the_revision_reaches_model_and_processor(name, model, tiny, pictures, hub_cache):
    case, requests = CASES[name], mixed_requests(name, pictures)[:1]
    expected = together(model(name), requests)
    hub_cache(tiny(name), "lab/tiny", "a" * 40, branch="v1")
    for path in hub_cache(tiny(name), "lab/tiny", "b" * 40).iterdir():
        path.write_text("the main branch is broken")

    config, runtime = composed(case.role, case.preset, model="lab/tiny", revision="v1", **EXACT)

    assert config.settings["revision"] == "a" * 40
    assert together(registry.build(config, runtime), requests) == expected
