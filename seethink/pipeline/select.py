"""select: the evaluated items, their labels apart from them, and the support items."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from seethink.benchmarks.protocol import loader
from seethink.config.schema import Experiment, SelectionConfig, SubsetConfig, TextFileConfig
from seethink.errors import UserError, announce, first_few
from seethink.files.reading import read_ids
from seethink.items import Example
from seethink.pipeline.artefacts import EVALUATED, LABELS, MANIFEST, SUPPORT
from seethink.pipeline.context import Context
from seethink.pipeline.text_files import read_text_files


@dataclass(frozen=True)
class Section:
    benchmark: str
    subset: SubsetConfig
    support: SelectionConfig
    filters: dict[str, list[str]]
    covering: dict[str, TextFileConfig]
    needs_pictures: bool
    files: dict[str, str]


def configure(experiment: Experiment) -> Section:
    subset, support = experiment.subset, experiment.support
    covering = {
        role: source
        for role, source in experiment.text_sources.items()
        if subset.covered and isinstance(source, TextFileConfig)
    }
    covering_paths = [path for source in covering.values() for path in source.path]
    files = experiment.file_digests(subset.ids, support.ids, *covering_paths)
    benchmark = experiment.dataset.benchmark
    return Section(benchmark, subset, support, experiment.filters, covering, experiment.reads_pictures, files)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.load"]


def seeded_sample(examples: list[Example], limit: int | None, seed: int) -> list[Example]:
    """Items are ranked by a hash of their id, so a larger limit contains every smaller one."""
    if limit is None:
        return examples
    ids = (example.item.id for example in examples)
    kept = set(sorted(ids, key=lambda item_id: hashlib.sha256(f"{seed}:{item_id}".encode()).digest())[:limit])
    return [example for example in examples if example.item.id in kept]


class _Selector:
    def __init__(self, section: Section, context: Context) -> None:
        self._section, self._context = section, context
        self._header = MANIFEST.header(context.work)
        self.examples = list(MANIFEST.read(context.work))
        self._known = {example.item.id for example in self.examples}

    def _named_ids(self, names: Collection[str]) -> set[str]:
        ids = {item_id for name in names for item_id in self._header["named_sets"][name]}
        if absent := sorted(ids - self._known):
            announce(
                f"{len(absent):,} of the {len(ids):,} ids of {' and '.join(names)} do not exist in this dataset "
                f"and are left out: {first_few(absent, shown=16 if len(absent) <= 16 else 3)}"
            )
        return ids

    def _listed_ids(self, path: str, setting: str) -> set[str]:
        spelling = loader(self._section.benchmark).item_id
        rows: dict[str, int] = {}
        for row, written in read_ids(self._context.outside_file(path, setting)):
            if (first := rows.setdefault(spelling(written), row)) != row:
                raise UserError(f"{path}, row {row}: the id '{written}' already stands in row {first}. Remove one.")
        absent = [item_id for item_id in rows if item_id not in self._known]
        if absent and self._header["splits"]:
            loaded = " and ".join(self._header["splits"])
            announce(f"{path}: {len(absent):,} ids are not in {loaded} and are left out: {first_few(absent)}")
        elif absent:
            raise UserError(
                f"{path}, row {rows[absent[0]]}: the id '{absent[0]}' matches no item ({len(absent):,} of "
                f"{len(rows):,} match none). Remove them, or give a dataset.source that holds them."
            )
        return set(rows)

    def matching(self, selection: SelectionConfig, key: str) -> list[Example]:
        ids = self._known
        if selection.named:
            ids = ids & self._named_ids(selection.named)
        if selection.ids:
            ids = ids & self._listed_ids(selection.ids, f"{key}.ids")
        return [
            example
            for example in self.examples
            if example.item.id in ids and selection.split in (None, example.item.groups.get("split"))
        ]

    def evaluated(self) -> list[Example]:
        section = self._section
        chosen = self.matching(section.subset, "subset")
        for group, values in section.filters.items():
            chosen = [example for example in chosen if example.item.groups[group] in values]
        for role, source in section.covering.items():
            texts = read_text_files(source, role, section.benchmark, self._context, quiet=True)
            before = len(chosen)
            chosen = [each for each in chosen if all(picture.name in texts for picture in each.item.pictures)]
            announce(f"{role}.path covers {len(chosen):,} of {before:,} items; the others are left out")
        if not chosen:
            raise UserError(
                f"none of the dataset's {len(self.examples):,} loaded items meets all of the subset's conditions. "
                "Loosen `subset` or `questions`, or check dataset.source."
            )
        if section.subset.limit and section.subset.limit > len(chosen):
            announce(f"subset.limit is {section.subset.limit:,}, but only {len(chosen):,} items match")
        return seeded_sample(chosen, section.subset.limit, section.subset.seed)


def _require_pictures(evaluated: list[Example]) -> None:
    lacking = [
        (example.item.id, names)
        for example in evaluated
        if (names := [picture.name for picture in example.item.pictures if not picture.sha256])
    ]
    if lacking:
        item_id, names = lacking[0]
        raise UserError(
            f"the picture '{names[0]}' of item {item_id} is missing ({len(lacking):,} of {len(evaluated):,} items "
            "lack a picture). Add the pictures to dataset.source, or read captions with captioner=file."
        )


def run(section: Section, context: Context) -> None:
    selector = _Selector(section, context)
    evaluated = selector.evaluated()
    if section.needs_pictures:
        _require_pictures(evaluated)
    support = []
    if section.support.names_items:
        taken = {example.item.id for example in evaluated}
        free = [example for example in selector.matching(section.support, "support") if example.item.id not in taken]
        support = seeded_sample(free, section.support.limit, section.support.seed)
    EVALUATED.write(context.work, (example.item for example in evaluated))
    LABELS.write(context.work, (example.label for example in evaluated))
    SUPPORT.write(context.work, support)
