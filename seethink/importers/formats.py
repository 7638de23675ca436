"""Choosing the adapter for a result file."""

import itertools
from collections.abc import Sequence, Set
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import Recording, import_export
from seethink.core.errors import UserError
from seethink.files.archives import is_archive
from seethink.files.decoding import read_text
from seethink.files.json_yaml import parse_json, read_json
from seethink.files.tables import column_name, file_start, is_table, json_rows, read_table
from seethink.importers import batch_outputs, inspect_logs, lmms_eval_logs
from seethink.importers.answer_columns import EXPECTED
from seethink.importers.answer_tables import read_answer_table
from seethink.importers.answers import AnswerSet, Stated

_START_BYTES = 2000


def _json_log(path: Path, encoding: str | None) -> list[AnswerSet] | None:
    """Read a JSON object if it is a log of Inspect, or of an early release of lmms-eval."""
    if b'"eval"' in (start := file_start(path)[:_START_BYTES]) or b'"args"' in start:
        if inspect_logs.is_log(content := read_json(path, encoding)):
            return inspect_logs.read_log(content, content.get("samples") or (), path)
        if isinstance(content, dict) and isinstance(samples := content.get("logs"), list):
            return lmms_eval_logs.read_samples(enumerate(samples, 1), path, content.get("args"))
    return None


def _keyed_record(key: str, value: Any) -> dict[str, Any]:
    """Return an entry of `{"q1": "A"}` or `{"q1": {"response": "A"}}` as a row. A record's own id is `record_id`."""
    fields = value if isinstance(value, dict) else {"prediction": value}
    return {"id": key} | {"record_id" if column_name(name) == "id" else name: cell for name, cell in fields.items()}


def read_results(
    path: Path, benchmark: str, own_id: str | None, known: Set[str], stated: Stated
) -> Sequence[Recording | AnswerSet]:
    """Return the runs in a file. A benchmark's own format names its items, so it gives recordings that need no join.

    `own_id` is the name of the dataset's id column, and `known` are its ids.
    """
    name, encoding, module = path.name.lower().removesuffix(".gz"), stated.encoding, import_export(benchmark)
    if name.endswith(".eval"):
        return inspect_logs.read_archive(path)
    is_object = name.endswith(".json") and not is_table(path)
    if is_object and (logged := _json_log(path, encoding)):
        return logged
    suffixes = getattr(module, "RESULT_SUFFIXES", None)
    if module and (suffixes is None or (path.name.lower().endswith(suffixes) and (is_object or not is_table(path)))):
        return module.read_recordings(path)
    expected = {*EXPECTED, *(column_name(name) for name in (own_id, stated.id_column, stated.answer_column) if name)}
    if is_object:
        content = parse_json(read_text(path, encoding=encoding), path, numbers_as_text=True)
        is_keyed = isinstance(content, dict) and not known.isdisjoint(content)
        rows = json_rows([*itertools.starmap(_keyed_record, content.items())] if is_keyed else content, expected, path)
    elif is_table(path):
        rows = read_table(path, expected, encoding=encoding)
    elif is_archive(path):
        raise UserError(f"{path}: an archive. Unpack it, and give the folder.")
    else:
        raise UserError(
            f"{path}: not a result file. Those are tables (CSV, TSV, JSON, JSON Lines, parquet, xlsx), the logs of "
            "lmms-eval and Inspect, and the files of the chosen dataset's own tools."
        )
    first = list(itertools.islice(rows, 1))
    rows = itertools.chain(first, rows)
    if first and lmms_eval_logs.is_sample(first[0][1]):
        return lmms_eval_logs.read_samples(rows, path)
    if first and batch_outputs.is_result(first[0][1]):
        return batch_outputs.read_output(rows)
    return read_answer_table(rows, path, own_id, stated, module)
