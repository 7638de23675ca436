"""The default metric on open questions: sentences, units, letters, and what no rule can tell."""

import gzip
import json
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seethink import Item, Label, Response
from seethink.benchmarks.table.score import grade

WHERE = "In which city is the Louvre?"


def graded(reply, references, question=WHERE, **dataset):
    first, *others = [references] if isinstance(references, str) else references
    experiment = SimpleNamespace(prompt=SimpleNamespace(reasoning=False), dataset=SimpleNamespace(options=dataset))
    label = Label("1", first, details={"also": others})
    return grade(Item("1", question, (), {"type": "FB"}), label, Response(reply), experiment)


@pytest.mark.parametrize(
    ("reply", "reference", "question"),
    [
        ("The Louvre is located in Paris.", "Paris", WHERE),
        ("The Louvre, which opened in 1793, is in Paris, France. It is a museum.", "Paris", WHERE),
        ("Answer: it stands in Paris", "Paris", WHERE),
        ("卢浮宫在巴黎，是一座博物馆。", "巴黎", "卢浮宫在哪个城市？"),
        ("The sky is blue. The bus is red.", "red", "What colour is the bus?"),
        ("The bus is red.", "red", "Is the bus red or blue?"),
        ("The layout of the panels is 3 by 4.", "3 by 4", "What is the layout?"),
        ("The Bastille fell on July 14, 1789.", "14 July 1789", "When did the Bastille fall?"),
        ("The flag is green, white, and orange.", "Green, White, Orange", "Which colours has the flag?"),
        ("The club is owned by Ann and Bob. Note that this may have changed.", ["Ann", "Bob"], "who owns the club"),
        ("I do not have access to the Louvre. However, the Louvre is in Paris.", "Paris", WHERE),
        ("Paris. It is old. It is large. It has art. It has guests. It has a pyramid.", "Paris", WHERE),
        ("The Bastille fell on July 14, 1789.", "1789", "When did the Bastille fall?"),
    ],
)
def test_a_sentence_that_plainly_gives_the_reference_earns_the_point_and_says_so(reply, reference, question):
    verdict = graded(reply, reference, question)
    assert (verdict.status, verdict.score, verdict.details["holds_reference"]) == ("ok", 1, True)


# fmt: off
DOES_NOT_GIVE_PARIS = [
    "The Louvre is not in Paris.", "The Louvre isn't in Paris, but in Lyon.", "It is in Paris or Lyon.",
    "It is in Lyon or Paris.", "It might be in Paris.", "It is in Paris, Lyon, Nice or Rome.", "Is it in Paris?",
    "It is Paris, Lyon, Nice.", "The cities are Lyon and Paris.", "It is in Lyon, which is far from Paris.",
    "The Louvre is in a city near Paris.", "Many think it is in Paris.", "It is in Paris. Wait, no, it is in Lyon.",
    "It is in Paris. Or maybe in Lyon.", "The Louvre is in Lyon, unlike the tower in Paris.", "Paris, Lyon, Nice",
    "I do not know whether it is in Paris.", "It is in Parisville.", "If it were in Paris, I would know.",
    "The Louvre is in Lyon. Paris has other museums.", "It is in one of these:\n- Paris\n- Lyon",
    "Paris\nLyon\nNice", "It is Paris; Lyon; Nice.", "It is one of Paris, Lyon, Nice.",
    "It was in Paris but is in Lyon.", "It is in Lyon, leaving Paris far behind.", "Paris. Lyon. Nice. Rome.",
]
# fmt: on


def test_a_hedge_a_denial_or_a_list_of_guesses_earns_nothing():
    assert [reply for reply in DOES_NOT_GIVE_PARIS if graded(reply, "Paris").score] == []


