"""Captions from a model and from files, and what becomes of the ones that fail."""

import pytest
from flips import FLIPS, RIGHT_ORDER, captions, write_folder
from stages_run import models_called


@pytest.fixture(autouse=True)
def source(lab):
    write_folder(lab.root / "data/mine")
    lab.params(set={"dataset.source": "data/mine"})


def from_file(path="captions.json"):
    return "captioner=file", f"captioner.path={path}"


def first_captions(run):
    return [item["pictures"][0]["caption"] for item in run.items]


def test_the_prompt_has_the_left_stack_then_the_right_one(lab):
    lab.write_json("captions.json", captions())

    prompt = lab.run(*from_file(), "subset=test").predictions[0]["prompt"]

    left, right = ("\n".join(f'- "e-{number}"' for number in order) for order in (range(4), RIGHT_ORDER))
    assert f"Sequence 1:\n{left}\n\nSequence 2:\n{right}" in prompt
    assert [(call["model"], call["text"]) for call in lab.calls()] == [("reasoner", prompt)]


def test_a_reasoner_that_sees_gets_the_pictures_in_order(lab):
    (item,) = lab.run("modality=image", "subset=test").items

    (call,) = lab.calls()
    assert call["pictures"] == [picture["sha256"] for picture in item["pictures"]]


def test_a_caption_stays_text_and_on_its_line(lab):
    odd = 'a {stories} ${oc.env:HOME}\n"NA" 猫'
    lab.write_json("captions.json", captions() | {"e-0.png": {"blip": odd}, "e-1.png": {"blip": ""}})

    run = lab.run(*from_file(), "subset=test")

    assert first_captions(run) == [odd]
    assert '- "a {stories} ${oc.env:HOME}\'NA\' 猫"\n- ""\n' in run.predictions[0]["prompt"]


def test_pictures_are_looked_up_by_name_however_a_file_writes_it(lab):
    lab.write_json("captions.json", {"e-0": "zero", "images/e-1.png": "one", "x\\e-2.JPG": "two", "e-3.png": "three"})

    (item,) = lab.run(*from_file(), "subset=test").items

    assert [picture["caption"] for picture in item["pictures"][:4]] == ["zero", "one", "two", "three"]


def test_later_files_win_and_conflicts_are_counted(lab):
    lab.write_json("old.json", captions(FLIPS[:4], text="old"))
    lab.write_json("new.json", captions(FLIPS[3:], text="new") | captions(FLIPS[:1], text="old"))

    assert first_captions(lab.run(*from_file("[old.json,new.json]"))) == ["old", "old", "old", "new", "new"]
    assert "disagree on 4 pictures" in lab.err


def test_a_file_of_several_captioners_needs_a_key(lab):
    name = "BLIP,LLaVA.json"
    lab.write_json(name, {picture: {"blip": "b", "llava": "l"} for picture in captions()})

    assert "Choose one with captioner.key: blip, llava" in lab.fails("run", *from_file(name))
    assert "Did you mean 'llava'?" in lab.fails("run", *from_file(name), "captioner.key=lava")
    assert first_captions(lab.run(*from_file(name), "captioner.key=llava")) == ["l"] * 5


def test_uncovered_items_are_counted_with_a_way_to_select_the_rest(lab):
    lab.write_json("captions.json", captions(FLIPS[:4]) | {"b-3.png": {"blip": None}})

    message = lab.fails("run", *from_file())
    assert "does not cover 2 of the 5 selected items, such as b with its picture 'b-3.png'" in message
    assert "subset.covered=true" in message and lab.calls() == []

    assert lab.run(*from_file(), "subset.covered=true").ids == ["a", "c", "d"]
    assert len(lab.run(*from_file(), "subset.covered=true", "subset.limit=3").ids) == 3


def test_uncovered_support_items_are_only_counted(lab):
    lab.write_json("captions.json", captions(FLIPS[1:]))

    assert lab.run(*from_file(), "subset=test", "support.split=train").ids == ["e"]
    assert "does not cover 1 of 2 support items" in lab.err


@pytest.mark.parametrize("content", ['{"e-0.png": {"blip": "a', "[]", '{"e-0.png": 7}', '{"e-0": "a", "e-0.png": "b"}'])
def test_a_damaged_caption_file_is_named(lab, content):
    lab.write("captions.json", content)

    assert "captions.json: " in lab.fails("run", *from_file())


@pytest.mark.parametrize(
    "failure",
    [
        ["captioner.stop=error"],
        ["captioner.stop=refusal"],
        ["captioner.stop=unavailable", "captioner.accept_errors=0.05"],
    ],
)
def test_a_failed_caption_makes_its_item_an_error_that_stays_in_the_denominator(lab, failure):
    run = lab.run("captioner.trigger=d-2", *failure, "reasoner.text='Solution: 1'")

    assert [row["status"] for row in run.predictions] == ["ok", "ok", "ok", "error", "ok"]
    assert "d-2.png" in run.predictions[3]["error"]
    assert (run.metrics["n"], run.metrics["score"]) == (5, 40)
    assert models_called(lab)["reasoner"] == 4


def test_a_cut_off_caption_is_used_and_announced(lab):
    run = lab.run("captioner.trigger=d-2", "captioner.stop=length")

    assert run.metrics["status"]["ok"] == 5
    assert "1 of 20 texts end at captioner.max_new_tokens" in lab.err


@pytest.mark.parametrize("text", ["''", "'<think>It may be a'"])
def test_a_caption_cut_off_before_it_said_anything_is_an_error(lab, text):
    run = lab.run(f"captioner.text={text}", "captioner.stop=length")

    assert run.metrics["status"]["error"] == 5
    assert "raise max_new_tokens" in run.predictions[0]["error"]


def test_a_captioners_thinking_is_no_part_of_its_caption(lab):
    assert first_captions(lab.run("captioner.text='<think>Hm.</think> a cat '")) == ["a cat"] * 5
