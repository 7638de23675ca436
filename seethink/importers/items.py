"""The dataset's side of the join: its items, and how well one of them fits a recorded answer."""

from collections.abc import Sequence
from functools import cached_property

from seethink.benchmarks.protocol import Response, loader, scorer
from seethink.core.items import Example
from seethink.core.schema import Experiment
from seethink.importers.answers import Answer
from seethink.importers.options import LETTERS, is_shuffled, options_of, own_letters, shown_order
from seethink.importers.questions import QuestionIndex, plain


def accepted(example: Example) -> set[str]:
    """Return the item's right answers in their plain form."""
    return {plain(text) for text in (example.label.answer, *example.label.details.get("also", ())) if text}


def label_in_own_order(answer: Answer, order: Sequence[int] | None) -> str:
    """Return the file's label in its plain form. Letters of shuffled options become the item's letters."""
    letters = plain(answer.label).upper()
    return own_letters(letters, order).lower() if order and set(letters) <= set(LETTERS) else plain(answer.label)


class Items:
    """All loaded items by id. `id_column` is what the loader recorded as the source of those ids."""

    def __init__(
        self, experiment: Experiment, loaded: Sequence[Example], selected: Sequence[str], id_column: str | None
    ) -> None:
        self.experiment, self.selected, self.id_column = experiment, selected, id_column
        self.by_id = {example.item.id: example for example in loaded}
        self.index = QuestionIndex(loaded)
        self._spelling = loader(experiment.dataset.benchmark).item_id

    def item_id(self, written: str) -> str:
        """Return an id as the dataset spells it. pandas writes 7 as 7.0 once a column has had a gap."""
        item_id = self._spelling(written)
        return item_id if item_id in self.by_id else item_id.removesuffix(".0")

    @cached_property
    def labels(self) -> set[str]:
        """Every label of the dataset, in its plain form."""
        return {label for example in self.by_id.values() for label in accepted(example)}

    def is_right(self, response: Response, example: Example) -> bool:
        grade = scorer(self.experiment.dataset.benchmark).grade
        verdict = grade(example.item, example.label, response, self.experiment)
        return bool(verdict.score) and verdict.score == verdict.total

    def fit(self, answer: Answer, example: Example) -> float:
        """Return how much of the file's copy of an item agrees with this one. Zero means that nothing does."""
        order = shown_order(answer, example) if options_of(example) else None
        return (
            4 * bool(self.index.asks(answer.question, example.item.text))
            + 4 * (example.item.id in self.index.showing(answer.picture))
            + 2 * (order is not None)
            - is_shuffled(order) / 2
            + bool(answer.label and label_in_own_order(answer, order) in accepted(example))
        )
