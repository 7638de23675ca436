"""Loads a source's tables: reads their rows, proposes the rest of the spec, makes each row an example, and checks."""

import dataclasses
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from seethink.benchmarks.protocol import SHOT, Dataset, Needs
from seethink.benchmarks.table import Options, names, sources
from seethink.benchmarks.table.aggregation import with_aggregate
from seethink.benchmarks.table.cells import is_address, pictures_in
from seethink.benchmarks.table.checks import BadRows, Loaded, good_rows, warn_of_odd_labels
from seethink.benchmarks.table.draft import named_columns
from seethink.benchmarks.table.groups import add_groups, usual_breakdowns
from seethink.benchmarks.table.paths import FileIndex, PictureFinder, files_near
from seethink.benchmarks.table.pictures import PictureLookup, loose_paths, paths_in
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
from seethink.files.picture_paths import PICTURE_WORDS, ends_alike, steps_of
from seethink.files.pictures import SUFFIXES
from seethink.files.tables import table_suffix

_SHOWN_CAUSES = 10
_HEADER_CHARACTERS = 5000
_PICTURES, _FILE = "columns.pictures", "file"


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
    if table_suffix(file.path.name) in (".csv", ".tsv") and not options.columns.pictures:
        text = read_text(file.path, encoding=encoding).lower()  # a quick look spares most tables a second reading
        names_pictures = any(word in text[:_HEADER_CHARACTERS] for word in (*PICTURE_WORDS, "file", "path"))
        if not names_pictures and not any(suffix in text for suffix in SUFFIXES):
            return frozenset()
    if not (table := table_of(file, options, encoding)).lines:
        return frozenset()

    def may_name_files(column: str) -> bool:
        candidates.append(column)
        return False

    spec = propose_columns(table, options, may_name_files).spec
    paths = {*paths_in(table.lines, [*spec.columns.pictures, *candidates]), *loose_paths(table.lines, spec)}
    return frozenset(itertools.filterfalse(is_address, paths))


def linked_files(source: Path, needs: Needs) -> list[Path]:
    """Return the picture files beside a table that its rows name."""
    options = Options(**needs.options)
    if not source.is_file() or not sources.could_be_table(source):
        return []
    file = HashedFile(source, str(source), file_digest(source))
    paths = _written_paths(file, options.model_dump_json(), needs.encoding)
    near = files_near(source.parent / (options.picture_folder or ""), paths)
    index = FileIndex([HashedFile(path, str(path), "") for path in near])
    refused = PictureFinder(index, file, options.picture_folder).refused(paths) if near else set()
    return [path for path in near if path not in refused]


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
        record(ID_COLUMN, columns.id or ROW_NUMBERS)
        for what, value in part.inferred.items():
            record(what, value)


def _find_pictures(part: Part, lookup: PictureLookup) -> str:
    """Add the part's paths to the lookup, and return why it is unclear which pictures its rows have, if it is."""
    spec, doubts = part.proposal.spec, [part.proposal.request()] if _PICTURES in part.proposal.doubts else []
    for file, group in itertools.groupby(part.table.lines, lambda line: line.file.relative):
        lines = list(group)
        unfound = lookup.add(lines, spec, takes_loose_paths=part.options.columns.pictures != ["none"])
        for line in lines if unfound else ():
            own = paths_in([line], spec.columns.pictures)
            holds_content = not own and any(map(line.cells.get, spec.columns.pictures))
            for path in unfound.intersection(named_files(str(line.cells.get(spec.columns.question or "")))):
                if not (is_address(path) or holds_content or any(ends_alike(path, other) for other in own)):
                    fix = "If the tag is only text, set dataset.columns.pictures=none."
                    doubts.append(f"{line.where}: {lookup.why_missing(file, path)} {fix}")
    return next(iter(doubts), "")


def _examples(part: Part, positions: Iterator[int], lookup: PictureLookup, needs: Needs, bad: BadRows) -> list[Loaded]:
    rows, spec = [], part.proposal.spec
    for line in part.table.lines:
        position, split = next(positions), part.split_of(line)
        if not part.keeps(split):
            continue
        try:
            example, tag = to_example(
                line.cells, position, spec, lookup.found[line.file.relative], needs.reference_captions
            )
        except UserError as error:
            bad.reject(line, error)
            continue
        unmatched = f"{tag} has no picture. Add it, or fix the text." if tag else ""
        rows.append(Loaded(line, example, split, lookup.fault(example.item.pictures) or unmatched))
    return rows


