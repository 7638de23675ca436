"""The aggregates against their definitions and the published figures, and what follows from them."""

import json

import numpy as np
import pytest
from made_runs import grouped_examples, grouped_run
from sklearn.metrics import f1_score

from seethink.analysis.comparison import compare
from seethink.analysis.grid import build_grids
from seethink.analysis.grid_formats import as_text
from seethink.api.ensembling import ensemble
from seethink.core.errors import UserError
from seethink.core.migrations import with_published_score
from seethink.core.workspace import Workspace
from seethink.runs.aggregates import Aggregate
from seethink.runs.results import Result
from seethink.stages.select import seeded_sample

MME = {"aggregate": "mme", "categories": "task"}
GROUPS = {"aggregate": "all_in_group", "group_by": "pair"}
TASKS = {"aggregate": "mean_of_groups", "categories": "task"}
LEVELS = {"aggregate": "rows_and_groups", "group_by": [["pair"], ["task"]]}
F1 = {"aggregate": "f1"}
RIGHT = [1, 1, 1, 1, 1, 0, 1, 1]  # six rows of the task `large`, then two of `small`


def results(examples, scores):
    return [
        Result("ok", "", own.label.answer, score, 1, own.item.cluster, {}, None, own.item.details.get("aggregate"))
        for own, score in zip(examples, scores, strict=True)
    ]


@pytest.mark.parametrize(
    ("options", "score"),
    [
        ({}, 87.5),
        (TASKS, 50 * (5 / 6 + 1)),
        (GROUPS, 75),
        (LEVELS, (87.5 + 75 + 50) / 3),
        (MME, 100 * (5 / 6 + 2 / 3 + 2)),
        (F1, 100 * 8 / 9),
    ],
)
def test_the_score_its_interval_and_every_comparison_follow_the_aggregate(tmp_path, options, score):
    run, perfect = grouped_run(tmp_path, "a", RIGHT, **options), grouped_run(tmp_path, "b", [1] * 8, **options)
    metrics, maximum = run.metrics, run.metrics.get("maximum", 100)
    (grid,) = build_grids([run, perfect])
    cell = grid.cells["recorded", "a"]
    voted = ensemble([run.folder, perfect.folder], methods=["majority_vote"], workspace=Workspace(tmp_path))

    assert metrics["ci_low"] < metrics["score"] == pytest.approx(score) and score < metrics["ci_high"] <= maximum
    assert metrics.get("mean_of_rows", metrics)["score"] == 87.5 and perfect.metrics["score"] == maximum
    assert (cell.score, cell.ci_low, cell.ci_high) == (metrics["score"], metrics["ci_low"], metrics["ci_high"])
    assert compare(run, perfect).difference == pytest.approx(maximum - score)
    assert voted.methods["majority_vote"] == {key: metrics[key] for key in ("score", "ci_low", "ci_high")}
    assert ("out of 400" in as_text(grid)) == (options is MME)


def test_fractions_count_as_they_are_and_a_group_earns_its_lowest():
    scores = [1, 0.5, 1, 1, 0.2, 0, 1, 0.8]
    for options, expected in [(TASKS, 50 * (3.7 / 6 + 0.9)), (GROUPS, 25 * 2.3)]:
        aggregate = Aggregate(results(grouped_examples(8, **options), scores))
        assert aggregate.score(aggregate.points_of(scores)) == pytest.approx(expected)


def test_f1_is_scikit_learns_and_a_reply_without_an_answer_is_no_yes():
    generator, examples = np.random.default_rng(0), grouped_examples(200, **F1)
    labels, answers = np.array([own.label.answer for own in examples]), generator.choice(["yes", "no", ""], 200)
    aggregate = Aggregate(results(examples, [0] * 200))

    score = aggregate.score(aggregate.points_of(answers == labels, answers != ""))

    assert score == pytest.approx(100 * f1_score(labels == "yes", answers == "yes"))
    assert aggregate.score(aggregate.points_of([0] * 200, False)) == 0


