"""A layout loads with no settings, or the run stops with a spec that reads it once it is pasted."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
import yaml
from loaded_table import CAT, Loaded

from seethink.api.inspecting import inspect
from seethink.benchmarks.table.frames import save_frame
from seethink.core.errors import UserError
from seethink.core.guesses import Ambiguous

STORY = "The ferry leaves the north pier at nine in the morning, and takes forty minutes."
STEM = {"stem": "Which barks?", "choices": [{"text": "cat", "label": "1"}, {"text": "dog", "label": "2"}]}
TURNS = [{"from": "human", "value": "<image>\nWhat is it?"}, {"from": "gpt", "value": "a dog"}]
TOPICS = "".join(f"Question {n}?,{('history', 'biology')[n % 2]},reply {n}\n" for n in range(4))


def saved(tmp_path, content, name=None):
    path = tmp_path / (name or ("q.csv" if isinstance(content, str) else "q.json"))
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return path


def first(loaded):
    """The first question, its options, and the text of its answer."""
    text, options, answer = loaded.items[0].text, loaded.options[0], loaded.answers[0]
    return text, options and sorted(options), options["ABCD".index(answer)] if options else answer


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f'context,question,answer\n"{STORY}",When?,nine', (f"{STORY}\nWhen?", None, "nine")),
        ([{"question": "When?", "passage": STORY, "answer": True}], (f"{STORY}\nWhen?", None, "True")),
        ("context,question,answer\nchart,q,1\nchart,r,2", ("q", None, "1")),
        (f'question,comment,deduction,caption,answer\nq,"{STORY}","{STORY}","{STORY}",x', ("q", None, "x")),
        ([{"id": "a", "question": STEM, "answerKey": "2"}], ("Which barks?", ["cat", "dog"], "dog")),
        ([{"id": "a", "image": "1.png", "conversations": TURNS}], ("[IMAGE_1]\nWhat is it?", None, "a dog")),
        (
            {
                "data": [
                    {"paragraphs": [{"context": STORY, "qas": [{"id": "a", "question": "When?", "answers": ["nine"]}]}]}
                ]
            },
            (f"{STORY}\nWhen?", None, "nine"),
        ),
        ("context,question,answer\nBo has 3 cats.,q,1\nBo has 3 cats.,r,2", ("Bo has 3 cats.\nq", None, "1")),
        ({"canary": "x", "examples": [{"input": "1+1?", "target": "2"}]}, ("1+1?", None, "2")),
        (
            {"name": "x", "examples": [{"input": "Which barks?", "target_scores": {"cat": 0, "dog": 1}}]},
            ("Which barks?", ["cat", "dog"], "dog"),
        ),
        ('question\tanswer\n"Stop, it says\tx\nIs it 5"\ty', ('"Stop, it says', None, "x")),
    ],
)
def test_a_known_layout_needs_no_setting(tmp_path, content, expected):
    assert first(Loaded(saved(tmp_path, content), {})) == expected


@pytest.mark.parametrize(
    ("content", "doubts", "expected"),
    [
        ("Which barks?,cat,dog,dog2,hen,B\nWhich purrs?,cat,dog,eel,hen,A", "question options answer", "dog"),
        ("1.png\tIs it a dog, or not?\tYes\n1.png\tIs it a cat?\tNo", "question answer", "Yes"),
        (
            {"name": "quiz", "results": [{"question": "q", "expected_answer": "2", "best_model_answer": "3"}]},
            "answer",
            "2",
        ),
        ("id,question,answer\nA unique id,What is asked,The truth\n1,q,x", "skip_rows", "x"),
        ("question,answer\nThe question to ask,The right answer\nq,x", "skip_rows", "x"),
        (f"question,label,expected\n{TOPICS}", "answer", "reply 0"),
        (f'question,support,answer\nq,"{STORY}",x', "unused", "x"),
        (f'body,question,answer\n"{STORY}",When?,nine', "hint", "nine"),
        ("question,distractor1,distractor2,correct_answer\nq,cat,hen,dog", "distractors", "dog"),
        ("body,question,answer\nBo has 3 cats.,How many?,3", "hint", "3"),
        ("question,option,answer\nq,A. x;B. y,B", "options", "y"),
        ([{"question": "q", "answer": {"value": "x", "aliases": ["x", "y"]}}], "answer", "x"),
        ("question,answer,gt_answer\nq,x,y", "answer", "x"),
        ("prompt,problem,answer\np,q,x", "question", "x"),
        ("pid,uuid,question,answer\n7,a,q,x\n9,b,r,y", "id", "x"),
        ("question_id,question,answer\n" + "0,q,x\n1,r,y\n" * 2, "id", "x"),
        ("question,options,choices,answer\nq,a|b,c|d,A", "options", "a"),
        ("question,A,B,options,answer\nq,x,y,c|d,A", "options", "x"),
        ("question,A,B,D,answer\nq,x,y,z,A", "options", "x"),
        ("question,ending0,ending1,label\nq,x,y,0\nr,x,y,1", "options", "x"),
        ("question,answer_a,answer_b,answer\nq,x,y,B", "options", "y"),
        ("question,1,2,answer\nq,x,y,2", "options", "y"),
        ("question,answer_1,answer_2,gold\nq,x,y,x\nr,v,w,w", "options", "x"),
        ("question,prompt,answer\nq,q (A) x (B) y,(B)", "question", "y"),
        ("question,Auswahl,answer\nq,x|y,B", "options", "y"),
        ([{"ctx": "A man sits down, and then he", "endings": ["x", "y"], "label": 0}], "question options", "x"),
        ([{"question": "q", "opa": "x", "opb": "y", "cop": n} for n in (2, 1)], "answer", "y"),
        ([{"question": "q", "options": ["A)1", "B)2"], "rationale": STORY, "correct": "B"}], "answer", "2"),
        ([{"problem": "1+1?", "solution": r"It is $\boxed{2}$."}], "answer", "2"),
        ("question,options,answer\nq,x|y|z,1\nr,x|y|z,2", "answer_is", "y"),
        ("question,options,answer\nq,C|A|B,A", "answer_is", "C"),
        ("text,image,options,answer\nWhich is it?,1.png,x|y,A", "question", "x"),
    ],
)
def test_a_guess_stops_the_run_with_a_spec_that_works(tmp_path, content, doubts, expected):
    path = saved(tmp_path, content)
    with pytest.raises(Ambiguous) as stop:
        Loaded(path, {})
    text = str(stop.value).split("\n\n")[1]
    marked = [line.partition(":")[0].strip() for line in text.splitlines() if "# CHECK" in line]
    spec = {key: value for key, value in yaml.safe_load(text).items() if key != "defaults"}

    assert marked == doubts.split()
    assert first(Loaded(path, spec))[2] == expected


@pytest.mark.slow
def test_both_forms_of_the_spec_run_as_they_are_printed(lab, table):
    source = table("1.png\tIs it a dog?\tcat\tdog\tB\n2.png\tIs it a cat?\tcat\tdog\tA", "no header.txt")
    _, spec, _, settings = lab.fails("run", source, "modality=text").split("\n\n")
    lab.write("conf/dataset/my_no_header.yaml", spec)

    by_file, by_command = (
        lab.run(*own, source, "modality=text") for own in (["dataset=my_no_header"], shlex.split(settings))
    )
    assert by_file.predictions == by_command.predictions and [row["label"] for row in by_file.predictions] == ["B", "A"]


def test_inspect_shows_the_spec_the_prompts_and_the_unused_columns(lab):
    lab.write("images/1.png", CAT)
    lab.write("q.csv", f'text,image,A,B,answer,solution\nWhich is it?,1.png,cat,dog,A,"{STORY}"')
    lab.seethink("inspect", "q.csv")

    assert "source: q.csv\ncolumns:\n  question: text  # CHECK: no column is called question" in lab.out
    assert "<picture 1.png>\nWhich is it?\nA. cat\nB. dog\nReply" in lab.out and "right answer: A" in lab.out
    assert "Unused columns: solution" in lab.out and lab.calls() == []
    assert not inspect(lab.root / "q.csv", "dataset.columns.question=text", workspace=lab.root).doubts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 1, "notes": "none"}, "a JSON object with no list of rows; its keys are version, notes"),
        ({"images": [{"id": 1, "file_name": "1.png"}], "questions": [{"id": 1, "question": "q"}]}, "dataset.rows"),
        ("question,options,answer\nq,\"{'cat', 'dog'}\",A", "row 2: the options are a set"),
        ("question,options,answer\nq,B. y|A. x,A", "out of order.*dataset.option_letters"),
        ([{"question": "q", "options": ["x", "y", "z"], "answer": [0, 1, 0]}], "'0, 1, 0' is not.*dataset.answer_is"),
        ("id,question,probe_of,answer\n1,q,,x\n2,r,3,y", "row 3: it probes '3'"),
    ],
)
def test_what_no_spec_can_mend_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        Loaded(saved(tmp_path, content), {})


def test_the_files_format_can_be_stated(tmp_path):
    spec = {"separator": "~", "header": 0, "columns": {"question": "column_2", "answer": "column_1"}}
    assert first(Loaded(saved(tmp_path, "answer~question"), spec)) == ("question", None, "answer")
    lists = {"a": [{"question": "q", "answer": "x"}], "b": [{"question": "r", "answer": "y"}]}
    assert Loaded(saved(tmp_path, lists), {"rows": "b"}).answers == ["y"]


def test_the_right_option_has_no_fixed_place_among_its_distractors(read):
    rows = [{"question": f"q{n}", "answer": "dog", "wrong": ["cat", "hen"]} for n in range(30)]
    assert set(read(rows, columns={"distractors": "wrong"}).answers) == set("ABC")


def test_a_probe_takes_its_items_picture_and_cluster(read):
    item, probe = read("id,question,image,probe_of,answer\na,q,1.png,,x\nb,r,,a,y", "1.png").items
    assert (probe.details["probe_of"], probe.pictures, probe.cluster) == ("a", item.pictures, item.cluster)


def test_a_topic_with_35_values_is_a_breakdown(read):
    loaded = read([{"question": f"q{n}", "topic": f"topic {n % 35}", "width": n % 40} for n in range(70)])
    assert loaded.items[0].groups == {"type": "FB", "topic": "topic 0"}


@pytest.mark.parametrize(
    ("answers", "shown"),
    [
        (pd.to_datetime(["2024-03-01", "2024-03-02"]), ["2024-03-01", "2024-03-02"]),
        ([b"cat", b"dog"], ["cat", "dog"]),
        (np.array([0.1, 2.5], "float16"), ["0.1", "2.5"]),
        ([3.0, 7.0], ["3", "7"]),
    ],
)
def test_a_frames_answers_are_the_values_that_it_shows(tmp_path, answers, shown):
    frame = pd.DataFrame({"id": ["a", "b"], "question": "q", "answer": answers, "part": 1})
    frame = frame.set_index(["id", "part"], drop=False).drop(columns="id")
    loaded = Loaded(save_frame(frame, tmp_path), {})
    assert ([item.id for item in loaded.items], loaded.answers) == (["a", "b"], shown)


def test_a_frames_set_of_options_is_refused(tmp_path):
    with pytest.raises(UserError, match="which has no order"):
        save_frame(pd.DataFrame([{"question": "q", "options": {"cat", "dog"}}]), tmp_path)
