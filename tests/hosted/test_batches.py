import inspect
import itertools

import pytest
from batch_service import BatchService
from faulty_server import DROP, Answer, completion, failure, listing

from seethink.core.errors import UserError
from seethink.models.caller import Caller
from seethink.models.hosted import batch_records, batches
from seethink.models.hosted.connection import Connection

ONE_A_CALL = {"price_input": 10_000, "price_output": 100_000}  # at half price, with 100 tokens in and 10 out


class Killed(Exception):
    pass


def asked(line):
    return int(line["body"]["messages"][0]["content"])


@pytest.fixture
def service(server):
    server.route = service = BatchService()
    service.script = lambda line, batch: completion(f"reply {asked(line)}")
    return service


@pytest.fixture
def ask(ask):
    def ask_in_batches(numbers, **settings):
        return [reply.text or reply.stop for reply in ask(numbers, concurrency=1, **{"batch": True} | settings)]

    return ask_in_batches


def replies(numbers):
    return [f"reply {number}" for number in numbers]


def submitted(service):
    return [sorted(map(asked, lines)) for lines in service.submitted]


@pytest.mark.slow
def test_a_batch_costs_half_and_shares_its_replies_with_direct_calls(lab, server, service):
    service.script = lambda line, batch: completion("Solution: 1\u2028")
    lab.run(*server.role(), "subset.limit=2")

    run = lab.run(*server.role(batch=True, **ONE_A_CALL))
    usage, (lines,) = run.usage["reason"], service.submitted

    assert (usage["cached"], usage["computed"], usage["cost"], len(lines)) == (2, 10, 10, 10)
    assert lines[0]["body"].keys() == server.requests[0].body.keys()
    assert (lab.run(*server.role()).path, len(server.requests)) == (run.path, 2)
    assert not list(lab.root.rglob("batches/*"))


@pytest.mark.slow
def test_options_are_weighed_in_a_batch_too(lab, server, service):
    service.script = lambda line, batch: listing(["2"], 0, {"2": 0.75, "1": 0.25})

    (row,) = lab.run(*server.role(batch=True), "prompt=choice", "subset.limit=1").predictions

    assert row["probabilities"] == pytest.approx({"Left": 0.25, "Right": 0.75})


@pytest.mark.parametrize(("limit", "value"), [("MOST_LINES", 2), ("MOST_BYTES", 500)])
def test_calls_are_split_to_the_limits(ask, service, monkeypatch, limit, value):
    monkeypatch.setattr(batches, limit, value)

    assert ask(range(5)) == replies(range(5))
    assert submitted(service) == [[0, 1], [2, 3], [4]]


@pytest.mark.slow
def test_a_kill_at_any_step_submits_no_call_twice(ask, service, monkeypatch):
    """The process dies before or after each request, and each write or removal of a record, in turn."""
    steps = itertools.count()

    def pass_a_point():
        if next(steps) == fatal:
            raise Killed

    def mortal(function):
        def step(*arguments):
            pass_a_point()
            return (function(*arguments), pass_a_point())[0]

        async def awaited_step(*arguments):
            pass_a_point()
            return (await function(*arguments), pass_a_point())[0]

        return awaited_step if inspect.iscoroutinefunction(function) else step

    for owner, name in [(Connection, name) for name in ("download", "post")] + [
        (batch_records.BatchRecord, "save"),
        (Caller, "_keep_batch"),
    ]:
        monkeypatch.setattr(owner, name, mortal(getattr(owner, name)))
    monkeypatch.setattr(batches, "MOST_LINES", 1)

    for attempt in itertools.count(1):
        steps, fatal, before = itertools.count(), attempt - 1, len(service.batches)
        try:
            ask(range(2), attempt=attempt)
            break
        except Killed:
            fatal = None
        assert ask(range(2), attempt=attempt) == replies(range(2))
        assert sorted(submitted(service)[before:]) == [[0], [1]]

    assert attempt > 30


@pytest.mark.parametrize("lost", [DROP, failure(502), Answer(b"<html>")])
def test_a_batch_that_was_created_without_an_answer_is_found_among_others(ask, server, service, lost):
    def route(method, address, headers, content):
        answer = service(method, address, headers, content)
        if (method, address) != ("POST", "/v1/batches"):
            return answer
        service.batches += [{"id": f"batch_{number}", "input_file_id": "another's"} for number in range(1, 6)]
        return lost

    server.route = route

    assert (ask([7]), len(service.batches)) == (replies([7]), 6)


def test_a_later_run_collects_the_whole_batch_whatever_it_asks_for(ask, server, service):
    service.is_stalled = True
    for _ in range(2):
        with pytest.raises(UserError, match="Run the same command later"):
            ask(range(4), batch_timeout=0)
    service.is_stalled = False

    assert ask([0], batch=False, max_cost=0) == replies([0])
    assert ask(range(5)) == replies(range(5))
    assert (submitted(service), server.requests) == ([[0, 1, 2, 3], [4]], [])


