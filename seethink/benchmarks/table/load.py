"""Tables of questions, and the pictures that they name or hold."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from seethink.benchmarks.protocol import Dataset, Needs
from seethink.benchmarks.table import Options, sources
from seethink.benchmarks.table.aggregation import with_aggregate
from seethink.benchmarks.table.cells import Table, is_address, pictures_in
from seethink.benchmarks.table.choices import settle_choices
from seethink.benchmarks.table.columns import Columns, caption_columns, expected_names, named_columns, unused_texts
from seethink.benchmarks.table.groups import Grouper
from seethink.benchmarks.table.options import split_inline
from seethink.benchmarks.table.paths import FileIndex, PictureFinder, files_near, steps_of
from seethink.benchmarks.table.pictures import PictureLookup, Sheet, rival_paths
from seethink.benchmarks.table.rows import BadRows, Question, open_table, read_question
from seethink.benchmarks.table.slots import PicturePlacer, Placed
from seethink.core.errors import UserError, announce, first_few, unknown
from seethink.core.guesses import LEFT_OUT, record
from seethink.core.items import Example, Item, Label
from seethink.files.digests import HashedFile, file_digest
from seethink.files.tables import class_names, read_table

_SHOWN_CAUSES = 10


def picture_name(written: str) -> str:
    return "/".join(steps_of(written))


def listed_hub_patterns(listing: Callable[[], tuple[list[str], str]], needs: Needs) -> list[str]:
    return sources.hub_patterns(*listing(), Options(**needs.options))


def _sheet(
    file: HashedFile, table: Table, columns: Columns, captions: list[str], positions: Iterator[int], bad_rows: BadRows
) -> Sheet:
    names = class_names(file.path, columns.answer) if columns.answer else {}

    def read(number: int) -> Question:
        question = read_question(table, number, next(positions), columns, captions)
        if names and not question.options and not split_inline(question.text):
            question.answers[:0] = [names[answer] for answer in question.answers if answer in names]
        return question

    return Sheet(file, columns, bad_rows.map(read, table.rows), rival_paths(table, columns))


@functools.lru_cache(maxsize=16)
def _written_paths(file: HashedFile, options_json: str, encoding: str | None) -> frozenset[str]:
    """Cached by all that decides them, since a run asks three times and a sweep once more for each cell."""
    if not (opened := open_table(file, Options.model_validate_json(options_json), encoding)):
        return frozenset()
    sheet = _sheet(file, *opened, [], itertools.count(1), BadRows(are_skipped=True))  # `load` reports bad rows
    return frozenset(itertools.filterfalse(is_address, sheet.column_paths | sheet.rival_paths | sheet.loose_paths))


def linked_files(source: Path, needs: Needs) -> list[Path]:
    settings = Options(**needs.options)
    if not source.is_file() or not sources.holds_rows(source, settings):
        return []
    file = HashedFile(source, str(source), file_digest(source))
    paths = set(_written_paths(file, settings.model_dump_json(), needs.encoding))
    near = files_near(source.parent / (settings.picture_folder or ""), paths)
    index = FileIndex([HashedFile(path, str(path), "") for path in near])
    refused = PictureFinder(index, file, settings.picture_folder).refused(paths)
    return [path for path in near if path not in refused]


def embedded_pictures(files: Sequence[HashedFile], needs: Needs) -> Iterator[bytes]:
    options = Options(**needs.options)
    for file in sources.local_tables(files, options):
        for _, row in read_table(file.path, expected_names(options.columns), file.relative, options.sheet):
            cells = [
                *row.values(),
                *(field for cell in row.values() if isinstance(cell, dict) for field in cell.values()),
            ]
            yield from (entry for cell in cells for entry in pictures_in(cell) if isinstance(entry, bytes))


def _add_groups(sheet: Sheet, options: Options) -> None:
    """The split that the file's name gives, and the parts of each id. A column of the same name wins."""
    split = sources.split_of(sheet.file.relative)
    split = split if {split, "all"} & set(options.split) else ""
    for question in sheet.questions:
        parts = options.id_pattern and options.id_pattern.fullmatch(question.id)
        question.others = ({"split": split} if split else {}) | (parts.groupdict("") if parts else {}) | question.others


def _keep_chosen_split(sheet: Sheet, options: Options) -> None:
    """For a file that holds several splits itself."""
    held, chosen = {question.split for question in sheet.questions}, {split.casefold() for split in options.split}
    if len(held) > 1 and chosen - {"all"}:
        if chosen.isdisjoint(held):
            raise unknown("dataset.split", options.split[0], held, sheet.file.relative)
        sheet.questions[:] = [question for question in sheet.questions if question.split in chosen]
    elif chosen - {"all"} and chosen.isdisjoint(held) and any(held):
        record("split", f"{held.pop()}, the only one in the file")


