"""The statistics of a diagnosis, on simulated results."""

import dataclasses

import numpy as np
import pytest
from planted import coverage, simulated_trials

from seethink.analysis.diagnosis_text import segments
from seethink.analysis.losses import Trials, chance
from seethink.runs.results import Result


def results(answers, labels, **fields):
    return {
        str(number): dataclasses.replace(
            Result("ok", answer if answer != "-" else None, label, float(answer == label), 1, None, {}, None), **fields
        )
        for number, (answer, label) in enumerate(zip(answers, labels, strict=True))
    }


def trials(labels, **answers):
    ids = [str(number) for number in range(len(labels))]
    return Trials({name: results(own, labels) for name, own in answers.items()}, ids, dict.fromkeys(ids, 4))


@pytest.mark.slow
@pytest.mark.parametrize("per_picture", [1, 4])
def test_the_intervals_cover_the_planted_losses(per_picture):
    covered, close = coverage(0.6, 0.8, trials=60, per_picture=per_picture)

    assert covered.min() >= 0.88 and close.min() >= 0.85


def test_a_coin_gets_no_cause():
    generator = np.random.default_rng(0)

    losses = [simulated_trials(generator, 0, 0, count=100).loss() for _ in range(60)]

    assert sum(loss.seeing is not None for loss in losses) <= 1


def test_guessing_on_descriptions_is_no_cause_even_if_it_declines_without_them():
    loss = trials("ABCD" * 25, pictures="A" * 100, reference="B" * 100, absent="-" * 100).loss()

    assert (loss.seeing, loss.thinking, loss.unassigned) == (None, None, 75)


def test_descriptions_that_add_nothing_to_the_text_are_no_cause():
    known = "ABCD" * 15 + "-" * 40

    assert trials("ABCD" * 25, pictures=known, reference=known, absent=known).loss().unassigned == 40


def test_descriptions_that_are_worse_than_the_pictures_give_a_negative_loss_to_seeing():
    loss = trials("A" * 100, pictures="A" * 90 + "B" * 10, reference="A" * 70 + "B" * 30, absent="B" * 100).loss()

    assert (loss.seeing, loss.thinking, loss.total) == (-20, 30, 10)
    assert segments(loss) == {"score": 90, "seeing": 0, "thinking": 10, "unassigned": 0}


def test_a_helpers_bounds_never_exceed_the_loss():
    perfect = "A" * 100

    loss = trials(
        perfect, pictures="AB" * 50, absent="B" * 100, helper_describes=perfect, helper_answers=perfect
    ).loss()

    assert loss.is_bound and (loss.seeing, loss.thinking, loss.unassigned) == (50, 0, 0)


def test_the_parts_are_in_points_of_the_benchmarks_own_score():
    def by_category(answers):
        rows = results(answers, "A" * 100)
        roles = ({"name": "mean_of_groups", "category": "small" if int(key) < 20 else "large"} for key in rows)
        return {key: dataclasses.replace(rows[key], aggregate=role) for key, role in zip(rows, roles, strict=True)}

    answers = {"pictures": "B" * 20 + "A" * 80, "reference": "B" * 4 + "A" * 96, "absent": "B" * 100}
    ids = [str(number) for number in range(100)]

    loss = Trials({name: by_category(own) for name, own in answers.items()}, ids, dict.fromkeys(ids, 4)).loss()

    assert (loss.score, loss.seeing, loss.thinking) == (50, 40, 10)


@pytest.mark.parametrize(
    ("count", "mismatched", "use"),
    [(25, "BCDA", "uses"), (25, "BACD", "reacts"), (25, "ABDC", "ignores"), (2, "ABDC", "unclear")],
)
def test_what_other_pictures_do_is_named(count, mismatched, use):
    own = "ABDC" * count

    assert trials("ABCD" * count, pictures=own, padded=own, mismatched=mismatched * count).picture_use() == use


def test_a_model_that_any_change_upsets_is_not_said_to_ignore_pictures_that_may_help():
    labels, guesses = "ABCD" * 8, "A" * 28

    found = trials(labels, pictures="ABCD" + guesses, padded="ABCD" + "B" * 28, mismatched="BCDA" + guesses)

    assert found.picture_use() == "unclear"


def test_chance_without_options_follows_the_models_own_answers():
    yes_or_no, numbers = results("YN" * 50, "YYNN" * 25), results("0123456789", "0123456789")

    assert chance(list(yes_or_no), list(yes_or_no.values()), {}) == pytest.approx(0.5, abs=0.01)
    assert chance(list(numbers), list(numbers.values()), {}) == 0
