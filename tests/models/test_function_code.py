"""A function's replies belong to its code and to the plain values that it uses."""

import subprocess
import sys

import pytest

from seethink.models.function_code import FunctionCode

NOTEBOOK = """
import dataclasses, datetime, functools, re, threading, types

ANSWER, TABLE, WORDS, PATTERN = "A", {"cat": ["B"]}, {"x", "y", "z"}, re.compile("a+")
API_KEY, UNUSED, LOCK = "sk-0123456789abcdef", 1, threading.Lock()
TODAY = datetime.date(2024, 7, 26)
calls, count, state = [], 0, {"calls": 0, "reply": "C"}
options = types.SimpleNamespace(style="short")

@dataclasses.dataclass
class Speaker:
    tone: str
    def say(self):
        return self.tone + "!"
    @staticmethod
    def end():
        return "."

speaker = Speaker("calm")

@functools.cache
def helper(depth):
    return helper(depth - 1) if depth else "helped"

def make(captured):
    def model(prompt, suffix="?", *, prefix=">"):
        global count
        count += 1
        calls.append(prompt)
        state["calls"] += 1
        def inner():
            return "inner"
        used = ANSWER, TABLE, WORDS, PATTERN, API_KEY, LOCK, TODAY, options, captured, suffix, prefix
        return f"{used} {inner()} {helper(1)} {speaker.say()} {state['reply']} body"
    return model

model = make("held")
"""


def defined(source=NOTEBOOK):
    exec(source, names := {"__name__": "__main__"})
    return names


def code_of(names):
    return FunctionCode(names["model"]).digest


@pytest.mark.parametrize(
    "text",
    [
        "body",
        '"A"',
        '"B"',
        '"C"',
        '"z"',
        "a+",
        "short",
        "calm",
        '"!"',
        '"."',
        "helped",
        '"?"',
        '">"',
        '"inner"',
        "held",
    ],
)
def test_an_edit_to_anything_that_the_function_uses_counts(text):
    edited = text[:-1] + "X" + text[-1] if text.endswith('"') else text + "X"

    assert code_of(defined(NOTEBOOK.replace(text, edited))) != code_of(defined())


def test_a_date_is_a_plain_value():
    assert code_of(defined(NOTEBOOK.replace("2024", "2025"))) != code_of(defined())


@pytest.mark.parametrize(("old", "new"), [("def make", "# Why.\n\ndef make"), ("cdef", "cdeg"), ('", 1,', '", 2,')])
def test_comments_keys_and_unused_values_do_not_count(old, new):
    assert old in NOTEBOOK and code_of(defined(NOTEBOOK.replace(old, new))) == code_of(defined())


def test_what_the_function_changes_itself_is_no_edit_and_what_the_user_changes_is():
    names = defined()
    before = code_of(names)
    for _ in range(2):
        code = FunctionCode(names["model"])
        names["model"]("prompt")
        code.note_own_changes()
        assert code_of(names) == before

    names["calls"].clear()
    assert code_of(names) == before
    names["state"]["reply"] = "D"
    assert code_of(names) != before


@pytest.mark.slow
def test_another_process_finds_the_same_digest():
    script = f"{NOTEBOOK}\nfrom seethink.models.function_code import FunctionCode\nprint(FunctionCode(model).digest)"

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == code_of(defined())
