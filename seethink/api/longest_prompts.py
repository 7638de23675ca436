"""The longest requests that an experiment would make, found without a download, a call or a stored reply."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seethink.benchmarks.datasets import local_sources, with_hub_source
from seethink.config.catalogue import Catalogue
from seethink.config.pinning import pinned_experiment
from seethink.core.messages import Reply, Request
from seethink.core.schema import DatasetConfig, Experiment, ModelConfig, RuntimeConfig, SelectionConfig, SubsetConfig
from seethink.core.workspace import Workspace
from seethink.models.caller import Caller
from seethink.stages.runner import execute
from seethink.stages.shared.context import Context
from seethink.sweeps.jobs import RUN_STAGES

_KEPT = 64
_UNWRITTEN = "a picture"  # shorter than a real caption, so a prompt that is too long with it is too long for certain


@dataclass(frozen=True)
class _WithScratchStore(Workspace):
    scratch: Path = field(kw_only=True)

    @property
    def store(self) -> Path:
        return self.scratch


class _Recorder(Caller):
    def __init__(self, longest: list[Request], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._longest = longest

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        candidates = dict.fromkeys([*self._longest, *requests])
        self._longest[:] = heapq.nlargest(_KEPT, candidates, lambda request: (len(request.pictures), len(request.text)))
        self._fetch_pictures({picture for request in self._longest for picture in request.pictures})
        return [Reply(_UNWRITTEN, logprobs=[0.0 for _ in request.options] or None) for request in requests]


def _on_bundled_sample(experiment: Experiment, reasoner: ModelConfig, catalogue: Catalogue) -> Experiment | None:
    """Return the experiment on its benchmark's bundled sample, which gives prompts of the same shape."""
    datasets, benchmark = catalogue.groups["dataset"], experiment.dataset.benchmark
    for name, node in datasets.items():
        bases = [datasets[base] for base in node.get("defaults", ()) if base in datasets]
        if name.startswith("sample") and any(own.get("benchmark") == benchmark for own in (node, *bases)):
            dataset = DatasetConfig(choice=name, benchmark=benchmark, bundled=node["bundled"])
            everything = {"dataset": dataset, "subset": SubsetConfig(choice="all"), "support": SelectionConfig()}
            unwritten = {"summariser": None} if "summariser" in experiment.text_files else {}
            stand_ins = dict.fromkeys(experiment.text_files, reasoner.model_copy(update={"instruction": "?"}))
            return experiment.model_copy(update=everything | stand_ins | unwritten)
    return None


def longest_prompts(
    experiment: Experiment, runtime: RuntimeConfig, workspace: Workspace, scratch: Path
) -> dict[str, list[Request]]:
    """Return each role's longest requests, the longest first. Their pictures may lie in `scratch`."""
    if not isinstance(reasoner := experiment.reasoner, ModelConfig):
        return {}
    if not local_sources(with_hub_source(experiment.dataset), workspace):
        if not (on_sample := _on_bundled_sample(experiment, reasoner, Catalogue(workspace))):
            return {}
        experiment = on_sample
    if not experiment.dataset.source:  # the store's hashes and unpacked archives are worth keeping only for real data
        workspace = _WithScratchStore(workspace.root, workspace.presets, scratch=scratch / "store")
    experiment, found = pinned_experiment(experiment, workspace), dict[str, list[Request]]()

    def recorder(config: ModelConfig, role: str, *rest: Any) -> Caller:
        return _Recorder(found.setdefault(role, []), config, role, *rest)

    context = Context(experiment, runtime, workspace, scratch / "work", scratch / "work", recorder)
    for name in RUN_STAGES[:-1]:  # all but score
        execute(name, experiment, context)
    return found
