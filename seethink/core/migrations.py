"""Reading what earlier releases stored. No other module knows how 0.1.0 and 0.2.0 differ from this release.

Nothing here changes or deletes what they wrote. tests/formats/ holds a workspace made by each of them.
"""

import contextlib
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from seethink.core.errors import UserError, announce
from seethink.core.keys import flattened
from seethink.core.messages import Reply, Request
from seethink.core.thinking import split_thinking
from seethink.core.workspace import Workspace
from seethink.files.digests import digest
from seethink.files.json_yaml import read_mapping
from seethink.files.secrets import PLACEHOLDER
from seethink.files.writing import write_bytes, write_json

Settings = Mapping[str, Any]

# Run folders

# Every config.yaml of format 1 lists FLIP's and MULTI's keys, whatever its benchmark. These values mean "not set".
SUBSET_KEYS: dict[str, Any] = dict.fromkeys(("consensus", "pictures", "subject", "education"))
PROMPT_KEYS: dict[str, Any] = {
    "language": None,
    "system": "separate",
    "background": True,
    "knowledge": False,
    "example": False,
    "captions": "appended",
    "in_turn": False,
    "blank_picture": False,
}


def is_from_earlier_release(config: Settings) -> bool:
    """Return whether 0.1.0 or 0.2.0 wrote a run's config.yaml."""
    return "earlier_id" not in config


def as_earlier_release(settings: Settings, stored: Settings, overridden: Collection[str]) -> dict[str, Any]:
    """Return an experiment's settings as the release that wrote the config `stored` would have composed them.

    Dataset presets have changed since, and the exemplars of a history prompt were identified by another digest. The
    keys in `overridden` were set by the user, so they keep their values.
    """
    earlier, dataset = dict(settings), settings["dataset"]
    if all(stored["dataset"].get(key) == dataset.get(key) for key in ("choice", "fingerprint")):
        own = {key: value for key, value in dataset.items() if f"dataset.{key}" in overridden}
        earlier["dataset"] = stored["dataset"] | own
    history = f"{settings['prompt'].get('run')}/predictions.jsonl"
    if history in stored.get("files", ()):
        earlier["files"] = settings["files"] | {history: stored["files"][history]}
    return earlier


def is_same_import(settings: Settings, stored: Settings, overridden: Collection[str]) -> bool:
    """Return whether a stored run is this import. Its id cannot tell, since its label was the file's name."""
    now, before = dict(flattened(settings)), dict(flattened(stored))
    keys = {key for key in now | before if key.startswith("origin.") and key != "origin.file"}
    keys |= {"dataset.fingerprint", "captioner.label", "summariser.label", "judge.label", "judge.model"}
    keys |= {f"{section}.choice" for section in ("dataset", "subset", "questions", "prompt")}
    keys |= {key for key in overridden if key != "name"}
    if not Path(before["origin.file"]).name.startswith(before["reasoner.label"] + "."):
        keys.add("reasoner.label")
    return all(now.get(key) == before.get(key) for key in keys)


def with_published_score(metrics: Settings, folder: Path) -> Settings:
    """Return stored metrics with the benchmark's own score, where earlier releases gave the mean of the rows.

    That is the circular score, or BLINK's mean of tasks, whose interval combines those of the tasks.
    """
    if "rules_version" in metrics or metrics["score"] is None:
        return metrics
    if "circular" in metrics:
        return {**metrics, **metrics["circular"], "n": metrics["n"]}
    tasks = list(metrics.get("by_sub_task", {}).values())
    if not tasks or read_mapping(folder / "config.yaml").get("dataset", {}).get("choice") != "blink":
        return metrics
    total = math.fsum(task["score"] for task in tasks)
    below, above = (math.hypot(*(task[end] - task["score"] for task in tasks)) for end in ("ci_low", "ci_high"))
    sums = {"score": total, "ci_low": total - below, "ci_high": total + above}
    return {**metrics, **{key: round(value / len(tasks), 6) for key, value in sums.items()}}


def _agree(figures: Settings, rows: Sequence[Settings]) -> bool:
    earned, possible = (math.fsum(row[key] or 0 for row in rows) for key in ("score", "total"))
    score = figures["score"]
    return figures["n"] == len(rows) and (score is None or abs(score * possible - 100 * earned) <= 1e-4 * possible)


