"""Simulated grids, for the error rate and the power of marking cells as beaten.

`python tests/support/simulated_grids.py` prints the table of docs/evidence.md.
"""

import numpy as np
from scipy.special import expit, logit

from seethink.stats.best import ties_with_best

# Clusters, items in each, and standard deviations in logits: of an item's difficulty, which all cells share; of what
# the cells of one row (a captioner) share on an item; and of a cell's own luck on a cluster.
DESIGNS = {
    "independent cells": {"clusters": 400},
    "correlated cells": {"clusters": 400, "difficulty": 2, "row": 1.5},
    "clustered items": {"clusters": 50, "size": 8, "difficulty": 1, "luck": 1},
}


def beaten(accuracies, trials, clusters, size=1, difficulty=0, row=0, luck=0):
    """Return which cells are marked as beaten, by trial and cell. Each cell is right with about its accuracy."""
    generator, cells, items = np.random.default_rng(0), len(accuracies), clusters * size
    numbers, rows = np.arange(items) // size, np.arange(cells) % int(cells**0.5)
    skills = logit(accuracies)[:, None] * np.sqrt(1 + 0.346 * (difficulty**2 + row**2 + luck**2))
    marks = []
    for _ in range(trials):
        logits = skills + generator.normal(0, difficulty, items)
        logits += generator.normal(0, row, (rows.max() + 1, items))[rows]
        logits += generator.normal(0, luck, (cells, clusters))[:, numbers]
        right = generator.random((cells, items)) < expit(logits)
        marks.append(ties_with_best(right, np.ones(items), numbers.tolist()))
    return ~np.array(marks)


if __name__ == "__main__":
    for name, design in DESIGNS.items():
        for cells in (10, 30, 63):
            error = beaten([0.6] * cells, 1000, **design).any(axis=1).mean()
            power = beaten([0.6] * (cells // 2) + [0.5] * (cells - cells // 2), 100, **design)[:, cells // 2 :].mean()
            print(f"{name}, {cells} cells: false loser in {error:.1%}; power at 10 points {power:.0%}", flush=True)
