"""An import takes the model's column and each row's own item, or says why it cannot tell."""

import pandas as pd
import pytest

BY_PID = "pid,question,answer\n2,What is 1+1?,2\n3,What is 1+2?,3\n1,What is 0+1?,1\n"
UNNUMBERED = "question,answer\nWhat is 1+1?,2\nWhat is 1+2?,3\nWhat is 0+1?,1\n"


def arguments(lab, answers, questions=BY_PID):
    return "import", lab.write("a.csv", answers), "dataset=table", f"dataset.source={lab.write('q.csv', questions)}"


def score(lab, *command):
    lab.seethink(*command)
    return lab.folders()[0].metrics["score"]


@pytest.mark.parametrize("column", ["pred", "model_answer", "Predicted answer", "llava_output", "pred_label", "预测"])
def test_the_labels_beside_a_models_answers_are_not_scored(lab, column):
    assert score(lab, *arguments(lab, f"id,answer,{column}\n1,1,7\n2,2,7\n3,3,7\n")) == 0


@pytest.mark.parametrize(
    ("header", "candidates"),
    [
        ("id,answer,gpt4", "'answer', 'gpt4'"),
        ("id,response,pred", "'response', 'pred'"),
        ("id,answer,p", "'answer', 'p'"),
        ("id,output,result", "'output', 'result'"),
    ],
)
def test_two_columns_that_could_be_the_models_need_the_flag(lab, header, candidates):
    command = arguments(lab, f"{header}\n1,1,7\n2,2,7\n3,3,7\n")

    assert f"any of {candidates}. Choose with --answer-column" in lab.fails(*command)
    assert score(lab, *command, "--answer-column", header.rpartition(",")[2]) == 0


@pytest.mark.parametrize(
    "answers",
    [
        "id,prediction\n1,1\n2,2\n3,3\n",
        "id,answer,response\n1,1,Answer: 1\n2,2,Answer: 2\n3,3,Answer: 3\n",
        "id,pid,prediction\n1,2,2\n2,3,3\n3,1,1\n",
        "index,question_id,answer,category\n0,2,2,x\n1,3,3,x\n2,1,1,y\n",
        "question,prediction\nWhat is 0+1?,1\nWhat is 1+2?,3\nWhat is 1+1?,2\n",
        "question_id,prompt,text,answer_id\n1,<image> What is 0+1? Be brief.,1,k\n2,,2,l\n3,,3,m\n",
    ],
)
def test_answers_find_their_items_whatever_the_rows_order(lab, answers):
    assert score(lab, *arguments(lab, answers)) == 100


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("id,prediction\n0,1\n1,2\n2,3\n", "its ids count from 0 and the dataset's from 1"),
        ("idx,prediction\n1,2\n2,3\n3,1\n", "could be the items' ids or count the dataset's rows"),
        ("id,qid,prediction\n1,2,2\n2,3,3\n3,1,1\n", "could be any of 'id', 'qid'. Choose with --id-column"),
        ("id,question,prediction\n1,What is 1+1?,2\n2,What is 1+2?,3\n", "this is item 1, and by its question item 2"),
        (
            "id,question,prediction\n1,Which barks?,A\n2,Which purrs?,B\n",
            "2 of 2 questions are not those of the dataset",
        ),
    ],
)
def test_ids_that_may_mean_other_items_are_refused(lab, answers, cause):
    assert cause in lab.fails(*arguments(lab, answers))


@pytest.mark.parametrize(
    "content", [{"1": 1, "2": "2", "3": "0"}, {n: {"answer": n, "response": "12"[n > "1"]} for n in "123"}]
)
def test_a_json_object_by_id_is_a_table_of_answers(lab, content):
    _, _, *dataset = arguments(lab, "")
    assert score(lab, "import", lab.write_json("a.json", content), *dataset) == pytest.approx(200 / 3)


@pytest.mark.parametrize("column", ["seed", "model_name"])
def test_a_column_that_varies_tells_runs_apart(lab, column):
    lab.seethink(*arguments(lab, f"id,{column},prediction\n1,1,1\n1,2,7\n"))
    assert [run.predictions[-1]["score"] for run in lab.folders()] == [1, 0]