def mismatch_without_digests(metrics: Settings, predictions: Iterable[Settings]) -> str | None:
    """Return the figure of metrics.json that the predictions do not give. A folder of 0.1.0 has no digests to check."""
    rows = [{key: row[key] for key in ("score", "total", "status", "groups")} for row in predictions]
    if not _agree(metrics, rows):
        return "score" if metrics["n"] == len(rows) else "n"
    if Counter(row["status"] for row in rows) != Counter(metrics["status"]):
        return "status"
    members = defaultdict(list)
    for row in rows:
        for group, value in row["groups"].items():
            members[f"by_{group}", value].append(row)
    for (key, value), own in members.items():
        figures = metrics[key].get(value) if isinstance(metrics.get(key), dict) else None
        # A benchmark may keep figures of its own kind under such a key.
        if isinstance(figures, dict) and {"score", "ci_low", "n"} <= figures.keys() and not _agree(figures, own):
            return key
    return None


# params.yaml

_FIRST_LINE = "# The experiment that `dvc repro` runs."
_WRITTEN_BY_INIT = {
    "dataset": "sample",
    "subset": "all",
    "questions": "all",
    "modality": "caption",
    "captioner": "smolvlm_256m",
    "ocr": "easyocr",
    "summariser": "none",
    "reasoner": "smollm2_360m",
    "prompt": "direct",
}


def without_choices_of_init(params: Path, choices: Settings) -> dict[str, Any]:
    """Return the choices of a params.yaml without the defaults that an earlier `init` wrote in place of null."""
    if choices.keys() >= _WRITTEN_BY_INIT.keys() and params.read_bytes().startswith(_FIRST_LINE.encode()):
        return {group: choice for group, choice in choices.items() if choice != _WRITTEN_BY_INIT.get(group)}
    return dict(choices)


# Token limits

FORMER_DEFAULT_LIMITS = (16, 32, 48, 64, 96, 256, 512, 1024)
FORMER_ROLE_LIMITS = {"captioner": 48, "summariser": 96, "judge": 16}  # the reasoner's was today's `short`


def former_limits(workspace: Workspace) -> set[int | None]:
    """Return the token limits that earlier releases may have used. They recorded them only in run folders."""
    limits: set[int | None] = set(FORMER_DEFAULT_LIMITS)
    for path in (*workspace.runs.glob("*/config.yaml"), *workspace.root.glob("outputs/current/config.yaml")):
        with contextlib.suppress(UserError):
            sections = (section for section in read_mapping(path).values() if isinstance(section, dict))
            limits.update(section["max_new_tokens"] for section in sections if section.get("max_new_tokens"))
    return limits


# Replies that were weighed wrongly


def key_apart_from_earlier(key: str, identity: Settings, settings: Settings, request: Request) -> str:
    """Return a request's key, made different from the plain one if that may hold a wrongly weighed reply."""
    is_listed = request.options and identity["backend"] == "openai" and not settings.get("exact_logprobs")
    return digest([key, "listed"]) if is_listed else key


def has_plain_key(identity: Settings, request: Request) -> bool:
    """Return whether an earlier release stored this request's reply under the plain `request_key`."""
    return identity["backend"] == "openai" and bool(request.options or request.generation.stop_after)


def is_still_right(settings: Settings, request: Request, reply: Reply) -> bool:
    """Return whether a server's reply under the plain key is the one that this release would get.

    0.1.0 weighed options by the 20 tokens that a server lists, even where it could weigh them exactly. It also looked
    for the answer at the start of a thought whose end was not marked among the tokens.
    """
    if not request.options:
        return True
    if settings.get("exact_logprobs"):
        return False
    thought, answer = split_thinking(reply.text)
    if reply.logprobs is None or not (thought := reply.reasoning or thought):
        return True

    def opens_with_option(text: str) -> bool:
        words = re.findall(r"\w+", text.strip().removeprefix(request.lead.strip())[:40])
        return bool(words) and words[0] in map(str.strip, request.options)

    was_read = any(logprob is not None for logprob in reply.logprobs)
    return not opens_with_option(thought if was_read else answer or "")


