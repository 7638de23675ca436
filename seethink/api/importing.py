"""Answers recorded elsewhere enter at score, and are graded against the dataset's own labels."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from seethink.api.import_target import Target
from seethink.benchmarks.protocol import Recording
from seethink.config.pinning import named
from seethink.core.errors import UserError, unknown
from seethink.core.guesses import announce_inferred, doubt, guesses, recording
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.files.decoding import stated_encoding
from seethink.files.digests import file_digest, visible_files
from seethink.importers import naming
from seethink.importers.answers import AnswerSet
from seethink.importers.formats import Stated, read_results
from seethink.runs.index import refresh_score_index
from seethink.runs.writing import new_run, scratch_folder
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import Outcome, write_run
from seethink.stages.shared.stored_replies import gather_replies

Where = Mapping[str, Sequence[str]]
Run = Recording | AnswerSet
_ROLES = ("captioner", "summariser", "reasoner")


@dataclass(frozen=True)
class Imported:
    """A run before it is scored."""

    experiment: Experiment
    outcomes: list[Outcome]


@dataclass(frozen=True)
class ImportResult:
    runs: dict[Path, dict[str, Any]]  # each run's folder and metrics
    passed_over: dict[str, list[str]]  # by cause, the files of a folder that gave no run


@dataclass(frozen=True)
class _Found:
    experiment: Experiment  # with no name yet
    recording: Recording
    title: str
    settings: list[str]  # words for its name
    place: list[str]  # more of them, should those not tell it from another run


def _chosen(runs: Sequence[Run], where: Where, path: Path, is_alone: bool) -> Sequence[Run]:
    """A file that is imported alone must hold every value. One of a folder need not."""
    for key, values in where.items():
        facts = [run.origin | run.roles for run in runs]
        known = {fact[key] for fact in facts if key in fact}
        if is_alone and not known:
            raise unknown("--where key", key, {name for fact in facts for name in fact}, str(path))
        if is_alone and (stray := [value for value in values if value not in known]):
            raise unknown(key, stray[0], known, str(path))
        runs = [run for run, fact in zip(runs, facts, strict=True) if fact.get(key) in values]
    if not runs:
        raise UserError(f"{path}: none of its runs meets --where.")
    return runs


@dataclass
class _Search:
    """Reads one file, or all of a folder's. In a folder, a fault costs only its own file or run."""

    root: Path
    target: Target
    where: Where
    stated: Stated
    passed_over: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @contextmanager
    def _passing_over(self, title: str, path: Path) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            if self.root.is_file():
                raise
            cause = str(error).removeprefix(str(path)).removeprefix(title).lstrip(":, ")
            self.passed_over[cause].append(title)

    def _recording(self, run: Run, title: str) -> Recording:
        if isinstance(run, Recording):
            return run
        matched = self.target.matcher.recording(run, self.stated.id_column, title)
        if cause := self.target.matcher.doubt(run, matched, title):
            if self.root.is_dir():
                raise UserError(f"{title}: {cause}. If it is sound, import it alone.")
            doubt("doubtful_answers", title, f"{cause}.")
        return matched

    def in_file(self, path: Path) -> list[_Found]:
        target, is_alone = self.target, path == self.root
        relative = path.name if is_alone else path.relative_to(self.root).as_posix()
        runs: Sequence[Run] = ()
        with self._passing_over(relative, path), recording() as of_file:
            with stated_encoding(self.stated.encoding, "--encoding"):
                held = read_results(path, target.base.dataset.benchmark, target.own_id, target.known, self.stated)
            if not held:
                raise UserError(f"{path}: holds no answers. Give a file of recorded answers.")
            runs = _chosen(held, self.where, path, is_alone)
        origin = {"file": relative, "sha256": file_digest(path)} if runs else {}
        model = naming.model_from_path(relative)
        place = naming.without(naming.path_words(relative), (name for run in runs for name in run.roles.values()))
        found = []
        for run in runs:
            labels = {"reasoner": model} | run.roles | target.labels
            words = [*run.origin.values(), *(labels.get(role, "") for role in _ROLES)]
            if is_alone and "reasoner" not in run.roles | target.labels:
                labels["reasoner"] = path.name.partition(".")[0]
            title = relative if len(runs) == 1 else f"{relative} ({' '.join(filter(None, words))})"
            with self._passing_over(title, path), recording() as of_run:
                answers = self._recording(run, title)
                item_set, size = target.coverage(answers, title)
                experiment = target.experiment(answers, labels, origin | run.origin, size, of_file | of_run)
                found.append(_Found(experiment, answers, title, words if is_alone else [item_set, *words], place))
        return found

    def in_folder(self) -> list[_Found]:
        by_id: dict[str | None, _Found] = {}
        # The shortest name first, so that the copy is the one passed over.
        paths = sorted(visible_files(self.root), key=lambda path: (len(path.parts), len(path.name)))
        for path in tqdm(paths, desc="reading", unit="file"):
            for found in self.in_file(path):
                if (first := by_id.setdefault(named(found.experiment).experiment_id, found)) is not found:
                    self.passed_over[f"a copy of {first.experiment.origin['file']}"].append(found.title)
        if not by_id:
            causes = [f"{titles[0]}: {cause}" for cause, titles in self.passed_over.items()]
            telling = [cause for cause in causes if "not a result file" not in cause] or causes or ["It is empty."]
            raise UserError(f"{self.root}: none of its {len(paths):,} files gives a run. {telling[0]}")
        return sorted(by_id.values(), key=lambda found: found.title)


