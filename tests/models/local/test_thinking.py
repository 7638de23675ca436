"""Thinking models, with their published chat templates as trl ships them, on tiny checkpoints that follow a script."""

import functools
import importlib.metadata
import shutil

import pytest
from local_models import built, composed, edit_json, load, request, scoring, together

from seethink import UserError
from seethink.core.thinking import MARKERS, split_thinking
from seethink.models import registry

pytestmark = pytest.mark.slow

ANALYSIS, FINAL = next(pair for pair in MARKERS.items() if "analysis" in pair[0])
EMPTY_THOUGHT = "<think>\n\n</think>\n\n"


@pytest.fixture(scope="module")
def with_template(tiny, tmp_path_factory):
    try:
        templates = importlib.metadata.distribution("trl").locate_file("trl/chat_templates")
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("needs the chat templates of trl, from the extra `dev`")

    @functools.cache
    def folder(name, architecture=None):
        architecture = architecture or ("gpt_oss" if name in ("gptoss", "muse_glimmer") else "qwen3")
        copy = shutil.copytree(tiny(architecture), tmp_path_factory.mktemp(name) / name)
        shutil.copy(templates / f"{name}.jinja", copy / "chat_template.jinja")
        return copy

    return folder


def follow(script, checkpoint):
    """Makes every reply `script` and then its end. Gives a list that gains each prompt that the model is asked."""
    import torch

    tokens = [*checkpoint.tokenizer.encode(script, add_special_tokens=False), checkpoint.end_tokens[0]]
    prompts, encode, set_up = [], checkpoint.encode, checkpoint.set_up_generate

    def scripted(inputs, *arguments):
        setup = set_up(inputs, *arguments)

        def force(ids, scores):
            step = min(ids.shape[1] - setup.input_ids.shape[1], len(tokens) - 1)
            return scores.masked_fill(torch.arange(scores.shape[1], device=ids.device) != tokens[step], -torch.inf)

        setup.logits_processor.append(force)
        return setup

    checkpoint.encode = lambda requests, texts: prompts.extend(texts) or encode(requests, texts)
    checkpoint.set_up_generate = scripted
    return prompts


@pytest.fixture
def scripted(with_template, module_workspace):
    def build(template, script, **settings):
        backend = built(with_template(template), **settings)
        return backend, follow(script, backend._generator.checkpoint)

    return build


@pytest.fixture
def endless_thinker(monkeypatch):
    """Every local model that is loaded thinks for 100 tokens before it answers."""
    from seethink.models.local.checkpoint import Checkpoint

    load_weights = Checkpoint.__init__

    def loading(checkpoint, *arguments):
        load_weights(checkpoint, *arguments)
        if checkpoint.settings.thinking is not False:
            follow("<think>" + "m" * 100 + "</think>Solution: 1", checkpoint)

    monkeypatch.setattr(Checkpoint, "__init__", loading)


@pytest.mark.parametrize(
    ("template", "thinking", "ending"),
    [
        ("qwen3", None, "assistant\n"),
        ("qwen3", False, EMPTY_THOUGHT),
        ("qwen3_5_nothink", None, EMPTY_THOUGHT),
        ("qwen3_5_nothink", True, "assistant\n<think>\n"),
        ("qwen3_thinking_2507", False, EMPTY_THOUGHT),
        ("deepseek_r1_distill", False, EMPTY_THOUGHT),
        ("gptoss", None, "<|start|>assistant"),
        ("gptoss", False, "<|start|>assistant<|channel|>final<|message|>"),
        ("muse_glimmer", False, "<|start|>assistant to=user<|message|>"),
    ],
)
def test_one_key_turns_thinking_on_or_off(template, thinking, ending, scripted):
    model, prompts = scripted(template, "C", thinking=thinking)

    (reply,) = together(model, [request("Which?")])

    assert prompts[0].endswith(ending)
    assert reply.text == ("<think>C" if thinking else "C")


