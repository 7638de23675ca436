"""Keeping secrets out of files. A config holds `${oc.env:NAME}` in place of one, until a back end needs it."""

import dataclasses
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from seethink.core.errors import UserError
from seethink.core.keys import flattened

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")

REFERENCE = re.compile(r"\$\{oc\.env:(\w+)\}")
PLACEHOLDER = "<secret>"
HIDDEN = "[key]"  # what stands in a reply or a message in place of a secret
_SHORTEST, _SHORTEST_WORD = 8, 16  # characters

_named_so_far: set[str] = set()  # a back end is given values, and still has to know which of them are secrets


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])({pattern})(?![a-z0-9])", re.IGNORECASE)


_SURELY_SECRET = _words(
    r"(api|access|private|subscription|licen[cs]e)[-_]?key|secret|passw(or)?d|passphrase|authorization"
    r"|(access|auth|api|bearer|session|hf|hub|github)[-_]?token|^token$"
)
_LIKELY_SECRET = _words(r"\w*key|\w*token|pass|credentials?|auth|bearer|cookie|signature|pat|sas")
_ABOUT_A_SECRET = re.compile(r"[-_](url|host|endpoint|path|dir|file|id|name|model|env)$", re.IGNORECASE)
# A key has a long run of random characters, which a name such as "hf_checkpoints_2024" has not.
_KEY_SHAPED = re.compile(
    r"(?<![\w-])(sk-|hf_|gsk_|xai-|gh[pos]_)([\w-]{0,24}[-_])?(?=[a-z]{0,24}[A-Z\d])[A-Za-z\d]{16}"
    r"|(?<![\w-])(AIza[\w-]{30}|AKIA[A-Z\d]{16})|^(sk-[\w-]{20,}$|Bearer \S{12})|://[^/\s:]+:[^/\s@]+@"
)


def _is_named_secret(name: str) -> bool:
    return bool(_SURELY_SECRET.search(name)) and not _ABOUT_A_SECRET.search(name)


def is_surely_secret(name: str, value: str) -> bool:
    """Return whether a variable or a setting of this name and value is a secret."""
    return _is_named_secret(name) or bool(_KEY_SHAPED.search(value.strip()))


def is_likely_secret(name: str) -> bool:
    return bool(_SURELY_SECRET.search(name) or _LIKELY_SECRET.search(name)) and not _ABOUT_A_SECRET.search(name)


def map_texts(value: Any, change: Callable[[str, tuple[str, ...]], str], keys: tuple[str, ...] = ()) -> Any:
    """Return nested maps and lists with each text changed. `change` gets the text and the keys that lead to it."""
    if isinstance(value, dict):
        return {key: map_texts(inner, change, (*keys, str(key))) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_texts(inner, change, keys) for inner in value]
    return change(value, keys) if isinstance(value, str) else value


def variables(settings: Any) -> list[str]:
    return REFERENCE.findall(repr(settings))


def revealed(settings: Any) -> Any:
    """Return the settings with their secrets filled in. A variable that is not set keeps its reference."""
    if "${" not in repr(settings):  # a dataset's settings are asked for with every reply that is marked
        return settings
    return map_texts(settings, lambda text, _: REFERENCE.sub(lambda found: os.environ.get(found[1], found[0]), text))


def require(settings: Any, needed_by: str) -> None:
    if unset := [name for name in variables(settings) if name not in os.environ]:
        raise UserError(f"{needed_by} needs the environment variable {unset[0]}. Set it and run again.")


def anonymous(settings: Any) -> Any:
    """Return the settings for a store key, which depends neither on a secret nor on the name of its variable."""
    return map_texts(settings, lambda text, _: REFERENCE.sub(PLACEHOLDER, text))


def _is_distinctive(value: str) -> bool:
    """Return whether a text is unlikely to stand in a reply by chance, as the stand-in key "EMPTY" might."""
    return len(value) >= (_SHORTEST_WORD if value.isalpha() or value.isdigit() else _SHORTEST)


def known(settings: Any = None) -> list[str]:
    """Return the environment's secrets, longest first: those that the settings name, and all that look like one."""
    named = {*variables(settings), settings.get("api_key_env") if isinstance(settings, dict) else None}
    _named_so_far.update(filter(None, named))
    values = {
        value.strip()
        for name, value in os.environ.items()
        if name in _named_so_far or (len(value) >= _SHORTEST_WORD and is_surely_secret(name, value))
    }
    # A server that quotes the request gives a secret as JSON writes it.
    forms = {form for value in values if _is_distinctive(value) for form in (value, json.dumps(value)[1:-1])}
    return sorted(forms, key=len, reverse=True)


def redacted(text: str, secrets: list[str]) -> str:
    """Return the text with each secret replaced. Servers and libraries quote a key in their messages."""
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return text


def redacted_fields(record: Record, secrets: list[str]) -> Record:
    """Return a dataclass, such as a reply, with the secrets replaced in all of its texts."""
    texts = ((field.name, getattr(record, field.name)) for field in dataclasses.fields(record) if secrets)
    changed = {name: new for name, text in texts if isinstance(text, str) and (new := redacted(text, secrets)) != text}
    return dataclasses.replace(record, **changed) if changed else record


@contextmanager
def redacting(settings: Any) -> Iterator[None]:
    """Take the known secrets out of the message of any error that the block raises."""
    secrets = known(settings)
    try:
        yield
    except Exception as error:
        if (message := redacted(str(error), secrets)) == str(error):
            raise
        raise UserError(message if isinstance(error, UserError) else f"{type(error).__name__}: {message}") from None


def _is_typed_secret(key: str, text: str, secrets: list[str]) -> bool:
    if len(text) < _SHORTEST or PLACEHOLDER in text or REFERENCE.search(text):
        return False
    return _is_named_secret(key.rpartition(".")[2]) or bool(_KEY_SHAPED.search(text)) or redacted(text, secrets) != text


def plain_secrets(settings: dict[str, Any]) -> Iterator[str]:
    """Yield the keys of the settings that hold a secret itself, and not a reference to one."""
    secrets = known()
    for key, value in flattened(settings):
        texts = [str(text) for text in value] if isinstance(value, list) else [value] if isinstance(value, str) else []
        # In a command, the flag before a word names it, as in `--api-key KEY` or `--api-key=KEY`.
        words = [word for text in texts for word in (text.split("=", 1) if text.startswith("--") else [text])]
        names = [key, *(word if word.startswith("--") else key for word in words)]
        if any(_is_typed_secret(name, word, secrets) for name, word in zip(names, words, strict=False)):
            yield key
