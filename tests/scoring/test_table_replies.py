"""Replies as chat and thinking models write them, graded as a table's. The expected readings are model-labelled."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seethink import Item, Label, Response
from seethink.benchmarks.table.score import grade

ANIMALS = ("cat", "dog", "fish", "bird")
POINTS = ("Point A", "Point B", "Point C", "Point D")
LENGTHS = ("6 cm", "12 cm", r"$12\sqrt{2}$ cm", "24 cm")
TYPES = {"single": "SA", "multiple": "MA", "short": "FB"}


def graded(reply, reference, options=(), *, kind="SA", question="What is shown?", reasoning=False, **dataset):
    item = Item("1", question, (), {"type": kind if options else "FB"}, None, {"options": options} if options else {})
    experiment = SimpleNamespace(prompt=SimpleNamespace(reasoning=reasoning), dataset=SimpleNamespace(options=dataset))
    return grade(item, Label("1", reference), Response(reply), experiment)


# fmt: off
CHOOSES_B = {
    ANIMALS: [
        "**Answer: B. dog**", "### Final Answer\n\n**B**", "✅ **Correct answer: (B) dog**", "**Final Answer:** *B*",
        "### ✅ Final Answer:\n> **B. dog**", "$$\n\\boxed{\\text{B}}\n$$", "\\boxed{\\text{dog}}",
        "\\boxed{\\text{B. dog}}", '```json\n{"reasoning": "not a cat", "answer": "B"}\n```', '{"answer": "dog"}',
        "The answer is a dog.", "Answer: dog", "The answer is: **dog**", "Answer - B", "Option: B", "Choice: (B)",
        "It's a dog.", "This is a **dog**, not a cat.", "It is not a cat; it is a dog.", "The picture shows a dog.",
        "I'd go with **B**.", "My choice is B.", "That makes **B** the best answer.", "The best match is option B.",
        "<|begin_of_box|>B<|end_of_box|>", "B<end_of_turn>", "<CONCLUSION>B</CONCLUSION>", "B<｜end▁of▁sentence｜>",
        "Sure! The animal is a dog.\n\nWould you like me to explain why it is not a cat?",
        "The answer is A. Wait, actually it is B.", "The answer is B. Wait, let me check. Yes, it barks.",
        "**B. dog**\n\nWhy not the others:\n- A. cat: no whiskers\n- C. fish: no fins\n- D. bird: no wings",
        "- **A. cat** – ❌ no whiskers\n- **B. dog** – ✅ long snout\n- **C. fish** – ❌\n- **D. bird** – ❌",
        "**Option A (cat):** Incorrect.\n\n**Option B (dog):** Correct.\n\n**Option C (fish):** Incorrect.",
        "A cat has whiskers. A fish has fins. Therefore, the animal is a dog.",
        "| Option | Fits |\n|---|---|\n| A | no |\n| B | yes |\n\nSo **B** fits best.",
        "Since it cannot be a cat, a fish or a bird, it must be a dog.",
        "I can't see the snout clearly, but it is most likely a dog.",
        "The answer is B. Many would think the answer is A.",
        "It is furry.\n\n**B. dog**\n\nIt has a long snout.",
        "综上所述，正确答案是 **B**。", "**答案：** B（狗）",
        "经分析，选项B最符合题意。", "因此，最合适的选项是：\n\n**B. dog**",
        "【解析】A不对。<eoe>\n【答案】B<eoa>", "答案选B", "B选项正确。如有其他问题，欢迎提问。",
    ],
    POINTS: [
        "Point B is closer to the camera than point A.", "Point A is far away, so point B is the closest.",
        'REF corresponds to the point labeled "B".', "Between Point A and Point B, Point B is nearer.",
        "Point A is on the wall. Point B is on the floor. Overall, Point B is the better match.",
        "Point B is the best match. Point A is more to the left.",
    ],
    LENGTHS: [
        "The side is 12 cm.", "So the length is $6 + 6 = 12$ cm.", "\\boxed{12}", "Answer: 12.0 centimetres",
        "Point A is 6 cm from point C, so the length is **12 cm**.",
    ],
}
CHOOSES_NOTHING = {
    ANIMALS: [
        "It is a cat or a dog.", "It could be a dog.", "It is not a dog.", "Is it a dog?", "The answer is not B.",
        "The answer is B, or possibly C.", "Answer: B or C", "\\boxed{B} or \\boxed{C}", "B\nC", "Either A or B.",
        "The answer is B, but it could also be C.", "There is a cat and a dog.", "If it barks, it is a dog.",
        "A. cat\nB. dog\nC. fish\nD. bird", "Option A is a cat. Option B is a dog.", "Option B is incorrect.",
        "None of the options is right, though a dog is furry.", "The answer is B. Wait, no, that's wrong.",
        "I can't tell whether it is a dog.", "It is a hotdog.", "Let me look at option B first.",
        "A dog has a long snout. But it is impossible to determine the animal from this picture.",
        "I hope this helps!", "The answer is B.\n\nFinal answer: none of the above", "Vitamin B is good for it.",
        "The animal is a horse standing next to a dog.", "Answer: A. cat or B. dog", "Answer: A. cat, B. dog",
        "所以，选项A，B，D都是正确的。", "因此选项D不正确。",
        "The first picture shows a cat. The second picture shows a dog.", "<think>It is a dog.",
    ],
    POINTS: ["Point A and Point B are equally close.", "Point B is not the closest.", "Point B is less likely."],
    LENGTHS: ["The side is 12 m.", "Point B is on the circle.", "It is more than 12 cm.", "It is 6 cm or 12 cm."],
    ("C", "A", "B"): ["The shape that matches is option B."],
}
GIVES_12 = [
    "12", "12.0", "**12**", "$12$", "twelve", "Twelve.", "\\boxed{12}", "12 cm", "12°", "$12.00", "24/2", "x = 12",
    "There are 12 apples in the basket.", "There are **12** apples: 5 red and 7 green.", "The total is 5 + 7 = 12.",
    "The answer is **12**.\n\nLet me know if you have any other questions!", "Answer: 12 (5 red, 7 green)",
    "### Final Answer\n$$\n\\boxed{12}\n$$", "**Final answer:** about 12 cm²", '{"answer": 12}', '{"answer": "12"}',
    "The radius is 6, so the diameter is 12.", "12\n\nThere are 5 red ones and 7 green ones.",
    "5 are red. 7 are green.\n\nTherefore, there are 12 apples.\n\nIs there anything else I can help you with?",
    "First \\boxed{11}. On checking, the final answer is \\boxed{12}.", "\\boxed{12 \\text{ cm}^2}",
    "The answer is 11. Wait, I missed one: the answer is 12.",
    "共有12个苹果。", "所以，答案是 12 厘米。", "【答案】12<eoa>",
    "The value is approximately 12.", "\\[ A = \\frac{24}{2} = 12 \\]", "<answer>12</answer>",
    "\\boxed{12}\n\nAnswer: it is the sum that was asked for.",
    "Chase will spend $12.", "I count 12 apples.", "The answer is 12, not 13.",
]
DOES_NOT_GIVE_12 = [
    "112", "-12", "1.2", "12.5", "012", "12 or 13", "12, 13", "12 and 6", "12-14", "12x", "12 million", "12:30",
    "It is not 12.", "The answer is not 12.", "There are more than 12 apples.", "It is between 12 and 14.", "x > 12",
    "There are 12 or 13 apples.", "If it were 12, the sum would be odd.", "Is it 12?", "\\boxed{12} or \\boxed{13}",
    "There are 12 apples and 3 pears.", "Figure 12 shows apples.", "The side is 12, so the area is 144.",
    "The side is 12. I cannot determine the area.", "12 squared", "12\\pi", "At least 12.", "Apollo 12",
    "The side is 12. Therefore, the shape is a square.", "<think>The answer is 12.", "It might be 12, or perhaps 13.",
    "Answer: 12\nFinal answer: it is either 12 or 13",
    "12\n13\n14", "Answer: 12, but it may be 13.", "The answer is x = 3, y = 12.",
    "The answer is 12. Wait, that's wrong.", "The base is 12.\nThe area = 12 * h / 2, where the height is",
]
# fmt: on


@pytest.mark.parametrize("reasoning", [False, True])
def test_a_plain_choice_is_found(reasoning):
    read = {
        reply: graded(reply, "B", options, reasoning=reasoning).answer
        for options, replies in CHOOSES_B.items()
        for reply in replies
    }
    assert {reply: answer for reply, answer in read.items() if answer != "B"} == {}


@pytest.mark.parametrize("reasoning", [False, True])
def test_no_choice_is_guessed(reasoning):
    read = {
        reply: graded(reply, "B", options, reasoning=reasoning).answer
        for options, replies in CHOOSES_NOTHING.items()
        for reply in replies
    }
    assert {reply: answer for reply, answer in read.items() if answer} == {}


@pytest.mark.parametrize("reasoning", [False, True])
def test_a_number_earns_its_point_only_where_it_is_the_answer(reasoning):
    verdicts = {reply: graded(reply, "12", reasoning=reasoning) for reply in GIVES_12 + DOES_NOT_GIVE_12}
    assert {reply: found.answer for reply, found in verdicts.items() if found.score != (reply in GIVES_12)} == {}


@pytest.mark.parametrize(
    ("reply", "reference", "score"),
    [
        ("The capital is Paris.", "Paris", 1),
        ("The capital is **Paris**. It lies on the Seine.", "paris", 1),
        ("Paris\nIt lies on the Seine.", "Paris", 1),
        ("The capital is not Paris.", "Paris", 0),
        ("The capital is Paris or Lyon.", "Paris", 0),
        ("A horse.", "horse", 1),
        ("No, there is no cup.", "no", 1),
        ("No cup is missing.", "no", 0),
        ("The man is asleep.", "The man is asleep", 1),
        ("Answer: the man is asleep", "The man is asleep.", 1),
        ("The man is not asleep\nHis eyes are open.", "The man is not asleep", 1),
        ("答案：北京", "北京", 1),
        ("首都是北京。", "北京", 1),
        ("Answer: E. coli", "E. coli", 1),
        ("Answer: 1, 2, 3", "1,2,3", 1),
        ("It cannot be determined.", "it cannot be determined", 1),
    ],
)
def test_words_are_read_from_their_sentence(reply, reference, score):
    assert graded(reply, reference).score == score


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("I hope this helps! Let me know if you have any other questions.", "unparsed"),
        ("Let me look at the chart.\n\nDo you have any other questions?", "unparsed"),
        ("That is an interesting question.", "unparsed"),
        ("", "unparsed"),
        ("The question does not provide enough information.", "refused"),
        ("<think>It is 12", "truncated"),
    ],
)
def test_a_reply_without_an_answer_is_not_ok(reply, status):
    verdict = graded(reply, "12", reasoning=True)
    assert (verdict.answer, verdict.status) == (None, status)


@pytest.mark.parametrize(
    ("reply", "reference", "dataset", "score"),
    [
        ("7.0", "7", {}, 1),
        ("7.0", "7", {"match": "exact"}, 0),
        ("The code is 007.", "007", {"match": "exact"}, 1),
        ("7", "007", {"match": "exact"}, 0),
        ("104", "100", {"tolerance": 0.05}, 1),
        ("95", "100", {"tolerance": 0.05}, 1),
        ("106", "100", {"tolerance": 0.05}, 0),
    ],
)
def test_a_table_can_ask_for_exact_text_or_a_tolerance(reply, reference, dataset, score):
    assert graded(reply, reference, **dataset).score == score


@pytest.mark.parametrize(
    ("reply", "options", "read"),
    [
        ("<think>A?</think>It is **not** A.\r\n\r\n**Answer:** $\\boxed{\\text{B}}$", ANIMALS, "B"),
        ("答案：Ｂ<eoa>", ANIMALS, "Ｂ"),
        ("Sure! The animal is a **dog**.", ANIMALS, "dog"),
        ("Of the 5 baskets, one is full. So there are **12** apples.", (), "12** apples"),
    ],
)
def test_the_span_points_into_the_whole_reply(reply, options, read):
    start, end = graded(reply, "B" if options else "12", options).details["answer_span"]
    assert reply[start:end] == read


@pytest.mark.slow  # formulas are compared in a process of their own
@pytest.mark.parametrize(("name", "count"), [("written_cases.jsonl", 82), ("reported_cases.jsonl", 67)])
def test_the_small_cases_are_marked_rightly(name, count):
    cases = [json.loads(line) for line in (Path(__file__).parent / name).read_bytes().splitlines()]

    def score(case):
        kind = TYPES[case.get("type", "single")]
        return graded(case["reply"], case["answer"], case["options"], kind=kind, question=case["question"]).score

    assert len(cases) == count
    assert [case["reply"] for case in cases if score(case) != case["right"]] == []


@pytest.mark.parametrize(
    ("reply", "extractor"),
    [
        ("<answer>B</answer>", "tag"),
        ("It barks.\n\\boxed{B}", "box"),
        ("It barks. The answer is B.", "announcement"),
        ("B. dog", "bare_line"),
        ("It barks. Therefore, it is a dog.", "conclusion"),
        ("A. cat ❌\nB. dog ✅", "marked_list"),
        ("The animal is a dog.", "sole_mention"),
    ],
)
def test_a_row_names_its_extractor(reply, extractor):
    verdict = graded(reply, "B", ANIMALS)
    assert (verdict.answer, verdict.details["extractor"]) == ("B", extractor)


def test_letters_in_an_instruction_do_not_hide_that_a_point_names_an_option():
    questions = ("Which is nearer? Respond with A, B.", "Point B lies on a line. Which is nearer?")
    answers = [graded("Point B is nearer.", "B", ("left", "right"), question=it).answer for it in questions]
    assert answers == ["B", None]


# fmt: off
FRAGMENTS = [
    *"AB12 \n,.:()$*{}=?或", "Answer: ", "\\boxed{", "\\text{", "**", "<think>", "</think>", "so ", "is ", "dog",
    "not ", "Wait, ", "<eoa>", "option ", "I hope this helps", " cm",
]
# fmt: on


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), st.sampled_from([(), ANIMALS]), st.booleans())
def test_any_reply_has_one_reading_that_lies_within_it(reply, options, reasoning):
    references = ("C", "D") if options else ("77", "78")
    verdict, other = (graded(reply, reference, options, reasoning=reasoning) for reference in references)
    assert (verdict.answer, verdict.status) == (other.answer, other.status)
    assert (verdict.status == "ok") == bool(verdict.answer) == ("answer_span" in verdict.details)
    start, end = verdict.details.get("answer_span", (0, len(reply) + 1))
    assert 0 <= start < end <= len(reply) + (verdict.status != "ok")
