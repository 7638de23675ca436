"""Which reader a result file needs."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from seethink.benchmarks.protocol import Recording, Response, import_export
from seethink.core.errors import UserError
from seethink.files.archives import is_archive
from seethink.files.decoding import open_text
from seethink.files.json_yaml import read_json
from seethink.files.tables import is_table, read_table, records_in_object
from seethink.importers import batch_outputs, inspect_logs, lmms_eval_logs
from seethink.importers.answer_tables import EXPECTED, read_answer_table
from seethink.importers.answers import AnswerSet

_START_CHARACTERS = 2000


@dataclass(frozen=True)
class Stated:
    """What the user has said of the files, where it cannot be inferred."""

    id_column: str | None = None
    answer_column: str | None = None
    encoding: str | None = None


def _start(path: Path) -> str:
    with open_text(path) as file:
        return file.read(_START_CHARACTERS)


def _log(path: Path) -> list[AnswerSet] | None:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(".eval"):
        return inspect_logs.read_archive(path)
    if name.endswith((".jsonl", ".json")) and is_table(path) and '"doc_id"' in _start(path):
        rows = list(read_table(path))
        return lmms_eval_logs.read_samples(rows, path) if lmms_eval_logs.is_sample(rows[0][1]) else None
    if name.endswith((".jsonl", ".json")) and is_table(path) and '"custom_id"' in _start(path):
        rows = list(read_table(path))
        return batch_outputs.read_output(rows) if batch_outputs.is_output(rows) else None
    if name.endswith(".json") and not is_table(path) and any(key in _start(path) for key in ('"eval"', '"args"')):
        if inspect_logs.is_log(content := read_json(path)):
            return inspect_logs.read_log(content, content.get("samples") or (), path)
        if isinstance(content, dict) and isinstance(logs := content.get("logs"), list):
            return lmms_eval_logs.read_samples(list(enumerate(logs, 1)), path, content.get("args"))
    return None


def _is_keyed_by(path: Path, known: Set[str]) -> bool:
    is_json = path.name.lower().endswith((".json", ".json.gz"))
    return is_json and isinstance(content := read_json(path), dict) and not known.isdisjoint(content)


def read_results(
    path: Path, benchmark: str, own_id: str | None, known: Set[str], stated: Stated
) -> Sequence[Recording | AnswerSet]:
    """A benchmark's own formats give recordings. The general ones give answers that have yet to find their items.

    `own_id` is the name of the dataset's id column, and `known` are its ids.
    """
    if (logged := _log(path)) is not None:
        return logged
    module = import_export(benchmark)
    suffixes = getattr(module, "RESULT_SUFFIXES", None)
    if module and (suffixes is None or (path.name.lower().endswith(suffixes) and not is_table(path))):
        return module.read_recordings(path)
    is_keyed = not is_table(path) and _is_keyed_by(path, known)
    if is_keyed or is_table(path) or records_in_object(path, {*EXPECTED, own_id or "id"}, path):
        response, run_columns = getattr(module, "recorded_response", Response), getattr(module, "RUN_COLUMNS", ())
        return read_answer_table(path, response, run_columns, own_id, stated.id_column, stated.answer_column, is_keyed)
    if is_archive(path):
        raise UserError(f"{path}: an archive. Unpack it, and give the folder.")
    raise UserError(
        f"{path}: not a result file. Those are tables (CSV, TSV, JSON, JSON Lines, parquet, xlsx), the logs of "
        "lmms-eval and Inspect, and the files of the chosen dataset's own tools."
    )
