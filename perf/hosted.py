"""The cost of 2,000 calls to a local server that takes 200 ms for each: ours, another checkout's, and Inspect's."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_LATENCY, _CONCURRENCY, _ITEMS = 0.2, 32, 2000
_CHOICE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "yes"}}
_USAGE = {"prompt_tokens": 290, "completion_tokens": 1, "total_tokens": 291}
_REPLY = json.dumps({"id": "1", "created": 0, "model": "any", "choices": [_CHOICE], "usage": _USAGE}).encode()
_INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, csv_dataset
from inspect_ai.scorer import match

@task
def questions():
    return Task(csv_dataset("questions.csv", FieldSpec(input="question", target="answer")), scorer=match())
"""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Server"

    def do_POST(self) -> None:
        self.server.calls.append(len(self.rfile.read(int(self.headers["Content-Length"]))))
        time.sleep(_LATENCY)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(_REPLY)))
        self.end_headers()
        self.wfile.write(_REPLY)

    def log_message(self, *arguments: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    calls: list[int]


def _measure(command: list[str], environment: dict[str, str], server: _Server, items: int) -> tuple[float, ...]:
    """Run a command in a new folder. Return its seconds, its CPU milliseconds for each call, and its peak megabytes."""
    with tempfile.TemporaryDirectory() as name:
        folder, server.calls = Path(name), []
        rows = (f"Is this question {number}? {'Some more words. ' * 70},yes\n" for number in range(items))
        (folder / "questions.csv").write_text("question,answer\n" + "".join(rows))
        (folder / "task.py").write_text(_INSPECT_TASK)
        own = os.environ | {"SEETHINK_STORE": f"{folder}/store", "no_proxy": "127.0.0.1"} | environment
        with (folder / "log").open("wb") as log:
            started = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, env=own, stdout=log, stderr=log).pid, 0)
        if status or len(server.calls) != items:
            sys.exit(f"error: {len(server.calls)} calls were made.\n{(folder / 'log').read_text()[-2000:]}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, 1000 * (usage.ru_utime + usage.ru_stime) / items, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="another checkout of seethink")
    parser.add_argument("--inspect", type=Path, help="the `inspect` program, in an environment that also has openai")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with _Server(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        ours = [
            sys.executable,
            "-m",
            "seethink",
            "run",
            "dataset=table",
            "dataset.source=questions.csv",
            "modality=text",
        ]
        ours += ["reasoner=openai_compatible", f"reasoner.base_url={url}", "reasoner.model=any"]
        ours += [f"runtime.concurrency={_CONCURRENCY}"]
        tools = {"seethink": (ours, {"PYTHONPATH": str(Path(__file__).resolve().parents[1])})}
        if options.against:
            tools[options.against.name] = ours, {"PYTHONPATH": str(options.against.resolve())}
        if options.inspect:
            theirs = [str(options.inspect.resolve()), "eval", "task.py", "--model", "openai-api/local/any"]
            theirs += ["--max-connections", str(_CONCURRENCY), "--temperature", "0", "--display", "none"]
            tools["Inspect"] = theirs, {"LOCAL_BASE_URL": url, "LOCAL_API_KEY": "none", "PYTHONPATH": ""}
        for tool in tools.values():  # so that its modules are compiled
            _measure(*tool, server, 2)
        rounds = [[_measure(*tool, server, _ITEMS) for tool in tools.values()] for _ in range(options.repeats)]
        server.shutdown()
    print(f"hosted: {_ITEMS:,} calls, {_CONCURRENCY} at once, ideally {_ITEMS * _LATENCY / _CONCURRENCY:.1f} s")
    for name, runs in zip(tools, zip(*rounds, strict=True), strict=True):
        seconds, cpu, megabytes = map(statistics.median, zip(*runs, strict=True))
        print(f"  {name:<16} {seconds:5.1f} s  {cpu:5.2f} CPU ms a call  {megabytes:4.0f} MB")


if __name__ == "__main__":
    main()