@pytest.mark.parametrize(
    ("template", "script"),
    [
        ("qwen3", "<think>A?</think>C"),
        ("qwen3_5_think", "A?</think>C"),
        ("gptoss", f"{ANALYSIS}A?{FINAL}C"),
        ("gptoss", f"{ANALYSIS}A?<|end|><|start|>assistant<|channel|>final <|constrain|>x<|message|>C"),
        ("muse_glimmer", " to=self<|message|>A?<|eom|><|start|>assistant to=user<|message|>C"),
    ],
)
def test_a_thought_has_room_of_its_own_and_stays_apart_from_the_answer(template, script, scripted):
    asked = [request("Which?", max_new_tokens=2)]

    (cut_off,) = together(scripted(template, script)[0], asked)
    (reply,) = together(scripted(template, script, thinking_tokens=60)[0], asked)

    assert cut_off.stop == "length" and "C" not in cut_off.text
    assert (split_thinking(reply.text), reply.stop) == (("A?", "C"), "stop")


@pytest.mark.parametrize("opening", MARKERS)
def test_stop_after_waits_for_the_end_of_the_thought(opening, scripted):
    thought = f"{opening}Solution: 1? {'hm ' * (30 if opening == ANALYSIS else 2)}{MARKERS[opening]}"
    model, _ = scripted("gptoss", f"{thought}Solution: 2, since", thinking_tokens=300)

    (reply,) = together(model, [request("Which?", stop_after=r"Solution: \d")])

    assert (reply.text, reply.stop) == (f"{thought}Solution: 2", "stop")


@pytest.mark.parametrize(
    ("template", "script", "room", "before_lead", "reasoning"),
    [
        ("qwen3", "", None, EMPTY_THOUGHT, None),
        ("qwen3_thinking_2507", "", None, EMPTY_THOUGHT, None),
        ("gptoss", "", None, "<|start|>assistant<|channel|>final<|message|>", None),
        ("qwen3", "<think>A?</think>So: A", 50, "assistant\n<think>A?</think>\n\n", "A?"),
        ("qwen3_thinking_2507", "A?</think>So: A", 50, "assistant\n<think>\nA?</think>\n\n", "A?"),
        ("gptoss", f"{ANALYSIS}A?{FINAL}So: A", 50, f"<|start|>assistant{ANALYSIS}A?{FINAL}", "A?"),
        ("smollm2", "So: A, and this model never thinks, however long it goes on", 90, "assistant\n", None),
    ],
)
def test_options_are_weighed_after_the_thought(template, script, room, before_lead, reasoning, scripted):
    model, prompts = scripted(template, script, thinking_tokens=room)

    (reply,) = together(model, [scoring("Which?", lead="So: ", options="AB")])

    assert prompts[-1][:-1].endswith(before_lead + "So: ")
    assert (len(reply.logprobs), reply.reasoning, reply.stop) == (2, reasoning, "stop")


def test_options_are_not_weighed_within_a_thought_that_was_cut_off(scripted):
    from dataclasses import replace

    model, _ = scripted("qwen3_5_think", "m" * 50, thinking_tokens=5)
    asked = replace(request("Which?", max_new_tokens=1), options=("A", "B"))

    (reply,) = together(model, [asked])

    assert (reply.text, reply.stop, reply.logprobs) == ("<think>mmmmmm", "length", None)


def test_gpt_oss_gets_a_fixed_date_and_the_reasoning_effort(scripted):
    model, prompts = scripted("gptoss", "C", reasoning_effort="low")

    together(model, [request("Which?")])

    assert "Current date: 2024-07-26" in prompts[0] and "Reasoning: low" in prompts[0]
    with pytest.raises(UserError, match="takes no reasoning_effort"):
        scripted("qwen3", "C", reasoning_effort="low")