def test_row_numbers_stand_in_for_ids_only_with_a_warning(lab):
    assert score(lab, *arguments(lab, "id,prediction\n1,2\n2,3\n3,1\n", UNNUMBERED)) == 100
    assert "taken as its row numbers" in lab.err

    quoting = "id,question,prediction\n1,What is 0+1?,1\n2,What is 1+1?,2\n3,What is 1+2?,3\n"
    assert score(lab, *arguments(lab, quoting, UNNUMBERED)) == 100


def test_letters_follow_the_files_own_order_of_options(lab):
    questions = "id,question,A,B,answer\n1,Which barks?,cat,dog,B\n2,Which purrs?,cat,dog,A\n"
    answers = "id,A,B,prediction\n1,dog,cat,A\n2,cat,dog,A\n"
    assert score(lab, *arguments(lab, answers, questions)) == 100


def test_an_import_needs_no_pictures_and_takes_a_stated_encoding(lab):
    questions = "id,question,image,answer\n1,What is <image 1> or <image 2>?,gone.png,żaba\n2,And?,http://x/a.png,x\n"
    command = arguments(lab, "id,prediction\n1,żaba\n2,x\n".encode("cp1250"), questions)
    assert score(lab, *command, "--encoding", "cp1250") == 100


BARKS = "id,question,A,B,answer\n1,Which barks?,cat,dog,B\n"


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("options", "\"['dog', 'cat']\""),
        ("choices", "A. dog|B. cat"),
        ("option_1,option_2", "dog,cat"),
        ("index2ans", "\"{'A': 'dog', 'B': 'cat'}\""),
        ("A,B,prompt", 'cat,dog,"Which barks?\n(A) dog\n(B) cat\nGive a letter."'),
    ],
)
def test_the_files_order_of_options_is_found_wherever_it_is_listed(lab, columns, cells):
    assert score(lab, *arguments(lab, f"id,{columns},prediction\n1,{cells},A\n", BARKS)) == 100


@pytest.mark.parametrize(
    "reply", ["['dog']", "[{'generated_text': 'Which barks? dog'}]", "{'role': 'assistant', 'content': 'dog'}"]
)
def test_what_a_script_put_around_every_reply_is_not_read(lab, reply):
    answers = f'id,prompt,output\n1,Which barks?,"{reply}"\n'
    assert score(lab, *arguments(lab, answers, "id,question,answer\n1,Which barks?,dog\n")) == 100


@pytest.mark.parametrize("column", ["judge_response", "generated_caption"])
def test_a_judges_or_captioners_text_is_not_taken_for_the_answer(lab, column):
    assert f"any of '{column}', 'answer'" in lab.fails(*arguments(lab, f"id,answer,{column}\n1,B,yes\n", BARKS))


@pytest.mark.parametrize("questions", [BARKS, "id,question,answer\n1,Does it bark?,yes\n"])
def test_answers_that_are_codes_bring_a_warning(lab, questions):
    lab.seethink(*arguments(lab, "id,prediction\n1,1\n", questions))
    assert "its answers are codes such as 1" in lab.err


def test_pandas_default_json_is_a_table_of_answers(lab):
    _, _, *dataset = arguments(lab, "")
    content = {"id": {"0": 3, "1": 1, "2": 2}, "prediction": {"0": "3", "1": "1", "2": "2"}}
    assert score(lab, "import", lab.write_json("a.json", content), *dataset) == 100


def test_options_that_differ_only_in_case_or_a_point_keep_the_files_order(lab):
    questions = "id,question,A,B,answer\n1,Which?,AA,aa,A\n2,How much?,1.5,15,A\n"
    assert score(lab, *arguments(lab, "id,A,B,prediction\n1,aa,AA,B\n2,15,1.5,B\n", questions)) == 100


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("id,A,B,prediction\n1,dog,hen,A\n", "list other options"),
        ("id,gt,prediction\n1,A,A\n", "its own label differs"),
    ],
)
def test_letters_that_mean_other_options_bring_a_warning(lab, answers, cause):
    lab.seethink(*arguments(lab, answers, BARKS))
    assert cause in lab.err


