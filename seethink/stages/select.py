"""The select stage: write the evaluated items, their labels apart from them, and the support items."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from seethink.benchmarks.protocol import SHOT, find_benchmark, loader
from seethink.core.errors import UserError, announce, first_few, unknown
from seethink.core.guesses import doubt
from seethink.core.items import Example, Item
from seethink.core.schema import Experiment, PerturbConfig, SelectionConfig, SubsetConfig, TextFileConfig
from seethink.files.digests import digest
from seethink.files.ids import ID_COLUMN, read_ids
from seethink.stages.shared.artefacts import EVALUATED, LABELS, MANIFEST, SUPPORT
from seethink.stages.shared.context import Context
from seethink.stages.shared.controls import for_condition, perturbed, without_probes
from seethink.stages.shared.exemplars import History, exemplars, history_of
from seethink.stages.shared.shots import draw_shots
from seethink.stages.shared.text_files import read_text_files


@dataclass(frozen=True)
class Section:
    benchmark: str
    subset: SubsetConfig
    support: SelectionConfig
    filters: dict[str, list[str]]
    covering: dict[str, TextFileConfig]
    needs_pictures: bool
    history: History | None
    files: dict[str, Any]
    uses_pictures: bool  # or texts about them
    perturb: PerturbConfig | None
    condition: str | None
    shots: int | None = None
    shots_from: str | None = None
    shows_pictures: bool = False  # to the reasoner


def configure(experiment: Experiment) -> Section:
    subset, support = experiment.subset, experiment.support
    history = history_of(experiment)
    covering = experiment.text_files if subset.covered or history else {}
    files = experiment.file_digests(subset.ids, support.ids, experiment.history_file) | {
        role: experiment.text_digests(source) for role, source in covering.items()
    }
    benchmark, reads_pictures = experiment.dataset.benchmark, experiment.reads_pictures
    uses = reads_pictures or bool(experiment.text_sources)
    filters, controls = experiment.filters, (experiment.perturb, experiment.condition)
    section = Section(benchmark, subset, support, filters, covering, reads_pictures, history, files, uses, *controls)
    own = experiment.prompt.options
    shows_pictures = experiment.shows_pictures_to("reasoner")
    return replace(section, shots=own.get("shots"), shots_from=own.get("shots_from"), shows_pictures=shows_pictures)


def plugins(section: Section) -> list[str]:
    return [f"{section.benchmark}.load"]


def _unit(item: Item) -> tuple[str, str]:
    """Return the item's category, and the key of the items that the score needs together with it."""
    role = item.details.get("aggregate") or {}
    keys = [key for key, _ in role.get("groups", ())] or [item.id]
    return role.get("category", ""), keys[0] if len(keys) == 1 else str(item.cluster)


def seeded_sample(examples: list[Example], limit: int | None, seed: int) -> list[Example]:
    """Return at most `limit` items, ranked by a hash of their id, so that a larger limit contains every smaller one.

    Where the score counts groups of items, whole groups are drawn. Where it averages categories, they take turns, and
    each gives at least one draw even if that exceeds the limit.
    """
    if limit is None:
        return examples
    sizes = Counter(_unit(example.item) for example in examples)
    drawn, turns = Counter[str](), {}
    for category, key in sorted(sizes, key=lambda unit: hashlib.sha256(f"{seed}:{unit[1]}".encode()).digest()):
        turns[category, key] = drawn[category]
        drawn[category] += 1
    units = sorted(turns, key=turns.__getitem__)
    totals = itertools.accumulate(sizes[unit] for unit in units)
    kept = {unit for unit, total in zip(units, totals, strict=True) if total <= limit or turns[unit] == 0}
    return [example for example in examples if _unit(example.item) in kept]


