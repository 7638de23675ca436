"""Tying recorded answers to a dataset's items: by id where that is beyond doubt, checked against the questions."""

from collections.abc import Sequence

from seethink.benchmarks.protocol import Recording, Response, loader
from seethink.core.errors import UserError, warn
from seethink.core.guesses import Ambiguous, settle
from seethink.core.items import Example
from seethink.core.schema import Experiment
from seethink.files.ids import ROW_NUMBERS, counts_rows
from seethink.importers.answers import AnswerSet
from seethink.importers.doubts import check_labels, doubt_of_answers
from seethink.importers.option_order import in_own_order
from seethink.importers.questions import ALIKE, BEST_FIT, Questions

Reading = list[str]  # the id of each answer's item

_BY_TEXT, _BY_PICTURE = "the questions' text", "the pictures' names"
_ROW_COUNTERS = ("index", "idx", "编号", "序号")


def _at(ids: Sequence[str], positions: Sequence[int]) -> Reading:
    return [ids[at] if 0 <= at < len(ids) else f"number {at}" for at in positions]


class Matcher:
    def __init__(self, experiment: Experiment, loaded: Sequence[Example], selected: Sequence[str], own_id: str | None):
        """`own_id` is what the loader recorded as its id column."""
        self._experiment, self._own_id = experiment, own_id
        self._spelling = loader(experiment.dataset.benchmark).item_id
        self._examples = {example.item.id: example for example in loaded}
        self._questions = Questions(self._examples)
        self._orders = {"position in the selection": list(selected), "position in the dataset": list(self._examples)}

    def _item_id(self, written: str) -> str:
        """pandas writes 7 as 7.0 once a column has had a gap."""
        item_id = self._spelling(written)
        return item_id if item_id in self._examples else item_id.removesuffix(".0")

    def _known(self, reading: Reading) -> int:
        return len(self._examples.keys() & reading)

    def _by_questions(self, answers: AnswerSet, readings: dict[str, Reading], where: str) -> dict[str, Reading]:
        """The readings under which the file's questions are the dataset's. Ids are preferred to anything else."""

        def fit(reading: Reading) -> float:
            pairs = zip(answers.answers, reading, strict=True)
            return sum(
                {item_id: self._questions.fit(answer, item_id, answers.is_log) for answer, item_id in pairs}.values()
            )

        tiers, fits = [readings], {name: fit(reading) for name, reading in readings.items()}
        if max(fits.values(), default=0) < BEST_FIT * len(answers.answers):
            if len(answers.positions) == len(answers.answers):
                tiers.append({name: _at(ids, answers.positions) for name, ids in self._orders.items()})
            tiers.append({_BY_TEXT: list(map(self._questions.by_text, answers.answers))})
            fits |= {name: fit(reading) for tier in tiers[1:] for name, reading in tier.items()}
        best = max(fits.values())
        if readings and not answers.quotes_questions and best < len(answers.answers):  # its prompts tell nothing
            return readings
        fitting = next(filter(None, ({n: r for n, r in tier.items() if fits[n] >= 0.98 * best} for tier in tiers)))
        if _BY_TEXT in fitting and readings and not answers.is_log and self._own_id != ROW_NUMBERS:
            name, reading = max(readings.items(), key=lambda entry: fits[entry[0]])
            for answer, by_id, by_text in zip(answers.answers, reading, fitting[_BY_TEXT], strict=True):
                if by_id in self._examples and by_text in self._examples and by_id != by_text:
                    raise Ambiguous(
                        f"{where}, row {answer.row}: by its {name} this is item {by_id}, and by its question item "
                        f"{by_text}. Drop that column to go by the questions, or trust it with --id-column {name}."
                    )
        return fitting

    def _check_questions(self, answers: AnswerSet, reading: Reading, where: str) -> None:
        pairs = [pair for pair in zip(answers.answers, reading, strict=True) if pair[0].question]
        if known := [pair for pair in pairs if pair[1] in self._examples]:
            pairs = [pair for pair in known if self._questions.lines[pair[1]]]
        others = [answer for answer, item_id in pairs if self._questions.likeness(answer, item_id) < ALIKE]
        cause = f"{where}: {len(others):,} of {len(pairs):,} questions are not those of the dataset"
        if 2 * len(others) > len(pairs):
            raise UserError(f"{cause}. Check dataset and dataset.source, or trust the ids with --id-column.")
        if others:
            warn(f"{cause}, as in row {others[0].row}")

    def _check_pictures(self, answers: AnswerSet, reading: Reading, name: str, where: str) -> None:
        for answer, item_id in zip(answers.answers, reading, strict=True):
            if item_id in self._examples and (showing := self._questions.showing(answer)) and item_id not in showing:
                raise Ambiguous(
                    f"{where}, row {answer.row}: by its {name} this is item {item_id}, and by its picture item "
                    f"{min(showing)}. Drop that column to go by the pictures, or trust it with --id-column {name}."
                )

    def _without_mismatches(self, answers: AnswerSet, reading: Reading) -> Reading:
        """A harness's count slips by one at each row that the table lacks. Such samples go by their questions alone."""
        questions = self._questions
        fitting = [
            item_id if questions.lines.get(item_id) == [] or questions.likeness(answer, item_id) >= ALIKE else None
            for answer, item_id in zip(answers.answers, reading, strict=True)
        ]
        taken = set(fitting)
        repaired: Reading = []
        for answer, item_id in zip(answers.answers, fitting, strict=True):
            if item_id is None:
                by_text = questions.by_text(answer)
                item_id = f"row {answer.row}" if by_text in taken else by_text
            taken.add(item_id)
            repaired.append(item_id)
        return repaired

    def _check_numbering(self, reading: Reading, where: str) -> None:
        """Numbers that count from 0 would fit all but one of the items that count from 1, and each the wrong one."""
        if all(number.isdecimal() and len(number) < 10 for number in reading):
            strangers = set(reading) - self._examples.keys()
            is_one_early = strangers == {"0"} and "1" in self._examples
            is_one_late = strangers == {str(len(self._examples))} and "0" in self._examples.keys() - set(reading)
            if is_one_early or is_one_late:
                raise Ambiguous(
                    f"{where}: its ids count from {int(is_one_late)} and the dataset's from {int(is_one_early)}, so "
                    "each may mean its neighbour. Renumber them, add the questions, or trust them with --id-column."
                )
        if self._own_id == ROW_NUMBERS:
            warn(
                f"{where}: the dataset has no id column, so these ids are taken as its row numbers, counted from 1. "
                "If it has one, name it as dataset.columns.id"
            )

    def _reading(self, answers: AnswerSet, id_column: str | None, where: str) -> Reading:
        readings = {name: list(map(self._item_id, ids)) for name, ids in answers.ids.items()}
        if id_column and not answers.is_log:
            return next(iter(readings.values()))
        if id_column:
            numbered = {"doc_id": [str(at) for at in answers.positions]} | readings
            if not numbered.get(id_column):
                raise UserError(f"{where}: has no '{id_column}' for --id-column. Valid choices: {', '.join(numbered)}.")
            return numbered[id_column]
        most = max(map(self._known, readings.values()), default=0)
        readings = {name: reading for name, reading in readings.items() if 2 * self._known(reading) >= most}
        is_checked = any(answer.question for answer in answers.answers) and any(self._questions.lines.values())
        if is_checked:
            readings = self._by_questions(answers, readings, where)
        if not (readings and (most or is_checked)) and any(map(self._questions.showing, answers.answers)):
            readings = {_BY_PICTURE: list(map(self._questions.by_picture, answers.answers))}
        if not readings:
            raise UserError(f"{where}: has neither ids nor questions to tell its items by. Name ids with --id-column.")
        counters = [name for name in _ROW_COUNTERS if name in readings and counts_rows(readings[name])]
        names = [name for name in readings if name not in counters] or counters
        # Columns with the same content are one reading, and one that fits no item is none.
        distinct = {tuple(readings[name]): name for name in reversed(names if most or is_checked else names[:1])}
        chosen = settle("file's ids", reversed(distinct.values()), key="--id-column", where=where)
        reading = readings[str(chosen)]
        self._check_pictures(answers, reading, str(chosen), where)
        if is_checked and answers.quotes_questions:
            self._check_questions(answers, reading, where)
            return self._without_mismatches(answers, reading) if answers.is_log else reading
        if chosen in answers.ids:
            in_order = list(self._examples)[: len(reading)]
            if chosen in counters and chosen != self._own_id and reading != in_order and {*reading} == {*in_order}:
                raise Ambiguous(
                    f"{where}: its '{chosen}' could be the items' ids or count the dataset's rows, which stand in "
                    f"another order. If it holds the ids, say so with --id-column {chosen}."
                )
            self._check_numbering(reading, where)
        return reading

    def doubt(self, answers: AnswerSet, recording: Recording, where: str) -> str | None:
        return doubt_of_answers(answers, recording, self._examples, self._experiment, where)

    def recording(self, answers: AnswerSet, id_column: str | None, where: str) -> Recording:
        responses: dict[str, Response] = {}
        matched = []
        for answer, item_id in zip(answers.answers, self._reading(answers, id_column, where), strict=True):
            if not item_id or item_id in responses:
                cause = f"the id '{item_id}' already has an answer in this run" if item_id else "the id is empty"
                raise UserError(f"{where}, row {answer.row}: {cause}. Fix it, or tell runs apart with a run_id column.")
            if example := self._examples.get(item_id):
                matched.append((answer, example))
            responses[item_id] = in_own_order(answer, example, self._experiment) if example else answer.response
        check_labels(answers, matched, where)
        return Recording(responses, answers.roles, answers.origin)
