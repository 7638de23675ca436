"""A request as the one text that a checkpoint was trained to continue."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from seethink.core.errors import UserError
from seethink.core.messages import Message, Part, Request
from seethink.core.thinking import MARKER_TOKENS, MARKERS, OPEN, open_thought
from seethink.models.local.loading import sees_pictures
from seethink.models.local.settings import ONE_PICTURE_TYPES, PROMPT_SLOT, LocalSettings

# Some chat templates print today's date, so a reply would change from day to day.
_TODAY = datetime(2024, 7, 26)
_DATE_STRING = "26 Jul 2024"
_CLOCK_CALL = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_PROBE = "some words"
_SIGNS_OF_THOUGHT = ("think", "<|channel", "to=self")


def _with_fixed_date(template: Any) -> Any:
    """Return the template with a fixed date in place of its calls of the clock, which cannot be given another time.

    A checkpoint may have several templates by name.
    """
    if isinstance(template, dict):
        return {name: _with_fixed_date(source) for name, source in template.items()}
    return template and _CLOCK_CALL.sub(lambda call: repr(_TODAY.strftime(call[2])), template)


def _closed(prompt: str) -> str:
    """Return the prompt with any thought that it opens closed at once, for a template that has no switch for that."""
    opening = open_thought(prompt)
    return _before_answer(f"{prompt.rstrip()}\n\n{MARKERS[opening]}") if opening else prompt


def _before_answer(text: str) -> str:
    """Return the text with what models write after a thought: a blank line after a tag, and nothing after a header."""
    return text if text.endswith("|>") else f"{text}\n\n"


def _system_as_user(messages: Sequence[Message]) -> list[Message]:
    system, first, *rest = messages
    return [Message("user", (system.text, "\n", *first.parts)), *rest]


def _joined(parts: Sequence[Part]) -> Iterator[Part]:
    for is_text, run in itertools.groupby(parts, lambda part: isinstance(part, str)):
        alike = list(run)
        yield from ["".join(map(str, alike))] if is_text else alike


def special_tokens(tokenizer: Any) -> dict[int, str]:
    """Return the text of each special token, by its id."""
    added = (index for index, token in tokenizer.added_tokens_decoder.items() if token.special)
    special = sorted({*tokenizer.all_special_ids, *added})
    return dict(zip(special, tokenizer.convert_ids_to_tokens(special), strict=True))


class Prompter:
    """Renders requests for one model. It needs no weights: `Prompter(settings, *load_processor(settings))`."""

    def __init__(self, settings: LocalSettings, config: Any, processor: Any) -> None:
        self._processor, self._continues_prompt = processor, not config.is_encoder_decoder
        self._template, self._thinking, self._effort = settings.template, settings.thinking, settings.reasoning_effort
        processor.chat_template = _with_fixed_date(processor.chat_template)
        self._sees_pictures = sees_pictures(config)
        tokenizer = getattr(processor, "tokenizer", processor)
        self._first_token, control_strings = tokenizer.bos_token, special_tokens(tokenizer).values()
        picture_token = str(getattr(processor, "image_token", None) or "")
        self._control_strings = [token for token in (*control_strings, picture_token) if len(token) > 1]
        self._control_starts = {token[0] for token in self._control_strings}
        self._picture_token = "" if config.model_type in ONE_PICTURE_TYPES else picture_token
        self.uses_chat = self._template is None and bool(processor.chat_template)
        source = str(self._template or processor.chat_template)
        self.may_think = self._thinking is not False and any(sign in source.lower() for sign in _SIGNS_OF_THOUGHT)
        if self._effort and "reasoning_effort" not in source:
            raise UserError(f"the chat template of '{settings.model}' takes no reasoning_effort. Set it to null.")
        self._moves_pictures = self.uses_chat and self._sees_pictures and self._puts_pictures_first()

    def _apply(self, chat: list[dict[str, Any]], thinking: bool | None = None, is_open: bool = True) -> str:
        variables: dict[str, Any] = {"date_string": _DATE_STRING}
        if thinking is not None:  # Qwen's name for it, and DeepSeek's
            variables |= {"enable_thinking": thinking, "thinking": thinking}
        if self._effort:
            variables["reasoning_effort"] = self._effort
        return str(
            self._processor.apply_chat_template(chat, tokenize=False, add_generation_prompt=is_open, **variables)
        )

    def _puts_pictures_first(self) -> bool:
        """Return whether the template gathers pictures in front, as LLaVA's do, away from the words that name them."""
        text = self._apply([{"role": "user", "content": [{"type": "text", "text": _PROBE}, {"type": "image"}]}])
        return bool(self._picture_token) and self._picture_token in text.partition(_PROBE)[0]

    def inert(self, text: str, but: Collection[str] = ()) -> str:
        """Return the text with a space inside each control token that it spells, so that `<image>` stays text."""
        if any(start in text for start in self._control_starts):  # a vocabulary can have thousands
            for token in self._control_strings:
                text = text if token in but else text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def lacks_special_tokens(self, prompt: str, request: Request) -> bool:
        """Return whether the tokenizer must add its own. A chat template writes them, but a processor's may not."""
        is_text_chat = self.uses_chat and bool(request.messages) and not self._sees_pictures
        return not (is_text_chat or (self._first_token and prompt.startswith(self._first_token)))

    def _flat(self, message: Message) -> str:
        picture = f"{self._picture_token}\n" if self._picture_token else ""
        return "".join(self.inert(part) if isinstance(part, str) else picture for part in _joined(message.parts))

    def _content(self, message: Message) -> str | list[dict[str, str]]:
        if not self._sees_pictures:
            return self._flat(message)
        if self._moves_pictures:
            return [{"type": "text", "text": self._flat(message)}]
        return [
            {"type": "text", "text": self.inert(part)} if isinstance(part, str) else {"type": "image"}
            for part in _joined(message.parts)
        ]

    def _chat(self, messages: Sequence[Message], thinking: bool | None, is_open: bool = True) -> str:
        chat = [{"role": message.role, "content": self._content(message)} for message in messages]
        return self._apply(chat, thinking, is_open)

    @cached_property
    def _before_reply(self) -> str:
        """Return what the chat template writes between a prompt and its answer, such as a space or a channel's name."""
        if not self.uses_chat:
            return ""
        question, answer = Message("user", ("?",)), Message("assistant", (_PROBE,))
        prompt = _closed(self._chat([question], False))
        try:
            start, found, _ = self._chat([question, answer], False, is_open=False).partition(_PROBE)
        except TemplateError:
            return ""
        between = start[len(prompt) :] if found and start.startswith(prompt) else ""
        return "" if OPEN in between else between  # some templates write an empty thought for a model that has none

    def render(self, request: Request) -> str:
        """Return the prompt for a reply. The model writes any space before it itself, as part of the first token."""
        prompt = self._render(request, self._thinking)
        if self._thinking is not False:
            return prompt
        return _closed(prompt) + (self._before_reply if self._before_reply.strip() else "")

    def render_for_answer(self, request: Request, thought: str | None) -> str:
        """Return all that stands before the answer's first word: after the model's own thought, or else with none.

        To a model that starts its replies with a space, "A" is a far less likely token than " A".
        """
        if thought:
            return _before_answer(self.render(request) + self.inert(thought, but=MARKER_TOKENS))
        prompt, between = _closed(self._render(request, False)), self._before_reply
        if not (prompt and self._continues_prompt):
            return prompt
        if not self.uses_chat and prompt[-1].isascii() and not prompt.endswith((" ", "\n", ">")):
            between = " "  # plain text goes on after a space
        has_own_space = between.isspace() and (request.lead or request.options[0])[:1].isspace()
        return prompt if has_own_space else prompt + between

    def _render(self, request: Request, thinking: bool | None) -> str:
        messages = request.messages
        if not messages:
            return ""
        if not self.uses_chat:
            text = "\n".join(map(self._flat, messages))
            # With nothing to ask, a captioner is better left to describe the picture unprompted.
            return self._template.replace(PROMPT_SLOT, text) if self._template and text else text
        if messages[0].role != "system":
            return self._chat(messages, thinking)
        # Some templates reject a system message, and some drop it without a word.
        try:
            text = self._chat(messages, thinking)
        except TemplateError:
            text = ""
        return text if self._flat(messages[0]).strip() in text else self._chat(_system_as_user(messages), thinking)
