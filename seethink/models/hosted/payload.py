"""A request as the body of a chat completion. Only what the config sets is sent."""

import asyncio
import dataclasses
import re
import zlib
from collections.abc import Callable
from typing import Any

from seethink.core.messages import Message, Part, Reply, Request
from seethink.core.thinking import CLOSE, OPEN, answer_bounds, split_thinking
from seethink.models.hosted import claude
from seethink.models.hosted.data_urls import data_url
from seethink.models.hosted.logprobs import TOP_LOGPROBS
from seethink.models.hosted.settings import SAMPLING, HostedSettings

Body = dict[str, Any]


def thinking_of(reply: Reply) -> str:
    return (reply.reasoning or split_thinking(reply.text)[0]).strip()


class Payloads:
    """The bodies that one model is sent. An engine's subclass writes the prompt itself."""

    # An engine keeps to a local model's ways: pictures lose nothing, any limit shrinks, and `stop_after` applies.
    is_local = False

    def __init__(self, settings: HostedSettings) -> None:
        self.settings = settings

    async def build(self, method: Callable[..., Body], request: Request, *rest: Any) -> Body:
        """Call one of the methods below. Encoding pictures is slow, so it must not hold up the event loop."""
        return await asyncio.to_thread(method, request, *rest) if request.pictures else method(request, *rest)

    def chat(self, request: Request) -> Body:
        """Return the body that asks for a reply, without its token limit."""
        settings = self.settings
        given = {"reasoning_effort": settings.reasoning_effort}
        given |= {name: getattr(request.generation, name) for name in SAMPLING}
        body: Body = {"model": settings.model, "messages": list(map(self._message, request.messages))}
        body |= {name: value for name, value in given.items() if value is not None}
        if request.options:
            body |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        if request.draw and "seed" in body:  # one seed and one prompt would give every draw the same reply
            body["seed"] = zlib.crc32(f"{body['seed']} {request.draw}".encode(errors="replace")) >> 1
        extra, field = settings.extra_body or {}, settings.thinking_field
        if settings.thinking is None:
            return body | extra
        switch, own = self._thinking_switch(), extra.get(field)
        # The user's fields win. Those of another type of thinking would not go with ours.
        if isinstance(own, dict) and isinstance(switch, dict) and own.get("type") in (None, switch.get("type")):
            extra = extra | {field: switch | own}
        return body | {field: switch} | extra

    def with_limit(self, body: Body, limit: int | None) -> Body:
        return body | {self.settings.token_limit_key: limit} if limit else body

    def prefilled(self, request: Request, text: str, thought: Reply | None = None) -> Body:
        """Return the body of a chat whose reply has begun with the thought and text, without sampling settings."""
        start = f"{OPEN}\n{thinking}\n{CLOSE}\n\n" if thought and (thinking := thinking_of(thought)) else ""
        chat = Request((*request.messages, Message("assistant", (start + text,))))
        return self.chat(chat) | {"add_generation_prompt": False, "continue_final_message": True}

    def finished(self, reply: Reply, request: Request) -> Reply:
        """Return a server's reply as it is stored. An engine cannot stop at `stop_after`, so its reply is cut there."""
        if self.is_local and (pattern := request.generation.stop_after):
            start, end = answer_bounds(reply.text) or (0, 0)
            if start < end and (found := re.search(pattern, reply.text[start:end])):
                return dataclasses.replace(reply, text=reply.text[: start + found.end()], stop="stop")
        return reply

    def _part(self, part: Part) -> Body:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        url = data_url(part, self.settings.max_picture_side, is_lossless=self.is_local)
        return {"type": "image_url", "image_url": {"url": url}}

    def _message(self, message: Message) -> Body:
        # Text-only servers want a string, and some services reject a text part that is blank.
        if all(isinstance(part, str) for part in message.parts):
            return {"role": message.role, "content": message.text}
        parts = [self._part(part) for part in message.parts if not isinstance(part, str) or part.strip()]
        return {"role": message.role, "content": parts}

    def _thinking_switch(self) -> Any:
        settings, thinks = self.settings, self.settings.thinking
        is_current = claude.is_current(settings.model)
        is_adaptive = "temperature" in settings.unsupported if is_current is None else is_current
        on = {"type": "adaptive"} if is_adaptive else {"type": "enabled", "budget_tokens": settings.thinking_tokens}
        return {
            "chat_template_kwargs": {"enable_thinking": thinks, "thinking": thinks},  # templates differ in the name
            "reasoning_effort": (settings.reasoning_effort or "medium") if thinks else "none",
            "reasoning": {"enabled": thinks},
            "thinking": on if thinks else {"type": "disabled"},
        }[settings.thinking_field]
