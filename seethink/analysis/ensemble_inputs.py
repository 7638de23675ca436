"""The answers of an ensemble's members, lined up on the items that they share."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from seethink.analysis.comparison import require_one_benchmark, shared_ids
from seethink.analysis.questions import different_questions
from seethink.analysis.settings import settings_of
from seethink.benchmarks.protocol import Response, find_benchmark, loader, scorer
from seethink.core.errors import UserError, announce, first_few, warn
from seethink.core.items import Example, Item, Label, Picture
from seethink.core.schema import Experiment, validated
from seethink.core.workspace import Workspace
from seethink.files.ids import ID_COLUMN, read_ids
from seethink.runs.folder import Run
from seethink.runs.results import Result
from seethink.runs.summary import show_warnings
from seethink.stats.paired import Floats
from seethink.stats.voting import NO_ANSWER, Mask, Numbers

_ABOUT_THE_ITEMS = ("origin.run_id", "origin.file", "origin.sha256", "dataset.fingerprint")

Member = tuple[Run, ...]  # one setting, run on one or more sets of items


@dataclass(frozen=True)
class EnsembleInputs:
    """The members' answers as arrays, with what is needed to grade any combination of them."""

    members: list[Member]
    examples: list[Example]
    options: list[str]  # every answer that occurs; the arrays hold positions in this list
    answers: Numbers  # by member and item
    probabilities: Floats  # likewise: the probability of option 1, where there are two options; NaN for no answer
    _graded: dict[tuple[int, int], float] = field(default_factory=dict, init=False)

    @property
    def names(self) -> list[str]:
        return [" + ".join(run.name for run in member) for member in self.members]

    @cached_property
    def experiment(self) -> Experiment:
        """The first member's experiment, which says how an answer is graded."""
        run = self.members[0][0]
        return validated(Experiment, run.config, str(run.folder / "config.yaml"))

    @property
    def is_scored(self) -> bool:
        return all(example.label.answer is not None for example in self.examples)

    @property
    def has_supervised(self) -> bool:
        return any(run.is_supervised for member in self.members for run in member)

    @property
    def has_two_options(self) -> bool:
        return len(self.options) <= 2

    @cached_property
    def labels(self) -> Numbers:
        return np.array([self.options.index(str(example.label.answer)) for example in self.examples])

    @cached_property
    def results(self) -> list[Result]:
        """The first member's rows, for the items' points, clusters and aggregate."""
        results = {key: result for run in self.members[0] for key, result in run.results.items()}
        return [results[example.item.id] for example in self.examples]

    def response(self, answer: int) -> Response:
        if answer == NO_ANSWER:
            return Response(status="unparsed")
        return Response(self.options[answer], answer=self.options[answer])

    def points(self, answers: Numbers) -> Floats:
        """Return what rows of answers earn by the benchmark's own scorer. The members' marks are never read."""
        grade = scorer(self.experiment.dataset.benchmark).grade
        cases = [(index, answer) for row in answers.tolist() for index, answer in enumerate(row)]
        for index, answer in set(cases) - self._graded.keys():
            example = self.examples[index]
            verdict = grade(example.item, example.label, self.response(answer), self.experiment)
            self._graded[index, answer] = verdict.score or 0
        return np.array([self._graded[case] for case in cases], dtype=float).reshape(answers.shape)

    def selected(self, reference: str, flag: str, workspace: Workspace, encoding: str | None = None) -> Mask:
        """Return which items belong to a split, or are listed in a file of ids."""
        splits = [example.item.groups.get("split") for example in self.examples]
        if reference in splits:
            return np.array([split == reference for split in splits])
        path = Path(reference) if Path(reference).exists() else workspace.find(reference)
        if path is None or not path.is_file():
            known = ", ".join(sorted(set(filter(None, splits)))) or "none"
            raise UserError(f"{flag}: '{reference}' is neither a file of ids nor a split of these items ({known}).")
        spelling = loader(self.experiment.dataset.benchmark).item_id
        ids = [example.item.id for example in self.examples]
        listed = read_ids(path, self.experiment.inferred.get(ID_COLUMN), set(ids), encoding)
        wanted = {spelling(written) for _, written in listed}
        absent = sorted(wanted.difference(ids))
        if len(absent) == len(wanted):
            raise UserError(f"{path}: none of its ids is among the members' shared items. Give another file.")
        if absent:
            warn(f"{path}: {len(absent):,} ids are not among the shared items and are left out: {first_few(absent)}")
        return np.array([item_id in wanted for item_id in ids])


