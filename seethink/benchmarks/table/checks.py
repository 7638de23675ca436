"""The pass over a table's examples that finds bad rows, and labels that likely mean something else."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from seethink.benchmarks.table import LETTERS
from seethink.benchmarks.table.cells import Line
from seethink.core.errors import UserError, announce, first_few
from seethink.core.guesses import doubt, record
from seethink.core.items import Example

_MARKS = ("*", "✓", "✔", "✅")
_SPREADSHEET_ERRORS = {"#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#ERROR!"}
_FEW_WORDS = r"[A-Za-z]{3,20}(?: (?!or )[A-Za-z]{1,20}){0,2}"
# Short answers that are compared as they stand, and likely mean something else.
_SEVERAL_IN_ONE = re.compile(r"\w ?(?:\|\|?|<OR>|<AND>) ?\w|\A\[\d+(?:,? +\d+)+\]\Z")
_LISTED_WORDS = re.compile(
    rf"\A{_FEW_WORDS}(?:(?: ?[,;/\n] ?| or ){_FEW_WORDS})+\Z"
    r"""|\A(?:c?\(|[\[{])(?:['"“‘]|np\.|[A-Za-z]{3,20}[ ,\]])"""
)
_DECIMAL_COMMA = re.compile(r"\A-?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))\Z")


@dataclass(slots=True)
class Loaded:
    """An example with the row that it came from."""

    line: Line
    example: Example
    split: str
    picture_fault: str  # why a picture is missing


class BadRows:
    """One bad row stops the run, unless the user has asked to leave such rows out."""

    def __init__(self, are_skipped: bool) -> None:
        self.are_skipped = are_skipped
        self.causes: list[str] = []

    def reject(self, line: Line, cause: object) -> None:
        """Stop with the row's place and the cause, or count the row as left out."""
        if not self.are_skipped:
            raise UserError(f"{line.where}: {cause} To leave out such rows and count them, set dataset.bad_rows=skip.")
        self.causes.append(f"{line.where}: {cause}")


def good_rows(rows: Sequence[Loaded], bad_rows: BadRows) -> list[Loaded]:
    """Return the rows that have an id of their own, and an answer unless their whole split has none."""
    by_id = defaultdict(list)
    for row in rows:
        by_id[row.example.item.id].append(row)
    answered = {row.split for row in rows if row.example.label.answer is not None}
    if not answered:
        announce("the table has no answers, so this run cannot score. If it has, name them as dataset.columns.answer")
    gaps = {id(row) for row in rows if row.example.label.answer is None and row.split in answered}
    # Whether a row is left out never depends on the modality, so that runs stay comparable.
    skips_pictures = bad_rows.are_skipped and any(own.sha256 for row in rows for own in row.example.item.pictures)
    good = []
    for row in rows:
        item = row.example.item
        if len(twins := by_id[item.id]) > 1:
            other = twins[row is twins[0]]
            fix = "Change one, or number the rows with dataset.columns.id=none."
            bad_rows.reject(row.line, f"the id '{item.id}' is a duplicate of the one in {other.line.where}. {fix}")
        elif id(row) in gaps:
            bad_rows.reject(row.line, f"the answer is empty, as in {len(gaps):,} rows in all. Fill in or remove them.")
        elif item.details.get("probe_of", item.id) not in by_id:
            bad_rows.reject(row.line, f"it probes '{item.details['probe_of']}', which is no row's id. Fix that id.")
        elif skips_pictures and row.picture_fault:
            bad_rows.reject(row.line, row.picture_fault)
        else:
            good.append(row)
    return good


def _shows_its_answer(example: Example) -> bool:
    options = zip(LETTERS, example.item.details.get("options", ()), strict=False)
    marked = (letter for letter, text in options if text.startswith(_MARKS) or text.endswith((*_MARKS, "(correct)")))
    ending = example.item.text[-200:].casefold().rstrip(".").replace("：", ":").replace(": ", ":")
    answer = example.label.answer or "\0"
    return "".join(marked) == answer or ending.endswith((f"answer:{answer.casefold()}", f"答案:{answer.casefold()}"))


def warn_of_odd_labels(rows: Sequence[Loaded]) -> None:
    """Note the faults that lie in the data itself, which no spec can mend."""
    short = [
        row.example.label.answer or ""
        for row in rows
        if "options" not in row.example.item.details and not row.example.label.details
    ]
    fixes = {
        _SEVERAL_IN_ONE: "If they list several, write a JSON list",
        _LISTED_WORDS: "If any of them is right, write a JSON list",
        _DECIMAL_COMMA: "If that is a decimal comma, write a point",
    }
    for pattern, fix in fixes.items():
        if 20 * len(found := list(filter(pattern.search, short))) > len(rows):
            cause = f"{len(found):,} answers, such as '{found[0][:60]}', are each compared as one text"
            doubt("doubtful_labels", rows[0].line.file.relative, f"{cause}. {fix}.")

    def cells(example: Example) -> list[str | None]:
        return [example.item.text, example.label.answer, *example.item.details.get("options", ())]

    if lost := [row for row in rows if not _SPREADSHEET_ERRORS.isdisjoint(cells(row.example))]:
        cause = f"holds a spreadsheet's error such as #NAME?, as do {len(lost):,} rows in all"
        doubt("unread_cells", lost[0].line.where, f"{cause}. Fix them.")
    if 10 * len(shown := [row for row in rows if _shows_its_answer(row.example)]) > len(rows):
        cause = f"the question ends in its answer, or its right option is marked, as in {len(shown):,} rows in all"
        doubt("leaked_answers", shown[0].line.where, f"{cause}. The model will see that, so remove it.")
    bare = [row.example for row in rows if "options" not in row.example.item.details]
    if ids := [example.item.id for example in bare if example.label.answer in tuple("ABCDE")]:
        record("short answers that are a letter, with no options shown", first_few(ids))
