"""A look at a run before it ends."""

import pytest

from seethink.store.upkeep import stored_models


def test_the_stored_replies_are_scored_with_no_call_no_lock_and_no_run(lab, monkeypatch):
    partial = lab.run("subset.limit=3")
    score = partial.metrics["score"]
    lab.seethink("runs", "remove", partial.path.name)
    lab.calls()
    monkeypatch.setenv("SEETHINK_LOCK_TIMEOUT", "0.01")
    captioner, reasoner = stored_models(lab.root / ".seethink")

    with captioner.replies.locked(), reasoner.replies.locked():
        printed = lab.seethink("run", "--so-far", "prompt.swap=true")

    assert "3 of 12 items have a reply so far (stored calls: captioner 12 of 48, reasoner 3 of 6)" in printed
    assert f"score {score:.1f}% (95% interval" in printed and "on 3 items (3 ok)" in printed
    assert printed.count("'Solution: ") == 3 and "not a fair sample" in printed
    assert not lab.calls("any") and not list(lab.root.glob("outputs/runs/*/*"))


@pytest.mark.parametrize("prompt", ["direct", "choice"])
def test_a_run_that_has_not_begun_has_no_score(lab, prompt):
    printed = lab.seethink("run", "--so-far", "modality=image", f"prompt={prompt}")

    assert "0 of 12 items" in printed and "score" not in printed
    assert "12 calls to make" in lab.seethink("plan", "modality=image", f"prompt={prompt}")


def test_the_progress_bar_counts_money_errors_and_cut_off_replies(lab):
    prices = "reasoner.price_input=1000", "reasoner.price_output=0"
    lab.run("modality=image", "subset.limit=3", "reasoner.stop=length", *prices)

    assert "spent 0.0300, 0 errors, 3 cut off" in lab.err
