"""From composed settings to an experiment that can work. Nothing here touches the network."""

import re
from collections.abc import Collection
from pathlib import PurePath
from typing import Any

from seethink.benchmarks.protocol import Benchmark, find_benchmark
from seethink.benchmarks.templates import placeholders
from seethink.config.caption_instructions import check_instructions, settle_instructions
from seethink.config.catalogue import GROUPS, ROLES, Node
from seethink.config.judge_checks import check_judge
from seethink.config.predictor_checks import predictor_parts
from seethink.config.token_limits import with_token_limit
from seethink.core import schema
from seethink.core.errors import UserError, announce, unknown
from seethink.core.schema import Experiment, ModelConfig, TextFileConfig, TextSource, validated
from seethink.models import registry

RUN_NAME = re.compile(r"\w[\w.+=,@ -]{0,199}")
_PLAIN_SECTIONS: dict[str, type[schema.Strict]] = {
    "dataset": schema.DatasetConfig,
    "subset": schema.SubsetConfig,
    "support": schema.SelectionConfig,
    "questions": schema.QuestionsConfig,
    "modality": schema.ModalityConfig,
    "prompt": schema.PromptConfig,
}


def _model(settings: Node, role: str) -> ModelConfig:
    config = validated(schema.JudgeConfig if role == "judge" else ModelConfig, settings[role], role)
    registry.check_settings(config, role)
    if config.seed is not None and config.temperature == 0:
        announce(f"{role}.seed changes nothing at temperature 0; set {role}.temperature for independent repeats")
    return config


def _text_source(settings: Node, role: str, benchmark: Benchmark) -> TextSource:
    if "_target_" in settings[role]:
        return _model(settings, role)
    source = validated(TextFileConfig, settings[role] | {"label": settings[role].get("label") or ""}, role)
    if source.in_dataset and (role == "summariser" or not benchmark.ships_texts):
        raise UserError(f"{role}.path is not set. Give the file to read, as in {role}.path=texts.json.")
    if source.published and not source.base_url:
        raise UserError(f"{role}.base_url is not set. Give the address under which {role}.published lies.")
    label = source.label or source.key or (PurePath(source.path[-1]).stem if source.path else source.choice)
    return source.model_copy(update={"label": label} | ({"published": {}, "base_url": None} if source.path else {}))


def _text_sources(settings: Node, modality: schema.ModalityConfig, benchmark: Benchmark) -> dict[str, TextSource]:
    """Return the roles that turn pictures into text for this modality. Summaries from a file need no captioner."""
    sources = {}
    if modality.captions:
        if settings["summariser"].keys() != {"choice"}:
            sources["summariser"] = _text_source(settings, "summariser", benchmark)
        summariser = sources.get("summariser")
        if isinstance(summariser, ModelConfig) and placeholders(summariser.instruction or "") != {"qa_pairs"}:
            raise UserError("summariser.instruction must hold {qa_pairs}, and no other placeholder.")
        if not isinstance(summariser, TextFileConfig):
            settle_instructions(settings["captioner"], summarised=summariser is not None)
            sources["captioner"] = _text_source(settings, "captioner", benchmark)
    if modality.ocr:
        sources["ocr"] = _text_source(settings, "ocr", benchmark)
    return sources


def _checked_prompt(prompt: schema.PromptConfig, benchmark: Benchmark, dataset: str) -> schema.PromptConfig:
    """Return the prompt's settings with the benchmark's own keys checked, and their defaults filled in."""
    styles = ("plain", *benchmark.prompt_styles)
    if prompt.style not in styles and "style" not in benchmark.prompt_options:
        raise UserError(
            f"prompt={prompt.choice} cannot work with dataset={dataset}, which has no style '{prompt.style}'. "
            f"Valid choices: {', '.join(('direct', 'cot', *benchmark.prompt_styles))}."
        )
    own, extra = benchmark.prompt_settings.model_fields.keys(), set(prompt.model_extra or ())
    taken = {"reasoning", "wording"} | benchmark.prompt_options | own
    common = prompt.model_dump(exclude_defaults=True, exclude={"choice", "style", *extra})
    for key in sorted({*common, *prompt.options} - taken):
        valid = [f"prompt.{name}" for name in sorted(taken)]
        if key not in common and key not in prompt.always_listed:
            raise unknown("key", f"prompt.{key}", valid)
        raise UserError(f"prompt.{key} cannot work with dataset={dataset}. Valid choices: {', '.join(valid)}.")
    given = {key: getattr(prompt, key) for key in own & (extra - prompt.always_listed.keys() | prompt.options.keys())}
    return prompt.model_copy(update=validated(benchmark.prompt_settings, given, "prompt").model_dump())


def _check_deciding(experiment: Experiment) -> None:
    prompt = experiment.prompt
    if prompt.decide != "generate" and prompt.reasoning:
        raise UserError(f"prompt.decide={prompt.decide} leaves no room for reasoning. Use prompt=direct with it.")
    if isinstance(experiment.reasoner, ModelConfig):
        registry.check_decides(experiment.reasoner, prompt.decide)


