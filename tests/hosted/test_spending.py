"""What calls cost, and the caps of a role and of a whole command."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from batch_service import BatchService
from faulty_server import HANG, PATIENCE, completion, failure
from PIL import Image

from seethink import run_stage
from seethink.config.experiment import compose
from seethink.core.errors import UserError
from seethink.core.messages import Generation, Message, PictureFile, Reply, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.models.budget import Budget, Ledger
from seethink.models.hosted.dispatch import Dispatcher
from seethink.stages import STAGES

# The server counts 10 tokens a reply, which is also the limit, so a call costs 1 and cannot cost more.
ONE_A_CALL = {"price_input": 0, "price_output": 100_000, "max_new_tokens": 10}
FREE_CAPTIONS = ("captioner.price_input=0", "captioner.price_output=0")
FAKE_AT_ONE = ("reasoner.price_input=100000", "reasoner.price_output=0")


def numbered(count):
    return [Request((Message("user", (str(number),)),), Generation(max_new_tokens=10)) for number in range(count)]


@pytest.fixture
def picture(tmp_path):
    Image.new("RGB", (4, 4)).save(path := tmp_path / "picture.png")
    return PictureFile("hash", path, path.name)


def test_cost_counts_new_calls_and_thinking_that_only_the_total_shows(server, caller):
    server.script = lambda request: completion(usage=(100, 10, 130), model=f"served-{3 - request.number}")
    old, new = (Request((Message("user", (text,)),)) for text in ("old", "new \ud83d"))
    with caller() as earlier:
        (reply,) = earlier.ask([old])

    with caller(price_input=5000, price_output=50_000) as later:
        assert (later.stored([new, old, old]), later.calls, len(server.requests)) == ([None, reply, reply], 0, 1)
        later.ask([old, new, old])

    assert later.served_models == ["served-1", "served-2"]
    assert (later.spent.cost, later.worth.cost, later.worth.completion_tokens) == (2, 4, 60)


@pytest.mark.parametrize(
    ("prices", "cost"), [({}, 10 + 30 + 60 * 1.25), ({"price_cache_read": 1e5, "price_cache_write": 2e6}, 10 + 3 + 120)]
)
def test_cached_tokens_have_prices_of_their_own(server, caller, prices, cost):
    answer = completion()
    answer.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 30, "cache_write_tokens": 60}
    server.script = lambda request: answer

    for _ in ("new", "stored"):
        with caller(price_input=1e6, price_output=0, **prices) as asking:
            asking.ask(numbered(1))
        assert asking.worth.cost == cost


def test_the_cap_stops_the_run_and_a_rerun_goes_on(ask, server):
    with pytest.raises(UserError, match=r"max_cost=4 is reached: 4 calls cost 4\. .* 6 are left"):
        ask(10, concurrency=64, max_cost=4, **ONE_A_CALL)
    with pytest.raises(UserError, match="2 are left"):
        ask(10, concurrency=64, max_cost=4, **ONE_A_CALL)
    with pytest.raises(UserError, match=r"2 replies are not stored, and reasoner\.max_cost=0 allows no new call"):
        ask(10, max_cost=0)
    ask(10, max_cost=4, **ONE_A_CALL)
    ask(10, max_cost=0)

    assert len(server.requests) == 10


def test_the_first_call_goes_alone_and_the_others_side_by_side(ask, server):
    alone = []

    def script(request):
        if request.number == 1:
            threading.Event().wait(0.05)
            alone.append(len(server.requests))
        else:
            server.await_requests(9)
        return completion()

    server.script = script
    ask(9, max_cost=99, **ONE_A_CALL)

    assert (alone, server.most_in_flight) == ([1], 8)


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("pictures", [1, 3])
def test_pictures_that_are_dearer_than_expected_pass_the_cap_by_one_call_at_most(ask, server, picture, batch, pictures):
    server.route = service = BatchService()
    server.script = service.script = lambda *request: completion(usage=(25_000 * pictures, 10))
    prices = {"price_input": 40 * (1 + batch) / pictures, "price_output": 0}  # a call costs 1

    for run in (1, 2):
        with pytest.raises(UserError, match="5 calls cost 5"):
            ask(40, concurrency=64, pictures=[picture] * pictures, max_cost=4.5, batch=batch, **prices)
        assert len(server.requests) + sum(map(len, service.submitted)) == 5 * run


def test_the_first_picture_goes_alone_after_any_number_of_texts(picture):
    model = ModelConfig(choice="m", label="m", _target_="fake_models.Scripted", max_cost=99, **ONE_A_CALL)
    budget, texts = Budget(model, "reasoner", RuntimeConfig()), numbered(3)
    shown = [Request((Message("user", (picture, text)),), Generation(max_new_tokens=10)) for text in "ab"]
    budget.settle(*budget.reserve(texts), Reply("1", prompt_tokens=9, completion_tokens=1))

    assert budget.reserve([*texts[1:], *shown]) == texts[1:]
    budget.release()
    assert budget.reserve([*shown, *texts[1:]]) == shown[:1]


@pytest.mark.parametrize("lost", [HANG, failure(504)])
def test_an_unanswered_attempt_counts_at_its_ceiling(ask, server, lost):
    server.script = lambda request: completion() if request.number == 1 else lost

    with pytest.raises(UserError, match="1 calls cost 1, and calls that are not answered may cost 4"):
        ask(20, concurrency=64, timeout=2 if lost is HANG else 99, max_cost=5, **ONE_A_CALL)
    server.await_requests(5)
    assert len(server.requests) == 5


def test_a_refused_attempt_costs_nothing(ask, server):
    server.script = lambda request: failure(429) if request.attempt < 3 else completion()

    assert len(ask(3, max_cost=3, **ONE_A_CALL)) == 3


def test_a_cap_without_prices_is_refused(ask):
    with pytest.raises(UserError, match=r"needs reasoner\.price_input and reasoner\.price_output"):
        ask(max_cost=1)
    with pytest.raises(UserError, match=r"needs reasoner\.price_output"):
        ask(price_input=1)


@pytest.mark.slow
def test_a_preset_does_not_lend_its_prices_to_another_model(lab):
    def prices(*overrides):
        reasoner = compose(Workspace(lab.root), ["reasoner=gpt_4_turbo", *overrides])[0].reasoner
        return reasoner.price_input, reasoner.price_output

    lab.write_yaml("conf/reasoner/mine.yaml", {"defaults": ["gpt_4_turbo", "_self_"], "model": "other"})

    assert prices("reasoner.model=gpt-4-turbo-2024-04-09", "reasoner.price_input=9") == (9, 30)
    assert prices("reasoner.model=other") == prices("reasoner=mine") == (None, None)
    assert prices("reasoner.model=other", "reasoner.price_input=1", "reasoner.price_output=2") == (1, 2)
    with pytest.raises(UserError, match="million tokens of other"):
        prices("reasoner.model=other", "reasoner.max_cost=1")


def test_a_server_that_reports_no_usage_cannot_slip_under_the_cap(ask, server, stored_replies, capsys):
    server.script = lambda request: completion(usage=None)

    with pytest.raises(UserError, match="no token counts"):
        ask(12, max_cost=99, **ONE_A_CALL)
    assert (len(server.requests), stored_replies()) == (1, 1)

    ask(12, **ONE_A_CALL)
    assert "cost leaves out 11 replies" in capsys.readouterr().err


def test_calls_in_flight_are_stored_when_a_fault_stops_the_run(ask, server, stored_replies, monkeypatch):
    draining, drain = threading.Event(), Dispatcher.drain
    monkeypatch.setattr(Dispatcher, "drain", lambda dispatcher: draining.set() or drain(dispatcher))

    def script(request):
        server.await_requests(4)
        if request.number == 1:
            return failure(429, code="insufficient_quota")
        draining.wait(PATIENCE)
        return completion()

    server.script = script

    with pytest.raises(UserError, match="429"):
        ask(12, concurrency=4)
    assert (len(server.requests), stored_replies()) == (4, 3)


def test_parallel_jobs_pass_the_cap_by_one_call_in_all(caller, server, tmp_path):
    def job(asking):
        with pytest.raises(UserError, match=r"runtime\.max_cost=9\.5 is reached"), asking:
            asking.ask(numbered(30))

    ledgers = [Ledger(tmp_path / "ledger.json", run) for run in "abc"]
    callers = [caller({"max_cost": 9.5}, ledger, model=ledger.run, **ONE_A_CALL) for ledger in ledgers]
    with ThreadPoolExecutor() as pool:
        list(pool.map(job, callers))

    assert len(server.requests) == 10


def test_a_job_waits_for_a_live_jobs_money_but_not_for_a_killed_ones(tmp_path):
    model = ModelConfig(choice="m", label="m", _target_="fake_models.Scripted", **ONE_A_CALL)
    first, second = (
        Budget(model, "reasoner", RuntimeConfig(max_cost=3.5), Ledger(tmp_path / "ledger.json", run)) for run in "ab"
    )
    first.settle(*first.reserve(numbered(9)), Reply("1", prompt_tokens=9, completion_tokens=10))
    assert len(first.reserve(numbered(9))) == 2

    assert [second.reserve(numbered(9)) for _ in range(3)] == [[]] * 3 and not second.is_exhausted
    first._presence.close()  # as the system does when a process dies
    assert len(second.await_cover(numbered(9))) == 1


def test_a_pending_batch_counts_against_the_later_cells(caller, server, tmp_path):
    server.route = service = BatchService()
    service.is_stalled = True
    settings = ONE_A_CALL | {"price_output": 200_000, "batch": True, "batch_timeout": 0}

    for model, said in [("a", "batch_timeout"), ("b", "batch_timeout"), ("c", "not answered may cost 2")]:
        ledger = Ledger(tmp_path / "ledger.json", model)
        with pytest.raises(UserError, match=said), caller({"max_cost": 2}, ledger, model=model, **settings) as asking:
            asking.ask(numbered(5))


@pytest.mark.slow
def test_the_cap_adds_up_the_roles_of_the_users_own_back_ends(lab):
    assert "runtime.max_cost needs captioner.price_input" in lab.fails("run", *FAKE_AT_ONE, "runtime.max_cost=5")
    assert not lab.calls("any")

    prices = (*FAKE_AT_ONE, "captioner.price_input=100000", "captioner.price_output=0")
    assert "10 calls cost 10" in lab.fails("run", *prices, "subset.limit=3", "runtime.max_cost=9.5")
    assert len(lab.calls()) == 10


@pytest.mark.slow
def test_one_cap_holds_over_all_cells_of_a_sweep(lab, server):
    sweep = ("run", "-m", *server.role(**ONE_A_CALL), *FREE_CAPTIONS, "reasoner.attempt=1,2,3", "subset.limit=4")

    assert "2 failed and 1 finished" in lab.fails(*sweep, "runtime.max_cost=5")
    assert len(server.requests) == 5 and "runtime.max_cost=5 is reached: 5 calls cost 5" in lab.err

    lab.seethink(*sweep, "runtime.max_cost=7")
    assert len(server.requests) == 12 and len(lab.folders()) == 3


@pytest.mark.parametrize(("split", "items"), [("captioner.guided=true", 5), ("runtime.shards=2", 10)])
@pytest.mark.slow
def test_a_roles_cap_adds_up_its_guidance_and_its_shards(lab, split, items):
    lab.fails("run", "dataset=quiz", f"subset.limit={items}", split, *FAKE_AT_ONE, "reasoner.max_cost=7")
    assert sum(call["model"] == "reasoner" for call in lab.calls()) == 7


@pytest.mark.slow
def test_dvcs_stages_share_the_cap_until_the_next_compose(lab):
    prices = {"price_input": 1e5, "price_output": 0}
    prices = {f"{role}.{name}": price for role in ("captioner", "reasoner") for name, price in prices.items()}
    lab.params(set=prices | {"subset.limit": 2, "runtime.max_cost": 9})
    for stage in ("compose", *STAGES[: STAGES.index("reason")]):
        run_stage(stage)
    with pytest.raises(SystemExit, match="9 calls cost 9"):
        run_stage("reason")

    run_stage("compose")
    run_stage("reason")
    assert len(lab.calls()) == 10


@pytest.mark.slow
def test_cells_in_other_processes_share_the_cap(lab, server):
    cells = ("-m", *server.role(**ONE_A_CALL), "reasoner.model=a,b", *FREE_CAPTIONS, "hydra/launcher=joblib")
    result = lab.shell("seethink", "run", *cells, "runtime.max_cost=6", check=False)
    assert result.returncode and len(server.requests) == 6


@pytest.mark.slow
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
