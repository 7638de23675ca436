"""`diagnose`: ask one model the same items under several conditions, and say where it loses its points."""

import dataclasses
import functools
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seethink.analysis.diagnosis import Diagnosis, diagnose_runs
from seethink.analysis.display import log_warnings
from seethink.api.arguments import Folder, Override, command_line
from seethink.api.running import Launch, execute, prepare, raise_failures
from seethink.benchmarks.leaks import knows_the_question
from seethink.config.catalogue import Catalogue
from seethink.config.experiment import compose_unnamed
from seethink.config.overrides import Overrides, override_key, read_overrides
from seethink.core.errors import LOGGER, UserError, announce, holding_notices, unknown
from seethink.core.schema import Experiment, ModelConfig, RuntimeConfig, validated
from seethink.core.workspace import Workspace
from seethink.files.writing import write_bytes
from seethink.reports import FIGURE_SUFFIXES
from seethink.runs.diagnoses import write_record
from seethink.runs.folder import Run
from seethink.stages.shared.stored_replies import gather_replies
from seethink.sweeps.cells import Cell, Sweep
from seethink.sweeps.conditions import conditions
from seethink.sweeps.launchers import split_launcher
from seethink.sweeps.planning import Plan, plan_cells

# The question is left out, so that a description cannot answer it.
_DESCRIBE = (
    "Describe this picture in full, for someone who cannot see it. "
    "Include any text, numbers, colours and shapes, and where they are."
)
_DESCRIPTION_TOKENS = 1024


def _helper(
    preset: str, settings: Sequence[str], overrides: Overrides, main: Experiment, space: Workspace
) -> ModelConfig:
    """Compose the helper as the experiment's reasoner, with its own `helper.*` settings and none of the reasoner's."""
    catalogue = Catalogue(space)
    models = [name for name, node in catalogue.groups["reasoner"].items() if "_target_" in node]
    if preset not in models:
        raise unknown("helper", preset, models)
    typed = read_overrides(space, settings)
    own = {key: value for key, value in typed.values.items() if key.startswith("helper.")}
    overrides.values = {key: value for key, value in overrides.values.items() if not key.startswith("reasoner.")}
    overrides.apply({"+" * (key in typed.added) + f"reasoner.{key.partition('.')[2]}": own[key] for key in own})
    overrides.apply({"reasoner": preset} | ({} if main.modality.pictures == "none" else {"modality": "text"}))
    overrides.optional -= {f"reasoner.{key.partition('.')[2]}" for key in own}
    try:
        with holding_notices():
            helper = compose_unnamed(space, catalogue, overrides)[0].reasoner
    except UserError as error:
        raise UserError(f"--helper {preset}: {str(error).replace('reasoner.', 'helper.')}") from error
    assert isinstance(helper, ModelConfig)
    return helper


def _as_describer(model: ModelConfig, catalogue: Catalogue, settings: Mapping[str, Any]) -> ModelConfig:
    """Return the model with the instruction to describe a picture. `settings` are the user's `captioner.*` values."""
    describing = {"instruction": _DESCRIBE, "max_new_tokens": _DESCRIPTION_TOKENS, "limit_is_default": True}
    # A tiny model would ramble up to any limit, and BLIP takes no instruction, so these are asked as their presets say.
    preset = catalogue.groups["captioner"].get(model.choice, {})
    is_presets_model = "model" in preset and preset["model"] == model.settings.get("model")
    if is_presets_model and (preset["max_new_tokens"] == "short" or not preset["instruction"]):
        describing["instruction"] = preset["instruction"]
    describing |= {key: settings[f"captioner.{key}"] for key in describing if f"captioner.{key}" in settings}
    unset = dict.fromkeys(("stop_after", "questions", "guide"))
    unset |= {"limit_is_default": None} if "captioner.max_new_tokens" in settings else {}
    describer = validated(ModelConfig, model.model_dump() | describing | unset, "captioner")
    if knows_the_question(describer):
        raise UserError("captioner.instruction: a description must be written without the question. Remove {...}.")
    return describer


def _with_one_cap(runtime: RuntimeConfig, experiments: Sequence[Experiment]) -> RuntimeConfig:
    """Return the runtime with a cap over all the runs. A role's cap alone would start afresh in each of them."""
    caps = {(model.label, model.max_cost) for own in experiments for model in own.models.values()}
    limits = [cap for _, cap in caps if cap is not None]
    if runtime.max_cost is not None or not limits:
        return runtime
    announce(f"the models' max_cost settings cap the whole diagnosis, as runtime.max_cost={sum(limits):g} would")
    return runtime.model_copy(update={"max_cost": sum(limits)})


