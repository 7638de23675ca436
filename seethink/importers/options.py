"""Answers to options that the model saw in another order than the dataset's."""

import dataclasses
import string
from collections import defaultdict
from collections.abc import Callable, Sequence

from seethink.benchmarks.protocol import Response, scorer
from seethink.benchmarks.table.options import split_inline, without_letters
from seethink.core.items import Example
from seethink.core.schema import Experiment
from seethink.importers.answers import Answer
from seethink.importers.questions import plain

LETTERS = string.ascii_uppercase


def options_of(example: Example) -> list[str]:
    """Return the item's options, of which a short answer has none."""
    return list(example.item.details.get("options", ()))


def options_in(prompt: str) -> list[str]:
    """Return the options that a prompt lists under A, B and so on, if it lists any."""
    return split[1] if prompt and (split := split_inline(prompt)) else []


def listed_options(answer: Answer) -> list[str]:
    """Return the options in the file's own columns, without any letters before them."""
    return without_letters(answer.options) or list(answer.options)


def shown_order(answer: Answer, example: Example) -> list[int] | None:
    """Return the item's place for each option as the model saw it, or None if the file does not list these options.

    The prompt counts before the file's columns, since a script may have shuffled the options only there.
    """
    if not (answer.options or answer.question or answer.prompt) or not (options := options_of(example)):
        return None
    # Exact texts are tried first, because options such as `AA` and `aa` differ only as written.
    forms: tuple[Callable[[str], str], ...] = (str.strip, plain)
    for listing in (
        lambda: options_in(answer.prompt),
        lambda: answer.options,
        lambda: listed_options(answer),
        lambda: options_in(answer.question) if answer.question != answer.prompt else (),
    ):
        shown = listing()
        for form in forms if len(shown) == len(options) else ():
            if sorted(map(form, shown)) == sorted(map(form, options)):
                places = defaultdict(list)
                for place, option in enumerate(options):
                    places[form(option)].append(place)
                return [places[form(option)].pop(0) for option in shown]
    return None


def is_shuffled(order: Sequence[int] | None) -> bool:
    return order is not None and list(order) != sorted(order)


def own_letters(letters: str, order: Sequence[int] | None) -> str:
    """Turn letters of the options as they were shown into the item's letters."""
    own = {LETTERS[shown]: LETTERS[place] for shown, place in enumerate(order or ())}
    return "".join(sorted(own.get(letter, letter) for letter in letters))


def in_own_order(response: Response, example: Example, order: Sequence[int], experiment: Experiment) -> Response:
    """Read a reply against the options as the model saw them, and give it the item's letters as its answer."""
    details = example.item.details | {"options": [options_of(example)[place] for place in order]}
    shown = dataclasses.replace(example.item, details=details)
    verdict = scorer(experiment.dataset.benchmark).grade(shown, example.label, response, experiment)
    if verdict.status != "ok":
        return dataclasses.replace(response, status=verdict.status)
    return dataclasses.replace(response, answer=own_letters(str(verdict.answer), order))
