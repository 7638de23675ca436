"""From a source's files to tables, each with the whole spec that reads it."""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from seethink.benchmarks.protocol import Needs
from seethink.benchmarks.table import Options, names, sources
from seethink.benchmarks.table.cells import Line, Table, flat_row
from seethink.benchmarks.table.conventions import describes_columns, gap_markers, propose_conventions
from seethink.benchmarks.table.pictures import PictureLookup, paths_in
from seethink.benchmarks.table.propose import propose_columns
from seethink.benchmarks.table.spec import ColumnNames, Proposal
from seethink.core.errors import UserError, first_few, unknown
from seethink.core.guesses import record
from seethink.files.digests import HashedFile
from seethink.files.tables import Rows, read_table

_WITHHELD = {"?", "hidden", "-"}
_WITHHELD_IF_MANY = {"-1", "NA", "nan"}  # as Hugging Face datasets, R and pandas write them


@dataclass
class Part:
    """Rows that one spec reads: those of consecutive files that have the same columns."""

    table: Table
    proposal: Proposal
    splits: frozenset[str] = frozenset()  # the rows to keep; none means all
    holds_shots: bool = False  # its rows are few-shot examples, which are never scored


def read_rows(file: HashedFile, options: Options, encoding: str | None) -> Rows:
    """Return a file's rows as the spec's file format gives them."""
    return read_table(
        file.path,
        names.expected_names(options.columns),
        file.relative,
        options.sheet,
        encoding=encoding,
        separator="\t" if options.separator == "tab" else options.separator,
        header=options.header,
        rows=options.rows,
    )


def _blank(lines: list[Line], markers: Sequence[str]) -> Table:
    """Return the rows as a table, with no text in the cells that hold one of the markers."""
    for cells in (line.cells for line in lines) if markers else ():
        cells.update({name: "" for name, cell in cells.items() if isinstance(cell, str) and cell.strip() in markers})
    return Table(lines)


def table_of(file: HashedFile, options: Options, encoding: str | None) -> Table:
    """Return one file's rows. A row's split is in its `split` column, or in the file's name if it was asked for."""
    named = sources.split_of(file.relative)
    named, lines = named if {named, "all"} & set(options.split) else "", []
    for number, row in read_rows(file, options, encoding):
        split = cell.strip().casefold() if isinstance(cell := row.get("split"), str) else named
        lines.append(Line(file, number, flat_row(row), split))
    return _blank(lines[options.skip_rows :], options.empty)


def _blank_withheld_answers(table: Table, column: str) -> None:
    """Empty the answers of a split whose every answer is a placeholder such as `?`."""
    by_split = defaultdict(list)
    for line in table.lines:
        by_split[line.split].append(line.cells)
    for rows in by_split.values():
        first = str(rows[0].get(column)).strip()
        is_placeholder = first in _WITHHELD or (first in _WITHHELD_IF_MANY and len(table.lines) > 1)
        if is_placeholder and all(str(row.get(column)).strip() == first for row in rows):
            record("withheld answers", first)
            for row in rows:
                row[column] = ""


def _borrow_pictures(table: Table, columns: ColumnNames) -> None:
    """Copy pictures between rows: to an item's probes that have none, and to a row that names another's id instead.

    That is how VLMEvalKit writes a repeated picture.
    """
    by_id = {str(line.cells.get(columns.id or "", at)).strip(): line.cells for at, line in enumerate(table.lines, 1)}
    copied = [*columns.pictures, *filter(None, [columns.picture_bytes])]
    for name, cells in itertools.product(columns.pictures, (line.cells for line in table.lines)):
        holder = by_id.get(cell.strip()) if isinstance(cell := cells.get(name), str) else None
        if columns.id and holder and not isinstance(holder.get(name, ""), str):
            cells[name] = holder[name]
    for cells in (line.cells for line in table.lines) if columns.probe_of else ():
        if (probed := by_id.get(str(cells.get(str(columns.probe_of))).strip())) and not any(map(cells.get, copied)):
            cells.update({name: probed.get(name, "") for name in [*copied, *columns.caption]})


def _part(table: Table, options: Options, lookup: PictureLookup) -> Part:
    lines = table.lines
    proposal = propose_columns(table, options, lambda name: bool(lookup.find(lines[0].file, paths_in(lines, [name]))))
    columns = proposal.spec.columns
    if options.skip_rows is None and describes_columns(table, columns):
        table = Table(lines[1:])
        proposal.fill("skip_rows", 1)
        proposal.doubts["skip_rows"] = "the first row seems to describe the columns. If it is a question, set 0"
    if not options.empty and (markers := gap_markers(table, columns)):
        table = _blank(table.lines, markers)
        proposal.fill("empty", markers)
    _blank_withheld_answers(table, columns.answer or "")
    if columns.pictures or columns.probe_of:
        _borrow_pictures(table, columns)
    propose_conventions(table, proposal)
    return Part(table, proposal)


def _parts(files: Sequence[HashedFile], options: Options, needs: Needs, lookup: PictureLookup) -> list[Part]:
    tables = (table for file in files if (table := table_of(file, options, needs.encoding)).lines)
    runs = itertools.groupby(tables, lambda table: {name for name in table.lines[0].cells if "." not in name})
    return [_part(Table([line for table in run for line in table.lines]), options, lookup) for _, run in runs]


def read_parts(files: Sequence[HashedFile], needs: Needs) -> tuple[list[Part], PictureLookup]:
    """Return the source's rows with their specs, those to score first, and the lookup for their pictures."""
    options = Options(**needs.options)
    lookup = PictureLookup(files, options.picture_folder)
    scored, shots = sources.local_tables(files, options, needs)
    if not (parts := _parts(scored, options, needs, lookup)):
        found = f"{first_few([file.relative for file in scored])} has no rows" if scored else "it holds no table"
        raise UserError(f"dataset.source: {found}. Give a CSV, TSV, JSON, parquet or xlsx file of questions.")
    chosen = frozenset(split.casefold() for split in options.split) - {"all"}
    for part in list(parts) if chosen else ():  # a file may hold several splits itself
        held = {line.split for line in part.table.lines}
        if len(held) > 1 and "split" in part.table.columns:
            if chosen.isdisjoint(held):
                raise unknown("dataset.split", options.split[0], held, part.table.name)
            part.splits = chosen
            if needs.shots_split in held - chosen:
                parts.append(dataclasses.replace(part, splits=frozenset([str(needs.shots_split)]), holds_shots=True))
        elif chosen.isdisjoint(held) and any(held):
            record("split", f"{held.pop()}, the only one in the file")
    parts += [dataclasses.replace(part, holds_shots=True) for part in _parts(shots, options, needs, lookup)]
    return parts, lookup
