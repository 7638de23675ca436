"""The rate of calls to a local server that takes 200 ms for each, against the ideal rate at that concurrency."""

import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness import seethink, workspace

_LATENCY, _CONCURRENCY, _ITEMS = 0.2, 32, 2000
_REPLY = json.dumps({"choices": [{"finish_reason": "stop", "message": {"content": "yes"}}]}).encode()
_times: list[float] = []


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        _times.append(time.perf_counter())
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(_LATENCY)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(_REPLY)))
        self.end_headers()
        self.wfile.write(_REPLY)
        _times.append(time.perf_counter())

    def log_message(self, *arguments: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


def main() -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    with workspace() as folder, _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        rows = (f"Is this question {number}? {'Some more words. ' * 70},yes\n" for number in range(_ITEMS))
        (folder / "questions.csv").write_text("question,answer\n" + "".join(rows))
        table = ["dataset=table", "dataset.source=questions.csv", "modality=text"]
        model = ["reasoner=openai_compatible", f"reasoner.base_url=http://127.0.0.1:{server.server_port}/v1"]
        whole, _ = seethink(["run", *table, *model, "reasoner.model=any", f"runtime.concurrency={_CONCURRENCY}"])
        server.shutdown()
    ideal, calling = _ITEMS * _LATENCY / _CONCURRENCY, max(_times) - min(_times)
    print(f"hosted: {len(_times) // 2:,} calls at concurrency {_CONCURRENCY}, ideally {ideal:.1f} s")
    for what, seconds in (("first request to last reply", calling), ("the whole command", whole)):
        print(f"  {what:<28} {seconds:5.1f} s, {ideal / seconds:.0%} of the ideal rate")


if __name__ == "__main__":
    main()
