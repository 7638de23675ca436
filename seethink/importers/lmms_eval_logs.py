"""The adapter for lmms-eval's `--log_samples`: `DATE_samples_TASK.jsonl`, or `TASK.json` in its early releases."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import Response
from seethink.core.errors import UserError
from seethink.files.ids import is_id_name
from seethink.files.json_yaml import read_mapping
from seethink.files.tables import column_name
from seethink.importers.answers import Answer, AnswerSet

_RESULTS = "_results.json"


def is_sample(row: Any) -> bool:
    return isinstance(row, dict) and "doc_id" in row and "filtered_resps" in row


def sample_files(path: Path) -> list[Path]:
    """Return the logs beside a `DATE_results.json`, which holds only the scores. Any other file has none."""
    prefix = f"{path.name.removesuffix(_RESULTS)}_samples_"
    beside = path.parent.iterdir() if path.name.endswith(_RESULTS) else ()
    return sorted(other for other in beside if other.name.startswith(prefix))


def _reply(sample: dict[str, Any], where: str) -> str:
    """Return the reply before any filter. lmms-eval leaves `resps` out where no filter changed it."""
    reply = sample.get("resps", sample["filtered_resps"])
    while isinstance(reply, list) and len(reply) == 1:
        reply = reply[0]
    if isinstance(reply, list | dict):
        raise UserError(
            f"{where}: holds likelihoods or several replies, where one reply is expected. "
            "Import the log of a task with `output_type: generate_until` and no repeats."
        )
    return "" if reply is None else str(reply)


def _ids(sample: dict[str, Any]) -> dict[str, str]:
    """Return whatever could be the item's id. Later releases drop the dataset's row, but many metrics copy its id."""
    parts = [part for part in (sample.get("doc"), *sample.values()) if isinstance(part, dict)]
    fields = ((column_name(name), value) for part in reversed(parts) for name, value in part.items())
    return {name: str(value) for name, value in fields if isinstance(value, str | int) and is_id_name(name)}


def _first_text(value: Any) -> str:
    """Return the prompt, which each release nests in its own way as the first of a request's arguments."""
    while isinstance(value, list | dict) and value:
        value = next(iter(value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def _model(settings: Any) -> str:
    if not isinstance(settings, dict):
        return ""
    arguments = settings.get("model_args")
    if not isinstance(arguments, dict):
        arguments = dict(pair.strip().partition("=")[::2] for pair in str(arguments).split(","))
    names = (arguments.get(key) for key in ("pretrained", "model", "model_version", "model_name"))
    return str(next(filter(None, names), settings.get("model") or "")).rstrip("/").rpartition("/")[2]


def _benchmark(task: str, groups: Any) -> str:
    """Return the outermost group of tasks that holds this one. Without a list of groups, use the name's first word."""
    if not isinstance(groups, dict):
        return task.partition("_")[0]
    parents = {str(member): group for group, members in groups.items() for member in members or ()}
    while task in parents:
        task = parents.pop(task)
    return task


def read_samples(samples: Iterable[tuple[int, Any]], path: Path, settings: Any = None) -> list[AnswerSet]:
    """Return the answers in one task's log. `settings` are the command's arguments, where the log holds them."""
    by_position: dict[int, tuple[Answer, dict[str, str]]] = {}
    for number, sample in samples:
        where = f"{path}, row {number}"
        if not is_sample(sample) or not str(sample["doc_id"]).isdecimal():
            raise UserError(f"{where}: not a sample of lmms-eval, which has doc_id and filtered_resps. Remove it.")
        doc = sample["doc"] if isinstance(sample.get("doc"), dict) else {}
        prompt = _first_text(sample.get("input")) or _first_text(sample.get("arguments"))
        target = sample.get("target")
        answer = Answer(
            number,
            Response(_reply(sample, where), prompt=prompt),
            question=prompt or _first_text(doc.get("question")),
            prompt=prompt,
            label="" if target in (None, "None") else str(target),
        )
        # A task with several filters logs each sample once for each.
        first, _ = by_position.setdefault(int(sample["doc_id"]), (answer, _ids(sample)))
        if first.response != answer.response:
            raise UserError(f"{where}: doc_id {sample['doc_id']} has another reply in row {first.row}. Remove one.")
    positions = sorted(by_position)
    answers, ids = [by_position[at][0] for at in positions], [by_position[at][1] for at in positions]
    folder, results = path.resolve().parent, {}
    date, is_dated, task = path.name.partition(".json")[0].rpartition("_samples_")
    if is_dated:
        with suppress(UserError):
            results = read_mapping(path.with_name(date + _RESULTS))
    # lmms-eval names the folder after the model.
    model = _model(results.get("config", settings)) or (folder.name if is_dated else "")
    return [
        AnswerSet(
            answers,
            {name: [own.get(name, "") for own in ids] for name in dict.fromkeys(name for own in ids for name in own)}
            | {"doc_id": list(map(str, positions))},
            {"reasoner": model} if model else {},
            {"task": task} if is_dated or settings else {},
            positions,
            is_log=True,
            series=str(folder / date) if is_dated or settings else "",
            benchmark=_benchmark(task, results.get("group_subtasks")),
        )
    ]
