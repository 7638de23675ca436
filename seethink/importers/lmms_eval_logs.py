"""What lmms-eval writes with `--log_samples`: `DATE_samples_TASK.jsonl`, or `TASK.json` in its early releases."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import Response
from seethink.core.errors import UserError
from seethink.files.ids import is_id_name
from seethink.files.json_yaml import read_mapping
from seethink.importers.answers import Answer, AnswerSet

_MODEL_ARGUMENT = re.compile(r"(?:^|,)(?:pretrained|model|model_version|model_name)=([^,]+)")


def is_sample(row: Any) -> bool:
    return isinstance(row, dict) and "doc_id" in row and "filtered_resps" in row


def _reply(sample: dict[str, Any], where: str) -> str:
    """The reply as the model gave it. `resps` is left out where no filter changed it."""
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
    """Later releases drop the dataset's row, but many tasks copy its id into their metric."""
    parts = [part for part in (sample.get("doc"), *sample.values()) if isinstance(part, dict)]
    fields = ((name, value) for part in reversed(parts) for name, value in part.items())
    return {name: str(value) for name, value in fields if is_id_name(name) and isinstance(value, str | int)}


def _prompt(sample: dict[str, Any]) -> str:
    doc = sample["doc"] if isinstance(sample.get("doc"), dict) else {}
    arguments = sample["arguments"][:1] if isinstance(sample.get("arguments"), list) else []
    texts = (sample.get("input"), *arguments, doc.get("question"))
    return next((text for text in texts if isinstance(text, str) and text.strip()), "")


def _model(path: Path, settings: Any) -> str:
    """From the run's results file beside the log, or else from the folder that lmms-eval names after the model."""
    date, is_dated, _ = path.name.partition("_samples_")
    if is_dated:
        with suppress(UserError):
            settings = read_mapping(path.with_name(f"{date}_results.json")).get("config")
    if not isinstance(settings, dict):
        return path.resolve().parent.name if is_dated else ""
    argument = _MODEL_ARGUMENT.search(str(settings.get("model_args")))
    return argument[1].rstrip("/").rpartition("/")[2] if argument else str(settings.get("model") or "")


def read_samples(samples: list[tuple[int, Any]], path: Path, settings: Any = None) -> list[AnswerSet]:
    """`samples` come with their rows' numbers, and `settings` are the command's arguments where the log holds them."""
    by_position: dict[int, tuple[Answer, dict[str, str]]] = {}
    for number, sample in samples:
        where = f"{path}, row {number}"
        if not is_sample(sample) or not str(sample["doc_id"]).isdecimal():
            raise UserError(f"{where}: not a sample of lmms-eval, which has doc_id and filtered_resps. Remove it.")
        prompt = _prompt(sample)
        answer = Answer(number, Response(_reply(sample, where), prompt=prompt), prompt, (), str(sample.get("target")))
        # A task with several filters logs each sample once for each.
        first, _ = by_position.setdefault(int(sample["doc_id"]), (answer, _ids(sample)))
        if first.response != answer.response:
            raise UserError(f"{where}: doc_id {sample['doc_id']} has another reply in row {first.row}. Remove one.")
    found = list(by_position.values())
    names = dict.fromkeys(name for _, ids in found for name in ids)
    return [
        AnswerSet(
            [answer for answer, _ in found],
            {name: [ids.get(name, "") for _, ids in found] for name in names},
            {"reasoner": model} if (model := _model(path, settings)) else {},
            {"task": task} if (task := path.name.partition("_samples_")[2].partition(".json")[0]) else {},
            positions=list(by_position),
            is_log=True,
            quotes_questions=True,
        )
    ]
