"""A request as the body of a chat completion. Only what the config sets is sent."""

import zlib
from typing import Any

from seethink.core.messages import Message, Part, Request
from seethink.models.hosted.data_urls import data_url
from seethink.models.hosted.logprobs import TOP_LOGPROBS
from seethink.models.hosted.settings import SAMPLING, HostedSettings
from seethink.store.replies import without_unset


def _part(part: Part, settings: HostedSettings) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": data_url(part, settings.max_picture_side)}}


def _message(message: Message, settings: HostedSettings) -> dict[str, Any]:
    # Text-only servers want a string, and some services reject a text part that is blank.
    if all(isinstance(part, str) for part in message.parts):
        return {"role": message.role, "content": message.text}
    parts = [_part(part, settings) for part in message.parts if not isinstance(part, str) or part.strip()]
    return {"role": message.role, "content": parts}


def _thinking_value(settings: HostedSettings) -> Any:
    thinks = settings.thinking
    return {
        "chat_template_kwargs": {"enable_thinking": thinks, "thinking": thinks},  # templates differ in the name
        "reasoning_effort": (settings.reasoning_effort or "medium") if thinks else "none",
        "reasoning": {"enabled": thinks},
        "thinking": {"type": "enabled", "budget_tokens": settings.thinking_tokens} if thinks else {"type": "disabled"},
    }[settings.thinking_field]


def request_body(request: Request, settings: HostedSettings) -> dict[str, Any]:
    limit = request.generation.max_new_tokens
    body = without_unset(
        {
            "model": settings.model,
            "messages": [_message(message, settings) for message in request.messages],
            settings.token_limit_key: limit and limit + settings.thinking_tokens,
            "reasoning_effort": settings.reasoning_effort,
            **{name: getattr(request.generation, name) for name in SAMPLING},
            **({"logprobs": True, "top_logprobs": TOP_LOGPROBS} if request.options else {}),
        }
    )
    if request.draw and "seed" in body:  # one seed and one prompt would give every draw the same reply
        body["seed"] = zlib.crc32(f"{body['seed']} {request.draw}".encode(errors="replace")) >> 1
    body |= settings.extra_body or {}
    if settings.thinking is not None:
        given, value = body.get(settings.thinking_field), _thinking_value(settings)
        body[settings.thinking_field] = given | value if isinstance(given, dict) else value
    return body


def prefilled_body(request: Request, prefill: str, settings: HostedSettings) -> dict[str, Any]:
    """vLLM's form of a chat whose reply has begun, with no sampling settings."""
    chat = Request((*request.messages, Message("assistant", (prefill,))))
    return request_body(chat, settings) | {"add_generation_prompt": False, "continue_final_message": True}
