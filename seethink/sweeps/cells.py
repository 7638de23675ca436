"""A command line becomes the distinct experiments that it asks for."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from seethink.config.catalogue import Catalogue
from seethink.config.composing import fitting_keys
from seethink.config.earlier_runs import named_for_its_folder
from seethink.config.experiment import compose_unnamed
from seethink.config.overrides import Overrides, chosen_experiment, override_key, read_overrides, swept_values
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


def _excuse_keys_of_other_cells(catalogue: Catalogue, requests: Sequence[Overrides]) -> None:
    """In `captioner=file,blip captioner.path=...` the path is for one cell. A key that fits none is a mistake."""
    fitting: set[str] = set()
    for overrides in requests:
        if not overrides.values.keys() <= fitting:
            with suppress(UserError):  # reported when that cell is composed
                fitting |= fitting_keys(catalogue, overrides)
    for overrides in requests:
        overrides.excuse(fitting)


def _axes(arguments: Sequence[str], workspace: Workspace, catalogue: Catalogue, multirun: bool) -> list[list[str]]:
    """The experiment file's sweep, then the arguments. An argument replaces the file's values for its key."""
    experiment = chosen_experiment(workspace, arguments)
    typed = set(map(override_key, arguments))
    listed = [axis for axis in experiment.sweep if override_key(axis) not in typed]
    if multirun or experiment.multirun:
        return [swept_values(axis, workspace, catalogue) for axis in (*listed, *arguments)]
    if listed:
        announce(f"experiment={experiment.name} holds a sweep, which only `seethink run -m` runs")
    return [[argument] for argument in arguments]


def requested_cells(
    arguments: Sequence[str], workspace: Workspace, catalogue: Catalogue, multirun: bool
) -> list[tuple[tuple[str, ...], Overrides]]:
    """For each cell, the arguments that tell it from the others, and all its overrides."""
    naming = [argument for argument in arguments if override_key(argument) == "experiment"]
    rest = [argument for argument in arguments if argument not in naming]
    experiments = swept_values(naming[-1], workspace, catalogue) if naming and multirun else naming[-1:]
    cells = []
    for experiment in [[name] for name in experiments] or [[]]:
        axes = _axes([*experiment, *rest], workspace, catalogue, multirun)
        for combination in itertools.product(*axes):
            varying = (value for value, axis in zip(combination, axes, strict=True) if len(axis) > 1)
            swept = (*(experiment if len(experiments) > 1 else ()), *varying)
            cells.append((swept, read_overrides(workspace, combination)))
    if len(cells) > 1:
        _excuse_keys_of_other_cells(catalogue, [overrides for _, overrides in cells])
    return cells


def _cell(swept: tuple[str, ...], overrides: Overrides, catalogue: Catalogue, workspace: Workspace) -> Cell:
    experiment, runtime = compose_unnamed(workspace, catalogue, overrides)
    words = []
    if experiment.name and swept and "name" not in map(override_key, swept):
        values = (override.partition("=")[2] for override in swept if not override.startswith("runtime."))
        words, experiment = [experiment.name, *values], experiment.model_copy(update={"name": None})
    experiment = named_for_its_folder(experiment, words, workspace)
    check_name_is_free(experiment, workspace)
    return Cell(swept, experiment, runtime)


def expand(arguments: Sequence[str], workspace: Workspace, multirun: bool) -> Sweep:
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
