"""How the time to score a reply, or to read a file, grows with its length, on text that repeats a short pattern.

Every parser meets every pattern at two lengths. The cases that grow fastest, and the slowest, then meet a megabyte.
"""

import argparse
import contextlib
import functools
import itertools
import logging
import math
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from seethink.benchmarks.flip.parse import read_choice
from seethink.benchmarks.multi.score import grade
from seethink.benchmarks.protocol import Needs, Response
from seethink.benchmarks.table import score as table_score
from seethink.benchmarks.table.load import load
from seethink.core.errors import UserError
from seethink.core.guesses import recording
from seethink.core.items import Item, Label
from seethink.files.captions import read_picture_texts
from seethink.files.digests import HashedFile
from seethink.files.ids import read_ids
from seethink.files.json_yaml import read_mapping

_PATTERNS = [
    *" \n\t()[]{}<>*_$\\\"'.,;:-#=?1Aa。、，或的啊①²ﷺ",
    *("\r\n", "\n ", " \n\n", "()", "{}", "(a", "(或", "**", "A ", "A,", "A\n", "A. ", "(A)", "A或", "ab", "a ", "1\n"),
    *("1. ", "1.", "1 ", "(1)", "x=", "。a", "\u0315\u0300", "\u0f73", "<think>", "</think>", "<answer>", "user\n"),
    *("Solution:", "Solution: 1\n", "Solution: 1. ", "answer is ", "story 1 ", "story 1 is correct. ", "if ", "wait "),
    *("\\boxed{", "\\boxed{A}", "\\text{", "\\boxed{\\text{", "\\frac{1}", "Thought，持续 1"),
    *(
        "Answer: A. Wait, ",
        "\\boxed{1},",
        "is 1 ",
        "1=",
        "one is. ",
        "so ",
        "since ",
        "I hope this ",
        "*a ",
        ":\n",
        "<eoa>",
    ),
    *("a.png,", ".png ", "a/", "'a',", "- ", "a: ", "<image", "/9j/"),
    *("答案为：", "答案为：A", "答案为：A错", "选", "故选A，", "A正确", "无法", "缺少", "解析：", "希望", "中华人民"),
]
# Around the repeats: nothing, and an announced answer that they spoil, which sends a reader down other paths.
_FRAMES = [("", ""), ("Solution: 1 答案为：(A", "!x")]
_LABELS = {"SA": "A", "MA": "AB", "FB": "增大\n2或3", "OP": "温度升高，反应速度增大。" * 20}
_MEGABYTE = 1_000_000
_WORST_EXPONENT = 1.4  # 1 is linear and 2 quadratic; caches and a busy machine add a little


def _multi(kind: str, reply: str) -> None:
    """The official and the careful score, and the test of a cut-off reply."""
    dataset = SimpleNamespace(options={"answer_position": "start"})
    experiment: Any = SimpleNamespace(dataset=dataset, prompt=SimpleNamespace(reasoning=False))
    item = Item("id", "", (), {"type": kind})
    for cut_off in (False, True) if kind == "SA" else (False,):
        grade(item, Label("id", _LABELS[kind]), Response(reply, cut_off=cut_off), experiment)


def _table(reply: str) -> None:
    experiment: Any = SimpleNamespace(dataset=SimpleNamespace(options={}), prompt=SimpleNamespace(reasoning=False))
    for question, details in (("Which one is larger?", {}), ("How many ones are there?", {"options": ["one", "two"]})):
        table_score.grade(
            Item("id", question, (), {"type": "SA"}, None, details), Label("id", "A"), Response(reply), experiment
        )


def _questions(path: Path) -> None:
    cell = path.read_text().replace('"', '""')
    path.write_text(f'question,image,options,answer\n"{cell}","{cell}","a|{cell}","[{cell}]"')
    with recording():
        load([HashedFile(path, path.name, "")], Needs())


def _file(read: Callable[[Path], object], name: str, content: str) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(UserError):
        Path(folder, name).write_text(content)
        read(Path(folder, name))


_SCORERS: dict[str, Callable[[str], object]] = {
    "table": _table,
    "questions": functools.partial(_file, _questions, "questions.csv"),
    "captions": functools.partial(_file, read_picture_texts, "captions.csv"),
    "ids": functools.partial(_file, read_ids, "ids.csv"),
    "YAML": functools.partial(_file, read_mapping, "params.yaml"),
    "FLIP": functools.partial(read_choice, prompt="Which of these two stories makes more sense?\nStory 1:\nStory 2:"),
    **{f"MULTI {kind}": functools.partial(_multi, kind) for kind in _LABELS},
}


@dataclass(frozen=True)
class Case:
    scorer: str
    pattern: str
    frame: tuple[str, str]

    @functools.cache  # noqa: B019
    def seconds(self, length: int) -> float:
        """Processor time for a reply of about `length` characters."""
        reply = (self.pattern * (length // len(self.pattern))).join(self.frame)
        started = time.process_time()
        _SCORERS[self.scorer](reply)
        return time.process_time() - started

    def exponent(self, length: int) -> float:
        # A millisecond is added to both, since shorter times are mostly noise.
        return math.log((self.seconds(length) + 0.001) / (self.seconds(length // 4) + 0.001), 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=16_000, help="characters in the first round")
    parser.add_argument("--finalists", type=int, default=1, help="cases of each kind and scorer in the second round")
    parser.add_argument("--scorer", choices=_SCORERS, action="append", help="only this one")
    arguments = parser.parse_args()
    logging.getLogger("seethink").setLevel(logging.ERROR)
    length, worst = arguments.length, 0.0
    for scorer in arguments.scorer or _SCORERS:
        _SCORERS[scorer]("字 ")  # loads the dictionary
        cases = [Case(scorer, *each) for each in itertools.product(_PATTERNS, _FRAMES)]
        steepest = sorted(cases, key=lambda case: -case.exponent(length))
        slowest = sorted(cases, key=lambda case: -case.seconds(length))
        suspects = [case for case in steepest if case.exponent(length) > _WORST_EXPONENT]
        for case in dict.fromkeys([*suspects, *steepest[: arguments.finalists], *slowest[: arguments.finalists]]):
            # A case that is still steep at four times the length would take hours on a megabyte.
            final = 4 * length if case in suspects and case.exponent(4 * length) > _WORST_EXPONENT else _MEGABYTE
            worst = max(worst, case.exponent(final))
            figures = f"{case.seconds(final):6.2f} s for {final:>9,} characters, exponent {case.exponent(final):.2f}"
            print(f"{scorer:<10}{figures}  {f'{case.pattern}...'.join(case.frame)!r}", flush=True)
    print(f"{len(_PATTERNS)} patterns; the steepest growth has the exponent {worst:.2f}")
    sys.exit(worst > _WORST_EXPONENT)


if __name__ == "__main__":
    main()
