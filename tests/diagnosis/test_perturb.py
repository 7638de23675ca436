"""The controls of `perturb=`."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from seethink import Item, Picture, UserError
from seethink.core.items import Effect
from seethink.core.schema import PerturbConfig
from seethink.files.picture_effects import write_changed
from seethink.stages.shared.controls import perturbed

QUIZ = ("dataset=quiz", "subset.limit=6")


def mismatched(items, seed=0):
    return perturbed(items, PerturbConfig(choice="mismatched", effect="mismatched", seed=seed))


def item(number, contents):
    return Item(str(number), "", tuple(Picture(f"{number}-{content}", str(content)) for content in contents))


@given(st.lists(st.lists(st.integers(0, 12), max_size=4), min_size=1, max_size=10), st.integers(0, 9))
def test_no_item_keeps_a_picture_even_under_another_name(contents, seed):
    items = [item(number, own) for number, own in enumerate([*contents, [100], [101]])]

    for before, after in zip(items, mismatched(items, seed), strict=True):
        assert len(after.pictures) == len(before.pictures)
        assert not {picture.sha256 for picture in before.pictures} & {picture.sha256 for picture in after.pictures}


def test_a_mismatch_follows_its_seed_and_not_the_order_of_the_rows():
    items = [item(number, [number]) for number in range(20)]

    assert mismatched(items) == mismatched(items[::-1])[::-1] != mismatched(items, seed=1)
    with pytest.raises(UserError, match="no other selected item"):
        mismatched([item(1, [7]), item(2, [7])])


def test_each_effect_changes_the_pixels_as_it_says(tmp_path):
    board = np.kron(np.indices((10, 20)).sum(axis=0) % 2 * 100 + 80, np.ones((5, 5))).astype(np.uint8)
    original = Image.fromarray(board).convert("RGB")

    def changed(name, amount, seed=0):
        write_changed(tmp_path / "out", original, Effect(name, amount, seed), "ab")
        with Image.open(tmp_path / "out") as image:
            return np.asarray(image).astype(float)

    pixels = np.asarray(original)
    assert changed("blank", 1).shape == pixels.shape and changed("blank", 1).std() == 0
    assert changed("blur", 0.05).std() < pixels.std() / 5
    assert changed("downscale", 0.2).shape == (10, 20, 3)
    assert (padded := changed("padded", 0.02)).shape == (51, 102, 3) and (padded[:50, :100] == pixels).all()
    assert (changed("noise", 0.1) - pixels).std() == pytest.approx(25.5, abs=1)
    assert (changed("noise", 0.1) == changed("noise", 0.1)).all()
    assert (changed("noise", 0.1) != changed("noise", 0.1, seed=1)).any()


@pytest.mark.slow
@pytest.mark.parametrize("dataset", [QUIZ, ("dataset=sample",), ("dataset=sample_exam",)])
def test_absent_sends_the_words_of_the_picture_prompt_and_no_picture(lab, dataset):
    lab.run(*dataset, "modality=image")
    with_pictures = {call["text"] for call in lab.calls()}

    run = lab.run(*dataset, "modality=caption", "perturb=absent")

    calls = lab.calls()
    assert calls and all(call["text"] in with_pictures and not call["pictures"] for call in calls)
    assert run.config["captioner"] is None
    assert run.config == lab.run(*dataset, "modality=image", "perturb=absent").config


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting",
    [
        (*QUIZ, "modality=image"),
        ("dataset=sample", "subset.limit=2", "modality=image_stacked"),
        ("dataset=sample_exam", "modality=caption"),
    ],
)
def test_a_control_shows_other_pictures_is_stored_and_pairs_with_the_original(lab, setting):
    plain = lab.run(*setting)
    originals = {sha256 for call in lab.calls() for sha256 in call["pictures"]}

    blurred = lab.run(*setting, "perturb=blur")

    shown = {sha256 for call in lab.calls() for sha256 in call["pictures"]}
    assert len(shown) == len(originals) and not shown & originals
    assert lab.run(*setting, "perturb=blur").path == blurred.path != plain.path and not lab.calls()
    comparison = json.loads(lab.seethink("compare", plain.path, blurred.path, "--json"))
    assert comparison["n"] == plain.metrics["n"]
    assert not any("differ" in warning for warning in comparison["warnings"])


@pytest.mark.slow
def test_mismatched_flips_keep_their_two_orders_and_need_no_new_caption(lab):
    plain = lab.run("dataset=sample")
    lab.calls()

    run = lab.run("dataset=sample", "perturb=mismatched")

    assert {call["model"] for call in lab.calls()} == {"reasoner"}
    for before, after in zip(plain.items, run.items, strict=True):
        old, new = ([picture["name"] for picture in row["pictures"]] for row in (before, after))
        assert not set(old) & set(new) and [*map(old.index, old)] == [*map(new.index, new)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        (["modality=text", "perturb=mismatched"], "this run uses none"),
        (["captioner=reference", "perturb=blur"], "texts that were made beforehand"),
        (["perturb=noise", "perturb.amount=25"], "perturb.amount"),
    ],
)
def test_a_control_that_could_change_nothing_is_refused(lab, overrides, said):
    assert said in lab.fails("run", *QUIZ, *overrides)
