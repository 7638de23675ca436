"""Reading a chat completion. Servers differ, so no field is taken for granted."""

import dataclasses
from typing import Any

from seethink.core.messages import Reply, Stop

_REFUSED = ("content_filter", "refusal", "safety", "sensitive", "recitation", "prohibited_content", "blocklist")
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_BROKEN_OFF = ("error", "abort", "network_error", "insufficient_system_resource")
_ANSWER_PARTS = ("text", "output_text", None)
_THINKING_PARTS = ("thinking", "reasoning", "reasoning_text", "redacted_thinking")


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def first_choice(body: Any) -> dict[str, Any]:
    choices = mapping(body).get("choices")
    return mapping(choices[0]) if isinstance(choices, list) and choices else {}


def _text(value: Any, kinds: tuple[str | None, ...] = _ANSWER_PARTS) -> str:
    """Return the text of a message's content, which is a string, a typed part or a list of those."""
    if isinstance(value, list):
        return "".join(_text(part, kinds) for part in value)
    if isinstance(value, dict):
        kind = value.get("type")
        return _text(value.get("text") or value.get(kind or "text")) if kind in kinds else ""
    return value if isinstance(value, str) and None in kinds else ""


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 2**53 else 0


def read_usage(body: Any) -> Reply:
    """Return a reply that holds only the token counts and the model's id."""
    usage = mapping(mapping(body).get("usage"))
    prompt_tokens = _count(usage.get("prompt_tokens") or usage.get("input_tokens"))
    completion_tokens = _count(usage.get("completion_tokens") or usage.get("output_tokens"))
    details = mapping(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    return Reply(
        prompt_tokens=prompt_tokens,
        cache_read_tokens=_count(details.get("cached_tokens")) or None,
        cache_write_tokens=_count(details.get("cache_write_tokens")) or None,
        # Some services bill thinking as output, but count it only in the total.
        completion_tokens=max(completion_tokens, _count(usage.get("total_tokens")) - prompt_tokens),
        served_model=_text(mapping(body).get("model")) or None,
    )


def read_completion(body: Any) -> Reply | None:
    """Return the reply in a body, or None if it is not a finished completion."""
    choice = first_choice(body)
    finish = _text(choice.get("finish_reason")).lower()
    if not choice or body.get("error") or choice.get("error") or finish in _BROKEN_OFF:
        return None
    message = mapping(choice.get("message"))
    content = message.get("content", choice.get("text"))
    text = _text(content)
    refusal = _text(message.get("refusal")) or _text(content, ("refusal",))
    reasoning = _text(message.get("reasoning") or message.get("reasoning_content")) or _text(content, _THINKING_PARTS)
    stop: Stop
    if refusal or finish.startswith(_REFUSED):
        stop = "refusal"
    elif finish in _CUT_OFF:
        stop = "length"
    elif text:
        stop = "stop"
    elif reasoning or (finish and message and not (content and _has_unknown_part(content))):
        stop = "length"  # no content means that the limit was spent on thinking, whatever reason is given
    else:
        return None
    return dataclasses.replace(read_usage(body), text=text or refusal, stop=stop, reasoning=reasoning or None)


def _has_unknown_part(content: Any) -> bool:
    """Return whether a part is of a type that we cannot read. It may hold the answer, so the reply is not empty."""
    parts = content if isinstance(content, list) else [content]
    return any(not isinstance(part, dict) or part.get("type") not in _ANSWER_PARTS + _THINKING_PARTS for part in parts)
