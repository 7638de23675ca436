"""Loads a source's tables: reads their rows, proposes the rest of the spec, makes each row an example, and checks."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from seethink.benchmarks.protocol import SHOT, Dataset, Needs
from seethink.benchmarks.table import Options, sources
from seethink.benchmarks.table.aggregation import with_aggregate
from seethink.benchmarks.table.cells import is_address, pictures_in
from seethink.benchmarks.table.checks import Loaded, bad_rows, warn_of_odd_labels
from seethink.benchmarks.table.groups import add_groups
from seethink.benchmarks.table.pictures import PictureLookup, files_near, loose_paths, paths_in
from seethink.benchmarks.table.propose import propose_columns
from seethink.benchmarks.table.reading import Part, read_parts, read_rows, table_of
from seethink.benchmarks.table.rows import to_example
from seethink.benchmarks.table.tags import named_files
from seethink.core.errors import UserError, announce
from seethink.core.guesses import LEFT_OUT, Ambiguous, record
from seethink.core.items import Example, Picture
from seethink.files.decoding import read_text
from seethink.files.digests import HashedFile, file_digest
from seethink.files.ids import ID_COLUMN, ROW_NUMBERS
from seethink.files.picture_paths import PICTURE_WORDS, steps_of
from seethink.files.pictures import SUFFIXES
from seethink.files.tables import table_suffix

_SHOWN_CAUSES = 10
_PATH_WORDS = (*PICTURE_WORDS, "file", "path")
_PICTURES = "columns.pictures"


def picture_name(written: str) -> str:
    """Return a picture's path in one spelling."""
    return "/".join(steps_of(written))


def listed_hub_patterns(listing: Callable[[], tuple[list[str], str]], needs: Needs) -> list[str]:
    """Return the patterns of the hub files to fetch."""
    return sources.hub_patterns(*listing(), Options(**needs.options), needs.shots_split)


@functools.lru_cache(maxsize=16)
def _written_paths(file: HashedFile, options_json: str, encoding: str | None) -> frozenset[str]:
    """Return every path that could be one of the table's pictures. It is cached, since a run asks three times."""
    options, candidates = Options.model_validate_json(options_json), list[str]()
    if table_suffix(file.path.name) not in (".parquet", ".xlsx") and not options.columns.pictures:
        # A quick look spares most tables a second reading.
        text = read_text(file.path, encoding=encoding).lower()
        header = " ".join(next(read_rows(file, options, encoding), (0, {}))[1])
        if not any(word in header for word in _PATH_WORDS) and not any(map(text.__contains__, SUFFIXES)):
            return frozenset()
    if not (table := table_of(file, options, encoding)).lines:
        return frozenset()

    def may_name_files(column: str) -> bool:
        candidates.append(column)
        return False

    columns = propose_columns(table, options, may_name_files).spec.columns
    return frozenset([*paths_in(table.lines, [*columns.pictures, *candidates]), *loose_paths(table.lines, columns)])


def linked_files(source: Path, needs: Needs) -> list[Path]:
    """Return the picture files beside a table that its rows may mean."""
    options = Options(**needs.options)
    if not source.is_file() or not sources.could_be_table(source):
        return []
    file = HashedFile(source, str(source), file_digest(source))
    paths = _written_paths(file, options.model_dump_json(), needs.encoding)
    return files_near(source.parent / (options.picture_folder or ""), paths)


def embedded_pictures(files: Sequence[HashedFile], needs: Needs) -> Iterator[bytes]:
    """Yield the content of each picture that a table holds itself."""
    options = Options(**needs.options)
    for file in itertools.chain(*sources.local_tables(files, options, needs)):
        for _, row in read_rows(file, options, needs.encoding):
            fields = (field for cell in row.values() if isinstance(cell, dict) for field in cell.values())
            for cell in (*row.values(), *fields):
                yield from (entry for entry in pictures_in(cell) if isinstance(entry, bytes))


def _confirm(part: Part, needs: Needs) -> None:
    """Stop at a doubt that bears on this run. `select` stops at one about pictures, if the run uses them."""
    proposal, columns = part.proposal, part.proposal.spec.columns
    ignored = {_PICTURES, *([] if needs.reference_captions else ["columns.caption"])}
    ignored |= set() if needs.prompts else {"columns.hint", "columns.unused"}
    if proposal.doubts.keys() - ignored:
        raise Ambiguous(proposal.request())
    if needs.reference_captions and not columns.caption:
        listed = ", ".join(proposal.all_columns)
        raise UserError(f"{proposal.table}: no column is called caption; it has {listed}. Set dataset.columns.caption.")
    if not part.holds_shots:
        for what, value in {ID_COLUMN: columns.id or ROW_NUMBERS, **proposal.inferred()}.items():
            record(what, value)


def _rows(part: Part, positions: Iterator[int], lookup: PictureLookup, needs: Needs, bad: list[str]) -> list[Loaded]:
    """Return the part's examples. The cause of each row that gives none is added to `bad`."""
    rows = []
    for line, position in zip(part.table.lines, positions, strict=False):
        if not part.splits or line.split in part.splits:
            found = lookup.found[line.file.relative]
            try:
                example, tag = to_example(line.cells, position, part.proposal.spec, found, needs.reference_captions)
            except UserError as error:
                bad.append(f"{line.where}: {error}")
                continue
            unmatched = f"{tag} has no picture. Add it, or fix the text." if tag else ""
            rows.append(Loaded(line, example, lookup.fault(example.item.pictures) or unmatched))
    return rows


