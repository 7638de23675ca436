import pytest

from seethink.config.experiment import compose
from seethink.core.workspace import Workspace

ALPHABETICAL = "reasoner=alphabetical"


@pytest.fixture(autouse=True)
def alphabetical(lab):
    lab.write_yaml("conf/reasoner/alphabetical.yaml", {"_target_": "deciding.Alphabetical", "bias": 0.0})
    lab.params(set={"subset.limit": 4})


def alphabetical_side(item):
    captions = [picture["caption"] for picture in item["pictures"]]
    return "Left" if captions[:4] < captions[4:] else "Right"


def reasoner_calls(lab):
    return [call for call in lab.calls() if call.get("model") != "captioner"]


@pytest.mark.slow
def test_a_model_that_always_says_1_is_never_consistent_and_has_no_combined_answer(lab):
    run = lab.run("prompt.swap=true", "reasoner.text='Solution: 1'", "subset.limit=5")

    left = 100 * sum(row["label"] == "Left" for row in run.predictions) / 5
    swap = run.metrics["swap"]
    assert (run.metrics["score"], run.metrics["n"]) == (left, 5)
    assert {name: each["score"] for name, each in swap["orders"].items()} == {"main": left, "swapped": 100 - left}
    assert (swap["consistency"], swap["combined"]["score"], swap["combined"]["n"]) == (0, 0, 5)
    assert {row["other_orders"]["swapped"]["answer"] for row in run.predictions} == {"Right"}
    assert {row["combined_answer"] for row in run.predictions} == {None}
    assert "consistent on 0.0%, combined 0.0%" in lab.out


@pytest.mark.slow
def test_a_model_that_ignores_the_side_scores_the_same_both_ways_and_pays_only_for_the_swapped_calls(lab):
    plain = lab.run(ALPHABETICAL)
    lab.calls()
    run = lab.run(ALPHABETICAL, "prompt.swap=true")

    swap = run.metrics["swap"]
    assert len(reasoner_calls(lab)) == 4
    assert swap["consistency"] == 100
    assert swap["orders"]["swapped"]["score"] == swap["combined"]["score"] == plain.metrics["score"]
    assert [row["combined_answer"] for row in run.predictions] == [row["answer"] for row in plain.predictions]


def test_averaging_probabilities_over_both_orders_cancels_a_preference_for_one_side(lab):
    run = lab.run(ALPHABETICAL, "reasoner.bias=0.3", "prompt=choice", "prompt.swap=true")

    assert {row["answer"] for row in run.predictions} == {"Left"}
    assert {round(row["probabilities"]["Left"], 6) for row in run.predictions} == {0.7, 0.9}
    assert run.metrics["swap"]["consistency"] == 0
    assert [row["combined_answer"] for row in run.predictions] == [*map(alphabetical_side, run.items)]


def test_failing_in_both_orders_is_not_consistent(lab):
    run = lab.run("prompt.swap=true", "reasoner.text=no idea")

    assert (run.metrics["swap"]["consistency"], run.metrics["swap"]["combined"]["score"]) == (0, 0)


def test_choice_asks_for_the_digit_after_the_marker_and_a_tie_is_no_answer(lab):
    run = lab.run(ALPHABETICAL, "prompt=choice", "reasoner.bias=-0.1")

    assert {(call["lead"], *call["options"]) for call in reasoner_calls(lab)} == {("Solution:", " 1", " 2")}
    tied = [row for row in run.predictions if row["probabilities"]["Left"] == 0.5]
    assert tied and {(row["status"], row["answer"], row["score"]) for row in tied} == {("unparsed", None, 0)}


def test_likelihood_scores_the_two_orders_as_plain_text_in_one_call_for_both_ways_round(lab):
    run = lab.run(ALPHABETICAL, "prompt=likelihood", "prompt.swap=true")

    calls = reasoner_calls(lab)
    assert len(calls) == 4 and {call["text"] for call in calls} == {""}
    assert run.metrics["swap"]["consistency"] == 100
    for row, item in zip(run.predictions, run.items, strict=True):
        captions = [picture["caption"] for picture in item["pictures"]]
        assert row["answer"] == alphabetical_side(item)
        assert "".join(f"\n{number}. {caption}" for number, caption in enumerate(captions[4:], 1)) in row["prompt"]


@pytest.mark.slow
def test_choice_on_exam_questions_offers_the_listed_letters_and_generates_the_other_types(lab):
    run = lab.run(ALPHABETICAL, "dataset=sample_exam", "modality=text", "prompt=choice", "subset.limit=null")

    single = [row for row in run.predictions if row["groups"]["type"] == "SA"]
    assert single and {(row["answer"], "".join(row["probabilities"])) for row in single} == {("A", "ABCD")}
    assert [row["score"] for row in single] == [row["label"] == "A" for row in single]
    assert all(row["response"] == "B" and "probabilities" not in row for row in run.predictions if row not in single)


def test_stop_after_answer_becomes_the_benchmarks_pattern(lab):
    experiment, _ = compose(Workspace(lab.root), ["reasoner.stop_after=answer"])

    assert experiment.reasoner.stop_after.startswith("Solution")


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["prompt=choice"], "gave no logprobs"),
        (["prompt=cot", "prompt.decide=choice"], "no room for reasoning"),
        (["prompt=likelihood", "modality=image"], "modality=caption"),
        (["prompt=likelihood", "dataset=sample_exam"], "generate, choice"),
        (["prompt.swap=true", "dataset=sample_exam"], "prompt.swap cannot work"),
        (["reasoner.stop_after='('"], "regular expression"),
    ],
)
def test_what_cannot_work_is_refused(lab, overrides, words):
    assert words in lab.fails("run", *overrides)
