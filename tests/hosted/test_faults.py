import socket
import threading
import time
from collections import Counter
from email.utils import formatdate

import pytest
from faulty_server import DROP, HANG, PATIENCE, Answer, completion, failure

from seethink.core.errors import UserError
from seethink.models.hosted.dispatch import Dispatcher

RETRYABLE = {
    "429": failure(429),
    "500": failure(500),
    "408": failure(408),
    "dropped": DROP,
    "cut short": Answer(b'{"choi', headers={"Content-Length": 100, "Connection": "close"}),
    "not JSON": Answer(b"<html>\xff gateway</html>", headers={"Content-Type": "text/html"}),
    "broken JSON": Answer(b'{"choices": ['),
    "other JSON": Answer([1, 2]),
    "error in a 200": failure(200),
    "only usage": Answer({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}),
    "aborted": completion("Solution: 2", finish="abort"),
}


def stops(replies):
    return Counter(reply.stop for reply in replies)


@pytest.mark.parametrize("fault", RETRYABLE)
def test_a_transient_error_is_retried(ask, server, fault):
    server.script = lambda request: RETRYABLE[fault] if request.attempt < 3 else completion()

    assert ([reply.text for reply in ask(2)], len(server.requests)) == (["Solution: 1"] * 2, 6)


def test_a_time_out_is_retried_and_then_named(ask, server):
    server.script = lambda request: HANG

    with pytest.raises(UserError, match=r"`timeout` of 0\.3 s"):
        ask(timeout=0.3, retries=1)
    server.await_requests(2)


def test_faults_that_outlast_the_retries_fail_the_stage_and_only_they_are_asked_again(ask, server, waits):
    server.script = lambda request: failure(503, "overloaded") if request.item == 3 else completion()

    with pytest.raises(UserError, match=r"1 of 12 calls .* HTTP 503: overloaded"):
        ask(12, retries=3)
    assert len(server.requests) == 11 + 4
    assert all(least <= wait <= least * 1.25 for wait, least in zip(waits, [1, 2, 4], strict=True))

    assert stops(ask(12, retries=0, accept_errors=0.1)) == {"stop": 11, "unavailable": 1}
    server.script = lambda request: completion()
    assert (stops(ask(12)), len(server.requests)) == ({"stop": 12}, 15 + 1 + 1)


@pytest.mark.parametrize("header", ["seconds", "milliseconds", "date"])
def test_retry_after_is_honoured(ask, server, waits, header):
    headers = {
        "seconds": lambda: {"Retry-After": 300},
        "milliseconds": lambda: {"Retry-After-Ms": 300_000},
        "date": lambda: {"Retry-After": formatdate(time.time() + 300, usegmt=True)},
    }[header]
    server.script = lambda request: failure(429, headers=headers()) if request.attempt == 1 else completion()

    ask()

    assert waits == [pytest.approx(300, abs=20 if header == "date" else 0.25)]


@pytest.mark.parametrize(
    "answer",
    [
        failure(400, "that field is unknown"),
        Answer([{"error": {"code": 400, "message": "that field is unknown"}}], 400),
        Answer({"detail": "that field is unknown"}, 422),
        Answer(b"that field\nis unknown", 413),
    ],
)
def test_a_rejected_item_is_an_error_with_the_servers_message_and_is_not_retried(ask, server, stored_replies, answer):
    server.script = lambda request: answer if request.item == 2 else completion()

    replies = ask(3, limit_is_default=True)

    assert [reply.error for reply in replies if reply.failed] == [f"HTTP {answer.status}: that field is unknown"]
    assert (len(server.requests), stored_replies()) == (3, 2)


@pytest.mark.slow
def test_every_kind_of_answer_gives_its_item_the_right_status_and_only_errors_are_asked_again(lab, server):
    answers = [
        *(completion(text, finish) for text, finish in [(None, "length"), (None, "stop"), ("", "stop")]),
        completion(None, "length", reasoning="Solution: 1"),
        completion("<think>Solution: 1", "length"),
        failure(400, "Could not finish the message because max_tokens or model output limit was reached"),
        completion(None, refusal="Not that."),
        completion("Solution: 1", "content_filter"),
        failure(400, "that field is unknown"),
        failure(503),
        completion(),
        completion(),
    ]
    server.script = lambda request: answers[request.item - 1]

    for _ in range(2):
        run = lab.run(*server.role(retries=0, accept_errors=0.1))

    statuses = {status: count for status, count in run.metrics["status"].items() if count}
    assert (statuses, len(server.requests)) == ({"truncated": 6, "refused": 2, "error": 2, "ok": 2}, 12 + 2)
    assert "HTTP 400: that field is unknown" in [row.get("error") for row in run.predictions]


@pytest.mark.parametrize("answer", [failure(400), completion(None, "length"), completion(None, refusal="No.")])
def test_a_failed_caption_makes_its_item_an_error(lab, server, answer):
    server.script = lambda request: answer if request.item == 1 else completion("a drawing")

    run = lab.run(*server.role("captioner"), "subset.limit=2")

    assert (sorted(row["status"] for row in run.predictions), len(lab.calls())) == (["error", "ok"], 1)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (failure(401, "wrong key"), "HTTP 401: wrong key. Check `api_key_env`"),
        (Answer([{"error": {"message": "API key not valid."}}], 400), "API key not valid. Check `api_key_env`"),
        (failure(429, "no funds", "insufficient_quota"), "no funds. Add credit"),
        (failure(400, "Your credit balance is too low"), "Add credit"),
        (failure(429, headers={"Retry-After": 7200}), "a wait of 120 minutes"),
        (failure(404, "no such model"), "no such model. Check `model`"),
        (Answer(b"", 307, {"Location": "/v2/chat/completions"}), "moved to /v2"),
    ],
)
def test_a_fault_of_the_account_or_address_stops_at_once(ask, server, waits, answer, said):
    server.script = lambda request: answer

    with pytest.raises(UserError, match=said):
        ask(5, concurrency=1, accept_errors=1)
    assert (len(server.requests), waits) == (1, [])


def test_a_server_that_is_down_stops_the_run_at_once(ask, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"no connection.* Start the server"):
            ask(5, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")

    assert waits == []


@pytest.mark.parametrize(("status", "attempts"), [(400, 1), (500, 2)])
def test_a_server_that_begins_to_fail_every_call_is_given_up(ask, server, stored_replies, status, attempts):
    server.script = lambda request: completion() if request.item <= 5 else failure(status, "never again")

    with pytest.raises(UserError, match=r"10 calls in a row.* never again"):
        ask(48, concurrency=1, retries=1)
    assert (len(server.requests), stored_replies()) == (5 + 10 * attempts, 5)


def test_quick_rejections_do_not_outvote_a_slow_reply(ask, server, monkeypatch):
    failing, note = threading.Event(), Dispatcher._note

    def noting(dispatcher, reply):
        note(dispatcher, reply)
        if dispatcher._is_failing:
            failing.set()

    def script(request):
        if request.item == 1:
            failing.wait(PATIENCE)
        return failure(400) if 2 <= request.item <= 4 else completion()

    monkeypatch.setattr(Dispatcher, "_note", noting)
    server.script = script

    assert stops(ask(12, concurrency=2, give_up_after=3)) == {"stop": 9, "error": 3}


def test_items_that_overflow_the_context_never_stop_a_run_or_its_rerun(ask, server):
    overflow = failure(400, "This model's maximum context length is 8 tokens")
    server.script = lambda request: completion() if request.item == 12 else overflow

    for _ in range(2):
        assert stops(ask(12, concurrency=1, give_up_after=2)) == {"stop": 1, "error": 11}
