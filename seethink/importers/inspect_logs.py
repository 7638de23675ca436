"""The adapter for Inspect's logs: an `.eval` archive with a member for each sample, or one `.json` file."""

import sys
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from seethink.benchmarks.protocol import Response, Status
from seethink.core import limits
from seethink.core.errors import UserError, announce, one_line
from seethink.files.ids import is_id_name
from seethink.files.json_yaml import parse_json
from seethink.importers.answers import Answer, AnswerSet

if sys.version_info >= (3, 14):  # Inspect compresses with Zstandard
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile


def is_log(content: Any) -> bool:
    return isinstance(content, dict) and isinstance(content.get("eval"), dict) and "model" in content["eval"]


def _text(content: Any, sample: dict[str, Any]) -> str:
    """Return a string, the text of a message's parts, or a chat's last question. Long texts are in `attachments`."""
    if isinstance(content, str):
        return str((sample.get("attachments") or {}).get(content.removeprefix("attachment://"), content))
    if asked := [part for part in content or () if part.get("role") == "user"]:
        return _text(asked[-1]["content"], sample)
    return "\n".join(_text(part["text"], sample) for part in content or () if part.get("type") == "text")


def _response(sample: dict[str, Any]) -> Response:
    output, prompt = sample.get("output") or {}, _text(sample.get("messages"), sample)
    if not output.get("choices") or output.get("error"):
        return Response(
            str(output.get("error") or (sample.get("error") or {}).get("message", "")), "error", prompt=prompt
        )
    choice = output["choices"][0]
    status: Status | None = "refused" if choice.get("stop_reason") == "content_filter" else None
    cut_off = choice.get("stop_reason") in ("max_tokens", "model_length")
    # A solver may have replaced the completion, as `multiple_choice` does to undo its own shuffle.
    text = _text(output.get("completion") or choice["message"]["content"], sample)
    return Response(text, status, cut_off, prompt)


def read_log(header: dict[str, Any], samples: Iterable[dict[str, Any]], path: Path) -> list[AnswerSet]:
    """Return a set of answers for each epoch."""
    epochs: dict[int, list[tuple[Answer, dict[str, Any]]]] = defaultdict(list)
    try:
        for number, sample in enumerate(samples, 1):
            response, target = _response(sample), sample.get("target") or ""
            options = tuple(_text(option, sample) for option in sample.get("choices") or ())
            # Several targets are all required if they are options, and otherwise any of them is right.
            label = "".join(target) if options else str(target)
            answer = Answer(number, response, _text(sample["input"], sample), response.prompt, options, label)
            ids = {name: value for name, value in (sample.get("metadata") or {}).items() if is_id_name(name)}
            epochs[sample.get("epoch", 1)].append((answer, ids | {"id": sample["id"]}))
    except (AttributeError, KeyError, TypeError) as error:
        raise UserError(f"{path}: a sample is not as Inspect writes it ({error!r}). Give its own log.") from error
    if not epochs:
        raise UserError(f"{path}: holds no samples. Run Inspect again without --no-log-samples.")
    if header.get("status") != "success":
        announce(f"{path.name}: Inspect did not finish this run (its status is {header.get('status', 'started')})")
    task = str(header["eval"].get("task", "")).rpartition("/")[2]
    return [
        AnswerSet(
            [answer for answer, _ in found],
            {name: [str(ids.get(name, "")) for _, ids in found] for name in found[0][1]},
            {"reasoner": str(header["eval"]["model"]).rpartition("/")[2]},
            {"task": task} | ({"run_id": f"epoch_{epoch}"} if len(epochs) > 1 else {}),
            # Samples without an id of their own are counted from 1.
            [ids["id"] - 1 for _, ids in found] if all(isinstance(ids["id"], int) for _, ids in found) else [],
            is_log=True,
        )
        for epoch, found in sorted(epochs.items())
    ]


def read_archive(path: Path) -> list[AnswerSet]:
    """Return a set of answers for each epoch of an `.eval` log."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist()}  # of a retried sample, the last
            if sum(member.file_size for member in members.values()) > (
                most := limits.unpacked_bytes(path.stat().st_size)
            ):
                raise UserError(f"{path}: unpacks to more than the limit of {most:,} bytes. Give it as JSON.")

            def read(*starts: str) -> Iterator[Any]:
                names = (name for name in members if name.startswith(starts) and name.endswith(".json"))
                return (parse_json(archive.read(name).decode(), f"{path}/{name}") for name in names)

            # A run that was killed has only the header that it began with.
            header = next(read("header"), None) or next(read("_journal/start"), None)
            if not is_log(header):
                raise UserError(f"{path}: not a log of Inspect, which holds header.json. Give its own log.")
            return read_log(dict(header or {}), read("samples/"), path)
    except (zipfile.BadZipFile, zlib.error, ZstdError, UnicodeDecodeError, EOFError, RuntimeError) as error:
        raise UserError(f"{path}: cannot be unpacked ({one_line(error)}). Give a whole log.") from error
