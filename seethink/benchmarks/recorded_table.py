"""A plain table of ids and answers, for any benchmark. Its own labels and marks are never read."""

from collections.abc import Callable
from pathlib import Path

from seethink.benchmarks.protocol import Recording, Response
from seethink.errors import UserError
from seethink.files.tables import read_table

_ID_COLUMNS = ("id", "flip_id", "question_id", "task_id")
_ANSWER_COLUMNS = ("guess", "prediction", "response", "answer")
_ROLES = ("captioner", "summariser", "reasoner")
# Rows that differ in any of these, or in a role, belong to different runs.
_RUN_COLUMNS = ("run_id", "run", "model", "experiment", "flip_set", "context_size")


def _column(row: dict[str, str], names: tuple[str, ...], path: Path) -> str:
    for name in names:
        if name in row:
            return name
    raise UserError(f"{path}: no column is called {' or '.join(names)}; it has {', '.join(row)}. Rename one.")


def read_recorded_table(
    path: Path, item_id: Callable[[str], str], response: Callable[[str], Response]
) -> list[Recording]:
    recordings: dict[tuple[str, ...], Recording] = {}
    for number, row in read_table(path):
        if not recordings:
            id_column, answer_column = _column(row, _ID_COLUMNS, path), _column(row, _ANSWER_COLUMNS, path)
            telling = [name for name in (*_RUN_COLUMNS, *_ROLES) if name in row]
        key = tuple(row[name].strip() for name in telling)
        if key not in recordings:
            origin = {name: value for name, value in zip(telling, key, strict=True) if value}
            roles = {role: origin.pop(role) for role in _ROLES if role in origin}
            if "model" in origin and "reasoner" not in roles:
                roles["reasoner"] = origin.pop("model")
            recordings[key] = Recording({}, roles, origin)
        responses, written = recordings[key].responses, item_id(row[id_column])
        if not written or written in responses:
            cause = f"the id '{written}' already has an answer in this run" if written else "the id is empty"
            raise UserError(f"{path}, row {number}: {cause}. Mend the row, or tell runs apart with a run_id column.")
        responses[written] = response(row[answer_column])
    return list(recordings.values())
