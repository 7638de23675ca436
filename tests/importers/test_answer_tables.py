"""A table's answers come from the model's column and reach their own items, or the import says why they cannot."""

import pandas as pd
import pytest

BY_PID = "pid,question,answer\n2,What is 1+1?,2\n3,What is 1+2?,3\n1,What is 0+1?,1\n"
UNNUMBERED = "question,answer\nWhat is 1+1?,2\nWhat is 1+2?,3\nWhat is 0+1?,1\n"
BARKS = "id,question,A,B,answer\n1,Which barks?,cat,dog,B\n"
PICTURED = "id,question,image,answer\n1,What is it?,a.png,cat\n2,What is it?,b.png,dog\n3,What is it?,c.png,hen\n"


def imported(lab, *arguments):
    lab.seethink("import", *arguments)
    return [run.metrics["score"] for run in lab.folders()]


def against(lab, answers, questions):
    return lab.write("a.csv", answers), "dataset=table", f"dataset.source={lab.write('q.csv', questions)}"


@pytest.mark.parametrize("column", ["pred", "model_answer", "Predicted answer", "llava_output", "pred_label", "预测"])
def test_the_labels_beside_a_models_answers_are_not_scored(score, column):
    assert score(f"id,answer,{column}\n1,1,7\n2,2,7\n3,3,7\n", BY_PID) == 0


@pytest.mark.parametrize(
    ("first", "second"), [("answer", "gpt4"), ("response", "pred"), ("answer", "p"), ("output", "result")]
)
def test_two_columns_that_could_be_the_models_need_the_flag(score, refusal, first, second):
    answers = f"id,{first},{second}\n1,1,7\n2,2,7\n3,3,7\n"
    assert f"any of '{first}', '{second}'. Choose with --answer-column" in refusal(answers, BY_PID)
    assert score(answers, BY_PID, answer_column=second) == 0


@pytest.mark.parametrize("column", ["judge_response", "generated_caption"])
def test_a_judges_or_captioners_text_is_not_taken_for_the_answer(refusal, column):
    assert f"any of '{column}', 'answer'" in refusal(f"id,answer,{column}\n1,B,yes\n", BARKS)


@pytest.mark.parametrize(
    "answers",
    [
        "id,prediction\n1,1\n2,2\n3,3\n",
        "id,answer,response\n1,1,Answer: 1\n2,2,Answer: 2\n3,3,Answer: 3\n",
        "id,pid,prediction\n1,2,2\n2,3,3\n3,1,1\n",
        "index,question_id,answer,category\n0,2,2,x\n1,3,3,x\n2,1,1,y\n",
        "question,prediction\nWhat is 0+1?,1\nWhat is 1+2?,3\nWhat is 1+1?,2\n",
        "index,question,prediction\n0,What is 0+1?,1\n1,What is 1+2?,3\n2,What is 1+1?,2\n",
        "question_id,prompt,text,answer_id\n1,<image> What is 0+1? Be brief.,1,k\n2,,2,l\n3,,3,m\n",
        {"1": 1, "2": "2", "3": "3"},
        {number: {"answer": number, "response": f"Answer: {number}"} for number in "123"},
        {"id": {"0": 3, "1": 1, "2": 2}, "prediction": {"0": "3", "1": "1", "2": "2"}},
        {"model": "m", "results": [{"id": number, "best_model_answer": number} for number in "123"]},
    ],
)
def test_answers_find_their_items_whatever_the_layout_and_order(score, answers):
    assert score(answers, BY_PID) == 100


@pytest.mark.parametrize(
    ("answers", "cause", "way_on"),
    [
        ("idx,prediction\n1,1\n2,2\n3,3\n", "could be the items' ids or count the", {"id_column": "idx"}),
        ("id,qid,prediction\n1,2,2\n2,3,3\n3,1,1\n", "'id', 'qid'. Choose with --id-column", {"id_column": "qid"}),
        (
            "id,question,prediction\n1,What is 1+1?,2\n2,What is 1+2?,3\n3,What is 0+1?,1\n",
            "this is item 1, and by its question item 2",
            {"id_column": "none"},
        ),
        (
            "id,question,prediction\n1,Null plus eins?,1\n2,Eins plus eins?,2\n3,Eins plus zwei?,3\n",
            "3 of 3 questions are not those of the dataset",
            {"skip_checks": ["questions"]},
        ),
        (
            "id,prediction\n" + "".join(f"{number},{number}\n" for number in range(1, 9)),
            "most of its ids match no item",
            {"id_column": "id"},
        ),
        ("id,gt,prediction\n1,1,1\n2,3,2\n3,3,3\n", "row 3 has '3' where item 2 has '2'", {"skip_checks": ["labels"]}),
    ],
)
def test_a_doubt_about_the_items_stops_the_import_and_names_the_way_on(score, refusal, answers, cause, way_on):
    message = refusal(answers, BY_PID)
    assert cause in message and f"--{next(iter(way_on)).replace('_', '-')}" in message
    assert score(answers, BY_PID, **way_on) == 100


