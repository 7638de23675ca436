"""Which column holds what: as the user says, or else by its name and its content."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from seethink.benchmarks.table import ColumnNames
from seethink.benchmarks.table.cells import Table
from seethink.benchmarks.table.option_columns import columns_listing_options, find_options, refuse_unclaimed_options
from seethink.benchmarks.table.options import split_inline
from seethink.benchmarks.table.picture_columns import REVEALING, PictureColumns, find_pictures, numbered_series
from seethink.core.errors import UserError, unknown
from seethink.core.guesses import doubt, record, settle
from seethink.files.ids import ID_COLUMN, ID_COLUMNS, ROW_NUMBERS, counts_rows
from seethink.files.pictures import PICTURE_COLUMNS
from seethink.files.tables import column_name

# For each role, tiers of names. A later tier counts only if no earlier one fits, and rivals within a tier are refused.
_USUAL = {
    "question": (
        ("question",),
        ("questions", "prompt", "query", "problem", "题目", "问题"),
        ("question_text", "stem", "题干"),
    ),
    "hint": (("hint",),),
    "answer": (
        (
            *("answer", "answers", "correct_answer", "label", "target", "gold", "ground_truth", "答案"),
            *("gt", "gt_answer", "gold_answer", "true_answer", "reference_answer", "final_answer", "正确答案"),
        ),
        (
            "answerkey",
            "answer_key",
            "correct_option",
            "correct_choice",
            "correct_choice_idx",
            "answer_idx",
            "answer_index",
        ),
    ),
    "type": (("question_type",), ("type",)),
    "options": (
        ("options", "choices", "选项"),
        ("answer_options", "answer_choices", "option_list", "choice_list"),
    ),
}
_ID = re.compile(
    r"pid|idx|uuid|guid|题号|序号|(?:q|question|flip|problem|item|sample|example|instance)_?(?:id|idx|no|number)"
)
_CAPTION = re.compile(r"(?:reference_|image_|picture_)?(?:caption|description)s?(?:_?\d{1,2})?")
_NEEDED_TEXT = re.compile(
    r"context|passage|paragraph|article|premise|instruction|材料|(?:distractor|incorrect|wrong).*"
)
_FURTHER_ANSWERS = re.compile(
    r"(?:alt|alternat(?:iv)?e|other|accept(?:ed|able)|second)_answers?|answer_?[2-9]|(?:answer_)?(?:aliases|synonyms)"
)
_LONG_TEXT = 60
_SHORTEST_QUESTION = 25


@dataclass(frozen=True, kw_only=True)
class Columns:
    id: str | None
    question: str | None
    hint: list[str]
    answer: str | None
    type: str | None
    cluster: str | None
    unit: str | None
    decimals: str | None
    options: list[str]
    pictures: PictureColumns
    asks_by_picture: bool  # whether a row with a picture may go without a question

    @property
    def used(self) -> set[str | None]:
        single = (self.id, self.question, self.answer, self.cluster, self.unit, self.decimals, self.pictures.content)
        return {*single, *self.hint, *self.options, *(() if self.pictures.is_tentative else self.pictures.names)}


def _usual(role: str) -> list[str]:
    return [name for tier in _USUAL[role] for name in tier]


def expected_names(given: ColumnNames) -> set[str]:
    """They tell the header from a title above it."""
    own = [
        name for value in given.model_dump().values() for name in ([value] if isinstance(value, str) else value or ())
    ]
    usual = (name for role in _USUAL for name in _usual(role))
    return {*(column_name(name.removesuffix("?")) for name in own), *ID_COLUMNS, *PICTURE_COLUMNS, *usual}


def with_synonyms_merged(table: Table, given: ColumnNames) -> Table:
    for role, names in (
        {role: _usual(role) for role in _USUAL} | {"id": ID_COLUMNS, "pictures": PICTURE_COLUMNS}
    ).items():
        table = table if getattr(given, role) else table.merged(names)
    return table


def named_columns(written: Sequence[str] | str | None, table: Table, key: str) -> list[str] | None:
    """None leaves the choice to the usual names. `none` means no column, and `name?` one that may be absent."""
    found = []
    for name in [written] if isinstance(written, str) else written or ():
        if (column := column_name(name)) in table.columns or (column := column.removesuffix("?")) in table.columns:
            found.append(column)
        elif name == "none":
            return []
        elif not name.endswith("?"):
            raise unknown(f"column in dataset.{key}:", name, table.columns, table.name)
    return found or None


def _choose(table: Table, role: str, names: Iterable[str]) -> str | None:
    """Columns with the same content are one reading, not two."""
    distinct: list[str] = []
    for name in names:
        if all(table.columns[name] != table.columns[other] for other in distinct):
            distinct.append(name)
    if distinct == [role] and role != "id":  # a column with its role's own name is no guess
        return role
    return settle(f"{role} column", distinct, key=f"dataset.columns.{role}", where=table.name)


def _by_name(table: Table, role: str) -> str | None:
    present = [[name for name in tier if name in table.columns] for tier in _USUAL.get(role, ())]
    filled = [[name for name in tier if table.columns[name]] for tier in present]
    return _choose(table, role, next((tier for tier in (*filled, *(tier[:1] for tier in present)) if tier), []))


def _id_column(table: Table) -> str | None:
    """A column outside `ID_COLUMNS` counts only if it tells most rows apart, and repeats no value."""
    count = len(table.rows)
    usual = [name for name in ID_COLUMNS if name in table.columns]
    others = {name: table.texts(name) for name in table.columns if _ID.fullmatch(name)}
    unique = [name for name, values in others.items() if len(set(values)) == len(values) > count / 2]
    telling = [name for name in unique if not counts_rows(others[name])]
    # pandas' `index` would take another column's numbers for its own, and match each to the wrong row.
    if usual[:1] == ["index"] and counts_rows(index := table.texts("index")):
        usual = [name for name in telling if not set(index).isdisjoint(others[name])] or usual
    return _choose(table, "id", usual[:1] or telling or unique)


def caption_columns(table: Table, given: ColumnNames) -> list[str]:
    if own := named_columns(given.caption, table, "columns.caption"):
        return own
    readings = map(", ".join, numbered_series([name for name in table.columns if _CAPTION.fullmatch(name)]))
    if chosen := settle("caption column", readings, key="dataset.columns.caption", where=table.name):
        return chosen.split(", ")
    raise UserError(
        f"{table.name}: no column is called caption; it has {', '.join(table.columns)}. Set dataset.columns.caption."
    )


def _mean_length(table: Table, name: str) -> float:
    return sum(map(len, texts := table.texts(name))) / max(len(texts), 1)


def unused_texts(table: Table, columns: Columns, given: ColumnNames) -> list[str]:
    """The columns that a question might need, by their name or their length. Solutions are meant to be unused."""
    used = {*columns.used, *columns.pictures.rivals, *(_usual("question") if given.question else ())}
    unused = [name for name in table.columns if name.partition(".")[0] not in used and name not in used]
    return [
        name
        for name in unused
        if (_NEEDED_TEXT.fullmatch(name) and table.columns[name])
        or (_mean_length(table, name) > _LONG_TEXT and not REVEALING.search(name) and not _CAPTION.fullmatch(name))
    ]


def _might_be_question(table: Table, name: str) -> bool:
    texts = table.texts(name)
    are_phrases = len(set(texts)) == len(table.rows) and any(" " in text or not text.isascii() for text in texts)
    return are_phrases or _mean_length(table, name) > _SHORTEST_QUESTION or any(text[-1] in "?？" for text in texts)


def _often_empty(table: Table, question: str) -> bool:
    """A few empty questions are likelier lost than printed in their pictures."""
    empty, count = len(table.rows) - len(table.columns[question]), len(table.rows)
    if is_often := 2 * empty >= count or (empty > 1 and 10 * empty >= count):
        record("questions that are only a picture", f"{empty:,} of {count:,}")
    return is_often


def _check_question_is_in_pictures(table: Table, columns: Columns) -> None:
    unused = (name for name in table.columns if name not in columns.used and not REVEALING.search(name))
    is_quiz = columns.pictures.names and (columns.options or columns.answer == "answer")
    if not is_quiz or any(_might_be_question(table, name) for name in unused):
        raise UserError(
            f"{table.name}: no column is called question; it has {', '.join(table.columns)}. "
            "Name it as dataset.columns.question, or set that to none if the pictures hold the questions."
        )
    record("question column", "none (the pictures hold the questions)")


def find_columns(table: Table, given: ColumnNames) -> Columns:
    def own(role: str) -> list[str] | None:
        return named_columns(getattr(given, role), table, f"columns.{role}")

    single: dict[str, Any] = {}
    for role in ("id", "question", "answer", "type", "cluster", "unit", "decimals"):
        named = own(role)
        usual = None if named is not None else _id_column(table) if role == "id" else _by_name(table, role)
        single[role] = next(iter(named or ()), usual)
    is_llavas = {"question_id", "text"} <= table.columns.keys() and "text" not in (
        *single.values(),
        *(own("hint") or ()),
    )
    if is_llavas and not single["question"] and own("question") is None and _might_be_question(table, "text"):
        single["question"] = _choose(table, "question", ["text"])
    record(ID_COLUMN, single["id"] or ROW_NUMBERS)
    if (hint := own("hint")) is None:
        hint = list(filter(None, [_by_name(table, "hint")]))
    if (options := own("options")) is None:
        options = find_options(table, {*single.values(), *hint}, _by_name(table, "options"))
    named = own("pictures")
    pictures = (
        find_pictures(table, {*single.values(), *hint, *options})
        if named is None
        else PictureColumns(named, is_stated=True)
    )
    asks_by_picture = bool(pictures.names and single["question"]) and _often_empty(table, single["question"])
    columns = Columns(**single, hint=hint, options=options, pictures=pictures, asks_by_picture=asks_by_picture)

    if not columns.question and own("question") is None:
        _check_question_is_in_pictures(table, columns)
    if columns.answer and not options and own("options") is None:
        unused = [name for name in table.columns if name not in columns.used and not _CAPTION.fullmatch(name)]
        refuse_unclaimed_options(table, unused, columns.question, columns.answer)
        if further := [name for name in unused if _FURTHER_ANSWERS.fullmatch(name) and table.columns[name]]:
            fix = f"If its answers are right too, put them all in `{columns.answer}` as a JSON list"
            doubt("doubtful_labels", table.name, f"the column `{further[0]}` is not used. {fix}.")
        if columns.question and own("question") is None and not any(map(split_inline, table.texts(columns.question))):
            fuller = columns_listing_options(table, (n for n in unused if not REVEALING.search(n)), columns.answer)
            if rivals := list(fuller):
                key = "dataset.columns.question, or dataset.columns.options"
                settle(
                    "column that asks for the answers' letters", [columns.question, *rivals], key=key, where=table.name
                )
    return columns
