"""The adapter for a plain table of answers, such as VLMEvalKit's result files and LLaVA's answer files."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import Response
from seethink.core.errors import UserError, unknown
from seethink.core.guesses import record
from seethink.files.ids import is_id_name
from seethink.files.pictures import PICTURE_COLUMNS, SUFFIXES
from seethink.files.printed import as_list, as_record
from seethink.files.tables import Row, column_name
from seethink.importers import answer_columns
from seethink.importers.answer_columns import LABELS, PICTURES, PROMPTS, QUESTIONS, ROLES, Columns, find_column
from seethink.importers.answers import Answer, AnswerSet, Stated

_LONGEST_PATH = 300  # a longer cell is the picture itself
_FAILED_CALL = "Failed to obtain answer via API"  # what VLMEvalKit stores in place of a reply


def _columns(rows: Iterable[tuple[int, Row]]) -> tuple[list[int], Columns]:
    """Return the rows' numbers, and the cells by column. Lines of JSON need not all have the same keys."""
    numbers: list[int] = []
    columns: dict[str, list[Any]] = {}
    for number, row in rows:
        if not row.keys() <= columns.keys():
            columns |= {name: [""] * len(numbers) for name in row if name not in columns}
        for name, cells in columns.items():
            cell = row.get(name, "")
            if name in PICTURE_COLUMNS and not (isinstance(cell, str) and len(cell) < _LONGEST_PATH):
                cell = ""
            cells.append(sys.intern(cell.strip()) if isinstance(cell, str) else cell)
        numbers.append(number)
    return numbers, columns


def _unwrapped(cell: Any) -> Any:
    """Return the text inside what a library gave: a list of one text or of letters, a chat, or a record."""
    if isinstance(cell, list) and (len(cell) == 1 or (cell and isinstance(cell[-1], dict) and "role" in cell[-1])):
        return _unwrapped(cell[-1])
    if isinstance(cell, list) and all(isinstance(entry, str) and len(entry) == 1 for entry in cell):
        return ", ".join(cell)
    if isinstance(cell, dict) and (key := "content" if cell.get("role") == "assistant" else "generated_text") in cell:
        return _unwrapped(cell[key])
    return cell


def _texts(cells: Sequence[Any], name: str, numbers: Sequence[int], path: Path) -> list[str]:
    texts = [cell if isinstance(cell, str) else _unwrapped(cell) for cell in cells]
    for number, text in zip(numbers, texts, strict=True):
        if not isinstance(text, str):
            raise UserError(f"{path}, row {number}: '{name}' holds a {type(text).__name__}. Give it as text.")
    return texts


def _replies(columns: Columns, name: str, numbers: Sequence[int], path: Path) -> list[str]:
    """Return the replies without what a script put around every one of them: a printed list, or the prompt."""
    replies = _texts(columns[name], name, numbers, path)
    if all(reply.startswith(("['", '["', "{'", "[{'")) for reply in replies if reply):
        with suppress(UserError):
            inner = [_unwrapped(as_list(reply) or as_record(reply)) for reply in replies]
            replies = [text if isinstance(text, str) else reply for text, reply in zip(inner, replies, strict=True)]
    for asked in (asked for asked in (*PROMPTS, *QUESTIONS) if asked in columns and asked != name and any(replies)):
        pairs = list(zip(replies, map(str, columns[asked]), strict=True))
        if all(prompt and reply.startswith(prompt) for reply, prompt in pairs if reply):
            record("replies", f"what follows their copy of `{asked}`")
            return [reply.removeprefix(prompt).strip() for reply, prompt in pairs]
    return replies


def _asked(columns: Columns, names: Sequence[str], blank: list[str]) -> list[str]:
    """Return the first of these columns, unless it holds a template or paths rather than each row's question."""
    name = find_column(columns, names)
    texts = [cell if isinstance(cell, str) else "" for cell in columns[name]] if name else blank
    is_template = name in PROMPTS and len(texts) > 1 and len(set(texts)) == 1
    return blank if is_template or texts[0].lower().endswith(SUFFIXES) else texts


