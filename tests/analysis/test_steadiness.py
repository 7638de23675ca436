import itertools
import json
import math

import numpy as np
import pytest
from made_runs import grouped_run, model

import seethink
from seethink.analysis.steadiness import measure_steadiness
from seethink.core.errors import UserError
from seethink.stats.repeats import best_of_weights, majority_score


def seeded(root, marks, **options):
    return [
        grouped_run(root, f"s{seed}", own, config={"reasoner": model("x", seed=seed)}, **options)
        for seed, own in enumerate(marks)
    ]


@pytest.mark.parametrize("k", [1, 2, 5])
def test_the_weights_give_the_mean_over_every_choice_of_k(k):
    scores, weights = np.array([0, 0, 0.5, 1, 1]), best_of_weights(5, k)
    choices = list(itertools.combinations(scores, k))

    assert weights @ scores == pytest.approx(np.mean(list(map(max, choices))))
    assert weights[::-1] @ scores == pytest.approx(np.mean(list(map(min, choices))))
    assert weights @ [0, 0, 0, 1, 1] == pytest.approx(1 - math.comb(3, k) / math.comb(5, k))


def test_a_vote_skips_the_silent_and_shares_a_tie():
    assert majority_score([None, None, "a"], [0, 0, 1]) == 1
    assert majority_score(["a", "b", "b", "a", "c"], [1, 0, 0, 1, 0]) == 0.5
    assert majority_score([None, None], [0, 0]) == 0


def test_repeats_give_each_measure_with_an_interval(tmp_path):
    runs = seeded(tmp_path, [[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]])

    (of_all,), (of_two,) = (measure_steadiness(runs, k).repeats for k in (None, 2))

    measures = [of_all.mean, of_all.pass_at_k, of_all.right_in_all_k, of_all.majority_vote]
    assert [own["score"] for own in measures] == [50, 75, 25, 50] and of_all.spread == 25
    assert all(own["ci_low"] < own["score"] < own["ci_high"] for own in measures)
    assert [of_two.pass_at_k["score"], of_two.right_in_all_k["score"]] == pytest.approx([200 / 3, 100 / 3])
    with pytest.raises(UserError, match="only 3 repeats"):
        measure_steadiness(runs, 4)
    with pytest.raises(UserError, match="no scored repeats"):
        measure_steadiness(runs[:1])


def test_a_group_passes_only_if_one_repeat_gets_all_of_it(tmp_path):
    runs = seeded(tmp_path, [[1, 0, 1, 1], [0, 1, 0, 0]], aggregate="all_in_group", group_by="pair")

    assert measure_steadiness(runs).repeats[0].pass_at_k["score"] == 50


@pytest.mark.parametrize(
    ("second", "holds", "is_significant"), [((10, 9), True, []), ((39, 21), False, [False]), ((20, 40), False, [True])]
)
def test_whether_a_ranking_survives_another_wording(tmp_path, second, holds, is_significant):
    runs = []
    for name, counts in {"x": (40, 20), "y": second}.items():
        for file, count in zip((None, "mine.yaml"), counts, strict=True):
            config = {
                "reasoner": model(name),
                "prompt": {"choice": "direct", "wording": file},
                "wording": {"ask": str(file)},
            }
            runs.append(grouped_run(tmp_path, f"{name}{count}", [1] * count + [0] * (40 - count), config=config))

    result = measure_steadiness(runs)

    (variation,) = result.variations
    assert {name: own["score"] for name, own in variation.scores["x"].items()} == {"default": 100, "mine.yaml": 50}
    assert variation.spreads["x"] == pytest.approx(50 / math.sqrt(2)) and variation.ranking_holds is holds
    assert [reversal.is_significant for reversal in variation.reversals] == is_significant
    assert ("The ranking changes" in str(result)) == ("The ranking changes" in result._repr_html_()) != holds


def test_prompt_presets_are_wordings_unless_they_ask_for_reasoning(tmp_path):
    prompts = [{"choice": "terse"}, {"choice": "polite"}, {"choice": "cot", "reasoning": True}]
    configs = [{"reasoner": model("x"), "prompt": prompt, "wording": {"ask": prompt["choice"]}} for prompt in prompts]
    runs = [grouped_run(tmp_path, f"r{n}", [1, 0] * 20 if n else [1] * 40, config=own) for n, own in enumerate(configs)]

    result = measure_steadiness(runs)

    assert {name: own["score"] for name, own in result.variations[0].scores["x"].items()} == {
        "terse": 100,
        "polite": 50,
    }
    assert "r1: 40 of the 40 readable answers" in result.warnings[0]


@pytest.mark.slow
def test_option_orders_come_from_swapped_runs(lab):
    lab.write("q.csv", "question,A,B,C,answer\nOne?,x,y,z,A\nTwo?,x,y,,A\n")
    for letter in "AB":
        settings = ["dataset=table", "dataset.source=q.csv", "modality=text", "prompt.swap=true"]
        lab.run(*settings, f"reasoner.text={letter}", f"reasoner.label={letter}")

    (variation,) = json.loads(lab.seethink("steadiness", "--json"))["variations"]

    assert [own["score"] for own in variation["scores"]["A"].values()] == [100, 0, 50]
    assert (variation["kind"], variation["ranking_holds"]) == ("option orders", False)
    assert len(seethink.steadiness().table) == 6
