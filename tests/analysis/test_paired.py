import itertools

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import binomtest, norm

from seethink.stats.paired import holm, paired_difference, pairwise_differences


def counted(gained, lost, same, clusters=None):
    first, second = [0] * gained + [1] * lost + [1] * same, [1] * gained + [0] * lost + [1] * same
    return paired_difference(first, second, [1] * len(first), clusters or [None] * len(first))


@pytest.mark.parametrize(("gained", "lost"), [(1, 0), (5, 0), (0, 6), (7, 7), (30, 14), (151, 199)])
def test_mcnemar_is_the_exact_binomial_test(gained, lost):
    result = counted(gained, lost, 50)

    assert result.p_value == pytest.approx(binomtest(gained, gained + lost).pvalue)
    assert result.low < result.estimate == pytest.approx((gained - lost) / (gained + lost + 50))
    assert result.estimate < result.high


def test_the_interval_leaves_out_zero_just_when_the_exact_test_does():
    for gained, lost in itertools.product(range(25), repeat=2):
        result = counted(gained, lost, 20)
        assert (result.low <= 0 <= result.high) == (result.p_value > 0.05), (gained, lost)


def test_few_discordant_pairs_leave_room_on_both_sides():
    none, all_gained = counted(0, 0, 12), counted(12, 0, 0)

    assert (none.p_value, none.low) == (1, -none.high) and none.high > 0.2
    assert all_gained.high == 1 and 0.3 < all_gained.low < 0.6


def test_gains_that_come_from_two_authors_widen_the_interval():
    alone, together = counted(20, 0, 180), counted(20, 0, 180, [number // 10 for number in range(200)])

    assert together.p_value > 0.05 > alone.p_value
    assert together.low < 0 < alone.low and together.high > alone.high


def test_the_bootstrap_weighs_points_and_agrees_with_trying_every_sign():
    changes, totals = np.array([4, 3, 1, 1, -1, 2, 0, 1, 2, -0.5]), [4, 3, 1, 1, 1, 2, 5, 1, 2, 1]
    first, second = np.maximum(-changes, 0), np.maximum(changes, 0)
    signs = np.array(list(itertools.product((1, -1), repeat=10)))

    result = paired_difference(first, second, totals, [None] * 10)
    swapped = paired_difference(second, first, totals, [None] * 10)

    assert result.estimate == pytest.approx(12.5 / 21)
    assert result.p_value == pytest.approx((abs(signs @ changes) >= 12.5).mean(), abs=0.005)
    assert (swapped.low, swapped.high, swapped.p_value) == (-result.high, -result.low, result.p_value)


def test_one_problem_is_no_evidence_however_many_questions_it_has():
    result = paired_difference([0] * 30, [1] * 30, [1] * 30, ["one"] * 30)

    assert (result.low, result.high, result.p_value) == (-1, 1, 1)


def test_winning_six_charts_and_losing_four_is_a_tie():
    first, second = np.repeat([[0] * 6 + [1] * 4 + [1] * 10, [1] * 6 + [0] * 4 + [1] * 10], 20, axis=1)

    result = paired_difference(first, second, [1] * 400, [number // 20 for number in range(400)])

    assert result.test == "clustered_bootstrap" and result.p_value == pytest.approx(0.754, abs=0.02)


def test_a_small_gain_on_every_chart_is_no_tie():
    result = paired_difference([0] * 400, [1, *[0] * 19] * 20, [1] * 400, [number // 20 for number in range(400)])

    assert result.p_value < 0.001 and 0 < result.low < result.estimate == 0.05 < result.high


def test_all_pairs_at_once_give_each_pairs_own_figures():
    scores, clusters = np.random.default_rng(0).integers(0, 2, (3, 90)), [number // 3 for number in range(90)]

    for (first, second), result in pairwise_differences(scores, [1] * 90, clusters).items():
        alone = paired_difference(scores[first], scores[second], [1] * 90, clusters)
        assert (result.low, result.high, result.p_value) == pytest.approx((alone.low, alone.high, alone.p_value))


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([]) == []


def rates(pairs, totals, clusters, truth):
    """Of p-values up to 0.05, and of intervals that hold the truth. `pairs` is by trial, run and item."""
    rows = pairs.reshape(-1, pairs.shape[-1])
    compared = [(row, row + 1) for row in range(0, len(rows), 2)]
    if len(set(clusters)) < len(clusters):  # the bootstrap sees only differences, so half of the rows are enough
        rows = np.vstack([np.zeros(len(clusters)), pairs[:, 1].astype(float) - pairs[:, 0]])
        compared = [(0, row) for row in range(1, len(rows))]
    results = pairwise_differences(rows, totals, clusters, compared).values()
    assert all((result.low <= 0 <= result.high) == (result.p_value > 0.05) for result in results)
    covered = [result.low <= truth <= result.high for result in results]
    return np.mean([result.p_value <= 0.05 for result in results]), np.mean(covered)


def size_power_and_coverage(pictures, questions, luck, rounds=1, trials=(1000, 200)):
    """Each model has its own luck on each picture, in logits. The better one is right on 60% against 50%."""
    generator, clusters = np.random.default_rng(0), np.repeat(np.arange(pictures), questions)
    spread = luck * norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    lead = brentq(lambda logit: expit(logit + spread).mean() - 0.6, 0, 2)

    def simulate(skills, truth, count):
        chances = expit(np.array(skills)[:, None] + generator.normal(0, luck, (count, 2, pictures)))
        right = generator.random((count, 2, len(clusters)), dtype=np.float32) < chances[:, :, clusters]
        return rates(right, np.ones(len(clusters)), clusters.tolist(), truth)

    figures = [(simulate([0, 0], 0, trials[0])[0], *simulate([0, lead], 0.1, trials[1])) for _ in range(rounds)]
    return np.mean(figures, axis=0)


# docs/evidence.md gives these figures for rounds=5.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("pictures", "questions", "luck", "least_power"),
    [(100, 4, 2, 0.35), (50, 10, 1, 0.35), (200, 10, 1, 0.9), (20, 20, 1, 0.15), (400, 1, 1, 0.7)],
)
def test_size_and_power_by_simulation(pictures, questions, luck, least_power):
    size, power, coverage = size_power_and_coverage(pictures, questions, luck)

    assert size <= 0.065 and power >= least_power and coverage >= 0.91


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "largest", "changing", "points"), [(12, 1, 0.3, 1), (20, 20, 0.25, 1), (12, 4, 0.3, 4), (60, 4, 0.03, 4)]
)
def test_uneven_clusters_and_rare_changes_by_simulation(count, largest, changing, points):
    """An item that changes takes its cluster's direction seven times in ten."""
    generator = np.random.default_rng(0)
    clusters = np.repeat(np.arange(count), generator.integers(1, largest + 1, count))
    totals, shape = generator.integers(1, points + 1, len(clusters)), (500, len(clusters))

    def trials(gains):
        shared, own = generator.random((500, count))[:, clusters] < gains, generator.random(shape) < gains
        upwards, changed = np.where(generator.random(shape) < 0.7, shared, own), generator.random(shape) < changing
        pairs = np.stack([changed & ~upwards, changed & upwards], axis=1) * totals
        return rates(pairs, totals, clusters.tolist(), changing * (2 * gains - 1))

    (size, _), (_, coverage) = trials(0.5), trials(0.8)
    print(f"size {size:.1%}, coverage {coverage:.1%}")

    assert size <= 0.065 and coverage >= 0.93
