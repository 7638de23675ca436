"""Calls through OpenAI's batch API. However the process ends, no call is submitted twice."""

import functools
import json
import time
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, announce
from seethink.core.messages import Reply, Request
from seethink.models.hosted.batch_records import BatchRecord, Line, records_with
from seethink.models.hosted.completions import mapping
from seethink.models.hosted.connection import parsed
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.payload import request_body
from seethink.models.hosted.rate_limit import RateLimiter
from seethink.models.hosted.server import Server
from seethink.models.hosted.settings import HostedSettings

MOST_LINES = 50_000
MOST_BYTES = 200_000_000
_ENDPOINT = "/v1/chat/completions"
_FINAL_STATES = ("completed", "failed", "expired", "cancelled", "canceled")
_MOST_RESUBMISSIONS = 2  # each can take a day
_LONGEST_POLL_SECONDS = 60
_SETTLE_SECONDS = 10  # for a batch whose creation went unanswered to show in the service's list
_CLOCK_SKEW_SECONDS = 86_400

Keep = Callable[[dict[str, Reply]], None]


def _with(field: str, answer: Any) -> Any:
    """A gateway's page can come with status 200."""
    answer = parsed(answer) if isinstance(answer, bytes) else answer
    if isinstance(answer, Fault) or field in mapping(answer):
        return answer
    return Fault(f"an answer without `{field}`", retryable=True)