def _setting(run: Run, with_files: bool) -> Hashable:
    settings, repeat = settings_of(run)
    settings.pop(f"origin.{find_benchmark(run.benchmark).item_set_key}", None)
    return frozenset(
        (key, value)
        for key, value in (settings | repeat).items()
        if key not in _ABOUT_THE_ITEMS and (with_files or not key.endswith(".path"))
    )


def _joined(runs: Sequence[Run], with_files: bool = False) -> Iterator[Member]:
    """Join the runs of one setting into one member, if no item is in two of them.

    Files are ignored at first, since each split may have its own caption file.
    """
    alike = defaultdict(list)
    for run in runs:
        alike[_setting(run, with_files)].append(run)
    for group in alike.values():
        ids = [key for run in group for key in run.results]
        if len(ids) == len(set(ids)):
            yield tuple(group)
        else:
            yield from ((run,) for run in group) if with_files else _joined(group, with_files=True)


def _members(runs: Sequence[Run]) -> list[Member]:
    kept: list[Run] = []
    for run in runs:
        if run.config["reasoner"].get("choice") == "ensemble":
            announce(f"{run.name} is left out: it is an ensemble itself, and may have learned from these labels")
        elif any(run.config == other.config and run.results == other.results for other in kept):
            announce(f"{run.name} was given twice, and votes once")
        else:
            kept.append(run)
    members = sorted(_joined(kept), key=lambda member: kept.index(member[0]))
    if len(members) < len(kept):
        announce(f"runs of one setting on different items are joined: {len(kept)} runs make {len(members)} members")
    if len(members) < 2:
        raise UserError(f"an ensemble needs two or more members, and these runs make {len(members)}. Give more runs.")
    return members


def _examples(run: Run) -> Iterator[Example]:
    items = {row["id"]: row for row in run.items()}
    for row in run.predictions():
        stored = items[row["id"]]
        pictures = tuple(Picture(picture["name"], picture["sha256"]) for picture in stored["pictures"])
        item = Item(row["id"], stored["text"], pictures, stored["groups"], row["cluster"], stored["details"])
        groups = {group: value for group, value in row["groups"].items() if group not in item.groups}
        yield Example(item, Label(row["id"], row["label"], groups, row.get("label_details", {})))


def _probability(result: Result, option: str) -> float:
    if result.answer is None:
        return np.nan
    return result.probabilities.get(option, 0) if result.probabilities else float(result.answer == option)


def read_inputs(runs: Sequence[Run]) -> EnsembleInputs:
    """Line up the runs' answers on the shared items that can be voted on, and log what is left out."""
    require_one_benchmark([(run.name, run) for run in runs])
    members = _members(runs)
    results = [{key: result for run in member for key, result in run.results.items()} for member in members]
    named = list(zip((member[0].name for member in members), results, strict=True))
    ids = shared_ids(named)
    if len(ids) < max(map(len, results)):
        count, smallest = min((len(by_id), name) for name, by_id in named)
        warn(f"the item sets differ, so only the {len(ids):,} shared items count; {smallest} has {count:,}")
    for warning in different_questions([(member[0].name, member[0]) for member in members]):
        warn(warning)
    for run in (run for member in members for run in member):
        show_warnings(run.warnings, run.name)
        if "judge" in run.metrics:
            warn(f"{run.name} was judged: the choices that its judge read vote, but the rules mark every answer here")
    known = {example.item.id: example for run in members[0] for example in _examples(run)}
    examples = [known[item_id] for item_id in ids]
    if types := find_benchmark(runs[0].benchmark).voting_types:
        examples = [example for example in examples if example.item.groups["type"] in types]
        if not examples:
            raise UserError("only choice questions can be voted on, and these runs share none. Use questions=choice.")
        if len(examples) < len(ids):
            announce(f"only choice questions can be voted on: {len(examples):,} of the {len(ids):,} items")
    rows = [[by_id[example.item.id] for example in examples] for by_id in results]
    given = [[result.answer for result in row] for row in rows]
    labels = [example.label.answer for example in examples]
    options = sorted({answer for row in (*given, labels) for answer in row if answer is not None})
    numbers = {None: NO_ANSWER} | {option: number for number, option in enumerate(options)}
    answers = np.array([[numbers[answer] for answer in row] for row in given])
    last = options[-1] if len(options) > 1 else ""
    probabilities = np.array([[_probability(result, last) for result in row] for row in rows])
    return EnsembleInputs(members, examples, options, answers, probabilities)
