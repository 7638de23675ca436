"""The dataset and the selection that imported answers are scored against."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from seethink.benchmarks.datasets import local_sources
from seethink.benchmarks.protocol import Recording, Response, find_benchmark
from seethink.config.catalogue import Catalogue
from seethink.config.experiment import compose_unpinned
from seethink.config.overrides import override_key, read_overrides
from seethink.config.pinning import pinned_experiment
from seethink.core.errors import announce, first_few
from seethink.core.schema import Experiment, RecordedConfig, SelectionConfig
from seethink.core.workspace import Workspace
from seethink.files.digests import file_digest
from seethink.files.ids import ID_COLUMN
from seethink.files.tables import TABLE_SUFFIXES, table_suffix
from seethink.importers.answers import OtherDataset
from seethink.importers.items import Items
from seethink.runs.writing import scratch_folder
from seethink.stages import select
from seethink.stages.runner import execute
from seethink.stages.shared.artefacts import MANIFEST
from seethink.stages.shared.context import Context
from seethink.stages.shared.grading import Outcome


class Settings:
    """An import's composed settings, before any dataset is read."""

    def __init__(self, arguments: Sequence[str], workspace: Workspace, own: Mapping[str, object] | None = None) -> None:
        """Compose the settings. `own` has the `dataset` keys of a file that holds its questions, and wins."""
        self.arguments, self.workspace = arguments, workspace
        overrides = read_overrides(workspace, arguments)
        if own:
            overrides.apply({"dataset": "table"} | {f"dataset.{key}": value for key, value in own.items()})
        self.experiment, self.runtime = compose_unpinned(workspace, Catalogue(workspace), overrides, recorded=True)
        self.given = overrides.values
        labels = {role: self.given.get(f"{role}.label") for role in ("captioner", "reasoner")}
        self.labels = {role: str(label) for role, label in labels.items() if label is not None}

    @property
    def names_a_dataset(self) -> bool:
        """Whether the user has chosen questions. A packaged sample that is only the default does not count."""
        dataset = self.experiment.dataset
        is_typed = not {"dataset", "experiment"}.isdisjoint(map(override_key, self.arguments))
        return bool(dataset.source or dataset.repo or (dataset.bundled and is_typed))


class Target:
    """A dataset that has been read, with the items that the settings select."""

    def __init__(self, settings: Settings) -> None:
        self.settings, workspace = settings, settings.workspace
        self.base = base = pinned_experiment(settings.experiment, workspace)
        self._benchmark = find_benchmark(base.dataset.benchmark)
        unlimited = base.model_copy(update={"subset": base.subset.model_copy(update={"limit": None})})
        support = base.support
        if self._benchmark.imports_cover_recorded_items and not base.subset.names_items:
            support = SelectionConfig(named=[*self._benchmark.named_sets])  # so that the manifest lists them all
        with scratch_folder(workspace) as work:
            context = Context(unlimited, settings.runtime, workspace, work, work)
            execute("download", unlimited.model_copy(update={"support": support}), context)
            selector = select.Selector(select.configure(unlimited), context)
            self._candidates = selector.evaluated()
            self.inferred, named_sets = MANIFEST.inferred(work), MANIFEST.header(work)["named_sets"]
        selected = [example.item.id for example in self._candidates]
        self.items = Items(base, selector.examples, selected, self.inferred.get(ID_COLUMN))

        splits = defaultdict(set)
        for example in self._candidates:
            splits[example.item.groups.get("split", "")].add(example.item.id)
        self._selected = set(selected)
        self._item_sets = {name: self._selected.intersection(ids) for name, ids in named_sets.items()} | splits

    @cached_property
    def source_digest(self) -> str | None:
        """The hash of the file that the questions were read from, if they come from a single file."""
        sources = local_sources(self.base.dataset, self.settings.workspace)
        files = [path for path in sources if path.is_file() and table_suffix(path.name) in TABLE_SUFFIXES]
        return file_digest(files[0]) if len(files) == 1 else None

    def _covers_recorded(self, recording: Recording) -> bool:
        """Return whether the run is only of the items in its file. Otherwise the items that it lacks are `missing`."""
        is_enough = recording.is_whole or self._benchmark.imports_cover_recorded_items
        return is_enough and not self.base.subset.names_items

    def item_set(self, recording: Recording, where: str) -> tuple[str, int | None]:
        """Return the smallest split or named set that holds a file's items, and its size if the file lacks some."""
        if not (recorded := self._selected & recording.responses.keys()):
            raise OtherDataset(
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
        """Return the unnamed experiment of one imported run. `labels` are the models' names by role."""
        given = self.settings.given
        options = {key: value for key, value in recording.options.items() if given.get(f"dataset.{key}") is None}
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
        """Return each selected item with its recorded response, and announce the items and ids that have no match."""
        subset, recorded, candidates = self.base.subset, recording.responses, self._candidates
        if self._covers_recorded(recording):
            candidates = [example for example in candidates if example.item.id in recorded]
        outcomes = []
        for example in select.seeded_sample(candidates, subset.limit, subset.seed):
            item = example.item
            if not (groups := recording.groups.get(item.id, {})).items() <= item.groups.items():
                item = dataclasses.replace(item, groups=item.groups | groups)
            outcomes.append(Outcome(item, example.label, recorded.get(item.id) or Response(status="missing")))
        if strangers := [item_id for item_id in recorded if item_id not in self.items.by_id]:
            announce(f"{where}: {len(strangers):,} ids match no loaded item and are left out: {first_few(strangers)}")
        if lacking := [outcome.item.id for outcome in outcomes if outcome.response.status == "missing"]:
            announce(
                f"{where} lacks {len(lacking):,} of the {len(outcomes):,} selected items, which count as `missing` "
                f"and stay in the denominator: {first_few(lacking)}"
            )
        return outcomes
