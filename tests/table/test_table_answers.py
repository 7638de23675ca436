"""Which short answers the loader accepts."""

import json

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
from loaded_table import Loaded

from seethink.core.guesses import doubts


@pytest.mark.parametrize(
    ("cells", "accepted"),
    [
        ([np.array([{"answer": "dog", "answer_id": 1}, {"answer": "pup", "answer_id": 2}])], [["dog", "pup"]]),
        ([{"text": ["dog", "pup"], "answer_start": [0, 9]}], [["dog", "pup"]]),
        (['{"total": 7}', "('a', 1)"], [['{"total": 7}'], ["('a', 1)"]]),
        (["1+1=<<1+1=2>>2\n#### 2"], [["2"]]),
        ([r"So $\boxed{\frac{1}{2}}$.", "<answer> 2 </answer>", "3"], [[r"\frac{1}{2}"], ["2"], ["3"]]),
        ([True, False], [["True", "yes", "true"], ["False", "no", "false"]]),
        ([1, 0], [["1", "yes", "true"], ["0", "no", "false"]]),
        ([0.1 + 0.2, float(np.float32(2.7))], [["0.30000000000000004", "0.3"], ["2.700000047683716", "2.7"]]),
        ([1, 0, 2], [["1"], ["0"], ["2"]]),
        ([1.0, 0.0], [["1.0", "yes", "true"], ["0.0", "no", "false"]]),
        ([True, "red"], [["True", "yes", "true"], ["red"]]),
        (["Y", "N", "red"], [["Y", "yes", "true"], ["N", "no", "false"], ["red"]]),
        (["T", "F", "G"], [["T"], ["F"], ["G"]]),
    ],
)
def test_short_answers_that_were_written_for_a_program(read, cells, accepted):
    labels = read(pd.DataFrame([{"question": "q", "answers": cell} for cell in cells]).to_csv()).labels
    assert [[label.answer, *label.details.get("also", ())] for label in labels] == accepted


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        *((listed, "JSON list") for listed in ("dog<OR>pup", "[2, 2, 3]", '"couch; sofa"', "red couch, sofa")),
        *((listed, "JSON list") for listed in ('c("cat", "pup")', "[cat, big cat]", "('cat', 'pup')", '"cat\npup"')),
        *(("2,5", "a point"), ("0,101", "a point"), ("#N/A", "error")),
    ],
)
def test_answers_that_likely_mean_something_else_bring_a_warning(read, answer, fix):
    (sentence,) = doubts(read(f"question;answer\nq;{answer}").inferred).values()
    assert fix in sentence


@pytest.mark.parametrize("answer", ["1,000", "km/h", "May 3, 1999", "x = 1, y = 2", "black and white", "(x, y)"])
def test_ordinary_answers_bring_no_warning(read, answer):
    assert not doubts(read(f"question;answer\nq;{answer}").inferred)


@pytest.mark.parametrize("column", ["answer_2", "alt_answer", "aliases"])
def test_an_unused_column_of_further_answers_brings_a_warning(read, column):
    (sentence,) = doubts(read(f"question,answer,{column}\nq,couch,sofa\nr,dog,").inferred).values()
    assert f"`{column}` is not used" in sentence


def test_class_labels_go_by_their_names_and_minus_one_is_withheld(read, tmp_path):
    features = json.dumps({"info": {"features": {"label": {"names": ["cat", "dog"], "_type": "ClassLabel"}}}})
    rows = pyarrow.table({"question": ["q", "r"], "label": [1, 0]}, metadata={"huggingface": features})
    pyarrow.parquet.write_table(rows, tmp_path / "own.parquet")

    assert Loaded(tmp_path / "own.parquet", {}).answers == ["dog", "cat"]
    assert read("question,label\nq,-1\nr,-1").answers == [None, None]
