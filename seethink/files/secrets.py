"""Keeping secrets out of files. A config holds `${oc.env:NAME}` in place of one, until a back end needs it."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from seethink.core.errors import UserError
from seethink.core.keys import flattened

REFERENCE = re.compile(r"\$\{oc\.env:(\w+)\}")
PLACEHOLDER = "<secret>"
_SHORTEST = 8  # a shorter text could occur in a reply by chance


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])({pattern})(?![a-z0-9])", re.IGNORECASE)


_SURELY_SECRET = _words(
    r"(api|access|private|subscription|licen[cs]e)[-_]?key|secret|passw(or)?d|passphrase|authorization"
    r"|(access|auth|api|bearer|session|hf|hub|github)[-_]?token|^token$"
)
_LIKELY_SECRET = _words(r"\w*key|\w*token|pass|credentials?|auth|bearer|cookie|signature|pat|sas")
_ABOUT_A_SECRET = re.compile(r"[-_](url|host|endpoint|path|dir|file|id|name|model|env)$", re.IGNORECASE)
_KEY_SHAPED = re.compile(r"(sk-|hf_|gsk_|xai-|gh[pos]_|AIza|AKIA|Bearer )[\w.-]{12,}|\w+://[^/\s]+:[^/\s]+@.*")


def is_surely_secret(name: str, value: str) -> bool:
    """`name` is that of a variable or a setting."""
    is_named_so = _SURELY_SECRET.search(name) and not _ABOUT_A_SECRET.search(name)
    return bool(is_named_so or _KEY_SHAPED.fullmatch(value.strip()))


def is_likely_secret(name: str) -> bool:
    return bool(_SURELY_SECRET.search(name) or _LIKELY_SECRET.search(name)) and not _ABOUT_A_SECRET.search(name)


def map_texts(value: Any, change: Callable[[str, tuple[str, ...]], str], keys: tuple[str, ...] = ()) -> Any:
    """`change` gets each text in nested maps and lists, and the keys that lead to it."""
    if isinstance(value, dict):
        return {key: map_texts(inner, change, (*keys, str(key))) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_texts(inner, change, keys) for inner in value]
    return change(value, keys) if isinstance(value, str) else value


def variables(settings: Any) -> list[str]:
    return REFERENCE.findall(repr(settings))


def revealed(settings: Any) -> Any:
    """A variable that is not set keeps its reference."""
    return map_texts(settings, lambda text, _: REFERENCE.sub(lambda found: os.environ.get(found[1], found[0]), text))


def require(settings: Any, needed_by: str) -> None:
    if unset := [name for name in variables(settings) if name not in os.environ]:
        raise UserError(f"{needed_by} needs the environment variable {unset[0]}. Set it and run again.")


def anonymous(settings: Any) -> Any:
    """For store keys, which depend neither on a secret nor on the name of its variable."""
    return map_texts(settings, lambda text, _: REFERENCE.sub(PLACEHOLDER, text))


def redacted(text: str, names: list[str]) -> str:
    """Servers and libraries quote a key in their error messages."""
    for value in (os.environ.get(name, "").strip() for name in names):
        text = text.replace(value, PLACEHOLDER) if len(value) >= _SHORTEST else text
    return text


@contextmanager
def redacting(settings: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (message := redacted(str(error), variables(settings))) == str(error):
            raise
        raise UserError(message if isinstance(error, UserError) else f"{type(error).__name__}: {message}") from None


def plain_secrets(settings: dict[str, Any]) -> Iterator[str]:
    """The keys of settings that hold a secret itself, as an earlier release or a typed key leaves one."""
    known = [name for name, value in os.environ.items() if is_surely_secret(name, value)]
    for key, value in flattened(settings):
        for text in (text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)):
            is_plain = len(text) >= _SHORTEST and PLACEHOLDER not in text and not REFERENCE.search(text)
            if is_plain and (is_surely_secret(key.rpartition(".")[2], text) or redacted(text, known) != text):
                yield key
