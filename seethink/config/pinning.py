"""Making an experiment exact: revisions, hashes of outside files, package versions and a stable name."""

import contextlib
import importlib.metadata
import re
from collections.abc import Callable, Sequence
from typing import Any

from seethink.benchmarks.datasets import as_source, local_fingerprint, local_sources, shots_file_of, with_hub_source
from seethink.benchmarks.protocol import find_benchmark
from seethink.config.wording_files import load_wording
from seethink.core.errors import UserError
from seethink.core.schema import DatasetConfig, Experiment, ModelConfig, PredictorConfig, RecordedConfig, TextFileConfig
from seethink.core.workspace import Workspace
from seethink.files import hub
from seethink.files.digests import digest, file_digest
from seethink.files.json_yaml import read_mapping
from seethink.models import registry
from seethink.runs.folder import open_run
from seethink.runs.integrity import history_digest
from seethink.runs.names import dataset_name
from seethink.store.served import last_served, note_served
from seethink.store.trained import FILE_NAME

Identify = Callable[[ModelConfig], dict[str, Any]]

_PACKAGES = ("seethink", "torch", "transformers", "tokenizers", "pillow", "hydra-core", "dvc", "math-verify")
# These keys of a section change neither what is asked nor what is answered.
_INCIDENTAL = (
    *("choice", "label", "accept_errors", "max_cost", "limit_is_default"),
    *("price_input", "price_output", "price_cache_read", "price_cache_write"),
)


def _outside_files(experiment: Experiment, workspace: Workspace) -> dict[str, str]:
    named = [("subset.ids", experiment.subset.ids), ("support.ids", experiment.support.ids)]
    named += [("prompt.run", experiment.history_file)]
    named += [(f"{role}.path", path) for role, source in experiment.text_files.items() for path in source.path]
    if isinstance(reasoner := experiment.reasoner, PredictorConfig):
        named += [("reasoner.more_captions", path) for source in reasoner.more_captions for path in source.path]
        named += [("reasoner.trained", reasoner.trained)]
    digests = {}
    for setting, path in named:
        if path:
            found = workspace.locate(path, setting)
            if not found.is_file():
                raise UserError(f"{setting}: '{path}' is a folder. Give a file.")
            digests[path] = (history_digest if setting == "prompt.run" else file_digest)(found)
    if path := shots_file_of(experiment):
        digests[path] = local_fingerprint(as_source(path, experiment.dataset, workspace), workspace)
    return digests


def _dataset_pins(experiment: Experiment, workspace: Workspace) -> dict[str, Any]:
    dataset = experiment.dataset
    if local_sources(dataset, workspace):
        return {"repo": None, "revision": None, "fingerprint": local_fingerprint(dataset, workspace)}
    if not dataset.repo:
        raise UserError(f"dataset={dataset.choice} has nothing to download. Set dataset.source.")
    commit = hub.resolve_commit(dataset.repo, "dataset", dataset.revision)
    return {"revision": commit, "fingerprint": digest([dataset.repo, commit])}


def package_versions() -> dict[str, str]:
    versions = {}
    for package in _PACKAGES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return versions


def _experiment_id(experiment: Experiment, identify: Identify) -> str:
    """Return an id that is equal for experiments that ask the same models the same things, whatever their names."""
    # Defaults are left out, so that a key added in a later release renames no run.
    essence = experiment.model_dump(
        exclude_defaults=True,
        exclude={
            "name": True,
            "earlier_id": True,
            "packages": True,
            "files": True,
            "inferred": True,
            "selection_size": True,
            "dataset": {"source", "paper", "citation", "name", "aggregate", "categories", "group_by", "positive"},
            "prompt": {"wording"},
            "origin": {"file"},
        },
    )
    own_defaults = find_benchmark(experiment.dataset.benchmark).prompt_settings.model_construct().model_dump()
    for key, defaults in (("subset", {}), ("prompt", own_defaults)):
        config = getattr(experiment, key)
        for name, value in config.model_extra.items():
            if name not in config.options or value == defaults.get(name):
                del essence[key][name]
    for key, section in essence.items():
        if isinstance(section, dict) and key not in ("wording", "origin"):
            config = getattr(experiment, key)
            if isinstance(config, RecordedConfig):
                continue
            for incidental in _INCIDENTAL:
                section.pop(incidental, None)
            if key == "prompt" and experiment.history_file:
                section["run"] = experiment.files[experiment.history_file]
            if key == "prompt" and (shots_file := shots_file_of(experiment)):
                section["shots_from"] = experiment.files[shots_file]
            if section.get("ids"):
                section["ids"] = experiment.files[section["ids"]]
            if isinstance(config, TextFileConfig):
                section["path"] = [experiment.files[path] for path in config.path]
                section.pop("base_url", None)
            if isinstance(config, PredictorConfig):
                section["trained"] = list(experiment.file_digests(config.trained).values())
                section["more_captions"] = [
                    [source.key, *source.published.values(), *(experiment.files[path] for path in source.path)]
                    for source in config.more_captions
                ]
            if isinstance(config, ModelConfig):
                own = {name: value for name, value in section.items() if name not in config.settings}
                essence[key] = own | {"_target_": identify(config)}
    return digest(essence)[:12]


