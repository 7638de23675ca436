"""`seethink init`: a new workspace, with git and DVC ready."""

import shutil
import subprocess
from pathlib import Path

from seethink.config.catalogue import GROUPS
from seethink.config.experiment_files import ExperimentFile, read_experiment
from seethink.core.errors import UserError, one_line
from seethink.core.workspace import BUNDLED, Workspace
from seethink.files.writing import write_bytes

# The choices of conf/ are not copied: the packaged ones apply, so that an upgrade reaches the workspace.
_COPIED = (
    ".dvc/.gitignore",
    ".dvc/config",
    ".dvcignore",
    "conf/README.md",
    "data/.gitignore",
    "data/sample*/**/*",
    "dvc.yaml",
    "outputs/.gitignore",
    "stages/*.py",
)
_GITIGNORE = b".seethink/\n.venv/\n__pycache__/\n/dvc_plots/\n"
# Every group is listed, since `dvc exp run -S` changes only keys that are there.
_PARAMS = """# What `dvc repro` runs. `seethink list` shows the choices.
experiment: EXPERIMENT

# A choice here wins. Where it is null, the experiment's applies, or else the default.
GROUPS
# Single values, as in  set: {subset.limit: 50, runtime.batch_size: 4}
set: {}
"""
_README = b"""# A seethink workspace

Choose an experiment in `params.yaml`, then run it with seethink's environment active:

    dvc repro                              # writes outputs/current/
    seethink run reasoner=flan_t5_base     # a variation, in outputs/runs/
    seethink list                          # every choice
"""


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", "-C", str(folder), *arguments], capture_output=True, text=True, check=False)


def _start_repository(folder: Path, names: list[str]) -> None:
    """Make a git repository with a first commit, which DVC's experiments and diffs need."""
    has_identity = all(_git(folder, "config", key).stdout.strip() for key in ("user.name", "user.email"))
    identity = [] if has_identity else ["-c", "user.name=seethink", "-c", "user.email=seethink@localhost"]
    for command in (
        ["init"],
        ["add", "--force", *names],
        [*identity, "commit", "-m", "Start a seethink workspace"],
    ):
        if (result := _git(folder, *command)).returncode:
            raise UserError(f"{folder}: git failed ({one_line(Exception(result.stderr))}). Commit the files by hand.")


def _in_the_way(folder: Path, name: str) -> list[Path]:
    """Return the file if it exists, even as a broken link, and any file that stands where it needs a folder."""
    needed = [folder / name, *(folder / parent for parent in Path(name).parents if not (folder / parent).is_dir())]
    return [path for path in needed if path.exists() or path.is_symlink()]


def init_workspace(folder: Path, experiment: str | None = None) -> ExperimentFile:
    """Make a workspace, and return the experiment that its params.yaml names, which is empty if there is none."""
    chosen = read_experiment(Workspace(folder.absolute()), experiment) if experiment else ExperimentFile()
    if not shutil.which("git"):
        raise UserError("git is not installed, and DVC needs it. Install git and run again.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give a new or empty folder.")
    files = {
        path.relative_to(BUNDLED).as_posix(): path.read_bytes()
        for pattern in _COPIED
        for path in sorted(BUNDLED.glob(pattern))
        if path.is_file()
    }
    params = _PARAMS.replace("GROUPS", "".join(f"{group}: null\n" for group in GROUPS))
    files["params.yaml"] = params.replace("EXPERIMENT", chosen.name or "null").encode()
    files |= {"outputs/scores.json": b"{}\n", "outputs/scores_plot.json": b"[]\n"}  # dvc.yaml names them
    if clashes := [path for name in files for path in _in_the_way(folder, name)]:
        raise UserError(f"{clashes[0]} already exists, and nothing was changed. Give a new or empty folder.")
    for name, content in ((".gitignore", _GITIGNORE), ("README.md", _README)):
        if not _in_the_way(folder, name):
            files[name] = content
    for name, content in files.items():
        write_bytes(folder / name, content)
    if not (folder / ".git").exists():
        _start_repository(folder, list(files))
    return chosen