def _announce_cost(plan: Plan) -> None:
    stored = sum(stage.stored for cell in plan.cells for stage in cell.stages)
    unpriced = " and ".join(dict.fromkeys(stage.config.label for stage in plan.stages if stage.lacks_prices))
    if plan.ceiling is None:
        cost = "" if unpriced else ", at no cost"
    else:
        cost = ", with no ceiling on cost" if math.isinf(plan.ceiling) else f", costing at most {plan.ceiling:,.4f}"
        cost += "" if plan.expected is None else f" ({plan.expected:,.4f} expected)"
    cost += f"; the cost of {unpriced} is unknown without price_input and price_output" if unpriced else ""
    # Fewer calls are made where two pictures turn out to have the same description.
    calls = f"up to {plan.calls:,} calls{cost}" if plan.calls else "no call"
    announce(f"the diagnosis has {len(plan.cells)} runs, finds {stored:,} replies stored, and will make {calls}")


@contextmanager
def _without_each_runs_result() -> Iterator[None]:
    """Drop repeated notes, and each run's score and warnings, which the diagnosis gives with their conditions."""
    seen: set[str] = set()

    def is_shown(record: logging.LogRecord) -> bool:
        kind, message = getattr(record, "kind", ""), record.getMessage()
        is_new = message not in seen
        seen.add(message)
        return is_new and kind != "result" and not (kind == "warning" and message.endswith("]"))

    LOGGER.addFilter(is_shown)
    try:
        yield
    finally:
        LOGGER.removeFilter(is_shown)


def _launch(arguments: Sequence[str], helper: str | None, workspace: Workspace) -> Launch:
    """Compose a cell for each condition, titled by the condition's name, and say what they will cost."""
    for_helper = [argument for argument in arguments if override_key(argument).startswith("helper.")]
    if for_helper and not helper:
        raise UserError(f"{override_key(for_helper[0])} is a setting of the helper. Name one with --helper PRESET.")
    rest = [argument for argument in arguments if argument not in for_helper]
    launch = prepare(rest, False, workspace)
    main, *others = launch.sweep.cells
    if others or launch.sweep.failures or main.runtime.shard is not None:
        raise UserError("a diagnosis is of one whole run, and this is a sweep, suite or shard. Choose one experiment.")
    overrides = read_overrides(workspace, split_launcher(rest, workspace)[1])
    # Where the run has a captioner, the `captioner.*` settings are that model's.
    settings = {} if main.experiment.captioner else dict(overrides.values)
    describer = functools.partial(_as_describer, catalogue=Catalogue(workspace), settings=settings)
    stronger = _helper(helper, for_helper, overrides, main.experiment, workspace) if helper else None
    experiments = conditions(main, stronger, describer, workspace)
    runtime = _with_one_cap(main.runtime, list(experiments.values()))
    cells = [Cell((name,), experiment, runtime) for name, experiment in experiments.items()]
    gather_replies(experiments.values(), workspace)
    plan = plan_cells(cells, workspace)
    raise_failures(plan.failures, 0)
    _announce_cost(plan)
    return dataclasses.replace(launch, sweep=Sweep(cells))


def check_figure_path(path: Folder | None) -> None:
    if path is not None and Path(path).suffix.lower() not in FIGURE_SUFFIXES:
        raise UserError(f"{path}: cannot tell the figure's format. Give a file ending in {', '.join(FIGURE_SUFFIXES)}.")


def save_figure(diagnosis: Diagnosis, path: Path) -> None:
    from seethink.reports.diagnosis_figure import diagnosis_figure

    write_bytes(path, diagnosis_figure(diagnosis).as_bytes(path.suffix.lower()[1:]))


def diagnose(
    *overrides: Override,
    helper: Any = None,
    figure: Folder | None = None,
    workspace: Folder | Workspace | None = None,
    **choices: Any,
) -> Diagnosis:
    """Find where one model loses its points on one dataset, as `seethink diagnose` does.

    It takes the overrides that `run` takes, and makes the runs that it needs through the store. `helper` is a stronger
    model, as a preset's name or an `as_model` function, whose settings are overrides such as `helper.model=...`.
    `figure` is a PNG, PDF or SVG file to draw the result in.
    """
    check_figure_path(figure)
    arguments, space = command_line(overrides, choices, workspace)
    if callable(helper):
        _, with_helper = command_line((), {"reasoner": helper}, space)
        helper, space = helper.label, dataclasses.replace(space, presets={**space.presets, **with_helper.presets})
    with space.active(), _without_each_runs_result():
        launch = _launch(arguments, helper, space)
        execute(launch).check()
    runs = {cell.title: Run(space.runs / str(cell.experiment.name)) for cell in launch.sweep.cells}
    diagnosis = diagnose_runs(runs)
    write_record(diagnosis.name, runs, space)
    log_warnings(diagnosis.warnings)
    if figure is not None:
        save_figure(diagnosis, Path(figure))
    return diagnosis