def test_a_records_own_id_rivals_its_key(lab):
    _, _, *dataset = arguments(lab, "", "id,question,answer\n1,q,x\n2,r,y\n")
    path = lab.write_json("a.json", {"1": {"id": 2, "prediction": "y"}, "2": {"id": 1, "prediction": "x"}})

    assert "any of 'id', 'record_id'" in lab.fails("import", path, *dataset)
    assert score(lab, "import", path, *dataset, "--id-column", "record_id") == 100


def test_a_float32_is_the_number_that_it_prints_as(lab):
    _, _, *dataset = arguments(lab, "", "id,question,answer\n1,q,2.7\n")
    pd.DataFrame({"id": [1], "prediction": [2.7]}).astype({"prediction": "float32"}).to_parquet(lab.root / "a.parquet")
    assert score(lab, "import", "a.parquet", *dataset) == 100


PICTURED = "id,question,image,answer\n1,What is it?,a.png,cat\n2,What is it?,b.png,dog\n3,What is it?,c.png,hen\n"


def test_ids_that_the_pictures_contradict_are_refused(lab):
    command = arguments(lab, "id,image,prediction\n1,x/b.png,dog\n2,x/a.png,cat\n3,x/c.png,hen\n", PICTURED)

    assert "by its id this is item 1, and by its picture item 2" in lab.fails(*command)
    assert score(lab, *command, "--id-column", "id") == pytest.approx(100 / 3, abs=0.1)


@pytest.mark.parametrize(("column", "cell"), [("", ""), ("question,", "What is it?,")])
def test_without_ids_the_pictures_tell_the_items(lab, column, cell):
    answers = f"{column}image,prediction\n{cell}b.png,dog\n{cell}x\\a.png,cat\n{cell}c.png,hen\n"
    assert score(lab, *arguments(lab, answers, PICTURED)) == 100


@pytest.mark.parametrize(
    ("answers", "warnings"),
    [
        ("id,gt,prediction\n1,dog,dog\n2,cat,cat\n3,hen,hen\n", {"other_labels"}),
        ("id,gt,prediction\n1,Cat,dog\n2,Dog,cat\n3,Hen,hen\n", set()),
        ('id,prediction\n1,"0,5"\n2,dog\n3,hen\n', {"doubtful_answers"}),
        ("id,pred_idx\n1,0\n2,1\n3,2\n", {"doubtful_answers"}),
    ],
)
def test_the_run_keeps_a_doubt_about_its_file(lab, answers, warnings):
    lab.seethink(*arguments(lab, answers, PICTURED))
    assert set(lab.folders()[0].metrics["warnings"]) == warnings


@pytest.mark.parametrize("column", ["image", "image_id", "id"])
def test_pictures_of_one_name_go_by_their_folders(lab, column):
    questions = "id,question,image,answer\n1,What?,cat/0.png,cat\n2,What?,dog/0.png,dog\n"
    answers = f"{column},prediction\n/x/dog/0.jpg,dog\n/x/cat/0.jpg,cat\n"
    assert score(lab, *arguments(lab, answers, questions)) == 100


@pytest.mark.parametrize(("labels", "replies"), [("yes no", "Y N"), ("True False", "1 0"), ("1 0 3", "yes no 3")])
def test_yes_and_no_in_another_spelling_bring_a_warning(lab, labels, replies):
    def table(header, cells):
        return header + "".join(f"\n{number},q,{cell}" for number, cell in enumerate(cells.split()))

    lab.seethink(*arguments(lab, table("id,note,prediction", replies), table("id,question,answer", labels)))
    assert "Spell yes and no as the labels do" in lab.folders()[0].metrics["warnings"]["doubtful_answers"]


def test_a_list_of_letters_is_a_multiple_choice(lab):
    record = {"questionId": "1", "prediction": ["A", "C"]}
    _, _, *dataset = arguments(lab, "", "id,question,A,B,C,answer\n1,Which bark?,dog,cat,fox,AC\n")
    assert score(lab, "import", lab.write_json("a.json", [record]), *dataset) == 100
