"""HTTP requests to one server, with their deadline. This is the only module that holds the key."""

import asyncio
import contextlib
import json
import re
import ssl
import threading
import urllib.request
import weakref
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2

from seethink.core.errors import UserError, one_line
from seethink.files import secrets
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.settings import HostedSettings, is_this_machine

Result = TypeVar("Result")

_CONNECT_TIMEOUT = 10
_HALF_MASKED_KEY = re.compile(r"[\w-]+\*{4,}[\w-]*")


def _checked_key(settings: HostedSettings) -> str:
    name, key = settings.api_key_env, settings.key
    if name and not key:
        raise UserError(f"{settings.where} needs a key, and {name} is not set. Export it and run again.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise UserError(f"{name} holds spaces or characters that no key has. Export the key alone and run again.")
    return key


def _proxy(url: str) -> tuple[str | None, httpx2.Proxy | None]:
    """Return the environment variable that sends this address through a proxy, and that proxy."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    scheme = next((scheme for scheme in (parts.scheme, "all") if proxies.get(scheme)), None)
    if scheme is None or is_this_machine(url) or urllib.request.proxy_bypass(parts.netloc):
        return None, None
    variable, address = f"{scheme.upper()}_PROXY", proxies[scheme]
    try:
        return variable, httpx2.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx2.InvalidURL):  # its message may hold the proxy's password
        raise UserError(
            f"{variable} cannot be used. Give an http://, https:// or socks5:// address, or unset it."
        ) from None


def _certificates(url: str) -> ssl.SSLContext:
    try:
        # Reading the authorities' certificates takes 40 ms, which a plain address does not need.
        return httpx2.create_ssl_context() if url.startswith("https") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    except OSError as error:
        raise UserError(
            f"the certificates that SSL_CERT_FILE or SSL_CERT_DIR names cannot be read ({one_line(error)}). "
            "Point it at a PEM file, or unset it."
        ) from error


def _run_loop(loop: asyncio.AbstractEventLoop, idle: list[httpx2.AsyncHTTPTransport]) -> None:
    async def close() -> None:
        abandoned = asyncio.all_tasks() - {asyncio.current_task()}
        for task in abandoned:
            task.cancel()
        await asyncio.gather(*abandoned, return_exceptions=True)
        await asyncio.gather(*(transport.aclose() for transport in idle))

    with contextlib.closing(loop):
        loop.run_forever()
        loop.run_until_complete(close())


def parsed(content: bytes) -> Any:
    """Return the JSON, or the text if it is not JSON."""
    text = content.decode(errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


class Connection:
    """Requests run on an event loop in a thread of its own, so they also work under a notebook's running loop."""

    def __init__(self, settings: HostedSettings) -> None:
        self._settings, self._was_reached = settings, False
        key = _checked_key(settings)
        self._headers = {"Accept": "application/json", "User-Agent": "seethink"}
        self._headers |= {"Authorization": f"Bearer {key}"} if key else {}
        self._secrets = [*secrets.known(), *filter(None, [key])]
        self._proxy_variable, self._proxy = _proxy(settings.url)
        self._certificates = _certificates(settings.url)
        # Each call in flight has a pool of its own. A shared pool looks at all of its connections for every request.
        self._idle: list[httpx2.AsyncHTTPTransport] = []
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=_run_loop, args=(self.loop, self._idle), daemon=True).start()
        self.close = weakref.finalize(self, self.loop.call_soon_threadsafe, self.loop.stop)
        self.close.atexit = False

    def start(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def wait(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Run a coroutine to its end, and cancel it on Ctrl-C."""
        future = self.start(work)
        try:
            return future.result()
        finally:
            future.cancel()

    async def download(self, path: str, timeout: float | None = None) -> bytes | Fault:
        return await self._send("GET", path, timeout)

    async def get(self, path: str, timeout: float | None = None) -> Any:
        """Return the parsed answer, or a Fault."""
        answer = await self.download(path, timeout)
        return answer if isinstance(answer, Fault) else parsed(answer)

    async def post(self, path: str, body: dict[str, Any], file: tuple[str, bytes] | None = None) -> Any:
        """Send the body as JSON, or as a form if it comes with a file. Return the parsed answer, or a Fault."""
        if file:
            answer = await self._send("POST", path, data=body, files={"file": file})
        else:  # httpx's own encoding of JSON fails on a lone surrogate
            answer = await self._send("POST", path, content=json.dumps(body).encode())
        return answer if isinstance(answer, Fault) else parsed(answer)

    async def _send(self, method: str, path: str, timeout: float | None = None, **content: Any) -> bytes | Fault:
        """A path that begins with `../` lies beside the API, as a server's own `/tokenize` lies beside `/v1`."""
        root, timeout = self._settings.url, timeout or self._settings.timeout
        url = root.removesuffix("/v1") + path.removeprefix("..") if path.startswith("../") else root + path
        headers = self._headers | ({"Content-Type": "application/json"} if "content" in content else {})
        limits = {"timeout": {"connect": min(_CONNECT_TIMEOUT, timeout)}}
        request = httpx2.Request(method, url, headers=headers, extensions=limits, **content)
        transport = self._idle.pop() if self._idle else httpx2.AsyncHTTPTransport(self._certificates, proxy=self._proxy)
        try:
            async with asyncio.timeout(timeout):
                response = await transport.handle_async_request(request)
                try:
                    await response.aread()
                finally:
                    await response.aclose()
        except TimeoutError:
            return Fault(f"no reply within the `timeout` of {timeout:g} s", retryable=True, may_be_billed=True)
        except (httpx2.RequestError, OSError) as error:
            return self._connection_fault(error)
        finally:
            self._idle.append(transport)
        self._was_reached = True
        if response.is_success:
            return response.content
        return read_fault(response.status_code, response.headers, parsed(response.content))

    def _connection_fault(self, cause: Exception) -> Fault:
        if not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Fault(f"a broken connection ({one_line(cause)})", retryable=True, may_be_billed=True)
        message = f"no connection ({one_line(cause)})"
        if self._was_reached:
            return Fault(message, retryable=True)
        if "certificate" in str(cause).lower():
            return Fault(message, fix="If a private authority signed it, set SSL_CERT_FILE to that one's PEM file")
        if variable := self._proxy_variable:
            return Fault(message, fix=f"It goes through a proxy: correct {variable}, or add the host to NO_PROXY")
        return Fault(message, fix="Start the server or correct `base_url`")

    def quotable(self, message: str) -> str:
        """Return a server's message as one short line. Secrets go first, or a part of one could survive the cut."""
        message = secrets.redacted(message, self._secrets)
        return one_line(Exception(_HALF_MASKED_KEY.sub(secrets.HIDDEN, message[:2000])), 500)