@pytest.mark.parametrize(
    ("answers", "questions", "cause"),
    [
        ("id,prediction\n0,1\n1,2\n2,3\n", BY_PID, "its ids count from 0 and the dataset's from 1"),
        ("id,question,prediction\n1,What is 1+1?,2\n", BY_PID, "by its question item 2"),
        ("id,image,prediction\n1,x/b.png,dog\n2,x/a.png,cat\n", PICTURED, "by its picture item 2"),
        ("id,gt,prediction\n1,A,A\n", BARKS, "its own label differs"),
        ("id,A,B,prediction\n1,dog,hen,A\n", BARKS, "list other options"),
        ("id,A,B,prediction\n1,fox,hen,A\n", BARKS, "list other options"),
        ('id,prompt,prediction\n1,"Which barks?\nA. dog\nB. hen",A\n', BARKS, "list other options"),
    ],
)
@pytest.mark.parametrize("stated", [{}, {"id_column": "id"}])
def test_naming_the_id_column_leaves_the_checks_on(refusal, answers, questions, cause, stated):
    assert cause in refusal(answers, questions, **stated)


@pytest.mark.parametrize("label", ["dog", "1", "The dog, since cats purr"])
def test_a_label_in_another_notation_is_no_difference(score, label):
    assert score(f'id,gt,prediction\n1,"{label}",B\n', BARKS) == 100


def test_a_records_own_id_rivals_its_key(score, refusal):
    files = {"1": {"id": 2, "prediction": "y"}, "2": {"id": 1, "prediction": "x"}}, "id,question,answer\n1,q,x\n2,r,y\n"
    assert "any of 'id', 'record_id'" in refusal(*files)
    assert score(*files, id_column="record_id") == 100


def test_numbers_are_taken_for_a_datasets_row_numbers_only_if_something_shows_that_they_are(score, refusal):
    assert score("id,question,prediction\n1,What is 0+1?,1\n2,What is 1+1?,2\n3,What is 1+2?,3\n", UNNUMBERED) == 100
    second_shard = "id,prediction\n1,3\n2,1\n"  # counted from 0, so each row would get its neighbour's label
    assert "the dataset has no id column" in refusal(second_shard, UNNUMBERED)
    assert score("id,prediction\n1,2\n2,3\n3,1\n", UNNUMBERED, id_column="id") == 100


def test_repeated_questions_without_ids_go_by_their_order_or_stop(score, refusal):
    """As in POPE's answer files, whose `answer` is the model's."""
    things, labels = ["dog", "cat", "dog", "hen"], ["yes", "no", "no", "yes"]
    questions = [
        {"question_id": at + 1, "question": f"Is there a {thing}?", "label": label}
        for at, (thing, label) in enumerate(zip(things, labels, strict=True))
    ]
    answers = [{"question": f"is there a {thing}?", "answer": "Yes"} for thing in things]

    assert score(answers, questions) == 50
    assert "lacks or has several times" in refusal(answers[::-1], questions)
    assert "looks like the dataset itself" in refusal(
        [row | {"answer": row.pop("label")} for row in map(dict, questions)], questions
    )


@pytest.mark.parametrize(("column", "cell"), [("", ""), ("question,", "What is it?,")])
def test_without_ids_the_pictures_tell_the_items(score, column, cell):
    assert score(f"{column}image,prediction\n{cell}b.png,dog\n{cell}x\\a.png,cat\n{cell}c.png,hen\n", PICTURED) == 100


@pytest.mark.parametrize("column", ["image", "image_id", "id"])
def test_pictures_of_one_name_go_by_their_folders(score, column):
    questions = "id,question,image,answer\n1,What?,cat/0.png,cat\n2,What?,dog/0.png,dog\n"
    assert score(f"{column},prediction\n/x/dog/0.jpg,dog\n/x/cat/0.jpg,cat\n", questions) == 100


def test_an_id_that_names_a_picture_with_two_questions(score):
    """As in LLaVA's answers to MME."""
    questions = "id,question,image,answer\n1,Is it red?,a.png,yes\n2,Is it blue?,a.png,no\n3,Is it red?,b.png,no\n"
    answers = "question_id,prompt,text\nb.png,Is it red? Be brief.,no\na.png,Is it blue? Be brief.,no\n"
    assert score(answers + "a.png,Is it red? Be brief.,yes\n", questions) == 100


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("A,B", "dog,cat"),
        ("options", "\"['dog', 'cat']\""),
        ("choices", "A. dog|B. cat"),
        ("option_1,option_2", "dog,cat"),
        ("index2ans", "\"{'A': 'dog', 'B': 'cat'}\""),
        ("A,B,answer", "dog,cat,A"),
        ("A,B,prompt", 'cat,dog,"Which barks?\n(A) dog\n(B) cat\nGive a letter."'),
    ],
)
def test_the_files_order_of_options_is_found_wherever_it_is_listed(score, columns, cells):
    assert score(f"id,{columns},prediction\n1,{cells},A\n", BARKS) == 100


