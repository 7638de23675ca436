import re
from collections import Counter

import pytest
from lab import read_lines


def test_the_plan_counts_what_the_sweep_then_calls_and_calls_nothing_itself(lab):
    lab.run("subset.limit=2")
    lab.calls()
    overrides = ("-m", "reasoner.model=reasoner,other", "subset.limit=5")

    plan = lab.seethink("plan", *overrides, "--prompts", "prompts.jsonl")

    assert not lab.calls("any")
    assert re.findall(r"  (\w+) +\w+: (.*)", plan)[:4] == [
        ("caption", "8 stored, 12 to make"),
        ("reason", "2 stored, 3 to make"),
        ("caption", "8 stored, 0 to make, 12 made by an earlier cell"),
        ("reason", "0 stored, 5 to make"),
    ]
    assert "20 calls to make" in plan and "4 prompts in prompts.jsonl; 6 wait" in plan and "| Sequence 1:" in plan
    lab.seethink("run", *overrides)
    calls = lab.calls()
    assert Counter(call["model"] for call in calls) == {"captioner": 12, "reasoner": 3, "other": 5}
    asked = {(run.path.name, row["id"], row["prompt"]) for run in lab.folders() for row in run.predictions}
    assert {(row["run"], row["id"], row["prompt"]) for row in read_lines(lab.root / "prompts.jsonl")} < asked
    assert "\n0 calls to make" in lab.seethink("plan", *overrides)


def test_every_turn_of_a_conversation_is_counted(lab):
    overrides = ("dataset=sample_exam", "modality=image", "prompt.in_turn=true", "prompt=cot", "subset.subject=shxc")
    assert "0 stored, 6 to make" in lab.seethink("plan", *overrides)
    assert lab.run(*overrides).usage["reason"]["computed"] == 6


def test_the_cost_is_estimated_where_prices_are_known(lab):
    plan = lab.seethink("plan", "reasoner.price_input=0", "reasoner.price_output=1000", "reasoner.max_new_tokens=10")
    assert "12 to make, costing about 0.1200" in plan and "where prices are known" in plan
    assert "costing" not in lab.seethink("plan")


def test_a_cell_that_cannot_run_fails_the_plan(lab):
    with pytest.raises(SystemExit, match="1 failed and 1 finished"):
        lab.seethink("plan", "-m", "subset=test,elite")
