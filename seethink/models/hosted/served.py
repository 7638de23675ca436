"""Which weights stand behind a model's name: what a running server says, or what a `serve` command names."""

import contextlib
import itertools
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seethink.core.errors import UserError
from seethink.core.workspace import Workspace
from seethink.files import hub
from seethink.files.digests import digest
from seethink.models.dependencies import named_files
from seethink.models.hosted.completions import mapping
from seethink.models.hosted.faults import Fault
from seethink.models.hosted.settings import HostedSettings, is_this_machine

if TYPE_CHECKING:
    from seethink.models.hosted.connection import Connection

_HAS_NO_LIST = (400, 404, 405, 501)
_TIMEOUT = 5  # seconds
_MODEL_FLAGS = ("serve", "-m", "--model", "--model-path", "--model-id", "-hf", "--hf-repo")
# What a server writes changes with every start, so with it in the key no reply would be found again.
_WRITTEN = frozenset({"log", "logs", "logfile", "out", "output", "cache", "download", "pid", "pidfile", "save"})
_HUB_ID = re.compile(r"(\w[\w.-]*/[\w.-]+)(:\w+)?")
_FIRST_PART = "-00001-of-"  # of a GGUF file in several parts


@dataclass(frozen=True)
class Description:
    """What a server says about one of its models."""

    weights: str = ""
    context: int | None = None
    is_llama_cpp: bool = False


def _listed(answer: Any, field: str) -> list[dict[str, Any]]:
    entries = mapping(answer).get(field)
    return list(map(mapping, entries)) if isinstance(entries, list) else []


async def describe(connection: "Connection", settings: HostedSettings) -> Description | Fault:
    """Ask the server what it serves under the model's name."""
    if settings.is_public_service:
        return Description()
    if isinstance(answer := await connection.get("/models", _TIMEOUT), Fault) and answer.status not in _HAS_NO_LIST:
        return answer
    entries = _listed(answer, "data")
    named = (entry for entry in entries if entry.get("id") in (settings.model, f"{settings.model}:latest"))
    entry = next(named, entries[0] if len(entries) == 1 else {})  # llama.cpp answers to any name
    weights, context = entry.get("root"), entry.get("max_model_len")
    is_llama_cpp = entry.get("owned_by") == "llamacpp" or settings.exact_logprobs == "llama_cpp"
    if is_llama_cpp:
        weights = mapping(await connection.get("../props", _TIMEOUT)).get("model_path")
        weights = weights if weights and weights != "none" else entry.get("id")
    elif not weights and ":" in str(entry.get("id")):  # one of Ollama's tags
        tags = _listed(await connection.get("../api/tags", _TIMEOUT), "models")
        weights = next((tag.get("digest") for tag in tags if tag.get("name") == entry["id"]), None)
    return Description(str(weights or ""), context if isinstance(context, int) else None, is_llama_cpp)


def served_weights(settings: HostedSettings) -> str | None:
    """Return what the server says it serves, which is empty if it does not say, or None if it cannot be asked."""
    if settings.is_public_service:
        return ""
    from seethink.models.hosted.connection import Connection

    try:
        connection = Connection(settings)
    except UserError:  # the first call reports it, and stored replies need no key
        return None
    with contextlib.closing(connection):
        description = connection.wait(describe(connection, settings))
    return None if isinstance(description, Fault) else with_hash(description.weights, settings)


def with_hash(weights: str, settings: HostedSettings) -> str:
    """Return the weights' name, followed by their hash if they lie here. Training often writes over a checkpoint."""
    files = named_files({"weights": list(_with_parts(weights))}) if is_this_machine(settings.url) else {}
    return f"{weights}#{digest(list(files.values()))[:16]}" if files else weights


def _with_parts(name: str) -> Iterator[str]:
    yield name
    if _FIRST_PART in name and (first := Workspace.current().find(name)):
        yield from map(str, sorted(first.parent.glob(first.name.replace(_FIRST_PART, "-*-of-"))))


def _words(command: list[str]) -> Iterator[str]:
    """Yield a command's words, also those of a shell's script, and both sides of `--flag=value`."""
    for argument in command:
        words = [argument]
        if " " in argument and not Workspace.current().find(argument):
            with contextlib.suppress(ValueError):
                words = shlex.split(argument)
        yield from (part for word in words for part in word.split("="))


def _is_written(flag: str, word: str) -> bool:
    flag_words = flag.replace("_", "-").split("-") if flag.startswith("-") else []
    return not _WRITTEN.isdisjoint(flag_words) or flag.endswith(">") or word.endswith(".log")


def _commit(repo: str, revision: str | None) -> str:
    from seethink.models.local.commits import first_equal_commit, note_commit

    commit = hub.resolve_commit(repo, "model", revision)
    note_commit(repo, commit)
    return str(first_equal_commit(commit))


def named_weights(command: list[str]) -> str:
    """Return a hash of the files and folders that a command names, and the commits of its hub models."""
    words, workspace = list(_words(command)), Workspace.current()
    pairs = [(flag, word) for flag, word in itertools.pairwise(words) if not _is_written(flag, word)]
    # The user's own script may choose the weights. An installed program is no part of the model.
    own_script = [] if Path(words[0]).is_absolute() or "/" not in words[0] else words[:1]
    names = [*own_script, *(part for _, word in pairs for part in _with_parts(word))]
    commits = []
    for flag, word in pairs:
        is_remote = flag in _MODEL_FLAGS and not (word.endswith(".gguf") or workspace.find(word))
        if is_remote and (found := _HUB_ID.fullmatch(word)):
            commits.append(_commit(found[1], dict(pairs).get("--revision")))
    return " ".join([digest(list(named_files({"command": names}).values()))[:16], *commits])
