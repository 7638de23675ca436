"""A run's settings as flat keys, and the row and column labels that tell runs apart."""

import json
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from seethink.benchmarks.protocol import find_benchmark
from seethink.core.errors import UserError
from seethink.core.keys import flattened
from seethink.files.digests import digest
from seethink.runs.folder import Run

Settings = Mapping[str, str | None]

_TEXT_ROLES = ("captioner", "summariser", "ocr")
_ROLES = (*_TEXT_ROLES, "reasoner")
_REPEAT_KEYS = {
    *(f"origin.{column}" for column in ("run_id", "epoch", "repeat", "seed", "trial", "attempt")),
    *(f"{role}.{key}" for role in _ROLES for key in ("seed", "attempt")),
}
# These choose the items, say where something lies, or pace and limit calls. They change no answer.
INCIDENTAL_SECTIONS = (
    *("format_version", "name", "experiment_id", "earlier_id", "files", "packages", "inferred"),
    *("subset", "questions", "selection_size"),
)
INCIDENTAL_ROLE_KEYS = (
    *("accept_errors", "price_input", "price_output", "price_cache_read", "price_cache_write", "max_cost"),
    *("limit_is_default", "encoding", "serve_timeout", "cuts_prompts", "engine_program", "device_map"),
    *("api_key_env", "unsupported", "thinking_field", "timeout", "retries", "give_up_after"),
    *("requests_per_minute", "max_concurrency", "batch", "batch_timeout"),
)
ORIGIN_OF_THE_DATA = ("choice", "name", "source", "bundled", "repo", "revision", "encoding", "paper", "citation")
_INCIDENTAL_KEYS = {
    *(f"dataset.{key}" for key in ORIGIN_OF_THE_DATA),
    *(f"dataset.{key}" for key in ("aggregate", "categories", "group_by", "positive")),  # these choose the grid
    *(f"{role}.{key}" for role in (*_ROLES, "judge") for key in INCIDENTAL_ROLE_KEYS),
}
_SET_BY_AN_ENGINE = ("_target_", "served", "served_models")
_SAMPLING = ("temperature", "top_p", "top_k", "repetition_penalty")
# Each file of an import tends to hold another model, so these would give every run a row of its own.
_LAST_RESORT = ("origin.name", "origin.file", "origin.sha256", "run")
_LONGEST = 40


def item_set_key(run: Run) -> str:
    """Return the key of an import's `origin` that names its items. A run can be read without its benchmark's code."""
    try:
        return find_benchmark(run.benchmark).item_set_key
    except UserError:
        return ""


def _as_text(value: Any, files: Mapping[str, str]) -> str | None:
    """Return a setting's value as text. A file shows with its hash, since its name does not say what it held."""
    if value is None or value in ([], {}):
        return None
    if isinstance(value, list):
        return "+".join(str(_as_text(entry, files)) for entry in value)
    if isinstance(value, dict) and "label" in value:  # a further set of captions
        return _as_text(value["path"], files) or str(value["label"])
    if isinstance(value, str):
        content = files.get(value) or files.get(f"{value}/predictions.jsonl")
        return f"{PurePath(value).name}@{content[:8]}" if content else value
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value, default=str)


def settings_of(run: Run) -> tuple[dict[str, str | None], dict[str, str | None]]:
    """Return the settings that could change the run's answers, and separately those that only number its repeat."""
    sections = {key: value for key, value in run.config.items() if value and key not in INCIDENTAL_SECTIONS}
    if "wording" in sections:
        sections["wording"] = digest(sections["wording"])[:8]
    files = run.config.get("files") or {}
    texts = {key: _as_text(value, files) for key, value in flattened(sections) if key not in _INCIDENTAL_KEYS}
    # A run from before this setting existed lacks it, and had it off.
    texts |= {key: None for key, text in texts.items() if key.endswith(".exact_logprobs") and text == "false"}
    texts |= {"dataset.metric": None} if texts.get("dataset.metric") == "equal" else {}  # the default, spelt out
    texts.setdefault("judge.label", None)  # so that a judge shows beside runs without one
    for role in _ROLES:  # and likewise an engine
        texts.setdefault(f"{role}.engine", None)
    repeat = {key: texts.pop(key) for key in _REPEAT_KEYS & texts.keys()}
    return texts, repeat


def frozen(settings: Settings) -> Hashable:
    """Return the settings as a key for a dictionary. One that is unset counts as absent."""
    return frozenset((key, value) for key, value in settings.items() if value is not None)


def with_given_name(settings: Settings, run: Run) -> Settings:
    """Return an import's settings with the name that its user gave it, in place of a label made from its file."""
    file = settings.get("origin.file")
    if not (file and run.given_name):
        return settings
    is_named_after_file = str(settings["reasoner.label"]) in file and not settings.get("captioner.label")
    return {**settings, "reasoner.label" if is_named_after_file else "origin.name": run.given_name}


def _given(settings: Settings) -> str:
    """Return what the reasoner was given, as in `captioner > summariser + ocr`, or else the modality."""
    captions = " > ".join(filter(None, (settings.get(f"{role}.label") for role in ("captioner", "summariser"))))
    texts = " + ".join(filter(None, (captions, settings.get("ocr.label"))))
    texts += " + pictures" if texts and settings.get("picture_encoder.label") else ""
    is_ensemble = settings.get("reasoner.choice") == "ensemble"
    return texts or ("ensemble" if is_ensemble else str(settings.get("modality.choice")))