class Selector:
    """Chooses among the items of the manifest."""

    def __init__(self, section: Section, context: Context) -> None:
        self._section, self._context = section, context
        self._header = MANIFEST.header(context.work)
        self.all_rows = list(MANIFEST.read(context.work))
        self.examples = [example for example in without_probes(self.all_rows) if SHOT not in example.item.details]
        self._known = {example.item.id for example in self.examples}

    def _named_ids(self, names: Collection[str]) -> set[str]:
        ids = {item_id for name in names for item_id in self._header["named_sets"][name]}
        if absent := sorted(ids - self._known):
            announce(
                f"{len(absent):,} of the {len(ids):,} ids of {' and '.join(names)} do not exist in this dataset "
                f"and are left out: {first_few(absent, shown=16 if len(absent) <= 16 else 3)}"
            )
        return ids

    def _listed_ids(self, path: str, encoding: str | None, key: str, narrowed: bool) -> set[str]:
        """Return the ids that a file lists.

        An unknown id is an error, unless a split or a named set is chosen: it may then lie in a split not loaded.
        """
        spelling = loader(self._section.benchmark).item_id
        rows: dict[str, int] = {}
        own_column = self._header.get("inferred", {}).get(ID_COLUMN)
        listed = read_ids(self._context.outside_file(path, f"{key}.ids"), own_column, self._known, encoding)
        for row, written in listed:
            if (first := rows.setdefault(spelling(written), row)) != row:
                raise UserError(f"{path}, row {row}: the id '{written}' is a duplicate of row {first}. Remove one.")
        absent = [item_id for item_id in rows if item_id not in self._known]
        if absent and not narrowed:
            raise UserError(
                f"{path}, row {rows[absent[0]]}: the id '{absent[0]}' matches no item ({len(absent):,} of "
                f"{len(rows):,} match none). Remove them, or give a dataset.source that holds them."
            )
        return set(rows)

    def matching(self, selection: SelectionConfig, key: str) -> list[Example]:
        ids = {
            example.item.id for example in self.examples if selection.split in (None, example.item.groups.get("split"))
        }
        if selection.named:
            ids &= self._named_ids(selection.named)
        if selection.ids:
            narrowing = [name for name in (selection.split, *selection.named) if name]
            listed = self._listed_ids(selection.ids, selection.encoding, key, narrowed=bool(narrowing))
            if outside := sorted(listed - ids):
                announce(
                    f"{selection.ids}: {len(outside):,} of {len(listed):,} ids are not in {', '.join(narrowing)} "
                    f"and are left out: {first_few(outside)}"
                )
            ids &= listed
        return [example for example in self.examples if example.item.id in ids]

    def _filtered(self, chosen: list[Example], group: str, values: list[str]) -> list[Example]:
        spellings = loader(self._section.benchmark).spellings
        if not find_benchmark(self._section.benchmark).filters[group]:  # compose could not know the values
            known = {spelling for example in self.examples for spelling in spellings(example.item, group)}
            if stray := [value for value in values if value not in known]:
                raise unknown(f"subset.{group}", stray[0], known)
        return [example for example in chosen if not set(values).isdisjoint(spellings(example.item, group))]

    def covered(self, chosen: list[Example]) -> list[Example]:
        for role, source in self._section.covering.items():
            texts = read_text_files(source, role, self._section.benchmark, self._context, quiet=True)
            chosen = [example for example in chosen if all(picture.name in texts for picture in example.item.pictures)]
        return chosen

    def evaluated(self) -> list[Example]:
        section = self._section
        chosen = self.matching(section.subset, "subset")
        for group, values in section.filters.items():
            chosen = self._filtered(chosen, group, values)
        if section.subset.covered:
            before, chosen = len(chosen), self.covered(chosen)
            announce(f"the text files cover {len(chosen):,} of {before:,} items; the others are left out")
        if not chosen:
            raise UserError(
                f"none of the dataset's {len(self.examples):,} loaded items meets all of the subset's conditions. "
                "Loosen `subset` or `questions`, or check dataset.source."
            )
        if section.subset.limit and section.subset.limit > len(chosen):
            announce(f"subset.limit is {section.subset.limit:,}, but only {len(chosen):,} items match")
        sample = seeded_sample(chosen, section.subset.limit, section.subset.seed)
        if len(sample) != min(section.subset.limit or len(chosen), len(chosen)):
            announce(f"subset.limit gives {len(sample):,} items, since the score needs whole groups and every category")
        return sample

    def _shots(self, count: int, evaluated: list[Example]) -> list[Example]:
        """Return few-shot examples: of the rows loaded for that purpose, or else of the dataset's own items."""
        section, split = self._section, self._section.shots_from
        pool = [example for example in without_probes(self.all_rows) if SHOT in example.item.details]
        if not pool:
            split = "validation" if split in ("val", "valid") else split
            pool = self.matching(
                section.support.model_copy(update={"split": split or section.support.split}), "support"
            )
        if section.needs_pictures:
            pool = [example for example in pool if all(picture.sha256 for picture in example.item.pictures)]
        return draw_shots(count, section.support.seed, pool, evaluated)

    def support(self, evaluated: list[Example]) -> list[Example]:
        selection = self._section.support
        if self._section.shots:
            return self._shots(self._section.shots, evaluated)
        if not selection.names_items and not self._section.history:
            return []
        taken = {example.item.id for example in evaluated}
        matching = self.matching(selection, "support")
        free = [example for example in matching if example.item.id not in taken]
        if not free:
            cause = f"all {len(matching):,} of them are evaluated" if matching else "the dataset holds none of them"
            fix = "Choose other `support` items, or a smaller `subset`."
            raise UserError(f"no support item is left: {cause}. {fix}")
        if selection.names_items and (overlap := len(matching) - len(free)):
            announce(f"{overlap:,} of the {len(matching):,} support items are evaluated, so they are not support")
        support = seeded_sample(free, selection.limit, selection.seed)
        if not self._section.history:
            return support
        shown = self.covered(support)
        if self._section.needs_pictures:
            shown = [example for example in shown if all(picture.sha256 for picture in example.item.pictures)]
        return exemplars(self._section.history, shown, self._context)


