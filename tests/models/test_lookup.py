"""Which stored replies serve a request: under other token limits, and from earlier releases."""

import dataclasses

import pytest

from seethink import Generation, Message, Reply, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.models import registry
from seethink.models.caller import Caller
from seethink.models.lookup import Lookup
from seethink.store.replies import request_key
from seethink.store.upkeep import import_replies

HOSTED = {"_target_": "seethink.models.hosted.OpenAIBackend", "base_url": "http://m.invalid/v1", "model": "m"}


class Model:
    """A prompt is the number of tokens that its reply needs."""

    def __init__(self, store):
        self.store, self.asked, self.thinking = store, [], 0

    def generate(self, requests):
        for request in requests:
            needed, limit = int(request.text), request.generation.max_new_tokens
            room = limit + self.thinking if limit else needed
            self.asked.append(needed)
            yield request, Reply("text", "stop" if needed <= room else "length", completion_tokens=min(needed, room))

    def calls(self, lengths, limit, temperature=0, **settings):
        """The prompts that are asked, and not found in the store."""
        config = ModelConfig(choice="m", label="m", **HOSTED, **settings)
        generation = Generation(max_new_tokens=limit, temperature=temperature)
        self.asked, self.thinking = [], settings.get("thinking_tokens", 0)
        with Caller(config, "reasoner", self.store, RuntimeConfig(), lambda pictures: None) as caller:
            self.replies = caller.ask([Request((Message("user", (str(length),)),), generation) for length in lengths])
        return self.asked


@pytest.fixture
def model(tmp_path, monkeypatch):
    model = Model(tmp_path / "store")
    monkeypatch.setattr(registry, "build", lambda config, runtime: model)
    return model


def test_a_higher_limit_asks_again_only_for_what_was_cut_off(model):
    assert model.calls([5, 15, 25], limit=10) == [5, 15, 25]
    assert model.calls([5, 15, 25], limit=20) == [15, 25]
    assert model.calls([5, 15, 25], limit=None) == [25]
    assert [reply.stop for reply in model.replies] == ["stop"] * 3

    assert model.calls([5, 15, 25], limit=10) == []
    assert [reply.stop for reply in model.replies] == ["stop", "length", "length"]


def test_a_lower_limit_uses_no_longer_reply(model):
    model.calls([5, 15], limit=100)

    assert model.calls([5, 15], limit=10) == [15]
    assert [reply.stop for reply in model.replies] == ["stop", "length"]


def test_more_room_to_think_is_a_higher_limit_unless_the_model_is_told_it(model):
    model.calls([5, 50], limit=10, thinking_tokens=10)
    assert model.calls([5, 50], limit=10, thinking_tokens=100) == [50]

    told = {"thinking": True, "thinking_field": "thinking"}
    model.calls([5], limit=10, thinking_tokens=10, **told)
    assert model.calls([5], limit=10, thinking_tokens=100, **told) == [5]


@pytest.mark.parametrize("temperature", [1, None])
def test_sampled_replies_are_kept_only_if_none_was_cut_off(model, temperature):
    model.calls([3, 5], 10, temperature)
    assert model.calls([3, 5, 7], 20, temperature) == [7]

    model.calls([1, 2, 15], 10, temperature)
    assert model.calls([1, 2, 15], 20, temperature) == [1, 2, 15]
    assert model.calls([1, 2, 15], 4, temperature) == [1, 2, 15]


def test_a_back_end_that_repeats_its_draws_continues_the_cut_ones(model, monkeypatch):
    monkeypatch.setattr(registry, "repeats_draws", lambda config: True)
    model.calls([5, 15], limit=10, temperature=1)

    assert model.calls([5, 15], limit=20, temperature=1) == [15]


def test_limits_travel_with_the_replies(model, tmp_path):
    model.calls([5, 15], limit=11)
    import_replies(model.store, tmp_path / "other")
    model.store = tmp_path / "other"

    assert model.calls([5, 15], limit=20) == [15]


@pytest.mark.parametrize(
    ("settings", "reply", "is_used"),
    [
        ({}, Reply("B", logprobs=[-2, -0.2]), True),
        ({"exact_logprobs": True}, Reply("B", logprobs=[-2, -0.2]), False),
        ({}, Reply("B", reasoning="Let me see.", logprobs=[-2, -0.2]), True),
        ({}, Reply("B", reasoning="A: no. So B.", logprobs=[-0.2, -2]), False),
        ({}, Reply("B", reasoning="Let me see.", logprobs=[None, None]), False),
        ({}, Reply("I cannot tell.", reasoning="Let me see.", logprobs=[None, None]), True),
    ],
)
def test_options_that_the_first_release_weighed_wrongly_are_weighed_again(tmp_path, settings, reply, is_used):
    lookup = Lookup(ModelConfig(choice="m", label="m", **HOSTED, **settings), tmp_path)
    request = Request((Message("user", ("Which?",)),), Generation(temperature=0), options=("A", "B"))
    key, again = lookup.key(request), dataclasses.replace(reply, prompt_tokens=1)
    with lookup.store.writer() as append:
        append(request_key(request), reply)
    assert lookup.find({key: request}) == ({key: reply} if is_used else {})

    with lookup.store.writer() as append:
        append(key, again)
    assert lookup.find({key: request}) == {key: reply if is_used else again}
