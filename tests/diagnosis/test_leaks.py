"""Captions that give the answer away."""

import pytest
from planted import COLOURS, FRUITS, planted_model, write_questions

import seethink
from seethink.benchmarks.leaks import leaked_captions

AWARE = "captioner.instruction=Describe what matters for this: {question}"


def leak(captions, general=(), options=("a cat", "a dog"), label="B"):
    items = [
        {
            "id": str(number),
            "text": "Which?",
            "pictures": [{"name": number, "caption": caption}],
            "details": {"options": options},
        }
        for number, caption in enumerate(captions)
    ]
    ids = [item["id"] for item in items]
    return leaked_captions(items, dict.fromkeys(ids, label), True, dict(zip(ids, general, strict=False)))


@pytest.mark.parametrize(
    "caption", ["It has a tail. The answer is a cat.", "Answer: B", r"So \boxed{B}", "答案为：B", "B", "Dog."]
)
def test_an_announced_answer_is_a_leak_even_if_it_is_wrong(caption):
    assert "1 of 4 items (25%)" in leak([caption, "A pet.", "A pet.", "A pet."])


def test_a_good_caption_that_holds_the_answer_is_no_leak():
    assert leak(["A dog on a lawn."] * 20) is None
    assert leak(["A dog on a lawn."] * 20, general=["The dog sits."] * 18 + ["A pet."] * 2) is None
    assert leak(["A worksheet with a box for the answer."] * 20) is None


def test_holding_the_answer_more_often_than_general_captions_is_a_leak():
    assert "100% of the items" in leak(["There are 7."] * 20, ["There are 17 apples."] * 20, options=(), label="7")
    assert "against 25%" in leak(["这是一只狗"] * 20, ["一只狗"] * 5 + ["动物"] * 15, options=("猫", "狗"))


def test_captions_for_a_pictures_other_question_stand_in_for_general_ones():
    asked = {"Which animal?": ("A dog.", "dog"), "Which sound?": ("A dog, so it barks.", "barks")}
    items = [
        {
            "id": f"{name}{text}",
            "text": text,
            "pictures": [{"name": name, "caption": f"Look. {caption}"}],
            "details": {},
        }
        for name in range(10)
        for text, (caption, _) in asked.items()
    ]
    labels = {item["id"]: asked[item["text"]][1] for item in items}

    assert "100% of the items have a caption that holds the right answer, against 50%" in leaked_captions(
        items, labels, True, {}
    )


def hinting(prompt, pictures):
    colour = next(name for name, rgb in COLOURS.items() if rgb == pictures[0].getpixel((4, 4)))
    return f"The square is {colour}" + (f", like a {FRUITS[colour]}." if "fruit" in prompt else ".")


@pytest.mark.slow
def test_a_run_is_warned_with_the_share(lab):
    questions = write_questions(lab.root / "squares", 12)

    assert "leaked_captions" not in lab.run(*questions, AWARE, "captioner.text=A red square.").metrics["warnings"]
    assert (
        "12 of 12 items"
        in lab.run(*questions, "captioner.text=The answer is A.").metrics["warnings"]["leaked_captions"]
    )


@pytest.mark.slow
def test_a_diagnosis_makes_general_captions_to_compare_with(lab):
    questions = write_questions(lab.root / "squares", 12, described=None)

    found = seethink.diagnose(
        *questions, AWARE, captioner=seethink.as_model(hinting, version=1), reasoner=planted_model()
    )

    assert "general" in found.conditions and "leak" in found.sentences[1] and "against 0%" in found.leak
    assert any(warning.endswith("[leaked_captions]") for warning in found.warnings)
