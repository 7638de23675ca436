"""A plain table of ids and answers, for any benchmark. Its own labels and marks never count."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import Response
from seethink.core.errors import UserError, unknown
from seethink.core.guesses import doubt, record, settle
from seethink.files.ids import ID_COLUMNS, id_columns, is_id_name
from seethink.files.pictures import PICTURE_COLUMNS, SUFFIXES
from seethink.files.printed import as_list, as_record
from seethink.files.tables import column_name, find_column, read_keyed_rows, read_table
from seethink.importers.answers import Answer, AnswerSet

Columns = Mapping[str, list[Any]]

_USUAL = ("guess", "prediction", "response", "answer")
EXPECTED = (*ID_COLUMNS, *_USUAL, "pred", "output", "question")
_BY_A_MODEL = re.compile(
    r"(?:^|_)(?:pred|prediction|predicted|guess|response|reply|output|completion|generation|generated)s?(?:_|\d|$)"
    r"|^(?:model|llm|ai|gpt|final|extracted|parsed)_(?:answer|ans|choice|label)$|预测|模型(?:回答|答案|输出)"
)
_EXTRACTED = re.compile("parsed|extracted")
# A model wrote these too, but mostly not as its answer: `judge_response`, `generated_caption`.
_BESIDE_THE_ANSWER = re.compile(r"judge|grader|critic|evaluat|gpt_eval|(?:caption|description|summary|question)s?$")
# These words rule a column out, as in `expected_output` and `response_time`.
_NO_REPLY = re.compile(
    r"(?:^|_)(?:gold|gt|truth|true|target|reference|expected|correct|hit|acc|accuracy|score|match|status|error|id|"
    r"time|timestamp|seconds|latency|tokens|length|cost|confidence|prob|probability|logprob)s?(?:_|$)"
)
_ABOUT_THE_ITEM = re.compile(
    r"(?:\w+_)?(?:category|subject|topic|split|type|level|difficulty|source|hint|note|comment)s?"
    r"|options|choices|label|solution|key|explanation|rationale|reasoning|thinking|context|caption|date|metadata|[a-m]"
)
_QUESTIONS = ("question", "prompt", "query", "input")
_LABELS = ("answer", "gt_answer", "correct_answer", "gold_answer", "ground_truth", "gt", "gold", "target", "label")
_ROLES = ("captioner", "summariser", "reasoner")
# Rows that differ in any of these, or in a role, belong to different runs.
_RUN_COLUMNS = ("run_id", "run", "model", "experiment")
# These do so only if they vary: the first ones always, and the others where an item has several rows.
_MODEL_NAMES = ("model_name", "model_id")
_REPEATS = ("seed", "epoch", "trial", "repeat", "attempt", "temperature", "checkpoint", "step", "method", "setting")
_ONE_OPTION = re.compile(r"(?:(?:option|choice|opt?)_?)?[a-m]|(?:option|choice|opt)_?\d{1,2}")
_PRINTED_REPLY = re.compile(r"""\[['"]|\[?\{'""")
_PICTURES = (*PICTURE_COLUMNS, "image_id", "img_id", "image_name", "imgname")
_LONGEST_PATH = 300  # a longer cell is the picture itself
_FAILED_CALL = "Failed to obtain answer via API"  # what VLMEvalKit stores in place of a reply


def _columns(path: Path, expected: Collection[str], is_keyed: bool) -> tuple[list[int], Columns]:
    """The rows' numbers, and the cells by column. Lines of JSON need not all have the same keys."""
    numbers: list[int] = []
    columns: dict[str, list[Any]] = {}
    for number, row in read_keyed_rows(path, "id", "prediction") if is_keyed else read_table(path, expected):
        for name in row.keys() - columns.keys() and row:
            columns.setdefault(name, [""] * len(numbers))
        for name, cells in columns.items():
            cell = row.get(name, "")
            if name in PICTURE_COLUMNS and name not in expected:
                cell = cell if isinstance(cell, str) and len(cell) < _LONGEST_PATH else ""
            cells.append(sys.intern(cell.strip()) if isinstance(cell, str) else cell)
        numbers.append(number)
    return numbers, columns


def _named(name: str, columns: Columns, flag: str, path: Path) -> str:
    if column_name(name) not in columns:
        raise unknown(f"column in {flag}:", name, columns, str(path))
    return column_name(name)


def _could_answer(columns: Columns, taken: Collection[str]) -> list[str]:
    names = (name for name in columns if name not in taken and not is_id_name(name) and not _NO_REPLY.search(name))
    free = [name for name in names if _BY_A_MODEL.search(name) or not _ABOUT_THE_ITEM.fullmatch(name)]
    return [name for name in free if any(columns[name]) or name == "answer" or _BY_A_MODEL.search(name)]


def _answer_column(columns: Columns, free: Sequence[str], path: Path) -> str:
    """`answer` usually holds the labels, so it counts only where no other column could hold a model's answers."""
    by_a_model = [name for name in free if _BY_A_MODEL.search(name)]
    by_a_model = [name for name in by_a_model if any(columns[name])] or by_a_model
    beside = [name for name in by_a_model if _BESIDE_THE_ANSWER.search(name)]
    by_a_model = [name for name in by_a_model if name not in beside]
    rivals = [name for name in _USUAL[:2] if name in by_a_model][:1] or by_a_model
    rivals = [name for name in rivals if not _EXTRACTED.search(name)] or rivals
    is_llavas = "answer_id" in columns or {"question_id", "prompt"} <= columns.keys()
    if not rivals and "text" in free and is_llavas:
        rivals = ["text"]
    if not rivals and beside:
        rivals = [*beside, *free]
    if not rivals and "answer" in free:
        if "question" in columns:  # the labels would score 100%
            raise UserError(
                f"{path} looks like the dataset itself. Name the column of a model's answers with --answer-column."
            )
        rivals = ["answer", *free]
    distinct = [name for at, name in enumerate(rivals) if all(columns[name] != columns[other] for other in rivals[:at])]
    if chosen := settle("model's answer column", distinct, key="--answer-column", where=path):
        return chosen
    raise UserError(
        f"{path}: no column is called prediction or response; it has {', '.join(columns)}. "
        "Name that of a model's answers with --answer-column."
    )


def _texts(columns: Columns, name: str, numbers: Sequence[int], path: Path) -> list[str]:
    texts = [cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for cell in columns[name]]
    for number, text in zip(numbers, texts, strict=True):
        if not isinstance(text, str):
            raise UserError(f"{path}, row {number}: '{name}' holds a {type(text).__name__}. Give it as text.")
    return texts


def _unwrapped(cell: Any) -> Any:
    """The text inside what a library returns: a list of one or of letters, a chat's message, or a record."""
    if isinstance(cell, list) and (len(cell) == 1 or (cell and isinstance(cell[-1], dict) and "role" in cell[-1])):
        return _unwrapped(cell[-1])
    if isinstance(cell, list) and all(isinstance(entry, str) and re.fullmatch("[A-M]", entry) for entry in cell):
        return ", ".join(cell)
    if isinstance(cell, dict) and (key := "content" if cell.get("role") == "assistant" else "generated_text") in cell:
        return _unwrapped(cell[key])
    return cell


def _replies(columns: Columns, name: str, numbers: Sequence[int], path: Path) -> list[str]:
    """Without what stands around every one of them, which is the script's doing and not the model's."""
    cells = list(map(_unwrapped, columns[name]))
    if any(cells) and all(isinstance(cell, str) and _PRINTED_REPLY.match(cell) for cell in cells if cell):
        with suppress(UserError):
            inner = [_unwrapped(as_list(cell, "") or as_record(cell)) for cell in cells]
            cells = [text if isinstance(text, str) else cell for text, cell in zip(inner, cells, strict=True)]
    replies = _texts({name: cells}, name, numbers, path)
    for asked in (asked for asked in reversed(_QUESTIONS) if asked in columns and asked != name and any(replies)):
        pairs = [(reply, str(prompt)) for reply, prompt in zip(replies, columns[asked], strict=True)]
        if all(prompt and reply.startswith(prompt) for reply, prompt in pairs if reply):
            record("replies", f"what follows their copy of `{asked}`")
            return [reply.removeprefix(prompt).strip() for reply, prompt in pairs]
    return replies


def _listed(cell: Any) -> list[Any]:
    cell = as_record(cell)
    if isinstance(cell, dict):
        return cell["text"] if isinstance(cell.get("text"), list) else [cell[key] for key in _in_order(cell)]
    with suppress(UserError):
        return as_list(cell, "") or str(cell).split("\n" if "\n" in str(cell) else "|")
    return []


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (len(name), name))


def _options(columns: Columns, count: int) -> list[tuple[str, ...]]:
    series = _in_order(filter(_ONE_OPTION.fullmatch, columns))
    series = [name for name in series if len(name) == 1] if {"a", "b"} <= columns.keys() else series
    listed: Iterable[Sequence[Any]] = [()] * count
    if name := find_column(columns, ("index2ans", "shuffled_options", "shuffled_choices", "options", "choices")):
        listed = map(_listed, columns[name])
    if {"a", "b"} <= columns.keys() or (series[1:] and not name):
        listed = zip(*(columns[name] for name in series), strict=True)
    return [tuple(str(cell) for cell in cells if cell) for cells in listed]


def read_answer_table(
    path: Path,
    response: Callable[[str], Response],
    run_columns: Sequence[str],
    own_id: str | None,
    id_column: str | None,
    answer_column: str | None,
    is_keyed: bool,
) -> list[AnswerSet]:
    """`own_id` is the name of the dataset's id column. `id_column` and `answer_column` are the user's."""
    stated = [column_name(name) for name in (own_id, id_column, answer_column) if name]
    numbers, columns = _columns(path, {*EXPECTED, *stated}, is_keyed)
    if not numbers:
        return []
    if {"status", "total", "groups"} <= columns.keys():  # its replies alone would score otherwise
        raise UserError(f"{path} belongs to a run of seethink. Give that run's folder to the other commands.")
    if is_keyed and own_id == "id" and columns.get("record_id", columns["id"]) != columns["id"]:
        own_id = None  # the keys and the records' own ids are two readings
    ids = [_named(id_column, columns, "--id-column", path)] if id_column else id_columns(columns, own_id)
    asked = next((name for name in _QUESTIONS if name in columns), None)
    paths = [name for name in ids if str(columns[name][0]).lower().endswith(SUFFIXES)]
    pictured = next((name for name in (*_PICTURES, *paths) if any(columns.get(name, ()))), None)
    if not ids and not asked and not pictured:
        raise UserError(f"{path}: no column is called id; it has {', '.join(columns)}. Name it with --id-column.")
    telling = [name for name in (*_RUN_COLUMNS, *run_columns, *_ROLES) if name in columns]
    has_repeats = bool(ids) and len(set(zip(*(map(str, columns[n]) for n in (*ids, *telling)), strict=True))) < len(
        numbers
    )
    optional = (*_MODEL_NAMES, *(_REPEATS if has_repeats else ()))
    telling += [name for name in optional if name in columns and len(set(map(str, columns[name]))) > 1]
    free = _could_answer(columns, {*ids, *telling, *_MODEL_NAMES, *_REPEATS, *_QUESTIONS, *_PICTURES})
    answered = (
        _named(answer_column, columns, "--answer-column", path)
        if answer_column
        else _answer_column(columns, free, path)
    )
    is_in_doubt = not answer_column and not re.search("pred|guess|model", answered)
    rivals = [answered, *(name for name in free if columns[name] != columns[answered])] if is_in_doubt else []

    texts = {name: _texts(columns, name, numbers, path) for name in (*ids, *telling)}
    blank = [""] * len(numbers)
    targets = columns.get(find_column(columns.keys() - {answered}, _LABELS) or "", blank)
    prompts = columns.get(find_column(columns, _QUESTIONS[1:]) or "", blank)
    replies = _replies(columns, answered, numbers, path)
    if answered.endswith(("idx", "index")) and all(reply.isdecimal() for reply in replies if reply):
        doubt("doubtful_answers", path, f"`{answered}` may count the options, yet is read as text. Write the letters.")
    questions, pictures = (columns[name] if name else blank for name in (asked, pictured))
    rows = zip(numbers, replies, questions, targets, prompts, pictures, _options(columns, len(numbers)), strict=True)
    answers = [
        Answer(
            number,
            Response(text, "error") if text.startswith(_FAILED_CALL) else response(text),
            str(question),
            options,
            str(target),
            str(prompt),
            str(picture),
        )
        for number, text, question, target, prompt, picture, options in rows
    ]
    runs = defaultdict(list)
    for index, key in enumerate(zip(*(texts[name] for name in telling), blank, strict=True)):
        runs[key].append(index)
    sets = []
    for key, indices in runs.items():
        origin = {name: value for name, value in zip(telling, key, strict=False) if value}
        roles = {role: origin.pop(role) for role in _ROLES if role in origin}
        for name in ("model", *_MODEL_NAMES):
            if name in origin and "reasoner" not in roles:
                roles["reasoner"] = origin.pop(name)
        sets.append(
            AnswerSet(
                [answers[index] for index in indices],
                {name: [texts[name][index] for index in indices] for name in ids},
                roles,
                origin,
                quotes_questions=asked == "question",
                rival_columns=rivals,
            )
        )
    return sets
