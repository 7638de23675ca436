"""The Hugging Face hub, with every wait bounded and its failures as one line."""

import functools
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from seethink.core import limits
from seethink.core.errors import UserError, announce, is_full_disk, naming_full_disk, one_line

RepoKind = Literal["model", "dataset"]
CARD = "README.md"

_FIXES = {
    "model": "Check the id, the revision and your access (HF_TOKEN), or give a local folder as the model.",
    "dataset": "Check the network and your access (HF_TOKEN), or set dataset.source to a local copy.",
}
_METADATA = re.compile(r"/api/(models|datasets)/(?!.*/xet-)")
_REST_SECONDS = 120

_resting_until = 0.0  # a hub that has just failed to answer is not asked again at once


def _is_resting() -> bool:
    return time.monotonic() < _resting_until


def _within(seconds: float, ask: Callable[[], Any]) -> Any:
    """Return what `ask` gives, or None if the time runs out. A daemon thread lets the process end meanwhile."""
    answer: Future[Any] = Future()

    def work() -> None:
        try:
            answer.set_result(ask())
        except Exception as error:
            answer.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(seconds)
    return answer.result() if answer.done() else None


def _send(send: Callable[..., Any], request: Any, **options: Any) -> Any:
    """Send a request, with a time limit on metadata. A silent or busy hub counts as offline, so its cache is used."""
    global _resting_until
    from huggingface_hub.errors import OfflineModeIsEnabled

    if not _METADATA.search(request.url.path):
        return send(request, **options)
    if not _is_resting():
        response = _within(limits.HUB_SECONDS, lambda: send(request, **options))
        if response is not None and response.status_code != 429:
            return response
        _resting_until = time.monotonic() + _REST_SECONDS
        cause = f"gave no answer in {limits.HUB_SECONDS:g} s" if response is None else "has too many requests"
        announce(f"the hub {cause}, so only what is in its cache is used")
    raise OfflineModeIsEnabled("it is busy or silent")


@contextmanager
def _fetching(repo: str, kind: RepoKind) -> Iterator[None]:
    from huggingface_hub import get_session

    try:
        if "send" not in vars(client := get_session()):  # transformers shares this client, and so the bound
            vars(client)["send"] = functools.partial(_send, client.send)
        with naming_full_disk(f"'{repo}' to the hub's cache, which HF_HOME moves"):
            yield
    except Exception as error:  # the hub client and its HTTP library share no base class
        if is_full_disk(error):
            raise
        cause = f"cannot fetch the {kind} '{repo}' from the hub"
        if _is_resting():
            raise UserError(f"{cause}, which is busy or silent. Try again later, or give a local copy.") from error
        raise UserError(f"{cause} ({one_line(error, limit=160)}). {_FIXES[kind]}") from error


def resolve_commit(repo: str, kind: RepoKind, revision: str | None) -> str:
    """Return the commit that a branch or tag names now or, without a network, the one that it last named."""
    from huggingface_hub import resolve_revision

    with _fetching(repo, kind):
        return str(resolve_revision(repo, repo_type=kind, revision=revision, local_files_only=_is_resting()).resolved)


def download_files(repo: str, kind: RepoKind, commit: str, patterns: Sequence[str]) -> list[Path]:
    from huggingface_hub import snapshot_download

    with _fetching(repo, kind):
        folder = Path(snapshot_download(repo, repo_type=kind, revision=commit, allow_patterns=list(patterns)))
    # The folder also holds whatever earlier runs fetched.
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})


def dataset_listing(repo: str, commit: str, offline: bool) -> tuple[list[str], str]:
    """Return the names of a dataset's files, and the text of its card. The hub's cache keeps both."""
    from huggingface_hub import get_cached_repo_tree, snapshot_download

    with _fetching(repo, "dataset"):
        place: dict[str, Any] = {"repo_type": "dataset", "revision": commit}
        card = Path(snapshot_download(repo, allow_patterns=[CARD], local_files_only=offline, **place), CARD)
        names = [file.path for file in get_cached_repo_tree(repo, **place)]
    return names, card.read_text("utf-8", "replace") if CARD in names else ""


def model_listing(repo: str, commit: str) -> dict[str, str]:
    """Return the id of each file's content in a model's commit, by the file's name. No file is downloaded."""
    from huggingface_hub import get_cached_repo_tree, snapshot_download

    with _fetching(repo, "model"):
        with suppress(OSError, ValueError):  # offline, the listing may still be in the cache
            snapshot_download(repo, revision=commit, allow_patterns=["*config.json"], local_files_only=_is_resting())
        return {file.path: file.blob_id for file in get_cached_repo_tree(repo, revision=commit)}


def download_file(repo: str, kind: RepoKind, commit: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    with _fetching(repo, kind):
        return Path(hf_hub_download(repo, name, repo_type=kind, revision=commit))
