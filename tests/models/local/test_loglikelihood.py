"""Option probabilities: plain text, token boundaries, and requests that cannot be scored."""

import pytest
from local_models import built, request, scoring, together

pytestmark = pytest.mark.slow


def logprob(model, ids, counted):
    """Of the last `counted` tokens, by the model's own loss."""
    import torch

    labels = [-100] * (len(ids) - counted) + ids[-counted:]
    return -model(torch.tensor([ids]), labels=torch.tensor([labels])).loss.item() * counted


@pytest.mark.parametrize(
    ("architecture", "lead", "before"),
    [("llama", "Once: ", "<s>Once: "), ("llama", "", "<s>"), ("gpt2", "Once: ", "Once: "), ("gpt2", "", "<s>")],
)
def test_without_messages_the_lead_is_plain_text_outside_the_chat(architecture, lead, before, tiny, lab):
    import transformers as hf

    folder, options = tiny(architecture), ("a cat. a dog.", "a dog. a cat.")
    model, words = hf.AutoModelForCausalLM.from_pretrained(folder), hf.AutoTokenizer.from_pretrained(folder)

    (reply,) = together(built(folder), [scoring(lead=lead, options=options)])

    rows = [words.encode(before + option, add_special_tokens=False) for option in options]
    assert reply.logprobs == pytest.approx([logprob(model, row, len(options[0])) for row in rows], abs=1e-3)


def test_an_encoder_reads_a_lead_that_has_no_messages(tiny, lab):
    t5 = built(tiny("t5"))

    plain, asked = together(t5, [scoring(lead="Once", options=["ab", "cd"]), scoring("Once", options=["ab", "cd"])])

    assert plain.logprobs == pytest.approx(asked.logprobs, abs=1e-4)


@pytest.mark.parametrize("architecture", ["llama", "t5"])
def test_a_prompt_over_the_context_or_an_empty_option_is_an_error_of_that_request_alone(architecture, tiny, lab):
    model = built(tiny(architecture), context_length=40)
    requests = [scoring("a" * 41, options="AB"), scoring("a", options=["A", ""]), scoring("a", options="AB")]

    too_long, empty, fits, written = together(model, [*requests, request("a")])

    assert too_long.stop == "error" and "context of 40" in too_long.error
    assert empty.stop == "error" and "no tokens" in empty.error
    assert len(fits.logprobs) == 2 and written.text and written.logprobs is None


def test_an_option_that_spells_a_control_token_stays_text(tiny, lab):
    (reply,) = together(built(tiny("llama")), [scoring(lead="</s>", options=["</s>"])])

    assert reply.prompt_tokens > len("</s>") and reply.completion_tokens >= len("</s>")
