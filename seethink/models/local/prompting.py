"""A request as the one text that a checkpoint was trained to continue."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from seethink.core.errors import UserError
from seethink.core.messages import Message, Part, Request
from seethink.core.thinking import MARKER_TOKENS, MARKERS, open_thought
from seethink.models.local.settings import PROMPT_SLOT, LocalSettings

# Some chat templates print today's date, so a reply would change from day to day.
_TODAY = datetime(2024, 7, 26)
_DATE_STRING = "26 Jul 2024"
_CLOCK_CALL = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
# gpt-oss's prompt ends before the name of the reply's channel.
_BEFORE_CHANNEL, _ANSWER_CHANNEL = "<|start|>assistant", "<|channel|>final<|message|>"


def _with_fixed_date(template: Any) -> Any:
    """A template cannot be given another clock, so its calls are replaced. A checkpoint may have several by name."""
    if isinstance(template, dict):
        return {name: _with_fixed_date(source) for name, source in template.items()}
    return template and _CLOCK_CALL.sub(lambda call: repr(_TODAY.strftime(call[2])), template)


def _without_thought(prompt: str) -> str:
    """Leads the model straight to its answer, where the template has no switch for that."""
    if prompt.endswith(_BEFORE_CHANNEL):
        return prompt + _ANSWER_CHANNEL
    opening = open_thought(prompt)
    return _before_answer(f"{prompt.rstrip()}\n\n{MARKERS[opening]}") if opening else prompt


def _before_answer(text: str) -> str:
    """Models leave a blank line after a closing tag, and nothing after a channel's name."""
    return text if text.endswith("|>") else f"{text}\n\n"


def _system_as_user(messages: Sequence[Message]) -> list[Message]:
    system, first, *rest = messages
    return [Message("user", (system.text, "\n", *first.parts)), *rest]


def _joined(parts: Sequence[Part]) -> Iterator[Part]:
    for is_text, run in itertools.groupby(parts, lambda part: isinstance(part, str)):
        alike = list(run)
        yield from ["".join(map(str, alike))] if is_text else alike


class Prompter:
    def __init__(
        self,
        processor: Any,
        control_strings: Collection[str],
        settings: LocalSettings,
        *,
        sees_pictures: bool,
        marks_pictures: bool,
    ) -> None:
        self._processor = processor
        self._template, self._thinking, self._effort = settings.template, settings.thinking, settings.reasoning_effort
        processor.chat_template = _with_fixed_date(processor.chat_template)
        self._sees_pictures = sees_pictures
        picture_token = str(getattr(processor, "image_token", None) or "")
        self._control_strings = [token for token in (*control_strings, picture_token) if len(token) > 1]
        self._control_starts = {token[0] for token in self._control_strings}
        self._picture_token = picture_token if marks_pictures else ""
        self.uses_chat = self._template is None and bool(processor.chat_template)
        source = str(self._template or processor.chat_template)
        self.may_think = self._thinking is not False and bool(re.search(r"(?i)think|<\|channel", source))
        if self._effort and "reasoning_effort" not in source:
            raise UserError(f"the chat template of '{settings.model}' takes no reasoning_effort. Set it to null.")
        self._moves_pictures = self.uses_chat and sees_pictures and self._puts_pictures_first()

    def _apply(self, chat: list[dict[str, Any]], thinking: bool | None = None) -> str:
        variables: dict[str, Any] = {"date_string": _DATE_STRING}
        if thinking is not None:  # Qwen's name for it, and DeepSeek's
            variables |= {"enable_thinking": thinking, "thinking": thinking}
        if self._effort:
            variables["reasoning_effort"] = self._effort
        return str(self._processor.apply_chat_template(chat, tokenize=False, add_generation_prompt=True, **variables))

    def _puts_pictures_first(self) -> bool:
        """LLaVA's templates do, which would part every picture from the words that say which one it is."""
        probe = "the words before"
        text = self._apply([{"role": "user", "content": [{"type": "text", "text": probe}, {"type": "image"}]}])
        return bool(self._picture_token) and self._picture_token in text.partition(probe)[0]

    def inert(self, text: str, but: Collection[str] = ()) -> str:
        """A caption that spells `<image>` or `</s>` must stay text; a space inside keeps it so."""
        if any(start in text for start in self._control_starts):  # a vocabulary can have thousands
            for token in self._control_strings:
                text = text if token in but else text.replace(token, f"{token[0]} {token[1:]}")
        return text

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

    def _chat(self, messages: Sequence[Message], thinking: bool | None) -> str:
        chat = [{"role": message.role, "content": self._content(message)} for message in messages]
        return self._apply(chat, thinking)

    def render(self, request: Request) -> str:
        prompt = self._render(request, self._thinking)
        return _without_thought(prompt) if self._thinking is False else prompt

    def render_for_answer(self, request: Request, thought: str | None) -> str:
        """The prompt up to where an answer starts: after the model's own thought, or else with none."""
        if thought:
            return _before_answer(self.render(request) + self.inert(thought, but=MARKER_TOKENS))
        return _without_thought(self._render(request, False))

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