def _settle_stop(reasoner: Node, benchmark: Benchmark) -> None:
    if reasoner.get("stop_after") == "answer":
        if not benchmark.answer_pattern:
            raise UserError("reasoner.stop_after=answer: this dataset's answers have no fixed form. Give a pattern.")
        reasoner["stop_after"] = benchmark.answer_pattern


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
    subset_keys = {*type(experiment.subset).model_fields, *experiment.subset.always_listed, *benchmark.filters}
    if stray := sorted((experiment.subset.model_extra or {}).keys() - subset_keys):
        raise unknown("key", f"subset.{stray[0]}", (f"subset.{name}" for name in subset_keys - {"choice"}))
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
    if experiment.subset.covered and not experiment.text_files:
        raise UserError("subset.covered keeps the items that a text file covers, but this run reads none. Unset it.")


def _check_pictures_are_seen(experiment: Experiment, seeing_reasoners: Collection[str]) -> None:
    for role, model in experiment.models.items():
        if experiment.shows_pictures_to(role) and not model.sees_pictures:
            fix = f"Valid choices: {', '.join(seeing_reasoners)}." if role == "reasoner" else "Choose another."
            raise UserError(
                f"modality={experiment.modality.choice} shows pictures to the {role}, and {role}={model.choice} "
                f"does not see them. {fix} If this model does, set {role}.sees_pictures=true."
            )


def with_control(experiment: Experiment, perturb: schema.PerturbConfig) -> Experiment:
    """Return the experiment under a control, or raise if the control could change nothing in it."""
    changes: dict[str, Any] = {"perturb": perturb}
    if not isinstance(experiment.reasoner, ModelConfig) and (
        perturb.effect == "absent" or isinstance(experiment.reasoner, schema.RecordedConfig)
    ):
        raise UserError(
            f"perturb={perturb.choice} changes a prompt, and reasoner={experiment.reasoner.choice} is sent none. "
            "Use perturb=none."
        )
    if perturb.effect == "absent":
        # No text of a picture is needed, except the files that decide which items are selected.
        selecting = experiment.text_files if experiment.subset.covered or experiment.prompt.run else {}
        changes |= {role: None for role in experiment.text_sources if role not in selecting}
        # The prompt for captions would say that they are empty. Only a prompt that quotes captions has to stay.
        quotes_captions = experiment.prompt.style != "plain" or experiment.prompt.decide == "likelihood"
        if experiment.modality.pictures == "none" and not quotes_captions:
            changes["modality"] = schema.ModalityConfig(choice="image", pictures="separate")
    elif not experiment.reads_pictures:
        if not experiment.text_sources:
            raise UserError(
                f"perturb={perturb.choice} changes the pictures, and this run uses none. "
                "Use modality=image or modality=caption."
            )
        if perturb.effect not in ("mismatched", "padded"):
            raise UserError(
                f"perturb={perturb.choice} changes pixels, and this run reads texts that were made beforehand. "
                "Use a captioner that is a model, or perturb=mismatched."
            )
    return experiment.model_copy(update=changes)


def checked_experiment(settings: Node, seeing_reasoners: Collection[str], recorded: bool = False) -> Experiment:
    """Return the settings as an experiment, or raise if they cannot work. `recorded` answers need only a judge."""
    known = {*GROUPS, *_PLAIN_SECTIONS, "name", "runtime"}
    if stray := sorted(settings.keys() - known):
        raise unknown("key", stray[0], known, "conf/config.yaml")
    name = None if settings["name"] is None else str(settings["name"])
    if name is not None and not RUN_NAME.fullmatch(name):
        raise UserError(f"name: '{name}' cannot name a folder. Use letters, digits, '-', '_' and '.'.")

    parts: dict[str, Any] = {key: validated(model, settings[key], key) for key, model in _PLAIN_SECTIONS.items()}
    benchmark = find_benchmark(parts["dataset"].benchmark)
    validated(benchmark.options, parts["dataset"].options, "dataset")
    if recorded or "predictor" not in settings["reasoner"]:
        parts["prompt"] = _checked_prompt(parts["prompt"], benchmark, parts["dataset"].choice)
    for role in ROLES:
        settings[role] = with_token_limit(settings[role], role, parts["prompt"], benchmark)
    if recorded:
        parts["modality"] = schema.ModalityConfig(choice="recorded")
        parts["reasoner"] = schema.RecordedConfig(choice="recorded", label="recorded")
    elif "predictor" in settings["reasoner"]:
        parts |= predictor_parts(settings["reasoner"], parts)
        _checked_prompt(parts["prompt"], benchmark, parts["dataset"].choice)
        parts |= _text_sources(settings, parts["modality"], benchmark)
    elif parts["modality"].captions and parts["modality"].pictures != "none":
        raise UserError(f"modality={parts['modality'].choice} is only for a trained reasoner. Use caption or image.")
    else:
        _settle_stop(settings["reasoner"], benchmark)
        parts |= _text_sources(settings, parts["modality"], benchmark)
        parts["reasoner"] = _model(settings, "reasoner")
    if settings["judge"].keys() != {"choice"}:
        parts["judge"] = _model(settings, "judge")
    experiment = Experiment(name=name, **parts)
    if settings["perturb"].get("effect"):
        experiment = with_control(experiment, validated(schema.PerturbConfig, settings["perturb"], "perturb"))

    check_instructions(experiment)
    check_judge(experiment)
    _check_deciding(experiment)
    _check_selection(experiment, benchmark)
    _check_pictures_are_seen(experiment, seeing_reasoners)
    return benchmark.refine(experiment)
