"""From a source's files to tables, each with the whole spec that reads it."""

import dataclasses
import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from seethink.benchmarks.protocol import Needs
from seethink.benchmarks.table import Options, names, sources
from seethink.benchmarks.table.cells import Line, Table, flat_row
from seethink.benchmarks.table.conventions import describes_columns, gap_markers, propose_conventions
from seethink.benchmarks.table.pictures import PictureLookup
from seethink.benchmarks.table.propose import propose_columns, with_synonyms_merged
from seethink.benchmarks.table.spec import Proposal
from seethink.core.errors import UserError, first_few, unknown
from seethink.core.guesses import doubt, record
from seethink.files.digests import HashedFile
from seethink.files.tables import Rows, read_table

_WITHHELD = {"?", "hidden", "-"}
_WITHHELD_IF_MANY = {"-1", "NA", "nan"}  # as Hugging Face datasets, R and pandas write them
_FURTHER_ANSWERS = {"alt_answer", "alternative_answer", "other_answer", "accepted_answer", "aliase", "synonym"}


@dataclass
class Part:
    """Rows that one spec reads: those of consecutive files that have the same columns."""

    table: Table
    proposal: Proposal
    options: Options  # as the user stated them
    splits: frozenset[str] = frozenset()  # the rows to keep; none means all
    holds_shots: bool = False  # its rows are few-shot examples, which are never scored

    @functools.cached_property
    def _file_splits(self) -> dict[str, str]:
        named = {name: sources.split_of(name) for name in {line.file.relative for line in self.table.lines}}
        return {name: split for name, split in named.items() if {split, "all"} & set(self.options.split)}

    def split_of(self, line: Line) -> str:
        """Return the row's split: that of its `split` column, or else of its file's name if a split was asked for."""
        cell = line.cells.get("split")
        return cell.strip().casefold() if isinstance(cell, str) else self._file_splits.get(line.file.relative, "")

    def keeps(self, split: str) -> bool:
        """Return whether the rows of that split are wanted."""
        return not self.splits or split in self.splits

    @property
    def inferred(self) -> dict[str, str]:
        """What was proposed and not stated, by its key. A column that has its role's own name is no guess."""
        stated, spec = self.options.model_dump(), self.proposal.spec.model_dump()
        stated_columns, found = stated.pop("columns"), {}
        for role, value in spec.pop("columns").items():
            if value and not stated_columns[role] and role != "id" and value not in (role, [role]):
                found[f"{role} column"] = value if isinstance(value, str) else ", ".join(value)
        for key in (key for key, value in spec.items() if value != stated[key]):
            found[f"dataset.{key}"] = spec[key] if isinstance(spec[key], str) else first_few(list(spec[key]))
        return found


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


def _blank(table: Table, markers: Sequence[str]) -> Table:
    """Return the table with no text in the cells that hold one of the markers."""
    for cells in (line.cells for line in table.lines) if markers else ():
        cells.update({name: "" for name, cell in cells.items() if isinstance(cell, str) and cell.strip() in markers})
    return Table(table.lines)


def table_of(file: HashedFile, options: Options, encoding: str | None) -> Table:
    """Return one file's rows as a table."""
    lines = [Line(file, number, flat_row(row)) for number, row in read_rows(file, options, encoding)]
    return with_synonyms_merged(_blank(Table(lines[options.skip_rows :]), options.empty), options.columns)


def _blank_withheld_answers(part: Part) -> None:
    """Empty the answers of a split whose every answer is a placeholder such as `?`."""
    column, by_split = part.proposal.spec.columns.answer or "", defaultdict(list)
    for line in part.table.lines if column else ():
        by_split[part.split_of(line)].append(line.cells)
    placeholders = _WITHHELD | (_WITHHELD_IF_MANY if part.table.lines[1:] else set())
    for rows in by_split.values():
        first = str(rows[0].get(column)).strip()
        if first in placeholders and all(str(row.get(column)).strip() == first for row in rows):
            record("withheld answers", first)
            for row in rows:
                row[column] = ""


def _give_probes_pictures(table: Table, proposal: Proposal) -> None:
    """Copy the pictures of each item into those of its probes that have none."""
    columns = proposal.spec.columns
    if not columns.probe_of:
        return
    by_id = {str(line.cells.get(columns.id or "", at)).strip(): line.cells for at, line in enumerate(table.lines, 1)}
    copied = [*columns.pictures, *filter(None, [columns.picture_bytes])]
    for cells in (line.cells for line in table.lines):
        if (probed := by_id.get(str(cells.get(columns.probe_of)).strip())) and not any(map(cells.get, copied)):
            cells.update({name: probed.get(name, "") for name in [*copied, *columns.caption]})


def _part(table: Table, options: Options, lookup: PictureLookup) -> Part:
    proposal = propose_columns(table, options, functools.partial(lookup.names_files, table.lines))
    if options.skip_rows is None and describes_columns(table, proposal.spec):
        table = Table(table.lines[1:])
        proposal.spec = proposal.spec.model_copy(update={"skip_rows": 1})
        proposal.doubts["skip_rows"] = "the first row seems to describe the columns. If it is a question, set 0"
    if not options.empty and (markers := gap_markers(table, proposal.spec)):
        table, proposal.spec = _blank(table, markers), proposal.spec.model_copy(update={"empty": markers})
    part = Part(table, proposal, options)
    _blank_withheld_answers(part)
    _give_probes_pictures(table, proposal)
    propose_conventions(table, proposal)
    further = [name for name in proposal.unused if names.stem_of(name) in _FURTHER_ANSWERS or name == "answer_2"]
    if further and table.columns[further[0]] and not proposal.spec.columns.options and not options.columns.unused:
        fix = f"If its answers are right too, put them all in `{proposal.spec.columns.answer}` as a JSON list"
        doubt("doubtful_labels", proposal.table, f"the column `{further[0]}` is not used. {fix}.")
    return part


def _parts(files: Sequence[HashedFile], options: Options, needs: Needs, lookup: PictureLookup) -> list[Part]:
    def own_columns(table: Table) -> set[str]:
        return {name for name in table.lines[0].cells if not table.is_field(name)}

    tables = (table for file in files if (table := table_of(file, options, needs.encoding)).lines)
    runs = (list(alike) for _, alike in itertools.groupby(tables, own_columns))
    joined = (Table([line for table in run for line in table.lines]) if run[1:] else run[0] for run in runs)
    return [_part(table, options, lookup) for table in joined]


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
        held = set(map(part.split_of, part.table.lines))
        if len(held) > 1 and "split" in part.table.columns:
            if chosen.isdisjoint(held):
                raise unknown("dataset.split", options.split[0], held, part.proposal.table)
            part.splits = chosen
            if needs.shots_split in held - chosen:
                parts.append(dataclasses.replace(part, splits=frozenset([str(needs.shots_split)]), holds_shots=True))
        elif chosen.isdisjoint(held) and any(held):
            record("split", f"{held.pop()}, the only one in the file")
    parts += [dataclasses.replace(part, holds_shots=True) for part in _parts(shots, options, needs, lookup)]
    return parts, lookup
