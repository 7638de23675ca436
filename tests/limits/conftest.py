import pytest
from faulty_server import FaultyServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1", prepend=",")
    with FaultyServer() as server:
        yield server
