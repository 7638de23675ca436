"""A stand-in for OpenAI's files and batches API, as a FaultyServer's `route`. Batches pass the documented states."""

import email
import json
import time
from urllib.parse import parse_qs, urlsplit

from faulty_server import Answer, completion, failure

UNFINISHED = ("validating", "in_progress", "finalizing")
PAGE = 2


class BatchService:
    """`script` answers a line (None leaves it unfinished), and `ending` gives a batch's last state or its errors."""

    def __init__(self):
        self.files, self.batches = {}, []
        self.script = lambda line, batch_number: completion()
        self.ending = lambda lines, batch_number: "completed"
        self.is_stalled = False

    @property
    def submitted(self):
        """The lines of each batch."""
        return [self._lines(batch) for batch in self.batches]

    def _lines(self, batch):
        return [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]

    def __call__(self, method, address, headers, content):
        url = urlsplit(address)
        match method, url.path.split("/")[2:]:
            case "POST", ["files"]:
                form = email.message_from_bytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + content)
                fields = {
                    part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
                    for part in form.get_payload()
                }
                assert fields["purpose"] == b"batch"
                return Answer({"id": self._keep(fields["file"]), "object": "file"})
            case "POST", ["batches"]:
                asked = json.loads(content)
                assert (asked["endpoint"], asked["completion_window"]) == ("/v1/chat/completions", "24h")
                state = {"id": f"batch_{len(self.batches)}", "status": "validating", "created_at": int(time.time())}
                self.batches.append(asked | state)
                return Answer(self.batches[-1])
            case "GET", ["batches"]:
                after = parse_qs(url.query).get("after", [f"batch_{len(self.batches)}"])[0]
                older = self.batches[: int(after.removeprefix("batch_"))][::-1]
                return Answer({"data": older[:PAGE], "has_more": len(older) > PAGE})
            case "GET", ["batches", name] if (number := int(name.removeprefix("batch_"))) < len(self.batches):
                return Answer(self._advance(number))
            case "GET", ["files", name, "content"] if name in self.files:
                return Answer(self.files[name])
            case "GET", _:
                return failure(404, "no such object")

    def _keep(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    def _advance(self, number):
        batch = self.batches[number]
        if batch["status"] not in UNFINISHED or self.is_stalled:
            return batch
        if batch["status"] != UNFINISHED[-1]:
            batch["status"] = UNFINISHED[UNFINISHED.index(batch["status"]) + 1]
            return batch
        lines = self._lines(batch)
        if isinstance(ending := self.ending(lines, number), dict):
            batch |= {"status": "failed", "errors": {"data": [ending]}}
            return batch
        results = {}
        for line in reversed(lines):
            answer = self.script(line, number)
            response = answer and {"status_code": answer.status, "body": answer.body}
            error = None if answer else {"code": f"batch_{ending}", "message": "not run in time"}
            file = "output_file_id" if answer and answer.status == 200 else "error_file_id"
            row = {"custom_id": line["custom_id"], "response": response, "error": error}
            results[file] = results.get(file, b"") + json.dumps(row, ensure_ascii=False).encode() + b"\n"
        done = results.get("output_file_id", b"").count(b"\n")
        batch["request_counts"] = {"total": len(lines), "completed": done, "failed": len(lines) - done}
        batch |= {"status": ending} | {file: self._keep(content) for file, content in results.items()}
        return batch
