"""A table's rows as questions, before anything that needs the other rows is settled."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from seethink.benchmarks.table import LETTERS, Options
from seethink.benchmarks.table.cells import Table, as_text, is_picture, light_row, pictures_in
from seethink.benchmarks.table.columns import Columns, expected_names, find_columns, with_synonyms_merged
from seethink.benchmarks.table.options import own_labels, read_options
from seethink.benchmarks.table.picture_columns import REVEALING
from seethink.benchmarks.table.tags import named_files, tag_numbers
from seethink.core.errors import UserError
from seethink.core.guesses import record
from seethink.core.items import Picture
from seethink.files.digests import HashedFile
from seethink.files.printed import as_list, as_record
from seethink.files.tables import Row, read_table

Given = TypeVar("Given")
Made = TypeVar("Made")

_GAPS = ("nan", "NA", "<NA>")


@dataclass(slots=True, kw_only=True)
class Question:
    where: str
    id: str
    text: str
    cells: list[list[str | Picture]]  # for each picture column: paths, or pictures that the table itself holds
    contents: list[Picture]  # the files of those paths, where the table holds them too
    solution_tags: set[int]  # the numbers of the pictures that its solution mentions
    captions: list[str]
    options: list[str]  # an option that is a picture has that picture's name
    option_pictures: dict[str, Picture]
    answers: list[str]
    type: str
    cluster: str
    others: dict[str, str]  # the text of its unused columns
    fields: dict[str, str]  # the same, inside nested records
    details: dict[str, Any] = field(default_factory=dict)
    notation: str | None = None  # of its answer, where that is its own and not the table's
    as_written: str | None = None  # its text with the options inside, where it is to be asked that way

    @property
    def split(self) -> str:
        return self.others.get("split", "").casefold()

    @property
    def all_text(self) -> str:
        return "\n".join([self.text, *self.options])

    @property
    def loose_paths(self) -> list[str]:
        """What its tags and options name. These are pictures only if there is such a file."""
        options = [
            option
            for option in self.options
            if "." in option and is_picture(option) and option not in self.option_pictures
        ]
        return [*named_files(self.all_text), *options]


class BadRows:
    """One bad row stops the run, unless the user has asked to leave such rows out."""

    def __init__(self, are_skipped: bool) -> None:
        self.are_skipped = are_skipped
        self.causes: list[str] = []

    def reject(self, cause: object) -> None:
        if not self.are_skipped:
            raise UserError(f"{cause} To leave out such rows and count them, set dataset.bad_rows=skip.")
        self.causes.append(str(cause))

    def map(self, function: Callable[[Given], Made], rows: Iterable[Given]) -> list[Made]:
        made = []
        for row in rows:
            try:
                made.append(function(row))
            except UserError as error:
                self.reject(error)
        return made


def _stands_for_gaps(marker: str, table: Table, columns: Columns) -> bool:
    """As in a table that went through R, or through pandas and `str`. One option alone could really be `nan`."""
    most = max(sum(row.get(name) == marker for name in columns.options) for row in table.rows.values())
    *earlier, last = [table.columns[name].count(marker) for name in columns.options] or [0]
    ends_rows = last > 1 and not any(earlier)
    return most > bool(earlier) or ends_rows or any(marker in table.columns[name] for name in columns.hint)


def open_table(file: HashedFile, options: Options, encoding: str | None) -> tuple[Table, Columns] | None:
    """None for a table without rows."""
    rows = read_table(file.path, expected_names(options.columns), file.relative, options.sheet, encoding=encoding)
    table = with_synonyms_merged(Table(file.relative, {n: light_row(row) for n, row in rows}), options.columns)
    if not table.rows:
        return None
    table = table.emptied(options.empty) if options.empty else table
    columns = find_columns(table, options.columns)
    if not options.empty and (markers := [marker for marker in _GAPS if _stands_for_gaps(marker, table, columns)]):
        record("empty cells", f"{', '.join(markers)} (dataset.empty)")
        table = table.emptied(markers)
    return table, columns


def _without_records(cell: Any) -> Any:
    """SQuAD's and VQA's layouts keep the accepted answers in records. Any other text is itself the answer."""
    held = as_record(cell)
    if isinstance(held, dict) and isinstance(held.get("text"), list):
        return held["text"]
    if isinstance(held, list) and held and all(isinstance(entry, dict) for entry in held):
        for key in ("answer", "text"):
            if all(key in entry and (key == "answer" or "answer_start" in entry) for entry in held):
                record("answers in records", f"any `{key}` of a row is right")
                return list(dict.fromkeys(str(entry[key]) for entry in held))
    return cell


def _answers(cell: Any, where: str) -> list[str]:
    cell = _without_records(cell)
    listed = as_list(cell, where)
    # In text, [0, 1] is likelier an interval than two answers.
    is_list = listed is not None and (isinstance(cell, list) or "'" in cell or '"' in cell)
    return list(filter(None, (as_text(answer, "answer", where) for answer in (listed or [] if is_list else [cell]))))


def _captions(row: Row, columns: list[str], where: str) -> list[str]:
    cells = ((name, row.get(name) or "") for name in columns)
    captions = [as_text(text, name, where) for name, cell in cells for text in as_list(cell, where) or [cell]]
    while captions and not captions[-1]:
        captions.pop()
    return captions


def _answer_format(unit: str, decimals: str, where: str) -> tuple[str, dict[str, Any]]:
    """The sentence that asks for a unit or for rounding, and the item's details that say the same."""
    places = decimals.removesuffix(".0")
    if places and not (places.isdecimal() and len(places) < 3):
        raise UserError(f"{where}: '{decimals}' is no number of decimal places. Give a whole number.")
    wishes = [f"in {unit}"] * bool(unit) + [f"to {places} decimal place{'s' * (places != '1')}"] * bool(places)
    details = {"unit": unit or None, "decimals": int(places) if places else None}
    sentence = f"Give the answer {', '.join(wishes)}." if wishes else ""
    return sentence, {key: value for key, value in details.items() if value is not None}


