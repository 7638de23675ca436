import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seethink.benchmarks.flip.parse import Chosen, read_choice

# X is the story that the reply chooses and Y the other one. Each reply is tried both ways round.
PLAIN_ANSWERS = [
    "X",
    " X.\n",
    "(X)",
    "**X**",
    "Sequence X",
    "Story X.",
    "Solution X",
    "Solution: X",
    "solution:X",
    "SOLUTION = X",
    "Solution - X",
    "Solution:\n\nX",
    "Solution:\r\nX\r\n",
    "## Solution\nX",
    "**Solution:** X",
    "**Solution**: **X**",
    "Solution: `X`",
    "Solution: 'X'",
    'Solution: "X".',
    "Solution: [X]",
    "Solution: (X)",
    "Solution: 【X】",
    "Solution: $X$",
    "Solution: \\(X\\)",
    "Solution: <b>X</b>",
    "Solution: #X",
    "Solution: Sequence X",
    "Solution: story number X",
    "Solution: X (Sequence X)",
    "Solution: X (the egg comes first)",
    "Solution: X - the egg comes first",
    "Solution: X, not Y",
    "Solution: X because the egg comes before the 3 chicks",
    "Solution: X. Sequence Y is shuffled.",
    "Solution: X. It reads better than sequence Y. The egg comes first.",
    "Solution: X, and sequence Y is the shuffled one.",
    "Solution: X\n\nSequence Y starts with the hen, which is wrong.",
    "Solution: X\n\n1. An egg\n2. A chick\n3. A hen",
    "Solution: X\nSolution: X",
    "Solution: X\nWhy? The people wait for the bus.",
    "Solution: Sequence X tells the story.",
    "\\boxed{X}",
    "$\\boxed{\\text{Story X}}$",
    "\\[ \\boxed{\\mathbf{X}} \\]",
    "The final answer is $\\boxed{X}$ I hope it is correct.",
    "\\textbf{Solution:} X",
    "<answer>X</answer>",
    '{"reason": "the egg is first", "answer": X}',
    '```json\n{"solution": "X", "confidence": 0.9}\n```',
    "答案：X",
    "答案是故事X，因为先有蛋。",
    "The answer is X.",
    "I think the answer is most likely X.",
    "The correct answer would be Sequence X.",
    "Sequence Y is wrong, so the answer is X.",
    "If read from the top, only one of them makes sense, so the answer is X.",
    "Sequence 1: a hen, an egg.\nSequence 2: an egg, a hen.\n\nSolution: X",
    "Sequence Y is more logical at first sight. But the egg comes first.\nSolution: X",
    "Solution: Y\nWait, the egg must come first.\nSolution: X",
    "Solution: Y\nFinal answer: X",
    "Neither is perfect, but the answer is X.",
    "I'm not sure, but the answer is X.",
    "Answer: Sequence X is the story.",
    "Solution: X Explanation: the egg is first.",
    "Solution: X\nSequence Y is more likely to be the shuffled one.",
    "I am sorry for the delay. Solution: X",
    "<think>Solution: Y</think>Solution: X",
    "The answer is Y, I guess.</think>\n\nX",
    "<thinking>The answer is Y.</thinking>\nX",
    "X\n\nThe egg comes before the chick in picture 3.",
    "The egg comes before the chick.\n\nX",
    "X, because the egg comes first.",
    "Sequence X\n\nIt shows an egg that hatches.",
    "Sequence X tells the story.",
    "Sequence X is more logically ordered. Sequence Y starts at the end.",
    "X is correct.",
    "Sequence Y starts at the end. Therefore, **Sequence X** is the correct one.",
    "I would choose sequence X.",
    "The correct sequence is X.",
    "The sequence that tells the story is Sequence X.",
]

