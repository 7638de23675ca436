"""One cap for a whole command, and a role's cap over all of its calls."""

import pytest

from seethink import run_stage
from seethink.stages import STAGES

# The server counts 10 tokens a reply, which is also the limit, so a call costs 1 and cannot cost more.
ONE_A_CALL = {"price_input": 0, "price_output": 100_000, "max_new_tokens": 10}
ROLES = ("captioner", "reasoner")
FREE_CAPTIONS = ("captioner.price_input=0", "captioner.price_output=0")
FAKE_AT_ONE = ("reasoner.price_input=100000", "reasoner.price_output=0")


def test_one_cap_holds_over_all_cells_with_calls_in_flight(lab, server):
    sweep = ("run", "-m", *server.role(**ONE_A_CALL), *FREE_CAPTIONS, "reasoner.attempt=1,2,3")

    assert "2 failed and 1 finished" in lab.fails(*sweep, "runtime.max_cost=15")
    assert len(server.requests) == 15 and "runtime.max_cost=15 is reached: 15 calls cost 15" in lab.err

    lab.seethink(*sweep, "runtime.max_cost=21")
    assert len(server.requests) == 36 and len(lab.folders()) == 3


def test_parallel_cells_share_the_cap(lab, server):
    cells = ("-m", *server.role(**ONE_A_CALL), "reasoner.model=a,b", *FREE_CAPTIONS, "hydra/launcher=joblib")
    result = lab.shell("seethink", "run", *cells, "runtime.max_cost=6", check=False)
    assert result.returncode and 6 <= len(server.requests) <= 7  # each job may have one call in flight


def test_the_cap_adds_up_the_roles(lab):
    prices = (*FAKE_AT_ONE, "captioner.price_input=100000", "captioner.price_output=0")
    assert "50 calls cost 50" in lab.fails("run", *prices, "runtime.max_cost=50")
    assert len(lab.calls()) == 50


def test_a_model_without_prices_cannot_slip_under_the_cap(lab):
    assert "runtime.max_cost needs captioner.price_input" in lab.fails("run", *FAKE_AT_ONE, "runtime.max_cost=5")
    assert not lab.calls("any")


@pytest.mark.parametrize(("split", "items"), [("captioner.guided=true", 5), ("runtime.shards=2", 10)])
def test_a_roles_cap_adds_up_its_guidance_and_its_shards(lab, split, items):
    lab.fails("run", "dataset=quiz", f"subset.limit={items}", split, *FAKE_AT_ONE, "reasoner.max_cost=7")
    assert sum(call["model"] == "reasoner" for call in lab.calls()) == 7


def test_dvcs_stages_share_the_cap_until_the_next_compose(lab):
    prices = {f"{role}.price_{kind}": 1e5 * (kind == "input") for role in ROLES for kind in ("input", "output")}
    lab.params(set=prices | {"subset.limit": 2, "runtime.max_cost": 9})
    for stage in ("compose", *STAGES[: STAGES.index("reason")]):
        run_stage(stage)
    with pytest.raises(SystemExit, match="9 calls cost 9"):
        run_stage("reason")

    run_stage("compose")
    run_stage("reason")
    assert len(lab.calls()) == 10
