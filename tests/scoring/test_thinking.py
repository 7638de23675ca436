import pytest

from seethink.core.thinking import MARKER_TOKENS, MARKERS, after_thinking, open_thought, split_thinking


@pytest.mark.parametrize(("opening", "closing"), [*MARKERS.items(), ("analysis", "assistantfinal")])
def test_every_marker_sets_thinking_apart(opening, closing):
    assert split_thinking(f"{opening}Perhaps A.{closing}C") == ("Perhaps A.", "C")
    assert split_thinking(f"Perhaps A.{closing}C") == ("Perhaps A.", "C")
    assert split_thinking(f"{opening}Perhaps A") == ("Perhaps A", None)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<|channel|>final<|message|>C<|return|>", "C"),
        ("finalC", "C"),
        ("<|channel|>analysis<|message|>A<|end|><|start|>assistant<|channel|>final json<|message|>C", "C"),
        (" to=self<|message|>A<|start|>assistant to=user<|message|>C", "C"),
        (" to=selfAassistant to=userC", "C"),
        (" to=user<|message|>C<|eot|>", "C"),
        ("<THINK>A</THINK>C", "C"),
        ("C\n<reasoning>Not A.</reasoning>", "C\n"),
        ("<think>A</think>", ""),
        ("<think>A</think>B<think>C", None),
    ],
)
def test_the_answer_is_what_stands_outside_the_thinking(reply, answer):
    assert after_thinking(reply) == answer


@pytest.mark.parametrize(
    "reply", ["analysis: C", "analysis shows C", "Analysis\nC", "final answer: C", "finally C", "set to=self"]
)
def test_ordinary_words_are_no_markers(reply):
    assert split_thinking(reply) == ("", reply)


def test_a_template_can_open_the_thought():
    assert open_thought("<|im_start|>assistant\n<think>\n") == "<think>"
    assert open_thought("<think>\n\n</think>\n\n") is None
    assert {"[/THINK]", "<|channel|>", "<|message|>", "<|end|>"} <= MARKER_TOKENS
