"""A command line becomes the distinct experiments that it asks for."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from seethink.config.catalogue import Catalogue, Node
from seethink.config.composing import fitting_keys
from seethink.config.experiment import compose_unnamed
from seethink.config.overrides import Overrides, chosen_experiment, override_key, parsed, read_overrides, swept_values
from seethink.config.run_folders import named_for_its_folder
from seethink.config.suites import suite_benchmarks
from seethink.core.errors import UserError, announce
from seethink.core.schema import Experiment, RuntimeConfig
from seethink.core.workspace import Workspace
from seethink.runs.writing import check_name_is_free


@dataclass(frozen=True)
class Cell:
    swept: tuple[str, ...]  # the overrides that tell it from the other cells
    experiment: Experiment
    runtime: RuntimeConfig

    @property
    def title(self) -> str:
        return " ".join(self.swept) or str(self.experiment.name)


class Failure(NamedTuple):
    cell: str
    message: str


@dataclass
class Sweep:
    cells: list[Cell] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def _skip_keys_of_other_cells(catalogue: Catalogue, requests: Sequence[Overrides]) -> None:
    """Let a cell skip a key that fits another, as the path in `captioner=file,blip captioner.path=...` does."""
    fitting: set[str] = set()
    for overrides in requests:
        if not overrides.values.keys() <= fitting:
            with suppress(UserError):  # reported when that cell is composed
                fitting |= fitting_keys(catalogue, overrides)
    for overrides in requests:
        overrides.make_optional(fitting)


def _axes(arguments: Sequence[str], workspace: Workspace, catalogue: Catalogue, multirun: bool) -> list[list[str]]:
    """Return the values of each key: the experiment file's sweep, and the arguments, which replace its values."""
    experiment = chosen_experiment(workspace, arguments)
    typed = set(map(override_key, arguments))
    listed = [axis for axis in experiment.sweep if override_key(axis) not in typed]
    if multirun or experiment.multirun:
        return [swept_values(axis, workspace, catalogue) for axis in (*listed, *arguments)]
    if listed:
        announce(f"experiment={experiment.name} holds a sweep, which only `seethink run -m` runs")
    return [[argument] for argument in arguments]


def has_suite(arguments: Sequence[str]) -> bool:
    return "suite" in map(override_key, arguments)


def _benchmarks(arguments: Sequence[str], workspace: Workspace, catalogue: Catalogue) -> list[tuple[str, Node]]:
    """Return the title and the overrides of each benchmark in the suites that the arguments name."""
    if clash := {"dataset", "dataset.source"} & set(map(override_key, arguments)):
        raise UserError(f"{min(clash)} cannot be set beside a suite, which names its own. Put it in the suite's file.")
    naming = [argument for argument in arguments if override_key(argument) == "suite"][-1]
    names = (str(parsed(argument, workspace)[1]) for argument in swept_values(naming, workspace, catalogue))
    return [benchmark for name in names for benchmark in suite_benchmarks(name, catalogue)]


def requested_cells(
    arguments: Sequence[str], workspace: Workspace, catalogue: Catalogue, multirun: bool
) -> list[tuple[tuple[str, ...], Overrides]]:
    """Return, for each cell, the arguments that tell it from the others, and all its overrides."""
    benchmarks = _benchmarks(arguments, workspace, catalogue) if has_suite(arguments) else [("", {})]
    multirun = multirun or has_suite(arguments)
    naming = [argument for argument in arguments if override_key(argument) == "experiment"]
    rest = [argument for argument in arguments if override_key(argument) not in ("experiment", "suite")]
    experiments = swept_values(naming[-1], workspace, catalogue) if naming and multirun else naming[-1:]
    cells = []
    for experiment in [[name] for name in experiments] or [[]]:
        axes = _axes([*experiment, *rest], workspace, catalogue, multirun)
        for combination in itertools.product(*axes):
            varying = (value for value, axis in zip(combination, axes, strict=True) if len(axis) > 1)
            swept = (*(experiment if len(experiments) > 1 else ()), *varying)
            for title, benchmark in benchmarks:
                cells.append(((*swept, title) if title else swept, read_overrides(workspace, combination, benchmark)))
    if len(cells) > 1:
        _skip_keys_of_other_cells(catalogue, [overrides for _, overrides in cells])
    return cells


def _cell(swept: tuple[str, ...], overrides: Overrides, catalogue: Catalogue, workspace: Workspace) -> Cell:
    experiment, runtime = compose_unnamed(workspace, catalogue, overrides)
    words = []
    if experiment.name and swept and "name" not in map(override_key, swept):
        values = (override.partition("=")[2] for override in swept if not override.startswith("runtime."))
        words, experiment = [experiment.name, *values], experiment.model_copy(update={"name": None})
    experiment = named_for_its_folder(experiment, words, workspace, overrides.values)
    check_name_is_free(experiment, workspace)
    return Cell(swept, experiment, runtime)


def expand(arguments: Sequence[str], workspace: Workspace, multirun: bool) -> Sweep:
    """Return the distinct cells that a command line asks for, and those that could not be composed."""
    catalogue = Catalogue(workspace)
    sweep = Sweep()
    seen: dict[object, Cell] = {}
    for swept, overrides in requested_cells(arguments, workspace, catalogue, multirun):
        try:
            cell = _cell(swept, overrides, catalogue, workspace)
        except UserError as error:
            sweep.failures.append(Failure(" ".join(swept), str(error)))
            continue
        twin = seen.setdefault((cell.experiment.experiment_id, cell.runtime.shard), cell)
        if twin is cell:
            sweep.cells.append(cell)
        else:
            announce(f"{cell.title} is the same experiment as {twin.title}, and runs once")
    if not sweep.cells and len({message for _, message in sweep.failures}) == 1:
        raise UserError(sweep.failures[0].message)
    return sweep