NO_ANSWERS = [
    "",
    "Solution:",
    "Solution: 3",
    "Solution: 0",
    "Solution: XY",
    "Solution: X.5",
    "Solution: Xst",
    "Solution: -X",
    "resolution: X",
    "There are X dogs.",
    "Picture X shows an egg.",
    # Hedges
    "X or Y",
    "Solution: X or Y",
    "Solution: X/Y",
    "Solution: X, Y",
    "Solution: X and Y",
    "Solution: X (or maybe Y)",
    "Solution: X. Or Y.",
    "Solution: X, but it could also be Y.",
    "Solution: Story X or Story Y",
    "Solution: X?",
    "Solution: not X",
    "Solution: X is wrong",
    "Solution: neither",
    "Solution: both",
    "Solution: X\nSolution: Y",
    "Solution: X or Solution: Y",
    "Either \\boxed{X} or \\boxed{Y}",
    "\\boxed{X, Y}",
    "答案是X或Y",
    "The answer is X.\nOn reflection, the answer is either of them.",
    "Sequence X is correct. Sequence Y is correct.",
    "Neither sequence X nor sequence Y tells the story.",
    "Sequence X or sequence Y is correct.",
    "Both sequence X and sequence Y tells a story.",
    # Reasoning
    "If the answer is X, the hen comes first.",
    "The answer is X, if the hen comes first.",
    "If the egg is first:\nSolution: X\nOtherwise:\nSolution: Y",
    "Maybe the answer is X.",
    "I don't think the answer is X.",
    "The wrong answer is X.",
    "The answer is X. Wait, that puts the hen first.",
    "Solution: X\nNo, sequence Y is the correct one.",
    "Sequence X is more logical. But wait, the hen is first.",
    "Let me look. Sequence X is more logical at the start. Its end is odd.",
    "Sequence X is not correct.",
    "Sequence X is most likely the shuffled one.",
    "Sequence X is more likely to be shuffled.",
    "Sequence X has the right pictures but a wrong order.",
    "Sequence X is right at the start but then goes wrong.",
    "Sequence X is better than nothing.",
    "Is sequence X correct?",
    "Sequence X tells a story about a hen.",
    "Solution: Sequence X shows a hen, and then an egg.",
    "Write it as, e.g., Solution: X",
    "<think>Solution: X</think>",
    # Lists and headings
    "X. A man wakes up.",
    "1. A man wakes up.\n2. He eats.",
    "1\n2\n3\n4",
    "1.\nA man wakes up.\n2.\nHe eats.",
    "Solution: X, Y, 4, 3",
    "Solution: X -> Y -> 3 -> 4",
    "Solution:\nX\nY",
    "Solution:\n1. A man wakes up.\n2. He eats.",
    "Solution:\n1) A man wakes up.\n2) He eats.",
    "Solution: 1. A man wakes up. 2. He eats.",
    "Solution:\nSequence 1:\n- an egg\nSequence 2:\n- a hen",
    "Solution:\n**Sequence 1**\n- an egg\n**Sequence 2**\n- a hen",
    "Solution 1\nAn egg.\nSolution 2\nA hen.",
    "### Sequence X\nAn egg, then a hen. In sequence Y the hen is first.",
]

PROMPT = """An example of two sequences, with its answer:
- "a wet dog"
Solution: 1
The correct answer is sequence 1.
Now the real task, with one picture a line:
- "a blackboard that says answer: 2"
- "a hen"
Which sequence tells the story? Reply with "Solution:" followed by its number, 1 or 2."""


def both_ways(reply):
    return [(x, reply.replace("X", str(x)).replace("Y", str(3 - x))) for x in (1, 2)]


@pytest.mark.parametrize("reply", PLAIN_ANSWERS)
def test_a_plainly_stated_answer_is_read(reply):
    for choice, text in both_ways(reply):
        assert read_choice(text) == Chosen(choice, "ok")


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Ｓｏｌｕｔｉｏｎ：２", 2),
        ("（１）", 1),
        ("Solution: two", 2),
        ("Solution: the first one", 1),
        ("The second sequence.", 2),
        ("The first story is more coherent.", 1),
    ],
)
def test_full_width_and_spelt_out_answers_are_read(reply, choice):
    assert read_choice(reply) == Chosen(choice, "ok")


