"""HTTP requests to one server, with their deadline. This is the only module that holds the key."""

import asyncio
import contextlib
import io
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

import aiohttp

from seethink.core.errors import UserError, one_line
from seethink.files import secrets
from seethink.models.hosted.faults import Fault, read_fault
from seethink.models.hosted.settings import HostedSettings, is_this_machine

Result = TypeVar("Result")

_CONNECT_TIMEOUT = 10
_IDLE_SECONDS = 4  # many servers close an idle connection after five, and a call must not be sent down it just then
_AFTER_SENDING = (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError, aiohttp.ClientResponseError)
_BEFORE_SENDING = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
_HALF_MASKED_KEY = re.compile(r"[\w-]+\*{4,}[\w-]*")


def _checked_key(settings: HostedSettings) -> str:
    name, key = settings.api_key_env, settings.key
    if name and not key:
        raise UserError(f"{settings.where} needs a key, and {name} is not set. Export it and run again.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise UserError(f"{name} holds spaces or characters that no key has. Export the key alone and run again.")
    return key


def _proxy(url: str) -> tuple[str, str]:
    """Return the environment variable that sends this address through a proxy, and the proxy's address, or blanks."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    scheme = next((scheme for scheme in (parts.scheme, "all") if proxies.get(scheme)), None)
    if scheme is None or is_this_machine(url) or urllib.request.proxy_bypass(parts.netloc):
        return "", ""
    address = proxies[scheme] if "://" in proxies[scheme] else f"http://{proxies[scheme]}"
    return f"{scheme.upper()}_PROXY", address.replace("socks5h://", "socks5://")


def _certificates() -> ssl.SSLContext:
    from httpx2 import create_ssl_context  # it trusts what the system trusts, as Python's own does not on a Mac

    try:
        return create_ssl_context()
    except OSError as error:
        raise UserError(
            f"the certificates that SSL_CERT_FILE or SSL_CERT_DIR names cannot be read ({one_line(error)}). "
            "Point it at a PEM file, or unset it."
        ) from error


async def _session(url: str, proxy: str, key: str) -> aiohttp.ClientSession:
    options: dict[str, Any] = {"limit": 0, "keepalive_timeout": _IDLE_SECONDS}  # the dispatcher bounds the calls
    options |= {"ssl": _certificates()} if url.startswith("https") else {}
    if is_socks := proxy.startswith("socks"):
        from aiohttp_socks import ProxyConnector
    return aiohttp.ClientSession(
        connector=ProxyConnector.from_url(proxy, rdns=True, **options) if is_socks else aiohttp.TCPConnector(**options),
        proxy=None if is_socks else proxy or None,
        headers={"Accept": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_TIMEOUT),
    )


def _run_loop(loop: asyncio.AbstractEventLoop, sessions: list[aiohttp.ClientSession]) -> None:
    async def close() -> None:
        abandoned = asyncio.all_tasks() - {asyncio.current_task()}
        for task in abandoned:
            task.cancel()
        await asyncio.gather(*abandoned, *(session.close() for session in sessions), return_exceptions=True)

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
    """Sends requests from an event loop in a thread of its own, so that they also work in a notebook."""

    def __init__(self, settings: HostedSettings) -> None:
        self._settings, self._was_reached = settings, False
        key, (self._proxy_variable, proxy) = _checked_key(settings), _proxy(settings.url)
        self._secrets = [*secrets.known(), *filter(None, [key, proxy.rpartition("@")[0].partition("//")[2]])]
        self.loop, sessions = asyncio.new_event_loop(), list[aiohttp.ClientSession]()
        threading.Thread(target=_run_loop, args=(self.loop, sessions), daemon=True).start()
        self.close = weakref.finalize(self, self.loop.call_soon_threadsafe, self.loop.stop)
        self.close.atexit = False
        try:
            self._session = self.wait(_session(settings.url, proxy, key))
        except ValueError:  # its message may hold the proxy's password
            raise UserError(f"{self._proxy_variable} cannot be used. Give an http:// or socks5:// address.") from None
        sessions.append(self._session)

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
            content: Any = aiohttp.FormData(body)
            content.add_field("file", io.BytesIO(file[1]), filename=file[0])
        else:
            content = aiohttp.BytesIOPayload(io.BytesIO(json.dumps(body).encode()), content_type="application/json")
        answer = await self._send("POST", path, content=content)
        return answer if isinstance(answer, Fault) else parsed(answer)

    async def _send(self, method: str, path: str, timeout: float | None = None, content: Any = None) -> bytes | Fault:
        """Send one request. A path that begins with `../` lies beside the API, as `/tokenize` lies beside `/v1`."""
        root, timeout = self._settings.url, timeout or self._settings.timeout
        url = root.removesuffix("/v1") + path.removeprefix("..") if path.startswith("../") else root + path
        try:
            async with (
                asyncio.timeout(timeout) as deadline,
                self._session.request(method, url, data=content, allow_redirects=False) as response,
            ):
                answer = await response.read()
        except Exception as error:  # the client and the proxies' library share no base class
            if deadline.expired():
                return Fault(f"no reply within the `timeout` of {timeout:g} s", retryable=True, may_be_billed=True)
            return self._connection_fault(error)
        self._was_reached = True
        return answer if response.status < 300 else read_fault(response.status, response.headers, parsed(answer))

    def _connection_fault(self, cause: Exception) -> Fault:
        if isinstance(cause, _AFTER_SENDING) and not isinstance(cause, _BEFORE_SENDING):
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
