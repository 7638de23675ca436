"""The pass over a table's examples that finds bad rows, and labels that likely mean something else."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from seethink.benchmarks.table import LETTERS
from seethink.benchmarks.table.cells import Line
from seethink.benchmarks.table.names import stem_of
from seethink.benchmarks.table.spec import Proposal
from seethink.core.errors import announce
from seethink.core.guesses import doubt
from seethink.core.items import Example

_MARKS = ("*", "✓", "✔", "✅")
_CLOSING_MARKS = (*_MARKS, "(correct)")
_SPREADSHEET_ERRORS = {"#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#ERROR!"}
_FURTHER_ANSWERS = {"alt_answer", "alternative_answer", "other_answer", "accepted_answer", "aliase", "synonym"}
_FEW_WORDS = r"[A-Za-z]{3,20}(?: (?!or )[A-Za-z]{1,20}){0,2}"
# Short answers that are compared as they stand, and likely mean something else.
_ODD_ANSWERS = {
    re.compile(
        rf"\w ?(?:\|\|?|<OR>|<AND>) ?\w|\A\[\d+(?:,? +\d+)+\]\Z|\A{_FEW_WORDS}(?:(?: ?[,;/\n] ?| or ){_FEW_WORDS})+\Z"
        r"""|\A(?:c?\(|[\[{])(?:['"“‘]|np\.|[A-Za-z]{3,20}[ ,\]])"""
    ): "If they list several right answers, write a JSON list",
    re.compile(r"\A-?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))\Z"): "If that is a decimal comma, write a point",
}


@dataclass(slots=True)
class Loaded:
    """An example with the row that it came from."""

    line: Line
    example: Example
    fault: str  # why a picture of it is missing


def bad_rows(rows: Sequence[Loaded], skips: bool) -> dict[int, str]:
    """Return by position why a row is bad: its id is repeated, or it has no answer while others of its split have.

    Where bad rows are skipped, so are those that lack a picture. That holds in every modality, so that runs compare.
    """
    by_id = defaultdict(list)
    for row in rows:
        by_id[row.example.item.id].append(row)
    if not (answered := {row.line.split for row in rows if row.example.label.answer is not None}):
        announce("the table has no answers, so this run cannot score. If it has, name them as dataset.columns.answer")
    gaps = {at for at, row in enumerate(rows) if row.example.label.answer is None and row.line.split in answered}
    skips_pictures = skips and any(own.sha256 for row in rows for own in row.example.item.pictures)
    causes = {}
    for at, row in enumerate(rows):
        item = row.example.item
        if len(twins := by_id[item.id]) > 1:
            fix = "Change one, or number the rows with dataset.columns.id=none."
            causes[at] = f"the id '{item.id}' is a duplicate of the one in {twins[row is twins[0]].line.where}. {fix}"
        elif at in gaps:
            causes[at] = f"the answer is empty, as in {len(gaps):,} rows in all. Fill in or remove them."
        elif item.details.get("probe_of", item.id) not in by_id:
            causes[at] = f"it probes '{item.details['probe_of']}', which is no row's id. Fix that id."
        elif skips_pictures and row.fault:
            causes[at] = row.fault
    return {at: f"{rows[at].line.where}: {cause}" for at, cause in causes.items()}


def _shows_its_answer(example: Example) -> bool:
    options = zip(LETTERS, example.item.details.get("options", ()), strict=False)
    marked = [letter for letter, text in options if text.startswith(_MARKS) or text.endswith(_CLOSING_MARKS)]
    ending = example.item.text[-200:].casefold().rstrip(".").replace("：", ":").replace(": ", ":")
    answer = example.label.answer or "\0"
    return "".join(marked) == answer or ending.endswith((f"answer:{answer.casefold()}", f"答案:{answer.casefold()}"))


def warn_of_odd_labels(rows: Sequence[Loaded], proposal: Proposal) -> None:
    """Note the faults that lie in the data itself, which no spec can mend."""
    bare = [row.example for row in rows if "options" not in row.example.item.details]
    short = [example.label.answer or "" for example in bare if not example.label.details]
    for pattern, fix in _ODD_ANSWERS.items():
        if 20 * len(found := list(filter(pattern.search, short))) > len(rows):
            cause = f"{len(found):,} answers, such as '{found[0][:60]}', are each compared as one text"
            doubt("doubtful_labels", proposal.table, f"{cause}. {fix}.")
    further = [name for name in proposal.unused if stem_of(name) in _FURTHER_ANSWERS or name == "answer_2"]
    if short and further and not proposal.spec.columns.unused and any(row.line.cells.get(further[0]) for row in rows):
        fix = f"If its answers are right too, put them all in `{proposal.spec.columns.answer}` as a JSON list"
        doubt("doubtful_labels", proposal.table, f"the column `{further[0]}` is not used. {fix}.")

    def cells(example: Example) -> list[str | None]:
        return [example.item.text, example.label.answer, *example.item.details.get("options", ())]

    if lost := [row for row in rows if not _SPREADSHEET_ERRORS.isdisjoint(cells(row.example))]:
        cause = f"holds a spreadsheet's error such as #NAME?, as do {len(lost):,} rows in all"
        doubt("unread_cells", lost[0].line.where, f"{cause}. Fix them.")
    if 10 * len(shown := [row for row in rows if _shows_its_answer(row.example)]) > len(rows):
        cause = f"the question ends in its answer, or its right option is marked, as in {len(shown):,} rows in all"
        doubt("leaked_answers", shown[0].line.where, f"{cause}. The model will see that, so remove it.")
