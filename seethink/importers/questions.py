"""How far a record's question and picture are an item's, though a tool may have put a prompt around them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from seethink.core.items import Example
from seethink.files.pictures import SUFFIXES
from seethink.importers.answers import Answer
from seethink.importers.option_order import label_differs, plain, plain_options

ALIKE = 0.25  # the least likeness of one question in two wordings
BEST_FIT = 3

_LEAD = re.compile(r"^\w{1,12}: ")  # as in "Question: "
_MOST_NAMESAKES = 20  # a line that more items share tells none of them


def _endings(path: str) -> list[str]:
    """The longest first, and without the suffix, which a script may have changed or left out."""
    steps = re.split(r"[/\\]", path.rpartition(".")[0] if path.lower().endswith(SUFFIXES) else path)
    return ["/".join(steps[start:]) for start in range(len(steps))]


class Questions:
    def __init__(self, examples: Mapping[str, Example]) -> None:
        self._examples = examples

    @cached_property
    def lines(self) -> dict[str, list[str]]:
        texts = ((item_id, example.item.text) for item_id, example in self._examples.items())
        return {item_id: list(filter(None, map(plain, text.splitlines()))) for item_id, text in texts}

    @cached_property
    def _by_line(self) -> dict[str, list[str]]:
        by_line = defaultdict(list)
        for item_id, lines in self.lines.items():
            for line in dict.fromkeys(lines):
                by_line[line].append(item_id)
        return by_line

    @cached_property
    def _by_picture(self) -> dict[str, set[str]]:
        by_picture = defaultdict(set)
        for item_id, example in self._examples.items():
            for picture in example.item.pictures:
                for ending in _endings(picture.name):
                    by_picture[ending].add(item_id)
        return by_picture

    def showing(self, answer: Answer) -> set[str]:
        """The items whose picture's path shares the longest ending with the record's."""
        return next(filter(None, (self._by_picture.get(end) for end in _endings(answer.picture) if end)), set())

    def by_picture(self, answer: Answer) -> str:
        """The id of the only item that shows the record's picture, or else words that are no id."""
        return next(iter(ids)) if len(ids := self.showing(answer)) == 1 else f"row {answer.row}"

    def likeness(self, answer: Answer, item_id: str) -> float:
        """1 where the record quotes the item's question, and at most a half where it quotes only a part."""
        if not (lines := self.lines.get(item_id)) or not (asked := plain(answer.question)):
            return 0
        share = 1 if asked in "".join(lines) else sum(line in asked for line in lines) / len(lines)
        return 1 if share == 1 else max(share / 2, ALIKE * (lines[-1] in asked))

    def fit(self, answer: Answer, item_id: str, is_log: bool) -> float:
        """Where many items ask the same, their options and a log's labels tell them apart."""
        if not (likeness := self.likeness(answer, item_id)):
            return 0
        example = self._examples[item_id]
        shown = plain(answer.question + "".join(answer.options))
        has_options = all(option in shown for option in plain_options(example))
        return likeness * (2 + has_options - (is_log and label_differs(answer, example)))

    def by_text(self, answer: Answer) -> str:
        """The id of the only item whose question the record quotes, or else words that are no id."""
        lines = (form for line in answer.question.splitlines() for form in (line, _LEAD.sub("", line)))
        namesakes = [*(self._by_line.get(plain(line), ()) for line in lines), showing := self.showing(answer)]
        candidates = {item_id for ids in namesakes if len(ids) <= _MOST_NAMESAKES for item_id in ids}
        candidates = candidates & showing if showing else candidates
        fits = {item_id: self.fit(answer, item_id, False) for item_id in candidates}
        best = [item_id for item_id, fit in fits.items() if fit == max(fits.values()) and fit >= 2]
        return best[0] if len(best) == 1 else f"row {answer.row}"
