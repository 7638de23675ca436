"""Hub commits that hold the same model, such as those before and after an edit of the model card."""

import contextlib
import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, announce
from seethink.core.workspace import Workspace
from seethink.files import hub
from seethink.files.json_yaml import read_mapping
from seethink.files.writing import write_json
from seethink.store.layout import FORMAT_VERSION, open_store
from seethink.store.packs import receive_packs
from seethink.store.upkeep import stored_models

# Loading a model reads none of these. Any other file counts, so that a new kind of weights is never overlooked.
_NEVER_LOADED = (
    *(".*", "*.md", "license*", "licence*", "notice*", "*.pdf", "*.png", "*.jpg", "*.jpeg", "*.gif", "*.svg"),
    *("*.webp", "*.mp4", "*.ipynb", "*.onnx", "onnx/*", "runs/*", "*_results.json", "trainer_state.json"),
)
_COMMIT = re.compile(r"\b[0-9a-f]{40}\b")


def _record(commit: str) -> Path:
    return Workspace.current().store / "commits" / f"{commit}.json"


def _model_files(repo: str, commit: str) -> dict[str, str]:
    files = hub.model_listing(repo, commit)
    return {name: blob for name, blob in files.items() if not any(fnmatch(name.lower(), it) for it in _NEVER_LOADED)}


def note_commit(repo: str, commit: str) -> None:
    """Find out whether the store has replies of another commit with the same weights, tokenizer and template."""
    if _record(commit).exists():
        return
    workspace = Workspace.current()
    receive_packs(workspace)
    settings = (str(model.identity["settings"]) for model in stored_models(workspace.store, quietly=True))
    stored = {found for text in settings if repo in text for found in _COMMIT.findall(text)}
    for other in () if commit in stored else sorted(stored):
        with contextlib.suppress(UserError):  # a commit that the hub no longer has counts as another model
            if _model_files(repo, other) == _model_files(repo, commit):
                open_store(workspace.store)
                write_json(_record(commit), {"format_version": FORMAT_VERSION, "same_as": other})
                announce(f"{repo} is the same model at {commit[:12]} as at {other[:12]}, so its replies are kept")
                return


def first_equal_commit(value: Any) -> Any:
    """Return the commit under which a commit's replies are stored. Any other value is returned as it is."""
    is_noted = _COMMIT.fullmatch(str(value)) and _record(value).exists()
    return read_mapping(_record(value))["same_as"] if is_noted else value
