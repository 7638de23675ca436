"""Exact `choice` and `likelihood`, against a toy model behind the fields of vLLM's API."""

import heapq
import json
import math
import random
import re
import statistics
import zlib

import pytest
from faulty_server import Answer, completion, failure

from seethink.core.errors import UserError
from seethink.core.messages import Message, Request
from seethink.core.schema import RuntimeConfig
from seethink.models.hosted import OpenAIBackend
from seethink.models.hosted.concurrency import ConcurrencyLimit

THOUGHT = "Let me see. " * 30


def logprob(before, token):
    return -(zlib.crc32(repr((before, token)).encode()) % 1000) / 200


class ToyVllm:
    def __init__(self, token=r" ?\w+|\W", trims=False, drops_thoughts=False, lacks=()):
        self.token, self.trims, self.drops_thoughts, self.lacks = token, trims, drops_thoughts, lacks
        self.thinks = completion("Solution: 1", reasoning=THOUGHT, usage=(8, 100))

    def ids(self, text):
        return [zlib.crc32(token.encode()) for token in re.findall(self.token, text)]

    def prompt(self, body):
        if "prompt" in body:
            return self.ids(body["prompt"])
        assert body["continue_final_message"] and body["add_generation_prompt"] is False
        text = "".join(f"<{message['role']}>{message['content']}" for message in body["messages"])
        text = re.sub(r"(?s)<think>.*</think>\s*", "", text) if self.drops_thoughts else text
        return self.ids(text.rstrip() if self.trims else text)

    def shares(self, before, options):
        rows = [self.ids(before + option) for option in options]
        return normalised([sum(logprob(row[:at], row[at]) for at in range(1, len(row))) for row in rows])

    def route(self, method, path, headers, content):
        if path == "/tokenize":
            return failure(404) if path in self.lacks else Answer({"tokens": self.prompt(json.loads(content))})

    def script(self, request):
        body = {key: value for key, value in request.body.items() if key not in self.lacks}
        if "prompt" not in body and "continue_final_message" not in body:
            return self.thinks
        ids = self.prompt(body)
        answer = completion("x", "length", usage=(len(ids), 1))
        choice = answer.body["choices"][0]
        if "logprob_token_ids" in body:
            top = [{"token": f"token_id:{id}", "logprob": logprob(ids, id)} for id in body["logprob_token_ids"]]
            choice["logprobs"] = {"content": [{"token": "token_id:0", "logprob": -1, "top_logprobs": top}]}
        if "prompt_logprobs" in body:
            scored = [{ids[at]: {"logprob": logprob(ids[:at], ids[at])}} for at in range(1, len(ids))]
            (choice if "prompt" in body else answer.body)["prompt_logprobs"] = [None, *scored]
        return answer


def normalised(logprobs):
    weights = [math.exp(value - max(logprobs)) for value in logprobs]
    return [weight / sum(weights) for weight in weights]


def weigh(server, model, options=(" 1", " 2"), **settings):
    server.route, server.script = model.route, model.script
    backend = OpenAIBackend(RuntimeConfig(), base_url=server.url, model="m", exact_logprobs=True, **settings)
    ((_, reply),) = backend.generate([Request((Message("user", ("Which?",)),), lead="Solution:", options=options)])
    return reply


@pytest.mark.parametrize(
    ("model", "options", "calls"),
    [
        (ToyVllm(), (" 1", " 2"), 1),
        (ToyVllm(token=r"\w+|\W"), (" 1", " 2"), 1),
        (ToyVllm(token=r"\w+|\W", trims=True), (" 1", " 2"), 2),
        (ToyVllm(), (" a cat", " a dog barks", " none"), 3),
        (ToyVllm(lacks=["/tokenize"]), (" 1", " 2"), 2),
        (ToyVllm(lacks=["logprob_token_ids"]), (" 1", " 2"), 3),
    ],
)
def test_choice_is_exact_however_the_options_are_tokenized(server, model, options, calls):
    reply = weigh(server, model, options)

    assert normalised(reply.logprobs) == pytest.approx(model.shares("<user>Which?<assistant>Solution:", options))
    assert (len(server.requests), reply.served_model) == (calls, "served-1")


def test_choice_is_weighed_after_the_thought(server):
    reply = weigh(server, model := ToyVllm(), thinking_tokens=500)

    before = f"<user>Which?<assistant><think>\n{THOUGHT.strip()}\n</think>\n\nSolution:"
    assert normalised(reply.logprobs) == pytest.approx(model.shares(before, (" 1", " 2")))
    assert (reply.reasoning, reply.completion_tokens) == (THOUGHT.strip(), 101)


def test_a_thought_that_is_cut_off_is_not_weighed(server):
    model = ToyVllm()
    model.thinks = completion(None, "length", reasoning=THOUGHT)

    reply = weigh(server, model, thinking_tokens=5)

    assert (reply.stop, reply.logprobs, len(server.requests)) == ("length", None, 1)


@pytest.mark.parametrize(
    ("model", "said"),
    [(ToyVllm(drops_thoughts=True), "drops the thought"), (ToyVllm(lacks=["/tokenize", "prompt_logprobs"]), "is vLLM")],
)
def test_what_cannot_be_exact_stops_the_run(server, model, said):
    with pytest.raises(UserError, match=said):
        weigh(server, model, thinking_tokens=500)


@pytest.mark.slow
def test_likelihood_scores_each_story_as_plain_text(lab, server):
    model = ToyVllm()
    server.route, server.script = model.route, model.script

    (row,) = lab.run(*server.role(preset="vllm", model="m"), "prompt=likelihood", "subset.limit=1").predictions

    stories = [request.body["prompt"] for request in server.requests]
    assert [request.path for request in server.requests] == ["/v1/completions"] * 2
    assert sorted(row["probabilities"].values()) == pytest.approx(sorted(model.shares("", stories)))


def levels(capacity, overloaded_above=math.inf):
    """The limit after each of 4,000 calls to a simulated server that serves so many at once and queues the rest."""
    now, retries, ends, free, seen = 0.0, 0, [], [0.0] * capacity, []
    limit, durations = ConcurrencyLimit(8, 256, lambda: now), random.Random(0)
    for _ in range(4000):
        while len(ends) < limit.level:
            retries += len(ends) >= overloaded_above
            end = max(now, heapq.heappop(free)) + durations.uniform(0.5, 1.5)
            heapq.heappush(free, end)
            heapq.heappush(ends, end)
        now = heapq.heappop(ends)
        limit.note_finished(retries)
        seen.append(limit.level)
    return seen


@pytest.mark.parametrize(("capacity", "least", "most"), [(4, 8, 16), (50, 64, 128), (1000, 256, 256)])
def test_the_concurrency_settles_near_the_servers_capacity(capacity, least, most):
    assert least <= statistics.median(levels(capacity)[1000:]) <= most


def test_the_concurrency_stays_below_a_level_that_is_refused():
    assert statistics.median(levels(1000, overloaded_above=40)[1000:]) == 32


@pytest.mark.parametrize(("concurrency", "grows"), [("auto", True), (8, False)])
def test_only_an_automatic_concurrency_grows(server, concurrency, grows):
    def script(request):
        if grows and 40 < request.number <= 52:
            server.await_requests(52)
        return completion()

    server.script = script
    backend = OpenAIBackend(RuntimeConfig(concurrency=concurrency), base_url=server.url, model="m", max_concurrency=64)
    list(backend.generate([Request((Message("user", (str(number),)),)) for number in range(52)]))

    assert (server.most_in_flight > 8) == grows
