"""The prefix cache gives the plain path's replies, for less work."""

import functools
import re

import pytest
from local_models import TEXTS, alone, built, request, scoring, texts, together

pytestmark = pytest.mark.slow

TEXT_MODELS = ["llama", "qwen2", "gpt2", "gpt_oss"]
SEEING_MODELS = ["idefics3", "llava", "vip_llava", "llava_next"]
START = "Here is a long instruction, the same for every row. "


@pytest.fixture(scope="module")
def model(tiny, module_workspace):
    @functools.cache
    def loaded(name, **runtime):
        return built(tiny(name), runtime, processor={"do_image_splitting": False} if name == "idefics3" else {})

    return loaded


def work(backend, requests):
    """The replies, and the rows, tokens and presence of pictures in each pass through the model."""
    passes = []

    def note(module, arguments, options):
        passes.append((*options["input_ids"].shape, options.get("pixel_values") is not None))

    with backend._generator.checkpoint.model.register_forward_pre_hook(note, with_kwargs=True):
        return together(backend, requests), passes


def tokens(passes):
    return sum(rows * width for rows, width, _ in passes)


@pytest.mark.parametrize("name", TEXT_MODELS + SEEING_MODELS)
@pytest.mark.parametrize("generation", [{}, {"temperature": 0.9, "seed": 1, "repetition_penalty": 1.5}])
def test_a_shared_prefix_is_prefilled_once_and_changes_no_reply(name, generation, model):
    requests = [request(START * 2 + text, **generation) for text in (*TEXTS, "", "Hi there")]

    plain, plain_passes = work(model(name, shortcuts=False), requests)

    for size in (1, 3, 16):
        replies, passes = work(model(name, batch_size=size), requests)

        assert replies == plain and len(set(texts(replies))) > 3
        assert tokens(passes) < tokens(plain_passes) * 2 / 3


@pytest.mark.parametrize("name", TEXT_MODELS + SEEING_MODELS)
def test_options_keep_their_probabilities(name, model, pictures):
    shown = pictures[:1] if name in SEEING_MODELS else []
    requests = [scoring(*shown, START + text, lead="So", options=[" 1", " two", "x"]) for text in TEXTS]
    requests += [scoring(lead=lead, options=["a cat. a dog.", "a dog. a cat."]) for lead in ("", "Once: ")]

    replies, passes = work(model(name), requests)

    plain, plain_passes = work(model(name, shortcuts=False), requests)
    assert [each.logprobs for each in replies] == [pytest.approx(each.logprobs, abs=1e-3) for each in plain]
    assert tokens(passes) < tokens(plain_passes) * 2 / 3


@pytest.mark.parametrize("name", SEEING_MODELS)
def test_each_picture_is_read_once_for_all_questions_about_it(name, model, pictures):
    requests = [request(picture, text) for text in TEXTS for picture in (pictures[0], pictures[4], pictures[1])]

    replies, passes = work(model(name, batch_size=3), requests)

    assert replies == together(model(name, shortcuts=False), requests)
    assert [rows for rows, _, has_pictures in passes if has_pictures] == [1, 1, 1]


@pytest.mark.parametrize("name", ["llama", "idefics3", "qwen2_vl", "t5"])
def test_a_reply_stops_at_its_pattern_as_it_would_alone(name, model):
    whole = texts(together(model(name), [request(text) for text in TEXTS]))
    pattern = re.escape(whole[0][:2])
    requests = [request(text, stop_after=pattern) for text in TEXTS]

    replies = together(model(name), requests)

    assert texts(replies) == [text[: found.end()] if (found := re.search(pattern, text)) else text for text in whole]
    assert (replies[0].stop, len(replies[0].text) < len(whole[0])) == ("stop", True)
    assert replies == alone(model(name, shortcuts=False), requests)


def test_a_finished_row_leaves_the_batch(model):
    first = texts(together(model("llama"), [request(TEXTS[0])]))[0]

    replies, passes = work(model("llama"), [request(text, stop_after="^" + re.escape(first[:3])) for text in TEXTS])

    assert len({reply.completion_tokens for reply in replies}) > 1
    assert sum(rows for rows, width, _ in passes if width == 1) == sum(each.completion_tokens - 1 for each in replies)


@pytest.mark.parametrize("name", ["t5", "mllama", "qwen2_vl"])
def test_a_model_with_other_state_takes_the_plain_path(name, model):
    assert model(name)._generator.prefix_cache is None


def test_a_batch_that_does_not_fit_in_memory_is_halved(tiny, lab, capsys):
    import torch

    backend, requests = (
        built(tiny("llama"), {"device": "cpu"}),
        [request(f"{n}?") for n in range(9)],
    )
    expected = together(backend, requests)

    def exhaust(module, arguments, options):
        if len(options["input_ids"]) > 2:
            raise torch.OutOfMemoryError

    backend._generator.checkpoint.model.register_forward_pre_hook(exhaust, with_kwargs=True)
    assert together(backend, requests) == expected
    assert re.findall(r"going on with (\d)", capsys.readouterr().err) == ["4", "2"]


def test_long_prompts_make_smaller_batches(model):
    requests = [request(letter * length, max_new_tokens=1) for letter in "abcd" for length in (10, 1500)]

    _, passes = work(model("llama", batch_size=4, shortcuts=False, device="cpu"), requests)

    assert [(rows, width > 1500) for rows, width, _ in passes] == [(2, True), (2, True), (4, False)]
