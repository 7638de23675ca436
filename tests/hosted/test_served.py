"""What a server says about its model: which weights it has, and how long a prompt and a reply may be."""

import pytest
from faulty_server import DROP, Answer, completion, failure

from seethink.core.errors import UserError
from seethink.core.messages import Message, Request

LONG_LIMIT = {"max_new_tokens": 8192, "limit_is_default": True}


def vllm(weights, **fields):
    return {"/v1/models": Answer({"data": [{"id": "other", "root": "x"}, {"id": "m", "root": weights, **fields}]})}


def llama_cpp(weights):
    models = Answer({"data": [{"id": "alias", "owned_by": "llamacpp"}]})
    return {"/v1/models": models, "/props": Answer({"model_path": weights})}


def ollama(weights):
    tags = Answer({"models": [{"name": "m:latest", "digest": weights}]})
    return {"/v1/models": Answer({"data": [{"id": "n:7b"}, {"id": "m:latest"}]}), "/api/tags": tags}


@pytest.mark.parametrize("kind", [vllm, llama_cpp, ollama])
def test_other_weights_under_the_same_name_are_asked_again(ask, server, kind):
    calls = []
    for weights in ("first", "second", "first"):
        server.pages = kind(weights)
        ask(2)
        calls.append(len(server.requests))

    assert calls == [2, 4, 4]


def test_weights_that_are_written_over_are_asked_again(ask, server, tmp_path):
    server.pages = llama_cpp(str(weights := tmp_path / "model.gguf"))
    for content in ("first", "the second", "the second"):
        weights.write_text(content)
        ask()

    assert len(server.requests) == 2


@pytest.mark.parametrize("name", ["second", "first"])
def test_a_server_that_comes_back_with_other_weights_stops_the_run(ask, server, stored_replies, tmp_path, name):
    def script(request):
        if request.number == 3:
            server.pages = vllm(name)
            (tmp_path / name).write_text("trained for longer")
        return DROP if request.number == 3 else completion()

    (tmp_path / "first").write_text("trained")
    server.pages, server.script = vllm("first"), script

    with pytest.raises(UserError, match=f"now serves {name}#.*, and served first#.* when the run began"):
        ask(9, concurrency=1)
    assert (len(server.requests), stored_replies()) == (3, 2)


def test_a_server_that_cannot_say_what_it_serves_just_now_adds_no_reply_to_known_weights(caller, server):
    server.pages = vllm("first")

    with pytest.raises(UserError, match="HTTP 500"), caller() as asking:
        server.pages = {"/v1/models": failure(500)}
        asking.ask([Request((Message("user", ("Hello",)),))])
    assert not server.requests


def limits_sent(server):
    return [request.body.get("max_tokens") for request in server.requests]


@pytest.mark.parametrize(
    ("message", "sent"),
    [
        ("max_tokens is too large: 8192. This model supports at most 4096 completion tokens", [8192, 4096, 4096]),
        ("max_tokens: 8192 > 4096, the most output tokens for claude-3-haiku-20240307", [8192, 4096, 4096]),
        ("This model's maximum context length is 8200 tokens. However, you requested 8692", [8192, None] * 2),
        ("`inputs` tokens + `max_new_tokens` must be <= 8200. Given: 500 `inputs` tokens", [8192, None] * 2),
    ],
)
def test_only_a_default_limit_shrinks_to_what_the_model_takes(ask, server, message, sent):
    server.script = lambda request: failure(400, message) if request.body.get("max_tokens") == 8192 else completion()

    assert [reply.stop for reply in ask(2, concurrency=1, **LONG_LIMIT)] == ["stop"] * 2
    assert limits_sent(server) == sent
    with pytest.raises(UserError, match=r"8192|8200"):
        ask(["another"], max_new_tokens=8192)


def test_a_default_limit_beyond_the_stated_context_is_not_sent(ask, server):
    server.pages = vllm("weights", max_model_len=2048)

    ask(**LONG_LIMIT)

    assert limits_sent(server) == [None]


@pytest.mark.parametrize("kept", [2048, 1026])
@pytest.mark.parametrize(("words", "stop", "calls"), [(700, "stop", 1), (1024, "stop", 2), (2100, "error", 2)])
@pytest.mark.parametrize("sign", ["preset", "fingerprint"])
def test_a_prompt_that_the_server_cuts_is_an_error(caller, server, kept, words, stop, calls, sign):
    def script(request):
        tokens = len(request.body["messages"][0]["content"].split())
        answer = completion(usage=(tokens if tokens <= 2048 else kept, 1))
        return Answer(answer.body | ({"system_fingerprint": "fp_ollama"} if sign == "fingerprint" else {}))

    server.script = script

    with caller(cuts_prompts=sign == "preset", accept_errors=1) as asking:
        (reply,) = asking.ask([Request((Message("user", ("word " * words,)),))])

    assert (reply.stop, len(server.requests)) == (stop, calls)
