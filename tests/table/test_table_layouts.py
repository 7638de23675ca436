"""Layouts that change what a whole run asks, refuses or reports."""

import pytest

pytestmark = pytest.mark.slow

INLINE = 'question,answer\n"Which barks?\nOptions: A: cat, B: dog",B\n'
CIRCULAR = """index,question,A,B,answer
1,Which barks?,cat,dog,B
1000001,Which barks?,dog,cat,A
2,Which swims?,cat,fish,B
"""


def test_options_inside_a_question_leave_its_prompt_and_stored_reply_as_they_were(lab, table):
    settings = [table(INLINE), "modality=text", "reasoner.text=Dog."]
    unread = lab.run(*settings, "dataset.options_in=columns")
    lab.calls()

    read = lab.run(*settings)
    assert (unread.metrics["score"], read.metrics["score"], lab.calls()) == (0, 100, [])

    lab.run(*settings, "prompt.swap=true")
    assert [call["text"].split("\n")[1:3] for call in lab.calls()] == [["A. cat", "B. dog"], ["A. dog", "B. cat"]]


def test_pictures_in_doubt_stop_only_a_run_that_uses_them(lab, table):
    source = table("question,before,after,answer\nWhat changed?,images/cat.png,images/dog.png,all")

    assert "could be in 'before' or 'after'" in lab.fails("run", source)
    assert lab.calls() == []
    assert lab.run(source, "modality=text").metrics["n"] == 1
    assert len(lab.run(source, "dataset.columns.pictures=[before,after]").items[0]["pictures"]) == 2


def test_a_solution_is_never_shown_for_a_missing_picture(lab, table):
    source = table("question,image,answer\na,images/cat.png,x\nb,images/2.png,x")
    solution = lab.write("我的 data/solutions/2.png", (lab.root / "我的 data/images/dog.png").read_bytes())
    assert "row 3: 'images/2.png' is not there" in lab.fails("run", source, "modality=image")

    skipped = lab.run(source, "modality=image", "dataset.bad_rows=skip")
    assert skipped.ids == ["1"] and skipped.metrics["warnings"]["left_out"].startswith("1 of 2 rows")

    solution.rename(lab.root / "我的 data/images/2.png")
    assert lab.run(source, "modality=image").ids == ["1", "2"]


def test_a_question_is_right_circularly_only_in_every_order(lab, table):
    run = lab.run(table(CIRCULAR), "modality=text", "reasoner.text=B")

    assert [round(own["score"]) for own in (run.metrics, run.metrics["mean_of_rows"])] == [50, 67]
    assert [row["cluster"] for row in run.predictions] == ["1", "1", "2"]
