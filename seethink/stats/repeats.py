"""What several samples of one model say about each question: pass@k, right in all k, and the majority's answer."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from seethink.stats.paired import Floats


def best_of_weights(repeats: int, k: int) -> Floats:
    """Return the chance that each repeat, from the worst up, is the best of k that are drawn without replacement.

    With c right answers among n, the weighted sum of the sorted scores is 1 - C(n - c, k) / C(n, k), which is the
    unbiased estimator of pass@k (Chen and others, 2021). Reversed, the weights give the share that is right in all k.
    """
    return np.array([math.comb(worse, k - 1) / math.comb(repeats, k) for worse in range(repeats)])


def majority_score(answers: Sequence[str | None], scores: Sequence[float]) -> float:
    """Return what the commonest answer earns. Tied answers share the vote, and a repeat with no answer abstains."""
    voters = [index for index, answer in enumerate(answers) if answer is not None] or range(len(answers))
    counts = Counter(answers[index] for index in voters)
    most = max(counts.values())
    earned = [scores[index] for index in voters if counts[answers[index]] == most]
    return math.fsum(earned) / len(earned)
