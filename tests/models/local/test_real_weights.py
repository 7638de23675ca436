"""The small presets on their published weights, which the first run downloads."""

import local_models
import pytest
from local_models import picture_file, request, scoring, texts, together
from PIL import Image

from seethink import UserError

pytestmark = pytest.mark.slow


def load(role, preset):
    try:
        return local_models.load(role, preset)
    except UserError as error:
        if "from the hub" in str(error):
            pytest.skip(f"needs the weights of {preset}, from the hub or its cache")
        raise


def test_smollm2_answers_a_batch_and_stops(lab):
    questions = ["What is the capital of France?", "Please tell me, in a few words: what is the capital of Italy?"]

    replies = together(load("reasoner", "smollm2_135m"), [request(question) for question in questions])

    assert "Paris" in replies[0].text and "Rome" in replies[1].text
    assert replies[0].stop == "stop" and "<|" not in replies[0].text


def test_flan_t5_answers_a_batch_and_stops(lab):
    questions = ["Translate to German: house", "Is this review positive or negative? I loved every minute of it."]

    replies = together(load("reasoner", "flan_t5_small"), [request(question) for question in questions])

    assert "haus" in replies[0].text.lower()
    assert (replies[1].text.lower(), replies[1].stop) == ("positive", "stop")


def test_smolvlm_tells_two_pictures_of_a_batch_apart(lab):
    colours = ["red", "blue"]
    shown = [picture_file(Image.new("RGB", (64, 64), colour), lab.root / f"{colour}.png") for colour in colours]
    requests = [request(picture, "What colour is this? Answer in one word.", max_new_tokens=4) for picture in shown]

    replies = together(load("captioner", "smolvlm_256m"), requests)

    assert [text.lower().strip(" .") for text in texts(replies)] == colours


def test_smollm2_scores_options_wherever_the_lead_ends_within_a_token(lab):
    cuts = [("It is", (" Rome", " Paris")), ("It is ", ("Rome", "Paris"))]
    requests = [scoring("What is the capital of France?", lead=lead, options=options) for lead, options in cuts]

    between, within = together(load("reasoner", "smollm2_135m"), requests)

    assert between.logprobs[0] < -5 < between.logprobs[1]
    assert within.logprobs == pytest.approx(between.logprobs, abs=1e-3)
