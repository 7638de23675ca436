"""How the loader finds a question's options."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seethink.benchmarks.table import LETTERS
from seethink.benchmarks.table.options import split_inline
from seethink.benchmarks.table.reorder import original_answer, variants
from seethink.core.errors import UserError


@pytest.mark.parametrize(
    "cell",
    [
        "['x', 'y']",
        "[['x', 'y']]",
        "['x' 'y']",
        "{'A': 'x', 'B': 'y'}",
        "A. x B. y",
        "(a) x\n(b) y",
        "A、x|B、y",
        [{"label": "B", "text": "y"}, {"label": "A", "text": "x"}],
    ],
)
def test_options_in_one_cell(read, cell):
    assert read([{"question": "q", "options": cell, "answer": "B"}]).options == [["x", "y"]]


SPECIES = ["A. thaliana", "B. subtilis", "C. elegans", "D. rerio"]
PEOPLE = ["A. Einstein", "B. Russell"]


@pytest.mark.parametrize(
    ("rows", "setting", "first"),
    [
        ([SPECIES], None, SPECIES),
        ([PEOPLE, ["x", "y"], ["u", "v"]], None, PEOPLE),
        ([["A. Paris", "B. Rome"], ["A. 1", "B. 2"]], None, ["Paris", "Rome"]),
        ([["A. a cat", "B. a dog"], ["x", "y"], ["u", "v"]], None, ["a cat", "a dog"]),
        ([PEOPLE], "keep", PEOPLE),
        ([SPECIES], "strip", ["thaliana", "subtilis", "elegans", "rerio"]),
    ],
)
def test_an_initial_is_not_an_options_letter(read, rows, setting, first):
    records = [{"question": "q", "options": options, "answer": "B"} for options in rows]
    assert read(records, option_letters=setting).options[0] == first


@pytest.mark.parametrize(
    ("text", "question", "options"),
    [
        ("Which?\nOptions: A: a cat, or two, B: dog", "Which?", ["a cat, or two", "dog"]),
        ("Which?\nChoices:\n(A) (B) is left\n(B) no\nBe brief.", "Which?\nBe brief.", ["(B) is left", "no"]),
        ("Points A: 1 and B: 2. Which?\nA. first\nB. second", "Points A: 1 and B: 2. Which?", ["first", "second"]),
        ("Which?\nOptions: A: (a), B: (a) and (b)", "Which?", ["(a)", "(a) and (b)"]),
        ("哪个？ A．猫 B．狗", "哪个？", ["猫", "狗"]),
    ],
)
def test_options_inside_the_question(read, text, question, options):
    (item,) = read([{"question": text, "answer": "B"}]).items
    assert (item.text, item.details["options"], item.groups["type"]) == (question, options, "SA")


def test_the_parts_of_a_question_are_not_options(read):
    assert read([{"question": "(a) Find x. (b) Find y.", "answer": "3 and 4"}]).options == [None]


@pytest.mark.slow
@given(
    st.lists(st.from_regex(r"[n-z0-9]{1,8}( [n-z0-9]{1,8}){0,2}", fullmatch=True), min_size=2, max_size=10),
    st.sampled_from(["({}) ", "{}. ", "{}: ", "{}) "]),
    st.sampled_from(["\n", " ", ", ", "; "]),
)
def test_any_listed_options_are_found_again(options, marker, between):
    listed = between.join(marker.format(letter) + option for letter, option in zip(LETTERS, options, strict=False))
    assert split_inline(f"Which one?\n{listed}") == ("Which one?", options)


def test_either_twin_is_right_but_a_letter_means_one(read):
    row = {"question": "q", "options": ["4", "6", "6"]}
    assert [(label.answer, label.details) for label in read([row | {"answer": "6"}]).labels] == [("B", {"also": ["C"]})]
    assert [(label.answer, label.details) for label in read([row | {"answer": "C"}]).labels] == [("C", {})]


def test_a_gap_keeps_the_later_letters_through_a_rotation(read):
    (item,) = read("question,A,B,C,D,answer\nq,x,y,,z,D").items
    rotated = variants(item)

    assert [shown.details["options"] for shown in rotated.values()] == [["y", "z", "", "x"], ["z", "x", "", "y"]]
    assert [original_answer(item, "rotated_1", letter) for letter in "ABD"] == ["B", "D", "A"]


def test_nan_is_a_gap_only_where_the_table_writes_its_gaps_so(read):
    assert read("question,A,B,C,D,answer\nq,x,y,nan,nan,A\nr,x,y,z,nan,A").options == [["x", "y"], ["x", "y", "z"]]
    assert read("question,A,B,answer\nq,0,nan,B").options == [["0", "nan"]]


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        (np.array([10, 20, 30]), ["10", "20", "30"]),
        (("cat", "dog's"), ["cat", "dog's"]),
        ({"text": np.array(["cat", "array(1)"], dtype=object), "label": np.array(["A", "B"])}, ["cat", "array(1)"]),
        ({"cat": False, "dog": True}, ["cat", "dog"]),
        ({"cat": 0, "dog": 1, "cod": 0}, ["cat", "dog", "cod"]),
        ({"option_2": "True", "option_1": "False"}, ["False", "True"]),
        ({"first": "cat", "second": "dog", "third": "cod"}, ["cat", "dog", "cod"]),
    ],
)
def test_options_as_pandas_prints_them_keep_their_order_and_show_no_marks(read, cell, options):
    assert read(pd.DataFrame([{"question": "q", "choices": cell, "answer": "B"}]).to_csv()).options == [options]


def test_arcs_numbered_rows_stand_among_its_lettered_ones(read):
    rows = [
        {"question": "q", "choices": {"text": ["2", "1"], "label": own}, "answerKey": own[1]}
        for own in (["A", "B"], ["1", "2"])
    ]
    assert read(rows).answers == ["B", "B"]


def test_marks_for_two_options_are_not_their_numbers(read):
    with pytest.raises(UserError, match="is not the"):
        read([{"question": "q", "options": ["x", "y"], "answer": marks} for marks in ([0, 1], [1, 0])])


def test_rs_na_is_no_option(read):
    assert read("question,A,B,C,D,answer\nq,x,y,NA,NA,B").options == [["x", "y"]]


def test_a_gap_marker_that_only_ends_rows_is_no_option(read):
    rows = "question,A,B,C,answer\nq,cat,dog,NA,A\nr,cat,dog,NA,B\ns,cat,dog,hen,C"
    assert read(rows).options == [["cat", "dog"], ["cat", "dog"], ["cat", "dog", "hen"]]