def _require_pictures(evaluated: list[Example], faults: dict[str, str]) -> None:
    lacking = [
        (example.item.id, names)
        for example in evaluated
        if (names := [picture.name for picture in example.item.pictures if not picture.sha256])
    ]
    if lacking:
        item_id, names = lacking[0]
        cause = f"{faults[item_id]} " if item_id in faults else ""
        raise UserError(
            f"the picture '{names[0]}' of item {item_id} is missing ({len(lacking):,} of {len(evaluated):,} items "
            f"lack a picture). {cause}Add the pictures to dataset.source, or read captions with captioner=file."
        )


def run(section: Section, context: Context) -> None:
    selector = Selector(section, context)
    selected = selector.evaluated()
    evaluated = for_condition(selected, selector.all_rows, section.condition)
    about = MANIFEST.header(context.work)
    if section.uses_pictures and "picture_doubt" in about:
        raise UserError(about["picture_doubt"])
    if section.needs_pictures:
        _require_pictures(evaluated, about.get("picture_faults", {}))
    if section.shows_pictures and not any(example.item.pictures for example in selector.all_rows):
        doubt(
            "no_pictures",
            "dataset",
            "no item has a picture, so this is the score on the text alone; name their column as "
            "dataset.columns.pictures, or use modality=text.",
        )
    support = selector.support(selected)
    # The stages that look texts up by these paths depend on this file, not on the manifest.
    paths = about.get("picture_paths")
    header = {"inferred": MANIFEST.inferred(context.work)} | ({"picture_paths": digest(paths)} if paths else {})
    EVALUATED.write(context.work, perturbed([example.item for example in evaluated], section.perturb), **header)
    LABELS.write(context.work, (example.label for example in evaluated))
    SUPPORT.write(context.work, support)
