"""Finding replies that an earlier release stored under another identity.

It kept secrets in a model's identity, and left out the files that a user's back end reads. Their content at that
time is unknown, so such replies are adopted for the files as they are at first sight, and for no later edit.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seethink.core.errors import announce
from seethink.files.digests import digest
from seethink.files.json_yaml import read_mapping
from seethink.files.secrets import PLACEHOLDER
from seethink.files.writing import write_bytes, write_json
from seethink.store.layout import FORMAT_VERSION
from seethink.store.upkeep import StoredModel, stored_models

_CLAIM = "adopted.json"


def _without_files(identity: Mapping[str, Any]) -> str:
    return json.dumps({key: value for key, value in identity.items() if key != "files"}, sort_keys=True)


def is_earlier_form(stored: Mapping[str, Any], identity: Mapping[str, Any]) -> bool:
    if stored == identity or "files" in stored:
        return False
    pattern = re.escape(_without_files(identity)).replace(re.escape(PLACEHOLDER), r'(?:[^"\\]|\\.)*')
    return bool(re.fullmatch(pattern, _without_files(stored)))


def is_superseded(model: StoredModel) -> bool:
    """Whether its replies have been copied to the folder of today's identity."""
    claim = model.folder / _CLAIM
    return claim.exists() and read_mapping(claim).get("by") != model.folder.name


def adopt_earlier_replies(store: Path, identity: Mapping[str, Any]) -> None:
    folder, files = store / "replies" / digest(identity)[:32], identity.get("files")
    claim = {"format_version": FORMAT_VERSION, "by": folder.name, "files": files}
    if not folder.exists():  # so that what this release stores is never adopted for other files
        write_json(folder / _CLAIM, claim)
    has_secret = PLACEHOLDER in _without_files(identity)
    if not files and not has_secret:
        return
    for model in stored_models(store):
        earlier = model.folder / _CLAIM
        if not is_earlier_form(model.identity, identity):
            continue
        if earlier.exists() and read_mapping(earlier).get("files") != files:
            continue
        if logs := [log for log in model.folder.glob("*.log") if not (folder / log.name).exists()]:
            write_json(folder / "model.json", {"format_version": FORMAT_VERSION, "identity": dict(identity)})
            for log in logs:
                write_bytes(folder / log.name, log.read_bytes())
            write_json(earlier, claim)
            announce(f"using the replies that an earlier release stored as model {model.id}")
            if files:
                announce("they are taken to come from that model's files as they are now; a new `attempt` asks afresh")
            if has_secret:
                announce(f"its model.json holds a secret: delete it with `seethink store prune {model.id} --yes`")
