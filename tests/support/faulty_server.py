"""An OpenAI-compatible server on 127.0.0.1 that misbehaves to order."""

import contextlib
import json
import math
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 60  # seconds after which a test that waits for something has failed


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


DROP = "close the connection without a reply"
HANG = "never reply"
DRIP = "send a reply that never ends, a byte at a time"


def completion(content="Solution: 1", finish="stop", usage=(100, 10), model="served-1", **message):
    body = {
        "model": model,
        "choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}],
    }
    names = ("prompt_tokens", "completion_tokens", "total_tokens")
    return Answer(body | ({"usage": dict(zip(names, usage, strict=False))} if usage else {}))


def listing(tokens, answer_at, alternatives):
    """A completion of these tokens. All but the answer's list "1" as likely, which must not count."""
    answer = completion("".join(tokens))
    tops = [alternatives if index == answer_at else {token: 0.5, "1": 0.5} for index, token in enumerate(tokens)]
    content = [
        {
            "token": token,
            "logprob": math.log(top[token]),
            "top_logprobs": [{"token": other, "logprob": math.log(share)} for other, share in top.items()],
        }
        for token, top in zip(tokens, tops, strict=True)
    ]
    answer.body["choices"][0]["logprobs"] = {"content": content}
    return answer


def failure(status, message="it went wrong", code=None, headers=None):
    return Answer({"error": {"message": message, "code": code}}, status, headers or {})


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    number: int  # among all requests, from 1
    item: int  # among the distinct ones, from 1
    attempt: int  # how often this one has come


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path in ("/v1/models", "/props", "/api/tags", "/health"):
            answer = self.server.pages.get(self.path) or failure(404)
        elif not (answer := self.server.route(self.command, self.path, self.headers, content)):
            answer = self.server.script(self.server.receive(self, content))
            self.server.leave()
        if answer is DRIP:
            with contextlib.suppress(ConnectionError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
                while not self.server.closing.wait(0.01):
                    self.wfile.write(b" ")
        if answer is HANG:
            self.server.closing.wait(PATIENCE)
        if answer in (DROP, HANG, DRIP):
            self.close_connection = True
            return
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content)} | answer.headers
        with contextlib.suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class FaultyServer(ThreadingHTTPServer):
    """`script` turns each Received into an Answer, DROP, HANG or DRIP. `route` may answer a request first."""

    request_queue_size = 256

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda request: completion()
        self.route = lambda method, path, headers, content: None
        self.pages = {}  # what the server says about itself, by path
        self.closing = threading.Event()
        self.requests, self.most_in_flight = [], 0
        self._attempts, self._items, self._in_flight = Counter(), {}, 0
        self._changed = threading.Condition()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def receive(self, handler, content):
        headers = {name.lower(): value for name, value in handler.headers.items()}
        with self._changed:
            self._attempts[content] += 1
            item = self._items.setdefault(content, len(self._items) + 1)
            number, attempt = len(self.requests) + 1, self._attempts[content]
            self.requests.append(Received(handler.path, headers, json.loads(content), number, item, attempt))
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
            self._changed.notify_all()
            return self.requests[-1]

    def leave(self):
        with self._changed:
            self._in_flight -= 1

    def await_requests(self, count):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.requests) >= count, PATIENCE)

    def role(self, role="reasoner", preset="openai_compatible", **settings):
        """The overrides that point a role here, and only here."""
        settings = {"base_url": self.url} | ({"model": "m"} if preset == "openai_compatible" else {}) | settings
        return [f"{role}={preset}", *(f"{role}.{key}={value}" for key, value in settings.items())]