def size_and_coverage(options, trials=300, count=240):
    """Two equally good models, each with its own luck on each pair of rows, and better at one task than the other."""
    generator, examples = np.random.default_rng(0), grouped_examples(count, **options)
    aggregate = Aggregate(results(examples, [0] * count))
    skill = np.where(np.arange(count) < 0.75 * count, 0.75, 0.55)
    luck = generator.uniform(-0.25, 0.25, (2 * trials, count // 2)).repeat(2, axis=1)
    points = [aggregate.points_of(own) for own in generator.random(luck.shape) < skill + luck]
    truth = aggregate.score(np.mean(points, axis=0))
    differences = aggregate.differences(points, [(run, run + 1) for run in range(0, 2 * trials, 2)]).values()
    covered = [own["ci_low"] <= truth <= own["ci_high"] for own in map(aggregate.figures, points)]
    return np.mean([found.p_value <= 0.05 for found in differences]), np.mean(covered)


@pytest.mark.slow
@pytest.mark.parametrize("options", [TASKS, GROUPS, MME, F1], ids=lambda options: options["aggregate"])
def test_intervals_cover_and_paired_tests_keep_their_size(options):
    size, coverage = size_and_coverage(options)

    assert size <= 0.08 and 0.93 <= coverage <= 0.985


def test_scores_with_different_meanings_never_stand_side_by_side(tmp_path):
    by_row, by_group = grouped_run(tmp_path, "a", RIGHT), grouped_run(tmp_path, "b", RIGHT, **GROUPS)

    assert len(build_grids([by_row, by_group])) == 2
    with pytest.raises(UserError, match=r"different ways \(mean and all_in_group"):
        compare(by_row, by_group)


def test_an_older_runs_listed_score_has_todays_meaning(tmp_path):
    (tmp_path / "config.yaml").write_text("dataset: {choice: blink}")
    tasks = {"a": {"score": 40, "ci_low": 37, "ci_high": 44}, "b": {"score": 80, "ci_low": 76, "ci_high": 83}}

    blink = with_published_score({"score": 50, "n": 9, "by_sub_task": tasks}, tmp_path)
    circular = with_published_score({"score": 50, "n": 4, "circular": {"score": 0, "n": 2}}, tmp_path)

    assert [blink[key] for key in ("score", "ci_low", "ci_high")] == [60, 57.5, 62.5]
    assert (circular["score"], circular["n"]) == (0, 4)


def test_a_part_of_a_group_is_not_scored_as_a_whole_one(tmp_path):
    whole, part = grouped_run(tmp_path, "a", RIGHT, **GROUPS), grouped_run(tmp_path, "b", RIGHT, keep=5, **GROUPS)

    assert "aggregate" not in part.metrics and "split_groups" in part.warnings
    assert "both scores are plain means" in " ".join(compare(whole, part).warnings)


@pytest.mark.parametrize("options", [TASKS, GROUPS, MME])
def test_a_limit_draws_whole_groups_from_every_category(options):
    examples, smaller = grouped_examples(80, **options), set()
    for limit in (1, 5, 6, 30, 79, 200):
        sample = seeded_sample(examples, limit, seed=0)
        ids = {own.item.id for own in sample}

        assert Aggregate(results(sample, [1] * len(sample))).name == options["aggregate"]
        assert "categories" not in options or {own.item.groups["task"] for own in sample} == {"large", "small"}
        assert smaller <= ids and min(limit, 80) - 1 <= len(ids) <= max(limit, 4)
        smaller = ids


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"aggregate": "mean_of_groups"}, "Name it in dataset.categories"),
        ({"aggregate": "all_in_group", "group_by": "piar"}, "Did you mean 'pair'"),
        ({"group_by": "pair"}, "dataset.aggregate is not"),
        ({"aggregate": "f1", "positive": "true"}, "unknown answer 'true'"),
        (MME, "has 3 rows"),
    ],
)
def test_settings_that_do_not_fit_the_table(options, message):
    with pytest.raises(UserError, match=message):
        grouped_examples(4, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("replies", "settings", "score"),
    [
        ("pope_adv.llava15_7b", ["dataset.aggregate=f1"], 84.2),
        ("mme.llava15_7b", ["dataset.aggregate=mme", "dataset.categories=id"], 1864.4),
    ],
)
def test_published_figures_from_real_replies(lab, reference, replies, settings, score):
    source = reference / f"replies/{replies.partition('.')[0]}.questions.jsonl.gz"
    lab.seethink(
        "import", reference / f"replies/{replies}.jsonl.gz", "dataset=table", f"dataset.source={source}", *settings
    )

    (listed,) = json.loads((lab.root / "outputs/scores.json").read_bytes()).values()
    assert round(listed["score"], 1) == score and f"score {score}" in lab.out