def _pictures(cell: Any) -> list[str | Picture]:
    return [entry for entry in pictures_in(cell) if not isinstance(entry, bytes)] if cell else []


def read_question(table: Table, number: int, position: int, columns: Columns, captions: list[str]) -> Question:
    """`position` is the id where the table has no column for it."""
    row, where = table.rows[number], f"{table.name}, row {number}"

    def text(column: str | None) -> str:
        return as_text(row.get(column or "", ""), column or "", where)

    item_id = text(columns.id) if columns.id else str(position)
    if not item_id:
        raise UserError(f"{where}: the id is empty. Fill it in.")
    cells = [_pictures(row.get(name, "")) for name in columns.pictures.names]
    contents = [entry for entry in _pictures(row.get(columns.pictures.content or "", "")) if isinstance(entry, Picture)]
    if contents and len(cells[0]) != len(contents):
        cells, contents = [list(contents)], []
    if columns.question and not text(columns.question) and not (any(cells) and columns.asks_by_picture):
        fix = "write <image> if the picture holds it" if any(cells) else "remove the row"
        raise UserError(f"{where}: the question is empty. Fill it in, or {fix}.")
    options = read_options([row.get(name, "") for name in columns.options], where)
    wish, details = _answer_format(text(columns.unit), text(columns.decimals), where) if not options else ("", {})
    answers = _answers(row.get(columns.answer or "", ""), where)
    if columns.answer == "answerkey" and len(columns.options) == 1:
        labels = own_labels(row.get(columns.options[0]))
        if labels == [str(number) for number in range(1, len(options) + 1)]:
            answers = [LETTERS[labels.index(answer)] if answer in labels else answer for answer in answers]
    used = columns.used
    others = {name: cell.strip() for name, cell in row.items() if name not in used and isinstance(cell, str)}
    return Question(
        where=where,
        id=item_id,
        text="\n".join(filter(None, [*map(text, columns.hint), text(columns.question), wish])),
        cells=cells,
        contents=contents,
        solution_tags={
            n for name, cell in others.items() if "<" in cell and REVEALING.search(name) for n in tag_numbers(cell)
        },
        captions=_captions(row, captions, where),
        options=[option.name if isinstance(option, Picture) else option for option in options],
        option_pictures={option.name: option for option in options if isinstance(option, Picture)},
        answers=answers,
        type=text(columns.type),
        cluster=text(columns.cluster),
        others={name: cell for name, cell in others.items() if not table.is_field(name)},
        fields={name: cell for name, cell in others.items() if table.is_field(name)},
        details=details,
    )