def _with_own_captions(examples: Sequence[Example]) -> Iterator[Example]:
    """Give a picture that two rows describe differently a name for each, since texts go by the picture's name."""
    seen: dict[str, str] = {}
    for example in examples:
        item = example.item
        pictures = tuple(
            Picture(f"{picture.name} ({item.id}-{number})", picture.sha256)
            if caption and seen.setdefault(picture.name, caption) != caption
            else picture
            for number, (picture, caption) in enumerate(
                itertools.zip_longest(item.pictures, item.reference_captions), 1
            )
        )
        yield Example(dataclasses.replace(item, pictures=pictures), example.label)


def _texts(row: Loaded, options: Options) -> dict[str, str]:
    """Return all that a row can be grouped by: its texts, the parts of its id, its file's name and its split."""
    found = options.id_pattern and options.id_pattern.fullmatch(row.example.item.id)
    texts = (found.groupdict("") if found else {}) | {_FILE: row.line.file.path.name.partition(".")[0]}
    for name, cell in row.line.cells.items():
        if isinstance(cell, str) or (isinstance(cell, list) and options.breakdowns):
            texts[name] = cell.strip() if isinstance(cell, str) else ", ".join(map(str, cell))
    return texts | {"split": row.split}


def _breakdowns(texts: Sequence[dict[str, str]], parts: Sequence[Part], options: Options) -> dict[str, str]:
    """Return the columns to break the score down by, each with its name as a group."""
    made = list(options.id_pattern.groupindex) if options.id_pattern else []
    fields = {name for part in parts for name in part.table.columns if part.table.is_field(name)}
    if options.breakdowns:
        own = [name for name in options.breakdowns if name not in (*made, _FILE)]
        made += [_FILE] if len({row[_FILE] for row in texts}) > 1 else []
        columns = [name for name in options.breakdowns if name in made]
        columns += [name for part in parts for name in named_columns(own, part.table, "breakdowns") or []]
    else:
        used = {name for part in parts for name in part.proposal.spec.columns.names("type", "unused")}
        used |= fields | {*names.usual_names("answer"), "prediction"} - {"label"}  # these would give the answer away
        every = dict.fromkeys(name for part in parts for name in (*made, *part.table.columns))
        columns = usual_breakdowns(texts, [name for name in every if name not in used])
    return {name: name.partition(".")[2] if name in fields else name for name in columns}


def _with_groups(rows: Sequence[Loaded], parts: Sequence[Part], options: Options) -> list[Example]:
    """Return the scored examples with their breakdowns and their place in the score, and then their probes."""
    texts = [_texts(row, options) for row in rows]
    add_groups([row.example.item for row in rows], texts, _breakdowns(texts, parts, options))
    if isinstance(group_by := options.group_by, list) and group_by and isinstance(group_by[0], str):
        present = [str(name).removesuffix("?") for name in group_by if name[-1] != "?" or name[:-1] in texts[0]]
        options = options.model_copy(update={"group_by": present})
    scored = [row.example for row in rows if "probe_of" not in row.example.item.details]
    scored = with_aggregate(scored, options, {row.example.item.id: own for row, own in zip(rows, texts, strict=True)})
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
    options = parts[0].options
    bad_rows = BadRows(are_skipped=options.bad_rows == "skip")
    doubts = [_find_pictures(part, lookup) for part in parts]
    lookup.finish()
    positions, rows = itertools.count(1), defaultdict[bool, list[Loaded]](list)
    for part in parts:
        rows[part.holds_shots] += _examples(
            part, positions, lookup, needs, BadRows(True) if part.holds_shots else bad_rows
        )
    if not (good := good_rows(rows[False], bad_rows)):
        raise UserError(f"dataset.source: every row is left out. The first: {bad_rows.causes[0]}")
    if count := len(bad_rows.causes):
        record(LEFT_OUT, f"{count:,} of {count + len(good):,}")
        for cause in bad_rows.causes[:_SHOWN_CAUSES]:
            announce(f"left out: {cause}")
    warn_of_odd_labels(good)
    examples = _with_groups(good, [part for part in parts if not part.holds_shots], options)
    examples += {row.example.item.id: _as_shot(row.example) for row in rows[True]}.values()
    has_files = any(picture.sha256 for example in examples for picture in example.item.pictures)
    if not any(example.item.pictures for example in examples):
        record("pictures", "none")
    return Dataset(
        list(_with_own_captions(examples)) if needs.reference_captions else examples,
        picture_paths=lookup.paths,
        picture_doubt="" if needs.reference_captions and not has_files else next(filter(None, doubts), ""),
        picture_faults={
            row.example.item.id: f"{row.line.where}: {row.picture_fault}" for row in good if row.picture_fault
        },
    )


def load(files: Sequence[HashedFile], needs: Needs) -> Dataset:
    """Return the examples of a source's tables, or stop with a spec for the user to confirm."""
    parts, lookup = read_parts(files, needs)
    for part in parts:
        _confirm(part, needs)
    return dataset_of(parts, lookup, needs)
