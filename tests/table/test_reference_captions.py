"""A table's own descriptions as the captioner."""

import json

import pytest


def shown(run):
    return [row["prompt"].partition("\nQ")[0] for row in run.predictions]


@pytest.mark.parametrize("column", ["caption", "Description", "reference_caption"])
def test_a_usually_named_column_holds_the_captions(read, column):
    assert read(f"question,image,{column}\nQ1,1.png,a cat").items[0].reference_captions == ("a cat",)


@pytest.mark.slow
def test_reference_captions_need_no_setting_and_no_picture_file(lab, table):
    source = table("question,image,caption,answer\nQ1,gone/1.png,a cat,x\nQ2,,a dog,y\nQ3,gone/1.png,its tail,z")
    run = lab.run(source, "captioner=reference")

    assert shown(run) == ["[Picture 1: a cat]", "[Picture 1: a dog]", "[Picture 1: its tail]"]
    assert run.predictions[0]["cluster"] == run.predictions[2]["cluster"]
    assert run.config["captioner"]["choice"] == "reference"
    assert {call["model"] for call in lab.calls()} == {"reasoner"}


@pytest.mark.slow
def test_several_pictures_have_a_caption_each(lab, table):
    row = {"question": "Q", "answer": "x"}
    listed = table(json.dumps(row | {"images": ["1.png", "2.png"], "seen": ["cat", "dog"]}), "listed.jsonl")
    numbered = table("question,answer,image_1,image_2,caption_1,caption_2\nQ,x,1.png,2.png,cat,dog")

    assert "Set dataset.columns.caption" in lab.fails("run", listed, "captioner=reference")
    for settings in ([listed, "dataset.columns.caption=seen"], [numbered]):
        assert shown(lab.run(*settings, "captioner=reference")) == ["[Picture 1: cat]\n[Picture 2: dog]"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,caption,description\nQ,a,b", "the caption could be in 'caption' or 'description'"),
        ("question,image,caption\nQ,1.png;2.png,both", "row 2: 1 captions for 2 pictures"),
        ("question,image,caption\nQ,1.png,a cat\nQ,2.png,", "does not cover 1 of the 2 selected items"),
    ],
)
def test_captions_that_do_not_fit_stop_the_run(lab, table, content, message):
    assert message in lab.fails("run", table(content), "captioner=reference")
