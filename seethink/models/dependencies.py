"""The files, beside its own code, on which the replies of a user's back end depend."""

import re
import tempfile
from pathlib import Path
from typing import Any

from seethink.core.workspace import Workspace
from seethink.files.digests import content_digest
from seethink.files.secrets import map_texts
from seethink.store.layout import open_store

# What a back end writes to changes with every call, so with it in the key no reply would be found again.
_WRITTEN = re.compile(
    r"(?<![a-z])(log|out|output|cache|count|counter|call|tally|trace|record|journal|te?mp|scratch|offload|lock)"
    r"s?(file|dir|path)?(?![a-z])",
    re.IGNORECASE,
)


def named_files(settings: dict[str, Any]) -> dict[str, str]:
    """A hash of each file or folder that a setting names, such as weights or a prompt, by that name."""
    workspace, digests = Workspace.current(), {}
    too_wide = (workspace.root, workspace.store, workspace.runs, Path.home(), Path(tempfile.gettempdir()))

    def note(text: str, keys: tuple[str, ...]) -> str:
        path = None if any(map(_WRITTEN.search, keys)) or text.endswith(".log") else workspace.find(text)
        is_content = path and (path.is_file() or path.is_dir())
        if path and is_content and not any(folder.resolve().is_relative_to(path.resolve()) for folder in too_wide):
            digests[text] = content_digest(path, open_store(workspace.store))
        return text

    map_texts(settings, note)
    return digests
