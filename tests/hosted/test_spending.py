import signal
import subprocess
import sys
import threading

import pytest
from faulty_server import HANG, PATIENCE, completion, failure

from seethink.core.messages import Message, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.models.caller import Caller
from seethink.models.hosted.dispatch import Dispatcher

ONE_A_CALL = {"price_input": 5000, "price_output": 50_000}  # with 100 tokens in and 10 out


@pytest.fixture
def draining(monkeypatch):
    """Set when the run has begun to stop."""
    event, drain = threading.Event(), Dispatcher.drain
    monkeypatch.setattr(Dispatcher, "drain", lambda dispatcher: event.set() or drain(dispatcher))
    return event


def test_cost_counts_new_calls_and_thinking_that_only_the_total_shows(lab, server):
    server.script = lambda request: completion(usage=(100, 10, 130))
    lab.run(*server.role(), "subset.limit=1")

    usage = lab.run(*server.role(**ONE_A_CALL)).usage["reason"]

    assert (usage["prompt_tokens"], usage["completion_tokens"], usage["cost"]) == (1100, 330, 22)


def test_the_cap_stops_the_run_and_a_rerun_goes_on(lab, server):
    overrides = [*server.role(**ONE_A_CALL, max_cost=4), "runtime.concurrency=1"]

    assert "max_cost=4 is reached: 4 calls cost 4. Finished calls are kept, and 8 are left" in lab.fails(
        "run", *overrides
    )
    assert "4 are left" in lab.fails("run", *overrides)
    assert lab.run(*overrides).usage["reason"]["cost"] == 4
    assert len(server.requests) == 12


def test_a_cap_of_zero_allows_only_stored_replies(lab, server):
    lab.run(*server.role(), "subset.limit=1")

    assert lab.run(*server.role(max_cost=0), "subset.limit=1").usage["reason"]["cached"] == 1
    assert "11 replies are not stored" in lab.fails("run", *server.role(max_cost=0))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("first", "said", "kept"),
    [(failure(429, code="insufficient_quota"), "429", 3)],
)
def test_calls_in_flight_are_stored_when_the_run_stops(lab, server, draining, stored_replies, first, said, kept):
    def script(request):
        server.await_requests(4)
        if request.number == 1:
            return first
        draining.wait(PATIENCE)
        return completion()

    server.script = script

    assert said in lab.fails("run", *server.role(), "runtime.concurrency=4")
    assert (len(server.requests), stored_replies()) == (4, kept)


def test_a_cap_without_prices_is_refused(lab, server):
    assert "needs reasoner.price_input and reasoner.price_output" in lab.fails("run", *server.role(max_cost=1))
    assert "needs reasoner.price_output" in lab.fails("run", *server.role(price_input=1))
    assert server.requests == []


def test_a_server_that_reports_no_usage_cannot_slip_under_the_cap(lab, server, stored_replies):
    server.script = lambda request: completion(usage=None)

    assert "no token counts" in lab.fails("run", *server.role(**ONE_A_CALL, max_cost=99), "runtime.concurrency=1")
    assert (len(server.requests), stored_replies()) == (1, 1)

    lab.run(*server.role(**ONE_A_CALL))
    assert "cost leaves out 11 replies" in lab.err


def test_the_cap_holds_for_a_back_end_of_the_users_own(lab):
    prices = ["reasoner.price_input=100000", "reasoner.price_output=0"]

    assert "3 calls cost 3" in lab.fails("run", *prices, "reasoner.max_cost=2.5")
    assert lab.run().usage["reason"]["cached"] == 3


@pytest.mark.parametrize(("presses", "kept"), [(1, 4), (2, 0)])
def test_ctrl_c_stores_the_calls_in_flight_unless_it_comes_twice(lab, server, stored_replies, presses, kept):
    released = threading.Event()
    server.script = lambda request: HANG if presses == 2 else released.wait(PATIENCE) and completion()
    # A shell's background job inherits an ignored SIGINT.
    program = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); from seethink.cli import main; main()"
    command = [sys.executable, "-c", program, "run", *server.role(), "runtime.concurrency=4"]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            server.await_requests(4)
            process.send_signal(signal.SIGINT)
            assert any("4 calls in flight" in line for line in process.stderr)
            if presses == 2:
                process.send_signal(signal.SIGINT)
            released.set()
            assert process.wait(PATIENCE / 2) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()

    assert (len(server.requests), stored_replies()) == (4, kept)


def test_a_caller_accounts_for_stored_replies_too(tmp_path, server):
    def caller(**prices):
        target = {"_target_": "seethink.models.hosted.OpenAIBackend"}
        config = ModelConfig(choice="m", label="m", base_url=server.url, model="m", **target, **prices)
        return Caller(config, "reasoner", tmp_path / "store", RuntimeConfig(), lambda pictures: None)

    old, new = (Request((Message("user", (text,)),)) for text in ("old", "new \ud83d"))
    server.script = lambda request: completion(model=f"served-{3 - request.number}")
    with caller() as earlier:
        (reply,) = earlier.ask([old])

    with caller(**ONE_A_CALL) as later:
        assert (later.stored([new, old, old]), later.calls, len(server.requests)) == ([None, reply, reply], 0, 1)
        later.ask([old, new, old])

    assert later.served_models == ["served-1", "served-2"]
    assert (later.spent.cost, later.worth.cost, later.worth.prompt_tokens) == (1, 2, 200)
