"""The usual names of a table's columns, as `column_name` spells them."""

import re
import string
from collections.abc import Collection

from seethink.benchmarks.table.spec import ColumnNames
from seethink.files.ids import ID_COLUMNS
from seethink.files.picture_paths import SOLUTION_WORDS, has_word
from seethink.files.pictures import PICTURE_COLUMNS
from seethink.files.tables import column_name

# For each role, tiers of names. A later tier counts only if no earlier one fits, and two within a tier are a doubt.
USUAL = {
    "question": (
        ("question",),
        ("questions", "prompt", "query", "problem", "题目", "问题"),
        ("question_text", "question_stem", "question.stem", "stem", "题干", "conversations.human", "messages.user"),
    ),
    "answer": (
        (
            *("answer", "answers", "correct_answer", "label", "target", "gold", "ground_truth", "答案"),
            *("gt", "gt_answer", "gold_answer", "true_answer", "reference_answer", "final_answer", "正确答案"),
        ),
        (
            *("answerkey", "answer_key", "answer_idx", "answer_index"),
            *("correct_option", "correct_choice", "correct_choice_idx"),
        ),
        ("conversations.gpt", "messages.assistant"),
    ),
    "options": (
        ("options", "choices", "选项", "question.choices"),
        ("answer_options", "answer_choices", "option_list", "choice_list"),
    ),
    "type": (("question_type",), ("type",)),
    "probe_of": (("probe_of",),),
}
# Layouts whose names say too little alone: the columns that mark each one, and the roles that it gives.
LAYOUTS: dict[tuple[str, ...], dict[str, str]] = {
    ("question_id", "text"): {"question": "text"},  # LLaVA and POPE
    # BIG-bench
    ("input", "target_scores"): {"question": "input", "options": "target_scores", "answer": "target_scores"},
    ("input", "target"): {"question": "input"},  # Inspect and BIG-Bench Hard
    ("pid", "question", "query"): {"unused": "query"},  # MathVista, whose `query` repeats the question
}
CONTEXTS = ("context", "passage", "paragraph", "article", "材料")  # shown before the question
LIKELY_CONTEXTS = (
    *("instruction", "premise", "story", "body", "background", "scenario", "document", "table"),
    *("text", "input", "sentence", "statement", "hypothesis"),
)
CAPTIONS = {
    f"{owner}{word}" for owner in ("", "reference_", "image_", "picture_") for word in ("caption", "description")
}
ANSWER_WORDS = {
    *("answer", "ans", "correct", "expected", "gold", "truth", "target", "solution", "ideal", "reference", "cop"),
}
OPTION_WORDS = ("opt", "choice", "cand", "altern", "answer", "ending", "sol")
_REPLY_WORDS = {
    *("analysis", "reasoning", "deduction", "lecture", "cot", "response", "reply", "output", "hit"),
    *("comment", "fullanswer"),  # MMBench and GQA keep solutions there
}
_SERIES = re.compile(r"(.*?)(?:_?(\d{1,2})|_?([a-z]))")


def usual_names(role: str) -> list[str]:
    """Return the usual names of a role's column, the most usual first."""
    return [name for tier in USUAL[role] for name in tier]


def expected_names(stated: ColumnNames) -> set[str]:
    """Return the column names that we recognise, which are used to find the header row."""
    own = (column_name(name.removesuffix("?")) for name in stated.names() - {"none", "all"})
    return {*own, *ID_COLUMNS, *PICTURE_COLUMNS, "hint", *(name for role in USUAL for name in usual_names(role))}


def is_revealing(name: str) -> bool:
    """Return whether the name says that the column holds a solution, or a model's attempt at one."""
    return has_word(name, SOLUTION_WORDS) or has_word(name, _REPLY_WORDS)


def stem_of(name: str) -> str:
    """Return the name without its number or its plural: `caption_2` and `captions` are both `caption`."""
    return name.rstrip("0123456789").rstrip("_").removesuffix("s")


def series(names: Collection[str]) -> dict[str, dict[str, str]]:
    """Return the names that end in a number or a letter, such as `opa` and `opb`, by their start and that ending."""
    found: dict[str, dict[str, str]] = {}
    for name in names:
        if match := _SERIES.fullmatch(name.strip("().")):
            found.setdefault(match[1], {})[str(int(match[2])) if match[2] else match[3]] = name
    return found


def counted(members: dict[str, str]) -> list[str]:
    """Return the columns of one of `series` that count up without a gap, from a, 0 or 1."""
    for keys in (string.ascii_lowercase, [str(n) for n in range(27)], [str(n) for n in range(1, 27)]):
        if (count := next((index for index, key in enumerate(keys) if key not in members), len(keys))) > 1:
            return [members[key] for key in keys[:count]]
    return []


def numbered_series(names: Collection[str]) -> list[list[str]]:
    """Group the names that belong together: `image_1` with `image_2`, and also `image` with `image_2`."""
    numbered = {
        start: {int(key): name for key, name in members.items() if key.isdecimal()}
        for start, members in series(names).items()
    }
    for start, members in numbered.items():
        if start in names and min(members, default=0) == 2:
            members[1] = start
    groups = [[members[number] for number in sorted(members)] for members in numbered.values() if members]
    return groups + [[name] for name in names if not any(name in group for group in groups)]
