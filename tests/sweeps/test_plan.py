import re
from collections import Counter

import pytest
from lab import read_lines

from seethink import plan


def test_the_plan_counts_what_the_sweep_then_calls_and_calls_nothing_itself(lab):
    lab.run("subset.limit=2")
    lab.calls()
    overrides = ("-m", "reasoner.model=reasoner,other", "subset.limit=5")

    printed = lab.seethink("plan", *overrides, "--prompts", "prompts.jsonl")

    assert not lab.calls("any")
    assert re.findall(r"  (\w+) +\w+: (.*)", printed)[:4] == [
        ("caption", "8 stored, 12 to make"),
        ("reason", "2 stored, 3 to make"),
        ("caption", "8 stored, 0 to make, 12 made by an earlier cell"),
        ("reason", "0 stored, 5 to make"),
    ]
    assert (
        "20 calls to make" in printed and "4 prompts in prompts.jsonl; 6 wait" in printed and "| Sequence 1:" in printed
    )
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
    printed = lab.seethink("plan", "reasoner.price_input=0", "reasoner.price_output=1000", "reasoner.max_new_tokens=10")
    assert "12 to make, costing about 0.1200" in printed and "where prices are known" in printed
    assert "costing" not in lab.seethink("plan")


def test_a_cell_that_cannot_run_fails_the_plan(lab):
    with pytest.raises(SystemExit, match="1 failed and 1 finished"):
        lab.seethink("plan", "-m", "subset=test,elite")


HOSTED = ("reasoner=openai_reasoning", "reasoner.model=m", "reasoner.base_url=http://127.0.0.1:9/v1")
PRICES = ("reasoner.price_input=1.25", "reasoner.price_output=10")


def test_the_ceiling_counts_thinking_and_the_batch_price(lab):
    replies = 12 * (4096 + 16_384) * 10 / 1e6
    captions = 12 * 8 * 1024 * 1.25 * 1.25 / 1e6  # each is quoted in both stories, and may be written to the cache
    ceiling = plan(*HOSTED, *PRICES).ceiling
    assert replies + captions < ceiling < 1.02 * (replies + captions)
    assert plan(*HOSTED, *PRICES, "reasoner.batch=true").ceiling == pytest.approx(ceiling / 2)
    assert "set reasoner.price_input and reasoner.price_output" in lab.seethink("plan", *HOSTED)
    assert "no ceiling" in lab.seethink("plan", *HOSTED, *PRICES, "reasoner.max_new_tokens=null")


def test_stored_replies_give_the_expected_cost(lab):
    prices = ("reasoner.price_input=1000", "reasoner.price_output=10000")
    assert plan(*prices).expected is None
    lab.run("subset.limit=2")

    planned = plan(*prices)

    assert "expected, going by 2 stored replies" in lab.seethink("plan", *prices)
    assert planned.expected == pytest.approx(lab.run(*prices).usage["reason"]["cost"])
    assert planned.expected < planned.ceiling


@pytest.mark.parametrize("captions", ["captioner.guided=true", "captioner.instruction='About: {question}'"])
def test_captions_for_each_question_are_counted(lab, captions):
    overrides = ("dataset=quiz", "subset.limit=6", captions)
    stages = {stage.stage: stage.to_make for stage in plan(*overrides).stages}
    usage = lab.run(*overrides).usage
    assert stages == {stage: spent["computed"] for stage, spent in usage.items() if spent["computed"]}
    assert plan(*overrides).calls == 0


def test_the_judge_is_counted_for_every_reply_that_may_need_it(lab):
    lab.write_yaml("conf/judge/fake.yaml", {"_target_": "fake_models.Scripted", "model": "judge", "text": "A"})
    overrides = ("dataset=quiz", "subset.limit=4", "modality=text", "reasoner.text=mumble", "judge=fake")
    stages = {stage.stage: stage.to_make for stage in plan(*overrides).stages}
    usage = lab.run(*overrides).usage
    assert stages == {stage: usage[stage]["computed"] for stage in ("reason", "judge")} and stages["judge"]
    assert plan(*overrides).calls == 0
