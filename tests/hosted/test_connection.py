import asyncio
import shutil
import socket
import ssl
import subprocess

import pytest
from faulty_server import DRIP, FaultyServer

from seethink.core.errors import UserError
from seethink.core.messages import Message, Request
from seethink.core.schema import RuntimeConfig
from seethink.models.hosted import OpenAIBackend, connection


def call(url, **settings):
    backend = OpenAIBackend(RuntimeConfig(), base_url=url, model="m", retries=0, **settings)
    ((_, reply),) = backend.generate([Request((Message("user", ("Hello",)),))])
    return reply.error or reply.text


@pytest.fixture(autouse=True)
def no_proxies(no_real_keys, monkeypatch):
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy", "ssl_cert_file", "ssl_cert_dir"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def closed_port():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{deaf.getsockname()[1]}"


@pytest.fixture
def remote(monkeypatch):
    """Makes the test's own server count as another machine."""
    monkeypatch.setattr(connection, "is_this_machine", lambda host: False)


def test_the_timeout_ends_a_reply_that_keeps_coming(server):
    server.script = lambda request: DRIP

    assert "`timeout` of 0.3 s" in call(server.url, timeout=0.3)


def test_a_call_works_inside_a_running_event_loop(server):
    async def notebook_cell():
        return call(server.url)

    assert asyncio.run(notebook_cell()) == "Solution: 1"


@pytest.mark.parametrize(("name", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5"), ("ALL_PROXY", "socks4")])
def test_a_server_on_this_machine_is_called_without_the_proxy(server, monkeypatch, closed_port, name, scheme):
    monkeypatch.setenv(name, f"{scheme}://{closed_port}")

    assert call(server.url) == "Solution: 1"


def test_another_server_is_called_through_the_proxy(server, monkeypatch, closed_port, remote):
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))

    assert call(f"http://{closed_port}/v1") == "Solution: 1"


@pytest.mark.parametrize(("name", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5"), ("ALL_PROXY", "socks4")])
def test_a_proxy_that_does_not_work_is_named(server, monkeypatch, closed_port, remote, name, scheme):
    monkeypatch.setenv(name, f"{scheme}://me:hunter2@{closed_port}")

    with pytest.raises(UserError, match=name) as raised:
        call(server.url)
    assert "hunter2" not in str(raised.value)


def test_a_private_certificate_names_the_variable_that_makes_it_work(tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = FaultyServer()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.url.replace("http", "https")

    with server:
        with pytest.raises(UserError, match="set SSL_CERT_FILE"):
            call(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        with pytest.raises(UserError, match=r"SSL_CERT_FILE .* cannot be read"):
            call(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert call(url) == "Solution: 1"
