"""How each service's own answers are read, and how `thinking` reaches it."""

import pytest
from faulty_server import Answer, completion, failure

from seethink.config.catalogue import Catalogue
from seethink.core.errors import UserError
from seethink.core.messages import Generation, Message, Request
from seethink.core.schema import RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.models.hosted import OpenAIBackend

FLAGGED = {"code": 403, "message": "no", "metadata": {"reasons": ["violence"], "flagged_input": "invalid_api_key"}}


def call(server, answer, **settings):
    server.script = lambda request: answer
    settings = OpenAIBackend.pin({"base_url": server.url, "model": "m"} | settings, role="", needs_pictures=False)
    backend = OpenAIBackend(RuntimeConfig(), retries=1, **settings)
    ((_, reply),) = backend.generate([Request((Message("user", ("Hello",)),), Generation(max_new_tokens=8))])
    return reply


def gemini_quota(period):
    details = [{"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}]}, {"retryDelay": "41s"}]
    return Answer([{"error": {"code": 429, "message": "over the quota", "details": details}}], 429)


@pytest.mark.parametrize(
    ("answer", "stop", "calls"),
    [
        (Answer({"error": FLAGGED}, 403), "refusal", 1),
        (Answer({"error": FLAGGED}), "refusal", 1),
        (failure(400, code="content_filter"), "refusal", 1),
        (failure(400, "Output blocked by content filtering policy"), "refusal", 1),
        (completion(None, "SAFETY"), "refusal", 1),
        (completion([{"type": "refusal", "refusal": "No."}]), "refusal", 1),
        (failure(200, code=400), "error", 1),
        (Answer({"choices": [{"error": {"code": "400"}, "message": {"content": ""}}]}), "error", 1),
        (failure(200, code=502), "unavailable", 2),
        (Answer({"choices": [], "usage": {"prompt_tokens": 9}}), "unavailable", 2),
        (Answer({"usage": {"prompt_tokens": 9}}), "unavailable", 2),
        (Answer({"choices": [], "prompt_filter_results": {"content_filter": {}}}), "unavailable", 2),
        (Answer({"choices": [{"finish_reason": "stop"}]}), "unavailable", 2),
        (completion("", finish=None), "unavailable", 2),
        (completion([{"type": "novel", "value": "2"}]), "unavailable", 2),
        (completion("Solution", "insufficient_system_resource"), "unavailable", 2),
        (Answer({"choices": [{"finish_reason": "length"}]}), "length", 1),
    ],
)
def test_an_answer_without_text_is_told_for_what_it_is(server, answer, stop, calls):
    assert (call(server, answer).stop, len(server.requests)) == (stop, calls)


@pytest.mark.parametrize(
    ("content", "reasoning"),
    [
        ([{"type": "output_text", "text": "Solution"}, {"type": "output_text", "text": ": 2"}], None),
        (["Solution: 2"], None),
        ({"type": "text", "text": "Solution: 2"}, None),
        ([{"type": "thinking", "thinking": [{"type": "text", "text": "1?"}]}, {"text": "Solution: 2"}], "1?"),
        ([{"type": "reasoning", "text": "1?"}, {"type": "text", "text": "Solution: 2"}], "1?"),
    ],
)
def test_an_answer_in_parts_is_read_apart_from_the_thinking(server, content, reasoning):
    reply = call(server, completion(content))

    assert (reply.text, reply.reasoning, reply.stop) == ("Solution: 2", reasoning, "stop")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (gemini_quota("Day"), "day's quota"),
        (failure(403, "your account was flagged"), "Check `api_key_env`"),
        (failure(200, code=402), "Add credit"),
        (failure(400, "`temperature` may only be set to 1 when thinking is enabled"), "`temperature` to null"),
        (failure(400, '"thinking.type.enabled" is not supported for this model.'), r"extra_body\.thinking"),
        (Answer([{"error": {"message": "Logprobs is not enabled for this model"}}], 400), "decide=generate"),
        (Answer([{"error": {"message": 'Unknown name "logprobs": Cannot find field.'}}], 400), "decide=generate"),
        (failure(400, "`temperature` is deprecated for this model."), "anthropic_reasoning"),
        (failure(400, "Unsupported value: 'temperature' does not support 0"), "`temperature` to null"),
    ],
)
def test_a_fault_that_every_call_would_meet_stops_at_once(server, answer, said):
    with pytest.raises(UserError, match=said):
        call(server, answer)
    assert len(server.requests) == 1


def test_a_wait_that_is_given_in_the_body_is_honoured(server, waits):
    assert call(server, gemini_quota("Minute")).stop == "unavailable"
    assert waits == [pytest.approx(41, abs=0.25)]


@pytest.mark.parametrize(
    ("preset", "field", "on", "off"),
    [
        ("vllm", "chat_template_kwargs", *({"enable_thinking": on, "thinking": on} for on in (True, False))),
        ("ollama", "reasoning_effort", "medium", "none"),
        ("gemini", "reasoning_effort", "medium", "none"),
        ("openrouter", "reasoning", {"enabled": True}, {"enabled": False}),
    ],
)
def test_one_key_turns_thinking_on_or_off(server, tmp_path, preset, field, on, off):
    node = Catalogue(Workspace(tmp_path)).groups["reasoner"][preset]
    switch = {key: value for key, value in node.items() if key == "thinking_field"}

    for thinking in (True, False, None):
        call(server, completion(), thinking=thinking, **switch)

    sent = [(request.body.get(field), request.body["max_tokens"]) for request in server.requests]
    assert sent == [(on, 8200), (off, 8), (None, 8)]


def test_thinking_keeps_the_templates_other_arguments_and_says_when_it_is_ignored(server, capsys):
    call(server, completion(reasoning="Hmm"), thinking=False, extra_body={"chat_template_kwargs": {"style": "terse"}})

    assert server.requests[0].body["chat_template_kwargs"]["style"] == "terse"
    assert "thinks although `thinking` is false" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("own", "sent"),
    [
        ({"type": "adaptive"}, {"type": "adaptive"}),
        ({"budget_tokens": 2000}, {"type": "enabled", "budget_tokens": 2000}),
    ],
)
def test_the_users_own_thinking_fields_win(server, own, sent):
    call(server, completion(), thinking=True, thinking_field="thinking", extra_body={"thinking": own})

    assert server.requests[0].body["thinking"] == sent
