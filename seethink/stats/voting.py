"""Votes, and the search for the members whose vote earns most.

Answers are numbered, with a row for each member and a column for each item.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from seethink.stats.paired import Floats

NO_ANSWER = -1
_WORDS_AT_ONCE = 2**14  # small enough for the processor's cache
_UNITS_A_POINT = 27_720  # exact for halves, thirds and so on to twelfths

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]
_Bits = NDArray[np.uint64]


def _votes_needed(members: int, strict: bool) -> int:
    return members // 2 + 1 if strict else 1


def vote(answers: Numbers, strict: bool) -> Numbers:
    """Return each item's commonest answer. A tie goes to the earliest member; a strict vote needs over half of all."""
    support = np.stack([(answers == own).sum(axis=0) * (own != NO_ANSWER) for own in answers])
    chosen = answers[support.argmax(axis=0), np.arange(answers.shape[1])]
    return np.where(support.max(axis=0) >= _votes_needed(len(answers), strict), chosen, NO_ANSWER)


def _packed(mask: Mask) -> _Bits:
    padding = [(0, 0)] * (mask.ndim - 1) + [(0, -mask.shape[-1] % 64)]
    return np.ascontiguousarray(np.packbits(np.pad(mask, padding), axis=-1)).view(np.uint64)


def _subsets(members: int, size: int, at_once: int) -> Iterator[Numbers]:
    numbers = itertools.chain.from_iterable(itertools.combinations(range(members), size))
    while len(batch := np.fromiter(itertools.islice(numbers, at_once * size), dtype=np.intp)):
        yield batch.reshape(-1, size)


def _winners(subsets: Numbers, agree: _Bits, strict: bool) -> list[_Bits]:
    """Return, for each place in the subsets, the items on which `vote` takes that member's answer."""
    places = list(subsets.T)
    # supported[place][n]: the member answered, and at least n later members agree.
    supported = []
    for place, member in enumerate(places):
        levels = [agree[member, member]]
        for later in places[place + 1 :]:
            same = agree[member, later]
            raised = [level & same for level in levels]
            levels = [levels[0], *(old | new for old, new in zip(levels[1:], raised, strict=False)), raised[-1]]
        supported.append(levels)
    winners = [np.zeros_like(levels[0]) for levels in supported]
    undecided = ~winners[0]
    for count in reversed(range(_votes_needed(len(places), strict) - 1, len(places))):
        for winner, levels in zip(winners[: len(places) - count], supported, strict=False):
            won = levels[count] & undecided
            winner |= won
            undecided ^= won
    return winners


def _binary_digits(points: Floats) -> list[tuple[int, _Bits]]:
    """Write the points in binary, and return each digit's value with the answers in which that digit is set."""
    units = np.rint(points * (1 if (points % 1 == 0).all() else _UNITS_A_POINT)).astype(np.intp)
    digits = []
    for sign in (1, -1):
        amounts = np.maximum(sign * units, 0)
        places = range(int(amounts.max()).bit_length())
        digits += [(sign << place, _packed(amounts >> place & 1 == 1)) for place in places]
    return digits


def best_subsets(answers: Numbers, points: Floats, size: int, judged_on: Mask, strict: bool) -> Numbers:
    """Return, for each row of `judged_on`, the first subset of members whose vote earns most on those items.

    `points` is what each answer earns over giving none. Every subset is tried, on 64 items to a machine word.
    """
    agree = np.stack([_packed((answers == own) & (own != NO_ANSWER)) for own in answers])
    digits = _binary_digits(points)
    masks = _packed(judged_on)
    best, most = np.zeros((len(masks), size), dtype=np.intp), np.full(len(masks), np.iinfo(np.intp).min)
    for subsets in _subsets(len(answers), size, max(1, _WORDS_AT_ONCE // masks.shape[1])):
        winners = _winners(subsets, agree, strict)
        earned = np.zeros((len(masks), len(subsets)), dtype=np.intp)
        for value, is_set in digits:
            bits = np.bitwise_or.reduce([won & is_set[member] for won, member in zip(winners, subsets.T, strict=True)])
            earned += np.bitwise_count(bits & masks[:, None]).sum(axis=2, dtype=np.intp) * value
        better = earned.max(axis=1) > most
        best[better], most[better] = subsets[earned.argmax(axis=1)[better]], earned.max(axis=1)[better]
    return best
