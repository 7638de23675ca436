"""The experiments of a diagnosis: the user's own, and the same with one thing changed."""

from collections.abc import Callable
from typing import Any

from seethink.benchmarks.leaks import knows_the_question
from seethink.benchmarks.protocol import REFERENCE, find_benchmark
from seethink.config.checking import with_control
from seethink.config.pinning import named
from seethink.core.errors import UserError, announce, holding_notices
from seethink.core.items import Item
from seethink.core.schema import Experiment, ModalityConfig, ModelConfig, PerturbConfig, TextFileConfig
from seethink.core.workspace import Workspace
from seethink.files.digests import digest, file_digest
from seethink.files.writing import write_json
from seethink.runs.writing import scratch_folder
from seethink.stages.runner import execute
from seethink.stages.shared.artefacts import EVALUATED, LABELS
from seethink.stages.shared.context import Context
from seethink.stages.shared.controls import is_described
from seethink.sweeps.cells import Cell

_CONTROLS: dict[str, dict[str, Any]] = {"absent": {}, "mismatched": {}, "padded": {"amount": 0.02}}


def _check(experiment: Experiment) -> ModelConfig:
    """Return the reasoner, or raise if the experiment is not one that can be diagnosed."""
    reasoner, captioner = experiment.reasoner, experiment.captioner
    if not isinstance(reasoner, ModelConfig):
        raise UserError(f"a diagnosis changes the prompt, and reasoner={reasoner.choice} is sent none. Choose a model.")
    if experiment.perturb:
        raise UserError(f"a diagnosis makes its own controls. Leave out perturb={experiment.perturb.choice}.")
    is_blind = experiment.modality.pictures == "none" and not experiment.text_sources
    if is_blind or (isinstance(captioner, TextFileConfig) and captioner.in_dataset and captioner.key == REFERENCE):
        setting = f"modality={experiment.modality.choice}" if is_blind else "captioner=reference"
        raise UserError(
            f"nothing looks at the pictures with {setting}, so there is no seeing to diagnose. "
            "Use modality=image, or modality=caption with a captioner."
        )
    if experiment.modality.pictures == "none" and reasoner.sees_pictures:
        announce(f"{reasoner.label} is diagnosed on texts about the pictures. With modality=image it is shown them.")
    return reasoner


def _selected(experiment: Experiment, main: Cell, workspace: Workspace) -> list[Item]:
    """Return the items that an experiment evaluates, or raise if they have no answers. No model is called."""
    with scratch_folder(workspace) as work, holding_notices():
        for stage in ("download", "select"):
            execute(stage, experiment, Context(experiment, main.runtime, workspace, work, work))
        if any(label.answer is None for label in LABELS.read(work)):
            raise UserError("a diagnosis needs the items' answers, and some are not public. Choose another subset.")
        return list(EVALUATED.read(work))


def _on_items(experiment: Experiment, items: list[Item], workspace: Workspace) -> Experiment:
    """Return the experiment with its items listed by id, since other captions would cover other items."""
    ids = [item.id for item in items]
    path = f"outputs/diagnoses/ids/{digest(ids)[:12]}.json"
    write_json(workspace.root / path, ids)
    subset = experiment.subset.model_copy(update={"covered": False, "ids": path, "encoding": None, "limit": None})
    files = experiment.files | {path: file_digest(workspace.root / path)}
    return experiment.model_copy(update={"subset": subset, "files": files})


def _reading(experiment: Experiment, captioner: ModelConfig | TextFileConfig) -> Experiment:
    """Return the experiment with this captioner's descriptions in place of whatever the reasoner was given."""
    modality = ModalityConfig(choice="caption", captions=True)
    return experiment.model_copy(update={"modality": modality, "captioner": captioner, "summariser": None, "ocr": None})


def _finished(experiment: Experiment, condition: str) -> Experiment:
    prompt = experiment.prompt.model_copy(update={"swap": False})
    changes = {"name": None, "experiment_id": None, "condition": condition, "prompt": prompt}
    with holding_notices():  # the user's own experiment has given them
        return named(find_benchmark(experiment.dataset.benchmark).refine(experiment.model_copy(update=changes)))


def conditions(
    main: Cell, helper: ModelConfig | None, as_describer: Callable[[ModelConfig], ModelConfig], workspace: Workspace
) -> dict[str, Experiment]:
    """Return the experiment for each condition that the model and the dataset allow.

    `as_describer` gives a model the settings with which it is asked to describe a picture.
    """
    base = main.experiment
    reasoner, items = _check(base), _selected(base, main, workspace)
    if not any(item.pictures for item in items):
        raise UserError("none of the selected items has a picture, so there is no seeing to diagnose. Select others.")
    same_items = _on_items(base, items, workspace) if base.subset.covered else base

    def described_by(model: ModelConfig) -> Experiment:
        return _reading(same_items, as_describer(model))

    found = {
        effect: with_control(base, PerturbConfig.model_validate({"choice": effect, "effect": effect, **settings}))
        for effect, settings in _CONTROLS.items()
    }
    if base.modality.pictures != "none":
        found["own"] = described_by(reasoner)
    elif isinstance(base.captioner, ModelConfig) and knows_the_question(base.captioner):
        found["general"] = described_by(base.captioner)
    if any(item.pictures and is_described(item) for item in items):
        found[REFERENCE] = _reading(same_items, TextFileConfig(choice=REFERENCE, label=REFERENCE, key=REFERENCE))
    if helper:
        if helper.sees_pictures:
            found["helper_describes"] = described_by(helper)
        found["helper_answers"] = found.get("own", found.get("general", base)).model_copy(update={"reasoner": helper})
    if _selected(_finished(base, "probes"), main, workspace):
        found["probes"] = base
    return {"pictures": base} | {name: _finished(experiment, name) for name, experiment in found.items()}