def _with_name(found: _Found, name: str | None, words: Sequence[str], earlier: Mapping[str, str]) -> Experiment:
    """What differs changes as a folder grows, so a run that was imported before keeps its name."""
    experiment = named(found.experiment, words)
    name = name or earlier.get(str(experiment.experiment_id)[:8], experiment.name)
    # Only now, since the ids of stored runs hold the file's name as far as its first dot.
    reasoner = experiment.reasoner.model_copy(update={"label": found.settings[-1]})
    return experiment.model_copy(update={"name": name, "reasoner": reasoner})


def _named_runs(search: _Search) -> list[tuple[Experiment, _Found]]:
    base = search.target.base
    if search.root.is_dir():
        found = search.in_folder()
        settings, models = [run.settings[:-1] for run in found], [run.settings[-1] for run in found]
        words = naming.distinguishing(settings, models, [run.place for run in found])
    else:
        found = search.in_file(search.root)
        words = [run.settings for run in found]
    inferred = {what: value for run in found for what, value in guesses(run.experiment.inferred).items()}
    announce_inferred({what: value for what, value in inferred.items() if what not in search.target.inferred})
    folders = () if base.name else search.target.workspace.runs.glob(f"{base.dataset.choice}-*")
    earlier = {folder.name.rpartition("-")[2]: folder.name for folder in folders}
    name, prefix = base.name if len(found) == 1 else None, base.name or base.dataset.choice
    return [(_with_name(run, name, [prefix, *own], earlier), run) for run, own in zip(found, words, strict=True)]


def _search(path: Path, overrides: Sequence[str], workspace: Workspace, where: Where, stated: Stated) -> _Search:
    if not path.exists():
        raise UserError(f"{path}: there is no such file. Give a file of recorded answers, or a folder of them.")
    return _Search(path, Target(overrides, workspace), where, stated)


def imported_runs(path: Path, overrides: Sequence[str], workspace: Workspace, where: Where) -> Iterator[Imported]:
    """Writes nothing."""
    search = _search(path, overrides, workspace, where, Stated())
    for experiment, found in _named_runs(search):
        yield Imported(experiment, search.target.outcomes(found.recording, found.title))


def import_runs(
    path: str | Path,
    *overrides: str,
    where: Where | None = None,
    id_column: str | None = None,
    answer_column: str | None = None,
    encoding: str | None = None,
    workspace: Workspace | None = None,
) -> ImportResult:
    """Scores a result file, or every one in a folder, and writes a run folder for each run that they hold."""
    workspace = workspace or Workspace.current()
    search = _search(Path(path), overrides, workspace, where or {}, Stated(id_column, answer_column, encoding))
    runs, pending = {}, _named_runs(search)
    if search.target.base.judge:
        gather_replies([search.target.base], workspace)
    with scratch_folder(workspace) as work:  # shared, so that a judge's calls for all the runs have one cap
        for experiment, found in tqdm(pending, desc="scoring", unit="run", disable=len(pending) == 1):
            with tqdm.external_write_mode(sys.stderr):
                outcomes = search.target.outcomes(found.recording, found.title)
            with new_run(experiment, workspace) as out:
                context = Context(experiment, search.target.runtime, workspace, work, out)
                metrics = write_run(out, experiment, outcomes, texts={}, usage={}, context=context)
            runs[workspace.runs / str(experiment.name)] = metrics
    refresh_score_index(workspace)
    return ImportResult(runs, dict(search.passed_over))
