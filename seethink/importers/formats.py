"""Choosing the adapter for a result file."""

import gzip
import itertools
import zlib
from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from seethink.benchmarks.protocol import Recording, import_export
from seethink.core.errors import UserError
from seethink.files.archives import is_archive
from seethink.files.json_yaml import read_json
from seethink.files.tables import column_name, is_table, read_keyed_rows, read_table, records_in_object
from seethink.importers import batch_outputs, inspect_logs, lmms_eval_logs
from seethink.importers.answer_columns import EXPECTED
from seethink.importers.answer_tables import read_answer_table
from seethink.importers.answers import AnswerSet, Stated

_START_BYTES = 2000


def _json_log(path: Path, encoding: str | None) -> list[AnswerSet] | None:
    """Read a JSON object if it is a log of Inspect, or of an early release of lmms-eval."""
    start = b""  # a file that cannot be read is reported by the next reader
    with (
        suppress(OSError, EOFError, zlib.error),
        gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file,
    ):
        start = file.read(_START_BYTES)
    if b'"eval"' in start or b'"args"' in start:
        if inspect_logs.is_log(content := read_json(path, encoding)):
            return inspect_logs.read_log(content, content.get("samples") or (), path)
        if isinstance(content, dict) and isinstance(samples := content.get("logs"), list):
            return lmms_eval_logs.read_samples(enumerate(samples, 1), path, content.get("args"))
    return None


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
    if module and (suffixes is None or (path.name.lower().endswith(suffixes) and not is_table(path))):
        return module.read_recordings(path)
    if is_object and isinstance(content := read_json(path, encoding), dict) and not known.isdisjoint(content):
        keyed = list(read_keyed_rows(path, "id", "prediction", encoding))
        return read_answer_table(keyed, path, own_id, stated, module)
    expected = {*EXPECTED, *(column_name(name) for name in (own_id, stated.id_column, stated.answer_column) if name)}
    if not (is_table(path) or records_in_object(path, expected, path, encoding)):
        if is_archive(path):
            raise UserError(f"{path}: an archive. Unpack it, and give the folder.")
        raise UserError(
            f"{path}: not a result file. Those are tables (CSV, TSV, JSON, JSON Lines, parquet, xlsx), the logs of "
            "lmms-eval and Inspect, and the files of the chosen dataset's own tools."
        )
    rows = read_table(path, expected, encoding=encoding)
    first = list(itertools.islice(rows, 1))
    rows = itertools.chain(first, rows)
    if first and lmms_eval_logs.is_sample(first[0][1]):
        return lmms_eval_logs.read_samples(rows, path)
    if first and batch_outputs.is_result(first[0][1]):
        return batch_outputs.read_output(rows)
    return read_answer_table(rows, path, own_id, stated, module)