def _response(reply: str, codes: Mapping[str, str], response: Callable[[str], Response]) -> Response:
    if reply.startswith(_FAILED_CALL):
        return Response(reply, "error")
    return response(codes.get(reply.removesuffix(".0"), reply) if codes else reply)


def read_answer_table(
    rows: Iterable[tuple[int, Row]], path: Path, own_id: str | None, stated: Stated, benchmark: object = None
) -> list[AnswerSet]:
    """Return a set of answers for each run that the table holds.

    `own_id` is the name of the dataset's id column, and `benchmark` is the benchmark's `import_export` module.
    """
    numbers, columns = _columns(rows)
    if not numbers:
        return []
    if {"status", "total", "groups"} <= columns.keys():  # its replies alone would get another score
        raise UserError(f"{path} belongs to a run of seethink. Give that run's folder to the other commands.")
    stated_id = column_name(stated.id_column or "none")
    for flag, name in (("--id-column", stated_id), ("--answer-column", column_name(stated.answer_column or "none"))):
        if name != "none" and name not in columns:
            raise unknown(f"column in {flag}:", name, columns, str(path))
    ids = {
        name: _texts(cells, name, numbers, path)
        for name, cells in columns.items()
        if name in (own_id, stated_id) or (is_id_name(name) and isinstance(_unwrapped(cells[0]), str))
    }
    paths = [name for name, values in ids.items() if values[0].lower().endswith(SUFFIXES)]
    pictured = next((name for name in (*PICTURES, *paths) if any(columns.get(name, ()))), None)
    if not (ids or pictured or find_column(columns, (*QUESTIONS, *PROMPTS))):
        raise UserError(f"{path}: no column is called id; it has {', '.join(columns)}. Name it with --id-column.")
    telling = answer_columns.run_columns(columns, ids, getattr(benchmark, "RUN_COLUMNS", ()))
    candidates = answer_columns.candidate_columns(columns, {*ids, *telling})
    answered = column_name(stated.answer_column or answer_columns.answer_column(columns, candidates, path))
    if not any(columns[answered]) and not stated.answer_column:
        raise UserError(f"{path}: the column '{answered}' is empty. Name the model's answers with --answer-column.")
    rivals = [name for name in candidates if columns[name] != columns[answered]]

    codes = {str(code): meaning for code, meaning in stated.answer_codes.items()}
    blank, response = [""] * len(numbers), getattr(benchmark, "recorded_response", Response)
    fields = (
        [_response(reply, codes, response) for reply in _replies(columns, answered, numbers, path)],
        _asked(columns, (*QUESTIONS, *PROMPTS), blank),
        _asked(columns, PROMPTS, blank),
        answer_columns.option_columns(columns, len(numbers)),
        map(str, columns.get(find_column(columns.keys() - {answered}, LABELS) or "", blank)),
        map(str, columns.get(pictured or "", blank)),
    )
    answers, runs, sets = list(map(Answer, numbers, *fields)), defaultdict(list), []
    for at, key in enumerate(zip(*(_texts(columns[own], own, numbers, path) for own in telling), blank, strict=True)):
        runs[key].append(at)
    for key, places in runs.items():
        origin = {name: value for name, value in zip(telling, key, strict=False) if value}
        roles = {role: origin.pop(role) for role in ROLES if role in origin}
        if "reasoner" not in roles and (model := find_column(origin, ("model", "model_name", "model_id"))):
            roles["reasoner"] = origin.pop(model)
        own_ids = {name: [values[at] for at in places] for name, values in ids.items()}
        own = [answers[at] for at in places]
        sets.append(AnswerSet(own, own_ids, roles, origin, places, column=answered, rival_columns=rivals))
    return sets
