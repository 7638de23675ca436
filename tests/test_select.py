import json

import pytest
from flips import FLIPS, Flip, write_folder
from stages_run import artefact, models_called, run_stages

from seethink.stages import STAGES


@pytest.fixture
def source(lab):
    lab.params(set={"dataset.source": "data/mine"})
    return write_folder(lab.root / "data/mine")


def selected(lab, subset="all", **keys):
    """The ids that a subset selects. No stage after `select` runs."""
    lab.params(subset=subset)
    values = {f"subset.{key}": value for key, value in keys.items()}
    run_stages(lab, {"dataset.source": "data/mine", **values}, until="select")
    return "".join(row["id"] for row in artefact(lab, "evaluated.jsonl"))


@pytest.mark.parametrize(
    ("subset", "ids"),
    [
        ({}, "abcde"),
        ({"subset": "train"}, "ab"),
        ({"subset": "validation"}, "cd"),
        ({"subset": "test"}, "e"),
        ({"consensus": "weak"}, "c"),
        ({"subset": "validation", "consensus": "Strong"}, "d"),
    ],
)
def test_a_split_and_a_consensus_level_select(lab, source, subset, ids):
    assert selected(lab, **subset) == ids


@pytest.mark.slow
def test_a_larger_limit_contains_the_smaller_and_costs_only_the_new_items(lab):
    small = lab.run("subset.limit=3").ids
    lab.calls()
    large = lab.run("subset.limit=8").ids

    assert models_called(lab) == {"captioner": 20, "reasoner": 5}
    assert set(small) < set(large) and len(large) == 8
    assert lab.run("subset.limit=3", "subset.seed=1").ids != small
    # A published seed must select the same items in every release.
    assert small == ["sample-chicken", "sample-growing-up", "sample-race"]


def test_a_limit_applies_after_the_other_conditions(lab, source):
    assert lab.run("subset.consensus=Weak", "subset.limit=2").ids == ["c"]
    assert "subset.limit is 2, but only 1 items match" in lab.err


@pytest.mark.parametrize(
    "content",
    [
        b"d\na\n",
        b"# mine\r\n /flip/a \r\n\r\n_flip_d.json",
        b'["_flip_d", "a"]',
        "a\nd".encode("utf-8-sig"),
        "a\nd".encode("utf-16"),
    ],
)
def test_an_id_list_selects_however_it_is_written(lab, source, content):
    lab.write("ids.txt", content)

    assert selected(lab, ids="ids.txt") == "ad"


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("a\nzz\n", "ids.txt, row 2: the id 'zz' matches no item"),
        ("a\nb\n/flip/a", "ids.txt, row 3: the id '/flip/a' is a duplicate of row 1"),
        ("# nothing\n", "ids.txt: holds no ids"),
        ("[[1], 2]", "ids.txt: expected a JSON list of ids"),
    ],
)
def test_a_faulty_id_list_is_named_with_its_row(lab, source, content, fault):
    lab.write("ids.txt", content)

    assert fault in lab.fails("run", "subset.ids=ids.txt")


@pytest.mark.parametrize("support", [[], ["support.split=train"], ["support.ids=support.txt"]])
def test_listed_ids_outside_the_split_are_announced_whatever_else_is_loaded(lab, source, support):
    lab.write("ids.txt", "a\nd\nzz")
    lab.write("support.txt", "b")

    assert lab.run("subset=validation", "subset.ids=ids.txt", *support).ids == ["d"]
    assert "2 of 3 ids are not in validation and are left out: a, zz" in lab.err


def test_an_empty_selection_is_an_error(lab, source):
    assert "meets all of the subset's conditions" in lab.fails("run", "subset=train", "subset.consensus=Weak")


def test_support_items_are_captioned_but_never_evaluated(lab, source, capsys):
    lab.write("ids.txt", "a\nc")
    run_stages(lab, {"dataset.source": "data/mine", "subset.ids": "ids.txt", "support.split": "train"})

    assert lab.current.ids == ["a", "c"]
    assert [(row["item"]["id"], row["label"]["answer"]) for row in artefact(lab, "support.jsonl")] == [("b", "Right")]
    assert "1 of the 2 support items are evaluated" in capsys.readouterr().err
    assert models_called(lab) == {"captioner": 12, "reasoner": 2}


def test_support_has_its_own_limit(lab):
    run_stages(lab, {"subset.split": "test", "support.split": "validation", "support.limit": 4}, until="select")

    assert [row["item"]["groups"]["split"] for row in artefact(lab, "support.jsonl")] == ["validation"] * 4


def test_support_that_is_all_evaluated_is_an_error(lab, source):
    assert "no support item is left: all 2 of them are evaluated" in lab.fails("run", "support.split=train")


def test_a_support_item_without_a_picture_is_counted_and_left_out(lab, source):
    (source / "train/images/a-0.png").unlink()

    lab.run("subset=test", "support.split=train")

    assert "does not cover 1 of 2 support items" in lab.err
    assert models_called(lab) == {"captioner": 8, "reasoner": 1}


@pytest.mark.parametrize("modality", ["caption", "image"])
def test_the_labels_reach_nothing_before_score(lab, source, modality):
    """With every evaluated label and vote turned round, only the manifest and the labels may differ."""

    def files_before_score():
        values = {"dataset.source": "data/mine", "subset.split": "validation", "support.split": "train"}
        run_stages(lab, values, until=STAGES[STAGES.index("score") - 1])
        return {path.name: path.read_bytes() for path in (lab.root / "outputs/work").glob("*.*")}

    lab.params(modality=modality)
    before = files_before_score()
    turned = {"Left": "Right", "Right": "Left"}
    votes = {"Left": "3", "Right": "4"}
    write_folder(source, [Flip(old.id, old.split, turned[old.answer], old.consensus, votes) for old in FLIPS[2:4]])
    after = files_before_score()

    assert {name for name in before if before[name] != after[name]} == {"manifest.jsonl", "labels.jsonl"}
    assert "Right" not in json.dumps(artefact(lab, "evaluated.jsonl"))


def test_a_table_without_pictures_goes_by_its_name_and_warns_only_if_they_were_to_be_shown(lab):
    lab.write("riddles.csv", "question,answer\nWhat has keys?,a piano\n")
    table = ("dataset=table", "dataset.source=riddles.csv")

    run = lab.run(*table)
    assert run.path.name.startswith("riddles-") and "no_pictures" not in run.metrics["warnings"]
    assert "the text alone" in lab.run(*table, "modality=image").metrics["warnings"]["no_pictures"]

    (lab.root / "riddles.csv").rename(lab.root / "renamed.csv")
    assert lab.run("dataset=table", "dataset.source=renamed.csv").path == run.path


def test_captions_made_in_blocks_equal_those_made_at_once(lab, monkeypatch):
    at_once = lab.run("name=whole", "captioner.trigger=a", "captioner.stop=length")
    monkeypatch.setattr("seethink.stages.shared.picture_text._PICTURES_AT_ONCE", 7)

    in_blocks = lab.run("name=blocks", "captioner.trigger=a", "captioner.stop=length", "captioner.attempt=2")

    assert (in_blocks.items, in_blocks.metrics) == (at_once.items, at_once.metrics)
    assert in_blocks.usage["caption"]["computed"] == 48 and "cut_captions" in in_blocks.metrics["warnings"]
