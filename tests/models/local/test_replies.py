"""What a local model's reply holds: its end, its thinking, its sampling and its errors."""

import json

import pytest
from local_models import (
    NEW_TOKENS,
    TEXTS,
    alone,
    blotches,
    built,
    composed,
    edit_json,
    load,
    picture_file,
    request,
    texts,
    together,
)

from seethink import Generation, Message, Request

pytestmark = pytest.mark.slow

PRESET = "smollm2_135m"


@pytest.fixture(scope="module")
def llama(tiny, module_workspace):
    return built(tiny("llama"))


def with_template(folder, template):
    (folder / "chat_template.jinja").write_text(template)
    return folder


def test_rows_that_end_early_stop_there_while_the_others_go_on(llama, tiny_copy):
    from tiny_checkpoints import VOCABULARY

    requests = [request(text) for text in TEXTS]
    full = texts(together(llama, requests))
    end = next(letter for letter in full[0][2:] if letter not in full[1])
    folder = tiny_copy("llama")
    edit_json(folder / "generation_config.json", eos_token_id=[VOCABULARY[end]])

    replies = together(built(folder), requests)

    assert texts(replies) == [text.partition(end)[0] for text in full]
    assert [reply.stop for reply in replies[:2]] == ["stop", "length"]
    assert replies[0].completion_tokens < replies[1].completion_tokens == NEW_TOKENS


@pytest.mark.parametrize(
    ("architecture", "preset", "key"),
    [("blip", "blip_base", "sep_token_id"), ("blip2_opt", "blip2_opt_2_7b", "eos_token_id")],
)
def test_a_caption_ends_at_the_token_that_the_inner_text_model_names(architecture, preset, key, tiny_copy, pictures):
    from tiny_checkpoints import VOCABULARY

    folder, requests = tiny_copy(architecture), [request(picture) for picture in pictures[:3]]
    full = texts(together(load("captioner", preset, model=folder, dtype="float32"), requests))
    end = next(letter for letter in full[0] if letter != full[0][0])
    text_config = json.loads((folder / "config.json").read_text())["text_config"]
    edit_json(folder / "config.json", text_config=text_config | {key: VOCABULARY[end]})
    (folder / "generation_config.json").unlink()

    replies = together(load("captioner", preset, model=folder, dtype="float32"), requests)

    assert texts(replies) == [text.partition(end)[0] for text in full] and replies[0].stop == "stop"


def test_a_thought_that_the_template_opened_and_the_limit_cut_off_is_truncated(lab, tiny_copy):
    from tiny_checkpoints import VOCABULARY, chat_template

    folder = with_template(tiny_copy("llama"), chat_template(opening="<think>\n"))
    edit_json(folder / "generation_config.json", suppress_tokens=[i for text, i in VOCABULARY.items() if text != "1"])

    run = lab.run(f"reasoner={PRESET}", f"reasoner.model={folder}", "reasoner.max_new_tokens=1", "subset.limit=2")

    assert [(row["response"], row["status"], row["score"]) for row in run.predictions] == [
        ("<think>1", "truncated", 0)
    ] * 2


def test_a_think_tag_stays_in_the_reply_although_it_is_a_special_token(tiny_copy):
    from tiny_checkpoints import VOCABULARY

    folder = tiny_copy("llama")
    others = [index for text, index in VOCABULARY.items() if text != "</think>"]
    edit_json(folder / "generation_config.json", suppress_tokens=others)

    assert texts(together(built(folder), [request("Hi", max_new_tokens=1)])) == ["</think>"]


def test_a_prompt_longer_than_the_context_is_an_error_and_one_near_it_is_cut_off(lab, tiny):
    gpt2 = built(tiny("gpt2"))
    requests = [request("a" * 1025), request("a" * 1024), request("a" * 1021), request("Hi")]

    too_long, full, near, short = together(gpt2, requests)

    assert too_long.stop == full.stop == "error"
    assert "1,025 tokens" in too_long.error and "context of 1,024" in too_long.error
    assert (near.stop, near.prompt_tokens, near.completion_tokens) == ("length", 1021, 3)
    assert [short] == alone(gpt2, requests[3:]) and short.completion_tokens > 3


def test_a_long_row_does_not_switch_its_neighbours_to_long_range_positions(tiny_copy):
    folder = tiny_copy("phimoe")
    rope = {"rope_type": "longrope", "rope_theta": 100.0, "original_max_position_embeddings": 50}
    scales = {"short_factor": [1.0] * 8, "long_factor": [9.0] * 8, "short_mscale": 1.0, "long_mscale": 1.5}
    edit_json(folder / "config.json", rope_parameters=rope | scales)
    model, requests = built(folder), [request(text) for text in TEXTS]

    assert texts(together(model, requests)) == texts(alone(model, requests))


