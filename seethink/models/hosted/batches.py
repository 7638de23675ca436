"""Calls through OpenAI's batch API. However the process ends, no call is submitted twice."""

import json
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, announce
from seethink.core.messages import Reply, Request
from seethink.models.hosted.batch_records import BatchRecord, Line, records_with
from seethink.models.hosted.completions import first_choice, mapping
from seethink.models.hosted.connection import parsed
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.pacing import Pacer
from seethink.models.hosted.server import Server

MOST_LINES = 50_000
MOST_BYTES = 200_000_000
_ENDPOINT = "/v1/chat/completions"
_FINAL_STATES = ("completed", "failed", "expired", "cancelled", "canceled")
_MOST_RESUBMISSIONS = 2  # each can take a day
_LONGEST_POLL_SECONDS = 60
_FILE_POLLS, _FILE_POLL_SECONDS = 600, 2
_SETTLE_SECONDS = 10  # for a batch whose creation went unanswered to show in the service's list
_CLOCK_SKEW_SECONDS = 86_400

Keep = Callable[[dict[str, Reply]], None]
Results = dict[str, dict[str, Any]]  # the lines of a batch's files, by their store keys


async def _with(field: str, request: Awaitable[Any]) -> Any:
    """Return the answer if it has this field, and otherwise a Fault. A gateway's page can come with status 200."""
    answer = await request
    if isinstance(answer, Fault) or field in mapping(answer):
        return answer
    return Fault(f"an answer without `{field}`", retryable=True)


def _count(batch: dict[str, Any], name: str) -> int:
    count = mapping(batch.get("request_counts")).get(name)
    return count if isinstance(count, int) else 0


def _is_success(result: dict[str, Any]) -> bool:
    return mapping(result.get("response")).get("status_code") == 200


def _lost_results(batch: dict[str, Any], record: BatchRecord, results: Results) -> int:
    """Return how many lines may be paid for although they have no result. Taken as failed, they would be paid twice."""
    absent = [key for key in record.lines if key not in results]
    successes = sum(_is_success(results[key]) for key in record.lines if key in results)
    counted = _count(batch, "completed") + _count(batch, "failed")
    if batch["status"] != "completed":
        counted = _count(batch, "total") or counted
    if counted < len(record.lines) and batch["status"] != "failed":  # the counts are missing, or lag behind
        return len(absent)
    return min(len(absent), max(0, _count(batch, "completed") - successes))