def _implying(key: str, settings: Settings) -> tuple[str | None, ...]:
    """Return the values that normally determine a key. A label mentions the key only if it varies under them."""
    section, _, name = key.partition(".")
    keys: list[str] = []
    if section in _ROLES and name not in _SAMPLING:
        keys = [f"{section}.{field}" for field in ("label", "choice")[: 1 if name == "choice" else 2]]
        keys += [f"{section}.model"] if name == "revision" else []
        keys += [f"{section}.engine"] if name in _SET_BY_AN_ENGINE else []
        keys += ["prompt.choice", "prompt.reasoning"] if key == "reasoner.max_new_tokens" else []
        keys += ["summariser.label"] if section == "captioner" and name in ("questions", "instruction") else []
    elif section.endswith("_encoder"):
        keys = ["reasoner.choice", *([] if name == "label" else [f"{section}.label"])]
        keys += [f"{section}.model"] if name == "revision" else []
    elif section == "judge" and name != "label":
        keys = ["judge.label"]
    elif section == "support":
        keys = ["reasoner.supervised", "prompt.style"]
    elif key == "modality.choice":
        return (_given(settings),)
    elif section == "modality":
        keys = ["modality.choice"]
    elif key == "wording":
        keys = ["prompt.choice", "prompt.language", "prompt.wording"]
    elif key in ("prompt.reasoning", "prompt.style", "prompt.decide", "dataset.answer_position"):
        keys = ["prompt.choice"]
    elif section == "origin" and settings.get("reasoner.choice") == "ensemble":
        keys = ["reasoner.label"]
    return tuple(settings.get(other) for other in keys)


def _mention(key: str, value: str) -> str:
    name = key.removesuffix(".choice").replace("judge.label", "judge").removeprefix("origin.").removeprefix("reasoner.")
    if key.endswith(("fingerprint", "sha256", "revision")) and len(value) >= _LONGEST:
        value = value[:8]
    elif len(value) > _LONGEST:
        value = f"{value[: _LONGEST - 12]}...{digest(value)[:6]}"
    return f"{name}={value}"


def _place(settings: Settings, shown: Sequence[str], column_keys: tuple[str, ...]) -> tuple[str, str]:
    row, column = [_given(settings)], [str(settings["reasoner.label"])]
    for key in shown:
        if (value := settings.get(key)) is not None:
            (column if key.startswith(column_keys) else row).append(_mention(key, value))
    return ", ".join(row), ", ".join(column)


def places(cells: Sequence[Settings], column_keys: tuple[str, ...] = ("reasoner.",)) -> list[tuple[str, str]]:
    """Return a row and a column label for each of these settings. No two get the same pair.

    A setting that needs mention goes to the column if it starts with one of `column_keys`.
    """
    keys = sorted({key for settings in cells for key in settings}, key=lambda key: (not key.endswith(".choice"), key))
    ordinary = [key for key in keys if key not in _LAST_RESORT and key not in {f"{role}.label" for role in _ROLES}]
    shown: list[list[str]] = [[] for _ in cells]

    def mention_where_it_varies(key: str, groups: Sequence[Hashable | None]) -> None:
        values = defaultdict(set)
        for group, settings in zip(groups, cells, strict=True):
            values[group].add(settings.get(key))
        for group, mentioned in zip(groups, shown, strict=True):
            mentioned += [key] if group is not None and len(values[group]) > 1 else []

    for key in ordinary:
        mention_where_it_varies(key, [_implying(key, settings) if key in settings else None for settings in cells])
    for key in (*ordinary, *_LAST_RESORT):  # for the cells that would still share a place
        mention_where_it_varies(key, [_place(*own, column_keys) for own in zip(cells, shown, strict=True)])
    taken: list[tuple[str, str]] = []
    for settings, mentioned in zip(cells, shown, strict=True):
        row, column = _place(settings, mentioned, column_keys)
        while (row, column) in taken:  # labels that a user chose can spell anything
            row += "'"
        taken.append((row, column))
    return taken


def setting_labels(rows: Sequence[Settings]) -> list[str]:
    """Return one label for each of these settings: its reasoner, with what it was given where they differ in that."""
    pairs, labels = places(rows), []
    if len({given.partition(", ")[0] for given, _ in pairs}) == 1:
        pairs = [(given.partition(", ")[2], reasoner) for given, reasoner in pairs]
    for (given, reasoner), settings in zip(pairs, rows, strict=True):
        label = f"{reasoner} ({given})" if given else reasoner
        labels.append(f"{label}, supervised" if settings.get("reasoner.supervised") == "true" else label)
    return labels


def separating_keys(groups: Sequence[Sequence[Settings]]) -> list[str]:
    """Return the keys that are needed to tell apart the settings within each group, named choices first."""
    keys = {key for group in groups for settings in group for key in settings}

    def distinct(chosen: Sequence[str]) -> int:
        return sum(len({tuple(map(settings.get, chosen)) for settings in group}) for group in groups)

    chosen: list[str] = []
    ordinary = sorted(keys.difference(_LAST_RESORT), key=lambda key: (not key.endswith((".choice", ".label")), key))
    for key in (*ordinary, *_LAST_RESORT):
        if distinct([*chosen, key]) > distinct(chosen):
            chosen.append(key)
    return chosen
