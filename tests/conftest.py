import contextlib
import gc
import os
import shutil
import sys
import tarfile
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from hypothesis import settings
from lab import Lab

from seethink.api.scaffold import init_workspace

REPOSITORY = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def environment():
    """Child processes run this checkout with this interpreter, and never touch the developer's store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("PYTHONPATH", os.pathsep.join([str(REPOSITORY), str(REPOSITORY / "tests/support")]))
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@localhost")
        if "PYTEST_XDIST_WORKER" in os.environ:
            patch.setenv("OMP_NUM_THREADS", "1")
        patch.delenv("SEETHINK_STORE", raising=False)
        patch.delenv("DVC_ROOT", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def only_own_servers():
    """Composing asks a server what it serves. To a test, any address but that of a server it started is off."""
    from seethink.models.hosted import served

    def ask_own(settings, ask=served.served_weights):
        url, this = urlsplit(settings.url), psutil.Process()
        if url.hostname != "127.0.0.1":
            return None
        for process in (this, *this.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                if any(own.laddr.port == url.port for own in process.net_connections("tcp")):
                    return ask(settings)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(served, "served_weights", ask_own)
        yield


@pytest.fixture(autouse=True)
def quick_collections():
    """Every run ends with a garbage collection, which would otherwise walk all that pytest has imported."""
    gc.freeze()


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("SEETHINK_REFERENCE_DATA")
    if not folder:
        pytest.skip("needs the benchmarks' real data: set SEETHINK_REFERENCE_DATA")
    return (REPOSITORY / folder).resolve()


@pytest.fixture(scope="session")
def flip_archive(reference, tmp_path_factory):
    """Unpacks one of FLIP's reference archives, once, and gives its folder."""
    root = tmp_path_factory.mktemp("flip")

    def unpacked(name):
        if not (root / name).exists():
            with tarfile.open(reference / "flip" / f"{name}.tar.gz") as archive:
                archive.extractall(root / name, filter="data")
        return root / name

    return unpacked


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory, environment):
    folder = tmp_path_factory.mktemp("new") / "workspace"
    init_workspace(folder)
    return folder


@pytest.fixture
def lab(new_workspace, tmp_path, monkeypatch, capsys):
    root = shutil.copytree(new_workspace, tmp_path / "workspace")
    monkeypatch.chdir(root)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("FAKE_LOG", str(tmp_path / "calls.jsonl"))
    return Lab(root, tmp_path / "calls.jsonl", capsys).with_fakes()