def _read_sheets(files: Sequence[HashedFile], needs: Needs, bad_rows: BadRows) -> tuple[list[Sheet], list[str] | None]:
    """Also gives the columns of `dataset.breakdowns`, if that is set."""
    options, positions = Options(**needs.options), itertools.count(1)
    tables, sheets, breakdowns = sources.local_tables(files, options), [], list[str]()
    for file in tables:
        if not (opened := open_table(file, options, needs.encoding)):
            continue
        table, columns = opened
        captions = caption_columns(table, options.columns) if needs.reference_captions else []
        sheets.append(_sheet(file, table, columns, captions, positions, bad_rows))
        _add_groups(sheets[-1], options)
        _keep_chosen_split(sheets[-1], options)
        from_ids = list(options.id_pattern.groupindex) if options.id_pattern else []
        breakdowns += [name for name in options.breakdowns if name in from_ids]
        breakdowns += named_columns([n for n in options.breakdowns if n not in from_ids], table, "breakdowns") or []
        if unused := [name for name in unused_texts(table, columns, options.columns) if name not in captions]:
            record("text that no prompt shows", f"{', '.join(unused)} (to show it, set dataset.columns.hint)")
    if not sheets:
        found = f"{first_few([file.relative for file in tables])} has no rows" if tables else "it holds no table"
        raise UserError(f"dataset.source: {found}. Give a CSV, TSV, JSON, parquet or xlsx file of questions.")
    return sheets, breakdowns if options.breakdowns else None


def _with_unique_ids(questions: Sequence[Question], bad_rows: BadRows) -> list[Question]:
    by_id = defaultdict(list)
    for question in questions:
        by_id[question.id].append(question)
    for first, *others in by_id.values():
        for question, twin in [*((other, first) for other in others), *((first, other) for other in others[:1])]:
            bad_rows.reject(
                f"{question.where}: the id '{question.id}' is a duplicate of the one in {twin.where}. Change one, or "
                "number the rows with dataset.columns.id=none."
            )
    return [question for question in questions if len(by_id[question.id]) == 1]


def _example(question: Question, placed: Placed, grouper: Grouper) -> Example:
    details = {"options": placed.options, "as_written": placed.as_written}
    item = Item(
        question.id,
        placed.text,
        placed.pictures,
        grouper.groups(question),
        placed.cluster,
        {key: value for key, value in details.items() if value} | question.details,
        tuple(question.captions),
    )
    answer, also = next(iter(question.answers), None), question.answers[1:]
    return Example(item, Label(question.id, answer, details={"also": also} if also else {}))


def _place_pictures(
    sheets: Sequence[Sheet], questions: Sequence[Question], lookup: PictureLookup, bad_rows: BadRows
) -> dict[str, Placed]:
    """By id. Whether a row is left out never depends on the modality, so that runs stay comparable."""
    placed: dict[str, Placed] = {}
    captions_seen: dict[str, str] = {}
    good = set(map(id, questions))
    for sheet in sheets:
        own = (question for question in sheet.questions if id(question) in good)
        placed |= bad_rows.map(PicturePlacer(sheet, lookup, captions_seen).place, own)
    if bad_rows.are_skipped and any(picture.sha256 for own in placed.values() for picture in own.pictures):
        for key in [key for key, own in placed.items() if own.fault]:
            bad_rows.reject(placed.pop(key).fault)
    return placed


def load(files: Sequence[HashedFile], needs: Needs) -> Dataset:
    options = Options(**needs.options)
    bad_rows = BadRows(are_skipped=options.bad_rows == "skip")
    sheets, breakdowns = _read_sheets(files, needs, bad_rows)
    lookup = PictureLookup(sheets, files, options.picture_folder)
    questions = _with_unique_ids([question for sheet in sheets for question in sheet.questions], bad_rows)
    questions = settle_choices(questions, options, bad_rows, sheets[0].file.relative)
    placed = _place_pictures(sheets, questions, lookup, bad_rows)
    if not placed:
        raise UserError(f"dataset.source: every row is left out. The first: {bad_rows.causes[0]}")
    if count := len(bad_rows.causes):
        record(LEFT_OUT, f"{count:,} of {count + len(placed):,}")
        for cause in bad_rows.causes[:_SHOWN_CAUSES]:
            announce(f"left out: {cause}")
    grouper = Grouper(questions, breakdowns)
    examples = [_example(question, placed[question.id], grouper) for question in questions if question.id in placed]
    pictures = [picture for example in examples for picture in example.item.pictures]
    if not pictures:
        record("pictures", "none")
    is_described = needs.reference_captions and not any(picture.sha256 for picture in pictures)
    return Dataset(
        with_aggregate(examples, options, {question.id: question.others | question.fields for question in questions}),
        picture_paths=lookup.paths,
        picture_doubt="" if is_described else lookup.doubt,
        picture_faults={key: own.fault for key, own in placed.items() if own.fault},
    )