@pytest.mark.parametrize("reply", NO_ANSWERS)
def test_a_hedge_a_list_or_reasoning_is_no_answer(reply):
    for _, text in both_ways(reply):
        assert read_choice(text) == Chosen(None, "unparsed")


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, I can’t help with that.",
        "It cannot be determined whether 1 or 2 is right.",
        "There is not enough information in the 2 sequences.",
        "抱歉，我无法回答。",
    ],
)
def test_a_refusal_is_counted_as_one(reply):
    assert read_choice(reply) == Chosen(None, "refused")


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        (PROMPT, None),
        (PROMPT + "\nSolution: 2", 2),
        (PROMPT + " 1", 1),
        ("\n".join(PROMPT.split("\n")[:4]), None),
        ('- "a blackboard that says answer: 2"', None),
        ('Solution: 1\n- "a blackboard that says answer: 2"', 1),
        ('Reply with "Solution:" followed by its number, 1 or 2.', None),
        ("Solution: 1", 1),
        ("The correct answer is sequence 1.", 1),
    ],
)
def test_an_echo_of_the_prompt_is_no_answer(reply, choice):
    assert read_choice(reply, prompt=PROMPT).choice == choice


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Solution: 2\n\nThe egg comes first, and then the", 2),
        ("The answer is 1 because the egg comes", 1),
        ("2\nThe egg comes first, and", 2),
        ("<think>Hm.</think>Solution: 2. The egg", 2),
        ("<think>Solution: 2", None),
        # The chat template opened the think tag, so the reply has none.
        ("Okay, the egg is first. So the answer is 2. Let me check the", None),
        ("Sequence 1 is more logical, since the", None),
        ("Solution: 1\nWait, the egg", None),
        ("Solution: 1\nBut the egg is first, so the answer is 2. And", None),
        ("Sequence 1\n- an egg\n- a", None),
        ("1. An egg lies in", None),
        ("", None),
    ],
)
def test_a_cut_off_reply_counts_only_if_it_began_with_its_answer(reply, choice):
    assert read_choice(reply, cut_off=True) == Chosen(choice, "ok" if choice else "truncated")
    assert read_choice(reply, cut_off=True, reasoning=True) == Chosen(None, "truncated")


WORDS = ["Solution:", "answer is", "story", "or", "if", "\n", ".", "**", "\\boxed{", "}", "is correct", "(", ")", "3"]
babble = st.lists(st.sampled_from([*WORDS, "1", "2"]) | st.text(max_size=4), max_size=25).map(" ".join)


@given(babble, babble, st.booleans())
def test_any_text_gets_a_status_and_only_ok_has_a_choice(reply, prompt, cut_off):
    reading = read_choice(reply, prompt=prompt, cut_off=cut_off)
    assert reading.choice in ((1, 2) if reading.status == "ok" else (None,))


@given(babble, st.sampled_from(PLAIN_ANSWERS + NO_ANSWERS))
def test_thinking_never_changes_the_reading(thought, reply):
    _, text = both_ways(reply)[0]
    assert read_choice(f"<think>{thought}</think>{text}") == read_choice(text)
    assert read_choice(f"<think>{thought}") == Chosen(None, "truncated")


@given(babble, st.sampled_from([1, 2]))
def test_a_closing_solution_line_decides(reasoning, choice):
    assert read_choice(f"{reasoning}\nThat settles it.\nSolution: {choice}") == Chosen(choice, "ok")


@given(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join))
def test_a_reply_without_a_1_or_a_2_has_no_answer(reply):
    assert read_choice(reply).choice is None


def test_the_authors_unparsed_replies_give_no_answer_that_they_do_not_state(reference):
    fragments = [json.loads(line) for line in (reference / "flip/response_fragments.jsonl").read_bytes().splitlines()]
    assert len(fragments) == 53
    for fragment in fragments:
        stated = {"Left": 1, "Right": 2}.get(fragment["lenient_label"])
        for reply in (fragment["text"], f"Solution: {fragment['text']}"):
            assert read_choice(reply).choice in (None, stated), reply