def test_failed_and_expired_lines_are_asked_again(ask, service):
    first = [
        completion("reply 0"),
        None,
        failure(500),
        Answer({"choices": []}),
        failure(400),
        failure(400, code="content_filter"),
    ]
    service.script = lambda line, batch: completion(f"reply {asked(line)}") if batch else first[asked(line)]
    service.ending = lambda lines, batch: "completed" if batch else "expired"

    assert ask(range(6)) == [*replies(range(4)), "error", "refusal"]
    assert ask(range(6)) == [*replies(range(5)), "refusal"]
    assert submitted(service)[1:] == [[1, 2, 3], [4]]


def test_a_batch_that_always_fails_ends_with_the_services_reason(ask, service):
    service.ending = lambda lines, batch: {"code": "invalid_request", "message": "no such deployment"}

    with pytest.raises(UserError, match="batch failed: no such deployment"):
        ask(range(2))
    assert len(service.batches) == 3


def test_a_full_queue_halves_the_batches(ask, service):
    service.ending = lambda lines, batch: {"code": "token_limit_exceeded"} if len(lines) > 2 else "completed"

    assert ask(range(5)) == replies(range(5))
    assert submitted(service)[1:] == [[0, 1], [2, 3], [4]]


@pytest.mark.parametrize(
    ("ending", "second", "said"),
    [("cancelled", None, "was cancelled"), ("completed", failure(429, code="insufficient_quota"), "Add credit")],
)
def test_a_batch_that_stops_the_run_keeps_what_finished(ask, service, ending, second, said):
    service.script = lambda line, batch: completion("done") if batch or asked(line) else second
    service.ending = lambda lines, batch: "completed" if batch else ending

    with pytest.raises(UserError, match=said):
        ask(range(2))
    assert (ask(range(2)), submitted(service)) == (["done"] * 2, [[0, 1], [0]])


def test_a_batch_that_cannot_be_found_is_not_paid_for_again_unasked(ask, service):
    with pytest.raises(UserError, match="batch_timeout"):
        ask([0], batch_timeout=0)
    service.batches.clear()

    with pytest.raises(UserError, match=r"with the key that submitted the batch.* delete .*\.json"):
        ask([0])
    assert service.batches == []


def spoilt(answer, path, how):
    """Returns what a service might give in place of a finished batch's state or results."""
    if "/content" in path:
        first_line, _, rest = answer.body.partition(b"\n")
        files = {"empty file": b"", "lost line": first_line, "torn file": first_line + b"\n" + rest[:40]}
        return Answer(files.get(how, answer.body))
    lost = {"no file": ["output_file_id"], "no file and no counts": ["output_file_id", "request_counts"]}.get(how, ())
    return Answer({name: value for name, value in answer.body.items() if name not in lost})


@pytest.mark.parametrize("ending", ["completed", "expired"])
@pytest.mark.parametrize("how", ["no file", "no file and no counts", "empty file", "lost line", "torn file"])
@pytest.mark.parametrize("answers", [2, 999])
def test_results_that_are_paid_for_are_never_asked_for_again(ask, server, service, ending, how, answers):
    left = itertools.count(answers, -1)

    def route(method, path, *rest):
        answer = service(method, path, *rest)
        is_final = method == "GET" and service.batches[0]["status"] == ending
        return spoilt(answer, path, how) if is_final and next(left) > 0 else answer

    server.route, service.ending = route, lambda lines, batch: ending
    if answers > 2:
        with pytest.raises(UserError, match=r"no result for [34] calls.* delete .*\.json"):
            ask(range(4))
        server.route = service

    assert (ask(range(4)), len(service.batches)) == (replies(range(4)), 1)


def test_the_input_file_is_awaited_until_it_is_processed(ask, server, service):
    states = ["processed", "running", "pending"]

    def route(method, path, *rest):
        if path == "/v1/batches" and states:
            return failure(400, "the file is not processed")
        answer = Answer({"id": "file-0"}) if path == "/v1/files/file-0" else service(method, path, *rest)
        return Answer(answer.body | {"status": states.pop()}) if path in ("/v1/files", "/v1/files/file-0") else answer

    server.route = route

    assert ask([0]) == replies([0])


def test_a_default_limit_that_is_rejected_is_lowered_for_the_next_batch(ask, service):
    too_large = failure(400, "max_tokens is too large: 8192. This model supports at most 4096 completion tokens")
    service.script = lambda line, batch: too_large if line["body"]["max_tokens"] > 4096 else completion("done")

    assert ask(range(3), max_new_tokens=8192, limit_is_default=True) == ["done"] * 3


def test_no_more_is_submitted_than_the_cap_covers(ask, service):
    prices = {"price_input": 0, "price_output": 200_000}

    with pytest.raises(UserError, match="max_cost=3 is reached: 3 calls cost 3"):
        ask(range(9), max_cost=3, **prices)
    assert submitted(service) == [[0], [1, 2]]


def test_a_large_job_with_no_room_to_think_tries_a_few_calls_first(ask, service):
    service.script = lambda line, batch: completion(None, "length")

    with pytest.raises(UserError, match=r"reasoner\.thinking_tokens"):
        ask(range(300), thinking_tokens=0)
    assert [len(lines) for lines in service.submitted] == [32]


def test_a_server_without_a_batch_api_says_so(ask, server):
    server.route = lambda *request: failure(404)

    with pytest.raises(UserError, match="set `batch` to false"):
        ask([0])