@pytest.mark.parametrize("name", ["gemma3", "qwen2_5_vl", "qwen3_vl"])
def test_a_vision_models_own_template_shows_it_each_picture_in_its_place(
    name, with_template, module_workspace, pictures
):
    model = load("captioner", "transformers", model=with_template(name, name))
    rows = [pictures[:2], pictures[1::-1]]

    replies = together(model, [request("A:", first, "B:", second, system="Be brief.") for first, second in rows])

    assert not any(reply.failed for reply in replies) and replies[0].text != replies[1].text


def test_the_thinking_keys_enter_the_identity_only_once_they_are_set(tiny, module_workspace):
    def own(**settings):
        found = registry.identity(composed("reasoner", "transformers", model=tiny("qwen3"), **settings)[0])["settings"]
        return {key: value for key, value in found.items() if key.startswith("think")}

    assert own() == own(thinking_tokens=0) == {}
    assert own(thinking="true") == {"thinking": True, "thinking_tokens": 8192}
    assert own(thinking="false", thinking_tokens=500) == {"thinking": False}


def test_auto_is_the_checkpoints_own_dtype_and_shares_its_replies(lab, tiny_copy):
    folder = tiny_copy("qwen3")
    edit_json(folder / "config.json", dtype="bfloat16")

    auto, named = (composed("reasoner", "qwen3_8b", model=folder, dtype=dtype)[0] for dtype in ("auto", "bfloat16"))

    assert auto.settings["dtype"] == "bfloat16" and registry.identity(auto) == registry.identity(named)


@pytest.mark.parametrize(
    "fix", ["reasoner.thinking_tokens=200", "reasoner.max_new_tokens=200", "reasoner.thinking=false", "prompt=choice"]
)
def test_check_fails_on_a_model_that_is_cut_off_while_thinking(fix, lab, with_template, endless_thinker):
    arguments = (
        "check",
        "reasoner=transformers",
        f"reasoner.model={with_template('qwen3')}",
        "reasoner.max_new_tokens=40",
    )

    assert "cut off while it was thinking, before any answer. Give it room with reasoner.thinking_tokens=" in lab.fails(
        *arguments
    )
    assert "Every model replied" in lab.seethink(*arguments, fix)


@pytest.mark.parametrize(
    ("template", "architecture", "lead", "options", "ending"),
    [
        ("smolvlm", "idefics3", "", "AB", "Assistant: B"),
        ("smolvlm", "idefics3", "So:", (" 1", " 2"), "Assistant: So: 2"),
        ("smolvlm", "idefics3", "", (" 1", " 2"), "Assistant: 2"),
        ("llava_next", "llava_next", "", "AB", "[/INST] B"),
        ("smollm2", "qwen3", "", "AB", "assistant\nB"),
        ("qwen3_instruct_2507_v2", "qwen3", "", "AB", "assistant\nB"),
        ("muse_glimmer", "gpt_oss", "", "AB", "<|start|>assistant to=user<|message|>B"),
    ],
)
def test_options_stand_where_the_model_would_write_them(
    template, architecture, lead, options, ending, with_template, module_workspace
):
    model = built(with_template(template, architecture))
    prompts = follow("", model._generator.checkpoint)

    together(model, [scoring("Which?", lead=lead, options=options)])

    assert prompts[-1].endswith(ending)


@pytest.mark.parametrize(
    ("template", "settings", "is_kept"),
    [
        ("smollm2", {}, True),
        ("llama3", {}, True),
        ("qwen3", {"thinking": False}, True),
        ("qwen3_thinking_2507", {}, False),
        ("smolvlm", {}, False),
        ("smollm2", {"template": "'{prompt} Answer:'"}, False),
    ],
)
def test_options_that_earlier_releases_weighed_in_the_wrong_place_are_asked_again(
    template, settings, is_kept, with_template, module_workspace
):
    from seethink.store.replies import request_key

    key = registry.key_function(composed("reasoner", "transformers", model=with_template(template), **settings)[0])
    weighed, written = scoring("Which?", options="AB"), request("Which?")

    assert (key(weighed) == request_key(weighed)) == is_kept and key(written) == request_key(written)
