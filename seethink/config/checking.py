"""From composed settings to an experiment that can work. Nothing here touches the network."""

import re
from collections.abc import Collection
from typing import Any

from seethink.benchmarks.protocol import Benchmark, find_benchmark
from seethink.config import schema
from seethink.config.catalogue import GROUPS, Node
from seethink.config.schema import Experiment, ModelConfig, TextFileConfig, TextSource, validated
from seethink.errors import UserError, announce, unknown
from seethink.models import registry

_RUN_NAME = re.compile(r"\w[\w.+=,@ -]{0,199}")
_PLAIN_SECTIONS: dict[str, type[schema.Strict]] = {
    "dataset": schema.DatasetConfig,
    "subset": schema.SubsetConfig,
    "support": schema.SelectionConfig,
    "questions": schema.QuestionsConfig,
    "modality": schema.ModalityConfig,
    "prompt": schema.PromptConfig,
}


def _model(settings: Node, role: str) -> ModelConfig:
    config = validated(ModelConfig, settings[role], role)
    registry.check_settings(config, role)
    if config.seed is not None and config.temperature == 0:
        announce(f"{role}.seed changes nothing at temperature 0; set {role}.temperature for independent repeats")
    return config


def _text_source(settings: Node, role: str) -> TextSource:
    is_file = "_target_" not in settings[role]
    return validated(TextFileConfig, settings[role], role) if is_file else _model(settings, role)


def _spelt_as_in(valid: Collection[str], given: str, what: str) -> str:
    for choice in valid:
        if choice.casefold() == given.casefold():
            return choice
    raise unknown(what, given, valid)


def _check_selection(experiment: Experiment, benchmark: Benchmark) -> None:
    dataset = f"dataset={experiment.dataset.choice}"
    for key, selection in (("subset", experiment.subset), ("support", experiment.support)):
        valid = ", ".join(["all", *benchmark.splits, *benchmark.named_sets])
        for name in [*([selection.split] if selection.split else []), *selection.named]:
            if name not in (benchmark.splits if name == selection.split else benchmark.named_sets):
                raise UserError(f"{key}: {dataset} has no '{name}' items. Valid choices: {valid}.")
    for group, values in experiment.filters.items():
        key = f"questions={experiment.questions.choice}" if group == "type" else f"subset.{group}"
        if group not in benchmark.filters:
            raise UserError(
                f"{key} cannot work with {dataset}, whose items can be selected by: {', '.join(benchmark.filters)}."
            )
        if known := benchmark.filters[group]:
            values[:] = [_spelt_as_in(known, value, key) for value in values]
    if experiment.support.limit and not experiment.support.names_items:
        raise UserError("support.limit needs items to choose from. Set support.split, support.named or support.ids.")
    reads_files = any(isinstance(source, TextFileConfig) for source in experiment.text_sources.values())
    if experiment.subset.covered and not reads_files:
        raise UserError("subset.covered keeps the items that a text file covers, but this run reads none. Unset it.")


def _check_pictures_are_seen(experiment: Experiment, seeing_reasoners: Collection[str]) -> None:
    if experiment.modality.pictures != "none" and not experiment.reasoner.sees_pictures:
        raise UserError(
            f"modality={experiment.modality.choice} needs a reasoner that sees pictures, and "
            f"reasoner={experiment.reasoner.choice} does not. Valid choices: {', '.join(seeing_reasoners)}."
        )
    captioner = experiment.captioner
    if isinstance(captioner, ModelConfig) and not captioner.sees_pictures:
        raise UserError(f"captioner={captioner.choice} is marked as not seeing pictures. Choose another.")


def checked_experiment(settings: Node, seeing_reasoners: Collection[str]) -> Experiment:
    known = {*GROUPS, *_PLAIN_SECTIONS, "name", "runtime"}
    if stray := sorted(settings.keys() - known):
        raise unknown("key", stray[0], known, "conf/config.yaml")
    name = None if settings["name"] is None else str(settings["name"])
    if name is not None and not _RUN_NAME.fullmatch(name):
        raise UserError(f"name: '{name}' cannot name a folder. Use letters, digits, '-', '_' and '.'.")

    parts: dict[str, Any] = {key: validated(model, settings[key], key) for key, model in _PLAIN_SECTIONS.items()}
    benchmark = find_benchmark(parts["dataset"].benchmark)
    validated(benchmark.options, parts["dataset"].options, "dataset")
    if settings["reasoner"].get("max_new_tokens") == "auto":
        settings["reasoner"]["max_new_tokens"] = benchmark.reply_tokens(parts["prompt"])
    if parts["modality"].captions:
        parts["captioner"] = _text_source(settings, "captioner")
    experiment = Experiment(name=name, reasoner=_model(settings, "reasoner"), **parts)

    _check_selection(experiment, benchmark)
    _check_pictures_are_seen(experiment, seeing_reasoners)
    return benchmark.refine(experiment)