@pytest.mark.parametrize(
    ("reply", "reference", "status", "is_undecided"),
    [
        ("The Louvre is located in Lyon.", "Paris", "unparsed", True),
        ("The Louvre opened in 1793.", "Paris", "unparsed", True),
        ("The layout of the panels is 3 by 4.", "3", "unparsed", True),
        ("sea lion", "lion", "unparsed", True),
        ("<answer>the capital city of France</answer>", "Paris", "ok", True),
        ("Lyon", "Paris", "ok", False),
        ("13", "12", "ok", False),
        ("101", "100", "ok", False),
        ("0.368", "0.367879441", "ok", True),
        ("1.5", "1.5m", "ok", True),
        ("Answer: Paris or Lyon", "Paris", "unparsed", False),
        ("", "Paris", "unparsed", False),
    ],
)
def test_a_reply_that_no_rule_can_tell_is_undecided_and_never_a_fragment(reply, reference, status, is_undecided):
    verdict = graded(reply, reference)
    assert (verdict.score, verdict.status, "undecided" in verdict.details) == (0, status, is_undecided)


@pytest.mark.parametrize(
    ("reply", "reference", "question", "score"),
    [
        ("15 mm", "15", "How long is it, in centimetres?", 0),
        ("15 cm", "15", "How long is it, in centimetres?", 1),
        ("15 mm", "15", "How long is it?", 1),
        ("5 MV", "5 mV", "What is the voltage?", 0),
        ("It has eight legs.", "8 legs", "How many legs has it?", 1),
        ("3", "3 stooges", "What is the title?", 0),
        ("two hundred", "200", "How many?", 1),
        ("three thousand and twelve", "3012", "How many?", 1),
        ("十二", "12", "有多少？", 1),
        ("三百零五个", "305", "有多少？", 1),
        ("\\boxed{47}", "047", "What is 40 + 7?", 1),
        ("110", "0110", "Write 6 in four bits.", 0),
        ("C, A", "A, C", "Which two tiles fit?", 1),
        ("C, B, A", "A, B, C", "Put the tiles in order.", 0),
        ("The answer is 36!", "36", "In how many ways can 36 tiles be arranged?", 0),
        (
            r"<answer>\begin{pmatrix}1&2\\3&4\end{pmatrix}</answer>",
            "\\begin{pmatrix} 1 & 2 \\\\ 3 & 4 \\end{pmatrix}",
            "",
            1,
        ),
    ],
)
def test_the_question_and_the_reference_say_how_an_answer_is_read(reply, reference, question, score):
    assert graded(reply, reference, question).score == score


def test_an_absolute_tolerance_is_a_distance():
    assert [graded(reply, "0", absolute_tolerance=0.001).score for reply in ("0.001", "-0.0005", "0.002")] == [1, 1, 0]


PIECES = [*"AB12 \n.,?()$*{}", "Answer: ", "<think>", "user\n", "I cannot see", "\\boxed{", " or ", "u.s.a.", "not"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given((st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=20)).filter(str.strip))
@example("do you want to study in the u.s.a.?")
def test_a_reply_that_is_identical_to_its_reference_always_earns_the_point(text):
    verdict = graded(text, text)
    assert (verdict.status, verdict.score) == ("ok", 1)


@pytest.mark.slow
def test_the_rules_agree_with_the_people_who_marked_answers_in_sentences(reference):
    questions, replies = (
        [
            json.loads(line)
            for line in gzip.decompress((reference / f"replies/evouna_tq.{name}.jsonl.gz").read_bytes()).splitlines()
        ]
        for name in ("questions", "gpt4")
    )
    by_id = {question["id"]: question for question in questions}
    marks = [
        (
            bool(graded(row["prediction"], by_id[row["id"]]["answer"], by_id[row["id"]]["question"]).score),
            row["source_right"],
        )
        for row in replies
    ]
    assert sum(ours == theirs for ours, theirs in marks) >= 0.88 * len(marks)
    assert sum(ours and not theirs for ours, theirs in marks) < 0.01 * len(marks)
