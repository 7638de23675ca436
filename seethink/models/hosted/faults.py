"""What a failed request means: wait and try again, give up on the item, or stop the run."""

import contextlib
import functools
import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from seethink.core.messages import Stop
from seethink.models.hosted.completions import first_choice, mapping

_LOST_AT_A_GATEWAY = (502, 504, 524)
_LONGEST_WAIT = 600  # seconds; a server that asks for more has run out of a quota

_CHECK_KEY = "Check `api_key_env` and the key in that variable"
_CHECK_QUOTA = "Add credit or wait for the quota, then run again"
_CHECK_ADDRESS = "Check `model`, and `base_url`, which often ends in /v1"
_FIX_BY_STATUS = {401: _CHECK_KEY, 402: _CHECK_QUOTA, 403: _CHECK_KEY, 404: _CHECK_ADDRESS, 405: _CHECK_ADDRESS}
# These also come as a 400 or a 429.
_FIX_BY_WORDS = {
    r"invalid_api_key|api_key_invalid|api key not valid|pass a valid api key": _CHECK_KEY,
    r"insufficient_quota|billing_not_active|billing_hard_limit|credit balance is too low": _CHECK_QUOTA,
    r"model_not_found": _CHECK_ADDRESS,
    r'"quotaid": "[\w-]*perday|models-per-day': "The day's quota is spent. Run again when it is renewed",
    r"temperature\W.{0,40}(deprecated|not support|only be set to 1)|unsupported \w+: .temperature": (
        "Set `temperature` to null, as the presets openai_reasoning and anthropic_reasoning do"
    ),
    r"no endpoints found that can handle the requested param": (
        "No provider of this model applies all the settings. Set those that it lacks, often `temperature`, to null"
    ),
    r"(thinking\.type|adaptive thinking).{0,40}(not supported|not available)": (
        "Set `thinking` to null, or give the form that this model takes in `extra_body.thinking`"
    ),
    r"logprobs\W.{0,30}not (supported|enabled|allowed)|(unknown name|unsupported \w+:|support) \W*(top_)?logprobs": (
        "This model gives no logprobs, which prompt.decide=choice needs. Use prompt.decide=generate"
    ),
    r"use .max_completion_tokens. instead": "Set `token_limit_key` to max_completion_tokens",
}
# A filter on one item's prompt or reply, in the words of Azure, OpenAI, OpenRouter and Anthropic.
_FILTERED = re.compile(
    r'"(content_filter|content_policy_violation|responsibleaipolicyviolation|flagged_input|reasons)"'
    r"|(input|prompt) (was|is) flagged|requires moderation|content (management|filtering) policy"
)
_ABOUT_THE_ITEM = re.compile(
    r"context[ _](length|size|window)|too (long|large)|max[-_]model[-_]len|content[ _](filter|policy)", re.IGNORECASE
)


@dataclass(frozen=True)
class Fault:
    message: str
    retryable: bool = False
    wait: float = 0  # what the server asked for, in seconds
    fix: str | None = None  # given when no other request can work either
    stop: Stop | None = None  # given when it is the model's answer: a filter's refusal, or the end of the token limit
    status: int | None = None
    may_be_billed: bool = False  # the model may have done the work although no reply came

    @property
    def is_rejection(self) -> bool:
        """Whether the server found something wrong with this one request."""
        return self.status in (400, 413, 422) and not (self.fix or self.stop)


def is_about_the_item(error: str) -> bool:
    """Return whether a rejection says nothing about the server's health, however many of them come in a row."""
    return bool(_ABOUT_THE_ITEM.search(error))


def _message(body: Any) -> str:
    """Return the message of an error's body. Servers nest it in several ways, Gemini inside a list."""
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        for key in ("error", "message", "detail"):
            if body.get(key):
                return _message(body[key])
    return body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)


def _inner_error(body: Any) -> tuple[int, Any] | None:
    """Return the status and body of an error that a gateway sends inside a 200."""
    outer = body[0] if isinstance(body, list) and body else body
    error = mapping(mapping(outer).get("error") or first_choice(outer).get("error"))
    code = str(error.get("code"))
    return (int(code), error) if re.fullmatch(r"[45]\d\d", code) else None


def _asked_wait(headers: Mapping[str, str], whole: str) -> float:
    if delay := re.search(r'"retrydelay": "(\d+(\.\d+)?)s"', whole):  # Gemini gives it in the body
        return float(delay[1])
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            if math.isfinite(number := float(headers[name])):
                return number * unit
    with contextlib.suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def read_fault(status: int, headers: Mapping[str, str], body: Any, what: str | None = None) -> Fault:
    """Return what an answer with this status and parsed body means. `what` names the fault in place of its status."""
    if status < 300 and (inner := _inner_error(body)):
        status, body = inner
    what = what or ("not a chat completion" if status < 300 else f"HTTP {status}")
    if 300 <= status < 400:
        return Fault(f"{what}: moved to {headers.get('location')}", fix="Set `base_url` to the new address")
    fault = functools.partial(Fault, f"{what}: {_message(body).strip() or 'no message'}", status=status)
    fault = functools.partial(fault, may_be_billed=status < 300 or status in _LOST_AT_A_GATEWAY)
    whole = json.dumps(body).lower()
    if status in (400, 403, 451) and _FILTERED.search(whole):
        return fault(stop="refusal")
    if "model output limit was reached" in whole:  # OpenAI's answer when thinking takes the whole limit
        return fault(stop="length", may_be_billed=True)
    by_words = next((fix for words, fix in _FIX_BY_WORDS.items() if re.search(words, whole)), None)
    if fix := by_words or _FIX_BY_STATUS.get(status):
        return fault(fix=fix)
    if 400 <= status < 500 and status not in (408, 409, 429):
        return fault()
    wait = _asked_wait(headers, whole)
    if wait > _LONGEST_WAIT:
        return fault(fix=f"It asks for a wait of {wait / 60:,.0f} minutes; run again then")
    return fault(retryable=True, wait=wait)
