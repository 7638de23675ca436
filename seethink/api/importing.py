"""`import`: scoring answers that were recorded elsewhere, as runs of their own."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from seethink.api.import_search import Found, Search, Where
from seethink.api.import_target import Settings
from seethink.api.score_index import refresh_score_index
from seethink.config.pinning import dataset_word, named
from seethink.config.run_folders import named_for_its_folder
from seethink.core.errors import UserError, is_quiet
from seethink.core.guesses import announce_inferred, guesses
from seethink.core.schema import Experiment
from seethink.core.workspace import Workspace
from seethink.importers import naming
from seethink.importers.answers import Stated
from seethink.runs.writing import new_run, scratch_folder
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import Outcome, write_run
from seethink.stages.shared.stored_replies import gather_replies


@dataclass(frozen=True)
class Imported:
    """A run before it is scored."""

    experiment: Experiment
    outcomes: list[Outcome]


@dataclass(frozen=True)
class ImportResult:
    runs: dict[Path, dict[str, Any]]  # each run's folder and metrics
    passed_over: dict[str, list[str]]  # by cause, the files of a folder that gave no run


def _distinct_runs(search: Search, path: Path) -> list[Found]:
    """Return a folder's runs without the copies, or stop with the likeliest cause if there are none."""
    by_id: dict[str | None, Found] = {}
    for found in search.runs():
        if (first := by_id.setdefault(named(found.experiment).experiment_id, found)) is not found:
            search.passed_over[f"a copy of {first.experiment.origin['file']}"].append(found.title)
    if not by_id:
        causes = [f"{titles[0]}: {cause}" for cause, titles in search.passed_over.items()]
        telling = [cause for cause in causes if "not a result file" not in cause] or causes or ["It is empty."]
        raise UserError(f"{path}: none of its {len(search.paths):,} files gives a run. {telling[0]}")
    return sorted(by_id.values(), key=lambda found: found.title)


def _named_runs(search: Search, path: Path, workspace: Workspace) -> list[tuple[Experiment, Found]]:
    """Return each run's named experiment. A run that was imported before keeps its name, although its folder grew."""
    runs = search.runs() if search.is_alone else _distinct_runs(search, path)
    words = [run.settings for run in runs]
    if not search.is_alone:
        words = naming.distinguishing([own[:-1] for own in words], [own[-1] for own in words], [r.place for r in runs])
    of_files = (guesses(run.experiment.inferred).items() - run.target.inferred.items() for run in runs)
    announce_inferred(dict(sorted(entry for entries in of_files for entry in entries)))
    base = runs[0].target.base
    experiments = []
    for run, own in zip(runs, words, strict=True):
        experiment = run.experiment.model_copy(update={"name": base.name if len(runs) == 1 else None})
        prefix = base.name or dataset_word(run.target.base.dataset)
        experiments.append((named_for_its_folder(experiment, [prefix, *own], workspace, search.given), run))
    return experiments


def imported_runs(path: Path, overrides: Sequence[str], workspace: Workspace, where: Where) -> Iterator[Imported]:
    """Yield the runs that a file or folder holds, without scoring or writing them."""
    search = Search(path, Settings(overrides, workspace), where, Stated())
    for experiment, found in _named_runs(search, path, workspace):
        yield Imported(experiment, found.target.outcomes(found.recording, found.title))


def import_runs(
    path: Path, *overrides: str, where: Where | None = None, workspace: Workspace | None = None, **stated: Any
) -> ImportResult:
    """Score a result file, or every one in a folder, and write a run folder for each run that they hold.

    The further keywords are the fields of `Stated`.
    """
    workspace = workspace or Workspace.current()
    settings = Settings(overrides, workspace)
    search = Search(path, settings, where or {}, Stated(**{key: own for key, own in stated.items() if own}))
    runs, pending = {}, _named_runs(search, path, workspace)
    if settings.experiment.judge:
        gather_replies([pending[0][1].target.base], workspace)
    with scratch_folder(workspace) as work:  # shared, so that a judge's calls for all the runs have one cap
        for experiment, found in tqdm(pending, desc="scoring", unit="run", disable=len(pending) == 1 or is_quiet()):
            with tqdm.external_write_mode(sys.stderr):
                outcomes = found.target.outcomes(found.recording, found.title)
            with new_run(experiment, workspace) as out:
                context = Context(experiment, settings.runtime, workspace, work, out)
                metrics = write_run(out, experiment, outcomes, texts={}, usage={}, context=context)
            runs[workspace.runs / str(experiment.name)] = metrics
    refresh_score_index(workspace)
    return ImportResult(runs, dict(search.passed_over))
