"""seethink installed outside its checkout, and `seethink init`."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from lab import Lab
from stages_run import models_called, repro

from seethink.stages import STAGES

REPOSITORY = Path(__file__).parent.parent
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check")


def shell(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_under(folder, pattern="**/*"):
    paths = (path for path in folder.glob(pattern) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def sources(tmp_path):
    """A copy of the checkout as git sees it, since a build leaves files beside its sources."""
    listed = shell("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY)
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            (tmp_path / "sources" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, tmp_path / "sources" / name)
    return tmp_path / "sources"


@pytest.fixture
def installed_lab(tmp_path, monkeypatch, capsys):
    """Installs a requirement into site/, and makes a workspace with the command that came with it."""

    def install(requirement):
        site = tmp_path / "site"
        shell(sys.executable, "-m", "pip", "install", *OFFLINE, "--no-compile", "--target", site, requirement)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(site), str(REPOSITORY / "tests/support")]))
        monkeypatch.setenv("PATH", str(site / "bin"), prepend=os.pathsep)
        monkeypatch.setenv("FAKE_LOG", str(tmp_path / "calls.jsonl"))
        shell("seethink", "init", "my work", cwd=tmp_path)
        lab = Lab(tmp_path / "my work", tmp_path / "calls.jsonl", capsys).with_fakes()
        lab.params(subset="test")
        assert str(site / "seethink/_bundled/conf") in lab.shell("seethink", "list").stdout
        assert sorted(repro(lab)) == sorted(["compose", *STAGES])
        assert models_called(lab) == {"captioner": 8, "reasoner": 2}
        assert "on 6 items (6 ok)" in lab.shell("seethink", "run", "subset=validation").stdout
        lab.calls()
        return lab

    return install


@pytest.mark.slow
def test_a_wheel_works_outside_the_checkout_and_its_upgrades_reach_the_workspace(sources, installed_lab, tmp_path):
    shell(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path / "dist", sources)
    lab = installed_lab(*(tmp_path / "dist").iterdir())
    package = tmp_path / "site/seethink"

    assert {path.name.partition("-")[0] for path in package.parent.iterdir()} == {"bin", "seethink"}
    assert files_under(REPOSITORY / "seethink").keys() <= files_under(package).keys()
    assert files_under(REPOSITORY / "conf") == files_under(package / "_bundled/conf")

    with (package / "benchmarks/flip/score.py").open("a") as scorer:
        scorer.write("\n\ndef metrics(graded):\n    return {'upgraded': len(graded)}\n")
    assert {"score"} <= set(repro(lab)) <= {"compose", *STAGES[STAGES.index("score") :]}
    assert (lab.current.metrics["upgraded"], lab.calls("any")) == (2, [])

    replace_in(package / "_bundled/conf/wording/flip.yaml", "Sequence 1:", "Upgraded 1:")
    repro(lab)
    assert ["Upgraded 1:" in call["text"] for call in lab.calls()] == [True, True]


@pytest.mark.slow
def test_a_git_url_works_outside_the_checkout(sources, installed_lab):
    for command in (["init"], ["add", "--all"], ["commit", "-m", "A release"]):
        shell("git", *command, cwd=sources)

    assert installed_lab(f"git+{sources.as_uri()}").current.metrics["n"] == 2


def test_every_package_directory_is_listed_in_pyproject():
    listed = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(REPOSITORY).parts) for path in REPOSITORY.glob("seethink/**/*.py")}

    assert set(listed) == found | {"seethink._bundled"}


def test_init_commits_a_workspace_even_without_a_git_identity(lab, tmp_path, monkeypatch):
    for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    lab.seethink("init", tmp_path / "deep/new")

    assert shell("git", "status", "--porcelain", "--ignored", cwd=tmp_path / "deep/new") == ""
    assert "dvc.yaml" in shell("git", "ls-tree", "--name-only", "HEAD", cwd=tmp_path / "deep/new")


@pytest.mark.parametrize("name", ["params.yaml", "stages/score.py", "stages", "data"])
def test_init_never_overwrites(lab, name):
    lab.write(f"taken/{name}", "mine")

    assert f"{name} already exists, and nothing was changed" in lab.fails("init", "taken")
    assert files_under(lab.root / "taken") == {name: b"mine"}


def test_init_keeps_a_folders_own_files_and_does_not_commit_them(lab):
    own = {"README.md": b"mine", ".gitignore": b"*.tmp", "notes.txt": b"private"}
    for name, content in own.items():
        lab.write(f"project/{name}", content)

    lab.seethink("init", "project")

    assert own.items() <= files_under(lab.root / "project", "*").items()
    assert shell("git", "ls-files", *own, cwd=lab.root / "project") == ""