# Identities of models

_ADDED_SINCE = ("served", "function_code")
_CLAIM = "adopted.json"
_WRITTEN = re.compile(
    r"(?<![a-z])(log|out|output|cache|count|counter|call|tally|trace|record|journal|te?mp|scratch|offload|lock)"
    r"s?(file|dir|path)?(?![a-z])",
    re.IGNORECASE,
)


def was_left_out_of_identity(path: str, keys: Sequence[str]) -> bool:
    """Return whether 0.2.0 took the file that a setting names for one that the back end writes."""
    return any(map(_WRITTEN.search, keys)) or path.endswith(".log")


def identity_in_0_2(identity: Settings) -> dict[str, Any]:
    """Return an identity without the weights that a server names and the code of a function."""
    return {**identity, "settings": {k: value for k, value in identity["settings"].items() if k not in _ADDED_SINCE}}


def identity_in_0_1(identity: Settings) -> dict[str, Any]:
    """Return an identity that also lacks the files of a user's back end."""
    return {key: value for key, value in identity_in_0_2(identity).items() if key != "files"}


def _is_earlier_form(stored: Settings, in_0_2: Settings) -> bool:
    """Return whether a stored identity is the given one. 0.1.0 wrote each secret where there is now a placeholder."""
    pattern = re.escape(json.dumps(identity_in_0_1(in_0_2), sort_keys=True))
    pattern = pattern.replace(re.escape(PLACEHOLDER), r'(?:[^"\\]|\\.)*')
    return stored == in_0_2 or bool(re.fullmatch(pattern, json.dumps(stored, sort_keys=True)))


def _adopter(folder: Path) -> str:
    return str(read_mapping(folder / _CLAIM).get("by")) if (folder / _CLAIM).exists() else folder.name


def is_superseded(folder: Path) -> bool:
    """Return whether a model's replies have been copied to the folder of its present identity."""
    return _adopter(folder) != folder.name


def earlier_folders(store: Path, identity: Settings, in_0_2: Settings) -> Iterator[Path]:
    """Yield the folders in which earlier releases stored a model's replies, unless another model has adopted them."""
    if identity == in_0_2 == identity_in_0_1(identity) and PLACEHOLDER not in json.dumps(identity):
        return
    own = digest(identity)[:32]
    for path in sorted(store.glob("replies/*/model.json")):
        folder = path.parent
        # Only this release lists a model's token limits, and it marks those of earlier releases.
        is_earlier = not (folder / "limits").exists() or any(folder.glob("limits/*.earlier"))
        with contextlib.suppress(UserError):
            is_free = is_earlier and folder.name != own and _adopter(folder) in (folder.name, own)
            if is_free and _is_earlier_form(read_mapping(path).get("identity", {}), in_0_2):
                yield folder


def adopt_earlier_replies(store: Path, identity: Settings, in_0_2: Settings) -> bool:
    """Copy the replies that earlier releases stored for a model to its present folder. Return whether any were new.

    Those releases did not record everything that the identity now holds. So their replies are taken to belong to
    the files, code or served weights that are seen first, and serve no later change.
    """
    folder, adopted = store / "replies" / digest(identity)[:32], False
    for earlier in earlier_folders(store, identity, in_0_2):
        if logs := [log for log in earlier.glob("*.log") if not (folder / log.name).exists()]:
            write_json(folder / "model.json", {"format_version": 1, "identity": dict(identity)})
            for log in logs:
                write_bytes(folder / log.name, log.read_bytes())
            write_json(earlier / _CLAIM, {"format_version": 1, "by": folder.name, "files": identity.get("files")})
            announce(
                f"using the replies that an earlier release stored as model {earlier.name[:12]}. If the model's "
                "weights, code or files have changed since, set a new `attempt` to ask again"
            )
            if PLACEHOLDER in json.dumps(identity) and PLACEHOLDER not in (earlier / "model.json").read_text("utf-8"):
                announce(f"its model.json holds a secret: run `seethink store prune {earlier.name[:12]} --yes`")
            adopted = True
    return adopted