def test_options_that_differ_only_in_case_or_a_point_keep_the_files_order(score):
    questions = "id,question,A,B,answer\n1,Which?,AA,aa,A\n2,How much?,1.5,15,A\n"
    assert score("id,A,B,prediction\n1,aa,AA,B\n2,15,1.5,B\n", questions) == 100


@pytest.mark.parametrize(
    "reply", ["['dog']", "[{'generated_text': 'Which barks? dog'}]", "{'role': 'assistant', 'content': 'dog'}"]
)
def test_what_a_script_put_around_every_reply_is_not_read(score, reply):
    assert score(f'id,prompt,output\n1,Which barks?,"{reply}"\n', "id,question,answer\n1,Which barks?,dog\n") == 100


def test_a_list_of_letters_is_a_multiple_choice(score):
    questions = "id,question,A,B,C,answer\n1,Which bark?,dog,cat,fox,AC\n"
    assert score([{"questionId": "1", "prediction": ["A", "C"]}], questions) == 100


def test_a_float32_is_the_number_that_it_prints_as(score, tmp_path):
    pd.DataFrame({"id": [1], "prediction": [2.7]}).astype({"prediction": "float32"}).to_parquet(tmp_path / "a.parquet")
    assert score(tmp_path / "a.parquet", "id,question,answer\n1,q,2.7\n") == 100


@pytest.mark.parametrize(
    ("answers", "questions", "codes"),
    [
        ("id,prediction\n1,1\n", BARKS, {"0": "A", "1": "B"}),
        ("id,pred_idx\n1,1\n", "id,question,A,B,answer\n1,How many?,1,2,B\n", {"0": "A", "1": "B"}),
        ("id,prediction\n1,Y\n2,N\n", "id,question,answer\n1,q,yes\n2,r,no\n", {"Y": "yes", "N": "no"}),
        ("id,prediction\n1,1\n2,0\n", "id,question,answer\n1,q,True\n2,r,False\n", {1: "True", 0: "False"}),
        ("id,prediction\n1,yes\n2,no\n3,3\n", "id,question,answer\n1,q,1\n2,r,0\n3,s,3\n", {"yes": "1", "no": "0"}),
    ],
)
def test_codes_stop_the_import_until_their_meaning_is_given(score, refusal, answers, questions, codes):
    assert "--answer-codes" in refusal(answers, questions)
    assert score(answers, questions, answer_codes=codes) == 100


def test_an_empty_column_of_answers_is_no_score_of_zero(refusal):
    assert "the column 'prediction' is empty" in refusal("id,prediction\n1,\n2,\n3,\n", BY_PID)


def test_decimal_commas_stop_the_import(refusal):
    assert "decimal commas, as in 0,5" in refusal("id;prediction\n1;0,5\n", "id,question,answer\n1,Half?,0.5\n")


def test_the_commands_options_reach_the_adapter_and_the_join(lab):
    questions = "id,question,image,answer\n1,What is <image 1> or <image 2>?,gone.png,żaba\n2,And?,http://x/a.png,x\n"
    files = against(lab, "n,gt,mine\n1,x,żaba\n2,x,7\n".encode("cp1250"), questions)
    flags = "--encoding cp1250 --id-column N --answer-column mine --answer-codes 7=x,8=y --skip-checks labels"

    assert imported(lab, *files, *flags.split()) == [100]
    assert lab.folders()[0].config["inferred"]["checks skipped"] == "labels"


@pytest.mark.parametrize("column", ["seed", "model_name"])
def test_a_column_that_varies_tells_runs_apart(lab, column):
    assert imported(lab, *against(lab, f"id,{column},prediction\n1,1,1\n1,2,7\n", BY_PID)) == [
        pytest.approx(100 / 3),
        0,
    ]


@pytest.mark.parametrize("name", ["own_source_repeats.csv", "own_source_inline_options.jsonl"])
def test_a_file_that_is_its_own_source_matches_itself_row_by_row(lab, reference, name):
    path = reference / "tables/small" / name
    assert imported(lab, path, "dataset=table", f"dataset.source={path}") == [100]


def test_each_model_in_a_file_with_its_own_questions_is_scored_on_its_rows(lab):
    lab.write(
        "a.csv", "model,question,answer,prediction\nx,How many?,1,1\nx,How many?,2,2\ny,How many?,1,1\ny,Then?,2,3\n"
    )
    assert imported(lab, "a.csv") == [100, 50]