def _picture_doubts(parts: Sequence[Part], rows: Sequence[Loaded], options: Options) -> Iterator[str]:
    """Yield the reasons why it is unclear which pictures the rows have. They stop a run that uses pictures."""
    yield from (part.proposal.request() for part in parts if _PICTURES in part.proposal.doubts)
    if options.columns.pictures == ["none"]:
        return
    if options.needs_pictures and not any(row.example.item.pictures for row in rows):
        yield (
            f"{parts[0].table.name}: this benchmark needs its pictures, and none of the columns holds any "
            f"({', '.join(parts[0].table.columns)}). Name them as dataset.columns.pictures, or run with modality=text."
        )
    for row in (row for row in rows if "." in row.example.item.text):
        # A tag that is still in the text found no file, which does not matter if the row holds its pictures itself.
        if not any(own.sha256 and own.name.startswith(own.sha256[:16]) for own in row.example.item.pictures):
            for path in itertools.filterfalse(is_address, named_files(row.example.item.text)):
                fix = "Add it or, if the tag is only text, set dataset.columns.pictures=none."
                yield f"{row.line.where}: '{path}' is not there. {fix}"


def _with_own_captions(examples: Sequence[Example]) -> Iterator[Example]:
    """Give a picture that two rows describe differently a name for each, since texts go by the picture's name."""
    seen: dict[str, str] = {}
    for example in examples:
        item, pictures = example.item, list(example.item.pictures)
        for at, caption in enumerate(item.reference_captions):
            if caption and seen.setdefault(pictures[at].name, caption) != caption:
                pictures[at] = Picture(f"{pictures[at].name} ({item.id}-{at + 1})", pictures[at].sha256)
        yield Example(dataclasses.replace(item, pictures=tuple(pictures)), example.label)


def _scored_examples(rows: Sequence[Loaded], parts: Sequence[Part], options: Options) -> list[Example]:
    """Return the scored examples with their breakdowns and their place in the score, and then their probes."""
    texts = add_groups(rows, parts, options)
    scored = with_aggregate([row.example for row in rows if "probe_of" not in row.example.item.details], options, texts)
    clusters = {example.item.id: example.item.cluster or example.item.id for example in scored}
    for probe in (row.example for row in rows if row.example.item.details.get("probe_of") in clusters):
        item = dataclasses.replace(probe.item, cluster=clusters[probe.item.details["probe_of"]])
        scored.append(Example(item, probe.label))
    return scored


def _as_shot(example: Example) -> Example:
    """Return the example under an id that no scored item has, marked so that it is only ever shown."""
    item_id = f"{SHOT}/{example.item.id}"
    item = dataclasses.replace(example.item, id=item_id, details=example.item.details | {SHOT: True})
    return Example(item, dataclasses.replace(example.label, id=item_id))


def dataset_of(parts: Sequence[Part], lookup: PictureLookup, needs: Needs) -> Dataset:
    """Return the examples that the parts' specs give, whether or not the specs are in doubt."""
    options, scored = Options(**needs.options), [part for part in parts if not part.holds_shots]
    for part in parts:
        for _, lines in itertools.groupby(part.table.lines, lambda line: line.file.relative):
            lookup.add(list(lines), part.proposal.spec.columns, takes_loose_paths=options.columns.pictures != ["none"])
    lookup.finish()
    positions, causes = itertools.count(1), list[str]()
    rows = [row for part in scored for row in _rows(part, positions, lookup, needs, causes)]
    bad = bad_rows(rows, skips=options.bad_rows == "skip")
    if (causes := [*causes, *bad.values()]) and options.bad_rows != "skip":
        raise UserError(f"{causes[0]} To leave out such rows and count them, set dataset.bad_rows=skip.")
    if not (rows := [row for at, row in enumerate(rows) if at not in bad]):
        raise UserError(f"dataset.source: every row is left out. The first: {causes[0]}")
    if causes:
        record(LEFT_OUT, f"{len(causes):,} of {len(causes) + len(rows):,}")
        for cause in causes[:_SHOWN_CAUSES]:
            announce(f"left out: {cause}")
    warn_of_odd_labels(rows, scored[0].proposal)
    examples = _scored_examples(rows, scored, options)
    shots = (row.example for part in parts if part.holds_shots for row in _rows(part, positions, lookup, needs, []))
    examples += {shot.item.id: _as_shot(shot) for shot in shots}.values()
    pictures = [picture for example in examples for picture in example.item.pictures]
    if not pictures:
        record("pictures", "none")
    stand_in = needs.reference_captions and not any(picture.sha256 for picture in pictures)
    return Dataset(
        list(_with_own_captions(examples)) if needs.reference_captions else examples,
        picture_paths=lookup.paths,
        picture_doubt="" if stand_in else next(_picture_doubts(parts, rows, options), ""),
        picture_faults={row.example.item.id: f"{row.line.where}: {row.fault}" for row in rows if row.fault},
    )


def load(files: Sequence[HashedFile], needs: Needs) -> Dataset:
    """Return the examples of a source's tables, or stop with a spec for the user to confirm."""
    parts, lookup = read_parts(files, needs)
    for part in parts:
        _confirm(part, needs)
    return dataset_of(parts, lookup, needs)