def test_an_encoder_is_never_given_a_cut_prompt(lab, tiny):
    t5 = load("reasoner", "flan_t5_small", model=tiny("t5"), context_length=20)

    fits, too_long = together(t5, [request("a" * 19), request("a" * 20)])

    assert (fits.failed, fits.prompt_tokens, too_long.stop) == (False, 20, "error")


def test_a_run_whose_prompts_are_all_too_long_fails_and_says_so(lab, tiny):
    message = lab.fails("run", f"reasoner={PRESET}", f"reasoner.model={tiny('llama')}", "reasoner.context_length=50")

    assert "12 of 12 calls" in message and "too many for the model's context of 50" in message


def test_a_sampled_reply_depends_on_its_seed_and_not_on_its_neighbours(llama):
    by_seed = [request("Hi", temperature=1, seed=seed) for seed in range(4)]
    neighbours = [request(text, temperature=1, seed=0) for text in TEXTS[1:]]

    replies = together(llama, by_seed)

    assert len(set(texts(replies))) == 4
    assert together(llama, [*neighbours, by_seed[0]])[-1] == replies[0]


def test_items_that_share_a_seed_do_not_share_their_draws(llama):
    replies = together(llama, [request(f"{number}", temperature=1000, seed=0) for number in range(6)])

    assert len(set(texts(replies))) == 6


@pytest.mark.parametrize("cut", [{"top_k": 1}, {"top_p": 1e-6}])
def test_a_narrow_cut_off_leaves_only_the_greedy_reply(cut, llama):
    assert together(llama, [request("Hi", temperature=2, **cut)]) == together(llama, [request("Hi")])


def test_a_checkpoint_that_makes_itself_greedy_samples_at_the_users_temperature(llama, tiny_copy):
    from seethink.models import registry
    from seethink.store.replies import request_key

    folder, asked = tiny_copy("llama"), [request("Hi", temperature=value) for value in (2, None, 0)]
    edit_json(folder / "generation_config.json", do_sample=True, top_k=1, top_p=0.001)
    key = registry.key_function(composed("reasoner", PRESET, model=folder)[0])

    sampled, its_own, greedy = together(built(folder), asked)

    assert [sampled] == together(llama, asked[:1]) and sampled != its_own == greedy
    assert [key(each) == request_key(each) for each in asked] == [False, True, True]  # earlier releases were greedy


def test_a_checkpoint_that_samples_by_default_is_greedy_at_temperature_0(llama, tiny_copy):
    folder = tiny_copy("llama")
    edit_json(folder / "generation_config.json", do_sample=True, temperature=5.0)
    sampling = built(folder)

    cold, left_to_the_model = together(sampling, [request("Hi"), request("Hi", temperature=None)])

    assert [cold] == together(llama, [request("Hi")]) != [left_to_the_model]


USERS_ONLY = "{% for message in messages if message.role == 'user' %}{{ message.content }}{% endfor %}"
REJECTING = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}" + USERS_ONLY


@pytest.mark.parametrize("template", [USERS_ONLY, REJECTING], ids=["dropped", "rejected"])
def test_a_system_message_reaches_a_model_whose_template_has_no_place_for_it(template, tiny_copy):
    model = built(with_template(tiny_copy("llama"), template))

    as_system, as_user = together(model, [request("Hi", system="Be brief."), request("Be brief.\nHi")])

    assert as_system == as_user


def test_earlier_turns_reach_the_model_in_their_roles(llama):
    turns = Message("user", ("a",)), Message("assistant", ("b",)), Message("user", ("c",))

    (reply,) = together(llama, [Request(turns, Generation(max_new_tokens=1))])

    assert reply.prompt_tokens == len("^[user: a$[assistant: b$[user: c$[assistant:")  # a sign for each special token


@pytest.mark.parametrize("architecture", ["llama", "mllama"])
def test_a_template_that_prints_the_date_gives_the_same_reply_on_any_day(architecture, tiny_copy):
    folder = tiny_copy(architecture)

    printed, written = (
        together(built(with_template(folder, template)), [request("Hi")])
        for template in ("{{ date_string | default(strftime_now('%d %b %Y')) }}", "26 Jul 2024")
    )

    assert texts(printed) == texts(written)


def test_a_picture_that_the_processor_refuses_costs_only_its_own_row(lab, tiny, pictures):
    model = load("captioner", "smolvlm_256m", model=tiny("qwen2_vl"))
    sliver = picture_file(blotches(0, (600, 2)), lab.root / "sliver.png")

    replies = together(model, [request(picture, "Say it.") for picture in (pictures[0], sliver, pictures[1])])

    assert [reply.failed for reply in replies] == [False, True, False]
    assert replies[1].stop == "error" and "aspect ratio" in replies[1].error
