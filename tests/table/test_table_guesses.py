"""What the loader infers: a guess is made only where one reading fits, and a stated key settles the others."""

import json

import pandas as pd
import pytest
from loaded_table import CAT, DOG, Loaded, sha

from seethink.benchmarks.protocol import Needs
from seethink.benchmarks.table.load import embedded_pictures, load
from seethink.core.errors import UserError
from seethink.core.guesses import doubts
from seethink.files.digests import HashedFile


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        ("question,answer,label\nq,x,x", ["x"]),
        ("question,answer,label\nq,,y", ["y"]),
        ("question,rater_1,rater_2,answer\nq,4,5,0\nr,3,3,1", ["0", "1"]),
        ("question,objects,answer\nHow many?,cat|dog,2", ["2"]),
        ("question,options,answer\nq,x|y|z,A and C", ["AC"]),
        ("question,prompt,answer\nq,Please: q,x", ["x"]),
        ("question,options,answer\nq,x|y|z,0\nr,x|y|z,2", ["A", "C"]),
        ("question,options,answer\nq,x|y|z,1.0\nr,x|y|z,3.0", ["A", "C"]),
        ("question,options,answer\nq,x|y,(B)\nr,x|y,A. x\ns,x|y,Option B", ["B", "A", "B"]),
        ("question,options,answer\nq,AA|Aa|aa,Aa\nr,A|B|AB|O,O\ns,A|B|AB|O,AB", ["B", "D", "C"]),
        ("question,options,answer\nq,A. cat|B. dog,B. dog", ["B"]),
        ("question,options,answer\nq,x|y,hidden\nr,x|y,hidden", [None, None]),
        ([{"question": "q", "choices": {"label": ["A", "B"], "text": ["x", "y"]}, "answerKey": "B"}], ["B"]),
    ],
)
def test_one_reading_needs_no_setting(read, content, answers):
    assert read(content).answers == answers


@pytest.mark.parametrize(
    ("header", "ids", "column"),
    [("pid", ["9", "4"], "pid"), ("Problem ID", ["9", "4"], "problem_id"), ("image_count", ["1", "2"], "none")],
)
def test_rows_are_numbered_only_without_an_id(read, header, ids, column):
    table = read(f"{header},question\n9,q\n4,r")
    assert [item.id for item in table.items] == ids
    assert table.inferred["id column"].startswith(column)


def test_a_stated_folder_settles_it(read):
    table = read("question,image\nq,1.png", "cats/1.png labelled/1.png", picture_folder="labelled")
    assert table.pictures == [[sha("labelled/1.png")]]


def test_a_data_frame_with_lists_numbers_and_bytes(read):
    frame = pd.DataFrame(
        {
            "question": ["q", "r"],
            "choices": [[1.5, 2.0], None],
            "answer": [1.5, 7],
            "scan": [CAT, None],
            "embedding": [b"\0" * 40, b"\1" * 40],
            "level": pd.Categorical([1, 2]),
        },
        index=["x", "y"],
    )
    table = read(frame)

    assert (table.options, table.answers, table.pictures) == ([["1.5", "2"], None], ["A", "7"], [[sha("cat")], []])
    assert CAT in embedded_pictures(table.files, Needs())


def test_the_bytes_in_a_table_win_over_a_file_or_row_with_the_same_path(read):
    frame = pd.DataFrame({"question": ["q", "r"], "image": "1.png", "decoded_image": [{"bytes": CAT}, {"bytes": DOG}]})
    assert read(frame, "1.png").pictures == [[sha("cat")], [sha("dog")]]


BAD = """id,question,image,options,answer
1,good,1.png,x|y,A
2,no such option,1.png,x|y,C
3,no answer,1.png,x|y,
4,,,x|y,A
5,twice,1.png,x|y,A
5,twice,1.png,x|y,B
6,lost picture,2.png,x|y,A
7,good,1.png,x|y,B
"""