def dataset_word(dataset: DatasetConfig) -> str:
    """Return the word with which a run's name begins: the preset, or the name of the user's own table."""
    return dataset_name(dataset.model_dump()) if dataset.choice == "table" else dataset.choice


def _name_words(experiment: Experiment) -> list[str]:
    subset = experiment.subset
    return [
        dataset_word(experiment.dataset),
        f"{subset.choice}{subset.limit or ''}",
        *([experiment.questions.choice] if experiment.questions.types else []),
        experiment.modality.choice,
        experiment.condition or (experiment.perturb.choice if experiment.perturb else ""),
        *(source.label for source in experiment.text_sources.values()),
        experiment.reasoner.label,
        *([] if isinstance(experiment.reasoner, PredictorConfig) else [experiment.prompt.choice]),
    ]


def named(experiment: Experiment, words: Sequence[str] = (), identify: Identify = registry.identity) -> Experiment:
    """Return the experiment with its id and a name: the user's, or else one made of `words` or of its choices."""
    experiment_id = _experiment_id(experiment, identify)
    safe = (re.sub(r"[^A-Za-z0-9_.]+", "_", word)[:32].strip("._") for word in words or _name_words(experiment))
    name = experiment.name or "-".join(filter(None, safe))[:200] + f"-{experiment_id[:8]}"
    return experiment.model_copy(update={"name": name, "experiment_id": experiment_id, "earlier_id": None})


def _run_folder(reference: str, workspace: Workspace) -> str:
    folder = open_run(reference, workspace).folder
    inside = next((base for base in (workspace.root, workspace.main_checkout) if folder.is_relative_to(base)), None)
    return (folder.relative_to(inside) if inside else folder).as_posix()


def _with_runs_found(experiment: Experiment, workspace: Workspace) -> Experiment:
    """Return the experiment with a path in each setting that names an earlier run."""
    prompt, reasoner = experiment.prompt, experiment.reasoner
    if prompt.run:
        prompt = prompt.model_copy(update={"run": _run_folder(prompt.run, workspace)})
    if isinstance(reasoner, PredictorConfig) and reasoner.trained and not reasoner.trained.endswith(".safetensors"):
        reasoner = reasoner.model_copy(update={"trained": f"{_run_folder(reasoner.trained, workspace)}/{FILE_NAME}"})
    return experiment.model_copy(update={"prompt": prompt, "reasoner": reasoner})


def _wording(experiment: Experiment, workspace: Workspace) -> dict[str, str]:
    benchmark, prompt = find_benchmark(experiment.dataset.benchmark), experiment.prompt
    if benchmark.wording is None and prompt.wording:
        raise UserError(f"prompt.wording: dataset={experiment.dataset.choice} has no templates to replace. Unset it.")
    if benchmark.wording is None or isinstance(experiment.reasoner, PredictorConfig):
        return {}
    return load_wording(workspace, benchmark.wording(prompt), prompt.wording, benchmark.optional_placeholders)


def _with_served(config: ModelConfig, role: str, experiment: Experiment, workspace: Workspace) -> ModelConfig:
    """Return a server's model with the weights that it names. If it is off, they are those that it named before."""
    settings = config.settings
    if registry.is_users_own(config) or not {"served", "base_url"} <= settings.keys() or settings.get("serve"):
        return config
    place = settings["base_url"], settings["model"]
    if settings["served"] is not None:
        note_served(*place, settings["served"])
        return config
    path = workspace.runs / str(experiment.name) / "config.yaml"
    before = (read_mapping(path).get(role) if experiment.name and path.is_file() else None) or {}
    in_run = before.get("served") if (before.get("base_url"), before.get("model")) == place else None
    return config.model_copy(update={"served": in_run or last_served(*place)})


def pinned_experiment(experiment: Experiment, workspace: Workspace) -> Experiment:
    """Return the experiment with everything that could move, such as a branch or a file's content, made exact."""
    experiment = experiment.model_copy(update={"dataset": with_hub_source(experiment.dataset)})
    experiment = _with_runs_found(experiment, workspace)
    # Local files come first, so that a slip in a path is reported before the hub is asked anything.
    pins: dict[str, Any] = {
        "files": _outside_files(experiment, workspace),
        "wording": _wording(experiment, workspace),
        "dataset": experiment.dataset.model_copy(update=_dataset_pins(experiment, workspace)),
        "packages": package_versions(),
    }
    for role, config in experiment.models.items():
        pinned = registry.pinned(config, role, needs_pictures=experiment.shows_pictures_to(role))
        pins[role] = _with_served(pinned, role, experiment, workspace)
    return experiment.model_copy(update=pins)
