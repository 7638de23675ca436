"""Finding the runs in a result file, or in a folder of them."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

from tqdm import tqdm

from seethink.api.import_target import Settings, Target
from seethink.benchmarks.protocol import Recording
from seethink.core.errors import UserError, announce, is_quiet, unknown
from seethink.core.guesses import recording
from seethink.core.schema import Experiment
from seethink.files.digests import digest, file_digest, visible_files
from seethink.importers import naming
from seethink.importers.answer_columns import ROLES
from seethink.importers.answers import AnswerSet, OtherDataset, Stated
from seethink.importers.formats import read_results
from seethink.importers.join import join
from seethink.importers.lmms_eval_logs import sample_files
from seethink.importers.own_questions import OWN_SPEC, write_questions

Where = Mapping[str, Sequence[str]]

_TABLE = "seethink.benchmarks.table"
_OWN_QUESTIONS = "data/imported"


@dataclass(frozen=True)
class _Part:
    """What one file holds of one run."""

    path: Path
    file: str  # the path as the run records it
    title: str  # for messages
    sha256: str
    run: Recording | AnswerSet
    inferred: dict[str, str]
    has_own_questions: bool


@dataclass(frozen=True)
class Found:
    """A run that is ready to be scored."""

    target: Target
    experiment: Experiment  # with no name yet
    recording: Recording
    title: str
    settings: list[str]  # words for its name, of which the last is its model
    place: list[str]  # words from its file's path, for when those do not tell it from another run


class Search:
    """Reads one file, or all of a folder's. In a folder, a fault costs only the file or the run that has it."""

    def __init__(self, root: Path, settings: Settings, where: Where, stated: Stated) -> None:
        if not root.exists():
            raise UserError(f"{root}: there is no such file. Give a file of recorded answers, or a folder of them.")
        self._settings, self._where, self._stated = settings, where, stated
        self.given = settings.given
        self.paths = sample_files(root) or (list(visible_files(root)) if root.is_dir() else [root])
        self.is_alone = self.paths == [root]
        self._folder = root if root.is_dir() else root.parent
        self._own_targets: dict[str, Target] = {}
        self.passed_over: dict[str, list[str]] = defaultdict(list)  # by cause

    @cached_property
    def _chosen(self) -> Target:
        return Target(self._settings)

    @contextmanager
    def _passing_over(self, title: str, path: Path) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            if self.is_alone:
                raise
            self.passed_over[str(error).removeprefix(str(path)).removeprefix(title).lstrip(":, ")].append(title)

    def _meeting_where(self, runs: Sequence[Recording | AnswerSet], path: Path) -> Sequence[Recording | AnswerSet]:
        """Return the runs that meet --where. A file that is imported alone must hold every value of it."""
        for key, values in self._where.items():
            facts = [run.origin | run.roles for run in runs]
            known = {fact[key] for fact in facts if key in fact}
            if self.is_alone and not known:
                raise unknown("--where key", key, {name for fact in facts for name in fact}, str(path))
            if self.is_alone and (stray := [value for value in values if value not in known]):
                raise unknown(key, stray[0], known, str(path))
            runs = [run for run, fact in zip(runs, facts, strict=True) if fact.get(key) in values]
        if not runs:
            raise UserError(f"{path}: none of its runs meets --where.")
        return runs

    def _with_own_questions(self, path: Path) -> list[AnswerSet]:
        """Return the file's runs if they are to be scored against its own questions, and otherwise none."""
        has_sample = bool(self._settings.experiment.dataset.bundled)
        try:
            runs = cast(list[AnswerSet], read_results(path, _TABLE, None, set(), self._stated))
        except UserError:
            if has_sample:  # it may be in a format of the sample's benchmark
                return []
            raise
        ids = (item_id for run in runs for column in run.ids.values() for item_id in column)
        if has_sample and not self._chosen.items.by_id.keys().isdisjoint(ids):
            return []
        if any(run.is_log or run.answers[0].question for run in runs):
            return runs
        if not has_sample:
            raise UserError(f"{path}: holds no questions. Give the questions as dataset.source.")
        return []

    def _file_name(self, path: Path) -> str:
        """Return the path as a run records it. It names a lone file's folder too, but no more of this machine."""
        if not self.is_alone:
            return path.relative_to(self._folder).as_posix()
        path, root = path.absolute(), self._settings.workspace.root
        return path.relative_to(root if path.is_relative_to(root) else path.parent.parent).as_posix()

    def _parts(self, path: Path) -> list[_Part]:
        file = self._file_name(path)
        with self._passing_over(file, path), recording() as inferred:
            if not path.exists():
                raise UserError(f"{path}: a link to a file that is not there.")
            runs: Sequence[Recording | AnswerSet] = []
            if not (own := [] if self._settings.names_a_dataset else self._with_own_questions(path)):
                items, benchmark = self._chosen.items, self._chosen.base.dataset.benchmark
                runs = read_results(path, benchmark, items.id_column, items.by_id.keys(), self._stated)
            if not (own or runs):
                raise UserError(f"{path}: holds no answers. Give a file of recorded answers.")
            runs, sha256 = self._meeting_where(own or runs, path), file_digest(path)
            titled = (
                (f"{file} ({' '.join((it.origin | it.roles).values())})" if runs[1:] else file, it) for it in runs
            )
            return [_Part(path, file, title, sha256, run, inferred, bool(own)) for title, run in titled]
        return []

    def _own_target(self, parts: Sequence[_Part]) -> tuple[Target, list[_Part]]:
        """Return the dataset that these parts hold themselves, and the parts with that dataset's ids."""
        runs, workspace = [cast(AnswerSet, part.run) for part in parts], self._settings.workspace
        source, keys = parts[0].path.absolute(), {"encoding": self._stated.encoding}
        if runs[0].is_log:
            has_judge = bool(self._settings.experiment.judge)
            source, runs = write_questions(runs, workspace.root / _OWN_QUESTIONS, has_judge, parts[0].title)
            keys = dict(OWN_SPEC)
        name = str(source.relative_to(workspace.root) if source.is_relative_to(workspace.root) else source)
        if name not in self._own_targets:
            announce(
                f"no dataset is given, so {naming.pattern([part.file for part in parts])} is scored against "
                "its own questions and labels. To use a benchmark's own labels and metric, add dataset=NAME"
            )
            self._own_targets[name] = Target(Settings(self._settings.arguments, workspace, keys | {"source": name}))
        if not self._own_targets[name].items.labels:
            raise UserError(
                f"{parts[0].title}: holds no labels. Name their column as dataset.columns.answer, with dataset=table, "
                "or give the questions as dataset.source."
            )
        keyed = [dataclasses.replace(part, run=run) for part, run in zip(parts, runs, strict=True)]
        return self._own_targets[name], keyed

    def _joined(self, part: _Part, target: Target) -> _Part:
        with recording() as inferred:
            run = part.run
            if isinstance(run, AnswerSet):
                is_source = part.has_own_questions or (part.sha256 == target.source_digest and not run.is_log)
                run = join(run, target.items, self._stated, part.title, is_source)
        target.item_set(run, part.title)  # stops if it has none of the selected items
        return dataclasses.replace(part, run=run, inferred=part.inferred | inferred)

    def _found(self, parts: Sequence[_Part], target: Target) -> Found:
        """Return the run of one file, or of the several files that one command wrote for its tasks."""
        first, runs = parts[0], [cast(Recording, part.run) for part in parts]
        run, file, sha256, title = runs[0], first.file, first.sha256, first.title
        if parts[1:]:
            responses = {item_id: response for own in runs for item_id, response in own.responses.items()}
            run = Recording(responses, run.roles, is_whole=run.is_whole)
            title = file = naming.pattern([part.file for part in parts])
            sha256 = digest(sorted(part.sha256 for part in parts))
        words = naming.model_words(file)
        labels = {"reasoner": words[-1] if self.is_alone else "_".join(words)} | run.roles | self._settings.labels
        item_set, size = target.item_set(run, title)
        inferred = {what: value for part in parts for what, value in part.inferred.items()}
        experiment = target.experiment(run, labels, {"file": file, "sha256": sha256} | run.origin, size, inferred)
        settings = [*([] if self.is_alone else [item_set]), *run.origin.values(), *(labels.get(r, "") for r in ROLES)]
        place = naming.without(naming.path_words(file), run.roles.values())
        return Found(target, experiment, run, title, settings, place)

    def _runs_of(self, parts: Sequence[_Part]) -> list[Found]:
        """Join the files of one command. Files that answer different items form one run."""
        target, parts = self._own_target(parts) if parts[0].has_own_questions else (self._chosen, parts)
        runs: list[tuple[set[str], list[_Part]]] = []
        for part in parts:
            try:
                part = self._joined(part, target)
            except OtherDataset:  # any other fault stops the whole run, which would lack that file's items
                with self._passing_over(part.title, part.path):
                    raise
                continue
            answered = target.items.by_id.keys() & cast(Recording, part.run).responses.keys()
            if not (free := [run for run in runs if answered.isdisjoint(run[0])]):
                runs += (free := [(set(), [])])
            free[0][0].update(answered)
            free[0][1].append(part)
        return [self._found(own, target) for _, own in runs]

    def runs(self) -> list[Found]:
        """Return every run that can be imported."""
        if self._settings.names_a_dataset:
            _ = self._chosen  # a fault in the dataset is not one of a file
        commands: dict[object, list[_Part]] = defaultdict(list)
        # The shortest name comes first, so that of two equal files the copy is the one passed over.
        paths = sorted(self.paths, key=lambda path: (len(path.parts), len(path.name)))
        for path in tqdm(paths, desc="reading", unit="file", disable=self.is_alone or is_quiet()):
            for part in self._parts(path):
                run = part.run
                if isinstance(run, AnswerSet) and run.series:
                    commands[run.series, run.benchmark if part.has_own_questions else ""].append(part)
                else:
                    commands[len(commands)].append(part)
        found = []
        for parts in commands.values():
            with self._passing_over(naming.pattern([part.title for part in parts]), parts[0].path):
                found += self._runs_of(sorted(parts, key=lambda part: part.file))
        return found