class Batches:
    def __init__(self, server: Server, settings: HostedSettings) -> None:
        self._server, self._connection, self._settings = server, server.connection, settings
        self._limiter = RateLimiter(None)
        self._failures: Counter[str] = Counter()
        self._watched: set[str] = set()  # batches that this process has seen unfinished
        self._queue_room: int | None = None  # in lines, once the service has refused more

    def submit(self, folder: Path, requests: Mapping[str, Request]) -> None:
        for content, lines in self._input_files(dict(list(requests.items())[: self._queue_room])):
            self._create(folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json", content, lines)

    def collect(self, folder: Path, keys: Collection[str], keep: Keep) -> None:
        pending = {path: record for path, record in records_with(folder, keys) if self._exists(path, record)}
        deadline, pause, said = time.monotonic() + self._settings.batch_timeout, 1.0, dict[Path, str]()
        half = max((len(record.lines) for record in pending.values()), default=0) // 2
        while pending:
            for path, record in list(pending.items()):
                batch = self._get(f"/batches/{record.batch_id}", "status", path)
                if half and batch["status"] == "failed" and "token_limit_exceeded" in str(batch.get("errors")):
                    announce(f"the service's queue is full; going on with {half:,} calls at a time")
                    self._queue_room = half
                    del pending[path]
                    path.unlink(missing_ok=True)
                elif batch["status"] in _FINAL_STATES:
                    self._finish(path, pending.pop(path), batch, keep)
                elif said.get(path) != (progress := _progress(batch, record)):
                    announce(progress + ("" if said else ". It goes on if you stop; the same command collects it"))
                    said[path] = progress
                    self._watched.add(path.name)
            if pending and time.monotonic() >= deadline:
                raise UserError(
                    f"{len(pending):,} of the batches at {self._settings.base_url} did not finish within the "
                    f"`batch_timeout` of {self._settings.batch_timeout:g} s. Run the same command later to collect."
                )
            if pending:
                self._limiter.sleep(min(pause, max(0, deadline - time.monotonic())))
                pause = min(1.5 * pause, _LONGEST_POLL_SECONDS)

    def _input_files(self, requests: Mapping[str, Request]) -> Iterator[tuple[bytes, dict[str, Line]]]:
        content, lines = bytearray(), dict[str, Line]()
        for key, request in requests.items():
            call = {"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": request_body(request, self._settings)}
            encoded = json.dumps(call).encode() + b"\n"
            if lines and (len(lines) == MOST_LINES or len(content) + len(encoded) > MOST_BYTES):
                yield bytes(content), lines
                content, lines = bytearray(), {}
            content += encoded
            lines[key] = Line(lead=request.lead, options=request.options)
        yield bytes(content), lines

    def _create(self, path: Path, content: bytes, lines: dict[str, Line]) -> None:
        uploaded = self._retrying(
            lambda: _with("id", self._connection.upload("/files", {"purpose": "batch"}, f"{path.stem}.jsonl", content)),
            fix="If the server has no batch API, set `batch` to false",
        )
        record = BatchRecord(format_version=1, input_file_id=uploaded["id"], lines=lines)
        asked = {"input_file_id": uploaded["id"], "endpoint": _ENDPOINT, "completion_window": "24h"}

        def attempt() -> Any:
            # An attempt that failed may still have created the batch.
            if record.sent_at and (found := self._find(path, record)):
                return found
            record.sent_at = time.time()
            record.save(path)
            created = _with("id", self._connection.post("/batches", asked | {"metadata": {"seethink": path.stem}}))
            if isinstance(created, Fault) and not created.retryable:
                path.unlink()
            return created

        record.batch_id = self._retrying(attempt)["id"]
        record.save(path)
        self._watched.add(path.name)
        announce(f"submitted {len(lines):,} calls as batch {record.batch_id}")

    def _exists(self, path: Path, record: BatchRecord) -> bool:
        """Settles a record whose process ended before the service answered."""
        if record.batch_id is None:
            if not (found := self._find(path, record)):
                path.unlink(missing_ok=True)
                return False
            record.batch_id = found["id"]
            record.save(path)
        return True

    def _find(self, path: Path, record: BatchRecord) -> dict[str, Any] | None:
        if found := self._search_list(path, record):
            return found
        self._limiter.sleep(min(max(0, record.sent_at + _SETTLE_SECONDS - time.time()), _SETTLE_SECONDS))
        return self._search_list(path, record)

    def _search_list(self, path: Path, record: BatchRecord) -> dict[str, Any] | None:
        """The service lists its batches newest first."""
        query, seen = "", set()
        while query not in seen:
            seen.add(query)
            page = self._get(f"/batches?limit=100{query}", "data", path)
            batches = [mapping(batch) for batch in page["data"] or ()]
            if found := [batch for batch in batches if batch.get("input_file_id") == record.input_file_id]:
                return found[0]
            oldest = (batches[-1].get("created_at") or record.sent_at) if batches else 0
            if page.get("has_more") and oldest > record.sent_at - _CLOCK_SKEW_SECONDS:
                query = f"&after={batches[-1].get('id')}"
        return None

    def _finish(self, path: Path, record: BatchRecord, batch: dict[str, Any], keep: Keep) -> None:
        """Lines that may yet succeed get no reply, so that they are submitted again."""
        errors = mapping(batch.get("errors")).get("data")
        unanswered = read_fault(500, {}, errors or "", f"batch {batch['status']}")
        results = self._results(path, batch)
        replies, stop = {}, None
        for key, line in record.lines.items():
            try:
                outcome = self._outcome(results[key], line) if key in results else unanswered
                if not self._is_asked_again(key, outcome):
                    replies[key] = self._server.reply_of(outcome)
            except UserError as error:  # the other lines are paid for
                stop = error
        keep(replies)
        path.unlink(missing_ok=True)
        left = len(record.lines) - len(replies)
        if stop:
            raise stop
        if left and batch["status"].startswith("cancel") and path.name in self._watched:
            raise UserError(
                f"batch {record.batch_id} was cancelled. Finished calls are kept; run again to make the other {left:,}."
            )
        if left:
            announce(f"batch {record.batch_id} is {batch['status']}, with {left:,} calls to ask again")

    def _results(self, path: Path, batch: dict[str, Any]) -> dict[str, dict[str, Any]]:
        def download(file_id: str) -> list[dict[str, Any]] | Fault:
            content = self._connection.get(f"/files/{file_id}/content")
            if isinstance(content, Fault):
                return content
            rows = [mapping(parsed(row)) for row in content.split(b"\n") if row.strip()]
            # Lines lost on the way would be taken as unanswered, and be paid for again.
            return rows if all("custom_id" in row for row in rows) else Fault("a damaged file", retryable=True)

        results: dict[str, dict[str, Any]] = {}
        for file_id in filter(None, (batch.get("error_file_id"), batch.get("output_file_id"))):
            rows = self._retrying(functools.partial(download, file_id), fix=_fix_for_lost(path))
            results |= {row["custom_id"]: row for row in rows}
        return results

    def _outcome(self, result: dict[str, Any], line: Line) -> Reply | Fault:
        response = mapping(result.get("response"))
        status, body = response.get("status_code"), response.get("body") or result.get("error")
        if status == 200:
            return self._server.read(body, Request((), lead=line.lead, options=line.options))
        return read_fault(status, {}, body) if isinstance(status, int) else read_fault(500, {}, body, "no reply")

    def _is_asked_again(self, key: str, outcome: Reply | Fault) -> bool:
        if not (isinstance(outcome, Fault) and outcome.retryable):
            return False
        self._failures[key] += 1
        return self._failures[key] <= min(self._settings.retries, _MOST_RESUBMISSIONS)

    def _get(self, address: str, field: str, path: Path) -> Any:
        return self._retrying(lambda: _with(field, self._connection.get(address)), fix=_fix_for_lost(path))

    def _retrying(self, attempt: Callable[[], Any], fix: str | None = None) -> Any:
        """`fix` is the advice for something that the server does not have."""
        outcome = self._connection.retrying(attempt, self._limiter)
        if not isinstance(outcome, Fault):
            return outcome
        fix = (fix if outcome.status in (404, 405, 501) else None) or outcome.fix or "Run the same command again"
        raise UserError(
            f"the batch API at {self._settings.base_url} failed with {self._connection.quotable(outcome.message)}. "
            f"{fix}. Submitted batches are kept."
        )


def _fix_for_lost(path: Path) -> str:
    return f"Use the key that submitted the batch. If the batch is gone, delete {path} to pay for its calls again"


def _progress(batch: dict[str, Any], record: BatchRecord) -> str:
    done = mapping(batch.get("request_counts")).get("completed") or 0
    return f"batch {record.batch_id} is {batch['status']}, with {done} of {len(record.lines):,} calls done"
