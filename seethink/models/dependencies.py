"""The files, beside its own code, on which the replies of a user's back end depend."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from seethink.core.workspace import Workspace
from seethink.files.digests import content_digest
from seethink.files.secrets import map_texts
from seethink.store.layout import open_store

LeftOut = Callable[[str, Sequence[str]], bool]  # is given a path, and the keys of the setting that names it


def named_files(settings: dict[str, Any], is_left_out: LeftOut | None = None) -> dict[str, str]:
    """Return a hash of each file or folder that a setting names, such as weights or a prompt, by that name."""
    workspace, digests = Workspace.current(), {}
    too_wide = (workspace.root, workspace.store, workspace.runs, Path.home(), Path(tempfile.gettempdir()))

    def note(text: str, keys: tuple[str, ...]) -> str:
        path = None if is_left_out and is_left_out(text, keys) else workspace.find(text)
        is_content = path and (path.is_file() or path.is_dir())
        if path and is_content and not any(folder.resolve().is_relative_to(path.resolve()) for folder in too_wide):
            digests[text] = content_digest(path, open_store(workspace.store))
        return text

    map_texts(settings, note)
    return digests
