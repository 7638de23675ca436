import numpy as np
import pytest
from simulated_grids import DESIGNS, beaten

from seethink.stats.best import ties_with_best
from seethink.stats.paired import pairwise_differences


def ties(*counts, of=100):
    return ties_with_best([[1] * count + [0] * (of - count) for count in counts], [1] * of, [None] * of)


def test_clear_losers_are_beaten_and_copies_of_the_best_are_not():
    assert ties(60, 90, 88, 90, 20) == [False, True, True, True, False]
    assert ties(50, 50, 50) == [True] * 3 and ties(50) == [True]


def test_two_runs_get_the_test_of_compare():
    for count in range(80, 91):
        found = pairwise_differences([[1] * own + [0] * (100 - own) for own in (count, 90)], [1] * 100, [None] * 100)
        assert ties(count, 90) == [found[0, 1].p_value > 0.05, True]


@pytest.mark.parametrize("clusters", [1, 4])
def test_a_few_clusters_are_no_evidence(clusters):
    scores = np.repeat([[1], [0], [0]], 200, axis=1)

    assert ties_with_best(scores, [1] * 200, [number % clusters for number in range(200)]) == [True] * 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "cells", "trials"),
    [("independent cells", 10, 400), ("correlated cells", 10, 400), ("clustered items", 63, 400)],
)
def test_equal_cells_are_rarely_marked_as_beaten(design, cells, trials):
    assert beaten([0.6] * cells, trials, **DESIGNS[design]).any(axis=1).mean() <= 0.065


def test_cells_that_are_fifteen_points_worse_are_mostly_found():
    assert beaten([0.65] * 5 + [0.5] * 5, 20, **DESIGNS["correlated cells"])[:, 5:].mean() > 0.9
