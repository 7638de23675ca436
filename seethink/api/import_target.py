"""The dataset and the selection that imported answers are scored against. They are read once."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence

from seethink.benchmarks.protocol import Recording, Response, find_benchmark
from seethink.config.catalogue import Catalogue
from seethink.config.experiment import compose_unnamed
from seethink.config.overrides import read_overrides
from seethink.core.errors import UserError, announce, first_few
from seethink.core.items import Example
from seethink.core.schema import Experiment, RecordedConfig, SelectionConfig
from seethink.core.workspace import Workspace
from seethink.files.ids import ID_COLUMN
from seethink.importers.matching import Matcher
from seethink.runs.writing import scratch_folder
from seethink.stages.runner import execute
from seethink.stages.select import seeded_sample
from seethink.stages.shared.artefacts import EVALUATED, LABELS, MANIFEST
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import Outcome


class Target:
    def __init__(self, arguments: Sequence[str], workspace: Workspace) -> None:
        overrides = read_overrides(workspace, arguments)
        base, runtime = compose_unnamed(workspace, Catalogue(workspace), overrides, recorded=True)
        self.base, self.runtime, self.workspace, self._given = base, runtime, workspace, overrides.values
        self._benchmark = find_benchmark(base.dataset.benchmark)
        roles = (role for role in ("captioner", "reasoner") if f"{role}.label" in self._given)
        self.labels = {role: str(self._given[f"{role}.label"]) for role in roles}

        unlimited = base.model_copy(update={"subset": base.subset.model_copy(update={"limit": None})})
        support = base.support
        if self._benchmark.imports_cover_recorded_items and not base.subset.names_items:
            support = SelectionConfig(named=[*self._benchmark.named_sets])  # so that the manifest lists them all
        with scratch_folder(workspace) as work:
            context = Context(unlimited, runtime, workspace, work, work)
            execute("download", unlimited.model_copy(update={"support": support}), context)
            execute("select", unlimited, context)
            loaded, named_sets = list(MANIFEST.read(work)), MANIFEST.header(work)["named_sets"]
            self._candidates = list(map(Example, EVALUATED.read(work), LABELS.read(work)))
            self.inferred = EVALUATED.inferred(work)
        self.own_id = self.inferred.get(ID_COLUMN)
        self.known = {example.item.id for example in loaded}
        selected = [example.item.id for example in self._candidates]
        self.matcher = Matcher(base, loaded, selected, self.own_id)

        splits = defaultdict(set)
        for example in self._candidates:
            splits[example.item.groups.get("split", "")].add(example.item.id)
        self._selected = set(selected)
        self._item_sets = {name: self._selected.intersection(ids) for name, ids in named_sets.items()} | splits

    def _covers_recorded(self, recording: Recording) -> bool:
        """Whether the run is of the items that the file records. Otherwise those that it lacks are `missing`."""
        is_enough = recording.is_whole or self._benchmark.imports_cover_recorded_items
        return is_enough and not self.base.subset.names_items

    def coverage(self, recording: Recording, where: str) -> tuple[str, int | None]:
        """The smallest split or named set that holds all of a file's items, and its size if the file lacks some."""
        if not (recorded := self._selected & recording.responses.keys()):
            raise UserError(
                f"{where}: none of its {len(recording.responses):,} ids, such as "
                f"'{next(iter(recording.responses), '')}', is among the selected items of "
                f"dataset={self.base.dataset.choice}. Check dataset, dataset.source and subset, or use --where."
            )
        holding = {name: ids for name, ids in self._item_sets.items() if recorded <= ids} | {"all": self._selected}
        name = min(holding, key=lambda name: len(holding[name]))
        size = min(len(holding[name]), self.base.subset.limit or len(self._selected))
        is_partial = self._covers_recorded(recording) and not recording.is_whole and len(recorded) < size
        return name, size if is_partial else None

    def experiment(
        self,
        recording: Recording,
        labels: Mapping[str, str],
        origin: Mapping[str, str],
        selection_size: int | None,
        inferred: Mapping[str, str],
    ) -> Experiment:
        options = {key: value for key, value in recording.options.items() if self._given.get(f"dataset.{key}") is None}
        return self.base.model_copy(
            update={role: RecordedConfig(choice="recorded", label=label) for role, label in labels.items()}
            | {
                "name": None,
                "dataset": self.base.dataset.model_copy(update=options),
                "origin": dict(origin),
                "wording": {},
                "selection_size": selection_size,
                "inferred": self.inferred | dict(inferred),
            }
        )

    def outcomes(self, recording: Recording, where: str) -> list[Outcome]:
        subset, recorded, candidates = self.base.subset, recording.responses, self._candidates
        if self._covers_recorded(recording):
            candidates = [example for example in candidates if example.item.id in recorded]
        outcomes = []
        for example in seeded_sample(candidates, subset.limit, subset.seed):
            item = example.item
            if groups := recording.groups.get(item.id):
                item = dataclasses.replace(item, groups=item.groups | groups)
            outcomes.append(Outcome(item, example.label, recorded.get(item.id) or Response(status="missing")))
        if strangers := [item_id for item_id in recorded if item_id not in self.known]:
            announce(f"{where}: {len(strangers):,} ids match no loaded item and are left out: {first_few(strangers)}")
        if lacking := [outcome.item.id for outcome in outcomes if outcome.response.status == "missing"]:
            announce(
                f"{where} lacks {len(lacking):,} of the {len(outcomes):,} selected items, which count as `missing` "
                f"and stay in the denominator: {first_few(lacking)}"
            )
        return outcomes
