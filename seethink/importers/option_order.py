"""Recorded answers to options that stood in another order than the dataset's."""

import dataclasses
import itertools
import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from seethink.benchmarks.protocol import Response, scorer
from seethink.core.guesses import record
from seethink.core.items import Example
from seethink.core.schema import Experiment
from seethink.files.unicode_forms import normalised
from seethink.importers.answers import Answer

_NOISE = re.compile(r"<image[ _]?\d*>|\[image_\d+\]|[^\w+*/=<>^-]")
_LETTER = re.compile(r"(?:^|(?<=\s))\(?([A-M])[.):]\s")
_OWN_LETTER = re.compile(r"\A\s*\(?[A-Ma-m][.):]")


def plain(text: str) -> str:
    """What is left of a text after any tool's changes to its case, spacing, punctuation and picture tags."""
    return _NOISE.sub("", normalised("NFKC", text).casefold())


def plain_options(example: Example) -> list[str]:
    return [plain(str(option)) for option in example.item.details.get("options", ())]


def _options_in(prompt: str) -> list[str]:
    """The last run of A, B, ... in a prompt, each to the end of its line."""
    run: list[re.Match[str]] = []
    last = run
    for letter in _LETTER.finditer(prompt):
        run = [] if letter[1] == "A" else run
        if letter[1] == string.ascii_uppercase[len(run)]:
            run.append(letter)
            last = run if run[1:] else last
    ends = [*(letter.start() for letter in last[1:]), len(prompt)]
    return [prompt[letter.end() : end].partition("\n")[0] for letter, end in zip(last, ends, strict=False)]


def _listings(answer: Answer) -> Iterator[Sequence[str]]:
    """Where a record may list its options. What is nearest to the model's input comes first."""
    yield _options_in(answer.prompt)
    yield answer.options
    yield [_OWN_LETTER.sub("", option) for option in answer.options]
    yield _options_in(answer.question)


def _both_orders(answer: Answer, example: Example) -> tuple[list[str], list[str]] | None:
    """The options as shown and as the item has them, if they are the same ones. Only as written is `AA` not `aa`."""
    forms: list[Callable[[str], str]] = [str.strip, plain]
    if options := example.item.details.get("options"):
        for listing, form in itertools.product(_listings(answer), forms):
            shown, own = list(map(form, listing)), [form(str(option)) for option in options]
            if sorted(shown) == sorted(own):
                return shown, own
    return None


def has_other_options(answer: Answer, example: Example) -> bool:
    """Whether the record lists other options than the item's, and gives one that they share another letter."""
    own = list(filter(None, plain_options(example)))
    shown = list(filter(None, map(plain, answer.options)))
    is_moved = any(option in own and [option] != own[at : at + 1] for at, option in enumerate(shown))
    return is_moved and not _both_orders(answer, example)


def other_order(answer: Answer, example: Example) -> list[int] | None:
    """For each option as the model saw it, its place in the item. None unless they are the item's own, reordered."""
    shown, own = _both_orders(answer, example) or ([], [])
    if shown == own:
        return None
    places = defaultdict(list)
    for place, option in enumerate(own):
        places[option].append(place)
    return [places[option].pop(0) for option in shown]


def _own_letters(letters: str, order: Sequence[int]) -> str:
    own = {string.ascii_uppercase[shown]: string.ascii_uppercase[place] for shown, place in enumerate(order)}
    return "".join(sorted(own.get(letter, letter) for letter in letters))


def label_differs(answer: Answer, example: Example) -> bool:
    """Only letters are compared, since a text can be written in many ways."""
    target, label = answer.target.strip("() "), example.label.answer or ""
    if not (len(target) == len(label) == 1 and target.isupper() and label.isupper() and plain_options(example)):
        return False
    return _own_letters(target, other_order(answer, example) or ()) != label


def in_own_order(answer: Answer, example: Example, experiment: Experiment) -> Response:
    """A reply to shuffled options is read as the model saw them, and its letters then stand for the item's own."""
    if (order := other_order(answer, example)) is None:
        return answer.response
    record("order of the options", "the file's own")
    options = [example.item.details["options"][place] for place in order]
    shown = dataclasses.replace(example.item, details=example.item.details | {"options": options})
    grade = scorer(experiment.dataset.benchmark).grade
    verdict = grade(shown, example.label, answer.response, experiment)
    if verdict.status != "ok":
        return dataclasses.replace(answer.response, status=verdict.status)
    return dataclasses.replace(answer.response, answer=_own_letters(str(verdict.answer), order))
