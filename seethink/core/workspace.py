"""Where things are: the user's workspace, the store, and the files that ship with the package."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the workspace files inside the package; in a checkout they lie beside it.
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
_active: ContextVar["Workspace | None"] = ContextVar("workspace", default=None)


@dataclass(frozen=True)
class Workspace:
    root: Path
    # Presets that exist only in this process, such as a notebook's functions, by group and name.
    presets: Mapping[tuple[str, str], dict[str, Any]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def current(cls) -> "Workspace":
        """Return the active workspace, or the one around the working directory, or else that directory itself."""
        if active := _active.get():
            return active
        here = Path.cwd()
        enclosing = (folder for folder in (here, *here.parents) if (folder / "stages/compose.py").is_file())
        return cls(next(enclosing, here))

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make this the current workspace for the block, whatever the working directory."""
        self.make_importable()
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)

    @property
    def main_checkout(self) -> Path:
        """The workspace itself, also for a DVC experiment that runs in a copy without git-ignored files."""
        dvc_root = Path(os.environ.get("DVC_ROOT") or self.root)
        return dvc_root if self.root.is_relative_to(dvc_root.resolve() / ".dvc") else self.root

    @property
    def store(self) -> Path:
        return self.main_checkout / Path(os.environ.get("SEETHINK_STORE") or ".seethink").expanduser()

    @property
    def runs(self) -> Path:
        return self.root / "outputs/runs"

    def find(self, path: str) -> Path | None:
        """Return the file or folder that a user's path names, or None if there is none or the path is empty."""
        try:
            candidates = [base / Path(path).expanduser() for base in (self.root, self.main_checkout) if path]
            return next((candidate for candidate in candidates if candidate.exists()), None)
        except PermissionError:
            raise
        except (OSError, RuntimeError):  # too long for a name, or the home of an unknown user
            return None

    def locate(self, path: str, setting: str) -> Path:
        """Return the file or folder that a setting names, or raise if there is none."""
        found = self.find(path)
        if found is None:
            raise UserError(
                f"{setting}: '{path}' does not exist. Give an absolute path, or one relative to {self.root}."
            )
        return found

    def overlays(self, path: str) -> list[Path]:
        """Return the packaged and then the workspace's version of a path, as far as they exist."""
        return [found for found in dict.fromkeys((BUNDLED / path, self.root / path)) if found.exists()]

    def make_importable(self) -> None:
        """Let `_target_` name the user's own modules, as it can under `python -m stages...`."""
        if str(self.root) not in sys.path:
            sys.path.append(str(self.root))
