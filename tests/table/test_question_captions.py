"""Captions that know the question, in one step or with the reasoner as the guide."""

import pytest
from flips import picture_bytes

TABLE = """id,question,image,A,B,answer
q1,What colour is it?,1.png,red,blue,A
q2,How many are there?,1.png,,,seventeen
q3,What colour is it?,1.png,red,blue,B
q4,Is <image 1> darker than <image 2>?,1.png;2.png,yes,no,A
"""
AWARE = "captioner.instruction=Describe what matters for: {question} {options}"


@pytest.fixture
def quiz(lab):
    lab.write("quiz/questions.csv", TABLE)
    for name in ("1.png", "2.png"):
        lab.write(f"quiz/{name}", picture_bytes(name))
    lab.params(dataset="table", set={"dataset.source": "quiz/questions.csv", "captioner.text": "seen PICTURE PARITY"})
    return lab


def asked(calls, model):
    return sorted(call["text"] for call in calls if call["model"] == model)


def assert_not_exported(quiz, run):
    """An exported file has one caption for each picture, whatever the question."""
    assert "told each question" in quiz.fails("export", run.path, "--captions", "captions.csv")
    assert not (quiz.root / "captions.csv").exists()


@pytest.mark.slow
def test_each_question_gets_its_own_caption_and_equal_requests_are_made_once(quiz):
    assert "caption    fake: 0 stored, 4 to make" in quiz.seethink("plan", AWARE)

    run = quiz.run(AWARE)

    instructions = [
        "Describe what matters for: How many are there? ",
        "Describe what matters for: Is [another picture] darker than [this picture]? - yes\n- no",
        "Describe what matters for: Is [this picture] darker than [another picture]? - yes\n- no",
        "Describe what matters for: What colour is it? - red\n- blue",
    ]
    assert asked(quiz.calls(), "captioner") == instructions
    for item, row, instruction in zip(run.items, run.predictions, [instructions[n] for n in (3, 0, 3, 2)], strict=True):
        picture = item["pictures"][0]
        assert picture["caption"] == f"seen {picture['sha256'][:8]} {1 + sum(map(ord, instruction)) % 2}"
        assert picture["caption"] in row["prompt"]
    assert len({item["pictures"][0]["caption"] for item in run.items}) == 2
    assert_not_exported(quiz, run)


@pytest.mark.slow
def test_the_reasoner_says_what_to_look_for_and_no_answer_reaches_a_model(quiz):
    overrides = ("captioner.guided=true", "reasoner.text=the edges")
    assert "10 calls to make" in quiz.seethink("plan", *overrides)

    run = quiz.run(*overrides)

    calls = quiz.calls()
    looks = "Describe this picture in one short sentence.\nLook for this in particular: the edges"
    assert asked(calls, "captioner") == [looks, looks]  # the same advice about the same picture is one call
    assert not any("seventeen" in call["text"] for call in calls)
    assert [run.usage[stage]["computed"] for stage in ("guide", "caption", "reason")] == [3, 2, 3]
    quiz.run(*overrides)
    assert quiz.calls() == []
    assert_not_exported(quiz, run)


@pytest.mark.slow
def test_an_item_whose_guide_fails_is_an_error(quiz):
    run = quiz.run("captioner.guided=true", "reasoner.trigger=How many", "reasoner.stop=error", "reasoner.text=A")

    assert [row["status"] for row in run.predictions] == ["ok", "error", "ok", "ok"]


@pytest.mark.slow
def test_summaries_stay_with_their_question(quiz):
    scripted = {"_target_": "fake_models.Scripted", "model": "summariser", "text": "Summary: PARITY"}
    quiz.write_yaml("conf/summariser/fake.yaml", scripted)

    run = quiz.run(AWARE, "summariser=fake", "captioner.extended=false")

    pairs = {(item["pictures"][0]["caption"], item["pictures"][0]["summary"]) for item in run.items}
    assert sorted(summary for _, summary in pairs) == ["1", "2"]


@pytest.mark.parametrize("placeholder", ["answer", "label", "Question", "look_for"])
def test_any_other_placeholder_is_refused(quiz, placeholder):
    message = quiz.fails("run", f"captioner.instruction=Think of {{{placeholder}}}")

    assert f"cannot be filled in: {{{placeholder.lower()}}}" in message
    assert quiz.calls() == []


def test_a_flip_has_no_question_to_fill_in(lab):
    assert "no text of their own" in lab.fails("run", AWARE, "subset.limit=1")
    assert lab.calls() == []
