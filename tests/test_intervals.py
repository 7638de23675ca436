import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, t

from seethink.stats.intervals import clustered_interval, t_quantile

# How many authors have each number of flips in FLIP's validation split.
AUTHORS = {1: 179, 2: 101, 3: 61, 4: 45, 5: 34, 6: 25, 7: 18, 8: 21, 9: 7, 10: 6, 11: 8, 12: 4, 13: 1, 14: 3, 15: 3}
VALIDATION = [size for size, count in (AUTHORS | {16: 1, 18: 1}).items() for _ in range(count)]


def interval(scores, clusters=None):
    return clustered_interval(scores, np.ones(len(scores)), clusters or [None] * len(scores))


@pytest.mark.parametrize(("right", "n"), [(0, 1), (0, 12), (6, 12), (12, 12), (51, 100), (1317, 1751)])
def test_without_clusters_it_is_wilsons_interval(right, n):
    scores = [1] * right + [0] * (n - right)
    wilson = tuple(binomtest(right, n).proportion_ci(method="wilson"))

    assert interval(scores) == pytest.approx(wilson)
    assert interval(scores, list(range(n))) == pytest.approx(wilson)


def test_the_quantile_of_t_is_scipys():
    freedoms = [1, 1.01, 1.5, 2, 3.7, 11, 63, 499.5, 1750, 100_000]

    assert list(map(t_quantile, freedoms)) == pytest.approx(t.ppf(0.975, freedoms), rel=1e-9)


@pytest.mark.parametrize("right", [0, 120, 200])
def test_copies_of_an_item_add_no_evidence(right):
    scores = [1] * right + [0] * (200 - right)

    assert interval(scores * 5, list(range(200)) * 5) == pytest.approx(interval(scores), abs=0.002)


@given(st.lists(st.tuples(st.integers(0, 1), st.none() | st.integers(0, 4)), min_size=1, max_size=30))
def test_clusters_never_narrow_the_interval_and_order_never_moves_it(rows):
    scores, clusters = map(list, zip(*rows, strict=True))
    low, high = interval(scores, clusters)
    plain_low, plain_high = interval(scores)

    assert 0 <= low <= sum(scores) / len(scores) <= high <= 1
    assert low <= plain_low + 1e-9 and high >= plain_high - 1e-9
    assert interval(scores[::-1], clusters[::-1]) == pytest.approx((low, high))


def coverage(sizes, accuracy, correlation, limit=None, clustered=True, repeats=1000):
    """Each author's accuracy is drawn from a beta distribution with this mean and within-author correlation."""
    random = np.random.default_rng(0)
    everyone = np.repeat(np.arange(len(sizes)), sizes)
    weight = 1 / correlation - 1
    covered = 0
    for _ in range(repeats):
        authors = random.choice(everyone, limit, replace=False) if limit else everyone
        skill = random.beta(accuracy * weight, (1 - accuracy) * weight, len(sizes))
        scores = (random.random(len(authors)) < skill[authors]).astype(int)
        low, high = interval(scores, authors.tolist() if clustered else None)
        covered += low <= accuracy <= high
    return covered / repeats


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "accuracy", "correlation", "limit"),
    [
        pytest.param(VALIDATION, 0.75, 0.2, None, id="validation"),
        pytest.param(VALIDATION, 0.5, 0.01, 200, id="200 near chance"),
        pytest.param(VALIDATION, 0.9, 0.2, 40, id="40 near the top"),
        pytest.param([66, 40, 25, 12, 9, 7, 5, 4, 3, 2, 2, 1, 1, 1], 0.75, 0.1, None, id="a few busy authors"),
    ],
)
def test_it_covers_the_truth_95_times_in_100(sizes, accuracy, correlation, limit):
    assert 0.93 <= coverage(sizes, accuracy, correlation, limit) <= 0.985


def test_the_simulation_would_catch_an_interval_that_ignores_authors():
    assert coverage(VALIDATION, 0.75, 0.2, clustered=False, repeats=300) < 0.9
