"""HTTP requests to one server, with their deadline and retries. The only module that holds the key."""

import asyncio
import contextlib
import dataclasses
import ipaddress
import json
import os
import re
import threading
import urllib.request
import weakref
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai
import tenacity

from seethink.core.errors import UserError, one_line
from seethink.core.messages import Reply
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.rate_limit import RateLimiter
from seethink.models.hosted.settings import HostedSettings

_CONNECT_TIMEOUT = 10
_POOL = httpx2.Limits(max_connections=None, max_keepalive_connections=None)  # the dispatcher bounds the calls
_BACKOFF = tenacity.wait_exponential(max=60)
_JITTER = tenacity.wait_random_exponential(0.25, max=15)  # calls that failed together do not come back together
_HIDDEN = "[key]"
_HALF_MASKED_KEY = re.compile(r"[\w-]+\*{4,}[\w-]*")


@contextlib.contextmanager
def _without_openai_variables() -> Iterator[None]:
    """A new client takes keys, ids and headers from them, and would send those to any server."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _checked_key(settings: HostedSettings) -> str:
    name, key = settings.api_key_env, settings.key
    if name and not key:
        raise UserError(f"{settings.where} needs a key, and {name} is not set. Export it and run again.")
    if not re.fullmatch(r"[!-~]*", key):
        raise UserError(f"{name} holds spaces or characters that no key has. Export the key alone and run again.")
    return key


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _proxy_variable(url: str) -> str | None:
    """The environment variable that sends this address through a proxy."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    if _is_this_machine(parts.hostname or "") or urllib.request.proxy_bypass(parts.netloc):
        return None
    return next((f"{scheme.upper()}_PROXY" for scheme in (parts.scheme, "all") if proxies.get(scheme)), None)


def _http_client(url: str) -> httpx2.AsyncClient:
    try:
        # A client that is given its transport reads no proxy variable.
        is_local = _is_this_machine(urlsplit(url).hostname or "")
        return httpx2.AsyncClient(transport=httpx2.AsyncHTTPTransport(limits=_POOL) if is_local else None, limits=_POOL)
    except OSError as error:
        raise UserError(
            f"the certificates that SSL_CERT_FILE or SSL_CERT_DIR names cannot be read ({one_line(error)}). "
            "Point it at a PEM file, or unset it."
        ) from error
    except (ImportError, ValueError, httpx2.InvalidURL) as error:  # its message may hold the proxy's password
        names = ", ".join(f"{scheme.upper()}_PROXY" for scheme in urllib.request.getproxies() if scheme != "no")
        raise UserError(
            f"a proxy variable ({names}) cannot be used. Give an http://, https:// or socks5:// address, or unset it."
        ) from error


def _run_loop(loop: asyncio.AbstractEventLoop, client: openai.AsyncOpenAI) -> None:
    with contextlib.closing(loop):
        loop.run_forever()
        loop.run_until_complete(client.close())


def _outcome(state: tenacity.RetryCallState) -> Any:
    return state.outcome and state.outcome.result()


def parsed(content: bytes) -> Any:
    """The JSON, or the text if it is not JSON."""
    text = content.decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


class Connection:
    """Its methods block, and any thread may call them, also one whose event loop is running.

    Requests run on an event loop of its own, since only an asynchronous one can be ended at a deadline.
    """

    def __init__(self, settings: HostedSettings) -> None:
        self._settings = settings
        self._key = _checked_key(settings)
        self._was_reached = False
        with _without_openai_variables():
            self._client = openai.AsyncOpenAI(
                base_url=settings.base_url,
                api_key=self._key or "unused",  # the SDK insists on one; without a key the header is left out
                timeout=openai.Timeout(None, connect=_CONNECT_TIMEOUT),
                max_retries=0,  # its own retries cannot be halted or paced, and would wait on a spent quota
                http_client=_http_client(settings.base_url),
            )
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_run_loop, args=(self._loop, self._client), daemon=True).start()
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop).atexit = False

    def _options(self, **headers: Any) -> openai.RequestOptions:
        return {"follow_redirects": False, "headers": headers | ({} if self._key else {"Authorization": openai.Omit()})}

    def get(self, path: str) -> bytes | Fault:
        return self._send(self._client.get(path, cast_to=bytes, options=self._options()))

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """The parsed answer, or a Fault."""
        content = json.dumps(body).encode()  # the SDK's own encoding fails on a lone surrogate
        answer = self._send(self._client.post(path, cast_to=bytes, content=content, options=self._options()))
        return answer if isinstance(answer, Fault) else parsed(answer)

    def upload(self, path: str, fields: dict[str, str], name: str, content: bytes) -> Any:
        """The parsed answer, or a Fault."""
        options, files = self._options(**{"Content-Type": "multipart/form-data"}), [("file", (name, content))]
        answer = self._send(self._client.post(path, cast_to=bytes, body=fields, files=files, options=options))
        return answer if isinstance(answer, Fault) else parsed(answer)

    def retrying(self, attempt: Callable[[], Any], limiter: RateLimiter) -> Any:
        """The first outcome that is not a retryable Fault, or the last one."""
        return tenacity.Retrying(
            retry=tenacity.retry_if_result(lambda outcome: isinstance(outcome, Fault) and outcome.retryable),
            stop=tenacity.stop_after_attempt(self._settings.retries + 1),
            wait=lambda state: max(_outcome(state).wait, _BACKOFF(state)) + _JITTER(state),
            before=lambda state: limiter.await_turn(),
            sleep=limiter.back_off,
            retry_error_callback=_outcome,
        )(attempt)

    def _send(self, request: Any) -> bytes | Fault:
        timeout = self._settings.timeout
        try:
            content: bytes = asyncio.run_coroutine_threadsafe(asyncio.wait_for(request, timeout), self._loop).result()
        except TimeoutError:
            return Fault(f"no reply within the `timeout` of {timeout:g} s", retryable=True)
        except openai.APIStatusError as error:
            self._was_reached = True
            return read_fault(error.status_code, error.response.headers, parsed(error.response.content))
        except openai.APIConnectionError as error:
            return self._connection_fault(error.__cause__ or error)
        self._was_reached = True
        return content

    def _connection_fault(self, cause: BaseException) -> Fault:
        if not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Fault(f"a broken connection ({one_line(cause)})", retryable=True)
        message = f"no connection ({one_line(cause)})"
        if self._was_reached:
            return Fault(message, retryable=True)
        if "certificate" in str(cause).lower():
            return Fault(message, fix="If a private authority signed it, set SSL_CERT_FILE to that one's PEM file")
        if variable := _proxy_variable(self._settings.base_url):
            return Fault(message, fix=f"It goes through a proxy: correct {variable}, or add the host to NO_PROXY")
        return Fault(message, fix="Start the server or correct `base_url`")

    def quotable(self, message: str) -> str:
        """The key goes before the message is shortened, or a part of it could stay."""
        message = message.replace(self._key, _HIDDEN) if self._key else message
        return one_line(Exception(_HALF_MASKED_KEY.sub(_HIDDEN, message[:2000])), 500)

    def without_key(self, reply: Reply) -> Reply:
        # A stand-in such as "1" or "EMPTY" is no secret, and may well be part of an answer.
        if len(self._key) < (16 if self._key.isalpha() else 8):
            return reply
        texts = {name: value for name, value in dataclasses.asdict(reply).items() if isinstance(value, str)}
        hidden: dict[str, Any] = {name: text.replace(self._key, _HIDDEN) for name, text in texts.items()}
        return dataclasses.replace(reply, **hidden)