def test_bad_rows_stop_the_run_or_are_counted(read):
    with pytest.raises(UserError, match=r"row 3: the answer 'C' is not.*dataset\.bad_rows=skip"):
        read(BAD, "1.png")

    table = read(BAD, bad_rows="skip")
    assert ([item.id for item in table.items], table.inferred["rows left out"]) == (["1", "7"], "6 of 8")


def test_leaving_rows_out_does_not_settle_where_numbers_start(read):
    content = "question,options,answer\n" + "".join(f"q,x|y|z,{answer}\n" for answer in (0, 1, 2, 1, 2, 3, 3))
    with pytest.raises(UserError, match=r"dataset\.answer_is"):
        read(content, bad_rows="skip")


def test_a_split_is_chosen_within_one_file(read):
    content = "question,answer,split\nq,1,dev\nr,2,validation\ns,3,test"
    assert [item.groups["split"] for item in read(content).items] == ["dev", "validation", "test"]
    assert read(content, split="test").answers == ["3"]


def test_a_lone_empty_question_is_a_bad_row_and_many_are_in_their_pictures(read):
    with pytest.raises(UserError, match="row 4: the question is empty"):
        read("question,image\nq,1.png\nr,1.png\n,1.png", "1.png")

    table = read("question,image\nq,1.png\n,1.png\n,1.png")
    assert (table.items[2].text, table.inferred["dataset.question_in"]) == ("[IMAGE_1]", "picture")


def test_a_gap_among_the_ids_does_not_renumber_the_rows(read):
    with pytest.raises(UserError, match="row 3: the id is empty"):
        read("pid,question\n9,q\n,r\n4,s")


@pytest.mark.parametrize(("others", "ids"), [(["1", "0"], ["1", "0"]), (["b", "a"], ["0", "1"])])
def test_a_row_counter_yields_to_ids_that_could_be_mistaken_for_it(read, others, ids):
    table = read([{"index": index, "pid": pid, "question": "q"} for index, pid in enumerate(others)])
    assert [item.id for item in table.items] == ids


@pytest.mark.parametrize("layout", ["columns", "index", "split", "table", "wrapped"])
def test_rows_inside_one_json_object(tmp_path, layout):
    frame = pd.DataFrame({"id": ["x", "y"], "question": ["q", "r"], "image": "cat.png", "answer": ["007", "7"]})
    wrapped = json.dumps({"name": "quiz", "questions": frame.to_dict("records")}, indent=1)
    (tmp_path / "q.json").write_text(wrapped if layout == "wrapped" else frame.to_json(orient=layout))
    (tmp_path / "cat.png").write_bytes(CAT)

    loaded = Loaded(tmp_path / "q.json", {})
    assert [(label.id, label.answer) for label in loaded.labels] == [("x", "007"), ("y", "7")]
    assert loaded.pictures == [[sha("cat")]] * 2


def test_llavas_text_is_the_question(read):
    assert read([{"question_id": 1, "text": "Is there a dog?", "label": "no"}]).items[0].text == "Is there a dog?"


@pytest.mark.parametrize("content", ["question,options,answer\nq,cat|dog*,B", "question,answer\nWho? Answer: dog,dog"])
def test_a_prompt_that_shows_its_answer_brings_a_warning(read, content):
    assert "The model will see that" in doubts(read(content).inferred)["leaked_answers"]


def test_the_header_of_a_joined_file_is_no_question(read):
    assert read("question,answer\nq,x\n\ufeffquestion,answer\nr,y").answers == ["x", "y"]
    with pytest.raises(UserError, match="row 3: a second header"):
        read("question,answer\nq,x\nanswer,question\ny,r")


def test_a_json_object_of_rows_counts_beside_another_table(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"data": [{"question": "q", "answer": "x"}]}))
    (tmp_path / "b.csv").write_text("question,answer\nr,y")
    files = [HashedFile(path, str(path), "", True) for path in sorted(tmp_path.iterdir())]
    assert [example.label.answer for example in load(files, Needs()).examples] == ["x", "y"]