class Batches:
    def __init__(self, server: Server) -> None:
        self._server, self._connection, self._settings = server, server.connection, server.settings
        self._pacer = Pacer(self._settings)
        self._failures: Counter[str] = Counter()
        self._watched: set[str] = set()  # batches that this process has seen unfinished
        self._queue_room: int | None = None  # in lines, once the service has refused more

    def submit(self, folder: Path, requests: Mapping[str, Request]) -> None:
        for content, lines in self._input_files(dict(list(requests.items())[: self._queue_room])):
            path = folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
            batch_id = self._connection.wait(self._create(path, content, lines))
            announce(f"submitted {len(lines):,} calls as batch {batch_id}")

    def collect(self, folder: Path, requests: Mapping[str, Request], keep: Keep) -> None:
        wait = self._connection.wait
        pending = {path: record for path, record in records_with(folder, requests) if wait(self._exists(path, record))}
        deadline, pause, said = time.monotonic() + self._settings.batch_timeout, 1.0, dict[Path, str]()
        half = max((len(record.lines) for record in pending.values()), default=0) // 2
        limits = {key: self._server.limits.of(request) for key, request in requests.items()}

        def is_refitted(key: str, outcome: Reply | Fault) -> bool:
            return key in requests and self._server.limits.lower(requests[key], limits[key], outcome)

        while pending:
            for path, record in list(pending.items()):
                batch = wait(self._get(f"/batches/{record.batch_id}", "status", path))
                if half and batch["status"] == "failed" and "token_limit_exceeded" in str(batch.get("errors")):
                    announce(f"the service's queue is full; going on with {half:,} calls at a time")
                    self._queue_room = half
                    del pending[path]
                    path.unlink(missing_ok=True)
                elif batch["status"] in _FINAL_STATES:
                    self._finish(path, pending.pop(path), batch, keep, is_refitted)
                elif said.get(path) != (progress := _progress(batch, record)):
                    announce(progress + ("" if said else ". It goes on if you stop; the same command collects it"))
                    said[path] = progress
                    self._watched.add(path.name)
            if pending and time.monotonic() >= deadline:
                raise UserError(
                    f"{len(pending):,} of the batches at {self._settings.url} did not finish within the "
                    f"`batch_timeout` of {self._settings.batch_timeout:g} s. Run the same command later to collect."
                )
            if pending:
                wait(self._pacer.sleep(min(pause, deadline - time.monotonic())))
                pause = min(1.5 * pause, _LONGEST_POLL_SECONDS)

    def _input_files(self, requests: Mapping[str, Request]) -> Iterator[tuple[bytes, dict[str, Line]]]:
        content, lines, payloads = bytearray(), dict[str, Line](), self._server.payloads
        for key, request in requests.items():
            body = payloads.with_limit(payloads.chat(request), self._server.limits.of(request))
            encoded = json.dumps({"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": body}).encode() + b"\n"
            if lines and (len(lines) == MOST_LINES or len(content) + len(encoded) > MOST_BYTES):
                yield bytes(content), lines
                content, lines = bytearray(), {}
            content += encoded
            lines[key] = Line(lead=request.lead, options=request.options)
        yield bytes(content), lines

    async def _upload(self, name: str, content: bytes) -> str:
        """Upload an input file, and return its id once it is processed. Azure refuses a batch before that."""
        file = await self._retrying(
            lambda: _with("id", self._connection.post("/files", {"purpose": "batch"}, (name, content))),
            fix="If the server has no batch API, set `batch` to false",
        )
        address = f"/files/{file['id']}"
        for _ in range(_FILE_POLLS):
            if file.get("status") == "error":
                reason = self._connection.quotable(str(file.get("status_details")))
                raise UserError(f"{self._settings.url} rejected the batch's file ({reason}). Nothing was submitted.")
            if file.get("status") not in ("pending", "running"):
                break
            await self._pacer.sleep(_FILE_POLL_SECONDS)
            file = await self._retrying(lambda: _with("id", self._connection.get(address)))
        return str(file["id"])

    async def _create(self, path: Path, content: bytes, lines: dict[str, Line]) -> str:
        record = BatchRecord(
            format_version=1, input_file_id=await self._upload(f"{path.stem}.jsonl", content), lines=lines
        )
        asked = {"input_file_id": record.input_file_id, "endpoint": _ENDPOINT, "completion_window": "24h"}

        async def attempt() -> Any:
            # An attempt that failed may still have created the batch.
            if record.sent_at and (found := await self._find(path, record)):
                return found
            record.sent_at = time.time()
            record.save(path)
            created = await _with(
                "id", self._connection.post("/batches", asked | {"metadata": {"seethink": path.stem}})
            )
            if isinstance(created, Fault) and not created.retryable:
                path.unlink()
            return created

        record.batch_id = (await self._retrying(attempt))["id"]
        record.save(path)
        self._watched.add(path.name)
        return str(record.batch_id)

    async def _exists(self, path: Path, record: BatchRecord) -> bool:
        """Return whether the service has the batch. The process that recorded it may have ended before it knew."""
        if record.batch_id is None:
            if not (found := await self._find(path, record)):
                path.unlink(missing_ok=True)
                return False
            record.batch_id = found["id"]
            record.save(path)
        return True

    async def _find(self, path: Path, record: BatchRecord) -> dict[str, Any] | None:
        if found := await self._search_list(path, record):
            return found
        await self._pacer.sleep(min(record.sent_at + _SETTLE_SECONDS - time.time(), _SETTLE_SECONDS))
        return await self._search_list(path, record)

    async def _search_list(self, path: Path, record: BatchRecord) -> dict[str, Any] | None:
        """Return the batch that has the record's input file. The service lists its batches newest first."""
        query, seen = "", set()
        while query not in seen:
            seen.add(query)
            page = await self._get(f"/batches?limit=100{query}", "data", path)
            batches = [mapping(batch) for batch in page["data"] or ()]
            if found := [batch for batch in batches if batch.get("input_file_id") == record.input_file_id]:
                return found[0]
            oldest = (batches[-1].get("created_at") or record.sent_at) if batches else 0
            if page.get("has_more") and oldest > record.sent_at - _CLOCK_SKEW_SECONDS:
                query = f"&after={batches[-1].get('id')}"
        return None

    def _finish(
        self,
        path: Path,
        record: BatchRecord,
        batch: dict[str, Any],
        keep: Keep,
        is_refitted: Callable[[str, Reply | Fault], bool],
    ) -> None:
        """Store a finished batch's replies, and delete its record. Lines that may yet succeed are left without one."""
        results, shortfall = self._connection.wait(self._results(path, record, batch))
        errors = mapping(batch.get("errors")).get("data")
        unanswered = read_fault(500, {}, errors or "", f"batch {batch['status']}")
        replies, stop = {}, None
        for key, line in record.lines.items():
            try:
                if key in results or not shortfall:
                    outcome = self._outcome(results[key], line) if key in results else unanswered
                    if not (is_refitted(key, outcome) or self._is_asked_again(key, outcome)):
                        replies[key] = self._server.reply_of(outcome)
            except UserError as error:  # the other lines are paid for, so they are stored first
                stop = error
                if key in results and first_choice(mapping(results[key].get("response")).get("body")):
                    shortfall = shortfall or error  # this one is paid for too, so the record has to stay
        keep(replies)
        if shortfall:
            raise shortfall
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

    async def _results(
        self, path: Path, record: BatchRecord, batch: dict[str, Any]
    ) -> tuple[Results, UserError | None]:
        """Return a finished batch's results, and the error to raise if some that are paid for could not be had."""
        results: Results = {}
        is_fresh = True

        async def attempt() -> Fault | None:
            nonlocal is_fresh
            if not is_fresh:  # a poll can lack the files' ids, or the counts
                latest = await self._get(f"/batches/{record.batch_id}", "status", path)
                batch.update({name: value for name, value in latest.items() if value})
            is_fresh = False
            for file_id in filter(None, (batch.get("error_file_id"), batch.get("output_file_id"))):
                if isinstance(content := await self._connection.download(f"/files/{file_id}/content"), Fault):
                    return content
                rows = (mapping(parsed(row)) for row in content.split(b"\n"))
                results.update({row["custom_id"]: row for row in rows if "custom_id" in row})
            lost = _lost_results(batch, record, results)
            message = f"no result for {lost:,} calls of batch {record.batch_id}"
            return Fault(message, retryable=True, status=404) if lost else None

        try:
            await self._retrying(attempt, fix=_fix_for_lost(path))
        except UserError as error:
            return results, error
        return results, None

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

    async def _get(self, address: str, field: str, path: Path) -> Any:
        return await self._retrying(lambda: _with(field, self._connection.get(address)), fix=_fix_for_lost(path))

    async def _retrying(self, attempt: Callable[[], Awaitable[Any]], fix: str | None = None) -> Any:
        """Return the attempt's outcome, or raise UserError. `fix` is the advice for something that the server lacks."""
        outcome = await self._pacer.retrying(attempt)
        if not isinstance(outcome, Fault):
            return outcome
        fix = (fix if outcome.status in (404, 405, 501) else None) or outcome.fix or "Run the same command again"
        raise UserError(
            f"the batch API at {self._settings.url} failed with {self._connection.quotable(outcome.message)}. "
            f"{fix}. Submitted batches are kept."
        )


def _fix_for_lost(path: Path) -> str:
    return (
        "Run again later, with the key that submitted the batch. "
        f"If the service has lost it, delete {path} to pay for its calls again"
    )


def _progress(batch: dict[str, Any], record: BatchRecord) -> str:
    done = _count(batch, "completed")
    return f"batch {record.batch_id} is {batch['status']}, with {done} of {len(record.lines):,} calls done"
